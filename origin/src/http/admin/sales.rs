//! The admin routes for sales.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use doorbuster_shared::ids::{IdempotencyKey, SaleId, Sku};
use doorbuster_shared::sale_input::{ItemPut, NewSale, SalePatch, StockChange};
use doorbuster_shared::{input::NoFields, page::PageQuery, problem::Problem};

use crate::http::answer::{json, ok};
use crate::http::extract::{Json, Path, Query};
use crate::{app::App, currency, error::Result, ledger::Changed};

type Shared = State<Arc<App>>;

async fn published(app: &App, changed: Changed<()>) -> Result<Response> {
    let response = ok(&changed.stored.sale);
    app.publish(changed).await;
    response
}

pub async fn create(State(app): Shared, Json(sale): Json<NewSale>) -> Result<Response> {
    let exponent = currency::exponent(&sale.currency)?;
    let (id, terms, items) = sale.into_parts(exponent)?;
    let stored = Arc::new(
        app.ledger
            .create_sale(&id, &terms, &items, app.settings.drand.as_ref())
            .await?,
    );
    let value = json(StatusCode::CREATED, &stored.sale);
    Ok(app.publish(Changed { value, stored }).await)
}

pub async fn list(State(app): Shared, Query(page): Query<PageQuery>) -> Result<Response> {
    ok(&app.ledger.sale_page(&page).await?)
}

pub async fn show(State(app): Shared, Path(id): Path<SaleId>) -> Result<Response> {
    ok(&app.ledger.sale(&id).await?.sale)
}

pub async fn patch(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(patch): Json<SalePatch>,
) -> Result<Response> {
    published(&app, app.ledger.patch_sale(&id, &patch).await?).await
}

pub async fn delete(State(app): Shared, Path(id): Path<SaleId>) -> Result<StatusCode> {
    let deleted = app.ledger.delete_sale(&id).await?;
    app.catalog.remove(&id);
    // If Redis is down, the keys expire by themselves.
    let _ = app.gate.remove_all(&deleted.stored).await;
    app.ledger.forget_buyers(deleted.stored.sale_no).await;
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
    published(&app, app.ledger.put_item(&id, &item.into_item(sku)?).await?).await
}

pub async fn delete_item(
    State(app): Shared,
    Path((id, sku)): Path<(SaleId, Sku)>,
) -> Result<Response> {
    published(&app, app.ledger.delete_item(&id, &sku).await?).await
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
    published(&app, app.ledger.change_stock(&id, &key, &change).await?).await
}

pub async fn pause(
    State(app): Shared,
    Path(id): Path<SaleId>,
    _: Json<NoFields>,
) -> Result<Response> {
    published(&app, app.ledger.set_paused(&id, true).await?).await
}

pub async fn resume(
    State(app): Shared,
    Path(id): Path<SaleId>,
    _: Json<NoFields>,
) -> Result<Response> {
    published(&app, app.ledger.set_paused(&id, false).await?).await
}

pub async fn close(
    State(app): Shared,
    Path(id): Path<SaleId>,
    _: Json<NoFields>,
) -> Result<Response> {
    published(&app, app.ledger.close_sale(&id).await?).await
}

pub async fn audit(State(app): Shared, Path(id): Path<SaleId>) -> Result<Response> {
    ok(&crate::audit::audit(&app, &id).await?)
}
