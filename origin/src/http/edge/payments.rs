//! A winner's way to Stripe, and Stripe's reports.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use doorbuster_shared::checkout::STRIPE_SIGNATURE_HEADER;
use doorbuster_shared::ids::OrderId;
use serde_json::json;

use super::shopper::{Vouched, in_time, with_permit};
use crate::error::Result;
use crate::http::app::App;
use crate::http::extract::Path;

pub async fn open(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<OrderId>,
) -> Result<Response> {
    let page = app.payments.open(id, buyer);
    with_permit(&app, app.bounds.order_call(), page).await
}

/// It takes no permit: a forged one costs a hash, and Stripe sends few at once.
pub async fn report(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response> {
    let signature = headers.get(STRIPE_SIGNATURE_HEADER);
    let signature = signature.and_then(|it| it.to_str().ok());
    in_time(async {
        app.payments
            .take_report(signature.unwrap_or_default(), &body)
            .await?;
        Ok(json!({"received": true}))
    })
    .await
}
