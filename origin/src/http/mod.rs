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
use tokio::runtime::Runtime;

pub use admin::openapi_document;
pub use app::{App, Keys};
pub use listener::bind;
use listener::{Capacity, Site};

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
pub async fn serve(app: Arc<App>, listeners: Listeners) -> anyhow::Result<()> {
    let edge_capacity = Capacity {
        kept: listeners.max_edge_connections,
        spare: MOST_SPARE_FOR_EDGE.min(listeners.max_edge_connections / 2),
        grace: GRACE_FOR_EDGE,
    };
    let for_edge = listen(
        listeners.for_edge,
        edge::Edge::new(&app),
        edge_capacity,
        &app,
    )?;
    let admin_router = admin::router(&app).merge(console::router());
    let for_admin = listen(listeners.for_admin, admin_router, FOR_ADMIN, &app)?;
    let edge = own_threads("edge-http")?.spawn(for_edge);
    let admin = own_threads("admin-http")?.spawn(for_admin);
    tokio::try_join!(async { edge.await? }, async { admin.await? }).map(drop)
}

/// Moves the listener to whichever runtime runs the result.
fn listen<S: Site>(
    listener: TcpListener,
    site: S,
    capacity: Capacity,
    app: &App,
) -> std::io::Result<impl Future<Output = anyhow::Result<()>> + use<S>> {
    let listener = listener.into_std()?;
    let stopping = app.stopping.clone();
    Ok(async move {
        let listener = TcpListener::from_std(listener)?;
        listener::serve(listener, site.into(), capacity, &stopping).await;
        Ok(())
    })
}

/// Threads for one listener's connections. On shared ones, a lane that holds a sale's lock would
/// wait its turn behind every request that its last batch had just woken.
///
/// They last as long as the process: a connection to MySQL that one of their requests has opened
/// goes on needing them, whoever uses it next.
fn own_threads(name: &'static str) -> std::io::Result<&'static Runtime> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .thread_name(name)
        .on_thread_start(give_way_to_lanes)
        .enable_all()
        .build()?;
    Ok(Box::leak(Box::new(runtime)))
}

/// When the cores are full, a lane that holds a sale's lock should run before the requests that it
/// has just answered. Only on Linux is a priority the thread's own.
fn give_way_to_lanes() {
    const NICENESS: i32 = 5;
    if cfg!(target_os = "linux") {
        // If this fails, the origin is only a little slower.
        let _ = rustix::process::nice(NICENESS);
    }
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
