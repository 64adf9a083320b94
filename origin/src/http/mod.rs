//! The origin's two listeners: one for the edge, and one for operators and the shop.

mod admin;
mod admin_orders;
mod admin_sales;
mod answer;
mod edge;
mod extract;
mod health;
mod listener;
mod openapi;

use std::sync::Arc;

use axum::http::{HeaderMap, header::AUTHORIZATION};
use tokio::net::TcpListener;

use crate::app::App;
pub use listener::bind;

pub const MAX_ADMIN_CONNECTIONS: u32 = 512;

/// Returns once the server is stopping and the last request has been answered.
pub async fn serve(app: Arc<App>, for_edge: TcpListener, for_admin: TcpListener) {
    tokio::join!(
        listener::serve(for_edge, edge::router(&app), app.settings.max_connections, &app.stopping),
        listener::serve(for_admin, admin::router(&app), MAX_ADMIN_CONNECTIONS, &app.stopping),
    );
}

fn bearer(headers: &HeaderMap) -> Option<&[u8]> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.as_bytes().split_at_checked("bearer ".len())?;
    scheme.eq_ignore_ascii_case(b"bearer ").then_some(token.trim_ascii())
}
