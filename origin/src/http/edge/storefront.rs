//! The edge's own calls, whose answers it keeps and shares among shoppers.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::Problem;

use super::shopper::if_room;
use crate::error::Result;
use crate::http::answer::ok;
use crate::http::app::App;
use crate::http::extract::Path;

pub async fn index(State(app): State<Arc<App>>) -> Result<Response> {
    ok(&app.storefront.index())
}

pub async fn listing(State(app): State<Arc<App>>) -> Result<Response> {
    ok(&app.storefront.listing())
}

pub async fn snapshot(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    ok(&app.storefront.snapshot(&id).await?)
}

pub async fn block_list(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    if_room(&app, app.storefront.block_list(&sale)).await
}

pub async fn winners(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    if !sale.stored().sale.terms.show_winners {
        return Err(Problem::not_found("winners board").into());
    }
    if_room(&app, app.storefront.winners(&sale)).await
}
