//! Pay, expiry, cancel, late payment, extension, shipping and refunds: each moves each unit once.

use futures_util::future::join_all;
use harness::api::insist;
use harness::{World, in_seconds, sale, sleep_ms, time, until};
use serde_json::json;

#[tokio::test]
async fn an_order_is_paid_shipped_and_refunded_and_repeats_change_nothing() {
    let world = World::start().await;
    let id = world
        .create(sale(
            2,
            json!({"checkout_url": "https://shop.example/pay?lang=en"}),
        ))
        .await;
    let order = world.shopper().win(&id).await;
    assert!(
        order["checkout_url"]
            .as_str()
            .unwrap()
            .starts_with("https://shop.example/pay?lang=en&doorbuster_order=ey")
    );
    world
        .act(&order, "ship", json!({}))
        .await
        .refused(409, "wrong_state");
    world
        .act(&order, "pay", json!({"payment_id": "p1", "amount": 999}))
        .await
        .refused(422, "amount_mismatch");
    assert_eq!(world.order(&order).await, order);

    for (action, body, state, counts) in [
        (
            "pay",
            json!({"payment_id": "p1", "amount": 1_000}),
            "paid",
            [2, 0, 1, 1],
        ),
        ("ship", json!({}), "shipped", [2, 0, 1, 1]),
        ("refund", json!({"restock": true}), "refunded", [2, 0, 0, 2]),
    ] {
        let changed = world.act(&order, action, body.clone()).await.is(200);
        assert_eq!(
            (&changed["state"], &changed["checkout_url"]),
            (&json!(state), &json!(null))
        );
        assert_eq!(world.act(&order, action, body).await.is(200), changed);
        assert_eq!(world.counts(&id).await, counts);
        world
            .act(&order, "cancel", json!({}))
            .await
            .refused(409, "wrong_state");
    }
    assert_eq!(world.pay(&order, "p1").await.is(200)["version"], 4);
    assert_eq!(
        world.history(&order).await,
        [
            "order.held",
            "order.paid",
            "order.shipped",
            "order.refunded"
        ]
    );
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_refund_without_restock_takes_the_unit_out_of_the_sale() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let order = world.shopper().win(&id).await;
    world.pay(&order, "p").await.is(200);
    assert_eq!(
        world
            .act(&order, "refund", json!({"restock": false}))
            .await
            .is(200)["reason"],
        "written_off"
    );
    world
        .act(&order, "refund", json!({"restock": true}))
        .await
        .is(200);
    assert_eq!(world.counts(&id).await, [0, 0, 0, 0]);
    assert_eq!(
        world
            .shopper()
            .buy_at_origin(&id, "a:1")
            .await
            .refused(409, "sold_out")["may_return"],
        false
    );
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_second_payment_is_recorded_and_reported() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let order = world.shopper().win(&id).await;
    for payment_id in ["first", "second", "second", "first"] {
        assert_eq!(world.pay(&order, payment_id).await.is(200)["state"], "paid");
    }
    assert_eq!(
        world.history(&order).await,
        ["order.held", "order.paid", "order.duplicate_payment"]
    );
    let found = world
        .list("/admin/orders?payment_id=second&", "orders")
        .await;
    assert_eq!(
        (found.len(), &found[0]["payments"][1]["payment_id"]),
        (1, &json!("second"))
    );
    assert_eq!(world.counts(&id).await, [1, 0, 1, 0]);
}

#[tokio::test]
async fn a_cancelled_unit_goes_on_offer_again_through_an_edge_that_knew_it_was_sold_out() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(sale(1, json!({}))).await;
    let order = world.shopper().win(&id).await;
    let next = world.shopper();
    world.until_status(&id, "sold_out").await;
    assert_eq!(
        next.buy(&id, "a:1").await.refused(409, "sold_out")["may_return"],
        true
    );

    world
        .origin(1)
        .act(&order, "cancel", json!({}))
        .await
        .is(200);
    until("the next buyer has it", async || {
        sleep_ms(600).await;
        next.buy(&id, "a:1").await.outcome() == "held"
    })
    .await;
}

