//! The admin routes that say how this origin is doing. None of them asks a store.

use axum::extract::State;

use super::bounds::Bound;
use super::route::{EVERY_ROLE, Route, Shared};
use crate::http::answer::{PrometheusText, Reply};
use crate::http::{health, openapi::Access};
use crate::{clock, metrics::LiveFigures};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/metrics", metrics)
            .named("metrics", "Prometheus metrics")
            .also_for(EVERY_ROLE)
            .within(Bound::Brakes),
        Route::get("/admin/metrics", live_figures)
            .named("get_live_figures", "What the console charts, as JSON")
            .also_for(EVERY_ROLE)
            .within(Bound::Brakes),
        Route::get("/healthz", health::alive)
            .named("health", "200 while the process runs")
            .open_to(Access::Probe),
        Route::get("/readyz", health::ready)
            .named("readiness", "200 while the ledger answers and commits")
            .open_to(Access::Probe),
    ]
}

async fn metrics(State(app): Shared) -> PrometheusText {
    app.health.update_gauges();
    let stored = app.health.sales_to_report();
    let sales = stored.iter().map(|stored| &stored.sale);
    PrometheusText(
        app.metrics
            .text(sales, &app.rooms.to_report(), clock::now()),
    )
}

async fn live_figures(State(app): Shared) -> Reply<LiveFigures> {
    app.health.update_gauges();
    Reply(app.metrics.live_figures())
}
