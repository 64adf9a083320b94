use futures_util::future::join_all;
use harness::api::insist;
use harness::{Shopper, World, in_seconds, sale, sleep_ms, until};
use serde_json::json;
use xtask::process::Signal;

use super::{crowd, queue_key, sell_out};
use crate::stock::count;

#[tokio::test]
async fn an_origin_killed_between_the_script_and_the_sql_write_leaves_exactly_one_order() {
    let world = World::start().await;
    let id = world.create(sale(2, json!({"limit_per_buyer": 2}))).await;
    let shopper = world.shopper();
    let lock = world.lock_sale(&id).await;
    let link = shopper.link(&id, "a:1").await;
    let pending = shopper.send(&link).await.is(202);
    world.kill("origin-0").await;
    drop(lock);
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM orders").await, 0);

    world.revive("origin-0").await;
    until("it is recovered with nobody asking", async || {
        world.counts(&id).await == [2, 1, 0, 1]
    })
    .await;
    assert_eq!(
        insist(|| shopper.send(&link)).await.is(200)["id"],
        pending["id"]
    );
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM orders").await, 1);
}

#[tokio::test]
async fn of_batches_that_the_gate_passed_in_part_just_that_part_is_recovered() {
    let world = World::start().await;
    let id = world.create(sale(100, json!({"limit_per_buyer": 2}))).await;
    queue_key(&world).await;
    let lock = world.lock_sale(&id).await;
    // Every third is over the limit. The ids have more bytes than characters.
    let send = async |n: usize| {
        let shopper = Shopper::new(&world, &format!("买家-{n}"));
        let link = shopper.sign(&id, ["a:3", "a:1", "a:2"][n % 3], 60_000);
        shopper.send_to_origin(&link).await;
    };
    join_all((0..60).map(send)).await;
    world.kill("origin-0").await;
    drop(lock);

    world.revive("origin-0").await;
    until("they are recovered with nobody asking", async || {
        world.counts(&id).await == [100, 60, 0, 40]
    })
    .await;
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM orders").await, 40);
    for order in world.orders(&id, "held").await {
        let buyer = order["buyer"].as_str().unwrap();
        let n: usize = buyer.strip_prefix("买家-").unwrap().parse().unwrap();
        assert_eq!(order["lines"][0]["quantity"], n % 3);
    }
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn the_edge_spreads_the_load_and_goes_round_a_dead_origin() {
    let world = World::with_stores().await.serving(3).await;
    let id = world.create(sale(90, json!({}))).await;
    let mut answers = crowd(&world, &id, 30).await;
    for index in 0..3 {
        assert!(world.origin(index).metric("purchase_seconds_count").await >= 3.0);
    }
    world.kill("origin-1").await;
    for shopper in world.shoppers(10) {
        let link = shopper.link(&id, "a:1").await;
        assert_ne!(shopper.send(&link).await.status, 503);
        answers.push(insist(|| shopper.send(&link)).await);
    }
    world.signal("origin-2", Signal::STOP);
    sell_out(&world, &id, answers).await;
}

#[tokio::test]
async fn with_the_origin_hanging_or_dead_pages_and_the_countdown_go_on_and_purchases_hear_busy() {
    let world = World::start().await;
    let open = world.create(sale(40, json!({}))).await;
    let upcoming = world
        .create(sale(1, json!({"starts_at": in_seconds(600)})))
        .await;
    let shopper = world.shopper();
    let link = shopper.link(&open, "a:1").await;

    for signal in [Signal::STOP, Signal::KILL] {
        world.signal("origin-0", signal);
        let refusal = shopper.send(&link).await;
        assert_eq!(refusal.header("retry-after"), "1");
        refusal.refused(503, "busy");
        sleep_ms(2_000).await;
        world.edge("GET /").await.is(200);
        world.edge("GET /api/time").await.is(200);
        assert_eq!(
            world
                .edge(&format!("GET /api/sales/{upcoming}"))
                .await
                .is(200)["status"],
            "upcoming"
        );
        shopper
            .ask(&upcoming, "a:1")
            .await
            .refused(409, "not_started");
    }
    // No links pile up meanwhile, to land on the origin together as it returns.
    let asked =
        futures_util::future::join_all(world.shoppers(50).iter().map(|one| one.ask(&open, "a:1")))
            .await;
    assert_eq!(count(&asked, "busy"), 50);

    world.revive("origin-0").await;
    sell_out(&world, &open, vec![insist(|| shopper.send(&link)).await]).await;
}

#[tokio::test]
async fn a_frozen_origin_loses_the_sales_lock_and_does_no_harm_when_it_wakes() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(sale(10, json!({}))).await;
    let sleeper = world.origin(1).shopper();
    let link = sleeper.sign(&id, "a:1", 60_000);
    world.signal("origin-0", Signal::STOP);
    let send_a_purchase = async || {
        sleeper.send_to_origin(&link).await.is(202);
        sleep_ms(300).await;
    };
    world
        .freeze_with_lock("origin-1", &id, send_a_purchase)
        .await;
    world.signal("origin-0", Signal::CONT);

    let mut answers = crowd(&world, &id, 5).await;
    assert_eq!(count(&answers, "held"), 5);
    world.signal("origin-1", Signal::CONT);
    answers.push(insist(|| sleeper.send_to_origin(&link)).await);
    sell_out(&world, &id, answers).await;
}
