//! One link makes at most one order, for its own buyer, inside the window.

use futures_util::future::join_all;
use harness::api::insist;
use harness::{World, in_seconds, sale, sleep_ms, until};
use serde_json::json;

#[tokio::test]
async fn one_link_sent_50_times_at_once_makes_one_order_and_returns_it_after_the_sell_out() {
    let world = World::with_stores()
        .await
        .set(&[("BUYER_LIMIT", "1000")])
        .serving(2)
        .await;
    let id = world.create(sale(2, json!({"limit_per_buyer": 2}))).await;
    let shopper = world.shopper();
    let link = shopper.link(&id, "a:1").await;

    let answers = join_all((0..50).map(|_| insist(|| shopper.send(&link)))).await;
    assert!(
        answers
            .iter()
            .all(|answer| answer.body == answers[0].body && answer.outcome() == "held")
    );
    assert!(answers.iter().filter(|answer| answer.status == 201).count() <= 1);
    assert_eq!(world.counts(&id).await, [2, 1, 0, 1]);

    world.shopper().win(&id).await;
    world.until_status(&id, "sold_out").await;
    assert_eq!(
        insist(|| shopper.send(&link)).await.is(200),
        answers[0].body
    );
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM orders").await, 2);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn an_early_late_altered_expired_or_borrowed_link_buys_nothing_at_the_edge_or_the_origin() {
    let world = World::start().await;
    let open = world.create(sale(5, json!({}))).await;
    let upcoming = world
        .create(sale(5, json!({"starts_at": in_seconds(600)})))
        .await;
    let over = world
        .create(sale(5, json!({"ends_at": in_seconds(-1)})))
        .await;
    let shopper = world.shopper();
    let other = world.shopper();

    let early = shopper
        .ask(&upcoming, "a:1")
        .await
        .refused(409, "not_started");
    assert_eq!(early["starts_at"], world.sale(&upcoming).await["starts_at"]);
    assert!(early["now_ms"].as_i64().unwrap() < harness::time(&early["starts_at"]).ms());
    shopper.ask(&over, "a:1").await.refused(409, "ended");

    let mut altered = shopper.link(&open, "a:1").await;
    altered.replace_range(20..21, if &altered[20..21] == "A" { "B" } else { "A" });
    for (link, status, code) in [
        (shopper.sign(&upcoming, "a:1", 60_000), 409, "not_started"),
        (shopper.sign(&over, "a:1", 60_000), 409, "ended"),
        (altered, 403, "invalid_link"),
        (shopper.sign(&open, "a:1", -1), 410, "link_expired"),
        (other.link(&open, "a:1").await, 403, "invalid_link"),
    ] {
        insist(|| shopper.send(&link)).await.refused(status, code);
        insist(|| shopper.send_to_origin(&link))
            .await
            .refused(status, code);
    }

    let good = shopper.link(&open, "a:1").await;
    harness::Answer::of(
        world
            .request("ORIGIN_URL", &format!("POST {good}"))
            .bearer_auth(&shopper.token),
    )
    .await
    .refused(401, "unauthorized");
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM orders").await, 0);
}

#[tokio::test]
async fn a_used_link_returns_its_order_after_it_has_expired_and_the_gate_has_forgotten_it() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let shopper = world.shopper();
    let link = shopper.sign(&id, "a:1", 3_000);
    let order = insist(|| shopper.send(&link)).await.body;
    assert_eq!(order["state"], "held");

    world.redis::<()>(&["FLUSHALL"]).await;
    assert_eq!(insist(|| shopper.send(&link)).await.is(200), order);
    sleep_ms(3_000).await;
    world.pay(&order, "p").await.is(200);
    assert_eq!(
        insist(|| shopper.send(&link)).await.is(200)["state"],
        "paid"
    );
}

