//! The admin listener: its routes, and which key opens which.

mod bounds;
mod entrants;
pub mod orders;
mod sales;

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::{self, Next};
use axum::routing::{get, post, put};
use axum::{Router, http::StatusCode, response::Response};
use doorbuster_shared::problem::{Code, Problem};

use super::{bearer, extract, health, listener::Peer, openapi};
use crate::http::answer::{self, refuse, respond};
use crate::http::app::App;
use bounds::AdminBounds;
pub use bounds::MAX_CALLS;

pub fn router(app: &Arc<App>) -> Router {
    Router::new()
        .route("/admin/sales", post(sales::create).get(sales::list))
        .route(
            "/admin/sales/{id}",
            get(sales::show).patch(sales::patch).delete(sales::delete),
        )
        .route(
            "/admin/sales/{id}/items/{sku}",
            put(sales::put_item).delete(sales::delete_item),
        )
        .route("/admin/sales/{id}/stock", post(sales::change_stock))
        .route("/admin/sales/{id}/pause", post(sales::pause))
        .route("/admin/sales/{id}/resume", post(sales::resume))
        .route("/admin/sales/{id}/close", post(sales::close))
        .route("/admin/sales/{id}/audit", get(sales::audit))
        .route("/admin/sales/{id}/entries", get(entrants::entries))
        .route("/admin/sales/{id}/waitlist", get(entrants::waitlist))
        .route("/admin/sales/{id}/proof", get(entrants::proof))
        .route("/admin/sales/{id}/block", post(entrants::block))
        .route("/admin/sales/{id}/unblock", post(entrants::unblock))
        .route("/admin/sales/{id}/blocked", get(entrants::blocked))
        .route("/admin/sales/{id}/orders", get(orders::list_in_sale))
        .route("/admin/orders", get(orders::list))
        .route("/admin/orders/{id}", get(orders::show))
        .route("/admin/orders/{id}/pay", post(orders::pay))
        .route("/admin/orders/{id}/cancel", post(orders::cancel))
        .route("/admin/orders/{id}/ship", post(orders::ship))
        .route("/admin/orders/{id}/extend", post(orders::extend))
        .route("/admin/orders/{id}/refund", post(orders::refund))
        .route("/admin/buyers/erase", post(orders::erase_buyer))
        .route("/admin/events", get(orders::events))
        .route("/admin/webhooks", get(orders::webhooks))
        .route("/admin/webhooks/redeliver", post(orders::redeliver_dead))
        .route("/admin/webhooks/{id}/redeliver", post(orders::redeliver))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(openapi::document))
        .fallback(answer::no_such_route)
        .method_not_allowed_fallback(answer::wrong_method)
        .layer(middleware::from_fn_with_state(
            Arc::new(AdminBounds::new()),
            within_bounds,
        ))
        .layer(middleware::from_fn_with_state(app.clone(), authorize))
        .merge(health::router().method_not_allowed_fallback(answer::wrong_method))
        .with_state(app.clone())
}

fn is_for_the_shop(route: &str) -> bool {
    route.starts_with("/admin/orders")
        || route == "/admin/sales/{id}/orders"
        || route == "/admin/events"
}

/// Checks the key, and logs every call that could change something.
async fn authorize(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let key = bearer(request.headers()).unwrap_or_default();
    let is_admin = app.keys.admin.is_secret(key);
    if !is_admin
        && !app
            .keys
            .shop
            .as_ref()
            .is_some_and(|keys| keys.is_secret(key))
    {
        return refuse(&Problem::new(
            Code::Unauthorized,
            "send DOORBUSTER_ADMIN_KEY as Authorization: Bearer",
        ));
    }
    Peer::trust(&request);
    if !is_admin
        && !request
            .extensions()
            .get::<MatchedPath>()
            .is_some_and(|route| is_for_the_shop(route.as_str()))
    {
        return refuse(&Problem::new(
            Code::Forbidden,
            "the shop's key opens only the order and event routes",
        ));
    }
    let method = request.method().clone();
    let path = request.uri().path().to_owned();
    let started = Instant::now();
    let is_logged = !method.is_safe() && request.extensions().get::<MatchedPath>().is_some();
    let response = next.run(request).await;
    if is_logged {
        let key = if is_admin { "admin" } else { "shop" };
        let status = response.status().as_u16();
        tracing::info!(%method, path, key, status, elapsed_ms = started.elapsed().as_millis() as u64, "admin call");
    }
    response
}

async fn within_bounds(
    State(bounds): State<Arc<AdminBounds>>,
    request: Request,
    next: Next,
) -> Response {
    let route = request
        .extensions()
        .get::<MatchedPath>()
        .map_or("", MatchedPath::as_str);
    match bounds.place(request.method(), route) {
        Ok(_place) => next.run(request).await,
        Err(busy) => {
            extract::drain(request).await;
            refuse(&busy)
        }
    }
}

async fn metrics(State(app): State<Arc<App>>) -> Response {
    app.health.update_gauges();
    let sales = app.health.sales_to_report();
    let text = app
        .metrics
        .text(sales.iter().map(|stored| &stored.sale), crate::clock::now());
    respond(
        StatusCode::OK,
        "text/plain; version=0.0.4; charset=utf-8",
        text,
    )
}
