//! The admin routes for sales.

use axum::{extract::State, response::NoContent};
use doorbuster_shared::ids::{ProductId, SaleId, Sku};
use doorbuster_shared::page::{PageQuery, SalePage};
use doorbuster_shared::problem::Code::{
    AlreadyExists, IdempotencyMismatch, NotEnoughStock, WrongState,
};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::room::wire::RoomStatus;
use doorbuster_shared::sale::{Audit, Sale};
use doorbuster_shared::sale_input::{
    ItemPatch, ItemPut, NewSale, ProductPatch, SaleCopy, SalePatch, StockChange,
};

use super::activity::{About, Recorded};
use super::bounds::Bound;
use super::route::{EVERY_ROLE, Route, Shared};
use crate::error::Result;
use crate::http::answer::{Created, Reply};
use crate::http::extract::{Idempotent, Json, NoBody, Path, Query};
use crate::services::{ItemChange, SaleChange};

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/admin/sales", create)
            .named("create_sale", "Creates a sale")
            .refuses(&[AlreadyExists, WrongState]),
        Route::get("/admin/sales", list)
            .named("list_sales", "All sales, oldest first")
            .also_for(EVERY_ROLE),
        Route::get("/admin/sales/{sale}", show)
            .named("get_sale", "A sale, from the ledger")
            .also_for(EVERY_ROLE),
        Route::patch("/admin/sales/{sale}", patch)
            .named("edit_sale", "Changes texts, times, limits and products")
            .refuses(&[WrongState]),
        Route::delete("/admin/sales/{sale}", delete)
            .named("delete_sale", "Deletes a test sale, or one with no orders")
            .refuses(&[WrongState]),
        Route::post("/admin/sales/{sale}/copy", copy)
            .named(
                "copy_sale",
                "Creates a sale with the terms and items of this one",
            )
            .refuses(&[AlreadyExists, WrongState]),
        Route::patch("/admin/sales/{sale}/products/{product}", patch_product)
            .named(
                "edit_product",
                "Changes a product's texts, pictures and limit",
            )
            .refuses(&[WrongState]),
        Route::patch("/admin/sales/{sale}/items/{sku}", patch_item)
            .named("edit_item", "Corrects an item's name, picture and options"),
        Route::put("/admin/sales/{sale}/items/{sku}", put_item)
            .named("put_item", "Adds or replaces an item, before the start")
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
        Route::get("/admin/sales/{sale}/room", room)
            .named("get_room", "How a waiting room's line stands")
            .also_for(EVERY_ROLE),
        Route::get("/admin/sales/{sale}/audit", audit)
            .named(
                "audit_sale",
                "Recounts orders against counters, limits and the gate",
            )
            .also_for(EVERY_ROLE),
    ]
}

async fn create(State(app): Shared, Json(sale): Json<NewSale>) -> Result<Recorded<Created<Sale>>> {
    let sale = app.sales.create(sale).await?;
    let about = About {
        sale: Some(sale.id.clone()),
        subject: None,
    };
    Ok(Recorded(about, Created(sale)))
}

async fn list(State(app): Shared, Query(page): Query<PageQuery>) -> Result<Reply<SalePage>> {
    app.sales.list(&page).await.map(Reply)
}

async fn show(State(app): Shared, Path(id): Path<SaleId>) -> Result<Reply<Sale>> {
    app.sales.show(&id).await.map(Reply)
}

async fn patch(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(patch): Json<SalePatch>,
) -> Result<Reply<Sale>> {
    let request = SaleChange::Patch(&patch);
    app.sales.change(&id, request).await.map(Reply)
}

async fn delete(State(app): Shared, Path(id): Path<SaleId>) -> Result<NoContent> {
    app.sales.delete(&id).await?;
    Ok(NoContent)
}

async fn copy(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<SaleCopy>,
) -> Result<Recorded<Created<Sale>>> {
    let sale = app.sales.copy(&id, request).await?;
    let about = About {
        sale: Some(sale.id.clone()),
        ..About::subject(&id)
    };
    Ok(Recorded(about, Created(sale)))
}

async fn patch_product(
    State(app): Shared,
    Path((id, product)): Path<(SaleId, ProductId)>,
    Json(patch): Json<ProductPatch>,
) -> Result<Reply<Sale>> {
    let request = SaleChange::PatchProduct(&product, &patch);
    app.sales.change(&id, request).await.map(Reply)
}

async fn patch_item(
    State(app): Shared,
    Path((id, sku)): Path<(SaleId, Sku)>,
    Json(patch): Json<ItemPatch>,
) -> Result<Reply<Sale>> {
    let request = ItemChange::Correct(&sku, &patch);
    app.sales.change_items(&id, request).await.map(Reply)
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
    let request = ItemChange::Put(&sku, &item);
    app.sales.change_items(&id, request).await.map(Reply)
}

async fn delete_item(
    State(app): Shared,
    Path((id, sku)): Path<(SaleId, Sku)>,
) -> Result<Reply<Sale>> {
    let request = ItemChange::Remove(&sku);
    app.sales.change_items(&id, request).await.map(Reply)
}

async fn change_stock(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Idempotent { key, body }: Idempotent<StockChange>,
) -> Result<Reply<Sale>> {
    app.sales.restock(&id, &key, &body).await.map(Reply)
}

async fn pause(State(app): Shared, Path(id): Path<SaleId>, _: NoBody) -> Result<Reply<Sale>> {
    app.sales.change(&id, SaleChange::Pause).await.map(Reply)
}

async fn resume(State(app): Shared, Path(id): Path<SaleId>, _: NoBody) -> Result<Reply<Sale>> {
    app.sales.change(&id, SaleChange::Resume).await.map(Reply)
}

async fn close(State(app): Shared, Path(id): Path<SaleId>, _: NoBody) -> Result<Reply<Sale>> {
    app.sales.change(&id, SaleChange::Close).await.map(Reply)
}

async fn room(State(app): Shared, Path(id): Path<SaleId>) -> Result<Reply<RoomStatus>> {
    app.rooms.status(&id).await.map(Reply)
}

async fn audit(State(app): Shared, Path(id): Path<SaleId>) -> Result<Reply<Audit>> {
    app.auditor.audit(&id).await.map(Reply)
}
