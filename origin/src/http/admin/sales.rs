//! The admin routes for sales.

use std::sync::Arc;

use axum::{extract::State, response::NoContent};
use doorbuster_shared::ids::{SaleId, Sku};
use doorbuster_shared::page::{PageQuery, SalePage};
use doorbuster_shared::problem::Code::{
    AlreadyExists, IdempotencyMismatch, NotEnoughStock, WrongState,
};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::{Audit, Sale};
use doorbuster_shared::sale_input::{ItemPut, NewSale, SalePatch, StockChange};

use super::bounds::Bound;
use super::route::{Route, Shared};
use crate::http::answer::{Created, Reply};
use crate::http::extract::{Idempotent, Json, NoBody, Path, Query};
use crate::{app::App, currency, error::Result, ledger::Changed};

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/admin/sales", create)
            .named("create_sale", "Creates a sale")
            .refuses(&[AlreadyExists, WrongState]),
        Route::get("/admin/sales", list).named("list_sales", "All sales, oldest first"),
        Route::get("/admin/sales/{sale}", show).named("get_sale", "A sale, from the ledger"),
        Route::patch("/admin/sales/{sale}", patch)
            .named("edit_sale", "Changes texts, times and limits")
            .refuses(&[WrongState]),
        Route::delete("/admin/sales/{sale}", delete)
            .named("delete_sale", "Deletes a test sale, or one with no orders")
            .refuses(&[WrongState]),
        Route::put("/admin/sales/{sale}/items/{sku}", put_item)
            .named("put_item", "Adds or corrects an item, before the start")
            .refuses(&[WrongState]),
        Route::delete("/admin/sales/{sale}/items/{sku}", delete_item)
            .named("delete_item", "Removes an item, before the start")
            .refuses(&[WrongState]),
        Route::post("/admin/sales/{sale}/stock", change_stock)
            .named("change_stock", "Adds units, or takes free ones away")
            .refuses(&[WrongState, NotEnoughStock, IdempotencyMismatch]),
        Route::post("/admin/sales/{sale}/pause", pause)
            .named("pause_sale", "Stops purchases for now")
            .within(Bound::Brakes)
            .refuses(&[WrongState]),
        Route::post("/admin/sales/{sale}/resume", resume)
            .named("resume_sale", "Ends a pause")
            .refuses(&[WrongState]),
        Route::post("/admin/sales/{sale}/close", close)
            .named("close_sale", "Ends the sale now, or a decided draw's queue")
            .within(Bound::Brakes)
            .refuses(&[WrongState]),
        Route::get("/admin/sales/{sale}/audit", audit).named(
            "audit_sale",
            "Recounts orders against counters, limits and the gate",
        ),
    ]
}

async fn published(app: &App, changed: Changed<()>) -> Result<Reply<Sale>> {
    let sale = changed.stored.sale.clone();
    app.publish(changed).await;
    Ok(Reply(sale))
}

async fn create(State(app): Shared, Json(sale): Json<NewSale>) -> Result<Created<Sale>> {
    let exponent = currency::exponent(&sale.currency)?;
    let (id, terms, items) = sale.into_parts(exponent)?;
    let drand = app.settings.drand.as_ref();
    let stored = app.ledger.create_sale(&id, &terms, &items, drand).await?;
    let changed = Changed {
        value: stored.sale.clone(),
        stored: Arc::new(stored),
    };
    Ok(Created(app.publish(changed).await))
}

async fn list(State(app): Shared, Query(page): Query<PageQuery>) -> Result<Reply<SalePage>> {
    app.ledger.sale_page(&page).await.map(Reply)
}

async fn show(State(app): Shared, Path(id): Path<SaleId>) -> Result<Reply<Sale>> {
    let stored = app.ledger.sale(&id).await?;
    Ok(Reply(stored.sale))
}

async fn patch(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(patch): Json<SalePatch>,
) -> Result<Reply<Sale>> {
    let changed = app.ledger.patch_sale(&id, &patch).await?;
    published(&app, changed).await
}

async fn delete(State(app): Shared, Path(id): Path<SaleId>) -> Result<NoContent> {
    let deleted = app.ledger.delete_sale(&id).await?;
    app.catalog.remove(&id);
    // If Redis is down, the keys expire by themselves.
    let _ = app.gate.remove_all(&deleted.stored).await;
    app.ledger.forget_buyers(deleted.stored.sale_no).await;
    Ok(NoContent)
}

/// The sku is new here, so one that cannot exist is invalid, where elsewhere it is not found.
async fn put_item(
    State(app): Shared,
    Path((id, sku)): Path<(SaleId, String)>,
    Json(item): Json<ItemPut>,
) -> Result<Reply<Sale>> {
    let sku = sku
        .parse()
        .map_err(|fault| Problem::invalid(format!("sku: {fault}")))?;
    let item = item.into_item(sku)?;
    let changed = app.ledger.put_item(&id, &item).await?;
    published(&app, changed).await
}

async fn delete_item(
    State(app): Shared,
    Path((id, sku)): Path<(SaleId, Sku)>,
) -> Result<Reply<Sale>> {
    let changed = app.ledger.delete_item(&id, &sku).await?;
    published(&app, changed).await
}

async fn change_stock(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Idempotent { key, body }: Idempotent<StockChange>,
) -> Result<Reply<Sale>> {
    let changed = app.ledger.change_stock(&id, &key, &body).await?;
    published(&app, changed).await
}

async fn pause(State(app): Shared, Path(id): Path<SaleId>, _: NoBody) -> Result<Reply<Sale>> {
    let changed = app.ledger.set_paused(&id, true).await?;
    published(&app, changed).await
}

async fn resume(State(app): Shared, Path(id): Path<SaleId>, _: NoBody) -> Result<Reply<Sale>> {
    let changed = app.ledger.set_paused(&id, false).await?;
    published(&app, changed).await
}

async fn close(State(app): Shared, Path(id): Path<SaleId>, _: NoBody) -> Result<Reply<Sale>> {
    let changed = app.ledger.close_sale(&id).await?;
    published(&app, changed).await
}

async fn audit(State(app): Shared, Path(id): Path<SaleId>) -> Result<Reply<Audit>> {
    crate::audit::audit(&app, &id).await.map(Reply)
}
