//! Stores, with origins and an edge that can be swapped for those of another version.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::jwt::Session;
use doorbuster_shared::link::Link;
use doorbuster_shared::secret::{Key, Keyring};
use harness::{Api, Shopper, World, blocking, eventually, shopper::lines};
use serde_json::Value;
use xtask::servers::{self, loopback};
use xtask::{env::Env, mysql, ports, server::Server};

use crate::clock::Clock;

/// These sign what a fixture keeps, so they never change. They guard nothing but the tests' own
/// servers.
const FIXED_SECRETS: [(&str, &str); 3] = [
    ("LINK_SECRET", "the-link-secret-for-tests-only-0123456789"),
    ("BUYER_SECRET", "the-buyer-secret-for-tests-only-0123456789"),
    (
        "CHECKOUT_SECRET",
        "the-checkout-secret-for-tests-only-0123456789",
    ),
];
const NO_THROTTLES: [(&str, &str); 2] = [("BUYER_LIMIT", "1000000"), ("ADDRESS_LIMIT", "1000000")];
const LINK_LIFETIME_SECONDS: u32 = 1_200;

/// One commit, built.
pub struct Version {
    /// The `doorbuster` binary.
    pub origin: PathBuf,
    /// The folder with the edge's bundle.
    pub edge: PathBuf,
}

impl Version {
    pub fn today(origin: &Path) -> Self {
        Self {
            origin: origin.into(),
            edge: xtask::root().join("edge/build"),
        }
    }

    /// This version's edge, not yet started.
    pub fn edge_server(&self, folder: &Path, name: &str, env: &Env, clock: Clock) -> Server {
        let entry = folder.join("with-clock.js");
        std::fs::write(&entry, clock.worker_module()).unwrap();
        let script = self.edge.join("index.js");
        let wasm = self.edge.join("index_bg.wasm");
        let modules = [
            ("esModule", entry.as_path()),
            ("esModule", &script),
            ("wasm", &wasm),
        ];
        servers::workerd_with(folder, name, env, &modules).unwrap()
    }

    /// The command line, with these variables and no others. `line` is split at spaces.
    pub fn command(&self, folder: &Path, env: &Env, line: &str) -> Command {
        let mut command = Command::new(&self.origin);
        command
            .args(line.split_whitespace())
            .current_dir(folder)
            .env_clear()
            .envs(&env.0)
            .stdin(Stdio::null());
        command
    }

    pub async fn run(&self, folder: &Path, env: &Env, line: &str) -> Output {
        let mut command = self.command(folder, env, line);
        blocking(move || Ok(command.output()?)).await
    }

