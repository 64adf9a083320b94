//! More idle sales than the origin's jobs attend to in one round.

use futures_util::future::join_all;
use harness::{World, sale, sleep_ms, until};
use serde_json::json;

const SALES: usize = 150;
/// Longer than a sale stays in use after it was last changed.
const IDLE_AFTER_MS: u64 = 6_000;

#[tokio::test]
async fn idle_sales_still_expire_their_holds_sell_and_are_loaded_again_after_a_wipe() {
    let world = World::start().await;
    let terms = json!({"pay_within_seconds": 10});
    let create = async |_| {
        let created = world.admin_with("POST /admin/sales", sale(1, terms.clone()));
        created.await.is(201)["id"].as_str().unwrap().to_owned()
    };
    let ids = join_all((0..SALES).map(create)).await;
    let (holding, untouched) = ids.split_at(100);
    let buy = async |id: &String| world.shopper().buy_at_origin(id, "a:1").await;
    for answer in join_all(holding.iter().map(buy)).await {
        assert_eq!(answer.outcome(), "held");
    }
    sleep_ms(IDLE_AFTER_MS).await;

    world.redis::<()>(&["FLUSHALL"]).await;
    assert_eq!(buy(&untouched[0]).await.outcome(), "held");
    until("every sale is at the gate again", async || {
        let loaded: Vec<String> = world.redis(&["KEYS", "*:state"]).await;
        loaded.len() == SALES
    })
    .await;
    until("every hold has lapsed", async || {
        world.sql_number("SELECT SUM(held) FROM items").await == 0
    })
    .await;
    assert_eq!(buy(&holding[0]).await.outcome(), "held");
}

#[tokio::test]
async fn an_origin_with_many_idle_sales_learns_what_another_has_done_to_them() {
    let world = World::with_stores().await.serving(2).await;
    let (writer, reader) = (world.origin(0), world.origin(1));
    let create = async |_| {
        let created = writer.admin_with("POST /admin/sales", sale(1, json!({})));
        created.await.is(201)["id"].as_str().unwrap().to_owned()
    };
    let until_shown = async |id: &str, available: u64| {
        until("the other origin shows it", async || {
            let shown = reader.snapshot(id).await;
            shown.body["sale"]["items"][0]["available"] == available
        })
        .await;
    };
    let ids = join_all((0..SALES).map(create)).await;
    until_shown(&ids[0], 1).await;
    sleep_ms(IDLE_AFTER_MS).await;

    writer.restock(&ids[0], "more", 4).await.is(200);
    until_shown(&ids[0], 5).await;
    until_shown(&create(SALES).await, 1).await;
}
