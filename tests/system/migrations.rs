//! The origin's start: migrations that are interrupted, the lock around them, and a MySQL that goes
//! silent.

use std::process::Child;

use harness::world::run_sql;
use harness::{World, eventually, sale, until};
use serde_json::json;
use sqlx::AssertSqlSafe;
use xtask::{env::Env, process::Signal, server::Server};

/// The name that every release gives the lock.
const LOCK: &str = "CONCAT('doorbuster.', MD5(DATABASE()))";

/// Starts an origin, and does not wait for it to be ready. The world ends it.
pub fn launch(world: &World, name: &str, env: &Env) -> (Server, Child) {
    let server = world.origin_server(name, env);
    let mut command = xtask::command(&server.program);
    server.env.apply(command.args(&server.arguments));
    let child = server
        .process()
        .spawn(&mut command, &server.log_file())
        .unwrap();
    (server, child)
}

/// The whole text of a statement that is running in the world's database, once there is one like
/// `pattern`.
async fn running(world: &World, pattern: &str) -> String {
    let query = format!(
        "SELECT info FROM information_schema.processlist \
         WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE '{pattern}'"
    );
    eventually(&format!("{pattern} is running"), async || {
        world.sql(&query).await.concat().pop()
    })
    .await
}

/// Each table's definition, and a checksum of its rows.
async fn contents(world: &World) -> Vec<String> {
    let mut connection = world.mysql().await;
    let mut found = Vec::new();
    for table in run_sql(&mut connection, "SHOW TABLES").await.concat() {
        found.extend(
            run_sql(
                &mut connection,
                &format!("SHOW CREATE TABLE {table}; CHECKSUM TABLE {table}"),
            )
            .await,
        );
    }
    found.concat()
}

