//! `doorbuster doctor` on stores that answer, and yet cannot do the origin's work.

use harness::topologies::CLUSTER_NODES;
use harness::world::run_sql;
use harness::{World, blocking, sale, until};
use serde_json::json;
use xtask::{mysql, ports, servers};

use super::Cli;
use crate::migrations::launch;

const PRIVILEGES: [&str; 5] = ["SELECT", "INSERT", "UPDATE", "DELETE", "CREATE"];
/// What the remedy says is enough.
const ACL: &str = "~doorbuster:* +@read +@write +@scripting +time";

/// Lets an origin make the schema, and stops it again.
async fn migrate(world: &mut World) {
    world.add(world.origin_server("origin-0", &world.env)).await;
    world.kill("origin-0").await;
}

async fn set_acl(world: &World, node: &str, rules: &str) {
    let line = format!("ACL SETUSER gate reset on >password {rules}");
    world
        .redis_at::<()>(node, &line.split(' ').collect::<Vec<_>>())
        .await
        .unwrap();
}

#[tokio::test]
async fn a_redis_that_refuses_the_scripts_fails_with_the_remedy() {
    let mut world = World::with_stores().await;
    let cli = Cli::of_stores(&world);
    let nowhere = ports::free().unwrap().to_string();
    let faults: [(&[&str], &[&str], _); 3] = [
        (
            &["CONFIG", "SET", "min-replicas-to-write", "1"],
            &["CONFIG", "SET", "min-replicas-to-write", "0"],
            ["NOREPLICAS", "min-replicas-to-write"],
        ),
        (
            &["CONFIG", "SET", "maxmemory", "1"],
            &["CONFIG", "SET", "maxmemory", "0"],
            ["OOM", "Raise maxmemory"],
        ),
        (
            &["REPLICAOF", "127.0.0.1", &nowhere],
            &["REPLICAOF", "NO", "ONE"],
            ["READONLY", "at the master"],
        ),
    ];
    for (fault, mend, words) in faults {
        world.redis::<()>(fault).await;
        cli.says("redis_scripts", "failed", &words).await;
        world.redis::<()>(mend).await;
    }

    world.env.set(
        "REDIS_URL",
        format!(
            "redis://gate:password@127.0.0.1:{}",
            world.server("redis").port()
        ),
    );
    let cli = Cli::of_stores(&world);
    for (rules, words) in [
        ("-@scripting", "eval"),
        ("-evalsha", "evalsha"),
        ("-zmscore", "ZMSCORE"),
        ("-time", "TIME"),
        ("-unlink", "unlink"),
        ("resetkeys ~shop:*", "key"),
        ("resetkeys ~doorbuster:probe ~doorbuster:*:state", "key"),
        ("resetkeys %R~*", "key"),
    ] {
        set_acl(&world, "redis", &format!("{ACL} {rules}")).await;
        cli.says("redis_scripts", "failed", &[words, ACL]).await;
        assert_eq!(
            world.redis::<u32>(&["DBSIZE"]).await,
            0,
            "{rules} left a key behind"
        );
    }

    set_acl(&world, "redis", ACL).await;
    cli.says("redis_scripts", "ok", &[]).await;
    world.redis::<()>(&["CONFIG", "RESETSTAT"]).await;
    let world = world.serving(1).await;
    let id = world.create(sale(1_000, json!({}))).await;
    until(
        "a purchase goes through the gate with that ACL",
        async || {
            world.shopper().win(&id).await;
            world
                .info("redis", "commandstats")
                .await
                .contains("cmdstat_xdel")
        },
    )
    .await;
    assert!(
        !world
            .info("redis", "errorstats")
            .await
            .contains("errorstat_ERR")
    );
}

#[tokio::test]
async fn every_master_of_a_cluster_is_tried_and_full_coverage_is_warned_of() {
    let world = World::empty()
        .with_cluster(None)
        .await
        .with_database()
        .await;
    let cli = Cli::of_stores(&world);
    let set = async |node, name, value| {
        world
            .redis_at::<()>(node, &["CONFIG", "SET", name, value])
            .await
            .unwrap()
    };
    for node in CLUSTER_NODES {
        set(node, "cluster-require-full-coverage", "no").await;
        // A busy machine is not to fail a master over in the middle of this.
        set(node, "cluster-node-timeout", "60000").await;
        // A node names a replica only once it has heard that the replica has data. Until then the
        // doctor cannot find it.
        let names_every_replica = async || {
            let ranges: Vec<Vec<redis::Value>> =
                world.redis_at(node, &["CLUSTER", "SLOTS"]).await.unwrap();
            ranges.iter().all(|range| matches!(range[..], [_, _, _, _]))
        };
        until(
            "each range of slots has a master and a replica",
            names_every_replica,
        )
        .await;
    }
    cli.says("redis_settings", "ok", &[]).await;
    set(CLUSTER_NODES[4], "cluster-require-full-coverage", "yes").await;
    cli.says(
        "redis_settings",
        "warning",
        &["cluster-require-full-coverage"],
    )
    .await;

    cli.says("redis_scripts", "ok", &["3 masters"]).await;
    for node in CLUSTER_NODES {
        if world.is_master(node).await {
            set(node, "min-replicas-to-write", "2").await;
            cli.says(
                "redis_scripts",
                "failed",
                &[&format!(":{}: NOREPLICAS", world.server(node).port())],
            )
            .await;
            set(node, "min-replicas-to-write", "0").await;
        }
    }
    let one_node = servers::redis_url(
        world.server(CLUSTER_NODES[0]).port(),
        world.env.get("REDIS_PASSWORD"),
    );
    cli.with("REDIS_URL", &one_node)
        .says("redis_scripts", "failed", &["redis+cluster://"])
        .await;
}

