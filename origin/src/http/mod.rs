//! The origin's two listeners: one for the edge, and one for operators and the shop.

mod admin;
mod answer;
mod app;
mod console;
mod edge;
mod extract;
mod health;
mod listener;
mod openapi;

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderMap, header::AUTHORIZATION};
use tokio::net::TcpListener;

pub use admin::openapi_document;
pub use app::{App, Keys};
use listener::Capacity;
pub use listener::bind;

/// There are more spare connections than calls, so there is always one on which to say `busy`, or
/// to take a pause.
const FOR_ADMIN: Capacity = Capacity {
    kept: 512,
    spare: admin::MAX_CALLS as u32 + 64,
    grace: Duration::from_secs(3),
};
const MOST_SPARE_FOR_EDGE: u32 = 256;
/// Anyone can reach this listener, and the edge tries again by itself, so strangers get less time
/// here.
const GRACE_FOR_EDGE: Duration = Duration::from_millis(500);
/// What the listeners may have open beyond `DOORBUSTER_MAX_CONNECTIONS`.
pub const OTHER_CONNECTIONS: u32 = FOR_ADMIN.kept + FOR_ADMIN.spare + MOST_SPARE_FOR_EDGE;

pub struct Listeners {
    pub for_edge: TcpListener,
    pub for_admin: TcpListener,
    pub max_edge_connections: u32,
}

/// Returns once the server is stopping and the last request has been answered.
///
/// The edge's connections get threads of their own. On shared ones, a lane that holds a sale's lock
/// would wait its turn behind every request that its last batch had just woken.
pub async fn serve(app: Arc<App>, listeners: Listeners) -> anyhow::Result<()> {
    let for_edge = listeners.for_edge.into_std()?;
    let edge_router = edge::router(&app);
    let edge_stopping = app.stopping.clone();
    let edge_capacity = Capacity {
        kept: listeners.max_edge_connections,
        spare: MOST_SPARE_FOR_EDGE.min(listeners.max_edge_connections / 2),
        grace: GRACE_FOR_EDGE,
    };
    let edge = tokio::task::spawn_blocking(move || {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .thread_name("edge-http")
            .enable_all()
            .build()?;
        runtime.block_on(async {
            let for_edge = TcpListener::from_std(for_edge)?;
            listener::serve(for_edge, edge_router, edge_capacity, &edge_stopping).await;
            Ok(())
        })
    });
    let admin = async {
        let router = admin::router(&app).merge(console::router());
        listener::serve(listeners.for_admin, router, FOR_ADMIN, &app.stopping).await;
        Ok(())
    };
    tokio::try_join!(async { edge.await? }, admin).map(drop)
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers
        .get(AUTHORIZATION)?
        .as_bytes()
        .split_at_checked("bearer ".len())?;
    scheme
        .eq_ignore_ascii_case(b"bearer ")
        .then_some(token.trim_ascii())
}
