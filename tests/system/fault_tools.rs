//! The harness's faults are what they say. One that did nothing would let every test that uses it
//! pass.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join_all;
use harness::replication::Fence;
use harness::world::run_sql;
use harness::{World, sleep_ms, until};
use sqlx::{Connection, MySqlConnection};

async fn connect(world: &World) -> sqlx::Result<MySqlConnection> {
    MySqlConnection::connect(world.env.get("DATABASE_URL")).await
}

async fn hangs(call: impl Future) -> bool {
    tokio::time::timeout(Duration::from_millis(500), call)
        .await
        .is_err()
}

#[tokio::test]
async fn a_silent_connection_neither_answers_nor_closes() {
    let mut world = World::empty().with_database().await;
    let proxy = world.put_proxy_in("DATABASE_URL").await;
    let mut first = connect(&world).await.unwrap();
    let id = run_sql(&mut first, "SELECT CONNECTION_ID()")
        .await
        .remove(0)
        .remove(0);

    proxy.silence();
    world.sql(&format!("KILL {id}")).await;
    assert!(hangs(first.ping()).await);
    let mut second = connect(&world).await.unwrap();

    proxy.cut();
    assert!(hangs(connect(&world)).await);
    proxy.mend();
    assert!(hangs(second.ping()).await);
    connect(&world).await.unwrap().ping().await.unwrap();
}

#[tokio::test]
async fn mysql_fails_over_again_and_again_and_keeps_every_commit() {
    let world = World::empty().with_replicated_mysql().await;
    world.sql("CREATE TABLE marks (id SERIAL)").await;
    let count = "SELECT COUNT(*) FROM marks";
    let acknowledged = Cell::new(0);

    for fence in [Fence::Kill, Fence::ReadOnly, Fence::Kill] {
        let mut at_old = connect(&world).await.unwrap();
        let before = acknowledged.get();
        let write_until_refused = async |mut connection: MySqlConnection| {
            while sqlx::raw_sql("INSERT INTO marks VALUES ()")
                .execute(&mut connection)
                .await
                .is_ok()
            {
                acknowledged.set(acknowledged.get() + 1);
                sleep_ms(1).await;
            }
        };
        let writers = join_all((0..4).map(|_| connect(&world)))
            .await
            .into_iter()
            .map(Result::unwrap);
        let fail_over = async {
            until("commits are under way", async || {
                acknowledged.get() > before + 20
            })
            .await;
            world.fail_over_mysql(fence).await;
        };
        tokio::join!(fail_over, join_all(writers.map(write_until_refused)));
        let kept = world.sql_number(count).await;
        assert!(kept >= acknowledged.get());

        run_sql(
            &mut connect(&world).await.unwrap(),
            "INSERT INTO marks VALUES ()",
        )
        .await;
        acknowledged.set(kept + 1);
        if fence == Fence::ReadOnly {
            assert_eq!(
                run_sql(&mut at_old, count).await,
                [[kept.to_string()]],
                "the old primary shows the past"
            );
        }
        world.rejoin_mysql().await;
    }

    world.kill(&world.mysql_primary().name).await;
    world.revive_mysql_primary().await;
    assert_eq!(world.sql_number(count).await, acknowledged.get());
}
