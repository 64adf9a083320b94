//! The admin routes for sales.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use doorbuster_shared::ids::{IdempotencyKey, SaleId, Sku};
use doorbuster_shared::sale_input::{ItemPut, NewSale, SalePatch, StockChange};
use doorbuster_shared::{input::NoFields, page::PageQuery, problem::Problem};

use crate::error::Result;
use crate::http::answer::{json, ok};
use crate::http::app::App;
use crate::http::extract::{Json, Path, Query};
use crate::services::{ItemChange, SaleChange};

type Shared = State<Arc<App>>;

pub async fn create(State(app): Shared, Json(sale): Json<NewSale>) -> Result<Response> {
    Ok(json(StatusCode::CREATED, &app.sales.create(sale).await?))
}

pub async fn list(State(app): Shared, Query(page): Query<PageQuery>) -> Result<Response> {
    ok(&app.sales.list(&page).await?)
}

pub async fn show(State(app): Shared, Path(id): Path<SaleId>) -> Result<Response> {
    ok(&app.sales.show(&id).await?)
}

pub async fn patch(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(patch): Json<SalePatch>,
) -> Result<Response> {
    ok(&app.sales.change(&id, SaleChange::Patch(&patch)).await?)
}

pub async fn delete(State(app): Shared, Path(id): Path<SaleId>) -> Result<StatusCode> {
    app.sales.delete(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn put_item(
    State(app): Shared,
    Path((id, sku)): Path<(SaleId, String)>,
    Json(item): Json<ItemPut>,
) -> Result<Response> {
    let sku = sku
        .parse()
        .map_err(|fault| Problem::invalid(format!("sku: {fault}")))?;
    ok(&app
        .sales
        .change_items(&id, ItemChange::Put(&item.into_item(sku)?))
        .await?)
}

pub async fn delete_item(
    State(app): Shared,
    Path((id, sku)): Path<(SaleId, Sku)>,
) -> Result<Response> {
    ok(&app
        .sales
        .change_items(&id, ItemChange::Remove(&sku))
        .await?)
}

pub async fn change_stock(
    State(app): Shared,
    Path(id): Path<SaleId>,
    headers: HeaderMap,
    Json(change): Json<StockChange>,
) -> Result<Response> {
    let key = headers
        .get("idempotency-key")
        .ok_or_else(|| Problem::invalid("Idempotency-Key: the header is required"))?;
    let key = key
        .to_str()
        .map_err(|_| Problem::invalid("Idempotency-Key: must be ASCII"))?;
    let key: IdempotencyKey = key
        .parse()
        .map_err(|fault| Problem::invalid(format!("Idempotency-Key: {fault}")))?;
    ok(&app.sales.restock(&id, &key, &change).await?)
}

pub async fn pause(
    State(app): Shared,
    Path(id): Path<SaleId>,
    _: Json<NoFields>,
) -> Result<Response> {
    ok(&app.sales.change(&id, SaleChange::Pause).await?)
}

pub async fn resume(
    State(app): Shared,
    Path(id): Path<SaleId>,
    _: Json<NoFields>,
) -> Result<Response> {
    ok(&app.sales.change(&id, SaleChange::Resume).await?)
}

pub async fn close(
    State(app): Shared,
    Path(id): Path<SaleId>,
    _: Json<NoFields>,
) -> Result<Response> {
    ok(&app.sales.change(&id, SaleChange::Close).await?)
}

pub async fn audit(State(app): Shared, Path(id): Path<SaleId>) -> Result<Response> {
    ok(&app.auditor.audit(&id).await?)
}
