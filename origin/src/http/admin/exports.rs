//! The admin route that exports orders. It reads a page of them whenever its reader has taken the
//! one before, so a sale's size does not matter.

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use axum::{extract::State, http::StatusCode};
use doorbuster_shared::ids::{BuyerId, PaymentId, SaleId};
use doorbuster_shared::page::PageQuery;
use doorbuster_shared::problem::{Code::NotFound, Problem};
use doorbuster_shared::{input::to_json, order_state::OrderState, values::PageSize};
use futures_util::{Stream, StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;

use super::bounds::Bound;
use super::route::{Route, Shared};
use super::signature::Described;
use crate::export::{self, ItemNames, Sheet};
use crate::http::{answer::respond, extract::Query, openapi::Operation};
use crate::{error::Result, http::app::App, model::OrderFilter};

const JSON_LINES: &str = "application/x-ndjson";

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/exports/orders", orders)
            .named("export_orders", "Every matching order, as one file")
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

/// Where a page begins.
#[derive(Default)]
struct Position {
    /// `None` on the first page.
    cursor: Option<String>,
    orders_before: usize,
}

/// One page of orders, as it stands in the file.
struct Part {
    bytes: Vec<u8>,
    next: Option<Position>,
}

/// The first page is read before the answer begins, so that its failure is an ordinary refusal.
async fn orders(State(app): Shared, Query(query): Query<ExportQuery>) -> Result<Download> {
    let format = query.format;
    let fetch = move |position| {
        let app = app.clone();
        let query = query.clone();
        async move { read_part(&app, query, position).await }
    };
    let first = fetch(Position::default()).await?;
    let body = body_of(all_pages(first, fetch));
    Ok(Download { format, body })
}

/// `first`, and the pages that follow it. It ends after the last one, or after an error.
fn all_pages<Fetching: Future<Output = Result<Part>>>(
    first: Part,
    fetch: impl Fn(Position) -> Fetching,
) -> impl Stream<Item = Result<Vec<u8>>> {
    let later = stream::try_unfold(first.next, move |next| {
        let fetching = next.map(&fetch);
        async move {
            let Some(fetching) = fetching else {
                return Ok(None);
            };
            let part = fetching.await?;
            Ok(Some((part.bytes, part.next)))
        }
    });
    stream::iter([Ok(first.bytes)]).chain(later)
}

/// When a page fails, the status has been sent already. So the body gets [`export::INCOMPLETE`] and
/// then an error, on which the server closes the connection without ending the body.
fn body_of(pages: impl Stream<Item = Result<Vec<u8>>> + Send + 'static) -> Body {
    let chunks = pages.flat_map(|page| match page {
        Ok(bytes) => stream::iter(vec![Ok(bytes)]),
        Err(error) => {
            let cause = error.into_problem().detail;
            tracing::warn!(cause, "an export broke off");
            stream::iter(vec![Ok(export::INCOMPLETE.into()), Err(cause)])
        }
    });
    // On an error the server drops what it has not flushed, and it flushes when it has to wait.
    Body::from_stream(chunks.then(|chunk| async {
        tokio::task::yield_now().await;
        chunk
    }))
}

async fn read_part(app: &App, query: ExportQuery, position: Position) -> Result<Part> {
    let is_first = position.cursor.is_none();
    // A stop waits for the calls under way, and this one could take minutes.
    if app.stopping.is_cancelled() {
        return Err(Problem::busy("the origin is stopping").into());
    }
    let filter = OrderFilter {
        sale: query.sale,
        state: query.state,
        buyers: app.buyers.matching(query.buyer).await?,
        payment_id: query.payment_id,
    };
    let page = PageQuery {
        cursor: position.cursor,
        limit: PageSize::MAX,
    };
    let page = app.orders.list(&filter, &page).await?;
    let order_count = position.orders_before + page.orders.len();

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

    let next = page.next_cursor.map(|cursor| Position {
        cursor: Some(cursor),
        orders_before: order_count,
    });
    if next.is_none() && query.end_line {
        bytes.extend(format!("EXPORT COMPLETE {order_count}\r\n").as_bytes());
    }
    Ok(Part { bytes, next })
}
