use futures_util::future::join_all;
use harness::api::insist;
use harness::world::run_sql;
use harness::{World, sale, sleep_ms, until};
use serde_json::json;

use super::{crowd, sell_out};

#[tokio::test]
async fn with_mysql_down_purchases_are_pending_up_to_a_bound_and_decided_when_it_returns() {
    let world = World::empty()
        .with_redis()
        .await
        .with_mysql(&[])
        .await
        .set(&[("MAX_PENDING", "3")])
        .serving(1)
        .await;
    let id = world.create(sale(10, json!({}))).await;
    let shoppers = world.shoppers(4);
    world.kill("mysql").await;
    until("it is not ready", async || {
        world.admin("GET /readyz").await.status == 503
    })
    .await;

    let links = [
        shoppers[0].link(&id, "a:1").await,
        shoppers[1].link(&id, "a:1").await,
        shoppers[2].sign(&id, "a:1", 1_000),
    ];
    let pending = join_all(
        shoppers
            .iter()
            .zip(&links)
            .map(|(shopper, link)| shopper.send(link)),
    )
    .await;
    assert!(
        pending
            .iter()
            .all(|answer| (answer.status, answer.outcome()) == (202, "pending")),
        "{pending:?}"
    );
    shoppers[3]
        .send(&shoppers[3].link(&id, "a:1").await)
        .await
        .refused(503, "busy");
    shoppers[2].send(&links[2]).await.refused(503, "busy");
    shoppers[0]
        .call("GET /api/orders")
        .await
        .refused(503, "busy");
    assert_eq!(world.metric("queue_depth").await, 3.0);

    world.revive("mysql").await;
    until("they are decided with nobody asking", async || {
        world.sql_number("SELECT COUNT(*) FROM orders").await == 3
    })
    .await;
    assert_eq!(
        insist(|| shoppers[0].send(&links[0])).await.is(200)["state"],
        "held"
    );
    insist(|| shoppers[2].send(&links[2]))
        .await
        .refused(410, "link_expired");
    assert_eq!(
        world.orders(&id, "rejected").await[0]["id"],
        pending[2].body["id"]
    );
    assert_eq!(world.counts(&id).await, [10, 2, 0, 8]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn every_payment_acknowledged_before_a_crash_is_there_after_it() {
    let world = World::empty()
        .with_redis()
        .await
        .with_mysql(&[])
        .await
        .serving(2)
        .await;
    let id = world.create(sale(100, json!({}))).await;
    let orders: Vec<_> = crowd(&world, &id, 100)
        .await
        .into_iter()
        .map(|answer| answer.body)
        .collect();
    let pay = async |(index, order): (usize, _)| {
        sleep_ms(index as u64 * 20).await;
        world.pay(order, &format!("p{index}")).await.status
    };
    let crash = async {
        until("some are paid", async || world.counts(&id).await[2] >= 10).await;
        world.kill("mysql").await;
    };
    let (statuses, ()) = tokio::join!(join_all(orders.iter().enumerate().map(pay)), crash);
    assert!(
        statuses.contains(&200) && statuses.iter().all(|status| [200, 503].contains(status)),
        "{statuses:?}"
    );

    world.revive("mysql").await;
    world.sale(&id).await;
    let paid = world.orders(&id, "paid").await;
    let mut acknowledged = orders
        .iter()
        .zip(&statuses)
        .filter(|(_, status)| **status == 200);
    assert!(acknowledged.all(|(order, _)| paid.iter().any(|stored| stored["id"] == order["id"])));
    for (index, order) in orders.iter().enumerate() {
        assert_eq!(
            insist(|| async { world.pay(order, &format!("p{index}")).await })
                .await
                .is(200)["version"],
            2
        );
    }
    assert_eq!(world.counts(&id).await, [100, 0, 100, 0]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_purchase_that_meets_a_deadlock_is_retried_and_stored_once() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let shopper = world.shopper();
    world.make_lock_waits_last().await;
    // MySQL rolls back the lighter transaction, so this one is made heavy.
    let mut rival = world.mysql().await;
    let ballast = "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < \
        500) SELECT i FROM n";
    run_sql(
        &mut rival,
        &format!(
            "CREATE TABLE ballast (i INT); BEGIN; INSERT INTO ballast {ballast}; SELECT * \
            FROM items FOR UPDATE"
        ),
    )
    .await;

    let link = shopper.link(&id, "a:1").await;
    shopper.send(&link).await.is(202);
    until("the origin has the sale's lock", async || {
        world.is_sale_locked(&id).await
    })
    .await;
    run_sql(&mut rival, "SELECT * FROM sales FOR UPDATE; ROLLBACK").await;
    assert_eq!(
        insist(|| shopper.send(&link)).await.is(200)["state"],
        "held"
    );
    assert!(world.server("origin-0").log().contains("Deadlock found"));
    assert_eq!(
        (
            world.sql_number("SELECT COUNT(*) FROM orders").await,
            world.counts(&id).await
        ),
        (1, [1, 1, 0, 0])
    );
}

#[tokio::test]
async fn a_commit_whose_reply_is_lost_is_found_again() {
    let mut world = World::with_stores().await;
    let proxy = world.put_proxy_in("DATABASE_URL").await;
    let world = world.serving(1).await;
    let id = world.create(sale(3, json!({"limit_per_buyer": 3}))).await;
    let shopper = world.shopper();
    let link = shopper.link(&id, "a:1").await;

    proxy.lose_reply_to("INSERT INTO orders");
    shopper.send(&link).await.is(202);
    until("the order is stored", async || {
        world.counts(&id).await == [3, 1, 0, 2]
    })
    .await;
    assert_eq!(proxy.replies_lost(), 1);
    let found = insist(|| shopper.send(&link)).await;
    assert_eq!(found.status, 200);
    sell_out(&world, &id, vec![found]).await;
}

#[tokio::test]
async fn the_gate_follows_a_ledger_that_has_been_restored_to_an_earlier_version() {
    let world = World::start().await;
    let id = world.create(sale(5, json!({}))).await;
    sell_out(&world, &id, Vec::new()).await;
    world
        .sql(
            "BEGIN; UPDATE sales SET version = 1, order_count = 0; DELETE FROM orders; UPDATE \
        items SET held = 0; COMMIT",
        )
        .await;
    world.until_status(&id, "open").await;
    sell_out(&world, &id, Vec::new()).await;
}
