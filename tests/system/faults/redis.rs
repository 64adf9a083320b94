use harness::api::insist;
use harness::{World, sale, sleep_ms, until};
use serde_json::json;
use xtask::process::Signal;

use super::{crowd, queue_key, sell_out, until_gate};
use crate::stock::count;

#[tokio::test]
async fn flushall_in_mid_sale_oversells_nothing_loses_nothing_and_the_rest_sells() {
    let world = World::start().await;
    let id = world.create(sale(200, json!({}))).await;
    let mut answers = crowd(&world, &id, 50).await;
    let wipe = async {
        for _ in 0..10 {
            world.redis::<()>(&["FLUSHALL"]).await;
            sleep_ms(30).await;
        }
    };
    answers.extend(tokio::join!(crowd(&world, &id, 120), wipe).0);
    assert_eq!(count(&answers, "held"), 170);
    sell_out(&world, &id, answers).await;
}

#[tokio::test]
async fn a_new_sale_is_pre_warmed_and_a_wiped_gate_is_rebuilt_with_no_purchase() {
    let world = World::start().await;
    let id = world
        .create(sale(7, json!({"starts_at": harness::in_seconds(3_000)})))
        .await;
    for _ in 0..2 {
        let state = queue_key(&world).await.replace(":queue", ":state");
        assert!(
            world
                .redis::<String>(&["GET", &state])
                .await
                .contains(r#""free":7"#)
        );
        world.redis::<()>(&["FLUSHALL"]).await;
    }
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_lost_script_reply_takes_one_unit_and_buying_survives_script_flush() {
    let mut world = World::with_stores().await;
    let proxy = world.put_proxy_in("REDIS_URL").await;
    let world = world.serving(1).await;
    let id = world.create(sale(4, json!({"limit_per_buyer": 4}))).await;
    let mut answers = crowd(&world, &id, 1).await;

    proxy.lose_reply_to("max_pending");
    answers.extend(crowd(&world, &id, 1).await);
    assert_eq!(proxy.replies_lost(), 1);
    until("the entry has been recovered", async || {
        world.metric("recovered_purchases_total").await >= 1.0
    })
    .await;
    assert_eq!(world.counts(&id).await, [4, 2, 0, 2]);

    world.redis::<()>(&["SCRIPT", "FLUSH"]).await;
    sell_out(&world, &id, answers).await;
}

#[tokio::test]
async fn with_redis_down_or_frozen_the_sale_goes_on_with_no_rejected_rows_and_returns_to_the_gate()
{
    let world = World::start().await;
    let first = world.create(sale(30, json!({}))).await;
    let second = world.create(sale(30, json!({}))).await;
    world.kill("redis").await;
    until_gate(&world, false).await;
    let answers = futures_util::future::join_all(
        world
            .shoppers(100)
            .iter()
            .map(|s| s.buy_at_origin(&first, "a:1")),
    )
    .await;
    sell_out(&world, &first, answers).await;

    world.revive("redis").await;
    until_gate(&world, true).await;
    let mut answers = crowd(&world, &second, 5).await;
    assert!(
        !world
            .redis::<Vec<String>>(&["KEYS", &format!("*{second}*seen")])
            .await
            .is_empty()
    );
    world.signal("redis", Signal::STOP);
    answers.extend(crowd(&world, &second, 5).await);
    world.signal("redis", Signal::CONT);
    until_gate(&world, true).await;
    sell_out(&world, &second, answers).await;
    assert_eq!(world.orders(&first, "rejected").await.len(), 0);
}

#[tokio::test]
async fn with_redis_down_the_ledger_is_fed_at_a_bounded_rate() {
    let world = World::start_with(&[("DEGRADED_RATE", "5")]).await;
    let id = world.create(sale(1_000, json!({}))).await;
    world.kill("redis").await;
    until_gate(&world, false).await;
    let started = std::time::Instant::now();
    let once = async |shopper: harness::Shopper| {
        shopper
            .send_to_origin(&shopper.sign(&id, "a:1", 60_000))
            .await
    };
    let answers = futures_util::future::join_all(world.shoppers(200).into_iter().map(once)).await;
    let allowed = 5.0 * (1.0 + started.elapsed().as_secs_f64());
    assert!((1..=allowed as usize).contains(&count(&answers, "held")));
    assert_eq!(count(&answers, "held") + count(&answers, "busy"), 200);
}

#[tokio::test]
async fn a_redis_that_is_out_of_memory_does_not_stop_the_sale() {
    let world = World::start().await;
    let id = world.create(sale(20, json!({}))).await;
    let answers = crowd(&world, &id, 5).await;
    world
        .redis::<()>(&["CONFIG", "SET", "maxmemory", "1"])
        .await;
    sell_out(&world, &id, answers).await;
}

#[tokio::test]
async fn a_queue_entry_that_comes_again_leaves_a_paid_order_paid() {
    let world = World::start().await;
    let id = world
        .create(sale(1, json!({"pay_within_seconds": 2})))
        .await;
    let shopper = world.shopper();
    let lock = world.lock_sale(&id).await;
    let link = shopper.link(&id, "a:1").await;
    let queue = queue_key(&world).await;
    shopper.send(&link).await.is(202);
    let entries: Vec<Vec<(String, Vec<String>)>> = world.redis(&["XRANGE", &queue, "-", "+"]).await;
    drop(lock);
    let order = insist(|| shopper.send(&link)).await.is(200);
    let paid = world.pay(&order, "p").await.is(200);

    let again: Vec<&str> = ["XADD", &queue, "*"]
        .into_iter()
        .chain(entries[0][0].1.iter().map(String::as_str))
        .collect();
    world.redis::<String>(&again).await;
    until("it has been taken up", async || {
        world.redis::<u32>(&["XLEN", &queue]).await == 0
    })
    .await;
    sleep_ms(2_500).await;
    assert_eq!(
        (world.order(&order).await, world.counts(&id).await),
        (paid, [1, 0, 1, 0])
    );
}

#[tokio::test]
async fn bad_queue_entries_are_set_aside_and_reported_and_block_nothing() {
    let world = World::start().await;
    let id = world.create(sale(5, json!({}))).await;
    let first = world.shopper().win(&id).await;
    let queue = queue_key(&world).await;
    let purchase = |order_id: &str, buyer: &str| {
        let link = json!({
            "order_id": order_id, "expires_at": harness::in_seconds(60), "sale": id,
            "lines": harness::shopper::lines("a:1"),
        });
        json!([link, {"id": buyer}])
    };
    // The first has another buyer's order id, which the ledger can never store.
    let good = json!({"id": "00000000-0000-7000-8000-000000000001"});
    let mixed = json!([
        purchase(first["id"].as_str().unwrap(), "x"),
        purchase(good["id"].as_str().unwrap(), "y")
    ]);
    world
        .redis::<String>(&["XADD", &queue, "*", "noise", "{"])
        .await;
    world
        .redis::<String>(&[
            "XADD",
            &queue,
            "*",
            "units",
            r#"{"a":2}"#,
            "count",
            "2",
            "purchases",
            &mixed.to_string(),
        ])
        .await;

    until("the queue is empty", async || {
        world.redis::<u32>(&["XLEN", &queue]).await == 0
    })
    .await;
    assert_eq!(world.order(&good).await["state"], "held");
    assert_eq!(world.metric("set_aside_entries_total").await, 2.0);
    let audit = world
        .admin(&format!("GET /admin/sales/{id}/audit"))
        .await
        .is(200);
    assert!(
        audit["ok"] == true
            && audit["warnings"][0]
                .as_str()
                .unwrap()
                .starts_with("2 queue entries were set aside")
    );
    assert_eq!(count(&crowd(&world, &id, 5).await, "held"), 3);
}

#[tokio::test]
async fn an_origin_with_no_sale_still_notices_that_redis_has_gone() {
    let world = World::start().await;
    world.kill("redis").await;
    super::until_gate(&world, false).await;
}
