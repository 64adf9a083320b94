//! `doorbuster doctor`: each check passes on a sound system, and fails for its own fault.

use harness::{World, eventually, mock::Mock, now, sale};
use serde_json::{Value, json};
use xtask::env::SECRETS;
use xtask::{ports, servers};

use super::{Cli, answering};

const OTHER: &str = "another-secret-0123456789abcdefghijklmnopqrstuvwxyz";

fn named<'a>(report: &'a Value, status: &str) -> Vec<&'a str> {
    let checks = report["checks"].as_array().unwrap().iter();
    checks
        .filter(|check| check["status"] == status)
        .map(|check| check["name"].as_str().unwrap())
        .collect()
}

impl Cli {
    /// The report, once exactly these checks fail. An origin takes a moment to notice a store, and
    /// so may differ at first.
    async fn diagnosis(&self, failing: &[&str]) -> Value {
        let look = async || {
            let ran = self.run("doctor --json").await;
            let output = format!("{}{}", ran.stdout, ran.stderr);
            let values = SECRETS.map(|name| self.env.get(name));
            assert!(
                values
                    .iter()
                    .all(|secret| secret.is_empty() || !output.contains(secret)),
                "{output}"
            );
            let report: Value =
                serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
            let failed = named(&report, "failed");
            assert_eq!(
                (ran.code, &report["ok"]),
                (
                    Some(if failed.is_empty() { 0 } else { 4 }),
                    &json!(failed.is_empty())
                )
            );
            println!("failing: {failed:?}");
            (failed == failing).then_some(report)
        };
        eventually(&format!("the failing checks are {failing:?}"), look).await
    }

    /// workerd alone is told no address, so that check fails beside these.
    async fn finds(&self, failing: &[&str], words: &str) {
        let report = self.diagnosis(&[failing, &["addresses"]].concat()).await;
        assert!(
            report.to_string().contains(words),
            "{report} does not say {words}"
        );
    }

    /// With a world's stores, and addresses at which nothing listens in place of an origin's and
    /// the edge's.
    pub(super) fn of_stores(world: &World) -> Self {
        let nowhere = servers::loopback(ports::free().unwrap());
        let cli = Self {
            env: world.env.clone(),
            ..Self::of(world)
        };
        cli.with("ORIGIN_URL", &nowhere)
            .with("ADMIN_URL", &nowhere)
            .with("EDGE_URL", &nowhere)
    }

    /// The checks of this name, from one run, whatever the others say.
    pub(super) async fn checks(&self, name: &str) -> Vec<Value> {
        let ran = self.run("doctor --json").await;
        let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
        assert_eq!(
            ran.code,
            Some(if named(&report, "failed").is_empty() {
                0
            } else {
                4
            }),
            "{ran:?}"
        );
        report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|check| check["name"] == name)
            .cloned()
            .collect()
    }

    /// Expects one check of this name, with this status, and these words in its detail or its
    /// remedy.
    pub(super) async fn says(&self, name: &str, status: &str, words: &[&str]) {
        let checks = self.checks(name).await;
        assert_eq!(checks.len(), 1, "{name}: {checks:?}");
        let text = format!("{} {}", checks[0]["detail"], checks[0]["remedy"]);
        let is_as_expected =
            checks[0]["status"] == status && words.iter().all(|word| text.contains(word));
        assert!(
            is_as_expected,
            "expected {status} and {words:?}: {}",
            checks[0]
        );
    }

    /// As on a machine whose clock is set to libfaketime's `time`.
    pub(super) fn with_clock(&self, time: &str) -> Self {
        let mut cli = self.clone();
        harness::clock::set_to(&mut cli.env, time);
        cli.env.0.insert("TZ".into(), "UTC".into());
        cli
    }

    pub async fn until_healthy(&self) -> Value {
        self.diagnosis(&[]).await
    }
}

pub(super) async fn restart_edge(world: &mut World, changes: &[(&str, &str)]) {
    let env = (*world.api.env)
        .clone()
        .with("EDGE_PORT", world.server("edge").port());
    let env = changes
        .iter()
        .fold(env, |env, (name, value)| env.with(name, value));
    world
        .add(servers::workerd(&world.folder, "edge", &env).unwrap())
        .await;
}

