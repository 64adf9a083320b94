//! The admin routes for who takes part in a sale: entries, the waitlist, the proof, and blocked or
//! erased buyers.

use axum::{extract::State, response::NoContent};
use doorbuster_shared::blocked::{BlockRequest, BlockedCount};
use doorbuster_shared::draw::{Proof, ProofQuery};
use doorbuster_shared::page::{BuyerPage, EntryPage, PageQuery};
use doorbuster_shared::problem::Code::WrongState;
use doorbuster_shared::{ids::SaleId, order::EraseRequest};

use super::queries::EntryQuery;
use super::route::{Route, Shared};
use crate::http::answer::Reply;
use crate::http::extract::{Json, Path, Query};
use crate::{app::App, error::Result};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/sales/{sale}/entries", entries)
            .named("list_entries", "A sale's entries, in commit order"),
        Route::get("/admin/sales/{sale}/waitlist", waitlist).named(
            "list_waitlist",
            "Those who are waiting, the next in line first",
        ),
        Route::get("/admin/sales/{sale}/proof", proof)
            .named("get_proof", "A page of a draw's proof")
            .refuses(&[WrongState]),
        Route::post("/admin/sales/{sale}/block", block)
            .named("block_buyers", "Turns buyers away from the sale")
            .refuses(&[WrongState]),
        Route::post("/admin/sales/{sale}/unblock", unblock)
            .named("unblock_buyers", "Lets buyers take part again"),
        Route::get("/admin/sales/{sale}/blocked", blocked)
            .named("list_blocked_buyers", "The buyers that the sale turns away"),
        Route::post("/admin/buyers/erase", erase)
            .named("erase_buyer", "Removes a buyer's id and name")
            .refuses(&[WrongState]),
    ]
}

async fn entries(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(query): Query<EntryQuery>,
) -> Result<Reply<EntryPage>> {
    let buyer = query.buyer.as_ref();
    let page = query.page();
    app.ledger.entries(&id, buyer, &page).await.map(Reply)
}

async fn waitlist(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<PageQuery>,
) -> Result<Reply<EntryPage>> {
    app.ledger.waitlist(&id, &page).await.map(Reply)
}

async fn proof(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<ProofQuery>,
) -> Result<Reply<Proof>> {
    let sale_no = app.ledger.sale_no(&id).await?;
    app.ledger.proof(sale_no, &page).await.map(Reply)
}

async fn set_blocked(
    app: &App,
    id: &SaleId,
    request: &BlockRequest,
    is_blocked: bool,
) -> Result<BlockedCount> {
    let buyers = request.checked()?;
    let changed = app.ledger.set_blocked(id, buyers, is_blocked).await?;
    let sale_no = changed.stored.sale_no;
    let count = changed.stored.sale.blocked_count;
    app.publish(changed).await;
    if !is_blocked {
        app.ledger.forget_buyers(sale_no).await;
    }
    Ok(BlockedCount { count })
}

async fn block(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<BlockRequest>,
) -> Result<Reply<BlockedCount>> {
    set_blocked(&app, &id, &request, true).await.map(Reply)
}

async fn unblock(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<BlockRequest>,
) -> Result<Reply<BlockedCount>> {
    set_blocked(&app, &id, &request, false).await.map(Reply)
}

async fn blocked(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<PageQuery>,
) -> Result<Reply<BuyerPage>> {
    app.ledger.blocked_buyers(&id, &page).await.map(Reply)
}

async fn erase(State(app): Shared, Json(request): Json<EraseRequest>) -> Result<NoContent> {
    app.ledger.erase_buyer(&request.buyer).await?;
    Ok(NoContent)
}
