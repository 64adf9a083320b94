//! What a shopper's calls share: who is calling, and the bounds on all but purchases and entries.

use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::{HeaderMap, request::Parts};
use axum::response::Response;
use doorbuster_shared::forward::{self, BUYER_HEADER};
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::problem::Problem;
use serde::Serialize;
use tokio::sync::SemaphorePermit;

use crate::error::{Error, Result};
use crate::http::answer::ok;
use crate::http::app::App;

/// Answered within this, a slow ledger is not taken by the edge for a dead origin.
const CALL_TIMEOUT: Duration = Duration::from_secs(1);

/// The buyer whom the edge vouches for.
pub struct Vouched(pub Buyer);

impl<S: Sync> FromRequestParts<S> for Vouched {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Self::by(&parts.headers)
    }
}

impl Vouched {
    pub fn by(headers: &HeaderMap) -> Result<Self> {
        let header = headers.get(BUYER_HEADER);
        match header.and_then(|value| forward::decode_buyer(value.as_bytes())) {
            Some(buyer) => Ok(Self(buyer)),
            None => {
                Err(Problem::invalid(format!("{BUYER_HEADER}: is missing or malformed")).into())
            }
        }
    }
}

/// Answers with what the call gives, unless purchases need the room.
pub async fn if_room(
    app: &App,
    call: impl Future<Output = Result<impl Serialize>>,
) -> Result<Response> {
    with_permit(app, app.bounds.read(), call).await
}

pub async fn with_permit(
    app: &App,
    permit: Result<SemaphorePermit<'_>, Problem>,
    call: impl Future<Output = Result<impl Serialize>>,
) -> Result<Response> {
    if permit.is_err() {
        app.metrics.shed_reads.inc();
    }
    let _permit = permit?;
    in_time(call).await
}

pub async fn in_time(call: impl Future<Output = Result<impl Serialize>>) -> Result<Response> {
    match tokio::time::timeout(CALL_TIMEOUT, call).await {
        Ok(value) => ok(&value?),
        Err(_) => Err(Error::LedgerTimeout),
    }
}
