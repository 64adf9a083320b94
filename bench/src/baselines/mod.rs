//! Baselines 1 to 5: the usual durable ways to run a flash sale. Like the origin, each is an axum
//! server that checks the link, and writes the product's own tables. None of this is in the
//! product.

mod ledger;
pub mod nginx;
mod ways;

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::serve::ListenerExt;
use axum::{Router, routing::post};
use clap::ValueEnum;
use doorbuster_shared::{forward, link::Link, secret::Keyring};
use xtask::env::Env;

use ledger::Purchase;
use ways::Shop;

/// More than any round sells.
pub const STOCK: u32 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Kind {
    RowLock,
    Optimistic,
    Watch,
    RedisLock,
    Tokens,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Self::RowLock => "1 MySQL row lock",
            Self::Optimistic => "2 MySQL version column",
            Self::Watch => "3 Redis WATCH/MULTI",
            Self::RedisLock => "4 Redis SET NX lock",
            Self::Tokens => "5 Redis tokens and a queue",
        }
    }
}

struct Baseline {
    shop: Shop,
    link_keys: Keyring,
}

pub async fn serve(kind: Kind) -> anyhow::Result<()> {
    let env = Env::inherited();
    let baseline = Baseline {
        shop: Shop::open(kind, &env).await?,
        link_keys: Keyring::new(env.get("LINK_SECRET"), None),
    };
    let router = Router::new()
        .route("/buy/{link}", post(buy))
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
    match baseline.shop.buy(purchase).await {
        Ok(true) => (
            StatusCode::CREATED,
            format!(r#"{{"id":"{order_id}","state":"held"}}"#),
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
