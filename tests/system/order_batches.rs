//! Changes to orders that share a transaction.

use futures_util::future::join_all;
use harness::api::insist;
use harness::{Answer, World, in_seconds, sale, sleep_ms, time};
use serde_json::{Value, json};

/// Long enough for a crowd of calls to reach the origin, and well within their time-out.
const GATHER_MS: u64 = 1_500;

async fn held_orders(world: &World, id: &str, count: usize) -> Vec<Value> {
    let shoppers = world.shoppers(count);
    let answers = join_all(shoppers.iter().map(|it| it.buy_at_origin(id, "a:1"))).await;
    answers.into_iter().map(|answer| answer.body).collect()
}

/// Makes the calls while the sale is locked, so that they gather into batches.
async fn together(
    world: &World,
    id: &str,
    calls: impl Iterator<Item = impl Future<Output = Answer>>,
) -> Vec<Answer> {
    let lock = world.lock_sale(id).await;
    let release = async {
        sleep_ms(GATHER_MS).await;
        drop(lock);
    };
    tokio::join!(join_all(calls), release).0
}

/// Every kind of change in the same batches, among them some that are refused.
pub async fn change_orders_of_every_kind(world: &World) {
    let id = world.create(sale(200, json!({}))).await;
    let orders = held_orders(world, &id, 160).await;
    let pay_by = in_seconds(2_000);
    // Whether the order is paid beforehand, the call, and its answer.
    let kinds = [
        (false, "pay", json!({"payment_id": "é'\\\"1"}), "paid"),
        (false, "cancel", json!({}), "cancelled"),
        (false, "extend", json!({"pay_by": pay_by}), "held"),
        (false, "ship", json!({}), "wrong_state"),
        (
            false,
            "pay",
            json!({"payment_id": "p", "amount": 1}),
            "amount_mismatch",
        ),
        (true, "ship", json!({}), "shipped"),
        (true, "refund", json!({"restock": false}), "refunded"),
        (true, "pay", json!({"payment_id": "第二"}), "paid"),
    ];
    let calls = || orders.iter().zip(kinds.iter().cycle());
    let paid_before = calls().filter(|(_, kind)| kind.0);
    join_all(paid_before.map(|(order, _)| insist(|| world.pay(order, "first")))).await;

    let commits_before = world.metric("order_commit_size_count").await;
    let act = calls().map(|(order, (_, action, body, _))| {
        insist(move || world.act(order, action, body.clone()))
    });
    let answers = together(world, &id, act).await;
    let commits = world.metric("order_commit_size_count").await - commits_before;
    assert!(commits < 80.0, "160 changes took {commits} transactions");

    for ((order, (_, action, _, expected)), answer) in calls().zip(&answers) {
        assert_eq!(answer.outcome(), *expected, "{action}: {}", answer.body);
        let told = if answer.status == 200 {
            &answer.body
        } else {
            order
        };
        assert_eq!(told["id"], order["id"]);
        assert_eq!(world.order(order).await, *told, "{action}");
    }
    assert_eq!(time(&answers[2].body["pay_by"]), time(&pay_by));
    assert_eq!(answers[7].body["payments"][1]["payment_id"], "第二");
    let second = world.list("/admin/orders?payment_id=第二&", "orders").await;
    assert_eq!(second.len(), 20);
    assert_eq!(world.counts(&id).await, [180, 60, 60, 60]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn changes_of_every_kind_share_transactions_and_each_has_its_own_answer() {
    change_orders_of_every_kind(&World::start().await).await;
}

#[tokio::test]
async fn one_payment_sent_many_times_at_once_counts_once() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let order = world.shopper().win(&id).await;
    let calls = (0..40).map(|_| insist(|| world.pay(&order, "p")));
    let answers = together(&world, &id, calls).await;
    let paid = world.order(&order).await;
    assert!(answers.iter().all(|answer| answer.body == paid));
    assert_eq!(world.history(&order).await, ["order.held", "order.paid"]);
}

#[tokio::test]
async fn late_payments_that_come_together_get_only_the_units_that_are_free() {
    let world = World::start().await;
    let id = world.create(sale(40, json!({}))).await;
    let orders = held_orders(&world, &id, 40).await;
    world
        .sql("UPDATE orders SET pay_by_ms = created_at_ms")
        .await;
    world.until_state(&orders[39], "expired").await;
    held_orders(&world, &id, 30).await;

    let calls = orders.iter().map(|order| insist(|| world.pay(order, "p")));
    let answers = together(&world, &id, calls).await;
    let count = |outcome| crate::stock::count(&answers, outcome);
    assert_eq!((count("paid"), count("refund_due")), (10, 30));
    assert_eq!(world.counts(&id).await, [40, 30, 10, 0]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn an_order_that_cannot_be_read_or_written_fails_no_other_in_its_batch() {
    let world = World::start().await;
    let id = world.create(sale(60, json!({}))).await;
    let orders = held_orders(&world, &id, 60).await;
    let [unreadable, unwritable] = [30, 45].map(|index| {
        let id = orders[index]["id"].as_str().unwrap();
        format!("x'{}'", id.replace('-', ""))
    });
    world
        .sql(&format!(
            "UPDATE orders SET order_lines = 'damaged' WHERE id = {unreadable};
             ALTER TABLE orders ADD CHECK (id <> {unwritable} OR state = 'held')"
        ))
        .await;

    let calls = orders.iter().map(|order| world.pay(order, "p"));
    let answers = together(&world, &id, calls).await;
    let failed = (0..).zip(&answers).filter(|(_, it)| it.outcome() != "paid");
    assert_eq!(failed.map(|(index, _)| index).collect::<Vec<_>>(), [30, 45]);
    assert_eq!(world.counts(&id).await, [60, 2, 58, 0]);
}
