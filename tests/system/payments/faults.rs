//! Stripe slow, down or refusing, and reports that are lost or forged.

use harness::api::insist;
use harness::{Answer, World, eventually, now, sleep_ms, time, until};
use serde_json::{Value, json};

use super::{books, id, page, press_pay, stripe_sale, until_charge, win_and_pay, world};

async fn fail(world: &World, rule: Value) {
    world.stripe().set_faults(json!({"api": [rule]})).await;
}

async fn mend(world: &World) {
    world.stripe().set_faults(json!({})).await;
}

/// Ends the hold now, as the clock would.
async fn end_hold(world: &World, order: &Value) {
    let key = id(order).replace('-', "");
    world
        .sql(&format!(
            "UPDATE orders SET pay_by_ms = 1 WHERE id = x'{key}'; \
             UPDATE charges SET keeps_until_ms = 1, owed_at_ms = 1 \
              WHERE order_id = x'{key}' AND charge LIKE '%\"open\"%'; \
             UPDATE sales SET version = version + 1"
        ))
        .await;
}

#[tokio::test]
async fn a_stripe_that_gives_no_page_is_a_clear_retry_and_stops_no_purchase() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(20, json!({}))).await;
    for fault in ["500", "500-after", "429", "drop", "drop-after", "hang"] {
        let shopper = world.shopper();
        fail(
            &world,
            json!({"method": "POST", "fault": fault, "times": 2}),
        )
        .await;
        let order = shopper.win(&sale).await;
        let answer = press_pay(&shopper, &order).await;
        assert_eq!(answer.header("retry-after"), "1", "{fault}");
        answer.refused(503, "busy");
        world.shopper().win(&sale).await;
        mend(&world).await;

        world
            .stripe()
            .pay(&page(&shopper, &order).await, json!({}))
            .await
            .is(200);
        world.until_state(&order, "paid").await;
        assert_eq!(books(&world, &order).await, "succeeded 1000 0", "{fault}");
    }
}

#[tokio::test]
async fn a_page_that_is_slower_than_any_call_still_comes() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(1, json!({}))).await;
    fail(
        &world,
        json!({"method": "POST", "fault": "slow", "ms": 3_500}),
    )
    .await;
    let shopper = world.shopper();
    let order = shopper.win(&sale).await;
    page(&shopper, &order).await;
    assert_eq!(world.stripe().sessions_of(id(&order)).await.len(), 1);
}

#[tokio::test]
async fn a_shopper_who_keeps_trying_keeps_the_hold_through_an_outage() {
    let world = world(1).await;
    let sale = world
        .create(stripe_sale(1, json!({"pay_within_seconds": 8})))
        .await;
    fail(&world, json!({"fault": "500"})).await;
    let shopper = world.shopper();
    let order = shopper.win(&sale).await;
    let mut has_heard_why = false;
    while now() < time(&order["pay_by"]).plus_seconds(2) {
        let problem = press_pay(&shopper, &order).await.refused(503, "busy");
        has_heard_why |= problem["payment_unavailable"] == true;
        sleep_ms(800).await;
    }
    assert!(has_heard_why);
    mend(&world).await;
    world
        .stripe()
        .pay(&page(&shopper, &order).await, json!({}))
        .await
        .is(200);
    world.until_state(&order, "paid").await;
}

#[tokio::test]
async fn the_sweep_finds_a_payment_and_a_refund_whose_reports_are_lost() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(1, json!({}))).await;
    world
        .stripe()
        .set_faults(json!({"reports": {"lose": 1}}))
        .await;
    let order = win_and_pay(&world, &world.shopper(), &sale, json!({})).await;
    let paid = world.until_state(&order, "paid").await;
    let payment = paid["payments"][0]["payment_id"].as_str().unwrap();
    world.stripe().refund(payment, None).await;
    world.until_state(&order, "refunded").await;
    assert_eq!(
        world
            .metric("stripe_reports_total{outcome=\"taken\"}")
            .await,
        0.0
    );
}

#[tokio::test]
async fn a_report_alone_is_enough_and_only_stripe_can_make_one() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(1, json!({}))).await;
    let shopper = world.shopper();
    let order = shopper.win(&sale).await;
    let url = page(&shopper, &order).await;
    world.sql("UPDATE charges SET sweep_at_ms = NULL").await;

    let forged = json!({"type": "checkout.session.completed", "data": {"object": {
        "id": url.rsplit('/').next(), "object": "checkout.session", "payment_status": "paid",
    }}});
    let wrong = format!("t={},v1={}", now().seconds(), "0".repeat(64));
    for signature in ["", "t=1,v1=00", &wrong] {
        let request = world
            .request("EDGE_URL", "POST /hooks/stripe")
            .json(&forged);
        let answer = Answer::of(request.header("stripe-signature", signature)).await;
        answer.refused(400, "invalid_request");
    }
    assert_eq!(world.order(&order).await["state"], "held");

    world.stripe().pay(&url, json!({})).await.is(200);
    world.until_state(&order, "paid").await;
}

