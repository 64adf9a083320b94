//! A route of the admin listener, declared once for the router, the guard and OpenAPI.

use std::sync::Arc;

use axum::routing::{self, MethodRouter};
use axum::{extract::State, handler::Handler, http::Method};
use doorbuster_shared::problem::Code;

use super::bounds::Bound;
use super::signature::Signature;
use crate::http::app::App;
use crate::http::openapi::{Access, Operation};
use crate::model::staff::Role;

/// A handler's first argument.
pub type Shared = State<Arc<App>>;

/// With the owner and managers, all the staff. Only for a route that shows no personal data.
pub const EVERY_ROLE: &[Role] = &[Role::Support, Role::Warehouse, Role::Viewer];

/// Unless it says otherwise, a route is for the owner and managers, counts against
/// [`Bound::Others`], and is put in the activity list when it may have changed something. Its
/// query, body and answer are those in its handler's signature.
pub struct Route {
    pub operation: Operation,
    pub bound: Bound,
    pub is_recorded: bool,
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
                is_recorded: !Method::$method.is_safe(),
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
        match access {
            Access::Shop => self.operation.roles.push(Role::Shop),
            Access::Admin => {}
            Access::Public | Access::Buyer | Access::Probe => self.operation.roles.clear(),
        }
        self
    }

    pub fn also_for(mut self, roles: &[Role]) -> Self {
        self.operation.roles.extend(roles);
        self
    }

    pub fn only_for_the_owner(mut self) -> Self {
        self.operation.roles = vec![Role::Owner];
        self
    }

    /// For a route that changes nothing, or whose transaction writes to the activity list itself.
    pub fn unrecorded(mut self) -> Self {
        self.is_recorded = false;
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
