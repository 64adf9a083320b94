//! One sale's lock, or its error, touches no other sale. And at one sale's lock, no side starves
//! another.

use futures_util::future::join_all;
use harness::api::insist;
use harness::world::run_sql;
use harness::{World, sale, until};
use serde_json::{Value, json};

use crate::stock::count;

/// How many of the origins' connections are waiting for a sale's lock.
async fn waiters(world: &World) -> u64 {
    let select = "SELECT COUNT(*) FROM information_schema.processlist \
                   WHERE db = DATABASE() AND id <> CONNECTION_ID() \
                   AND info LIKE '%FROM sales %FOR UPDATE%' \
                     AND info NOT LIKE '%NOWAIT%' AND info NOT LIKE '%SKIP LOCKED%'";
    world.sql_number(select).await
}

async fn create(world: &World, sales: usize, stock: u32) -> Vec<String> {
    join_all((0..sales).map(|_| world.create(sale(stock, json!({}))))).await
}

async fn win_at_origin(world: &World, sale: &str) -> Value {
    let answer = world.shopper().buy_at_origin(sale, "a:1").await;
    assert_eq!(answer.outcome(), "held", "{}", answer.body);
    answer.body
}

#[tokio::test]
async fn a_purchase_that_waits_for_its_sale_holds_nothing_that_another_sale_needs() {
    let world = World::start().await;
    let ids = create(&world, 3, 5).await;
    let buyer = world.shopper();
    let held = world.lock_sales(&ids[..1]).await;
    let link = buyer.sign(&ids[0], "a:1", 60_000);
    buyer.send_to_origin(&link).await.is(202);
    until("it waits", async || waiters(&world).await > 0).await;

    let uncommitted =
        "SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED; SELECT COUNT(*) FROM buyers";
    assert_eq!(
        world.sql_number(uncommitted).await,
        0,
        "the buyer's row is locked before the sale's"
    );
    buyer.win(&ids[1]).await;
    world.shopper().win(&ids[2]).await;
    drop(held);
    assert_eq!(
        insist(|| buyer.send_to_origin(&link)).await.outcome(),
        "held"
    );
}

#[tokio::test]
async fn a_buyer_whose_row_is_locked_holds_up_no_transaction_that_sales_share() {
    let world = World::start().await;
    let ids = create(&world, 4, 100).await;
    let buyer = world.shopper();
    buyer.win(&ids[0]).await;
    // A wait for a lock ends so soon that it would pass unseen. With this, one in a shared
    // transaction makes that fail.
    world.make_lock_waits_last().await;
    let mut held = world.mysql().await;
    run_sql(
        &mut held,
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN; SELECT * FROM buyers FOR UPDATE",
    )
    .await;

    // One for each of the shared transactions.
    for id in &ids[1..3] {
        buyer
            .send_to_origin(&buyer.sign(id, "a:1", 60_000))
            .await
            .is(202);
    }
    until("a stranger wins at the first try", async || {
        let stranger = world.shopper();
        stranger
            .send_to_origin(&stranger.sign(&ids[3], "a:1", 60_000))
            .await
            .status
            == 201
    })
    .await;
    let log = world.server("origin-0").log();
    assert!(!log.contains("a shared transaction failed"), "{log}");
}

#[tokio::test]
async fn erasing_a_buyer_takes_the_sales_locks_before_the_buyers() {
    let world = World::start().await;
    let ids = create(&world, 1, 5).await;
    let blocked = world.shopper();
    world
        .admin_with(
            &format!("POST /admin/sales/{}/block", ids[0]),
            json!({"buyers": [blocked.id()]}),
        )
        .await
        .is(200);
    world
        .admin(&format!("POST /admin/sales/{}/close", ids[0]))
        .await
        .is(200);
    until("it has settled", async || {
        !world.sale(&ids[0]).await["settled_at"].is_null()
    })
    .await;

    let held = world.lock_sales(&ids).await;
    let look = async {
        until("the erasure waits", async || waiters(&world).await > 0).await;
        assert_eq!(
            world
                .sql("SELECT id FROM buyers FOR UPDATE SKIP LOCKED")
                .await,
            [[blocked.id()]]
        );
        drop(held);
    };
    let erase =
        insist(|| world.admin_with("POST /admin/buyers/erase", json!({"buyer": blocked.id()})));
    tokio::join!(erase, look).0.is(204);
    assert_eq!(world.sale(&ids[0]).await["blocked_count"], 0);
}

#[tokio::test]
async fn many_locked_sales_leave_connections_for_the_others() {
    let world = World::start().await;
    let ids = create(&world, 21, 5).await;
    let orders = join_all(ids.iter().map(|id| win_at_origin(&world, id))).await;
    let held = world.lock_sales(&ids[1..]).await;

    let payments = join_all(
        orders[1..]
            .iter()
            .map(|order| insist(|| world.pay(order, "p"))),
    );
    let others = async {
        until("they wait", async || waiters(&world).await >= 10).await;
        world.pay(&orders[0], "p").await.is(200);
        world
            .admin(&format!("POST /admin/sales/{}/pause", ids[0]))
            .await
            .is(200);
        assert!(waiters(&world).await <= 10);
        drop(held);
    };
    assert_eq!(count(&tokio::join!(payments, others).0, "paid"), 20);
}

