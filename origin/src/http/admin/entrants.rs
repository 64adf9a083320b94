//! The admin routes for who takes part in a sale: entries, the waitlist, the proof, and blocked
//! buyers.

use std::sync::Arc;

use axum::{extract::State, response::Response};
use doorbuster_shared::blocked::{BlockRequest, BlockedCount};
use doorbuster_shared::{draw::ProofQuery, ids::SaleId, page::PageQuery};

use super::orders::EntryQuery;
use crate::http::answer::ok;
use crate::http::extract::{Json, Path, Query};
use crate::{app::App, error::Result};

type Shared = State<Arc<App>>;

pub async fn entries(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(query): Query<EntryQuery>,
) -> Result<Response> {
    ok(&app
        .ledger
        .entries(&id, query.buyer.as_ref(), &query.page())
        .await?)
}

pub async fn waitlist(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<PageQuery>,
) -> Result<Response> {
    ok(&app.ledger.waitlist(&id, &page).await?)
}

pub async fn proof(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<ProofQuery>,
) -> Result<Response> {
    ok(&app
        .ledger
        .proof(app.ledger.sale_no(&id).await?, &page)
        .await?)
}

async fn set_blocked(
    app: &App,
    id: &SaleId,
    request: &BlockRequest,
    is_blocked: bool,
) -> Result<Response> {
    let changed = app
        .ledger
        .set_blocked(id, request.checked()?, is_blocked)
        .await?;
    let sale_no = changed.stored.sale_no;
    let count = changed.stored.sale.blocked_count;
    app.publish(changed).await;
    if !is_blocked {
        app.ledger.forget_buyers(sale_no).await;
    }
    ok(&BlockedCount { count })
}

pub async fn block(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<BlockRequest>,
) -> Result<Response> {
    set_blocked(&app, &id, &request, true).await
}

pub async fn unblock(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(request): Json<BlockRequest>,
) -> Result<Response> {
    set_blocked(&app, &id, &request, false).await
}

pub async fn blocked(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<PageQuery>,
) -> Result<Response> {
    ok(&app.ledger.blocked_buyers(&id, &page).await?)
}