#[tokio::test]
async fn a_late_payment_wins_only_if_the_units_and_the_limit_allow() {
    let world = World::start().await;
    let id = world
        .create(sale(3, json!({"pay_within_seconds": 1})))
        .await;
    let lucky = world.shopper();
    let repeater = world.shopper();
    let unlucky = world.shopper();
    let lapsed = [
        lucky.win(&id).await,
        repeater.win(&id).await,
        unlucky.win(&id).await,
    ];
    for order in &lapsed {
        world.until_state(order, "expired").await;
    }
    world
        .admin_with(
            &format!("PATCH /admin/sales/{id}"),
            json!({"pay_within_seconds": 900}),
        )
        .await
        .is(200);

    assert_eq!(
        world.pay(&lapsed[0], "late-0").await.is(200)["state"],
        "paid"
    );
    assert_eq!(repeater.buy_at_origin(&id, "a:1").await.outcome(), "held");
    assert_eq!(
        world.pay(&lapsed[1], "late-1").await.is(200)["reason"],
        "limit_reached"
    );
    let newcomers = world.shopper().buy_at_origin(&id, "a:1").await.body;
    let refused = world.pay(&lapsed[2], "late-2").await.is(200);
    assert_eq!(
        (&refused["state"], &refused["reason"]),
        (&json!("refund_due"), &json!("sold_out"))
    );
    assert_eq!(
        world.history(&refused).await,
        ["order.held", "order.expired", "order.refund_due"]
    );
    assert_eq!(world.order(&newcomers).await["state"], "held");

    world
        .act(&refused, "refund", json!({"restock": true}))
        .await
        .is(200);
    assert_eq!(world.counts(&id).await, [3, 2, 1, 0]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_payment_revives_what_the_buyer_cancelled_but_not_what_an_operator_did() {
    let world = World::start().await;
    let id = world.create(sale(2, json!({}))).await;
    let shopper = world.shopper();
    let own = shopper.win(&id).await;
    let other = world.shopper().win(&id).await;
    assert_eq!(
        shopper.cancel(&own).await.is(200)["reason"],
        "cancelled_by_buyer"
    );
    world.act(&other, "cancel", json!({})).await.is(200);
    assert_eq!(world.pay(&own, "p1").await.outcome(), "paid");
    assert_eq!(world.pay(&other, "p2").await.outcome(), "refund_due");
    shopper.cancel(&own).await.refused(409, "wrong_state");
    assert_eq!(world.counts(&id).await, [2, 0, 1, 1]);
}

/// The tests' MySQL runs at +10:00.
#[tokio::test]
async fn a_hold_lasts_its_time_by_any_time_zone_and_across_a_restart() {
    let world = World::start().await;
    assert_eq!(world.sql("SELECT @@global.time_zone").await, [["+10:00"]]);
    let id = world
        .create(sale(1, json!({"pay_within_seconds": 3})))
        .await;
    let before = harness::now();
    let order = world.shopper().win(&id).await;
    let after = harness::now();
    assert!((before..=after).contains(&time(&order["created_at"])));
    assert_eq!(
        time(&order["pay_by"]).ms_since(time(&order["created_at"])),
        3_000
    );

    world.kill("origin-0").await;
    world.redis::<()>(&["FLUSHALL"]).await;
    world.revive("origin-0").await;
    world.until_state(&order, "expired").await;
    let events = world.list("/admin/events?", "events").await;
    assert!(time(&events[1]["timestamp"]) >= time(&order["pay_by"]));
    assert_eq!(world.counts(&id).await, [1, 0, 0, 1]);
}

#[tokio::test]
async fn an_extended_hold_outlasts_the_others() {
    let world = World::start().await;
    let id = world
        .create(sale(2, json!({"pay_within_seconds": 5})))
        .await;
    let kept = world.shopper().win(&id).await;
    let lapsing = world.shopper().win(&id).await;
    let sooner = json!({"pay_by": in_seconds(600)});
    let later = json!({"pay_by": in_seconds(1_800)});
    for body in [&sooner, &later, &later, &sooner] {
        world.act(&kept, "extend", body.clone()).await.is(200);
    }
    world
        .act(&kept, "extend", json!({"pay_by": in_seconds(-5)}))
        .await
        .invalid("pay_by:");
    world
        .act(&kept, "extend", json!({"pay_by": in_seconds(40 * 86_400)}))
        .await
        .invalid("pay_by:");

    world.until_state(&lapsing, "expired").await;
    world
        .act(&lapsing, "extend", later.clone())
        .await
        .refused(409, "wrong_state");
    let kept = world.order(&kept).await;
    assert_eq!(
        (&kept["state"], &kept["pay_by"]),
        (&json!("held"), &later["pay_by"])
    );
    assert_eq!(
        world.history(&kept).await,
        ["order.held", "order.extended", "order.extended"]
    );
}

#[tokio::test]
async fn pay_cancel_and_expiry_at_the_same_moment_on_two_origins_move_each_unit_once() {
    let world = World::with_stores().await.serving(2).await;
    let id = world
        .create(sale(30, json!({"pay_within_seconds": 2})))
        .await;
    let other = world.origin(1);
    let race = async |index: u64| {
        let shopper = world.shopper();
        let order = shopper.buy_at_origin(&id, "a:1").await.body;
        sleep_ms(1_700 + index * 20).await;
        let pay = |api: &harness::Api| {
            let api = api.clone();
            let order = order.clone();
            async move { insist(|| api.pay(&order, "same")).await.is(200) }
        };
        tokio::join!(
            pay(&world),
            pay(&other),
            shopper.cancel(&order),
            other.act(&order, "cancel", json!({}))
        );
        world.order(&order).await
    };
    let orders = join_all((0..30).map(race)).await;
    assert!(
        orders
            .iter()
            .all(|order| order["payments"].as_array().unwrap().len() == 1)
    );
    let paid = orders
        .iter()
        .filter(|order| order["state"] == "paid")
        .count() as u64;
    assert_eq!(
        orders
            .iter()
            .filter(|order| order["state"] == "refund_due")
            .count() as u64,
        30 - paid
    );
    assert_eq!(world.counts(&id).await, [30, 0, paid, 30 - paid]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn holds_that_lapse_together_expire_in_batches() {
    let world = World::start().await;
    let id = world.create(sale(2_500, json!({}))).await;
    for _ in 0..10 {
        join_all(
            world
                .shoppers(250)
                .iter()
                .map(|shopper| shopper.buy_at_origin(&id, "a:1")),
        )
        .await;
    }
    let before = world.sale(&id).await["version"].as_u64().unwrap();
    world
        .sql("UPDATE orders SET pay_by_ms = created_at_ms")
        .await;
    until("all are free", async || {
        world.counts(&id).await == [2_500, 0, 0, 2_500]
    })
    .await;
    assert_eq!(world.sale(&id).await["version"], before + 2);
    assert_eq!(world.orders(&id, "expired").await.len(), 2_500);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_unit_that_the_counter_does_not_hold_is_not_released_again() {
    let world = World::start().await;
    let id = world.create(sale(2, json!({}))).await;
    let order = world.shopper().win(&id).await;
    world.sql("UPDATE items SET held = 0").await;
    let refusal = world.act(&order, "cancel", json!({})).await;
    refusal.refused(500, "internal");
    assert_eq!(world.order(&order).await, order);

    world.sql("UPDATE items SET held = 1").await;
    world.act(&order, "cancel", json!({})).await.is(200);
    assert_eq!(world.counts(&id).await, [2, 0, 0, 2]);
    world.assert_clean_audit(&id).await;
}
