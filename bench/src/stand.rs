//! The test stand: one MySQL and one Redis, which every contender uses in its turn.

use std::path::{Path, PathBuf};
use std::time::Duration;

use harness::{Api, World};
use serde_json::Value;
use xtask::{mysql, ports, servers};

use crate::usage;

/// In SQL for [`Stand::fill`]: the key of buyer `i`.
pub const FILLED_KEY: &str = "UNHEX(LEFT(SHA2(CONCAT('earlier-', i), 256), 32))";

/// Likewise: an id from `i` milliseconds after `at_ms`.
pub fn filled_id(at_ms: i64) -> String {
    format!("UNHEX(CONCAT(LPAD(HEX({at_ms} + i), 12, '0'), LEFT(SHA2(i, 256), 20)))")
}

pub struct Stand {
    pub world: World,
    pub rounds: u8,
    pub duration: Duration,
    /// The most that an origin of this checkout has had resident.
    pub origin_peak_mb: f64,
    /// A copy of the binary that `--against` names.
    other_binary: PathBuf,
}

impl Stand {
    pub async fn start(folder: &Path, rounds: u8, seconds: u8) -> Self {
        let world = World::in_folder(&folder.join("stand"), &folder.join("bin/doorbuster"));
        let world = world
            .with_redis()
            .await
            .with_mysql(&["--innodb-redo-log-capacity=1G"])
            .await;
        Self {
            world,
            rounds,
            duration: Duration::from_secs(seconds.into()),
            origin_peak_mb: 0.0,
            other_binary: folder.join("bin/other-doorbuster"),
        }
    }

    /// Only a server whose program lies in this checkout is known as its own, and stopped. So the
    /// other binary runs from a copy.
    pub fn copy_other_binary(&self, other: &Path) {
        if let Err(error) = std::fs::copy(other, &self.other_binary) {
            panic!("cannot copy {}: {error}", other.display());
        }
    }

    /// As [`Self::origin`], from the other binary.
    pub async fn other_origin(&mut self, database: &str, settings: &[(&str, &str)]) -> Api {
        let own = std::mem::replace(&mut self.world.binary, self.other_binary.clone());
        let origin = self.origin(database, settings).await;
        self.world.binary = own;
        origin
    }

    /// Starts a new origin, on `database` and an empty Redis. The database `empty` is emptied
    /// first.
    pub async fn origin(&mut self, database: &str, settings: &[(&str, &str)]) -> Api {
        self.stop_origin().await;
        let world = &mut self.world;
        let url = |database| {
            mysql::url(
                world.server("mysql").port(),
                world.env.get("MYSQL_PASSWORD"),
                database,
            )
        };
        let home = url("doorbuster");
        let url = url(database);
        world.env.set("DATABASE_URL", home);
        world
            .sql(&format!(
                "DROP DATABASE IF EXISTS `empty`; CREATE DATABASE IF NOT EXISTS `{database}`"
            ))
            .await;
        world.redis::<()>(&["FLUSHALL"]).await;
        world.env.set("DATABASE_URL", url);
        let mut env = world.env.clone();
        for (name, value) in settings {
            env = env.with(name, value);
        }
        world.add(world.origin_server("origin-0", &env)).await;
        world.origin(0)
    }

    pub async fn stop_origin(&mut self) {
        if let Some(pid) = xtask::process::Process::new(&self.world.folder, "origin-0").pid() {
            if self.world.server("origin-0").program != self.other_binary {
                let peak_mb = usage::megabytes(pid, "VmHWM").unwrap_or_default();
                self.origin_peak_mb = self.origin_peak_mb.max(peak_mb);
            }
            self.world.kill("origin-0").await;
        }
    }

    /// Starts the edge, or the JavaScript Worker, as `name`, in front of the origin.
    pub async fn edge(&mut self, name: &str, origin: &Api, script: Option<&Path>) -> Api {
        let port = ports::free().unwrap();
        let folder = &self.world.folder;
        let env = (*origin.env)
            .clone()
            .with("EDGE_PORT", port)
            .with("EDGE_URL", servers::loopback(port));
        let server = match script {
            Some(script) => servers::workerd_with(folder, name, &env, &[("esModule", script)]),
            None => servers::workerd(folder, name, &env),
        };
        self.world.add(server.unwrap()).await;
        Api::new(env)
    }

    pub fn port(&self, name: &str) -> u16 {
        self.world.server(name).port()
    }

    /// Of this server and both stores.
    pub fn cpu_seconds(&self, name: &str) -> f64 {
        [name, "redis", "mysql"]
            .map(|name| usage::cpu_seconds(self.world.server(name)))
            .iter()
            .sum()
    }

    /// Stores `count` buyers, and for each runs `inserts` with their number as `i` in the table
    /// `numbers`.
    pub async fn fill(&self, count: u32, inserts: &str) {
        for first in (1..=count).step_by(100_000) {
            let last = count.min(first + 99_999);
            let statements = format!(
                "SET cte_max_recursion_depth = 100000, sql_log_bin = 0;
                 CREATE TEMPORARY TABLE numbers
                   WITH RECURSIVE n AS (
                     SELECT {first} AS i UNION ALL SELECT i + 1 FROM n WHERE i < {last}
                   ) SELECT i FROM n;
                 INSERT INTO buyers
                   SELECT {FILLED_KEY}, CONCAT('earlier-', i), CONCAT('Shopper ', i) FROM numbers;
                 {inserts}"
            );
            self.world.sql(&statements).await;
        }
    }
}

/// Creates a sale without waiting for an edge.
pub async fn create(origin: &Api, sale: Value) -> String {
    origin.admin_with("POST /admin/sales", sale).await.is(201)["id"]
        .as_str()
        .unwrap()
        .into()
}
