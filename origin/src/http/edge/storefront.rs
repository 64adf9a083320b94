//! The edge's own calls, whose answers it keeps and shares among shoppers.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use axum::response::Response;
use doorbuster_shared::forward;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::Problem;

use super::mail::hear_look;
use super::shopper::if_room;
use crate::error::Result;
use crate::http::answer::ok;
use crate::http::app::App;
use crate::http::extract::Path;

pub async fn index(State(app): State<Arc<App>>, headers: HeaderMap) -> Result<Response> {
    hear_look(&app, &headers);
    ok(&app.storefront.index())
}

pub async fn listing(State(app): State<Arc<App>>, uri: Uri) -> Result<Response> {
    let path = uri.path_and_query();
    if path.is_some_and(|path| path == forward::LIGHT_LISTING_PATH) {
        ok(&app.storefront.light_listing())
    } else {
        ok(&app.storefront.listing())
    }
}

pub async fn snapshot(
    State(app): State<Arc<App>>,
    Path(id): Path<SaleId>,
    headers: HeaderMap,
) -> Result<Response> {
    let report = |name| headers.get(name).and_then(|report| report.to_str().ok());
    let audience = report(forward::AUDIENCE_HEADER);
    let census = report(forward::CENSUS_HEADER);
    ok(&app.storefront.snapshot(&id, audience, census).await?)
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
