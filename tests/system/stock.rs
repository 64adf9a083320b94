//! Never oversold, never past a limit, and sold to the last unit.

use std::collections::HashSet;

use futures_util::future::join_all;
use harness::api::insist;
use harness::world::test_stack;
use harness::{Answer, Api, PATIENCE, Shopper, World, item, merged, sale};
use serde_json::json;

pub fn count(answers: &[Answer], outcome: &str) -> usize {
    answers
        .iter()
        .filter(|answer| answer.outcome() == outcome)
        .count()
}

#[tokio::test]
async fn a_thousand_buyers_on_100_units_through_wrangler() {
    // wrangler works on all the requests side by side, so on a slow machine each takes as long as
    // the thousand.
    let api = Api::with_timeout(test_stack().env, PATIENCE * 5);
    let id = api.create(sale(100, json!({}))).await;
    let shoppers = api.shoppers(1_000);

    let answers = join_all(shoppers.iter().map(|shopper| shopper.buy(&id, "a:1"))).await;
    let odd = answers
        .iter()
        .find(|answer| !["held", "sold_out"].contains(&answer.outcome()));
    assert_eq!(
        (count(&answers, "held"), count(&answers, "sold_out")),
        (100, 900),
        "{odd:?}"
    );
    let held = api.orders(&id, "held").await;
    assert_eq!(
        held.iter()
            .map(|order| order["buyer"].as_str().unwrap())
            .collect::<HashSet<_>>()
            .len(),
        100
    );
    assert!(
        held.len() == 100
            && held
                .iter()
                .all(|order| answers.iter().any(|answer| answer.body == *order))
    );
    api.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn fifty_buyers_at_two_origins_share_one_unit() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(sale(1, json!({}))).await;
    let shoppers = [world.origin(0).shoppers(25), world.origin(1).shoppers(25)].concat();
    let answers = join_all(
        shoppers
            .iter()
            .map(|shopper| shopper.buy_at_origin(&id, "a:1")),
    )
    .await;
    assert_eq!(
        (count(&answers, "held"), count(&answers, "sold_out")),
        (1, 49)
    );
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn ten_tries_by_one_buyer_take_one_unit_and_leave_the_other() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(sale(2, json!({}))).await;
    let greedy = world.shopper();
    let links = join_all((0..10).map(|_| greedy.link(&id, "a:1"))).await;
    let answers = join_all(links.iter().map(|link| insist(|| greedy.send(link)))).await;
    assert_eq!(
        (count(&answers, "held"), count(&answers, "limit_reached")),
        (1, 9)
    );
    world.shopper().win(&id).await;
}

#[tokio::test]
async fn an_order_of_several_lines_is_all_or_nothing() {
    let world = World::start().await;
    let items = json!([
        item("a", 3),
        merged(item("b", 1), json!({"price": 250})),
        item("c", None::<u32>)
    ]);
    let id = world
        .create(sale(0, json!({"items": items, "limit_per_buyer": 2_000})))
        .await;

    let order = world.shopper().buy(&id, "a:2 b:1 c:1000").await.body;
    assert_eq!(
        (&order["total"], &order["lines"][1]),
        (
            &json!(1_002_250),
            &json!({
                "sku": "b", "quantity": 1, "price": 250,
                "name": "Item b", "product": null, "options": {},
            })
        )
    );
    let refusal = world
        .shopper()
        .buy_at_origin(&id, "a:1 b:1 c:1")
        .await
        .refused(409, "sold_out");
    assert_eq!(
        (&refusal["skus"], &refusal["may_return"]),
        (&json!(["b"]), &json!(true))
    );
    world
        .shopper()
        .buy_at_origin(&id, "a:2")
        .await
        .refused(409, "sold_out");
    world.shopper().win(&id).await;

    let unlimited = &world.sale(&id).await["items"][2];
    assert_eq!(
        (
            &unlimited["total"],
            &unlimited["available"],
            &unlimited["held"]
        ),
        (&json!(null), &json!(null), &json!(1000))
    );
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn limits_count_units_over_live_orders_for_the_sale_and_for_an_item() {
    let world = World::start().await;
    let items = json!([
        merged(item("a", 9), json!({"limit_per_buyer": 2})),
        item("b", 9)
    ]);
    let id = world
        .create(sale(0, json!({"items": items, "limit_per_buyer": 3})))
        .await;
    let shopper = world.shopper();

    shopper.ask(&id, "a:3").await.refused(409, "limit_reached");
    let first = shopper.win(&id).await;
    shopper.buy(&id, "a:2").await.refused(409, "limit_reached");
    assert_eq!(shopper.buy(&id, "a:1 b:1").await.outcome(), "held");
    shopper.buy(&id, "b:1").await.refused(409, "limit_reached");

    world.redis::<()>(&["FLUSHALL"]).await;
    shopper.buy(&id, "b:1").await.refused(409, "limit_reached");
    shopper.cancel(&first).await.is(200);
    shopper.win(&id).await;
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn ids_are_compared_byte_for_byte_and_text_stays_text() {
    let world = World::start().await;
    let odd_sku = "é'\"\\;--{}😀";
    let items = json!([item("a", 9), item("A", 1), item(odd_sku, 1)]);
    let id = world
        .create(sale(
            0,
            json!({"items": items, "title": "'); DROP TABLE sales; -- <b>"}),
        ))
        .await;
    assert_eq!(
        world.sale(&id).await["title"],
        "'); DROP TABLE sales; -- <b>"
    );

    for buyer in ["kim", "Kim", "kim ", "kím", "k\0\r\n'\"\\😀"] {
        assert_eq!(Shopper::new(&world, buyer).win(&id).await["buyer"], buyer);
    }
    assert_eq!(
        world.shopper().buy(&id, &format!("{odd_sku}:1")).await.body["lines"][0]["sku"],
        odd_sku
    );
    assert_eq!(world.counts(&id).await, [9, 5, 0, 4]);
    assert_eq!(
        world
            .list("/admin/orders?buyer=kim%20&", "orders")
            .await
            .len(),
        1
    );
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn the_stock_sells_although_those_admitted_walk_away_and_the_crowd_was_overestimated() {
    let world = World::start().await;
    let id = world
        .create(sale(3, json!({"expected_buyers": 50_000})))
        .await;
    let browsers = world.shoppers(300);
    let asked = join_all(browsers.iter().map(|shopper| shopper.ask(&id, "a:1"))).await;
    assert!(count(&asked, "busy") > 150, "the crowd was not thinned");
    join_all(
        browsers[..100]
            .iter()
            .map(|shopper| shopper.link(&id, "a:1")),
    )
    .await;

    let buyers = world.shoppers(3);
    join_all(buyers.iter().map(|shopper| shopper.win(&id))).await;
    assert_eq!(world.counts(&id).await, [3, 3, 0, 0]);
}

#[tokio::test]
async fn the_audit_finds_wrong_counters_a_broken_limit_and_a_missing_order() {
    let world = World::start().await;
    let id = world.create(sale(3, json!({}))).await;
    for shopper in world.shoppers(3) {
        shopper.win(&id).await;
    }
    world
        .sql("UPDATE orders SET buyer_key = REPEAT('x', 16); DELETE FROM orders WHERE order_no = 3")
        .await;

    let audit = world
        .admin(&format!("GET /admin/sales/{id}/audit"))
        .await
        .is(200);
    assert_eq!(audit["ok"], false);
    for finding in [
        "past the sale's limit of 1",
        "counters say 3 held",
        "made 3 orders, but 2 are stored",
    ] {
        assert!(audit["problems"].to_string().contains(finding), "{audit}");
    }
}
