//! The admin route for a sale's preview.

use axum::extract::State;
use doorbuster_shared::ids::SaleId;
use schemars::JsonSchema;
use serde::Serialize;

use super::route::{EVERY_ROLE, Route, Shared};
use crate::error::Result;
use crate::http::answer::Reply;
use crate::http::extract::Path;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/sales/{sale}/preview", show)
            .named("get_preview", "The address of the shopper's page")
            .also_for(EVERY_ROLE),
    ]
}

/// Where a sale's page is. A draft's address is secret: anyone who has it can see the page, until
/// the sale is published or deleted.
#[derive(Serialize, JsonSchema)]
struct SalePreview {
    /// On the edge.
    path: String,
    /// Null if the origin has not been told the edge's address.
    url: Option<String>,
}

async fn show(State(app): Shared, Path(id): Path<SaleId>) -> Result<Reply<SalePreview>> {
    let path = format!("/sales/{}", app.storefront.page_id(&id).await?);
    let site = app.edge_url.as_deref();
    let url = site.map(|site| format!("{}{path}", site.trim_end_matches('/')));
    Ok(Reply(SalePreview { path, url }))
}
