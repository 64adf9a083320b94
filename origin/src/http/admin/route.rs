//! A route of the admin listener, declared once for the router, the guard and OpenAPI.

use std::sync::Arc;

use axum::routing::{self, MethodRouter};
use axum::{extract::State, handler::Handler, http::Method};
use doorbuster_shared::problem::Code;

use super::bounds::Bound;
use super::signature::Signature;
use crate::http::app::App;
use crate::http::openapi::{Access, Operation};

/// A handler's first argument.
pub type Shared = State<Arc<App>>;

/// Unless it says otherwise, a route needs the admin key and counts against [`Bound::Others`]. Its
/// query, body and answer are those in its handler's signature.
pub struct Route {
    pub operation: Operation,
    pub bound: Bound,
    pub handler: MethodRouter<Arc<App>>,
}

macro_rules! constructors {
    ($($name:ident: $method:ident),*) => {$(
        pub fn $name<H, Extractors: 'static, Arguments>(path: &'static str, handler: H) -> Self
        where
            H: Handler<Extractors, Arc<App>> + Signature<Arguments>,
        {
            let operation = Operation::new(Method::$method, path, Access::Admin);
            Self {
                operation: H::describe(operation),
                bound: Bound::Others,
                handler: routing::$name(handler),
            }
        }
    )*};
}

impl Route {
    constructors!(get: GET, post: POST, put: PUT, patch: PATCH, delete: DELETE);

    /// See [`Operation::named`].
    pub fn named(mut self, id: &'static str, summary: &'static str) -> Self {
        self.operation = self.operation.named(id, summary);
        self
    }

    pub fn open_to(mut self, access: Access) -> Self {
        self.operation.access = access;
        self
    }

    pub fn within(mut self, bound: Bound) -> Self {
        self.bound = bound;
        self
    }

    /// See [`Operation::refuses`].
    pub fn refuses(mut self, codes: &[Code]) -> Self {
        self.operation = self.operation.refuses(codes);
        self
    }
}
