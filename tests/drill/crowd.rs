//! The people in a drill: shoppers, an operator, and a probe that times each recovery.

use std::cell::Cell;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};
use harness::api::insist;
use harness::{Answer, Api, PATIENCE, Shopper, World, sleep_ms};
use serde_json::Value;

use crate::journal::Journal;

const SHOPPERS_AT_ONCE: u64 = 16;
const BUYERS: usize = 120;
const WISHES: [&str; 4] = ["a:1", "a:1", "a:2", "a:1 b:1"];
/// An item with plenty of stock, for the probe.
pub const PROBE: &str = "probe";

pub struct Crowd<'a> {
    pub world: &'a World,
    pub sale: &'a str,
    pub journal: &'a Journal,
    pub is_over: Cell<bool>,
}

impl Crowd<'_> {
    /// Runs until `is_over` is set, or for ten minutes.
    pub async fn run(&self, seed: u64) {
        let (buyers, origins) = (self.world.shoppers(BUYERS), [self.world.origin(0), self.world.origin(1)]);
        let deadline = Instant::now() + Duration::from_secs(600);
        let shop = async |index: u64| {
            let mut random = fastrand::Rng::with_seed(seed.wrapping_mul(1_000) + index);
            while !self.is_over.get() && Instant::now() < deadline {
                let origin = &origins[random.usize(..2)];
                if index == 0 {
                    self.restock(origin).await;
                    sleep_ms(1_500).await;
                } else {
                    self.visit(&buyers[random.usize(..BUYERS)], origin, random.fork()).await;
                    sleep_ms(random.u64(100..600)).await;
                }
            }
        };
        join_all((0..=SHOPPERS_AT_ONCE).map(shop)).await;
    }

    async fn visit(&self, shopper: &Shopper, origin: &Api, mut random: fastrand::Rng) {
        let wish = WISHES[random.usize(..WISHES.len())];
        // Some come with a link from before the sell-out, so that the gate and the ledger are asked even then.
        let link = if random.bool() {
            self.ask(shopper, wish).await
        } else {
            Some(self.sign(shopper, wish, random.i64(1_000..20_000)))
        };
        let Some(link) = link else { return };
        let order = match random.u8(..10) {
            0 => return,
            // Walks away after one try, whatever it said.
            1 => return drop(self.send(shopper, &link).await),
            2 | 3 => join_all([(); 3].map(|()| insist(|| self.send(shopper, &link)))).await.remove(0),
            _ => insist(|| self.send(shopper, &link)).await,
        };
        match random.u8(..10) {
            _ if order.outcome() != "held" => {}
            0 | 1 => self.pay(origin, &order.body).await,
            2 => {
                sleep_ms(random.u64(1_500..3_500)).await;
                self.pay(origin, &order.body).await;
            }
            3 | 4 => drop(shopper.cancel(&order.body).await),
            _ => {}
        }
    }

    pub async fn ask(&self, shopper: &Shopper, wish: &str) -> Option<String> {
        let issued = shopper.ask(self.sale, wish).await.body;
        let link = issued["url"].as_str()?;
        self.journal.issued(link, issued["order_id"].as_str()?);
        Some(link.into())
    }

    pub fn sign(&self, shopper: &Shopper, wish: &str, good_for_ms: i64) -> String {
        let (link, order_id) = shopper.sign_with_id(self.sale, wish, good_for_ms);
        self.journal.issued(&link, &order_id);
        link
    }

    pub async fn send(&self, shopper: &Shopper, link: &str) -> Answer {
        let answer = shopper.send(link).await;
        self.journal.heard(link, &answer);
        answer
    }

    /// The shop and the operator call an origin directly, so they also retry when none answers.
    async fn until_acknowledged(call: impl AsyncFn() -> Answer) {
        harness::until("an admin call is acknowledged", async || call().await.status == 200).await;
    }

    async fn pay(&self, origin: &Api, order: &Value) {
        let (id, payment_id) = (order["id"].as_str().unwrap(), format!("pay-{:x}", fastrand::u64(..)));
        Self::until_acknowledged(async || origin.pay(order, &payment_id).await).await;
        self.journal.payments.borrow_mut().push((id.into(), payment_id));
    }

    async fn restock(&self, origin: &Api) {
        let key = format!("restock-{:x}", fastrand::u64(..));
        Self::until_acknowledged(async || origin.restock(self.sale, &key, 3).await).await;
        *self.journal.stock.borrow_mut().entry("a".into()).or_default() += 3;
    }

    /// Whether a new buyer gets one unit at the first try, through the edge.
    pub async fn try_once(&self, sku: &str) -> bool {
        let shopper = self.world.shopper();
        let Some(link) = self.ask(&shopper, &format!("{sku}:1")).await else { return false };
        self.send(&shopper, &link).await.outcome() == "held"
    }

    /// How long it is from now until a new buyer wins. One sets out every 100 ms.
    pub async fn time_to_recover(&self) -> Duration {
        let (started, mut tries) = (Instant::now(), FuturesUnordered::new());
        let mut ticks = tokio::time::interval(Duration::from_millis(100));
        while started.elapsed() < PATIENCE {
            tokio::select! {
                _ = ticks.tick() => tries.push(self.try_once(PROBE)),
                Some(true) = tries.next() => break,
            }
        }
        started.elapsed()
    }
}
