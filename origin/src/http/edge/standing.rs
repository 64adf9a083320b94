//! What a shopper has in a sale, and the roster by which the edge knows who has anything.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::standing::roster::PartName;

use super::shopper::{Vouched, in_time, with_permit};
use crate::error::Result;
use crate::http::app::App;
use crate::http::extract::{Path, Query};

pub async fn show(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    let standing = app.standings.of(&sale, &buyer.id);
    with_permit(&app, app.standings.permit(), standing).await
}

/// It is never shed, as a snapshot is not: without it a winner could not find their order.
pub async fn roster(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    in_time(app.rosters.roster(&id)).await
}

pub async fn part(
    State(app): State<Arc<App>>,
    Path(id): Path<SaleId>,
    Query(name): Query<PartName>,
) -> Result<Response> {
    in_time(app.rosters.part(&id, name)).await
}
