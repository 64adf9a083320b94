//! The admin routes for the search and a buyer's page.

use axum::extract::State;
use doorbuster_shared::problem::Code::NotFound;
use schemars::JsonSchema;
use serde::Deserialize;

use super::route::{Route, Shared};
use crate::error::Result;
use crate::http::answer::Reply;
use crate::http::extract::Query;
use crate::model::staff::Role;
use crate::model::support::{BuyerRecord, SearchResults, SearchText};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/admin/search", search)
            .named("search", "Finds orders and buyers, in all sales")
            .also_for(&[Role::Support, Role::Warehouse]),
        Route::get("/admin/buyer", buyer)
            .named(
                "get_buyer",
                "A buyer's orders, entries, blocks and mails, and why each is as it is",
            )
            .also_for(&[Role::Support])
            .refuses(&[NotFound]),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchQuery {
    /// An order's id, its last 12 digits or its page's address, a buyer's id, an e-mail, a payment
    /// id, or the shop's reference.
    q: SearchText,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BuyerQuery {
    /// A buyer's id, or an e-mail that only one buyer has.
    id: SearchText,
}

async fn search(
    State(app): Shared,
    Query(query): Query<SearchQuery>,
) -> Result<Reply<SearchResults>> {
    app.support.search(&app.buyers, &query.q).await.map(Reply)
}

async fn buyer(State(app): Shared, Query(query): Query<BuyerQuery>) -> Result<Reply<BuyerRecord>> {
    let record = app.support.buyer(&app.buyers, &app.entries, &query.id);
    record.await.map(Reply)
}
