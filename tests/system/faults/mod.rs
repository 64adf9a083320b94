//! The promises hold when a part fails. The drill mixes these faults at random; here each is staged
//! exactly.

mod clock;
mod connections;
mod deletion;
mod locks;
mod mysql;
mod origin;
mod overload;
mod redis;
mod repeats;
mod topologies;

use futures_util::future::join_all;
use harness::{Answer, Api, World};

use crate::stock::count;

/// New buyers, all at once, through the edge.
async fn crowd(api: &Api, sale: &str, buyers: usize) -> Vec<Answer> {
    join_all(
        api.shoppers(buyers)
            .iter()
            .map(|shopper| shopper.buy(sale, "a:1")),
    )
    .await
}

/// Sells what is left to a crowd that is too large for it, and checks that every win is in the
/// ledger.
async fn sell_out(world: &World, sale: &str, mut answers: Vec<Answer>) {
    let [total, _, _, available] = world.counts(sale).await;
    answers.extend(crowd(world, sale, available as usize + 10).await);
    let held = world.orders(sale, "held").await;
    assert_eq!(
        (count(&answers, "held"), held.len()),
        (total as usize, total as usize)
    );
    assert!(held.iter().all(|order| {
        answers
            .iter()
            .any(|answer| answer.body["id"] == order["id"])
    }));
    assert_eq!(
        count(&answers, "held") + count(&answers, "sold_out"),
        answers.len()
    );
    world.assert_clean_audit(sale).await;
}

async fn until_gate(api: &Api, is_up: bool) {
    harness::until("the origin notices the gate", async || {
        api.admin("GET /readyz").await.body["gate"] == is_up
    })
    .await;
}

/// The key of the only sale's queue.
async fn queue_key(world: &World) -> String {
    let state = harness::eventually("the gate is loaded", async || {
        world.redis::<Vec<String>>(&["KEYS", "*:state"]).await.pop()
    });
    state.await.replace(":state", ":queue")
}
