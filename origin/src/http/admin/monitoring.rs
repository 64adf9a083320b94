//! The admin routes that say how this origin is doing. None of them asks a store.

use axum::extract::State;

use super::bounds::Bound;
use super::route::{Route, Shared};
use crate::http::answer::{PrometheusText, Reply};
use crate::http::{health, openapi::Access};
use crate::{app::App, clock, metrics::LiveFigures};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/metrics", metrics)
            .named("metrics", "Prometheus metrics")
            .within(Bound::Brakes),
        Route::get("/admin/metrics", live_figures)
            .named("get_live_figures", "What the console charts, as JSON")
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
    refresh_gauges(&app);
    // Old counts would pass for the ledger's.
    let unsettled = if app.catalog.is_current() {
        app.catalog.unsettled()
    } else {
        Vec::new()
    };
    let stored: Vec<_> = unsettled.iter().map(|live| live.stored()).collect();
    let sales = stored.iter().map(|stored| &stored.sale);
    PrometheusText(app.metrics.text(sales, clock::now()))
}

async fn live_figures(State(app): Shared) -> Reply<LiveFigures> {
    refresh_gauges(&app);
    Reply(app.metrics.live_figures())
}

/// Sets the gauges that nothing keeps up to date between two readings.
fn refresh_gauges(app: &App) {
    let metrics = &app.metrics;
    let in_flight = app.bounds.purchases_in_flight();
    let unreadable = app.catalog.unreadable_count();
    metrics.purchases_in_flight.set(in_flight as i64);
    metrics.unreadable_sales.set(unreadable as i64);
    metrics.gate_up.set(app.gate.redis.is_up().into());
    metrics.ledger_up.set(app.has_ledger().into());
}
