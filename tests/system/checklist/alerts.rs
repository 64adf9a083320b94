//! An outage does not go unseen, and its alert goes once it is mended.

use harness::mock::Mock;
use harness::{Api, World, eventually, sale, until};
use serde_json::{Value, json};

use super::{call_with, key_for, restart, says};
use crate::payments::{self, stripe_sale, until_charge, win_and_pay};

const RESEND_ALL: &str = "POST /admin/webhooks/redeliver?pending=true";

async fn find(api: &Api, kind: &str) -> Option<Value> {
    let list = api.admin("GET /admin/alerts").await.is(200);
    let mut alerts = list["alerts"].as_array().unwrap().iter();
    alerts.find(|alert| alert["kind"] == kind).cloned()
}

async fn until_alert(api: &Api, kind: &str, count: u64, words: &str) -> Value {
    eventually(&format!("{kind} counts {count}: {words}"), async || {
        let alert = find(api, kind).await?;
        (alert["count"] == count && alert.to_string().contains(words)).then_some(alert)
    })
    .await
}

async fn until_clear(api: &Api, kind: &str) {
    until(&format!("{kind} has gone"), async || {
        find(api, kind).await.is_none()
    })
    .await;
}

#[tokio::test]
async fn a_shop_that_fails_is_seen_at_every_origin_and_one_call_resends_all() {
    let shop = Mock::start(503).await;
    // Left alone, no webhook would be tried again within the test.
    shop.set_headers(&[("Retry-After", "3600")]);
    let world = World::with_stores()
        .await
        .set(&[("WEBHOOK_URL", &shop.url)]);
    let world = world.serving(2).await;
    let id = world.create(sale(5, json!({}))).await;
    says(&world, &id, "webhooks", "warning", "could not be checked").await;
    for shopper in world.shoppers(3) {
        shopper.win(&id).await;
    }
    for index in 0..2 {
        let alert = until_alert(&world.origin(index), "webhooks_failing", 3, "503").await;
        assert!(alert["since"].is_string() && alert["more"] == false);
    }
    says(&world, &id, "webhooks", "problem", "3 webhooks").await;
    world
        .sql("UPDATE events SET delivery = 'dead', due_at_ms = at_ms WHERE position = 1")
        .await;
    until_alert(&world, "webhooks_dead", 1, "503").await;

    shop.answer_with(204);
    assert_eq!(world.admin(RESEND_ALL).await.is(200)["count"], 3);
    assert_eq!(world.admin(RESEND_ALL).await.is(200)["count"], 0);
    until("each has been delivered", async || {
        let delivered = world.list("/admin/webhooks?state=delivered&", "webhooks");
        delivered.await.len() == 3
    })
    .await;
    assert_eq!(shop.received().len(), 6);
    let alerts = world.origin(1).admin("GET /admin/alerts").await.is(200);
    assert_eq!(alerts, json!({"alerts": []}));
    says(&world, &id, "webhooks", "ok", "none is failing").await;

    let mistyped = world.admin("POST /admin/webhooks/redeliver?pending=yes");
    mistyped.await.invalid("pending");
}

#[tokio::test]
async fn a_shop_that_hangs_is_seen_before_any_attempt_has_ended() {
    let shop = Mock::start(0).await;
    let settings = [
        ("WEBHOOK_URL", &*shop.url),
        ("WEBHOOK_TIMEOUT_SECONDS", "60"),
    ];
    let world = World::start_with(&settings).await;
    let id = world.create(sale(1, json!({}))).await;
    world.shopper().win(&id).await;
    until_alert(&world, "webhooks_failing", 1, "No answer has come").await;
    assert_eq!(shop.received().len(), 1);
}

