//! The servers that are compared, and starting one on empty stores.

use std::time::Duration;

use harness::{Api, sale};
use serde_json::{Value, json};
use tokio::net::TcpSocket;
use xtask::servers;

use crate::baselines::{self, Kind, STOCK, nginx};
use crate::load::Load;
use crate::stand::{self, Stand};

/// How many connections a crowd of buyers has.
pub const BUYERS: usize = 1_024;
/// How many the shop has for payments. An origin lets 512 changes wait for one sale.
pub const PAYERS: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contender {
    Product,
    /// The product, with a Redis that refuses every connection.
    WithoutRedis,
    /// The build of the product that `--against` names.
    OtherBinary,
    Baseline(Kind),
    Nginx,
}

/// What a contender is started with. A baseline has one sale, of the default stock and terms.
pub struct Setup {
    pub database: &'static str,
    pub sales: usize,
    pub stock: u32,
    /// The sales' fields that differ from the usual.
    pub terms: Value,
    pub webhook_url: Option<String>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            database: "empty",
            sales: 1,
            stock: STOCK,
            terms: json!({}),
            webhook_url: None,
        }
    }
}

impl Contender {
    pub fn title(self) -> &'static str {
        match self {
            Self::Product => "Doorbuster",
            Self::WithoutRedis => "Doorbuster with no Redis",
            Self::OtherBinary => "The other binary",
            Self::Baseline(kind) => kind.title(),
            Self::Nginx => "8 nginx + Lua, no SQL",
        }
    }

    /// The title of a row, in a table that has several for each binary.
    pub fn row(self, title: &str) -> String {
        match self {
            Self::OtherBinary => format!("{title} (the other binary)"),
            _ => title.into(),
        }
    }

    /// The key of a figure that each binary has for itself.
    pub fn key(self, key: &str) -> String {
        match self {
            Self::OtherBinary => format!("other_{key}"),
            _ => key.into(),
        }
    }

    /// How many requests to sign for a round. A contender that uses them all ends its round early,
    /// and is timed until then.
    pub fn requests_for(self, duration: Duration) -> usize {
        let a_second = match self {
            Self::Baseline(kind) if kind.is_durable() => 5_000,
            _ => 50_000,
        };
        a_second * duration.as_secs() as usize
    }

    pub async fn start(self, stand: &mut Stand, setup: &Setup) -> Running {
        let mut running = Running {
            contender: self,
            server: "origin-0",
            sales: Vec::new(),
            origin: None,
            sends_webhooks: setup.webhook_url.is_some(),
            _closed_port: None,
        };
        if self == Self::Nginx {
            stand.stop_origin().await;
            stand.world.redis::<()>(&["FLUSHALL"]).await;
            nginx::start(&mut stand.world, setup.stock).await;
            running.server = "nginx";
            running.sales.push("any".into());
            return running;
        }

        let mut settings = Vec::new();
        if let Some(url) = &setup.webhook_url {
            settings.push(("WEBHOOK_URL", url.as_str()));
        }
        let redis_url;
        if self == Self::WithoutRedis {
            let socket = TcpSocket::new_v4().unwrap();
            socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
            redis_url = servers::redis_url(socket.local_addr().unwrap().port(), "none");
            settings.extend([("REDIS_URL", &*redis_url), ("DEGRADED_RATE", "1000000")]);
            running._closed_port = Some(socket);
        }
        let origin = match self {
            Self::OtherBinary => stand.other_origin(setup.database, &settings).await,
            _ => stand.origin(setup.database, &settings).await,
        };
        for _ in 0..setup.sales {
            let sale = sale(setup.stock, setup.terms.clone());
            running.sales.push(stand::create(&origin, sale).await);
        }

        if let Self::Baseline(kind) = self {
            // The origin has made the tables and the item's row, and now gets out of the way.
            stand.stop_origin().await;
            baselines::start(&mut stand.world, kind, setup.webhook_url.as_deref()).await;
            running.server = "baseline";
        } else {
            running.origin = Some(origin);
        }
        running
    }
}

/// A contender in its turn. `timing.rs` measures it, and `checks.rs` ends it.
pub struct Running {
    pub contender: Contender,
    /// Its name on the stand.
    pub server: &'static str,
    pub sales: Vec<String>,
    /// For a build of the product.
    pub origin: Option<Api>,
    pub sends_webhooks: bool,
    /// Bound and not listening, so that nothing else can answer in Redis's place.
    _closed_port: Option<TcpSocket>,
}

impl Running {
    pub fn buyers(&self, stand: &Stand, connections: usize) -> Load {
        Load::insisting(stand.port(self.server), connections, stand.duration)
    }

    /// Buyers who go on until they have sent every request, however long a round is.
    pub fn patient_buyers(&self, stand: &Stand, connections: usize) -> Load {
        Load::insisting(stand.port(self.server), connections, harness::PATIENCE)
    }

    pub fn payers(&self, stand: &Stand) -> Load {
        // An origin's last port is its admin listener. A baseline has only one.
        let port = *stand.world.server(self.server).ports.last().unwrap();
        Load::insisting(port, PAYERS, stand.duration)
    }
}