#[tokio::test]
async fn a_sound_system_passes_every_check_and_is_left_as_it_was() {
    let mut world = World::start().await;
    let port = ports::free().unwrap();
    world
        .add(
            servers::wrangler(
                &world.folder,
                "wrangler",
                &(*world.api.env).clone().with("EDGE_PORT", port),
            )
            .unwrap(),
        )
        .await;
    let cli = Cli::of(&world).with("EDGE_URL", &servers::loopback(port));
    let stored = async || {
        let tables = world
            .sql("CHECKSUM TABLE sales, items, buyers, blocked_buyers, orders, outbox, events")
            .await;
        (tables, world.redis::<u32>(&["DBSIZE"]).await)
    };
    let before = stored().await;
    let report = cli.until_healthy().await;
    assert_eq!(
        (
            named(&report, "ok").len(),
            report["checks"].as_array().unwrap().len()
        ),
        (24, 24),
        "{report}"
    );
    assert_eq!(stored().await, before);

    let text = cli
        .with("ADMIN_KEY", OTHER)
        .run("doctor")
        .await
        .failed(4, "of 24 checks failed")
        .stdout;
    let line = text
        .lines()
        .find(|line| line.starts_with("FAIL  admin "))
        .unwrap();
    assert!(
        line.contains("does not accept the key") && line.ends_with("this DOORBUSTER_ADMIN_KEY."),
        "{text}"
    );
    assert_eq!(text.lines().count(), 24);
}

#[tokio::test]
async fn secrets_that_differ_are_found_and_a_rotation_is_no_fault() {
    let mut world = World::start().await;
    let cli = Cli::of(&world);
    assert_eq!(
        named(&cli.diagnosis(&["addresses"]).await, "warning"),
        ["rate_limits"]
    );
    cli.with("LINK_SECRET", "").diagnosis(&["settings"]).await;
    cli.with("ADMIN_KEY", OTHER)
        .finds(&["admin"], "does not accept the key")
        .await;
    cli.with("BUYER_SECRET", OTHER)
        .finds(&["buyer_secret"], "refuses tokens")
        .await;
    cli.with("BUYER_SECRET", "")
        .finds(&[], "is not set here")
        .await;
    cli.with("LINK_SECRET", OTHER)
        .finds(
            &["origin_secrets", "link_secret"],
            "this DOORBUSTER_LINK_SECRET",
        )
        .await;
    cli.with("LINK_SECRET_ALT", OTHER)
        .finds(&["origin_secrets"], "this DOORBUSTER_LINK_SECRET_ALT")
        .await;
    cli.with("EDGE_SECRET", OTHER)
        .diagnosis(&["origin_secrets", "edge_secret"])
        .await;

    restart_edge(&mut world, &[("LINK_SECRET", OTHER)]).await;
    cli.finds(&["link_secret"], "nobody can buy").await;
    restart_edge(&mut world, &[("EDGE_SECRET", OTHER)]).await;
    assert!(named(&cli.diagnosis(&["edge_secret"]).await, "skipped").contains(&"link_secret"));
    cli.with("EDGE_SECRET", OTHER)
        .finds(
            &["origin_secrets", "edge_to_origin"],
            "DOORBUSTER_EDGE_SECRET",
        )
        .await;

    let mut origin = world.server("origin-0").clone();
    let new_link = format!("{OTHER}-2");
    origin.env = origin
        .env
        .with("EDGE_SECRET_ALT", OTHER)
        .with("LINK_SECRET_ALT", &new_link);
    world.add(origin).await;
    restart_edge(
        &mut world,
        &[("EDGE_SECRET", OTHER), ("LINK_SECRET", &new_link)],
    )
    .await;
    cli.with("EDGE_SECRET_ALT", OTHER)
        .with("LINK_SECRET_ALT", &new_link)
        .finds(&[], "accepts")
        .await;

    restart_edge(&mut world, &[("BUYER_SECRET", "")]).await;
    assert!(
        cli.diagnosis(&["edge"])
            .await
            .to_string()
            .contains("DOORBUSTER_BUYER_SECRET is not set")
    );
    let quoting =
        json!({"code": "internal", "detail": format!("got {}", world.env.get("EDGE_SECRET"))});
    let wrong_server = answering(vec![(500, quoting)]).await;
    let report = cli
        .with("EDGE_URL", &wrong_server.url)
        .diagnosis(&["edge"])
        .await;
    assert!(
        report.to_string().contains("got <DOORBUSTER_EDGE_SECRET>"),
        "{report}"
    );
}

