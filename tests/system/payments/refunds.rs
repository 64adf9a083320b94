//! Money on its way back, from here or from Stripe's dashboard.

use harness::{World, eventually, until};
use serde_json::{Value, json};

use super::{books, id, stripe_sale, until_charge, win_and_pay, world};

/// The order, and its payment's id.
async fn paid_order(world: &World, sale: &str) -> (Value, String) {
    let order = win_and_pay(world, &world.shopper(), sale, json!({})).await;
    let paid = world.until_state(&order, "paid").await;
    let payment = paid["payments"][0]["payment_id"].as_str().unwrap().into();
    (order, payment)
}

async fn refund(world: &World, order: &Value) -> Value {
    world
        .act(order, "refund", json!({"restock": true}))
        .await
        .is(200)
}

#[tokio::test]
async fn a_refund_goes_through_stripe_once_whatever_its_answers() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(3, json!({}))).await;
    for fault in ["500", "500-after", "drop-after"] {
        let (order, _) = paid_order(&world, &sale).await;
        let rule = json!({"method": "POST", "path": "/refunds", "fault": fault, "times": 2});
        world.stripe().set_faults(json!({"api": [rule]})).await;
        assert_eq!(refund(&world, &order).await["charge"]["state"], "refunding");
        refund(&world, &order).await;
        let refunded = until_charge(&world, &order, "refunded").await;
        assert_eq!(
            [&refunded["charged"], &refunded["charge"]["refunded"]],
            [1_000, 1_000]
        );
        assert_eq!(
            books(&world, &order).await,
            "succeeded 1000 1000",
            "{fault}"
        );
    }
    assert_eq!(world.counts(&sale).await, [3, 0, 0, 3]);
}

#[tokio::test]
async fn a_refund_in_the_dashboard_comes_back_to_the_order() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(2, json!({}))).await;
    let (order, payment) = paid_order(&world, &sale).await;
    let (other, other_payment) = paid_order(&world, &sale).await;
    for (order, payment) in [(&order, &payment), (&other, &other_payment)] {
        world.stripe().refund(payment, Some(300)).await;
        let partly = eventually("the part is known", async || {
            Some(world.order(order).await).filter(|it| it["charge"]["refunded"] == 300)
        })
        .await;
        assert_eq!(partly["state"], "paid");
    }
    assert_eq!(world.counts(&sale).await, [2, 0, 2, 0]);

    world.stripe().refund(&payment, None).await;
    assert_eq!(
        world.until_state(&order, "refunded").await["reason"],
        "written_off"
    );
    // From here, only what is left goes back.
    refund(&world, &other).await;
    until_charge(&world, &other, "refunded").await;
    assert_eq!(books(&world, &other).await, "succeeded 1000 1000");
    assert_eq!(world.counts(&sale).await, [1, 0, 0, 1]);
    world.assert_clean_audit(&sale).await;
}

#[tokio::test]
async fn a_refund_that_fails_at_once_or_later_is_put_before_the_staff() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(1, json!({}))).await;
    let (order, _) = paid_order(&world, &sale).await;
    let assert_before_staff = async || {
        let failed = world.until_state(&order, "refund_due").await;
        assert_eq!(failed["charge"]["state"], "refund_failed");
        assert_eq!(failed["charge"]["refunded"], 0);
        assert_eq!(
            world.history(&order).await.last().unwrap(),
            "order.refund_due"
        );
        let audit = world.admin(&format!("GET /admin/sales/{sale}/audit")).await;
        assert!(audit.is(200)["warnings"].to_string().contains(id(&order)));
    };
    let rule = json!({"method": "POST", "path": "/refunds", "fault": "decline", "times": 1});
    world.stripe().set_faults(json!({"api": [rule]})).await;
    refund(&world, &order).await;
    assert_before_staff().await;
    until("the metric says so", async || {
        world.metric("failed_refunds").await == 1.0
    })
    .await;

    refund(&world, &order).await;
    until_charge(&world, &order, "refunded").await;
    let payments = world.stripe().payments_of(id(&order)).await;
    world
        .stripe()
        .fail_refund(id(&payments[0]["refunds"][0]))
        .await;
    assert_before_staff().await;

    refund(&world, &order).await;
    until_charge(&world, &order, "refunded").await;
    assert_eq!(books(&world, &order).await, "succeeded 1000 1000");
    assert_eq!(world.counts(&sale).await, [1, 0, 0, 1]);
}

#[tokio::test]
async fn so_is_one_from_the_dashboard_that_failed_while_no_origin_ran() {
    let world = world(1).await;
    let sale = world.create(stripe_sale(1, json!({}))).await;
    let (order, payment) = paid_order(&world, &sale).await;
    world.kill("origin-0").await;
    let refund = world.stripe().refund(&payment, None).await;
    world.stripe().fail_refund(id(&refund)).await;
    world.revive("origin-0").await;
    let failed = until_charge(&world, &order, "refund_failed").await;
    assert_eq!(failed["state"], "paid");
}