#[tokio::test]
async fn every_migration_can_run_twice_and_the_second_run_changes_nothing() {
    let world = World::empty().with_database().await;
    let folder = std::fs::read_dir(xtask::root().join("migrations")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    assert!(files.len() >= 13);
    let mut before = Vec::new();
    for file in files {
        let migration = std::fs::read_to_string(&file).unwrap();
        world.sql(&migration).await;
        let once = contents(&world).await;
        assert_ne!(once, before, "{} does nothing", file.display());
        let again = sqlx::raw_sql(AssertSqlSafe(migration));
        if let Err(error) = again.execute(&mut world.mysql().await).await {
            // The origin takes these two for success.
            let words = error.to_string();
            assert!(
                words.contains("Duplicate column") || words.contains("Duplicate key"),
                "{words}"
            );
        }
        assert_eq!(
            contents(&world).await,
            once,
            "a second run of {} changes something",
            file.display()
        );
        before = once;
    }
}

#[tokio::test]
async fn an_origin_that_is_killed_in_a_migration_is_followed_by_one_that_finishes_it() {
    let mut world = World::with_stores().await;
    world.add(world.origin_server("first", &world.env)).await;
    world.kill("first").await;
    world
        .sql("DELETE FROM _sqlx_migrations WHERE version >= 13")
        .await;

    // A DROP that waits for a reader makes every later statement on the table wait, the migration's
    // too.
    let mut reader = world.mysql().await;
    run_sql(&mut reader, "BEGIN; SELECT * FROM places").await;
    let interrupt = async {
        running(&world, "DROP TABLE places").await;
        let (_, mut origin) = launch(&world, "killed", &world.env);
        running(&world, "%CREATE TABLE IF NOT EXISTS places%").await;
        origin.kill().unwrap();
        origin.wait().unwrap();
        drop(reader);
    };
    tokio::join!(world.sql("DROP TABLE places"), interrupt);
    assert_eq!(
        world
            .sql("SELECT version FROM _sqlx_migrations WHERE NOT success")
            .await,
        [["13"]]
    );

    let world = world.serving(2).await;
    assert!(
        world
            .server("origin-0")
            .log()
            .contains("a migration was interrupted")
    );
    assert_eq!(
        world
            .sql_number("SELECT COUNT(*) FROM _sqlx_migrations WHERE NOT success")
            .await,
        0
    );
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM places").await, 0);
    world
        .shopper()
        .win(&world.create(sale(1, json!({}))).await)
        .await;
}

#[tokio::test]
async fn a_column_or_an_index_that_was_made_but_not_recorded_counts_as_done() {
    for world in [
        World::with_stores().await,
        crate::support::on_mariadb().await,
    ] {
        let mut world = world;
        world.add(world.origin_server("first", &world.env)).await;
        world.kill("first").await;
        let recorded = "SELECT version, success, HEX(checksum) FROM _sqlx_migrations ORDER BY 1";
        let before = world.sql(recorded).await;
        world
            .sql("UPDATE _sqlx_migrations SET success = FALSE")
            .await;
        world.revive("first").await;
        assert_eq!(world.sql(recorded).await, before);
    }
}

#[tokio::test]
async fn a_new_index_lets_purchases_past_while_it_waits_and_then_covers_them() {
    let world = World::start().await;
    let sale = world.create(sale(1, json!({}))).await;
    world
        .sql(
            "ALTER TABLE orders DROP KEY by_id_tail; ALTER TABLE orders DROP COLUMN id_tail; \
             DELETE FROM _sqlx_migrations WHERE version IN (36, 37)",
        )
        .await;
    let mut audit = world.mysql().await;
    run_sql(&mut audit, "BEGIN; SELECT * FROM orders").await;
    let (server, mut origin) = launch(&world, "upgraded", &world.env);
    running(&world, "%ALTER TABLE orders%").await;
    let order = world.shopper().win(&sale).await;
    assert!(!server.is_ready());

    drop(audit);
    until("it is ready", async || server.is_ready()).await;
    let short = &order["id"].as_str().unwrap()[24..];
    let found = world.admin(&format!("GET /admin/search?q={short}")).await;
    assert_eq!(found.is(200)["orders"][0]["id"], order["id"]);
    origin.kill().unwrap();
    origin.wait().unwrap();
}

#[tokio::test]
async fn a_later_releases_unfinished_migration_is_left_to_it_and_an_altered_one_stops_the_start() {
    let world = World::start().await;
    world.kill("origin-0").await;
    world
        .sql("INSERT INTO _sqlx_migrations VALUES (9999, 'later', NOW(), FALSE, '', -1)")
        .await;
    world.revive("origin-0").await;
    assert_eq!(
        world
            .sql("SELECT version FROM _sqlx_migrations WHERE NOT success")
            .await,
        [["9999"]]
    );

    world
        .sql("UPDATE _sqlx_migrations SET checksum = 'other' WHERE version = 4")
        .await;
    let (server, mut origin) = launch(&world, "refused", &world.env);
    assert!(
        !eventually("it gives up", async || origin.try_wait().unwrap())
            .await
            .success()
    );
    assert!(
        server
            .log()
            .contains("migration 4 was applied with another text"),
        "{}",
        server.log()
    );
}

#[tokio::test]
async fn an_origin_waits_for_the_lock_of_any_release_and_needs_no_md5_in_mysql() {
    let world = World::with_stores().await;
    let mut other_origin = world.mysql().await;
    run_sql(&mut other_origin, &format!("DO GET_LOCK({LOCK}, 0)")).await;
    let (server, mut origin) = launch(&world, "waiting", &world.env);
    let statement = running(&world, "%GET_LOCK%").await;
    assert!(!statement.to_uppercase().contains("MD5"), "{statement}");
    until("it says so", async || {
        server.log().contains("waiting for another origin")
    })
    .await;
    assert!(world.sql("SHOW TABLES").await.is_empty());

    drop(other_origin);
    until("it is ready", async || server.is_ready()).await;
    assert_eq!(
        world
            .sql_number(&format!("SELECT IS_FREE_LOCK({LOCK})"))
            .await,
        1
    );
    origin.kill().unwrap();
    origin.wait().unwrap();
}

#[tokio::test]
async fn a_start_whose_mysql_goes_silent_ends_with_the_cause() {
    let world = World::empty().with_redis().await.with_mysql(&[]).await;
    let mut other_origin = world.mysql().await;
    run_sql(&mut other_origin, &format!("DO GET_LOCK({LOCK}, 0)")).await;
    let (server, mut origin) = launch(&world, "starting", &world.env);
    running(&world, "%GET_LOCK%").await;
    world.signal("mysql", Signal::STOP);
    assert!(
        !eventually("it gives up", async || origin.try_wait().unwrap())
            .await
            .success()
    );
    assert!(
        server.log().contains("MySQL did not answer"),
        "{}",
        server.log()
    );
}