#[tokio::test]
async fn a_link_that_expires_while_it_waits_for_the_lock_is_rejected_for_good() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let shopper = world.shopper();
    let lock = world.lock_sale(&id).await;
    let link = shopper.sign(&id, "a:1", 2_500);

    let pending = shopper.send(&link).await;
    assert_eq!(
        (
            pending.status,
            pending.outcome(),
            pending.header("retry-after")
        ),
        (202, "pending", "1")
    );
    sleep_ms(2_000).await;
    shopper.send(&link).await.refused(503, "busy");
    drop(lock);

    insist(|| shopper.send(&link))
        .await
        .refused(410, "link_expired");
    assert_eq!(world.order(&pending.body).await["reason"], "link_expired");
    world.shopper().win(&id).await;
}

#[tokio::test]
async fn the_ledger_checks_again_what_the_gate_passed_and_its_refusal_stands() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let shopper = world.shopper();
    let mut lock = world.lock_sale(&id).await;
    let link = shopper.link(&id, "a:1").await;
    let pending = shopper.send(&link).await.is(202);
    harness::world::run_sql(
        &mut lock,
        "UPDATE sales SET paused = TRUE, version = version + 1; COMMIT",
    )
    .await;

    insist(|| shopper.send(&link)).await.refused(409, "paused");
    world
        .admin(&format!("POST /admin/sales/{id}/resume"))
        .await
        .is(200);
    insist(|| shopper.send(&link)).await.refused(409, "paused");
    assert_eq!(world.order(&pending).await["state"], "rejected");
    world.until_status(&id, "open").await;
    shopper.win(&id).await;
}

#[tokio::test]
async fn secrets_rotate_in_mid_sale() {
    let mut world = World::start().await;
    let id = world.create(sale(2, json!({}))).await;
    let shopper = world.shopper();
    let old_link = shopper.link(&id, "a:1").await;

    for name in ["origin-0", "edge"] {
        let mut server = world.server(name).clone();
        for secret in ["LINK_SECRET", "BUYER_SECRET", "EDGE_SECRET"] {
            server
                .env
                .set(&format!("{secret}_ALT"), world.env.get(secret));
            server
                .env
                .set(secret, format!("new-{}", world.env.get(secret)));
        }
        if name == "edge" {
            server = xtask::servers::workerd(
                &world.folder,
                name,
                &server.env.clone().with("EDGE_PORT", server.port()),
            )
            .unwrap();
        }
        world.add(server).await;
        until("the edge reaches the origin", async || {
            shopper.call("GET /api/orders").await.status == 200
        })
        .await;
    }
    assert_eq!(insist(|| shopper.send(&old_link)).await.outcome(), "held");
    world.shopper().win(&id).await;
}

#[tokio::test]
async fn a_cooldown_holds_across_origins_and_spares_a_retry_of_the_same_link() {
    let world = World::with_stores().await.serving(2).await;
    let id = world
        .create(sale(
            9,
            json!({"limit_per_buyer": 9, "cooldown_seconds": 600}),
        ))
        .await;
    let shopper = world.shopper();
    let first = shopper.sign(&id, "a:1", 60_000);
    let second = shopper.sign(&id, "a:1", 60_000);
    assert_eq!(
        insist(|| shopper.send_to_origin(&first)).await.outcome(),
        "held"
    );

    let elsewhere = shopper.via(&world.origin(1));
    let refusal = elsewhere.send_to_origin(&second).await;
    assert!((540..=600).contains(&refusal.header("retry-after").parse::<u32>().unwrap()));
    refusal.refused(429, "rate_limited");
    elsewhere.send_to_origin(&first).await.is(200);
    world.shopper().win(&id).await;

    world
        .admin_with(
            &format!("PATCH /admin/sales/{id}"),
            json!({"cooldown_seconds": 1}),
        )
        .await
        .is(200);
    assert_eq!(
        insist(|| shopper.send_to_origin(&second)).await.outcome(),
        "held"
    );
}
