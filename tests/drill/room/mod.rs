//! A waiting room that runs beside a drill's main sale, through the same faults. Every call to its
//! line goes through here, and so into its [`log`].

pub mod checks;
pub mod control;
pub mod crowd;
mod log;

use std::cell::RefCell;
use std::time::{Duration, Instant};

use harness::shopper::lines;
use harness::{Answer, Api, Shopper, Waiter, World, in_seconds, sleep_ms};
use serde_json::json;

use crate::sale::{Link, Sale};
use crate::watch::{PROBE, Watch};
use log::{Log, Source, Span};

/// There are fewer units than shoppers, or all would be called at once. Nobody buys a `probe`, so
/// that item's line has no reason to stop.
const STOCK: [(&str, i64); 3] = [("a", 6), ("b", 3), (PROBE, 8)];
/// The last entries are served within a few holds of the crowd's leaving.
const WAITLIST_SIZE: u32 = 6;
/// After an answer that does not say how long to wait.
const RETRY_MS: u64 = 1_000;

pub struct Room {
    pub sale: Sale,
    pub log: Log,
    /// Those who have asked for a place on the waitlist, and for which item.
    applicants: RefCell<Vec<(Shopper, &'static str)>>,
}

impl Room {
    /// It starts in a moment, so the first to come are shuffled while the first fault strikes.
    /// `stale_for` is how old a restarted edge's first copy of it may be.
    pub async fn open(world: &World, hold_seconds: u32, stale_for: Duration) -> Self {
        let terms = json!({
            "mode": "waiting_room", "starts_at": in_seconds(1), "pay_within_seconds": hold_seconds,
            "waitlist": true, "waitlist_size": WAITLIST_SIZE,
        });
        Self {
            sale: Sale::create(world, &STOCK, terms).await,
            log: Log::new(stale_for),
            applicants: RefCell::default(),
        }
    }

    /// Tries once for a ticket.
    async fn join(&self, shopper: &Shopper) -> Option<Waiter> {
        let answer = shopper.ask_room(&self.sale.id, json!({})).await;
        let ticket = answer.body["ticket"].as_str()?;
        self.log.joined();
        Some(Waiter {
            shopper: shopper.clone(),
            sale: self.sale.id.clone(),
            ticket: ticket.into(),
        })
    }

    /// Asks once how the ticket stands for this item.
    async fn poll(&self, waiter: &Waiter, sku: &str) -> Answer {
        let body = json!({"ticket": waiter.ticket, "skus": [sku]});
        let (span, answer) = Span::of(waiter.shopper.ask_room(&self.sale.id, body)).await;
        self.log.heard_turn(waiter.shopper.id(), sku, span, &answer);
        answer
    }

    /// Asks once for a link to one unit.
    async fn ask(&self, waiter: &Waiter, sku: &str) -> Option<Link> {
        let wish = format!("{sku}:1");
        let (span, answer) = Span::of(waiter.post("links", &wish)).await;
        self.log.heard_link(waiter.shopper.id(), sku, span, &answer);
        self.sale.link_in(&waiter.shopper, &wish, answer).ok()
    }

    /// Asks once for a link with no ticket, or with one that is another buyer's.
    async fn push_in(&self, shopper: &Shopper, sku: &str, borrowed: Option<&Waiter>) -> Answer {
        let mut body = json!({"lines": lines(&format!("{sku}:1"))});
        if let Some(owner) = borrowed {
            body["ticket"] = json!(owner.ticket);
        }
        let request = shopper.request(&format!("POST /api/sales/{}/links", self.sale.id));
        let answer = Answer::of(request.json(&body)).await;
        self.log.heard_without_own_ticket(shopper.id(), &answer);
        answer
    }

    /// Sends a called ticket's link, once.
    async fn buy(&self, link: &Link) -> Answer {
        let answer = self.sale.send(link).await;
        if matches!(answer.status, 200 | 201) {
            self.log.findings.borrow_mut().from_calls += 1;
        }
        answer
    }

    /// Asks once for a place on the waitlist.
    async fn apply(&self, waiter: &Waiter, sku: &'static str) -> Answer {
        let applicant = (waiter.shopper.clone(), sku);
        self.applicants.borrow_mut().push(applicant);
        let wish = format!("{sku}:1");
        let answer = waiter.post("waitlist", &wish).await;
        self.log.check_ticket_is_taken(waiter.shopper.id(), &answer);
        if let Some(id) = answer.body["id"].as_str() {
            let mut journal = self.sale.journal.borrow_mut();
            journal.issued(id, waiter.shopper.id(), &wish);
            journal.heard(id, &answer);
        }
        answer
    }

    /// Reads the line once: the ledger's through this origin, or the edge's.
    async fn look(&self, api: &Api, source: Source) -> Answer {
        let id = &self.sale.id;
        let request = match source {
            Source::Ledger => api.admin_request(&format!("GET /admin/sales/{id}/room")),
            Source::Edge => api.request("EDGE_URL", &format!("GET /api/sales/{id}/room")),
        };
        let (span, answer) = Span::of(Answer::of(request)).await;
        self.log.read_line(source, span, &answer);
        answer
    }

    /// Reads the line at each origin and at the edge, until the watch is over.
    pub async fn keep_looking(&self, watch: &Watch) {
        let keep_looking = async |api: &Api, source: Source| {
            while !watch.is_over.get() {
                let next = Instant::now() + watch.limit / 20;
                // A silent connection must not blind the drill for long.
                let _ = tokio::time::timeout(watch.timeline.try_for, self.look(api, source)).await;
                tokio::time::sleep_until(next.into()).await;
            }
        };
        tokio::join!(
            keep_looking(&watch.origins[0], Source::Ledger),
            keep_looking(&watch.origins[1], Source::Ledger),
            keep_looking(&watch.origins[0], Source::Edge),
        );
    }
}

/// Waits for as long as the answer says.
async fn wait_as_told(answer: &Answer) {
    let seconds = answer.header("retry-after").parse::<u64>();
    sleep_ms(seconds.map_or(RETRY_MS, |seconds| seconds * 1_000)).await;
}
