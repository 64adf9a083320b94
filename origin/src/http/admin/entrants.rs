//! The admin routes for who takes part in a sale: entries, the waitlist, the proof, and blocked
//! buyers.

use std::sync::Arc;

use axum::{extract::State, response::Response};
use doorbuster_shared::blocked::{BlockRequest, BlockedCount};
use doorbuster_shared::{draw::ProofQuery, ids::SaleId, page::PageQuery};

use super::orders::EntryQuery;
use crate::error::Result;
use crate::http::answer::ok;
use crate::http::app::App;
use crate::http::extract::{Json, Path, Query};
use crate::services::Blocking;

type Shared = State<Arc<App>>;

pub async fn entries(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(query): Query<EntryQuery>,
) -> Result<Response> {
    ok(&app
        .entries
        .list(&id, query.buyer.as_ref(), &query.page())
        .await?)
}

pub async fn waitlist(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<PageQuery>,
) -> Result<Response> {
    ok(&app.entries.queue(&id, &page).await?)
}

pub async fn proof(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<ProofQuery>,
) -> Result<Response> {
    ok(&app.draws.proof_by_id(&id, &page).await?)
}

async fn set_blocked(
    app: &App,
    id: &SaleId,
    request: &BlockRequest,
    blocking: Blocking,
) -> Result<Response> {
    let count = app
        .sales
        .change_blocked(id, request.checked()?, blocking)
        .await?
        .blocked_count;
    ok(&BlockedCount { count })
}

pub async fn block(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<BlockRequest>,
) -> Result<Response> {
    set_blocked(&app, &id, &request, Blocking::Block).await
}

pub async fn unblock(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<BlockRequest>,
) -> Result<Response> {
    set_blocked(&app, &id, &request, Blocking::Unblock).await
}

pub async fn blocked(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<PageQuery>,
) -> Result<Response> {
    ok(&app.sales.blocked(&id, &page).await?)
}
