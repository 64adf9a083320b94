//! One run: a sale is played under faults, comes to rest without them, and is checked.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use fastrand::Rng;
use harness::sleep_ms;
use serde_json::json;

use super::evidence::Evidence;
use super::findings::{Finding, Findings};
use super::journal::{Journal, Tally};
use super::report::{self, Report};
use super::rig::Rig;
use super::{checker, faults, points, shoppers};
use crate::sale::Sale;

const STOCK: usize = 13;
pub const HOLD_SECONDS: u64 = 4;
/// From the moment of selling out. After this nobody begins anything. Only the time in which the
/// edge reaches an origin counts, so that a slow machine's run is longer, and not emptier.
pub const PLAY_MS: u64 = 11_000;
const TICK_MS: u64 = 500;
const LONGEST_PLAY: Duration = Duration::from_secs(120);
/// The harness's price for an item, and then each shipping rate's.
pub const PRICE: u64 = 1_000;
pub const RATES: [u64; 2] = [490, 1_250];
/// It guards against hangs, and measures nothing. A refund whose reports were all lost is found
/// only by the sweep, which waits as long again as the payment is old.
const REST_WITHIN: Duration = Duration::from_secs(150);

pub struct Run<'a> {
    pub rig: &'a Rig,
    pub seed: u64,
    pub sale: Sale,
    pub stock: usize,
    pub journal: RefCell<Journal>,
    began: Instant,
    played_ms: Cell<u64>,
}

pub async fn play(rig: &Rig, seed: u64) -> Report {
    let stripe = rig.world.stripe();
    let reports_before = stripe.books().await["reports"].take();
    let run = Run::open(rig, seed, STOCK, HOLD_SECONDS).await;
    let mut random = Rng::with_seed(seed);
    rig.checkpoint.aim_at(points::aims(seed));
    tokio::join!(
        run.keep_time(),
        faults::at_stripe(&run, random.fork()),
        faults::kill_at_random(&run, random.fork()),
        shoppers::crowd(&run, random.fork()),
    );

    // The aims outlast the faults, since the calls that those held up are still to come.
    stripe.set_faults(json!({})).await;
    let (evidence, mut findings) = run.come_to_rest().await;
    if !rig.cease_fire().await {
        findings.add(Finding::OriginStopped, "see its log");
    }
    if findings.is_clean() {
        run.sale.delete().await;
    }

    let mut journal = run.journal.take();
    report::count_outcomes(&evidence, &mut journal);
    let reports = stripe.books().await["reports"].take();
    for (tally, name) in [
        (Tally::ReportsLost, "lost"),
        (Tally::ReportsDelivered, "delivered"),
    ] {
        let before = reports_before[name].as_u64().unwrap();
        journal.count(tally, reports[name].as_u64().unwrap() - before);
    }
    Report {
        seed,
        took: run.began.elapsed(),
        kills: rig.checkpoint.take_kills(),
        tallies: journal.tallies,
        findings,
    }
}

impl<'a> Run<'a> {
    pub async fn open(rig: &'a Rig, seed: u64, stock: usize, hold_seconds: u64) -> Self {
        let rates = RATES.map(|price| json!({"name": format!("For {price}"), "price": price}));
        let terms = json!({
            "checkout": "stripe",
            "pay_within_seconds": hold_seconds,
            "limit_per_buyer": 1,
            "limit_by": ["card", "address"],
            "shipping": {"countries": ["DE"], "rates": rates},
        });
        Self {
            sale: Sale::create(&rig.world, &[("a", stock as i64)], terms).await,
            rig,
            seed,
            stock,
            journal: RefCell::default(),
            began: Instant::now(),
            played_ms: Cell::new(0),
        }
    }

    pub fn is_playing(&self) -> bool {
        self.played_ms.get() < PLAY_MS && self.began.elapsed() < LONGEST_PLAY
    }

    /// Or until the play is over.
    pub async fn until_wins(&self, count: usize) {
        let wins = || self.journal.borrow().tallies.get(&Tally::Wins).copied();
        while self.is_playing() && wins() < Some(count as u64) {
            sleep_ms(100).await;
        }
    }

    async fn keep_time(&self) {
        self.until_wins(self.stock).await;
        // Only an origin can say that there is no such order.
        let line = "GET /api/orders/01900000-0000-7000-8000-000000000000";
        while self.is_playing() {
            let shopper = self.rig.world.shopper();
            let (answer, ()) = tokio::join!(shopper.call(line), sleep_ms(TICK_MS));
            if answer.status == 404 {
                self.played_ms.update(|ms| ms + TICK_MS);
            }
        }
    }

    pub fn count(&self, tally: Tally) {
        self.journal.borrow_mut().count(tally, 1);
    }

    pub async fn check(&self) -> (Evidence, Findings) {
        let evidence = Evidence::gather(self).await;
        let findings = checker::check(&evidence, &self.journal.borrow());
        (evidence, findings)
    }

    /// Checks until nothing is left that time could mend. What it cannot mend ends the wait at
    /// once.
    pub async fn come_to_rest(&self) -> (Evidence, Findings) {
        let deadline = Instant::now() + REST_WITHIN;
        loop {
            let (evidence, findings) = self.check().await;
            if findings.is_clean() || !findings.may_mend() || Instant::now() > deadline {
                return (evidence, findings);
            }
            sleep_ms(1_000).await;
        }
    }
}
