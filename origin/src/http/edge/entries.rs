//! A shopper's calls about their entries, and about a draw's proof.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use doorbuster_shared::draw::ProofQuery;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::page::PageQuery;
use doorbuster_shared::problem::Problem;

use super::shopper::{Vouched, if_room};
use crate::error::Result;
use crate::http::app::App;
use crate::http::extract::{Path, Query};

pub async fn leave(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    if_room(&app, app.entries.leave(&sale, &buyer.id)).await
}

pub async fn show(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    let latest = async {
        let entry = app.entries.latest(&sale, &buyer.id).await?;
        Ok(entry.ok_or_else(|| Problem::not_found("entry"))?)
    };
    if_room(&app, latest).await
}

pub async fn list(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Query(page): Query<PageQuery>,
) -> Result<Response> {
    if_room(&app, app.entries.of_buyer(&buyer.id, &page)).await
}

pub async fn proof(
    State(app): State<Arc<App>>,
    Path(id): Path<SaleId>,
    Query(page): Query<ProofQuery>,
) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    if_room(&app, app.draws.proof(&sale, &page)).await
}
