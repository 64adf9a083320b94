//! The admin listener. Each file of routes declares them at its top, and the router, the guard and
//! the OpenAPI document are all made from those declarations.

mod activity;
mod bounds;
mod caller;
mod checklist;
mod download;
mod entrants;
mod events;
mod exports;
mod fulfilment;
mod guard;
mod imports;
mod items;
mod mails;
mod monitoring;
mod orders;
mod previews;
mod queries;
mod references;
mod reports;
mod route;
mod sales;
mod signature;
mod staff;
mod support;

use std::sync::{Arc, LazyLock};

use axum::{Router, middleware};

use super::answer::{self, Reply};
use super::app::App;
use super::openapi::{self, Access, Document};
use crate::model::staff::Role;
pub use bounds::MAX_CALLS;
use guard::Guard;
use route::{EVERY_ROLE, Route};

fn routes() -> Vec<Route> {
    let document = Route::get("/openapi.json", async || Reply(openapi_document()));
    let mut routes = vec![
        document
            .named("openapi", "This document")
            .also_for(EVERY_ROLE),
    ];
    routes.extend(sales::routes());
    routes.extend(items::routes());
    routes.extend(entrants::routes());
    routes.extend(orders::routes());
    routes.extend(exports::routes());
    routes.extend(imports::routes());
    routes.extend(events::routes());
    routes.extend(mails::routes());
    routes.extend(reports::routes());
    routes.extend(support::routes());
    routes.extend(references::routes());
    routes.extend(previews::routes());
    routes.extend(checklist::routes());
    routes.extend(fulfilment::routes());
    routes.extend(staff::routes());
    routes.extend(monitoring::routes());
    routes
}

pub fn router(app: &Arc<App>) -> Router {
    let is_probe = |route: &Route| route.operation.access == Access::Probe;
    let (probes, guarded): (Vec<_>, Vec<_>) = routes().into_iter().partition(is_probe);
    let guard = Arc::new(Guard::new(app.clone(), &guarded));
    router_of(guarded)
        .fallback(answer::no_such_route)
        .layer(middleware::from_fn_with_state(guard, guard::admit))
        .merge(router_of(probes))
        .with_state(app.clone())
}

fn router_of(routes: Vec<Route>) -> Router<Arc<App>> {
    let mut router = Router::new();
    for route in routes {
        router = router.route(route.operation.path, route.handler);
    }
    router.method_not_allowed_fallback(answer::wrong_method)
}

/// The ids of the routes that a key with this role opens.
fn operations_open_to(role: Role) -> Vec<&'static str> {
    let operations = routes().into_iter().map(|route| route.operation);
    let open = operations.filter(|operation| operation.roles.contains(&role));
    open.map(|operation| operation.id).collect()
}

/// What `GET /openapi.json` answers. It depends on no setting and no store.
pub fn openapi_document() -> &'static Document {
    static DOCUMENT: LazyLock<Document> = LazyLock::new(|| {
        let operations = routes().into_iter().map(|route| route.operation);
        openapi::document(operations)
    });
    &DOCUMENT
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_route_has_an_id_of_its_own() {
        let mut ids = HashSet::new();
        for Route { operation, .. } in routes() {
            assert!(!operation.id.is_empty(), "{} has none", operation.path);
            assert!(ids.insert(operation.id), "{} is taken", operation.id);
        }
    }
}
