//! What a shopper has in a sale.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use doorbuster_shared::ids::SaleId;

use super::shopper::{Vouched, with_permit};
use crate::error::Result;
use crate::http::app::App;
use crate::http::extract::Path;

pub async fn show(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    let standing = app.standings.of(&sale, &buyer.id);
    with_permit(&app, app.standings.permit(), standing).await
}