#[tokio::test]
async fn a_pinned_order_outlasts_its_hold_and_its_origin() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(2, json!({}))).await;
    fail(&world, json!({"path": "/capture", "fault": "drop"})).await;
    let shopper = world.shopper();
    let order = win_and_pay(&world, &shopper, &sale, json!({})).await;
    until_charge(&world, &order, "authorised").await;
    shopper.cancel(&order).await.refused(409, "wrong_state");

    let unpinned = world.shopper().win(&sale).await;
    end_hold(&world, &order).await;
    end_hold(&world, &unpinned).await;
    world.until_state(&unpinned, "expired").await;
    assert_eq!(world.order(&order).await["state"], "held");
    world.assert_clean_audit(&sale).await;

    world.kill("origin-0").await;
    mend(&world).await;
    world.revive("origin-0").await;
    world.until_state(&order, "paid").await;
    assert_eq!(books(&world, &order).await, "succeeded 1000 0");
}

#[tokio::test]
async fn a_payment_for_a_lapsed_hold_is_taken_only_if_a_unit_is_left() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(1, json!({}))).await;
    let other_sale = world.create(stripe_sale(1, json!({}))).await;
    fail(&world, json!({"method": "GET", "fault": "drop"})).await;
    let too_late = win_and_pay(&world, &world.shopper(), &sale, json!({})).await;
    let in_luck = win_and_pay(&world, &world.shopper(), &other_sale, json!({})).await;
    for order in [&too_late, &in_luck] {
        end_hold(&world, order).await;
        world.until_state(order, "expired").await;
    }
    world.shopper().buy_at_origin(&sale, "a:1").await.is(201);
    let warnings = world
        .admin(&format!("GET /admin/sales/{sale}/audit"))
        .await
        .is(200)["warnings"]
        .take();
    assert!(warnings.to_string().contains(id(&too_late)), "{warnings}");

    mend(&world).await;
    world.until_state(&in_luck, "paid").await;
    world
        .stripe()
        .wait_for_payment(id(&too_late), "canceled")
        .await;
    let released = world.order(&too_late).await;
    assert_eq!(
        [&released["state"], &released["charge"]["reason"]],
        ["expired", "sold_out"]
    );
    assert_eq!(books(&world, &too_late).await, "canceled 0 0");
    for sale in [sale, other_sale] {
        world.assert_clean_audit(&sale).await;
    }
}

#[tokio::test]
async fn a_capture_whose_answer_is_lost_charges_once() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(5, json!({}))).await;
    for fault in ["500", "500-after", "drop-after", "429"] {
        fail(
            &world,
            json!({"path": "/capture", "fault": fault, "times": 2}),
        )
        .await;
        let order = win_and_pay(&world, &world.shopper(), &sale, json!({})).await;
        world.until_state(&order, "paid").await;
        assert_eq!(books(&world, &order).await, "succeeded 1000 0", "{fault}");
    }
}

#[tokio::test]
async fn after_a_declined_capture_the_same_card_can_pay_on_a_new_page() {
    let world = world(1).await;
    let sale = world
        .create(stripe_sale(1, json!({"limit_by": ["card"]})))
        .await;
    fail(
        &world,
        json!({"path": "/capture", "fault": "decline", "times": 1}),
    )
    .await;
    let shopper = world.shopper();
    let order = win_and_pay(&world, &shopper, &sale, json!({})).await;
    let declined = until_charge(&world, &order, "declined").await;
    assert_eq!(declined["state"], "held");
    assert!(declined["charge"]["failure"].is_string());
    let line = format!("GET /api/orders/{}", id(&order));
    let as_shopper = insist(|| shopper.call(&line)).await.is(200);
    assert_eq!(as_shopper["charge"]["failure"], Value::Null);
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM limit_keys").await, 0);

    world
        .stripe()
        .pay(&page(&shopper, &order).await, json!({}))
        .await
        .is(200);
    world.until_state(&order, "paid").await;
    assert_eq!(
        books(&world, &order).await,
        "canceled 0 0, succeeded 1000 0"
    );
}

#[tokio::test]
async fn a_shopper_who_is_back_from_stripe_has_it_asked_at_once() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(1, json!({}))).await;
    world
        .stripe()
        .set_faults(json!({"reports": {"lose": 1}}))
        .await;
    let shopper = world.shopper();
    let order = shopper.win(&sale).await;
    let url = page(&shopper, &order).await;
    until("no sweep is due", async || {
        world.sql("UPDATE charges SET sweep_at_ms = NULL").await;
        world
            .sql_number("SELECT COUNT(*) FROM charges WHERE leased_until_ms > 0")
            .await
            == 0
    })
    .await;
    world.stripe().pay(&url, json!({})).await.is(200);
    let line = format!("GET /api/orders/{}", id(&order));
    eventually("the shopper sees it paid", async || {
        sleep_ms(500).await;
        (shopper.call(&line).await.outcome() == "paid").then_some(())
    })
    .await;
}