/// What MySQL and MariaDB have in common. `semi_sync` is how the names of those variables begin.
async fn finds_each_fault(world: &mut World, semi_sync: &str, waits_alone: &str) {
    Cli::of_stores(world)
        .says("mysql_schema", "warning", &["lacks"])
        .await;
    migrate(world).await;
    let cli = Cli::of_stores(world);
    let mut admin = world.mysql().await;
    for name in ["mysql_settings", "mysql_schema", "mysql_writes"] {
        cli.says(name, "ok", &[]).await;
    }
    for (setting, bad, good, remedy) in [
        ("binlog_format", "STATEMENT", "MIXED", "to ROW"),
        ("max_allowed_packet", "4194304", "16777216", "16M"),
        ("max_connections", "20", "500", "more than"),
        ("read_only", "ON", "OFF", "at the primary"),
    ] {
        run_sql(&mut admin, &format!("SET GLOBAL {setting} = {bad}")).await;
        cli.says("mysql_settings", "failed", &[setting, remedy])
            .await;
        run_sql(&mut admin, &format!("SET GLOBAL {setting} = {good}")).await;
    }

    let database_url = world.env.get("DATABASE_URL");
    let as_user = |name: &str| {
        cli.with(
            "DATABASE_URL",
            &database_url.replacen("//doorbuster:", &format!("//{name}:"), 1),
        )
    };
    for lacking in PRIVILEGES.into_iter().chain(["nothing"]) {
        as_user(&format!("lacks_{lacking}"))
            .says_of_privileges(lacking)
            .await;
    }
    run_sql(
        &mut admin,
        "ALTER USER lacks_nothing WITH MAX_USER_CONNECTIONS 5",
    )
    .await;
    as_user("lacks_nothing")
        .says("mysql_settings", "failed", &["max_user_connections is 5"])
        .await;

    let safe = format!(
        "SET GLOBAL {semi_sync}_wait_point = AFTER_SYNC, GLOBAL {semi_sync}_timeout = 4294967295"
    );
    run_sql(
        &mut admin,
        &format!("{safe}; SET GLOBAL {semi_sync}_enabled = ON"),
    )
    .await;
    // No replica is there to acknowledge a commit, though a write that is rolled back would pass.
    let ran = cli
        .run("doctor --timeout 3s")
        .await
        .failed(4, "checks failed")
        .stdout;
    assert!(
        ran.contains("ok    mysql_settings") && ran.contains("did not commit a write in 3 s"),
        "{ran}"
    );
    run_sql(&mut admin, &format!("SET GLOBAL {semi_sync}_enabled = OFF")).await;
    let lossy = format!("{semi_sync}_wait_point = AFTER_COMMIT, GLOBAL {semi_sync}_timeout = 100");
    run_sql(
        &mut admin,
        &format!("SET GLOBAL {lossy}, GLOBAL {waits_alone} = OFF, GLOBAL {semi_sync}_enabled = ON"),
    )
    .await;
    cli.says(
        "mysql_settings",
        "failed",
        &["AFTER_COMMIT", "_timeout is 100", waits_alone],
    )
    .await;
    run_sql(
        &mut admin,
        &format!("SET GLOBAL {waits_alone} = ON; CREATE TABLE unacknowledged (id INT)"),
    )
    .await;
    cli.says("mysql_settings", "failed", &["has fallen back"])
        .await;
    assert_eq!(
        world
            .sql_number("SELECT COUNT(*) FROM blocked_buyers")
            .await,
        0
    );

    run_sql(
        &mut admin,
        "UPDATE _sqlx_migrations SET success = FALSE WHERE version = 13",
    )
    .await;
    cli.says(
        "mysql_schema",
        "failed",
        &["migration 13 was begun", "start one"],
    )
    .await;
    run_sql(
        &mut admin,
        "UPDATE _sqlx_migrations SET success = TRUE, checksum = 'other' WHERE version = 13",
    )
    .await;
    cli.says("mysql_schema", "failed", &["another text"]).await;
}

