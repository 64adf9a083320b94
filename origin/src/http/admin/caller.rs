//! Tells a handler who is calling.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use doorbuster_shared::problem::{Code, Problem};

use super::signature::Described;
use crate::error::{Error, Result};
use crate::model::staff::Actor;

/// The owner of the key that the guard has accepted.
#[derive(Clone)]
pub struct Caller(pub Actor);

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let unguarded = || Problem::new(Code::Internal, "the route has no guard").into();
        parts.extensions.remove::<Self>().ok_or_else(unguarded)
    }
}

impl Described for Caller {}
