//! Watches a running sale from outside: probes that buy and pay without pause, at the edge and at
//! each origin, and the clock that says how long each origin has had a writable MySQL.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::time::{Duration, Instant};

use doorbuster_shared::forward;
use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};
use harness::{Answer, Api, PATIENCE, World, sleep_ms};
use serde_json::json;

use crate::findings::{Finding, Findings};
use crate::sale::{Link, Sale, past_pending};
use crate::timeline::{Place, STEADY_FOR, Service, Timeline};

/// An item with plenty of stock, for the probes.
pub const PROBE: &str = "probe";
/// Enough that a new one sets out at each tick while the earlier ones hang.
const PAYERS_AT_ONCE: usize = 12;
pub const ORIGIN_PLACES: [Place; 2] = [Place::Origin(0), Place::Origin(1)];

pub struct Watch {
    pub origins: [Api; 2],
    /// How soon everything must be back.
    pub limit: Duration,
    pub timeline: Timeline,
    pub findings: RefCell<Findings>,
    pub is_over: Cell<bool>,
    /// What is going on, for the findings' examples.
    pub scene: RefCell<String>,
    /// For each origin, since when it has been up with a writable MySQL in reach. Each fault sets
    /// it anew.
    able_since: Cell<[Option<Instant>; 2]>,
    /// Winners who have yet to pay, the newest last.
    winners: RefCell<Vec<Link>>,
}

impl Watch {
    pub fn new(world: &World, limit: Duration) -> Self {
        Self {
            origins: [world.origin(0), world.origin(1)],
            limit,
            timeline: Timeline::new(limit * 3 / 10),
            findings: RefCell::default(),
            is_over: false.into(),
            scene: RefCell::new("before any fault".into()),
            able_since: [Some(Instant::now()); 2].into(),
            winners: RefCell::default(),
        }
    }

    pub fn note(&self, finding: Finding, example: impl Display) {
        self.findings
            .borrow_mut()
            .add(finding, format!("{}: {example}", self.scene.borrow()));
    }

    /// Nothing is asked of the `disabled` origins until [`Self::fault_ends`]. The others' time
    /// starts now.
    pub fn fault_begins(&self, disabled: &[usize]) {
        self.able_since
            .set([0, 1].map(|origin| (!disabled.contains(&origin)).then(Instant::now)));
    }

    pub fn fault_ends(&self) {
        self.able_since.set(
            self.able_since
                .get()
                .map(|since| since.or(Some(Instant::now()))),
        );
    }

    /// The edge is able as soon as either origin is.
    pub fn able_since(&self, place: Place) -> Option<Instant> {
        match place {
            Place::Edge => self.able_since.get().into_iter().flatten().min(),
            Place::Origin(index) => self.able_since.get()[index],
        }
    }

    pub async fn until_over(&self) {
        while !self.is_over.get() {
            sleep_ms(200).await;
        }
    }

    /// Gives the paying probes winners to draw on while nothing sells.
    pub async fn gather_winners(&self, sale: &Sale) {
        let winners =
            join_all((0..2 * PAYERS_AT_ONCE).map(|_| sale.win(&self.origins[0], PROBE))).await;
        self.winners.borrow_mut().extend(winners);
    }

    /// Runs until `is_over` is set.
    pub async fn probe(&self, sale: &Sale) {
        let sell_at = async |index: usize| {
            let link = sale.sign(
                &self.origins[index].shopper(),
                &format!("{PROBE}:1"),
                60_000,
            );
            let buy = async {
                let answer = past_pending(|| sale.send_to(&self.origins[index], &link)).await;
                matches!(answer.status, 200 | 201).then_some(())
            };
            if self
                .timeline
                .record(Service::Selling, Place::Origin(index), buy)
                .await
                .is_some()
            {
                self.winners.borrow_mut().push(link);
            }
        };
        // The newest winner is the one whom a server that shows the past does not know.
        let pay_at = async |index: usize| {
            let winner = self.winners.borrow_mut().pop();
            if let Some(winner) = winner {
                self.pay(sale, index, &winner).await;
            }
        };
        // No gap is measured finer than this. A loose limit is for a busy machine, which has less
        // room for probes.
        let tick = self.limit / 40;
        // Each payment takes the sale's lock by itself, so the origins take turns.
        let keep_paying = async |index: usize| {
            tokio::time::sleep(tick * index as u32).await;
            self.repeat(2 * tick, PAYERS_AT_ONCE, || pay_at(index))
                .await;
        };
        tokio::join!(
            self.repeat(tick, usize::MAX, || self.shop_at_edge(sale)),
            join_all([0, 1].map(|index| self.repeat(tick, usize::MAX, move || sell_at(index)))),
            join_all([0, 1].map(keep_paying)),
        );
    }

