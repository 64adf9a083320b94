//! The admin routes for a sale's report.

mod sheet;

use axum::response::{IntoResponse, Response};
use axum::{extract::State, http::StatusCode};
use doorbuster_shared::ids::SaleId;
use schemars::JsonSchema;
use serde::Deserialize;

use super::bounds::Bound;
use super::route::{EVERY_ROLE, Route, Shared};
use super::signature::Described;
use crate::error::Result;
use crate::http::answer::{Reply, respond};
use crate::http::extract::{Path, Query};
use crate::http::openapi::Operation;
use crate::model::report::SaleReport;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/sales/{sale}/report", show)
            .named("get_report", "How a sale has gone, and who missed out")
            .also_for(EVERY_ROLE),
        Route::get("/admin/sales/{sale}/report.csv", export)
            .named("export_report", "A sale's report, as a spreadsheet")
            .within(Bound::Exports)
            .also_for(EVERY_ROLE),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReportSheetQuery {
    /// Gives semicolons and decimal commas.
    #[serde(default)]
    decimal_comma: bool,
}

struct ReportSheet(Vec<u8>);

impl IntoResponse for ReportSheet {
    fn into_response(self) -> Response {
        respond(StatusCode::OK, "text/csv; charset=utf-8", self.0)
    }
}

impl Described for ReportSheet {
    fn describe(operation: Operation) -> Operation {
        operation.answers_text(&["text/csv"])
    }
}

async fn show(State(app): Shared, Path(id): Path<SaleId>) -> Result<Reply<SaleReport>> {
    Ok(Reply(app.reports.report(&id).await?))
}

async fn export(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(query): Query<ReportSheetQuery>,
) -> Result<ReportSheet> {
    let report = app.reports.report(&id).await?;
    Ok(ReportSheet(sheet::write(&report, query.decimal_comma)))
}
