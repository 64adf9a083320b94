//! Connections that go silent or lead to the wrong server, and health that has to say so.

use futures_util::future::join_all;
use harness::api::insist;
use harness::proxy::Proxy;
use harness::replication::Fence;
use harness::world::run_sql;
use harness::{Answer, Api, Shopper, World, sale, until};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;

use super::{sell_out, until_gate};

async fn until_ready(api: &Api, is_ready: bool) {
    let status = if is_ready { 200 } else { 503 };
    until(&format!("/readyz is {status}"), async || {
        api.admin("GET /readyz").await.status == status
    })
    .await;
    until("the metric agrees", async || {
        api.metric("ledger_up").await == f64::from(u8::from(is_ready))
    })
    .await;
}

/// What a winner and the shop do with an order. Any answer but `busy` has to be the right one.
async fn read_and_pay(origin: &Api, winner: &Shopper, order: &Value) {
    let id = order["id"].as_str().unwrap();
    insist(|| async { winner.call(&format!("GET /api/orders/{id}")).await })
        .await
        .is(200);
    assert_eq!(
        insist(|| origin.pay(order, id)).await.is(200)["state"],
        "paid"
    );
}

async fn admin(origin: &Api, line: &str) -> Answer {
    insist(|| origin.admin(line)).await
}

/// Opens every connection that the origin may have, for reads and for writes, and keeps them in
/// use.
async fn keep_busy(origin: &Api, order: &Value) {
    let id = order["id"].as_str().unwrap();
    let list = format!(
        "GET /admin/orders?buyer={}",
        order["buyer"].as_str().unwrap()
    );
    let one = async |_| tokio::join!(origin.admin(&list), origin.pay(order, id));
    for _ in 0..3 {
        join_all((0..30).map(one)).await;
    }
}

#[tokio::test]
async fn payments_lists_and_the_pause_come_back_when_open_connections_to_mysql_go_silent() {
    let mut world = World::with_stores().await;
    let proxy = world.put_proxy_in("DATABASE_URL").await;
    let world = world.serving(1).await;
    let id = world.create(sale(10, json!({}))).await;
    let first = world.shopper().win(&id).await;

    for _ in 0..2 {
        let winner = world.shopper();
        let order = winner.win(&id).await;
        let go_silent = async {
            until("the pools are in use", async || {
                world.counts(&id).await[2] > 0
            })
            .await;
            proxy.silence();
        };
        tokio::join!(keep_busy(&world, &first), go_silent);
        read_and_pay(&world, &winner, &order).await;
        admin(&world, "GET /admin/orders").await.is(200);
        admin(&world, &format!("POST /admin/sales/{id}/pause"))
            .await
            .is(200);
        world.until_status(&id, "paused").await;
        admin(&world, &format!("POST /admin/sales/{id}/resume"))
            .await
            .is(200);
        world.until_status(&id, "open").await;
    }
    until_ready(&world, true).await;
    assert_eq!(world.counts(&id).await, [10, 0, 3, 7]);
}

/// Otherwise silent connections that wait for a sale's lock would be given it one after another,
/// and each keep it.
#[tokio::test]
async fn a_wait_for_a_lock_ends_before_mysql_drops_a_silent_holder() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    world
        .sql(
            "CREATE TABLE time_outs (lock_wait INT, silence INT); \
             CREATE TRIGGER tell BEFORE INSERT ON orders FOR EACH ROW \
             INSERT INTO time_outs VALUES (@@session.innodb_lock_wait_timeout, \
             @@session.wait_timeout)",
        )
        .await;
    world.shopper().win(&id).await;

    // InnoDB looks for waits that have run out only once a second.
    let longest_wait = world.sql_number("SELECT lock_wait FROM time_outs").await + 1;
    let silence = world.sql_number("SELECT silence FROM time_outs").await;
    assert!(
        longest_wait < silence,
        "a wait can last {longest_wait} s, and a holder is dropped after {silence} s"
    );
}

#[tokio::test]
async fn the_gate_comes_back_when_its_open_connection_goes_silent() {
    let mut world = World::with_stores().await;
    let proxy = world.put_proxy_in("REDIS_URL").await;
    let world = world.serving(1).await;
    let id = world.create(sale(20, json!({}))).await;
    proxy.silence();
    let mut answers = vec![world.shopper().buy(&id, "a:1").await];
    until("a purchase goes through the gate", async || {
        answers.push(world.shopper().buy(&id, "a:1").await);
        !world
            .redis::<Vec<String>>(&["KEYS", "*:seen"])
            .await
            .is_empty()
    })
    .await;
    until_gate(&world, true).await;
    sell_out(&world, &id, answers).await;
}