    async fn repeat<F: Future>(&self, every: Duration, most_at_once: usize, start: impl Fn() -> F) {
        let mut ticks = tokio::time::interval(every);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let mut under_way = FuturesUnordered::new();
        while !self.is_over.get() {
            tokio::select! {
                _ = ticks.tick() => under_way.extend((under_way.len() < most_at_once).then(&start)),
                Some(_) = under_way.next() => {}
            }
        }
        under_way.count().await;
    }

    async fn shop_at_edge(&self, sale: &Sale) {
        let buy = async { sale.try_once(PROBE).await.ok() };
        let Some(link) = self
            .timeline
            .record(Service::Selling, Place::Edge, buy)
            .await
        else {
            return;
        };
        self.winners.borrow_mut().push(link.clone());
        let open_page = async {
            let page = link
                .shopper
                .call(&format!("GET /api/orders/{}", link.order_id))
                .await;
            if page.status == 404 {
                self.note(
                    Finding::OrderPageNotFound,
                    format!("{} at the edge", link.order_id),
                );
            }
            (page.status == 200).then_some(())
        };
        self.timeline
            .record(Service::Paying, Place::Edge, open_page)
            .await;
    }

    /// A winner opens their order's page and pays, both at one origin, and tries until both have
    /// worked. They give up, with a finding, on `not_found` or once the origin's time has run out.
    pub async fn pay(
        &self,
        sale: &Sale,
        index: usize,
        Link {
            shopper, order_id, ..
        }: &Link,
    ) {
        let origin = &self.origins[index];
        let payment_id = format!("pay-{:x}", fastrand::u64(..));
        let is_unknown = Cell::new(false);
        let has_worked = |answer: Answer, finding: Finding| {
            if answer.status == 404 {
                self.note(finding, format!("{order_id} at origin {index}"));
                is_unknown.set(true);
            }
            answer.status == 200
        };
        let try_once = async || {
            let page = origin
                .as_edge(&format!("GET /orders/{order_id}"))
                .header(forward::BUYER_HEADER, forward::encode_buyer(&shopper.buyer));
            let page = Answer::of(page).await;
            let is_shown = has_worked(page, Finding::OrderPageNotFound);
            let is_paid = has_worked(
                origin.pay(&json!({"id": order_id}), &payment_id).await,
                Finding::PaymentNotFound,
            );
            if is_paid {
                sale.journal
                    .borrow_mut()
                    .payments
                    .insert(order_id.clone(), payment_id.clone());
            }
            (is_shown && is_paid).then_some(())
        };

        let place = Place::Origin(index);
        let began = Instant::now();
        loop {
            let is_done = self
                .timeline
                .record(Service::Paying, place, try_once())
                .await
                .is_some();
            if self
                .able_since(place)
                .is_some_and(|since| since.max(began).elapsed() > self.limit)
            {
                return self.note(
                    Finding::PaymentLate,
                    format!("{order_id} at origin {index}"),
                );
            }
            if is_done || is_unknown.get() {
                return;
            }
            assert!(began.elapsed() < 10 * PATIENCE, "a fault never ended");
            sleep_ms(500).await;
        }
    }

    /// Waits until the service is steady at each of these places that is able, and returns the
    /// longest that any took. A fault can do its harm late, so it must be steady after `ended_at`
    /// too.
    pub async fn until_back(&self, service: Service, ended_at: Instant) -> Duration {
        let mut slowest = Duration::ZERO;
        for place in [Place::Edge, ORIGIN_PLACES[0], ORIGIN_PLACES[1]] {
            let Some(able_since) = self.able_since(place) else {
                continue;
            };
            let mut time = Duration::ZERO;
            for since in [able_since, ended_at.max(able_since)] {
                time = time.max(self.until_steady(service, place, since).await);
            }
            if time > self.limit {
                let finding = if service == Service::Selling {
                    Finding::SellingNotBack
                } else {
                    Finding::PayingNotBack
                };
                self.note(finding, format!("{place:?}, for {time:.1?} or more"));
            }
            slowest = slowest.max(time);
        }
        slowest
    }

    async fn until_steady(&self, service: Service, place: Place, since: Instant) -> Duration {
        loop {
            if let Some(time) = self.timeline.back_after(service, place, since) {
                return time;
            }
            if since.elapsed() > self.limit + STEADY_FOR + self.timeline.try_for {
                return since.elapsed();
            }
            sleep_ms(50).await;
        }
    }

    /// Polls until `is_so`, and returns how long that took. Past the limit it notes the finding,
    /// and gives up.
    pub async fn within_limit(
        &self,
        finding: Finding,
        what: impl Display,
        mut is_so: impl AsyncFnMut() -> bool,
    ) -> Duration {
        let began = Instant::now();
        let poll = async {
            while !is_so().await {
                sleep_ms(100).await;
            }
        };
        if tokio::time::timeout(self.limit, poll).await.is_err() {
            self.note(finding, what);
        }
        began.elapsed()
    }
}
