//! A draw and a waitlist that run beside a drill's main sale, through the same faults. Nobody pays
//! in them.

use futures_util::future::join_all;
use harness::api::insist;
use harness::{Shopper, World, eventually, in_seconds, merged, sleep_ms};
use serde_json::{Value, json};

use crate::sale::Sale;

const STOCK: i64 = 10;
const BUYERS: usize = 30;

pub struct Queue {
    pub sale: Sale,
    /// When each buyer sets out. In a draw, some come after the close.
    delays_ms: Vec<u64>,
}

impl Queue {
    pub async fn draw(world: &World, mut random: fastrand::Rng) -> Self {
        let window = random.i64(4..9);
        Self::create(
            world,
            json!({"mode": "draw", "ends_at": in_seconds(window)}),
            window,
            random,
        )
        .await
    }

    pub async fn waitlist(world: &World, random: fastrand::Rng) -> Self {
        Self::create(world, json!({"waitlist": true}), 3, random).await
    }

    async fn create(
        world: &World,
        changes: Value,
        seconds: i64,
        mut random: fastrand::Rng,
    ) -> Self {
        let sale = Sale::create(
            world,
            &[("a", STOCK)],
            merged(changes, json!({"pay_within_seconds": 2})),
        )
        .await;
        Self {
            sale,
            delays_ms: (0..BUYERS)
                .map(|_| random.u64(..seconds as u64 * 1_100))
                .collect(),
        }
    }

    pub async fn run(&self, world: &World) {
        let visit = async |(shopper, &delay_ms): (Shopper, &u64)| {
            sleep_ms(delay_ms).await;
            let link = self.sale.sign(&shopper, "a:1", 60_000);
            if insist(|| self.sale.send(&link)).await.body["waitlist"] == true {
                self.join(&shopper).await;
            }
        };
        join_all(
            world
                .shoppers(BUYERS)
                .into_iter()
                .zip(&self.delays_ms)
                .map(visit),
        )
        .await;
    }

    async fn join(&self, shopper: &Shopper) {
        let joined = shopper.join(&self.sale.id, "a:1").await;
        // A join whose reply was lost has made an entry too, and the buyer's own list is where they
        // learn of it.
        let list = async || {
            let answer = insist(|| shopper.call("GET /api/entries")).await;
            (answer.status != 0).then_some(answer)
        };
        let own = eventually("the edge is up", list).await.is(200);
        let listed = own["entries"].as_array().unwrap().iter();
        let mut journal = self.sale.journal.borrow_mut();
        for id in listed
            .chain([&joined.body])
            .filter_map(|entry| entry["id"].as_str())
        {
            journal.issued(id, shopper.id(), "a:1");
        }
        if let Some(id) = joined.body["id"].as_str() {
            journal.heard(id, &joined);
        }
    }
}
