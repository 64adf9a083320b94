//! Two real origins, of which one loses MySQL.

use harness::proxy::Proxy;
use harness::{World, sale, sleep_ms, until};
use serde_json::json;

#[tokio::test]
async fn a_restock_is_sold_while_one_origin_is_cut_off_with_a_sell_out() {
    let world = World::with_stores().await;
    let mut behind_proxy = world.env.clone();
    let proxy = Proxy::in_front_of(&mut behind_proxy, "DATABASE_URL").await;
    let envs = vec![world.env.clone(), behind_proxy];
    let world = world.serving_each(envs).await;
    let cut_off = world.origin(1);
    let id = world.create(sale(0, json!({}))).await;
    let snapshot = format!("GET /snapshot/sales/{id}");
    let knows = || cut_off.as_edge(&snapshot);
    until("both know the sale", async || {
        harness::Answer::of(knows()).await.status == 200
    })
    .await;
    world.until_status(&id, "sold_out").await;

    proxy.cut();
    world.restock(&id, "more", 100).await.is(200);
    world.until_status(&id, "open").await;
    for shopper in world.shoppers(20) {
        assert_eq!(
            world.edge(&format!("GET /api/sales/{id}")).await.is(200)["status"],
            "open"
        );
        shopper.win(&id).await;
        sleep_ms(250).await;
    }
    assert_eq!(world.counts(&id).await, [100, 20, 0, 80]);

    let purchases = async || cut_off.metric("purchase_seconds_count").await;
    let before = purchases().await;
    for shopper in world.shoppers(10) {
        shopper.win(&id).await;
    }
    assert_eq!(
        purchases().await,
        before,
        "the origin without MySQL was not rested"
    );

    proxy.mend();
    until("it has purchases again", async || {
        let shopper = world.shopper();
        shopper.cancel(&shopper.win(&id).await).await.is(200);
        shopper.call("GET /api/orders").await;
        purchases().await > before
    })
    .await;
    world.assert_clean_audit(&id).await;
}
