//! Refunds of some of an order's units. `payments/part_refunds.rs` has those through Stripe.

use harness::shopper::lines;
use harness::{Shopper, World, eventually, item, merged, sale};
use serde_json::{Value, json};

/// A sale of 3 `a` at 10.00 and 3 `b` at 2.50, and an order of all the `a` and one `b`, paid.
async fn paid_order(world: &World, shopper: &Shopper, terms: Value) -> (String, Value) {
    let items = [item("a", 3), merged(item("b", 3), json!({"price": 250}))];
    let terms = merged(json!({"items": items, "limit_per_buyer": 4}), terms);
    let id = world.create(sale(0, terms)).await;
    let order = shopper.buy(&id, "a:3 b:1").await.is(201);
    world.pay(&order, &id).await.is(200);
    (id, order)
}

/// The state, and each line's refunded units and quantity.
fn summary(order: &Value) -> String {
    let line = |it: &Value| {
        format!(
            " {}/{}",
            it["refunded"].as_u64().unwrap_or(0),
            it["quantity"]
        )
    };
    let lines: String = order["lines"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    format!("{}{lines}", order["state"].as_str().unwrap())
}

async fn events(world: &World, order: &Value, count: usize) -> Vec<Value> {
    let path = format!("/admin/events?order={}&", order["id"].as_str().unwrap());
    eventually("the events are in the feed", async || {
        Some(world.list(&path, "events").await).filter(|it| it.len() >= count)
    })
    .await
}

#[tokio::test]
async fn counters_limits_events_the_export_and_the_audit_agree_after_each_part() {
    let world = World::start().await;
    let shopper = world.shopper();
    let (id, order) = paid_order(&world, &shopper, json!({})).await;
    shopper.buy(&id, "b:1").await.refused(409, "limit_reached");

    let first = world.refund_lines(&order, "1", "a:1", true).await.is(200);
    assert_eq!(summary(&first), "paid 1/3 0/1");
    assert_eq!(
        [&first["total"], &first["refunds"][0]["amount"]],
        [3_250, 1_000]
    );
    assert_eq!(world.counts(&id).await, [3, 0, 2, 1]);
    // The unit is on offer again, and no longer counts against its buyer's limit.
    let again = eventually("the unit is sold again", async || {
        Some(shopper.buy(&id, "a:1").await).filter(|it| it.status == 201)
    })
    .await;
    shopper.buy(&id, "b:1").await.refused(409, "limit_reached");
    world.assert_clean_audit(&id).await;
    shopper.cancel(&again.body).await.is(200);

    world.act(&order, "ship", json!({})).await.is(200);
    let second = world.refund_lines(&order, "2", "b:1 a:1", false).await;
    assert_eq!(summary(&second.is(200)), "shipped 2/3 1/1");
    assert_eq!(world.counts(&id).await, [2, 0, 1, 1]);
    world.assert_clean_audit(&id).await;
    let own = format!("GET /api/orders/{}", order["id"].as_str().unwrap());
    let shown = shopper.call(&own).await.is(200);
    assert_eq!(summary(&shown), "shipped 2/3 1/1");
    // A line keeps its name when none of its units is left.
    assert_eq!(shown["lines"][1]["name"], "Item b");

    let export = format!("GET /admin/exports/orders?sale={id}&state=shipped");
    let sheet = world.admin(&export).await.is(200);
    let rows: Vec<_> = sheet.as_str().unwrap().lines().collect();
    assert!(rows[0].contains(",quantity_refunded,line_refunded,"));
    assert!(rows[1].ends_with(",2,20.00,,,"), "{}", rows[1]);
    assert!(rows[2].ends_with(",1,2.50,,,"), "{}", rows[2]);
    assert!(rows[2].contains(",Item b,"), "{}", rows[2]);

    // A refund of the whole order takes only what is left.
    let whole = world.act(&order, "refund", json!({"restock": true})).await;
    assert_eq!(summary(&whole.is(200)), "refunded 3/3 1/1");
    assert_eq!(world.counts(&id).await, [2, 0, 0, 2]);
    world.assert_clean_audit(&id).await;

    let told = |it: &Value| format!("{} {}", it["type"].as_str().unwrap(), summary(&it["data"]));
    let expected = [
        "order.held held 0/3 0/1",
        "order.paid paid 0/3 0/1",
        "order.partly_refunded paid 1/3 0/1",
        "order.shipped shipped 1/3 0/1",
        "order.partly_refunded shipped 2/3 1/1",
        "order.refunded refunded 3/3 1/1",
    ];
    let events = events(&world, &order, expected.len()).await;
    assert_eq!(events.iter().map(told).collect::<Vec<_>>(), expected);
    for event in &events {
        assert_eq!(event["data"]["lines"][1]["name"], "Item b");
    }
}

#[tokio::test]
async fn a_key_refunds_once_at_any_origin_and_no_unit_goes_back_twice() {
    let world = World::with_stores().await.serving(2).await;
    let origins = [world.origin(0), world.origin(1)];
    let (id, order) = paid_order(&world, &world.shopper(), json!({})).await;
    let taps = (0..8).map(|n| origins[n % 2].refund_lines(&order, "tap", "a:1", true));
    for answer in futures_util::future::join_all(taps).await {
        assert_eq!(summary(&answer.is(200)), "paid 1/3 0/1");
    }
    let other = world.refund_lines(&order, "tap", "a:2", true).await;
    assert_eq!(other.outcome(), "idempotency_mismatch");

    let keys: Vec<_> = (0..6).map(|n| n.to_string()).collect();
    let race = (0..6).map(|n| origins[n % 2].refund_lines(&order, &keys[n], "a:1", true));
    let answers = futures_util::future::join_all(race).await;
    assert_eq!(answers.iter().filter(|it| it.status == 200).count(), 2);
    assert_eq!(world.counts(&id).await, [3, 0, 0, 3]);

    for _twice in 0..2 {
        let last = world
            .refund_lines(&order, "last", "b:1", false)
            .await
            .is(200);
        assert_eq!(summary(&last), "refunded 3/3 1/1");
        assert_eq!(last["reason"], "written_off");
    }
    let late = world.refund_lines(&order, "late", "b:1", false).await;
    late.refused(409, "wrong_state");
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_refund_that_cannot_be_changes_nothing_and_names_the_cause() {
    let world = World::start().await;
    let (id, order) = paid_order(&world, &world.shopper(), json!({})).await;
    let refund = async |wanted| world.refund_lines(&order, "k", wanted, true).await;
    refund("a:1 b:2")
        .await
        .invalid("has 1 of b to refund, not 2");
    refund("a:1 c:1").await.invalid("has 0 of c");
    refund("a:1 a:1").await.invalid("twice");
    refund("a:0").await.invalid("quantity");
    refund("").await.invalid("lines");
    let held = world.shopper().buy(&id, "b:2").await.is(201);
    let unpaid = world.refund_lines(&held, "k", "b:1", true).await;
    unpaid.refused(409, "wrong_state");
    assert_eq!(world.order(&order).await["version"], 2);
    assert_eq!(world.counts(&id).await, [3, 0, 3, 0]);

    let with_no_key = world
        .act(&order, "refund", json!({"lines": lines("a:1")}))
        .await;
    assert_eq!(summary(&with_no_key.is(200)), "paid 1/3 0/1");
}

#[tokio::test]
async fn a_restocked_unit_goes_to_the_waitlist_first() {
    let world = World::start().await;
    let (id, order) = paid_order(&world, &world.shopper(), json!({"waitlist": true})).await;
    let waiter = world.shopper();
    eventually("they wait", async || {
        let join = waiter.request(&format!("POST /api/sales/{id}/waitlist"));
        let answer = harness::Answer::of(join.json(&json!({"lines": lines("a:1")}))).await;
        (answer.status == 201).then_some(())
    })
    .await;
    world.refund_lines(&order, "1", "a:1", true).await.is(200);
    let offered = eventually("it is offered", async || {
        world.orders(&id, "held").await.pop()
    })
    .await;
    assert_eq!(offered["buyer"], waiter.id());
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn one_payment_id_on_two_orders_works_and_is_told_of() {
    let world = World::start().await;
    let sale_id = world.create(sale(3, json!({}))).await;
    let other_sale = world.create(sale(1, json!({}))).await;
    let first = world.shopper().win(&sale_id).await;
    let honest = world.shopper().win(&sale_id).await;
    let second = world.shopper().win(&other_sale).await;
    let warnings = async |id: &str| {
        let audit = world.admin(&format!("GET /admin/sales/{id}/audit")).await;
        assert_eq!(audit.body["ok"], true);
        audit.body["warnings"].to_string()
    };
    world.pay(&first, "pay-1").await.is(200);
    world.pay(&first, "pay-1").await.is(200);
    world.pay(&honest, "pay-2").await.is(200);
    assert_eq!(warnings(&sale_id).await, "[]");

    for _twice in 0..2 {
        assert_eq!(world.pay(&second, "pay-1").await.is(200)["state"], "paid");
    }
    events(&world, &second, 3).await;
    let expected = ["order.held", "order.paid", "order.payment_reused"];
    assert_eq!(world.history(&second).await, expected);
    assert_eq!(world.history(&first).await, expected[..2]);
    for (sale, order) in [(&sale_id, &first), (&other_sale, &second)] {
        let order = order["id"].as_str().unwrap();
        let expected = format!("another order has too: 1, such as for order {order}\"");
        let found = warnings(sale).await;
        assert!(found.contains(&expected), "{found}");
    }
}
