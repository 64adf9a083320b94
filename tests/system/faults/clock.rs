//! An origin whose machine has the wrong time follows the ledger's.

use harness::mock::Mock;
use harness::{World, in_seconds, sale, until};
use serde_json::json;

async fn with_clock(offset: &str, settings: &[(&str, &str)]) -> World {
    let world = World::with_stores().await.set(settings);
    let mut env = world.env.clone();
    harness::clock::set_to(&mut env, offset);
    let world = world.serving_each(vec![env]).await;
    assert!(
        world.server("origin-0").log().contains("MySQL's clock is"),
        "the clock is not wrong"
    );
    world
}

#[tokio::test]
async fn a_slow_origin_opens_and_settles_a_sale_on_time_and_dates_its_webhooks_right() {
    let shop = Mock::start(204).await;
    let world = with_clock("-10m", &[("WEBHOOK_URL", &shop.url)]).await;
    let id = world
        .create(sale(1, json!({"starts_at": in_seconds(-1)})))
        .await;
    let order = world.shopper().win(&id).await;
    world.pay(&order, "p").await.is(200);
    world
        .admin(&format!("POST /admin/sales/{id}/close"))
        .await
        .is(200);
    until("it has settled", async || {
        !world.sale(&id).await["settled_at"].is_null()
    })
    .await;

    until("the shop has heard", async || !shop.received().is_empty()).await;
    let sent_at: i64 = shop.received()[0]
        .header("webhook-timestamp")
        .parse()
        .unwrap();
    assert!(sent_at >= harness::time(&order["created_at"]).seconds() - 1);
}

#[tokio::test]
async fn a_fast_origin_still_takes_links_to_the_gate() {
    let world = with_clock("+2m", &[]).await;
    let id = world
        .create(sale(
            5,
            json!({"limit_per_buyer": 5, "cooldown_seconds": 3_600}),
        ))
        .await;
    let shopper = world.shopper();
    shopper.win(&id).await;
    shopper
        .send_to_origin(&shopper.sign(&id, "a:1", 60_000))
        .await
        .refused(429, "rate_limited");
}
