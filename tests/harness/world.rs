//! A system of its own: a Redis, a database, origins, and the edge in workerd.

use std::path::{Path, PathBuf};

use redis::FromRedisValue;
use sqlx::{AssertSqlSafe, Connection, MySqlConnection, Row};
use xtask::servers::{self, loopback};
use xtask::{env::Env, mysql, ports, process, server::Server, stack::Stack};

use crate::{Api, blocking, proxy::Proxy, replication::Replication};

/// The stack that `./dev test` started, whose edge runs under `wrangler dev`.
pub fn test_stack() -> Stack {
    let folder = std::env::var_os("DOORBUSTER_TEST_STACK")
        .expect("these tests need servers: run them with ./dev test");
    Stack::open(Path::new(&folder)).unwrap()
}

pub struct World {
    /// Calls the edge and the first origin.
    pub api: Api,
    pub env: Env,
    pub folder: PathBuf,
    pub binary: PathBuf,
    servers: Vec<Server>,
    pub(crate) replication: Option<Replication>,
    /// What `DATABASE_URL` was before a proxy was put in it.
    database_behind_proxy: Option<String>,
}

impl std::ops::Deref for World {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl World {
    /// One origin with the default settings.
    pub async fn start() -> Self {
        Self::with_stores().await.serving(1).await
    }

    /// One origin, with these settings for it and the edge.
    pub async fn start_with(settings: &[(&str, &str)]) -> Self {
        Self::with_stores().await.set(settings).serving(1).await
    }

    /// A Redis of its own, and a database in the tests' MySQL.
    pub async fn with_stores() -> Self {
        Self::empty().with_redis().await.with_database().await
    }

    /// Secrets, and nothing running.
    pub fn empty() -> Self {
        let stack = test_stack();
        let test = std::thread::current()
            .name()
            .unwrap_or_default()
            .replace("::", "-");
        let folder = stack
            .folder
            .join("worlds")
            .join(format!("{test:.60}-{:x}", fastrand::u32(..)));
        Self::in_folder(&folder, &stack.origin_binary())
    }

    pub fn in_folder(folder: &Path, binary: &Path) -> Self {
        std::fs::create_dir_all(folder).unwrap();
        let mut env = Env::default();
        env.add_secrets().unwrap();
        Self {
            api: Api::new(env.clone()),
            env,
            folder: folder.into(),
            binary: binary.into(),
            servers: Vec::new(),
            replication: None,
            database_behind_proxy: None,
        }
    }

    pub fn set(mut self, settings: &[(&str, &str)]) -> Self {
        settings
            .iter()
            .for_each(|(name, value)| self.env.set(name, value));
        self
    }

    pub async fn with_redis(mut self) -> Self {
        let port = self.add_redis("redis", "").await;
        self.env.set(
            "REDIS_URL",
            servers::redis_url(port, self.env.get("REDIS_PASSWORD")),
        );
        self
    }

    /// Starts a Redis with more lines of configuration, and returns its port.
    pub async fn add_redis(&mut self, name: &str, extra: &str) -> u16 {
        let port = ports::free().unwrap();
        self.add(
            servers::redis(
                &self.folder,
                name,
                port,
                self.env.get("REDIS_PASSWORD"),
                extra,
            )
            .unwrap(),
        )
        .await;
        port
    }

    pub async fn with_database(mut self) -> Self {
        let shared = test_stack().env;
        let name = format!("world_{:x}", fastrand::u64(..));
        self.env.set("DATABASE_URL", shared.get("DATABASE_URL"));
        self.sql(&format!("CREATE DATABASE {name}")).await;
        self.env.set(
            "DATABASE_URL",
            mysql::url(
                shared.port("MYSQL").unwrap(),
                shared.get("MYSQL_PASSWORD"),
                &name,
            ),
        );
        self
    }

    /// A MySQL server of its own, named `mysql`, for a test that stops it or needs other
    /// `arguments`.
    pub async fn with_mysql(mut self, arguments: &[&str]) -> Self {
        let folder = self.folder.clone();
        let port = ports::free().unwrap();
        let password = self.env.get("MYSQL_PASSWORD").to_owned();
        self.env
            .set("DATABASE_URL", mysql::url(port, &password, "doorbuster"));
        self.add(
            blocking(move || mysql::server(&folder, "mysql", port, &password))
                .await
                .arguments(arguments),
        )
        .await;
        self
    }

    /// Points the address in the setting `name` at a proxy for what it pointed at. Call before
    /// starting the origins.
    pub async fn put_proxy_in(&mut self, name: &str) -> Proxy {
        if name == "DATABASE_URL" {
            self.database_behind_proxy
                .get_or_insert(self.env.get(name).into());
        }
        Proxy::in_front_of(&mut self.env, name).await
    }

    /// Starts `origin-0` and so on, and then `edge` in front of them.
    pub async fn serving(self, origins: usize) -> Self {
        let envs = vec![self.env.clone(); origins];
        self.serving_each(envs).await
    }