#[tokio::test]
async fn a_sale_that_wants_turnstile_needs_an_edge_with_keys() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let id = world.create(sale(1, json!({"turnstile": true}))).await;
    cli.diagnosis(&["addresses", "turnstile"])
        .await
        .to_string()
        .find(&id)
        .unwrap();
    cli.text(&format!("sale close {id}")).await;
    cli.finds(&[], "no sale that is still to end").await;
}

#[tokio::test]
async fn unsafe_stores_and_stopped_servers_are_found() {
    let world = World::empty()
        .with_redis()
        .await
        .with_mysql(&[])
        .await
        .serving(1)
        .await;
    let cli = Cli::of(&world);
    for (setting, bad, good) in [
        ("innodb_flush_log_at_trx_commit", 2, 1),
        ("sync_binlog", 0, 1),
        ("read_only", 1, 0),
    ] {
        world.sql(&format!("SET GLOBAL {setting} = {bad}")).await;
        cli.says("mysql_settings", "failed", &[setting]).await;
        world.sql(&format!("SET GLOBAL {setting} = {good}")).await;
    }
    world
        .redis::<()>(&["CONFIG", "SET", "maxmemory-policy", "allkeys-lru"])
        .await;
    cli.finds(&["redis_settings"], "allkeys-lru").await;
    world
        .redis::<()>(&["ACL", "SETUSER", "default", "-info"])
        .await;
    cli.finds(&[], "does not say whether it evicts").await;
    for (name, check) in [("DATABASE_URL", "mysql"), ("REDIS_URL", "redis")] {
        cli.with(name, &world.env.get(name).replacen('@', "x@", 1))
            .finds(&[check], name)
            .await;
    }

    // An origin calls Redis only for its sales.
    world.create(sale(1, json!({}))).await;
    world.kill("redis").await;
    cli.finds(&["redis", "origin"], "does not reach Redis")
        .await;
    world.kill("origin-0").await;
    cli.finds(
        &["redis", "origin", "admin", "edge_to_origin"],
        "does not answer",
    )
    .await;
    world.kill("mysql").await;
    world.kill("edge").await;
    let report = cli
        .diagnosis(&["mysql", "redis", "origin", "admin", "edge"])
        .await;
    assert_eq!(named(&report, "ok"), ["settings"]);
}

#[tokio::test]
async fn a_wrong_clock_is_found_against_each_of_the_others() {
    let world = World::empty()
        .with_cluster(None)
        .await
        .with_database()
        .await
        .serving(1)
        .await;
    let cli = Cli::of(&world);
    cli.finds(&[], "Redis's clock is within").await;
    for (offset, words) in [
        ("+10m", "ms behind this machine's"),
        ("-10m", "ms ahead of this machine's"),
    ] {
        cli.with_clock(offset)
            .finds(&["mysql_clock", "redis_clock", "edge_clock"], words)
            .await;
    }
}

#[tokio::test]
async fn the_edges_clock_is_held_against_mysqls() {
    let world = World::with_stores().await;
    let edge = Mock::start(200).await;
    edge.answer_by(|_| (200, json!({"now_ms": now().ms() + 600_000}).to_string()));
    let cli = Cli::of_stores(&world).with("EDGE_URL", &edge.url);
    cli.says(
        "edge_mysql_clock",
        "failed",
        &["ms ahead of MySQL's", "will not open on time"],
    )
    .await;
}