impl Cli {
    async fn says_of_privileges(&self, lacking: &str) {
        match lacking {
            "nothing" => self.says("mysql_writes", "ok", &[]).await,
            "SELECT" => {
                self.says(
                    "mysql",
                    "failed",
                    &["SELECT command denied", "Grant its user"],
                )
                .await
            }
            _ => {
                self.says(
                    "mysql_writes",
                    "failed",
                    &[&format!("{lacking} command denied"), "Grant its user"],
                )
                .await
            }
        }
    }
}

/// Has the server make, at its start, a user `lacks_…` for each privilege, and `lacks_nothing`.
fn add_users(world: &World, server_name: &str) {
    let file = world.folder.join(format!("{server_name}-init.sql"));
    let mut statements = std::fs::read_to_string(&file).unwrap();
    for lacking in PRIVILEGES.into_iter().chain(["nothing"]) {
        let granted: Vec<_> = PRIVILEGES
            .into_iter()
            .filter(|privilege| *privilege != lacking)
            .collect();
        statements += &format!(
            "CREATE USER IF NOT EXISTS lacks_{lacking} IDENTIFIED BY '{}';\n\
             GRANT {} ON doorbuster.* TO lacks_{lacking};\n",
            world.env.get("MYSQL_PASSWORD"),
            granted.join(", "),
        );
    }
    std::fs::write(file, statements).unwrap();
}

/// Starts a server named `mysql`, with its binary log on and the users of [`add_users`].
async fn with_server(is_mariadb: bool, arguments: &[&str]) -> World {
    let mut world = World::empty().with_redis().await;
    let port = ports::free().unwrap();
    let folder = world.folder.clone();
    let password = world.env.get("MYSQL_PASSWORD").to_owned();
    world
        .env
        .set("DATABASE_URL", mysql::url(port, &password, "doorbuster"));
    let make = if is_mariadb {
        xtask::mariadb::server
    } else {
        mysql::server
    };
    let server = blocking(move || make(&folder, "mysql", port, &password)).await;
    add_users(&world, "mysql");
    world
        .add(
            server
                .arguments(["--log-bin=binlog", "--sync-binlog=1"])
                .arguments(arguments),
        )
        .await;
    world
}

#[tokio::test]
async fn a_mysql_that_cannot_do_the_work_fails_with_the_remedy() {
    let mut world = with_server(false, &["--plugin-load-add=semisync_source.so"]).await;
    finds_each_fault(
        &mut world,
        "rpl_semi_sync_source",
        "rpl_semi_sync_source_wait_no_replica",
    )
    .await;
}

#[tokio::test]
async fn a_mariadb_that_cannot_do_the_work_fails_with_the_remedy() {
    let mut world = with_server(true, &[]).await;
    finds_each_fault(
        &mut world,
        "rpl_semi_sync_master",
        "rpl_semi_sync_master_wait_no_slave",
    )
    .await;
}

#[tokio::test]
async fn a_read_only_mysql_is_not_written_to_and_a_starting_origin_warns_of_the_same_faults() {
    let mut world = with_server(false, &[]).await;
    migrate(&mut world).await;
    let cli = Cli::of_stores(&world);
    let log_of_a_start = async |world: &World, user: &str| {
        let url = world
            .env
            .get("DATABASE_URL")
            .replacen("//doorbuster:", &format!("//{user}:"), 1);
        let (server, mut child) = launch(world, user, &world.env.clone().with("DATABASE_URL", url));
        // It may never be ready, so its log is what tells that it has started.
        until("it serves", async || server.log().contains(r#""serving""#)).await;
        child.kill().unwrap();
        child.wait().unwrap();
        server.log()
    };
    assert!(
        log_of_a_start(&world, "lacks_DELETE")
            .await
            .contains("Grant its user")
    );

    world
        .sql("SET GLOBAL binlog_format = STATEMENT, GLOBAL super_read_only = ON")
        .await;
    cli.says("mysql_settings", "failed", &["super_read_only"])
        .await;
    let log = log_of_a_start(&world, "doorbuster").await;
    assert!(
        log.contains("binlog_format is STATEMENT") && log.contains("super_read_only is on"),
        "{log}"
    );

    world
        .sql("SET GLOBAL binlog_format = ROW, GLOBAL super_read_only = OFF")
        .await;
    let position = world.sql("SHOW BINARY LOG STATUS").await;
    cli.says("mysql_writes", "skipped", &[]).await;
    assert_eq!(
        world.sql("SHOW BINARY LOG STATUS").await,
        position,
        "a privileged user wrote to a replica"
    );

    // InnoDB opens read-only only after a clean stop.
    world.sql("SHUTDOWN").await;
    until("it has stopped", async || {
        !world.server("mysql").process().is_running()
    })
    .await;
    std::fs::write(world.folder.join("mysql-init.sql"), "").unwrap();
    world
        .add(
            world
                .server("mysql")
                .clone()
                .arguments(["--innodb-read-only"]),
        )
        .await;
    cli.says("mysql_settings", "failed", &["innodb_read_only"])
        .await;
}
