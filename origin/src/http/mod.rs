//! The origin's two listeners: one for the edge, and one for operators and the shop.

mod admin;
mod answer;
mod console;
mod edge;
mod extract;
mod health;
mod listener;
mod openapi;
mod request_log;

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderMap, header::AUTHORIZATION};
use tokio::net::TcpListener;

use crate::app::App;
pub use admin::openapi_document;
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

/// Returns once the server is stopping and the last request has been answered.
///
/// The edge's connections get threads of their own. On shared ones, a lane that holds a sale's lock
/// would wait its turn behind every request that its last batch had just woken.
pub async fn serve(
    app: Arc<App>,
    for_edge: TcpListener,
    for_admin: TcpListener,
) -> anyhow::Result<()> {
    let for_edge = for_edge.into_std()?;
    let edge_app = app.clone();
    let edge = tokio::task::spawn_blocking(move || {
        tokio::runtime::Builder::new_multi_thread()
            .thread_name("edge-http")
            .enable_all()
            .build()?
            .block_on(async {
                let listener = TcpListener::from_std(for_edge)?;
                let router = edge::router(&edge_app);
                let kept = edge_app.settings.max_connections;
                let capacity = Capacity {
                    kept,
                    spare: MOST_SPARE_FOR_EDGE.min(kept / 2),
                    grace: GRACE_FOR_EDGE,
                };
                listener::serve(listener, router, capacity, &edge_app.stopping).await;
                Ok(())
            })
    });
    let admin = async {
        let router = admin::router(&app).merge(console::router());
        listener::serve(for_admin, router, FOR_ADMIN, &app.stopping).await;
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
