//! A buyer with many orders in one sale, whose earlier ones the origin does not read again.

use harness::api::insist;
use harness::{Shopper, World, sale};
use serde_json::{Value, json};

/// Several times as many as make a buyer a regular.
const MANY: usize = 50;

/// The links, and their orders.
async fn buy_many(shopper: &Shopper, id: &str) -> Vec<(String, Value)> {
    let mut bought = Vec::new();
    for _ in 0..MANY {
        let link = shopper.sign(id, "a:1", 60_000);
        let answer = insist(|| shopper.send_to_origin(&link)).await;
        assert_eq!(answer.outcome(), "held");
        bought.push((link, answer.body));
    }
    bought
}

async fn outcome(shopper: &Shopper, id: &str, lines: &str) -> String {
    shopper.buy_at_origin(id, lines).await.outcome().into()
}

#[tokio::test]
async fn earlier_orders_are_not_read_while_they_cannot_matter_but_an_old_link_finds_its_own() {
    let world = World::start().await;
    let id = world
        .create(sale(999, json!({"limit_per_buyer": 500})))
        .await;
    let regular = world.shopper();
    let bought = buy_many(&regular, &id).await;
    world
        .sql("UPDATE orders SET order_lines = 'whoever reads this fails' WHERE order_no = 2")
        .await;

    assert_eq!(outcome(&regular, &id, "a:1").await, "held");
    let (link, order) = &bought[0];
    let again = insist(|| regular.send_to_origin(link)).await;
    assert_eq!(again.is(200), *order);
    assert_eq!(world.counts(&id).await[1], MANY as u64 + 1);
}

#[tokio::test]
async fn the_limit_is_exact_whatever_another_origin_does_to_earlier_orders() {
    let world = World::with_stores().await.serving(2).await;
    let id = world
        .create(sale(999, json!({"limit_per_buyer": MANY + 2})))
        .await;
    let regular = world.shopper();
    let elsewhere = regular.via(&world.origin(1));
    let bought = buy_many(&regular, &id).await;
    assert_eq!(outcome(&elsewhere, &id, "a:1").await, "held");
    assert_eq!(outcome(&regular, &id, "a:2").await, "limit_reached");

    for (_, order) in &bought[..2] {
        regular.cancel(order).await.is(200);
    }
    assert_eq!(outcome(&regular, &id, "a:2").await, "held");
    let revived = world.origin(1).pay(&bought[0].1, "late").await;
    assert_eq!(revived.outcome(), "paid");
    assert_eq!(outcome(&regular, &id, "a:1").await, "limit_reached");
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn what_the_origin_remembers_of_a_buyer_does_not_outlive_a_restore() {
    let world = World::start().await;
    let id = world
        .create(sale(999, json!({"limit_per_buyer": 100})))
        .await;
    let regular = world.shopper();
    buy_many(&regular, &id).await;

    // As if the ledger had gone back, and the buyer had since bought their limit at another origin.
    world
        .sql(
            r#"BEGIN;
               DELETE FROM orders WHERE order_no > 1;
               UPDATE orders SET order_lines = '[{"sku":"a","quantity":100,"price":1000}]';
               UPDATE items SET held = 100;
               UPDATE sales SET order_count = 1;
               COMMIT"#,
        )
        .await;
    assert_eq!(outcome(&regular, &id, "a:1").await, "limit_reached");
}
