//! A buyer's own orders.

use doorbuster_shared::{ids::OrderId, order::Order, problem::Problem};

use super::forwarding;
use crate::platform::{call::Call, host};
use crate::rules::reply::Reply;

/// `GET /api/orders`
pub async fn list(call: &Call<'_>) -> Result<Reply, Problem> {
    forwarding::list(call, "/orders").await
}

/// `GET /api/orders/{id}`
pub async fn show(call: &Call<'_>, id: OrderId, body: &[u8]) -> Result<Reply, Problem> {
    forwarding::one(call, &format!("/orders/{id}"), body).await
}

/// `POST /api/orders/{id}/cancel`. The units are free again, so the sale's snapshot is refreshed
/// early.
pub async fn cancel(call: &Call<'_>, id: OrderId, body: &[u8]) -> Result<Reply, Problem> {
    let reply = forwarding::one(call, &format!("/orders/{id}/cancel"), body).await?;
    if let Ok(order) = serde_json::from_str::<Order>(reply.text()) {
        let cause = format!("cancel {id}");
        let store = &call.isolate.store;
        store.hasten_refresh(&order.sale, &cause, host::now());
    }
    Ok(reply)
}
