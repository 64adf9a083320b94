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
        [
            "1 MySQL row lock",
            "2 MySQL version column",
            "3 Redis WATCH/MULTI",
            "4 Redis SET NX lock",
            "5 Redis tokens and a queue",
        ][self as usize]
    }
}

pub async fn serve(kind: Kind) -> anyhow::Result<()> {
    let env = Env::inherited();
    let state = Arc::new((
        Shop::open(kind, &env).await?,
        Keyring::new(env.get("LINK_SECRET"), None),
    ));
    let socket = tokio::net::TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], env.port("BASELINE")?).into())?;
    let listener = socket
        .listen(4_096)?
        .tap_io(|stream| drop(stream.set_nodelay(true)));
    Ok(axum::serve(
        listener,
        Router::new()
            .route("/buy/{link}", post(buy))
            .with_state(state),
    )
    .await?)
}

async fn buy(
    State(state): State<Arc<(Shop, Keyring)>>,
    uri: Uri,
    headers: HeaderMap,
) -> (StatusCode, String) {
    let (shop, keys) = &*state;
    let buyer = headers
        .get(forward::BUYER_HEADER)
        .and_then(|value| forward::decode_buyer(value.as_bytes()));
    let Some((link, buyer)) =
        buyer.and_then(|buyer| Some((Link::verify(uri.path(), &buyer.id, keys).ok()?, buyer)))
    else {
        return (StatusCode::FORBIDDEN, String::new());
    };
    match shop.buy((link.order_id, buyer)).await {
        Ok(true) => (
            StatusCode::CREATED,
            format!(r#"{{"id":"{}","state":"held"}}"#, link.order_id),
        ),
        Ok(false) => (StatusCode::CONFLICT, String::new()),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
    }
}
