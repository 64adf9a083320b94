//! Webhooks and the event feed. The signature meets the standard's own verifier in `tests/browser`.

use futures_util::future::join_all;
use harness::mock::{Mock, Received};
use harness::world::run_sql;
use harness::{World, eventually, now, sale, sleep_ms, time, until};
use serde_json::{Value, json};
use xtask::process::Signal;

async fn open_shop(status: u16, settings: &[(&str, &str)], origins: usize) -> (Mock, World) {
    let shop = Mock::start(status).await;
    let world = World::with_stores()
        .await
        .set(&[("WEBHOOK_URL", &format!("{}/hook", shop.url))]);
    (shop, world.set(settings).serving(origins).await)
}

async fn until_webhooks(world: &World, state: &str, count: usize) -> Vec<Value> {
    let found = async || {
        Some(
            world
                .list(&format!("/admin/webhooks?state={state}&"), "webhooks")
                .await,
        )
        .filter(|all| all.len() == count)
    };
    eventually(&format!("{count} webhooks are {state}"), found).await
}

#[tokio::test]
async fn two_origins_deliver_each_event_once_with_the_feeds_body() {
    let alternate = [(
        "WEBHOOK_SECRET_ALT",
        "whsec_MDEyMzQ1Njc4OWFiY2RlZmdoaWprbG1ub3A=",
    )];
    let (shop, world) = open_shop(204, &alternate, 2).await;
    let id = world.create(sale(40, json!({}))).await;
    let orders = join_all(world.shoppers(40).iter().map(|shopper| shopper.win(&id))).await;
    let paid = world.pay(&orders[0], "p").await.is(200);
    until_webhooks(&world, "delivered", 41).await;

    let feed = world.list("/admin/events?", "events").await;
    let received = shop.received();
    assert_eq!(
        (received.len(), &feed[40]["type"], &feed[40]["data"]),
        (41, &json!("order.paid"), &paid)
    );
    let carries = |one: &Received, event: &Value| {
        one.body.parse::<Value>().unwrap() == *event && one.header("webhook-id") == event["id"]
    };
    assert!(
        feed.iter()
            .all(|event| received.iter().any(|one| carries(one, event)))
    );
    assert!(
        orders
            .iter()
            .all(|order| feed.iter().any(|event| event["data"] == *order)),
        "an event shows its own version"
    );
    assert_eq!(
        received[0]
            .header("webhook-signature")
            .matches("v1,")
            .count(),
        2
    );
}

#[tokio::test]
async fn a_failing_shop_is_retried_then_dead_lettered_then_redelivered() {
    let (shop, world) = open_shop(307, &[("WEBHOOK_RETRY_SECONDS", "3")], 1).await;
    let id = world.create(sale(2, json!({}))).await;
    join_all(world.shoppers(2).iter().map(|shopper| shopper.win(&id))).await;
    let dead = until_webhooks(&world, "dead", 2).await;
    assert!(
        dead[0]["attempts"].as_u64().unwrap() >= 2
            && dead[0]["last_error"].as_str().unwrap().contains("307")
    );
    assert!(
        shop.received()
            .iter()
            .all(|one| one.head.starts_with("POST /hook ")),
        "a redirect was followed"
    );

    until("they are counted", async || {
        world.metric("dead_webhooks").await == 2.0
    })
    .await;
    shop.answer_with(200);
    let one = format!(
        "POST /admin/webhooks/{}/redeliver",
        dead[0]["id"].as_str().unwrap()
    );
    assert_eq!(world.admin(&one).await.is(200), json!({"count": 1}));
    assert_eq!(
        until_webhooks(&world, "delivered", 1).await[0]["id"],
        dead[0]["id"]
    );
    assert_eq!(
        world.admin("POST /admin/webhooks/redeliver").await.is(200),
        json!({"count": 1})
    );
    until_webhooks(&world, "delivered", 2).await;
    world
        .admin("POST /admin/webhooks/evt_9_9/redeliver")
        .await
        .refused(404, "not_found");
}

