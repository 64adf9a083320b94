//! The admin routes for a sale's checklist, and the alerts.

use axum::extract::State;
use doorbuster_shared::ids::SaleId;

use super::route::{EVERY_ROLE, Route, Shared};
use crate::error::Result;
use crate::http::answer::Reply;
use crate::http::extract::Path;
use crate::model::checklist::{AlertList, Checklist};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/sales/{sale}/checklist", checklist)
            .named("get_checklist", "What would spoil the sale")
            .also_for(EVERY_ROLE),
        Route::get("/admin/alerts", alerts)
            .named(
                "list_alerts",
                "The webhooks, mails and refunds that are failing",
            )
            .also_for(EVERY_ROLE),
    ]
}

async fn checklist(State(app): Shared, Path(id): Path<SaleId>) -> Result<Reply<Checklist>> {
    app.checklists.of_sale(&id).await.map(Reply)
}

async fn alerts(State(app): Shared) -> Result<Reply<AlertList>> {
    app.checklists.alerts().await.map(Reply)
}
