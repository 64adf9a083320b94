//! The admin routes for who takes part in a sale: entries, the waitlist, the proof, and blocked or
//! erased buyers.

use axum::{extract::State, response::NoContent};
use doorbuster_shared::blocked::{BlockRequest, BlockedCount};
use doorbuster_shared::draw::{Proof, ProofQuery};
use doorbuster_shared::page::{BuyerPage, EntryPage, PageQuery};
use doorbuster_shared::problem::Code::WrongState;
use doorbuster_shared::{ids::SaleId, order::EraseRequest, values::PageSize};
use schemars::JsonSchema;
use serde::Deserialize;

use super::queries::EntryQuery;
use super::route::{EVERY_ROLE, Route, Shared};
use crate::http::answer::Reply;
use crate::http::extract::{Json, Path, Query};
use crate::model::{staff::Role, support::SearchText};
use crate::{error::Result, http::app::App, services::Blocking};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/sales/{sale}/entries", entries)
            .named("list_entries", "A sale's entries, in commit order")
            .also_for(&[Role::Support]),
        Route::get("/admin/sales/{sale}/waitlist", waitlist)
            .named(
                "list_waitlist",
                "Those who are waiting, the next in line first",
            )
            .also_for(&[Role::Support]),
        Route::get("/admin/sales/{sale}/proof", proof)
            .named("get_proof", "A page of a draw's proof")
            .also_for(EVERY_ROLE)
            .refuses(&[WrongState]),
        Route::post("/admin/sales/{sale}/block", block)
            .named("block_buyers", "Turns buyers away from the sale")
            .refuses(&[WrongState]),
        Route::post("/admin/sales/{sale}/unblock", unblock)
            .named("unblock_buyers", "Lets buyers take part again"),
        Route::get("/admin/sales/{sale}/blocked", blocked)
            .named("list_blocked_buyers", "The buyers that the sale turns away")
            .also_for(&[Role::Support]),
        Route::post("/admin/buyers/erase", erase)
            .named(
                "erase_buyer",
                "Removes a buyer's id, name, e-mail and addresses",
            )
            .also_for(&[Role::Support])
            .refuses(&[WrongState]),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BlockedQuery {
    /// A buyer's id, or an e-mail.
    buyer: Option<SearchText>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
    #[serde(default)]
    limit: PageSize,
}

async fn entries(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(query): Query<EntryQuery>,
) -> Result<Reply<EntryPage>> {
    let page = query.page();
    let buyers = app.buyers.matching(query.buyer).await?;
    app.entries
        .list(&id, buyers.as_deref(), &page)
        .await
        .map(Reply)
}

async fn waitlist(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<PageQuery>,
) -> Result<Reply<EntryPage>> {
    app.entries.queue(&id, &page).await.map(Reply)
}

async fn proof(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<ProofQuery>,
) -> Result<Reply<Proof>> {
    app.draws.proof_by_id(&id, &page).await.map(Reply)
}

async fn set_blocked(
    app: &App,
    id: &SaleId,
    request: &BlockRequest,
    blocking: Blocking,
) -> Result<Reply<BlockedCount>> {
    let named = app.buyers.named(request.checked()?).await?;
    // First, so that a failure here leaves nothing changed.
    let unknown = match blocking {
        Blocking::Block => Some(app.buyers.count_unknown(&named).await?),
        Blocking::Unblock => None,
    };
    let sale = app
        .sales
        .change_blocked(id, &named.concat(), blocking)
        .await?;
    let count = sale.blocked_count;
    Ok(Reply(BlockedCount { count, unknown }))
}

async fn block(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<BlockRequest>,
) -> Result<Reply<BlockedCount>> {
    set_blocked(&app, &id, &request, Blocking::Block).await
}

async fn unblock(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<BlockRequest>,
) -> Result<Reply<BlockedCount>> {
    set_blocked(&app, &id, &request, Blocking::Unblock).await
}

async fn blocked(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(query): Query<BlockedQuery>,
) -> Result<Reply<BuyerPage>> {
    let page = PageQuery {
        cursor: query.cursor,
        limit: query.limit,
    };
    let found = match &query.buyer {
        Some(text) => app.support.blocked(&app.buyers, &id, text, &page).await,
        None => app.sales.blocked(&id, &page).await,
    };
    found.map(Reply)
}

async fn erase(State(app): Shared, Json(request): Json<EraseRequest>) -> Result<NoContent> {
    app.buyers.erase(&request.buyer).await?;
    Ok(NoContent)
}