#[tokio::test]
async fn retry_after_puts_the_next_attempt_off_within_bounds_and_never_brings_it_forward() {
    let (shop, world) = open_shop(503, &[], 1).await;
    let id = world.create(sale(1, json!({}))).await;
    world.shopper().win(&id).await;
    until_webhooks(&world, "pending", 1).await;
    let by_the_shops_clock = [
        ("Date", "Tue, 01 Jan 2030 12:00:00 GMT"),
        ("Retry-After", "Tue, 01 Jan 2030 13:00:00 GMT"),
    ];
    // After eight failures, the usual wait is 384 to 512 s.
    let answers: [(u16, &[_], _); 5] = [
        (429, &[("Retry-After", "900")], 900..=900),
        (500, &by_the_shops_clock, 3_600..=3_600),
        (503, &[("Retry-After", "99999999")], 14_400..=14_400),
        (502, &[("Retry-After", "1")], 384..=512),
        (404, &[("Retry-After", "soon")], 384..=512),
    ];
    for (status, headers, wait_seconds) in answers {
        world.kill("origin-0").await;
        shop.answer_with(status);
        shop.set_headers(headers);
        world
            .sql("UPDATE events SET attempts = 8, due_at_ms = 0")
            .await;
        let before = now();
        world.revive("origin-0").await;
        let tried = async || {
            world
                .list("/admin/webhooks?", "webhooks")
                .await
                .pop()
                .filter(|it| it["attempts"] == 9)
        };
        let next_at = time(&eventually("it has been tried", tried).await["next_attempt_at"]);
        let expected =
            before.plus_seconds(*wait_seconds.start())..=now().plus_seconds(*wait_seconds.end());
        assert!(
            expected.contains(&next_at),
            "{headers:?}: {next_at} is not in {expected:?}"
        );
    }
}

#[tokio::test]
async fn a_shop_that_asks_for_longer_than_the_retries_last_still_gets_a_last_attempt_and_no_more() {
    let (shop, world) = open_shop(503, &[("WEBHOOK_RETRY_SECONDS", "1")], 1).await;
    shop.set_headers(&[("Retry-After", "5")]);
    let id = world.create(sale(1, json!({}))).await;
    world.shopper().win(&id).await;
    until_webhooks(&world, "dead", 1).await;
    let sent_at = |request: &Received| request.header("webhook-timestamp").parse::<i64>().unwrap();
    let times: Vec<_> = shop.received().iter().map(sent_at).collect();
    assert!(
        matches!(times[..], [first, last] if last - first >= 5),
        "{times:?}"
    );
}

#[tokio::test]
async fn a_shop_that_hangs_holds_up_no_purchase_and_times_out() {
    let (shop, world) = open_shop(0, &[("WEBHOOK_TIMEOUT_SECONDS", "4")], 1).await;
    let id = world.create(sale(41, json!({}))).await;
    world.shopper().win(&id).await;
    until("the shop has a request", async || {
        !shop.received().is_empty()
    })
    .await;
    join_all(world.shoppers(40).iter().map(|shopper| shopper.win(&id))).await;

    let has_timed_out = async || {
        world.list("/admin/webhooks?", "webhooks").await[0]["last_error"]
            == "the shop did not answer in 4 s"
    };
    until("it times out", has_timed_out).await;
    shop.answer_with(200);
    until_webhooks(&world, "delivered", 41).await;
}

