//! Webhooks and the event feed. The signature meets the standard's own verifier in `tests/browser`.

use futures_util::future::join_all;
use harness::mock::{Mock, Received};
use harness::world::run_sql;
use harness::{World, eventually, sale, until};
use serde_json::{Value, json};

async fn open_shop(status: u16, settings: &[(&str, &str)], origins: usize) -> (Mock, World) {
    let shop = Mock::start(status).await;
    let world = World::with_stores().await.set(&[("WEBHOOK_URL", &format!("{}/hook", shop.url))]);
    (shop, world.set(settings).serving(origins).await)
}

async fn until_webhooks(world: &World, state: &str, count: usize) -> Vec<Value> {
    let found = async || {
        Some(world.list(&format!("/admin/webhooks?state={state}&"), "webhooks").await).filter(|all| all.len() == count)
    };
    eventually(&format!("{count} webhooks are {state}"), found).await
}

#[tokio::test]
async fn two_origins_deliver_each_event_once_with_the_feeds_body() {
    let alternate = [("WEBHOOK_SECRET_ALT", "whsec_MDEyMzQ1Njc4OWFiY2RlZmdoaWprbG1ub3A=")];
    let (shop, world) = open_shop(204, &alternate, 2).await;
    let id = world.create(sale(40, json!({}))).await;
    let orders = join_all(world.shoppers(40).iter().map(|shopper| shopper.win(&id))).await;
    let paid = world.pay(&orders[0], "p").await.is(200);
    until_webhooks(&world, "delivered", 41).await;

    let (feed, received) = (world.list("/admin/events?", "events").await, shop.received());
    assert_eq!((received.len(), &feed[40]["type"], &feed[40]["data"]), (41, &json!("order.paid"), &paid));
    let carries = |one: &Received, event: &Value| {
        one.body.parse::<Value>().unwrap() == *event && one.header("webhook-id") == event["id"]
    };
    assert!(feed.iter().all(|event| received.iter().any(|one| carries(one, event))));
    assert!(
        orders.iter().all(|order| feed.iter().any(|event| event["data"] == *order)),
        "an event shows its own version"
    );
    assert_eq!(received[0].header("webhook-signature").matches("v1,").count(), 2);
}

#[tokio::test]
async fn a_failing_shop_is_retried_then_dead_lettered_then_redelivered() {
    let (shop, world) = open_shop(307, &[("WEBHOOK_RETRY_SECONDS", "3")], 1).await;
    let id = world.create(sale(2, json!({}))).await;
    join_all(world.shoppers(2).iter().map(|shopper| shopper.win(&id))).await;
    let dead = until_webhooks(&world, "dead", 2).await;
    assert!(dead[0]["attempts"].as_u64().unwrap() >= 2 && dead[0]["last_error"].as_str().unwrap().contains("307"));
    assert!(shop.received().iter().all(|one| one.head.starts_with("POST /hook ")), "a redirect was followed");

    until("they are counted", async || world.metric("dead_webhooks").await == 2.0).await;
    shop.answer_with(200);
    let one = format!("POST /admin/webhooks/{}/redeliver", dead[0]["id"].as_str().unwrap());
    assert_eq!(world.admin(&one).await.is(200), json!({"count": 1}));
    assert_eq!(until_webhooks(&world, "delivered", 1).await[0]["id"], dead[0]["id"]);
    assert_eq!(world.admin("POST /admin/webhooks/redeliver").await.is(200), json!({"count": 1}));
    until_webhooks(&world, "delivered", 2).await;
    world.admin("POST /admin/webhooks/evt_9_9/redeliver").await.refused(404, "not_found");
}

#[tokio::test]
async fn a_shop_that_hangs_holds_up_no_purchase_and_times_out() {
    let (shop, world) = open_shop(0, &[("WEBHOOK_TIMEOUT_SECONDS", "4")], 1).await;
    let id = world.create(sale(41, json!({}))).await;
    world.shopper().win(&id).await;
    until("the shop has a request", async || !shop.received().is_empty()).await;
    join_all(world.shoppers(40).iter().map(|shopper| shopper.win(&id))).await;

    let has_timed_out =
        async || world.list("/admin/webhooks?", "webhooks").await[0]["last_error"] == "the shop did not answer in 4 s";
    until("it times out", has_timed_out).await;
    shop.answer_with(200);
    until_webhooks(&world, "delivered", 41).await;
}

#[tokio::test]
async fn the_feed_never_skips_an_event_that_committed_late() {
    let world = World::start().await;
    let (slow, quick) = (world.create(sale(1, json!({}))).await, world.create(sale(1, json!({}))).await);
    let first = world.shopper().win(&slow).await;
    let start = world.admin("GET /admin/events").await.is(200);
    let after = async |page: &Value| {
        world.admin(&format!("GET /admin/events?cursor={}", page["next_cursor"].as_str().unwrap())).await.is(200)
    };

    // Stands for a transaction that has its outbox id, and is slow to commit.
    let mut late = world.mysql().await;
    let note = world.sql("SELECT note FROM events").await.concat().concat();
    run_sql(&mut late, &format!("BEGIN; INSERT INTO outbox (sale_no, at_ms, notes) VALUES (1, 0, '[{note}]')")).await;
    let second = world.shopper().win(&quick).await;
    let middle = eventually("the later event shows", async || {
        Some(after(&start).await).filter(|page| page["events"][0].is_object())
    })
    .await;
    assert_eq!(middle["events"][0]["data"]["id"], second["id"]);
    run_sql(&mut late, "COMMIT").await;

    let end = after(&middle).await;
    assert_eq!(end["events"][0]["data"]["id"], first["id"]);
    assert_eq!(after(&end).await, json!({"events": [], "next_cursor": end["next_cursor"]}));
}

#[tokio::test]
async fn delivered_events_are_pruned_after_their_time_and_dead_ones_are_kept() {
    let (_shop, world) = open_shop(200, &[], 1).await;
    let id = world.create(sale(3, json!({}))).await;
    join_all(world.shoppers(3).iter().map(|shopper| shopper.win(&id))).await;
    until_webhooks(&world, "delivered", 3).await;
    world.kill("origin-0").await;
    world.sql("UPDATE events SET due_at_ms = due_at_ms - IF(position = 3, 29, 31) * 86400000, delivery = IF(position = 2, 'dead', delivery)").await;
    world.revive("origin-0").await;
    until("one is pruned", async || world.sql("SELECT position FROM events ORDER BY position").await == [["2"], ["3"]])
        .await;
}
