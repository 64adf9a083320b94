//! Baselines 1 to 7: the usual ways to run a flash sale that end in MySQL. Like the origin, each is
//! an axum server that checks the link, and writes the product's own tables. None of this is in the
//! product.

pub mod batches;
mod ledger;
pub mod nginx;
mod ways;
mod webhooks;

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri, header::AUTHORIZATION};
use axum::serve::ListenerExt;
use axum::{Router, routing::post};
use clap::ValueEnum;
use doorbuster_shared::{forward, ids::OrderId, link::Link, secret::Keyring};
use harness::World;
use xtask::env::Env;
use xtask::server::{Probe, Server};

use ledger::Purchase;
use ways::Seller;

/// As much as any round can sell.
pub const STOCK: u32 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    RowLock,
    Optimistic,
    Watch,
    RedisLock,
    Lua,
    Tokens,
    BatchedQueue,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::RowLock => "1 MySQL row lock",
            Self::Optimistic => "2 MySQL version column",
            Self::Watch => "3 Redis WATCH/MULTI",
            Self::RedisLock => "4 Redis SET NX lock",
            Self::Lua => "5 Lua, then a transaction",
            Self::Tokens => "6 Redis tokens and a queue",
            Self::BatchedQueue => "7 Lua and a batched queue",
        }
    }

    /// Whether an order is in MySQL before its buyer hears of it.
    pub fn is_durable(self) -> bool {
        !matches!(self, Self::Tokens | Self::BatchedQueue)
    }

    pub fn counts_stock_in_mysql(self) -> bool {
        matches!(self, Self::RowLock | Self::Optimistic)
    }
}

struct Baseline {
    seller: Seller,
    link_keys: Keyring,
    /// The `Authorization` header of a payment.
    shop_bearer: String,
}

/// Starts the server `baseline`, a copy of this program, on tables that an origin has made.
pub async fn start(world: &mut World, kind: Kind, webhook_url: Option<&str>) {
    world
        .sql("SET GLOBAL transaction_isolation = 'READ-COMMITTED'")
        .await;
    let port = xtask::ports::free().unwrap();
    let name = kind.to_possible_value().unwrap();
    let program = std::env::current_exe().unwrap();
    let mut server = Server::new("baseline", &world.folder, program, port, Probe::Accepts)
        .arguments(["--serve-baseline", name.get_name(), "--folder"])
        .arguments([&world.folder]);
    server.env = world.env.clone().with("BASELINE_PORT", port);
    if let Some(url) = webhook_url {
        server.env.set("WEBHOOK_URL", url);
    }
    world.add(server).await;
}

/// Runs a baseline's background work. If that fails the server ends, and so the round fails.
fn keep_running(work: impl Future<Output = anyhow::Result<()>> + Send + 'static) {
    tokio::spawn(async {
        if let Err(error) = work.await {
            eprintln!("error: {error:#}");
            std::process::exit(1);
        }
    });
}

pub async fn serve(kind: Kind) -> anyhow::Result<()> {
    let env = Env::inherited();
    let baseline = Baseline {
        seller: Seller::open(kind, &env).await?,
        link_keys: Keyring::new(env.get("LINK_SECRET"), None),
        shop_bearer: format!("Bearer {}", env.get("SHOP_KEY")),
    };
    if !env.get("WEBHOOK_URL").is_empty() {
        keep_running(webhooks::Sender::open(&env).await?.send_all());
    }
    let router = Router::new()
        .route("/buy/{link}", post(buy))
        .route("/admin/orders/{order}/pay", post(pay))
        .with_state(Arc::new(baseline));
    let socket = tokio::net::TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], env.port("BASELINE")?).into())?;
    let listener = socket
        .listen(4_096)?
        .tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(listener, router).await?)
}

async fn buy(
    State(baseline): State<Arc<Baseline>>,
    uri: Uri,
    headers: HeaderMap,
) -> (StatusCode, String) {
    let Some(purchase) = verify(uri.path(), &headers, &baseline.link_keys) else {
        return (StatusCode::FORBIDDEN, String::new());
    };
    let order_id = purchase.order_id;
    match baseline.seller.buy(purchase).await {
        Ok(true) => (
            StatusCode::CREATED,
            format!(r#"{{"id":"{order_id}","state":"held"}}"#),
        ),
        Ok(false) => (StatusCode::CONFLICT, String::new()),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
    }
}

async fn pay(
    State(baseline): State<Arc<Baseline>>,
    Path(order_id): Path<OrderId>,
    headers: HeaderMap,
    body: Bytes,
) -> (StatusCode, String) {
    let bearer = headers.get(AUTHORIZATION);
    if bearer.is_none_or(|bearer| *bearer != baseline.shop_bearer) {
        return (StatusCode::UNAUTHORIZED, String::new());
    }
    let Ok(payment) = serde_json::from_slice(&body) else {
        return (StatusCode::BAD_REQUEST, String::new());
    };
    match baseline.seller.pay(order_id, payment).await {
        Ok(true) => (
            StatusCode::OK,
            format!(r#"{{"id":"{order_id}","state":"paid"}}"#),
        ),
        Ok(false) => (StatusCode::CONFLICT, String::new()),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
    }
}

/// `None` unless the request names a buyer, and the link is theirs.
fn verify(path: &str, headers: &HeaderMap, keys: &Keyring) -> Option<Purchase> {
    let buyer = forward::decode_buyer(headers.get(forward::BUYER_HEADER)?.as_bytes())?;
    let Link { order_id, .. } = Link::verify(path, &buyer.id, keys).ok()?;
    Some(Purchase { order_id, buyer })
}