#[tokio::test]
async fn webhooks_that_hang_hold_up_no_other() {
    let (shop, world) = open_shop(200, &[("WEBHOOK_TIMEOUT_SECONDS", "60")], 1).await;
    // More hang than the window has room for, and none times out before the test would.
    let mut count = 0;
    shop.answer_by(move |_| {
        count += 1;
        (if count % 8 == 1 { 0 } else { 200 }, String::new())
    });
    let id = world.create(sale(400, json!({}))).await;
    for shoppers in world.shoppers(400).chunks(100) {
        join_all(shoppers.iter().map(|it| it.buy_at_origin(&id, "a:1"))).await;
    }
    until_webhooks(&world, "delivered", 350).await;
    let hanging = until_webhooks(&world, "pending", 50).await;
    assert!(hanging.iter().all(|webhook| webhook["attempts"] == 0));
    assert_eq!(shop.received().len(), 400);
}

#[tokio::test]
async fn a_shop_that_hangs_on_all_is_sent_no_more_than_it_is_set_to_take() {
    let settings = [("WEBHOOK_TIMEOUT_SECONDS", "60"), ("WEBHOOK_AT_ONCE", "3")];
    let (shop, world) = open_shop(0, &settings, 1).await;
    let id = world.create(sale(10, json!({}))).await;
    join_all(world.shoppers(10).iter().map(|shopper| shopper.win(&id))).await;
    until_webhooks(&world, "pending", 10).await;
    until("the shop has three", async || shop.received().len() >= 3).await;
    sleep_ms(1_000).await;
    assert_eq!(shop.received().len(), 3);

    // An origin that stops keeps the leases of only those that it has sent.
    world.signal("origin-0", Signal::TERM);
    let has_stopped = async || !world.server("origin-0").process().is_running();
    until("the origin stops", has_stopped).await;
    let leased = "SELECT COUNT(*) FROM events WHERE due_at_ms > UNIX_TIMESTAMP() * 1000 + 5000";
    assert_eq!(world.sql_number(leased).await, 3);
}

#[tokio::test]
async fn the_feed_never_skips_an_event_that_committed_late() {
    let world = World::start().await;
    let slow = world.create(sale(1, json!({}))).await;
    let quick = world.create(sale(1, json!({}))).await;
    let first = world.shopper().win(&slow).await;
    let start = world.admin("GET /admin/events").await.is(200);
    let after = async |page: &Value| {
        world
            .admin(&format!(
                "GET /admin/events?cursor={}",
                page["next_cursor"].as_str().unwrap()
            ))
            .await
            .is(200)
    };

    // Stands for a transaction that has its outbox id, and is slow to commit.
    let mut late = world.mysql().await;
    let note = world.sql("SELECT note FROM events").await.concat().concat();
    run_sql(
        &mut late,
        &format!("BEGIN; INSERT INTO outbox (sale_no, at_ms, notes) VALUES (1, 0, '[{note}]')"),
    )
    .await;
    let second = world.shopper().win(&quick).await;
    let middle = eventually("the later event shows", async || {
        Some(after(&start).await).filter(|page| page["events"][0].is_object())
    })
    .await;
    assert_eq!(middle["events"][0]["data"]["id"], second["id"]);
    run_sql(&mut late, "COMMIT").await;

    let end = after(&middle).await;
    assert_eq!(end["events"][0]["data"]["id"], first["id"]);
    assert_eq!(
        after(&end).await,
        json!({"events": [], "next_cursor": end["next_cursor"]})
    );
}

#[tokio::test]
async fn delivered_events_are_pruned_after_their_time_and_dead_ones_are_kept() {
    let (_shop, world) = open_shop(200, &[], 1).await;
    let id = world.create(sale(3, json!({}))).await;
    join_all(world.shoppers(3).iter().map(|shopper| shopper.win(&id))).await;
    until_webhooks(&world, "delivered", 3).await;
    world.kill("origin-0").await;
    world
        .sql(
            "UPDATE events SET due_at_ms = due_at_ms - IF(position = 3, 29, 31) * 86400000, \
                    delivery = IF(position = 2, 'dead', delivery)",
        )
        .await;
    world.revive("origin-0").await;
    until("one is pruned", async || {
        world
            .sql("SELECT position FROM events ORDER BY position")
            .await
            == [["2"], ["3"]]
    })
    .await;
}
