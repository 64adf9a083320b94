//! A draw and a waitlist that run beside a drill's main sale, through the same faults.
//!
//! Nobody pays in them. So each hold lapses, and every entry must come to its order, in its turn.

use std::time::Instant;

use futures_util::future::join_all;
use harness::api::insist;
use harness::{PATIENCE, Shopper, World, in_seconds, merged, sale, sleep_ms};
use serde_json::{Value, json};

use crate::checker::{Checker, Findings};
use crate::{crowd::Crowd, journal::Journal};

const STOCK: i64 = 10;
const BUYERS: usize = 30;

pub async fn draw(world: &World, mut random: fastrand::Rng) -> Queue {
    let window = random.i64(4..9);
    Queue::create(world, json!({"mode": "draw", "ends_at": in_seconds(window)}), window, random).await
}

pub async fn waitlist(world: &World, random: fastrand::Rng) -> Queue {
    Queue::create(world, json!({"waitlist": true}), 3, random).await
}

pub struct Queue {
    sale: String,
    journal: Journal,
    /// When each buyer sets out. In a draw, some come after the close.
    delays_ms: Vec<u64>,
}

impl Queue {
    async fn create(world: &World, changes: Value, seconds: i64, mut random: fastrand::Rng) -> Self {
        let sale = world.create(sale(STOCK, merged(changes, json!({"pay_within_seconds": 2})))).await;
        let journal = Journal::default();
        journal.stock.borrow_mut().insert("a".into(), STOCK);
        Self { sale, journal, delays_ms: (0..BUYERS).map(|_| random.u64(..seconds as u64 * 1_100)).collect() }
    }

    pub async fn run(&self, world: &World) {
        let crowd = Crowd { world, sale: &self.sale, journal: &self.journal, is_over: false.into() };
        let visit = async |(shopper, &delay_ms): (Shopper, &u64)| {
            sleep_ms(delay_ms).await;
            let link = crowd.sign(&shopper, "a:1", 60_000);
            if insist(|| crowd.send(&shopper, &link)).await.body["waitlist"] == true {
                self.join(&shopper).await;
            }
        };
        join_all(world.shoppers(BUYERS).into_iter().zip(&self.delays_ms).map(visit)).await;
    }

    async fn join(&self, shopper: &Shopper) {
        let joined = shopper.join(&self.sale, "a:1").await;
        // A join whose reply was lost has made an entry too, and the buyer's own list is where they learn of it.
        let own = insist(|| shopper.call("GET /api/entries")).await.is(200);
        let listed = own["entries"].as_array().unwrap().iter();
        for id in listed.chain([&joined.body]).filter_map(|entry| entry["id"].as_str()) {
            self.journal.issued(id, id);
        }
        if let Some(id) = joined.body["id"].as_str() {
            self.journal.heard(id, &joined);
        }
    }

    pub async fn check(&self, world: &World) -> Findings {
        let of_sale = format!("sales s JOIN entries e ON e.sale_no = s.sale_no AND s.id = '{}'", self.sale);
        let unserved = format!("SELECT COUNT(*) FROM {of_sale} WHERE e.id NOT IN (SELECT id FROM orders)");
        let deadline = Instant::now() + PATIENCE;
        while world.sql_number(&unserved).await > 0 && Instant::now() < deadline {
            sleep_ms(200).await;
        }
        let mut found = Checker { world, sale: &self.sale, limit_per_buyer: 1 }.check(&self.journal).await;
        found.stranded += world.sql_number(&unserved).await as i64;

        // The ranking is worked out here by MySQL, from the published rule. A waitlist has no seed, and goes by entry.
        let pseudonym = "LEFT(UNHEX(SHA2(CONCAT('doorbuster pseudonym', x'00', e.id), 256)), 16)";
        let turn = format!("SHA2(CONCAT(UNHEX(s.draw ->> '$.reveal'), {pseudonym}), 256), e.entry_no");
        let served = format!("SELECT o.order_no FROM {of_sale} JOIN orders o ON o.id = e.id ORDER BY {turn}");
        let served: Vec<u64> = world.sql(&served).await.iter().map(|row| row[0].parse().unwrap()).collect();
        found.lost += served.windows(2).filter(|pair| pair[0] > pair[1]).count() as i64;
        found.from_entries = served.len();
        world.admin(&format!("POST /admin/sales/{}/close", self.sale)).await.is(200);
        found
    }
}
