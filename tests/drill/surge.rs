//! A large crowd, in a sale of its own, that comes to one origin just as a fault strikes.
//!
//! Only batches of 128 or more overlap in the ledger, and a small machine cannot send purchases
//! fast enough to make them. So the sale's lock is held while the crowd arrives, as by a slow
//! commit.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use harness::world::run_sql;
use harness::{Answer, Api, PATIENCE, sleep_ms};
use serde_json::json;
use tokio::task::JoinSet;

use crate::rig::Rig;
use crate::sale::{Link, Sale};

pub const BUYERS: usize = 1_024;
const TRIES: usize = 3;
/// For the crowd to arrive, and then for its batches to start. Shorter than the origin goes on
/// trying for a lock.
const WAIT_FOR: Duration = Duration::from_millis(2_500);

pub struct Surge {
    pub sale: Sale,
    buyers: usize,
    under_way: RefCell<JoinSet<(Link, Answer)>>,
}

impl Surge {
    pub async fn new(rig: &Rig, buyers: usize) -> Self {
        let sale = Sale::create(
            &rig.world,
            &[("a", 1)],
            json!({"shards": rig.topology.shards()}),
        )
        .await;
        Self {
            sale,
            buyers,
            under_way: RefCell::default(),
        }
    }

    /// Returns the moment that the origin's metrics show a large batch starting while another is
    /// under way, with more behind them. Says whether they did.
    pub async fn raise(&self, rig: &Rig, index: usize) -> bool {
        let origin = rig.world.origin(index);
        let other_origin = rig.world.origin(1 - index);
        for _ in 0..TRIES {
            self.finish().await;
            // A few too few, so that the item sells out in the midst of the fault.
            self.sale
                .restock(&origin, (self.buyers * 7 / 8) as i64)
                .await;
            let overlapped = origin.metric("overlapped_commits_total").await;

            let mut rival = rig.world.lock_sale(&self.sale.id).await;
            for shopper in origin.shoppers(self.buyers) {
                let link = self.sale.sign(&shopper, "a:1", 300_000);
                self.under_way
                    .borrow_mut()
                    .spawn(buy(link, other_origin.clone()));
            }
            passes(&origin, "purchases_in_flight", self.buyers as f64 * 0.9).await;
            run_sql(&mut rival, "ROLLBACK").await;

            if passes(&origin, "overlapped_commits_total", overlapped).await {
                return true;
            }
        }
        false
    }

    /// Waits until every buyer has a definite answer.
    pub async fn finish(&self) {
        for (link, answer) in self.under_way.take().join_all().await {
            self.sale.heard(&link, answer);
        }
    }
}

async fn passes(origin: &Api, metric: &str, value: f64) -> bool {
    let began = Instant::now();
    while began.elapsed() < WAIT_FOR {
        if origin.metric(metric).await > value {
            return true;
        }
        sleep_ms(10).await;
    }
    false
}

/// Tries the shopper's own origin and then each in turn, as the edge would. It retries more slowly
/// than a page does, since the other rigs share the machine.
async fn buy(link: Link, other_origin: Api) -> (Link, Answer) {
    let mut shoppers = [link.shopper.clone(), link.shopper.via(&other_origin)];
    let began = Instant::now();
    loop {
        let answer = shoppers[0].send_to_origin(&link.path).await;
        let is_definite = answer.status != 0 && !answer.asks_for_retry();
        if is_definite || began.elapsed() > 2 * PATIENCE {
            return (link, answer);
        }
        shoppers.reverse();
        sleep_ms(fastrand::u64(2_000..4_000)).await;
    }
}
