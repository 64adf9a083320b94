//! Extractors that refuse with the contract's errors, where axum's own would answer in plain text.

use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::{HeaderValue, request::Parts};
use doorbuster_shared::ids::IdempotencyKey;
use doorbuster_shared::input::{Invalid, NoFields, from_json, from_query};
use doorbuster_shared::{limits, problem::Problem};
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

const BODY_TIMEOUT: Duration = Duration::from_secs(20);
/// A client that is cut off in mid-body often never reads the answer, so this much is read and
/// thrown away.
const DRAIN_BYTES: usize = 16 * limits::ADMIN_BODY_BYTES;
/// How long a call that is refused unread may take to finish its body.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(250);

/// Throws the body away. Closing a connection with bytes unread resets it, and the client may then
/// lose the answer.
pub async fn drain(request: Request) {
    let mut body = request.into_body();
    let _ = tokio::time::timeout(DRAIN_TIMEOUT, async {
        while let Some(Ok(_)) = body.frame().await {}
    })
    .await;
}

pub struct Json<T>(pub T);
pub struct Query<T>(pub T);
/// An id that cannot exist is not found, like any other that does not.
pub struct Path<T>(pub T);
/// Takes an empty body or `{}`, and refuses any field.
pub struct NoBody;
/// A JSON body, and the `Idempotency-Key` under which it applies once.
pub struct Idempotent<T> {
    pub key: IdempotencyKey,
    pub body: T,
}

/// The same for a route that needs no key, and that only sometimes looks at one.
pub struct MayBeIdempotent<T> {
    pub key: Result<Option<IdempotencyKey>, Problem>,
    pub body: T,
}

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Json<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let mut body = request.into_body();
        let mut bytes = Vec::new();
        let mut length = 0;
        let read = async {
            while length <= DRAIN_BYTES
                && let Some(frame) = body.frame().await
            {
                let chunk = frame.ok()?.into_data().unwrap_or_default();
                length += chunk.len();
                if length <= limits::ADMIN_BODY_BYTES {
                    bytes.extend_from_slice(&chunk);
                }
            }
            Some(())
        };
        let is_whole = matches!(tokio::time::timeout(BODY_TIMEOUT, read).await, Ok(Some(())));
        if length > limits::ADMIN_BODY_BYTES {
            return Err(Problem::too_large(limits::ADMIN_BODY_BYTES).into());
        }
        if !is_whole {
            return Err(Problem::invalid("the body broke off, or took too long to arrive").into());
        }
        Ok(Self(from_json(&bytes)?))
    }
}

impl<S: Sync> FromRequest<S> for NoBody {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        Json::<NoFields>::from_request(request, state).await?;
        Ok(Self)
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Idempotent<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let MayBeIdempotent { key, body } = MayBeIdempotent::from_request(request, state).await?;
        let key = key?.ok_or_else(|| invalid_key("the header is required"))?;
        Ok(Self { key, body })
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for MayBeIdempotent<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let header = request.headers().get("idempotency-key");
        let key = header.map(idempotency_key).transpose();
        // The body is read before any refusal, for the reason that `drain` gives.
        let Json(body) = Json::from_request(request, state).await?;
        Ok(Self { key, body })
    }
}

fn idempotency_key(header: &HeaderValue) -> Result<IdempotencyKey, Problem> {
    let text = header.to_str().map_err(|_| invalid_key("must be ASCII"))?;
    text.parse().map_err(|Invalid(fault)| invalid_key(&fault))
}

fn invalid_key(fault: &str) -> Problem {
    Problem::invalid(format!("Idempotency-Key: {fault}"))
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Ok(Self(from_query(
            parts.uri.query().unwrap_or_default().as_bytes(),
        )?))
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        Ok(Self(
            path.map_err(|_| Problem::not_found("sale, order or item"))?
                .0,
        ))
    }
}
