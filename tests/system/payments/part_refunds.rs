//! The money for some of an order's units, on its way back through Stripe.

use harness::{World, eventually};
use serde_json::{Value, json};

use super::{books, id, page, stripe_sale, until_charge, world};

/// Three units at 10.00 each.
async fn paid_order(world: &World, sale: &str) -> Value {
    let shopper = world.shopper();
    let order = shopper.buy(sale, "a:3").await.is(201);
    let url = page(&shopper, &order).await;
    world.stripe().pay(&url, json!({})).await.is(200);
    world.until_state(&order, "paid").await
}

async fn sale_for(world: &World, orders: u64, terms: Value) -> String {
    let terms = harness::merged(json!({"limit_per_buyer": 3}), terms);
    world.create(stripe_sale(3 * orders, terms)).await
}

async fn until_refunded(world: &World, order: &Value, amount: u64) -> Value {
    eventually(&format!("{amount} has gone back"), async || {
        let order = world.order(order).await;
        let charge = &order["charge"];
        (charge["refunded"] == amount && charge["state"] == "captured").then_some(order)
    })
    .await
}

async fn fail_refunds(world: &World, fault: &str, times: u32) {
    let rule = json!({"method": "POST", "path": "/refunds", "fault": fault, "times": times});
    world.stripe().set_faults(json!({"api": [rule]})).await;
}

#[tokio::test]
async fn a_unit_takes_its_tax_back_and_the_last_takes_the_shipping() {
    let world = world(1).await;
    let shipping = json!({"countries": ["DE", "US"], "rates": [{"name": "Post", "price": 500}]});
    let terms = json!({"automatic_tax": true, "shipping": shipping});
    let sale = sale_for(&world, 1, terms).await;
    let order = paid_order(&world, &sale).await;
    assert_eq!(order["charged"], 3_850);

    let asked = world.refund_lines(&order, "1", "a:1", true).await.is(200);
    assert_eq!(asked["charge"]["state"], "refunding");
    assert_eq!(until_refunded(&world, &order, 1_100).await["state"], "paid");
    world.refund_lines(&order, "2", "a:2", false).await.is(200);
    until_charge(&world, &order, "refunded").await;
    assert_eq!(books(&world, &order).await, "succeeded 3850 3850");
    assert_eq!(world.counts(&sale).await, [1, 0, 0, 1]);
    world.assert_clean_audit(&sale).await;
}

#[tokio::test]
async fn each_part_goes_back_once_whatever_stripe_answers() {
    let world = world(2).await;
    let faults = ["500", "500-after", "drop", "drop-after", "429"];
    let sale = sale_for(&world, faults.len() as u64, json!({})).await;
    for fault in faults {
        let order = paid_order(&world, &sale).await;
        fail_refunds(&world, fault, 2).await;
        for key in ["1", "1", "2"] {
            world.refund_lines(&order, key, "a:1", true).await.is(200);
        }
        until_refunded(&world, &order, 2_000).await;
        assert_eq!(
            books(&world, &order).await,
            "succeeded 3000 2000",
            "{fault}"
        );
    }
}

#[tokio::test]
async fn a_refund_in_the_dashboard_is_not_taken_for_a_part_and_only_what_is_left_goes_back() {
    let world = world(1).await;
    let sale = sale_for(&world, 1, json!({})).await;
    let order = paid_order(&world, &sale).await;
    let payment = order["payments"][0]["payment_id"].as_str().unwrap();
    let unreported = json!({"reports": {"lose": 1}});
    world.stripe().set_faults(unreported).await;
    world.stripe().refund(payment, Some(1_000)).await;
    world.refund_lines(&order, "1", "a:1", true).await.is(200);
    until_refunded(&world, &order, 2_000).await;

    world.stripe().refund(payment, Some(700)).await;
    world.refund_lines(&order, "2", "a:1", true).await.is(200);
    until_charge(&world, &order, "refunded").await;
    assert_eq!(books(&world, &order).await, "succeeded 3000 3000");
    world.assert_clean_audit(&sale).await;
}

#[tokio::test]
async fn a_part_that_fails_waits_for_the_staff_who_retry_it_or_make_it_good() {
    let world = world(1).await;
    let sale = sale_for(&world, 1, json!({})).await;
    let order = paid_order(&world, &sale).await;
    let assert_before_staff = async || {
        let failed = until_charge(&world, &order, "refund_failed").await;
        assert_eq!(failed["state"], "paid");
        let audit = world.admin(&format!("GET /admin/sales/{sale}/audit")).await;
        assert!(audit.is(200)["warnings"].to_string().contains(id(&order)));
    };
    let retry = async || world.act(&order, "refund/retry", json!({})).await.is(200);

    fail_refunds(&world, "decline", 1).await;
    world.refund_lines(&order, "1", "a:1", true).await.is(200);
    assert_before_staff().await;
    fail_refunds(&world, "500", 5).await;
    retry().await;
    assert_before_staff().await;
    retry().await;
    retry().await;
    until_refunded(&world, &order, 1_000).await;

    // The bank sends it back, and the staff pay 4.00 of it by hand before they retry.
    let payment = &world.stripe().payments_of(id(&order)).await[0];
    world.stripe().fail_refund(id(&payment["refunds"][0])).await;
    assert_before_staff().await;
    world.stripe().refund(id(payment), Some(400)).await;
    eventually("that is known", async || {
        (world.order(&order).await["charge"]["refunded"] == 400).then_some(())
    })
    .await;
    assert_before_staff().await;
    retry().await;
    until_refunded(&world, &order, 1_000).await;
    assert_eq!(books(&world, &order).await, "succeeded 3000 1000");
    assert_eq!(world.counts(&sale).await, [3, 0, 2, 1]);
}

#[tokio::test]
async fn a_retry_of_a_whole_refund_refunds_only_an_order_that_is_owed_one() {
    let world = world(1).await;
    let sale = sale_for(&world, 1, json!({})).await;
    let order = paid_order(&world, &sale).await;
    let retry = async || world.act(&order, "refund/retry", json!({})).await.is(200);
    assert_eq!(retry().await["version"], order["version"]);

    fail_refunds(&world, "decline", 1).await;
    world.act(&order, "refund", json!({})).await.is(200);
    world.until_state(&order, "refund_due").await;
    retry().await;
    let refunded = until_charge(&world, &order, "refunded").await;
    assert_eq!(refunded["state"], "refunded");
    assert_eq!(refunded["reason"], "written_off");
    assert_eq!(books(&world, &order).await, "succeeded 3000 3000");
}