    /// As [`Self::serving`], with each origin's own settings: a copy of `env`, changed.
    pub async fn serving_each(mut self, envs: Vec<Env>) -> Self {
        let port = self.edge_port();
        let mut urls = Vec::new();
        for (index, mut env) in envs.into_iter().enumerate() {
            if !env.has("EDGE_URL") {
                env.set("EDGE_URL", loopback(port));
            }
            let server = self.origin_server(&format!("origin-{index}"), &env);
            urls.push(loopback(server.port()));
            self.add(server).await;
        }
        self.env.set("EDGE_URL", loopback(port));
        let edge_env = self.env.clone().with("ORIGIN_URL", urls.join(","));
        self.add(servers::workerd(&self.folder, "edge", &edge_env).unwrap())
            .await;
        self.api = self.origin(0);
        self
    }

    /// Where the edge listens, or will. Origins and services are told before it starts.
    pub fn edge_port(&mut self) -> u16 {
        if !self.env.has("EDGE_PORT") {
            self.env.set("EDGE_PORT", ports::free().unwrap());
        }
        self.env.port("EDGE").unwrap()
    }

    /// An origin on free ports, not yet started.
    pub fn origin_server(&self, name: &str, env: &Env) -> Server {
        let env = env
            .clone()
            .with("ORIGIN_PORT", ports::free().unwrap())
            .with("ADMIN_PORT", ports::free().unwrap());
        servers::origin(&self.folder, name, &self.binary, &env).unwrap()
    }

    /// Calls the edge and this origin.
    pub fn origin(&self, index: usize) -> Api {
        let ports = &self.server(&format!("origin-{index}")).ports;
        Api::new(
            self.env
                .clone()
                .with("ORIGIN_URL", loopback(ports[0]))
                .with("ADMIN_URL", loopback(ports[1])),
        )
    }

    /// Starts a server, in place of any of the same name.
    pub async fn add(&mut self, server: Server) {
        let name = server.name.clone();
        if let Some(at) = self.servers.iter().position(|known| known.name == name) {
            self.kill(&name).await;
            self.servers.remove(at);
        }
        self.servers.push(server);
        self.revive(&name).await;
    }

    pub fn server(&self, name: &str) -> &Server {
        self.servers
            .iter()
            .find(|server| server.name == name)
            .unwrap_or_else(|| panic!("there is no server {name}"))
    }

    pub async fn revive(&self, name: &str) {
        let server = self.server(name).clone();
        blocking(move || server.start()).await;
    }

    /// `kill -9`.
    pub async fn kill(&self, name: &str) {
        let process = self.server(name).process();
        blocking(move || process.kill()).await;
    }

    pub fn signal(&self, name: &str, signal: process::Signal) {
        self.server(name).process().signal(signal).unwrap();
    }

    /// A command for the Redis named `redis`.
    pub async fn redis<T: FromRedisValue>(&self, words: &[&str]) -> T {
        self.redis_at("redis", words).await.unwrap()
    }

    pub async fn redis_at<T: FromRedisValue>(
        &self,
        name: &str,
        words: &[&str],
    ) -> redis::RedisResult<T> {
        let client = redis::Client::open(servers::redis_url(
            self.server(name).port(),
            self.env.get("REDIS_PASSWORD"),
        ))?;
        let config =
            redis::AsyncConnectionConfig::new().set_response_timeout(Some(crate::PATIENCE));
        let mut connection = client
            .get_multiplexed_async_connection_with_config(&config)
            .await?;
        redis::cmd(words[0])
            .arg(&words[1..])
            .query_async(&mut connection)
            .await
    }

    /// A connection to the primary, round any proxy.
    pub async fn mysql(&self) -> MySqlConnection {
        let primary = self
            .replication
            .as_ref()
            .map(|_| self.url_of(self.mysql_primary()));
        let url = primary.as_deref().or(self.database_behind_proxy.as_deref());
        MySqlConnection::connect(url.unwrap_or(self.env.get("DATABASE_URL")))
            .await
            .unwrap()
    }

    pub async fn sql(&self, statements: &str) -> Vec<Vec<String>> {
        run_sql(&mut self.mysql().await, statements).await
    }

    /// The first column of the first row.
    pub async fn sql_number(&self, query: &str) -> u64 {
        self.sql(query).await[0][0].parse().unwrap()
    }
}

/// Rows as text, with NULL as the empty string.
pub async fn run_sql(connection: &mut MySqlConnection, statements: &str) -> Vec<Vec<String>> {
    let rows = sqlx::raw_sql(AssertSqlSafe(statements))
        .fetch_all(connection)
        .await
        .unwrap();
    let text =
        |bytes: Option<&[u8]>| String::from_utf8_lossy(bytes.unwrap_or_default()).into_owned();
    rows.iter()
        .map(|row| {
            (0..row.len())
                .map(|at| text(row.try_get_unchecked(at).unwrap()))
                .collect()
        })
        .collect()
}

impl Drop for World {
    fn drop(&mut self) {
        let _ = process::kill_all_under(&self.folder);
        // A failed test's logs are worth keeping.
        if !std::thread::panicking() {
            let _ = std::fs::remove_dir_all(&self.folder);
        }
    }
}