    /// What a command prints with `--json`. It must succeed.
    pub async fn json(&self, folder: &Path, env: &Env, line: &str) -> Value {
        let output = self.run(folder, env, &format!("{line} --json")).await;
        assert!(output.status.success(), "doorbuster {line}: {output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// Every server keeps its address when it is replaced. Calls go to the edge and to origin 0.
pub struct Rig {
    pub world: World,
    pub clock: Clock,
    /// For each of two origins, the ports of its listeners: the edge's, and the admin one.
    origin_ports: [[u16; 2]; 2],
}

impl std::ops::Deref for Rig {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Rig {
    /// Starts an empty Redis and an empty MySQL.
    pub async fn with_stores(world: World, clock: Clock) -> Self {
        let free_port = || ports::free().unwrap();
        let mut world = world
            .set(&FIXED_SECRETS)
            .set(&NO_THROTTLES)
            .with_redis()
            .await;
        let mysql_port = free_port();
        world.env.set("MYSQL_PORT", mysql_port);
        world.env.set(
            "DATABASE_URL",
            mysql::url(mysql_port, world.env.get("MYSQL_PASSWORD"), "doorbuster"),
        );
        let edge_port = world.edge_port();
        world.env.set("EDGE_PORT", edge_port);
        world.env.set("EDGE_URL", loopback(edge_port));

        let origin_ports = [[free_port(), free_port()], [free_port(), free_port()]];
        let mut rig = Self {
            world,
            clock,
            origin_ports,
        };
        rig.world.api = rig.via_origin(0);
        rig.start_mysql().await;
        rig
    }

    async fn start_mysql(&mut self) {
        let folder = self.folder.clone();
        let port = self.world.env.port("MYSQL").unwrap();
        let password = self.world.env.get("MYSQL_PASSWORD").to_owned();
        let mut server = blocking(move || mysql::server(&folder, "mysql", port, &password)).await;
        self.clock.apply(&mut server.env);
        self.world.add(server).await;
    }

    /// Calls the edge and this origin.
    pub fn via_origin(&self, index: usize) -> Api {
        let [port, admin_port] = self.origin_ports[index];
        let env = self
            .world
            .env
            .clone()
            .with("ORIGIN_URL", loopback(port))
            .with("ADMIN_URL", loopback(admin_port));
        Api::new(env)
    }

    /// Starts `origin-{index}`, in place of any that runs.
    pub async fn start_origin(
        &mut self,
        index: usize,
        version: &Version,
        settings: &[(&str, &str)],
    ) {
        let [port, admin_port] = self.origin_ports[index];
        let mut env = self
            .world
            .env
            .clone()
            .with("ORIGIN_PORT", port)
            .with("ADMIN_PORT", admin_port);
        for (name, value) in settings {
            env.set(name, value);
        }
        self.clock.apply(&mut env);
        let server = servers::origin(
            &self.folder,
            &format!("origin-{index}"),
            &version.origin,
            &env,
        )
        .unwrap();
        self.world.add(server).await;
    }

    /// Starts the edge in front of this many origins, in place of any that runs.
    pub async fn start_edge(&mut self, version: &Version, origins: usize) {
        let urls: Vec<String> = self.origin_ports[..origins]
            .iter()
            .map(|[port, _]| loopback(*port))
            .collect();
        let env = self
            .world
            .env
            .clone()
            .with("ORIGIN_URL", urls.join(","))
            .with("LOGIN_URL", "https://shop.example/");
        let server = version.edge_server(&self.folder, "edge", &env, self.clock);
        self.world.add(server).await;
    }

    /// Restarts MySQL, the only origin and the edge on another clock.
    pub async fn move_clock(&mut self, clock: Clock, version: &Version, settings: &[(&str, &str)]) {
        assert!(
            clock.now() > self.clock.now(),
            "the time to move to has passed"
        );
        self.kill("origin-0").await;
        self.clock = clock;
        self.start_mysql().await;
        self.start_origin(0, version, settings).await;
        self.start_edge(version, 1).await;
    }

    /// A buyer whose token is good for a day by this rig's clock.
    pub fn buyer(&self, id: &str) -> Shopper {
        let shopper = Shopper::new(self, id);
        let expires_at = self.clock.now().plus_seconds(86_400);
        let session = Session {
            buyer: shopper.buyer.clone(),
            expires_at,
            groups: vec!["members".into()],
        };
        let token = session.sign(&Key::new(self.world.env.get("BUYER_SECRET").as_bytes()));
        Shopper { token, ..shopper }
    }

    /// A link that outlasts the edge's 60 s, and so a restart of every server on a busy machine.
    pub fn lasting_link(&self, shopper: &Shopper, sale: &str, wanted: &str) -> String {
        let now = self.clock.now();
        let link = Link {
            order_id: OrderId::new(now, std::array::from_fn(|_| fastrand::u8(..))),
            expires_at: now.plus_seconds(LINK_LIFETIME_SECONDS),
            sale: sale.parse().unwrap(),
            lines: serde_json::from_value(lines(wanted)).unwrap(),
            metadata: None,
        };
        link.sign(
            &shopper.buyer.id,
            &Keyring::new(self.world.env.get("LINK_SECRET"), None),
        )
    }
}

/// Joins a waitlist, once the edge has seen the sale sell out.
pub async fn join_waitlist(shopper: &Shopper, sale: &str) -> Value {
    let join = async || {
        Some(shopper.join(sale, "a:1").await).filter(|answer| answer.outcome() == "waiting")
    };
    eventually("the buyer is on the waitlist", join).await.body
}

/// The text of a JSON string.
#[track_caller]
pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a string"))
}
