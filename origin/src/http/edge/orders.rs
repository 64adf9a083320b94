//! A shopper's calls about their orders.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use doorbuster_shared::ids::OrderId;
use doorbuster_shared::order_state::Action;
use doorbuster_shared::page::PageQuery;

use super::shopper::{Vouched, if_room, with_permit};
use crate::error::Result;
use crate::http::app::App;
use crate::http::extract::{Path, Query};
use crate::model::{OrderChange, OrderRequest};

pub async fn list(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Query(page): Query<PageQuery>,
) -> Result<Response> {
    if_room(&app, app.orders.of_buyer(&buyer.id, &page)).await
}

pub async fn show(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<OrderId>,
) -> Result<Response> {
    let order = async {
        let order = app.orders.show(id, Some(&buyer.id)).await?;
        app.payments.hasten(&order).await;
        Ok(order)
    };
    with_permit(&app, app.bounds.order_call(), order).await
}

pub async fn cancel(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<OrderId>,
) -> Result<Response> {
    let request = OrderRequest {
        id,
        owner: Some(buyer.id),
        actor: None,
        change: OrderChange::Act(Action::CancelByBuyer),
    };
    if_room(&app, app.orders.change(request)).await
}