#[tokio::test]
async fn a_sale_whose_commits_fail_fails_none_that_shared_its_transaction() {
    let world = World::start().await;
    let ids = create(&world, 8, 1_000).await;
    // With Redis gone there is no queue to recover from, so each answer is its own commit's.
    world.kill("redis").await;
    super::until_gate(&world, false).await;
    let broken = world
        .sql_number(&format!(
            "SELECT sale_no FROM sales WHERE id = '{}'",
            ids[0]
        ))
        .await;
    world
        .sql(&format!(
            "ALTER TABLE orders ADD CONSTRAINT broken CHECK (sale_no <> {broken})"
        ))
        .await;

    let once = async |id: &String| {
        let shopper = world.shopper();
        shopper
            .send_to_origin(&shopper.sign(id, "a:1", 60_000))
            .await
    };
    for _ in 0..20 {
        join_all(ids.iter().map(once)).await;
    }
    let log = world.server("origin-0").log();
    let failed = |id: &String| {
        log.lines()
            .any(|line| line.contains("was not decided") && line.contains(id))
    };
    assert_eq!(
        ids.iter().filter(|id| failed(id)).collect::<Vec<_>>(),
        [&ids[0]]
    );
}

#[tokio::test]
async fn a_damaged_key_in_one_sales_gate_leaves_the_others_gates_in_use() {
    let world = World::start().await;
    let damaged = world.create(sale(50, json!({}))).await;
    world
        .redis::<()>(&["SET", &super::queue_key(&world).await, "no stream"])
        .await;
    let sound = world.create(sale(50, json!({}))).await;

    for _ in 0..10 {
        win_at_origin(&world, &damaged).await;
        win_at_origin(&world, &sound).await;
    }
    let log = world.server("origin-0").log();
    assert!(
        log.lines()
            .all(|line| !line.contains("the gate failed") || !line.contains("WRONGTYPE")),
        "{log}"
    );
    assert!(
        !world
            .redis::<Vec<String>>(&["KEYS", &format!("*{sound}*seen")])
            .await
            .is_empty()
    );
}

#[tokio::test]
async fn a_queue_of_payments_holds_up_neither_a_purchase_nor_a_restock() {
    let world = World::start().await;
    let ids = create(&world, 1, 201).await;
    let orders = join_all((0..200).map(|_| win_at_origin(&world, &ids[0]))).await;
    let held = world.lock_sales(&ids).await;

    // The first two are a batch each, and the rest wait behind them.
    let pay_behind = async |ahead, orders: &[Value]| {
        until("those ahead wait", async || waiters(&world).await >= ahead).await;
        join_all(orders.iter().map(|order| insist(|| world.pay(order, "p")))).await
    };
    let parts = [(0, &orders[..1]), (1, &orders[1..2]), (2, &orders[2..])];
    let payments = join_all(parts.map(|(ahead, orders)| pay_behind(ahead, orders)));
    let others = async {
        until("the payments wait", async || waiters(&world).await >= 2).await;
        let buyer = world.shopper();
        let release = async {
            buyer
                .send_to_origin(&buyer.sign(&ids[0], "a:1", 60_000))
                .await
                .is(202);
            drop(held);
        };
        tokio::join!(insist(|| world.restock(&ids[0], "key", 1)), release)
            .0
            .is(200)
    };
    let (paid, restocked) = tokio::join!(payments, others);
    assert_eq!(count(&paid.concat(), "paid"), 200);
    assert!(
        restocked["items"][0]["sold"].as_u64().unwrap() < 100,
        "{restocked}"
    );
    let events = world.list("/admin/events?", "events").await;
    let paid_first = events[200..]
        .iter()
        .position(|event| event["type"] == "order.held")
        .unwrap();
    assert!(
        paid_first < 100,
        "the purchase waited for {paid_first} payments"
    );
}

#[tokio::test]
async fn sales_that_are_made_side_by_side_stop_at_the_limit() {
    let world = World::with_stores().await.serving(3).await;
    world.create(sale(1, json!({}))).await;
    let numbers = "WITH RECURSIVE n AS (SELECT 0 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 49) \
                   SELECT a.i * 50 + b.i AS i FROM n a, n b";
    let copy = format!(
        "INSERT INTO sales (id, gate_id, terms, paused, version, order_count, highest_limit, \
                            created_at_ms) \
         SELECT CONCAT('copy-', i), i, terms, 0, 1, 0, 1, created_at_ms FROM sales, ({numbers}) n \
         WHERE i < 1989"
    );
    world.sql(&copy).await;

    let origins = [0, 1, 2].map(|index| world.origin(index));
    let make = async |index: usize| {
        let body = sale(1, json!({}));
        insist(|| origins[index % 3].admin_with("POST /admin/sales", body.clone())).await
    };
    let answers = join_all((0..60).map(make)).await;
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM sales").await, 2_000);
    assert_eq!(count(&answers, "wrong_state"), 50);
}