#[tokio::test]
async fn with_no_address_nothing_is_said_to_be_tried() {
    let mut world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    world.shopper().win(&id).await;
    let viewer = key_for(&world, "viewer").await;
    let seen = call_with(&world, &viewer, "GET /admin/alerts")
        .await
        .is(200);
    assert_eq!(seen["alerts"][0]["kind"], "webhooks_unset");
    assert!(seen.to_string().contains("reads the event feed"), "{seen}");
    let list = world.admin("GET /admin/webhooks").await.is(200);
    assert_eq!(list["is_sending"], false);
    world.admin(RESEND_ALL).await.refused(409, "wrong_state");

    // More than are counted, as after a drop.
    world
        .sql(
            "UPDATE event_counter SET last_position = 20000; \
             INSERT INTO events (position, sale_no, order_no, at_ms, note, delivery, due_at_ms) \
             WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 101) \
             SELECT a.i * 101 + b.i, sale_no, order_no, at_ms, note, delivery, at_ms - 60000 \
               FROM events, n a, n b WHERE position = 1",
        )
        .await;
    let alert = find(&world, "webhooks_unset").await.unwrap();
    assert_eq!(
        [&alert["count"], &alert["more"]],
        [&json!(10_000), &json!(true)]
    );
    world.sql("DELETE FROM events WHERE position > 1").await;

    let shop = Mock::start(204).await;
    restart(&mut world, "origin-0", &[("WEBHOOK_URL", &shop.url)]).await;
    says(&world, &id, "webhooks", "ok", "none is failing").await;
    assert_eq!(find(&world, "webhooks_unset").await, None);
    let list = world.admin("GET /admin/webhooks").await.is(200);
    assert_eq!(list["is_sending"], true);
}

#[tokio::test]
async fn mail_that_is_put_off_or_refused_is_seen_without_its_addresses() {
    let world = World::with_stores()
        .await
        .with_mail()
        .await
        .serving(1)
        .await;
    let id = world.create(sale(2, json!({"checkout": "none"}))).await;
    says(&world, &id, "sign_in", "ok", "code by e-mail").await;
    let win = async |email| {
        let shopper = world.shopper().with_email(email);
        assert_eq!(shopper.buy(&id, "a:1").await.outcome(), "paid");
    };

    world.mailbox().refuse(550, 100).await;
    win("never@example.com").await;
    until_alert(&world, "mail_dead", 1, "550").await;
    world.mailbox().refuse(451, 100).await;
    win("later@example.com").await;
    until_alert(&world, "mail_failing", 1, "451").await;
    let list = says(&world, &id, "mail", "problem", "451").await;
    assert!(!list.to_string().contains("example.com"), "{list}");

    world.mailbox().set_faults(json!({})).await;
    world.admin("POST /admin/mails/redeliver").await.is(200);
    until_clear(&world, "mail_failing").await;
    says(&world, &id, "mail", "ok", "no mail is failing").await;
    assert_eq!(find(&world, "mail_dead").await, None);

    world.kill("mail").await;
    says(&world, &id, "mail", "problem", "cannot be used").await;
    says(
        &world,
        &id,
        "sign_in",
        "problem",
        "cannot sign in with a code",
    )
    .await;
}

#[tokio::test]
async fn a_refund_that_failed_is_seen_until_it_is_made_again() {
    let world = payments::world(1).await;
    let id = world.create(stripe_sale(1, json!({}))).await;
    let order = win_and_pay(&world, &world.shopper(), &id, json!({})).await;
    world.until_state(&order, "paid").await;
    world.act(&order, "refund", json!({})).await.is(200);
    until_charge(&world, &order, "refunded").await;
    let paid = world.stripe().payments_of(payments::id(&order)).await;
    let refund = payments::id(&paid[0]["refunds"][0]);
    world.stripe().fail_refund(refund).await;

    let alert = until_alert(&world, "refunds_failed", 1, "still owed").await;
    assert_eq!(alert["orders"], json!([order["id"]]));
    world.act(&order, "refund", json!({})).await.is(200);
    until_clear(&world, "refunds_failed").await;
}
