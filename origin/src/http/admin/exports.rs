//! The admin route that exports orders.

use std::sync::Arc;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use axum::{extract::State, http::StatusCode};
use doorbuster_shared::ids::{BuyerId, PaymentId, SaleId};
use doorbuster_shared::problem::Code::NotFound;
use doorbuster_shared::{input::to_json, order_state::OrderState, values::PageSize};
use doorbuster_shared::{order::Reference, page::PageQuery};
use schemars::JsonSchema;
use serde::Deserialize;

use super::bounds::Bound;
use super::download::{self, Part};
use super::route::{Route, Shared};
use super::signature::Described;
use crate::export::{ItemNames, Sheet};
use crate::http::{answer::respond, extract::Query, openapi::Operation};
use crate::model::staff::Role;
use crate::{error::Result, http::app::App, model::OrderFilter};

const JSON_LINES: &str = "application/x-ndjson";

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/exports/orders", orders)
            .named("export_orders", "Every matching order, as one file")
            .also_for(&[Role::Warehouse])
            .within(Bound::Exports)
            .refuses(&[NotFound]),
    ]
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Csv,
    Jsonl,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ExportQuery {
    sale: Option<SaleId>,
    state: Option<OrderState>,
    buyer: Option<BuyerId>,
    payment_id: Option<PaymentId>,
    reference: Option<Reference>,
    /// Only the orders of rehearsals, or only the others.
    test: Option<bool>,
    /// `csv` unless it is given.
    #[serde(default)]
    format: Format,
    /// Gives a CSV semicolons and decimal commas.
    #[serde(default)]
    decimal_comma: bool,
    /// Ends a whole export with the line `EXPORT COMPLETE` and the number of its orders.
    #[serde(default)]
    end_line: bool,
}

struct Download {
    format: Format,
    body: Body,
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let content_type = match self.format {
            Format::Csv => "text/csv; charset=utf-8",
            Format::Jsonl => JSON_LINES,
        };
        respond(StatusCode::OK, content_type, self.body)
    }
}

impl Described for Download {
    fn describe(operation: Operation) -> Operation {
        operation.answers_text(&["text/csv", JSON_LINES])
    }
}

async fn orders(State(app): Shared, Query(query): Query<ExportQuery>) -> Result<Download> {
    let format = query.format;
    let has_end_line = query.end_line;
    let reader = app.clone();
    let fetch = move |cursor| read_part(reader.clone(), query.clone(), cursor);
    let body = download::body(&app, has_end_line, fetch).await?;
    Ok(Download { format, body })
}

async fn read_part(app: Arc<App>, query: ExportQuery, cursor: Option<String>) -> Result<Part> {
    let is_first = cursor.is_none();
    let filter = OrderFilter {
        sale: query.sale,
        state: query.state,
        buyers: app.buyers.matching(query.buyer).await?,
        payment_id: query.payment_id,
        reference: query.reference,
        test: query.test,
        newest_first: false,
    };
    let page = PageQuery {
        cursor,
        limit: PageSize::MAX,
    };
    let page = app.orders.list(&filter, &page).await?;
    let order_count = page.orders.len();

    let mut bytes = Vec::new();
    match query.format {
        Format::Jsonl => {
            for order in &page.orders {
                bytes.extend(to_json(order).as_bytes());
                bytes.push(b'\n');
            }
        }
        Format::Csv => {
            let sheet = Sheet::new(query.decimal_comma);
            if is_first {
                bytes.extend(sheet.head());
            }
            let orders: Vec<_> = page.orders.into_iter().map(Into::into).collect();
            bytes.extend(sheet.rows(&orders, &ItemNames::new()));
        }
    }

    Ok(Part {
        bytes,
        orders: order_count,
        next_cursor: page.next_cursor,
    })
}