#[tokio::test]
async fn after_a_failover_no_origin_reads_from_the_demoted_primary() {
    let world = World::empty()
        .with_redis()
        .await
        .with_replicated_mysql()
        .await
        .serving(2)
        .await;
    let origins = [world.origin(0), world.origin(1)];
    let id = world.create(sale(10, json!({}))).await;
    let first = world.shopper().win(&id).await;

    for fence in [Fence::ReadOnly, Fence::Kill] {
        join_all(origins.iter().map(|origin| keep_busy(origin, &first))).await;
        world.fail_over_mysql(fence).await;
        for origin in &origins {
            let winner = world.shopper();
            read_and_pay(origin, &winner, &winner.win(&id).await).await;
        }
        admin(&origins[0], &format!("POST /admin/sales/{id}/pause"))
            .await
            .is(200);
        until("the other origin sees the pause", async || {
            origins[1].snapshot(&id).await.body["paused"] == true
        })
        .await;
        admin(&origins[1], &format!("POST /admin/sales/{id}/resume"))
            .await
            .is(200);
        world.until_status(&id, "open").await;
        world.rejoin_mysql().await;
    }
    join_all(origins.iter().map(|origin| until_ready(origin, true))).await;
    assert_eq!(world.counts(&id).await, [10, 0, 5, 5]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_read_only_mysql_is_never_believed_not_even_by_an_origin_that_starts_on_it() {
    let world = World::empty()
        .with_redis()
        .await
        .with_mysql(&[])
        .await
        .serving(1)
        .await;
    let id = world.create(sale(10, json!({}))).await;
    let order = world.shopper().win(&id).await;

    // The origin's user could still write, as it has every privilege.
    world.sql("SET GLOBAL read_only = ON").await;
    world
        .admin("GET /admin/orders/00000000-0000-7000-8000-000000000001")
        .await
        .refused(503, "busy");
    until_ready(&world, false).await;
    world.pay(&order, "p").await.refused(503, "busy");

    world.kill("origin-0").await;
    let mend = async {
        until("the origin runs, and is not ready", async || {
            world.admin("GET /readyz").await.status == 503
        })
        .await;
        world.sql("SET GLOBAL read_only = OFF").await;
    };
    tokio::join!(world.revive("origin-0"), mend);
    assert_eq!(
        insist(|| world.pay(&order, "p")).await.is(200)["state"],
        "paid"
    );
}

#[tokio::test]
async fn an_origin_that_is_cut_off_from_mysql_says_how_old_its_snapshots_are() {
    let world = World::with_stores().await;
    let mut env = world.env.clone();
    let proxy = Proxy::in_front_of(&mut env, "DATABASE_URL").await;
    let world = world.serving_each(vec![env]).await;
    let id = world.create(sale(1, json!({}))).await;

    proxy.cut();
    until_ready(&world, false).await;
    let old = world.snapshot(&id).await;
    assert!(old.header("doorbuster-stale").parse::<u64>().unwrap() >= 1_000);
    assert!(
        old.body["age_ms"].as_u64().unwrap() >= 1_000 && old.body["version"] == 1,
        "{}",
        old.body
    );
    until("its old counts are gone", async || {
        !world
            .admin("GET /metrics")
            .await
            .body
            .to_string()
            .contains(&id)
    })
    .await;

    proxy.mend();
    until("it is fresh again", async || {
        world
            .snapshot(&id)
            .await
            .header("doorbuster-stale")
            .is_empty()
    })
    .await;
}

/// With no room for its binary log, MySQL answers reads and makes every commit wait. A global read
/// lock does the same.
#[tokio::test]
async fn an_origin_is_not_ready_while_commits_hang() {
    let world = World::empty()
        .with_redis()
        .await
        .with_mysql(&[])
        .await
        .serving(1)
        .await;
    let id = world.create(sale(10, json!({}))).await;
    let order = world.shopper().win(&id).await;

    let mut lock = world.mysql().await;
    run_sql(&mut lock, "FLUSH TABLES WITH READ LOCK").await;
    until_ready(&world, false).await;
    assert_eq!(world.order(&order).await["state"], "held");
    drop(lock);
    until_ready(&world, true).await;
}

#[tokio::test]
async fn an_origin_is_not_ready_while_the_tables_have_no_room() {
    let one_small_file = [
        "--innodb-file-per-table=OFF",
        "--innodb-data-file-path=ibdata1:12M",
    ];
    let world = World::empty()
        .with_redis()
        .await
        .with_mysql(&one_small_file)
        .await
        .serving(1)
        .await;
    let id = world.create(sale(100_000, json!({}))).await;
    let mut mysql = world.mysql().await;
    run_sql(&mut mysql, "CREATE TABLE ballast (bytes LONGBLOB)").await;
    for size in [500_000, 10_000] {
        let insert = format!("INSERT INTO ballast VALUES (REPEAT('x', {size}))");
        while sqlx::raw_sql(AssertSqlSafe(&*insert))
            .execute(&mut mysql)
            .await
            .is_ok()
        {}
    }

    let once = async |shopper: Shopper| {
        shopper
            .send_to_origin(&shopper.sign(&id, "a:1", 600_000))
            .await
    };
    until("an order finds no room", async || {
        join_all(world.shoppers(100).into_iter().map(once)).await;
        world.server("origin-0").log().contains("is full")
    })
    .await;
    until_ready(&world, false).await;
    run_sql(&mut mysql, "DROP TABLE ballast").await;
    until_ready(&world, true).await;
    assert_eq!(
        world.shopper().buy_at_origin(&id, "a:1").await.outcome(),
        "held"
    );
}

#[tokio::test]
async fn the_gate_is_not_up_while_redis_refuses_purchases() {
    let world = World::start().await;
    for (setting, refusing, usual) in [("min-replicas-to-write", "1", "0"), ("maxmemory", "1", "0")]
    {
        world
            .redis::<()>(&["CONFIG", "SET", setting, refusing])
            .await;
        until_gate(&world, false).await;
        world.redis::<()>(&["CONFIG", "SET", setting, usual]).await;
        until_gate(&world, true).await;
    }
}
