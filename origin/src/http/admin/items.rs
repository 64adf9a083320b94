//! The admin route that adds and changes many of a sale's items at once.

use axum::extract::State;
use doorbuster_shared::problem::Code::{AlreadyExists, WrongState};
use doorbuster_shared::product::revision::ItemRevision;
use doorbuster_shared::{ids::SaleId, sale::Sale};

use super::route::{Route, Shared};
use crate::error::Result;
use crate::http::answer::Reply;
use crate::http::extract::{Json, Path};
use crate::services::ItemChange;

pub fn routes() -> Vec<Route> {
    vec![
        Route::patch("/admin/sales/{sale}/items", revise)
            .named(
                "revise_items",
                "Adds products and items, and changes prices and stock, before the start",
            )
            .refuses(&[AlreadyExists, WrongState]),
    ]
}

async fn revise(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Json(revision): Json<ItemRevision>,
) -> Result<Reply<Sale>> {
    let request = ItemChange::Revise(&revision);
    app.sales.change_items(&id, request).await.map(Reply)
}
