//! The admin routes for picking, packing and shipping.

use axum::response::{IntoResponse, Response};
use axum::{body::Body, extract::State, http::StatusCode};
use base64::{Engine, engine::general_purpose::STANDARD};
use doorbuster_shared::{ids::SaleId, order::Carrier, page::PageQuery};
use doorbuster_shared::{problem::Problem, values::PageSize};
use schemars::JsonSchema;
use serde::Deserialize;

use super::bounds::Bound;
use super::caller::Caller;
use super::download::{self, Part};
use super::imports::{Upload, with_file};
use super::route::{EVERY_ROLE, Route, Shared};
use super::signature::Described;
use crate::error::Result;
use crate::export::packing;
use crate::http::answer::{Reply, respond};
use crate::http::extract::{Path, Query};
use crate::http::{app::App, openapi::Operation};
use crate::import::tracking;
use crate::model::fulfilment::{PickList, TrackingFile, UploadedShipments};
use crate::model::staff::Role;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/sales/{sale}/pick-list", pick_list)
            .named("get_pick_list", "What is paid and not yet shipped, by item")
            .also_for(EVERY_ROLE),
        Route::get("/admin/sales/{sale}/packing", export_packing)
            .named(
                "export_packing",
                "Those orders as a CSV, with addresses and room for tracking numbers",
            )
            .also_for(&[Role::Warehouse])
            .within(Bound::Exports),
        Route::post("/admin/shipments", upload_shipments)
            .named(
                "upload_shipments",
                "Ships all the orders in a file of tracking numbers, or none",
            )
            .also_for(&[Role::Warehouse])
            .within(Bound::Imports)
            .unrecorded(),
    ]
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PackingQuery {
    /// Gives the CSV semicolons.
    #[serde(default)]
    decimal_comma: bool,
    /// Ends a whole export with the line `EXPORT COMPLETE` and the number of its orders.
    #[serde(default)]
    end_line: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({
    "file": STANDARD.encode("order_id,tracking_number\n01890a5d-ac96-774b-bcce-b302099a8057,0012345678\n"),
    "carrier": "DHL", "dry_run": true,
}))]
struct ShipmentsRequest {
    /// A CSV or an .xlsx workbook of up to 8 MiB, in base64. It has the columns `order_id` and
    /// `tracking_number`, and may have `carrier` and `tracking_url`.
    file: String,
    /// Says what would happen, and changes nothing.
    #[serde(default)]
    dry_run: bool,
    /// The name of a workbook's sheet.
    sheet: Option<String>,
    /// Of a CSV that is neither UTF-8 nor UTF-16, such as windows-1252.
    encoding: Option<String>,
    /// For the rows that name none.
    carrier: Option<Carrier>,
}

struct Shipments {
    file: TrackingFile,
    is_dry_run: bool,
}

struct PackingList(Body);

impl IntoResponse for PackingList {
    fn into_response(self) -> Response {
        respond(StatusCode::OK, "text/csv; charset=utf-8", self.0)
    }
}

impl Described for PackingList {
    fn describe(operation: Operation) -> Operation {
        operation.answers_text(&["text/csv"])
    }
}

async fn pick_list(State(app): Shared, Path(sale): Path<SaleId>) -> Result<Reply<PickList>> {
    app.fulfilment.pick_list(&sale).await.map(Reply)
}

async fn export_packing(
    State(app): Shared,
    Path(sale): Path<SaleId>,
    Query(query): Query<PackingQuery>,
) -> Result<PackingList> {
    let reader = app.clone();
    let fetch = move |cursor| {
        let app = reader.clone();
        let sale = sale.clone();
        async move { read_part(&app, sale, query, cursor).await }
    };
    let body = download::body(&app, query.end_line, fetch).await?;
    Ok(PackingList(body))
}

async fn read_part(
    app: &App,
    sale: SaleId,
    query: PackingQuery,
    cursor: Option<String>,
) -> Result<Part> {
    let is_first = cursor.is_none();
    let page = PageQuery {
        cursor,
        limit: PageSize::MAX,
    };
    let page = app.fulfilment.to_pack(sale, &page).await?;
    Ok(Part {
        bytes: packing::part(&page.orders, is_first, query.decimal_comma),
        orders: page.orders.len(),
        next_cursor: page.next_cursor,
    })
}

async fn upload_shipments(
    State(app): Shared,
    Caller(actor): Caller,
    upload: Upload<ShipmentsRequest>,
) -> Result<Reply<UploadedShipments>> {
    let Shipments { file, is_dry_run } = upload.read(shipments_in).await?;
    app.fulfilment
        .ship(file, actor, is_dry_run)
        .await
        .map(Reply)
}

fn shipments_in(request: ShipmentsRequest) -> Result<Shipments, Problem> {
    let file = with_file(&request.file, request.encoding, request.sheet, |file| {
        tracking::read(file, request.carrier.as_ref())
    })?;
    Ok(Shipments {
        file,
        is_dry_run: request.dry_run,
    })
}
