//! What a call passes before its handler: the check of its key, and its route's bound.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::{body::Body, http::Method, middleware::Next, response::Response};
use doorbuster_shared::problem::{Code, Problem};
use http_body_util::BodyExt;

use super::bounds::{AdminBounds, Bound};
use super::route::Route;
use crate::http::app::App;
use crate::http::{answer::refuse, bearer, extract, listener::Peer, openapi::Access};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Admin,
    Shop,
}

/// What a route has declared about its calls.
#[derive(Clone, Copy)]
struct Policy {
    is_for_the_shop: bool,
    bound: Bound,
}

pub struct Guard {
    app: Arc<App>,
    bounds: AdminBounds,
    /// By the route's path, and then by its method.
    policies: HashMap<&'static str, HashMap<Method, Policy>>,
}

impl Guard {
    pub fn new(app: Arc<App>, routes: &[Route]) -> Self {
        let mut policies = HashMap::<_, HashMap<_, _>>::new();
        for route in routes {
            let policy = Policy {
                is_for_the_shop: route.operation.access == Access::Shop,
                bound: route.bound,
            };
            let by_method = policies.entry(route.operation.path).or_default();
            by_method.insert(route.operation.method.clone(), policy);
        }
        Self {
            app,
            bounds: AdminBounds::new(),
            policies,
        }
    }

    fn key_of(&self, request: &Request) -> Option<Key> {
        let sent = bearer(request.headers()).unwrap_or_default();
        let keys = &self.app.keys;
        let shop_keys = keys.shop.as_ref();
        if keys.admin.is_secret(sent) {
            Some(Key::Admin)
        } else if shop_keys.is_some_and(|keys| keys.is_secret(sent)) {
            Some(Key::Shop)
        } else {
            None
        }
    }

    /// A call that matches no route gets one too. The shop may then hear that the method is wrong
    /// for a path of its own, and nothing about any other path.
    fn policy_of(&self, request: &Request) -> Policy {
        let path = request.extensions().get::<MatchedPath>();
        let Some(by_method) = path.and_then(|path| self.policies.get(path.as_str())) else {
            return Policy {
                is_for_the_shop: false,
                bound: Bound::Others,
            };
        };
        // The router gives HEAD to the handler of GET.
        let method = match request.method() {
            &Method::HEAD => &Method::GET,
            method => method,
        };
        by_method.get(method).copied().unwrap_or_else(|| Policy {
            is_for_the_shop: by_method.values().any(|policy| policy.is_for_the_shop),
            bound: Bound::Others,
        })
    }

    async fn run_within(&self, bound: Bound, request: Request, next: Next) -> Response {
        let permit = match self.bounds.permit(bound) {
            Ok(permit) => permit,
            Err(busy) => {
                extract::drain(request).await;
                return refuse(&busy);
            }
        };
        let response = next.run(request).await;
        if bound != Bound::Exports {
            return response;
        }
        // An export does its work while its body is read, so the body has to own the permit.
        let keep_permit = move |frame| {
            let _held = &permit;
            frame
        };
        response.map(|body| Body::new(body.map_frame(keep_permit)))
    }
}

/// Refuses a call with no valid key as `unauthorized`, one that its key does not open as
/// `forbidden`, and one over its bound as `busy`, in that order. No handler has then run.
///
/// Logs every call that its key opens and that could change something.
pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let Some(key) = guard.key_of(&request) else {
        let detail = "send DOORBUSTER_ADMIN_KEY as Authorization: Bearer";
        return refuse(&Problem::new(Code::Unauthorized, detail));
    };
    Peer::trust(&request);
    let policy = guard.policy_of(&request);
    if key == Key::Shop && !policy.is_for_the_shop {
        let detail = "the shop's key opens only the order and event routes";
        return refuse(&Problem::new(Code::Forbidden, detail));
    }

    let method = request.method().clone();
    let path = request.uri().path().to_owned();
    let is_logged = !method.is_safe() && request.extensions().get::<MatchedPath>().is_some();
    let started = Instant::now();
    let response = guard.run_within(policy.bound, request, next).await;
    if is_logged {
        let key = if key == Key::Admin { "admin" } else { "shop" };
        let status = response.status().as_u16();
        let elapsed_ms = started.elapsed().as_millis() as u64;
        tracing::info!(%method, path, key, status, elapsed_ms, "admin call");
    }
    response
}
