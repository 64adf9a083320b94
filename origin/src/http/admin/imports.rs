//! The admin routes that read a merchant's file as the command line does. They store nothing.

use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{FromRequest, Request};
use base64::{Engine, engine::general_purpose::STANDARD};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::values::{Currency, Limit};
use doorbuster_shared::{input, limits};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::sync::Semaphore;

use super::bounds::Bound;
use super::route::Route;
use super::signature::Described;
use crate::error::{Error, Result};
use crate::http::{answer::Reply, extract, openapi::Operation};
use crate::import::buyers::{self, ImportedBuyers};
use crate::import::items::{self, Choices, ImportedItems};
use crate::import::{self, File, numbers::DecimalMark};
use crate::model::currency;

/// Room for the largest file in base64.
const MAX_BODY_BYTES: usize = import::MAX_FILE_BYTES / 2 * 3;
const BODY_TIMEOUT: Duration = Duration::from_secs(60);

/// One file is read at a time, so that imports take one core at most from a running sale.
static READER: Semaphore = Semaphore::const_new(1);

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/admin/imports/items", read_items)
            .named(
                "import_items",
                "Reads products and items from a file, and stores nothing",
            )
            .within(Bound::Imports)
            .unrecorded(),
        Route::post("/admin/imports/buyers", read_buyers)
            .named(
                "import_buyers",
                "Reads buyers' ids from a file, and stores nothing",
            )
            .within(Bound::Imports)
            .unrecorded(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({
    "file": STANDARD.encode("sku,name,price,stock\nboot-40,Boot,120.00,50\n"), "currency": "EUR",
}))]
struct ItemsRequest {
    /// A CSV or an .xlsx workbook of up to 8 MiB, in base64.
    file: String,
    /// The sale's, which the file's prices are in.
    currency: Currency,
    /// Only these products, by handle, id or name.
    #[serde(default)]
    #[schemars(length(max = limits::ITEMS))]
    pick: Vec<String>,
    /// For the items that the file gives no stock for: a number, or "unlimited".
    #[schemars(extend("type" = ["integer", "string", "null"]))]
    default_stock: Option<Value>,
    limit_per_product: Option<Limit>,
    /// The name of a workbook's sheet.
    sheet: Option<String>,
    /// Of a CSV that is neither UTF-8 nor UTF-16, such as windows-1252.
    encoding: Option<String>,
    decimal_mark: Option<DecimalMark>,
    /// The headings of columns to skip.
    #[serde(default)]
    #[schemars(length(max = limits::ITEMS))]
    ignore_column: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"file": STANDARD.encode("buyer\ncustomer-17\n")}))]
struct BuyersRequest {
    /// Lines, a CSV, an .xlsx workbook or JSON, of up to 8 MiB, in base64.
    file: String,
    /// The heading of the column of ids.
    column: Option<String>,
    /// The name of a workbook's sheet.
    sheet: Option<String>,
    /// Of a text that is neither UTF-8 nor UTF-16, such as windows-1252.
    encoding: Option<String>,
}

async fn read_items(upload: Upload<ItemsRequest>) -> Result<Reply<ImportedItems>> {
    upload.read(items_in).await.map(Reply)
}

async fn read_buyers(upload: Upload<BuyersRequest>) -> Result<Reply<ImportedBuyers>> {
    upload.read(buyers_in).await.map(Reply)
}

fn items_in(request: ItemsRequest) -> Result<ImportedItems, Problem> {
    currency::exponent(&request.currency)?;
    for (field, list) in [
        ("pick", &request.pick),
        ("ignore_column", &request.ignore_column),
    ] {
        if list.len() > limits::ITEMS {
            return Err(invalid(
                field,
                format!("must hold at most {}", limits::ITEMS),
            ));
        }
    }
    let default_stock = request.default_stock.map(|stock| match stock {
        Value::String(text) => text.parse(),
        other => other.to_string().parse(),
    });
    let default_stock = default_stock.transpose();
    let choices = Choices {
        decimal_mark: request.decimal_mark,
        ignored_columns: request.ignore_column,
        picks: request.pick,
        default_stock: default_stock.map_err(|cause| invalid("default_stock", cause))?,
        limit_per_product: request.limit_per_product,
    };
    with_file(&request.file, request.encoding, request.sheet, |file| {
        items::read(file, &request.currency, &choices)
    })
}

fn buyers_in(request: BuyersRequest) -> Result<ImportedBuyers, Problem> {
    with_file(&request.file, request.encoding, request.sheet, |file| {
        buyers::read(file, request.column.as_deref())
    })
}

pub(super) fn with_file<T>(
    base64: &str,
    encoding: Option<String>,
    sheet: Option<String>,
    read: impl FnOnce(File<'_>) -> Result<T, String>,
) -> Result<T, Problem> {
    let bytes = STANDARD.decode(base64);
    let bytes = bytes.map_err(|cause| invalid("file", format!("must be base64: {cause}")))?;
    if bytes.len() > import::MAX_FILE_BYTES {
        return Err(Problem::too_large(import::MAX_FILE_BYTES));
    }
    let encoding = encoding.as_deref().map(import::text::encoding).transpose();
    let file = File {
        bytes: &bytes,
        encoding: encoding.map_err(|cause| invalid("encoding", cause))?,
        sheet: sheet.as_deref(),
    };
    read(file).map_err(|cause| invalid("file", cause))
}

fn invalid(field: &str, cause: impl std::fmt::Display) -> Problem {
    Problem::invalid(format!("{field}: {cause}"))
}

/// A JSON body that holds a `T`, and is too large to parse on the threads that serve calls.
pub(super) struct Upload<T> {
    body: Bytes,
    holds: std::marker::PhantomData<T>,
}

impl<T: DeserializeOwned + 'static> Upload<T> {
    /// Waits for its turn. The work keeps that turn to its end, even if the caller hangs up.
    pub(super) async fn read<Found: Send + 'static>(
        self,
        read: fn(T) -> Result<Found, Problem>,
    ) -> Result<Found> {
        let body = self.body;
        let turn = READER.acquire().await;
        let work = tokio::task::spawn_blocking(move || {
            let _held = turn;
            read(input::from_json(&body)?)
        });
        let outcome = work.await.unwrap_or_else(|error| {
            tracing::error!(%error, "reading a file has failed");
            Err(invalid("file", "cannot be read"))
        });
        Ok(outcome?)
    }
}

impl<T, S: Sync> FromRequest<S> for Upload<T> {
    type Rejection = Error;

    async fn from_request(mut request: Request, _: &S) -> Result<Self> {
        let collected = Limited::new(request.body_mut(), MAX_BODY_BYTES).collect();
        match tokio::time::timeout(BODY_TIMEOUT, collected).await {
            Ok(Ok(body)) => Ok(Self {
                body: body.to_bytes(),
                holds: std::marker::PhantomData,
            }),
            Ok(Err(error)) if error.is::<LengthLimitError>() => {
                extract::drain(request).await;
                Err(Problem::too_large(MAX_BODY_BYTES).into())
            }
            _ => Err(Problem::invalid("the body broke off, or took too long to arrive").into()),
        }
    }
}

impl<T: JsonSchema> Described for Upload<T> {
    fn describe(operation: Operation) -> Operation {
        operation.body::<T>()
    }
}
