//! What a call passes before its handler: the check of its key and role, and its route's bound.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::response::{IntoResponse, Response};
use axum::{body::Body, http::Method, middleware::Next};
use doorbuster_shared::problem::{Code, Problem};
use http_body_util::BodyExt;
use tokio::sync::OwnedSemaphorePermit;

use super::activity;
use super::bounds::{AdminBounds, Bound};
use super::caller::Caller;
use super::route::Route;
use crate::error::{Error, Result};
use crate::http::app::App;
use crate::http::{answer::refuse, bearer, extract, listener::Peer};
use crate::model::staff::{Actor, Role};

/// What a route has declared about its calls.
struct Policy {
    roles: Vec<Role>,
    bound: Bound,
    /// Its name in the activity list, if the guard is to put it there.
    action: Option<&'static str>,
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
                roles: route.operation.roles.clone(),
                bound: route.bound,
                action: route.is_recorded.then_some(route.operation.id),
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

    async fn identify(&self, key: &[u8]) -> Result<Actor> {
        let keys = &self.app.keys;
        if keys.admin.is_secret(key) {
            return Ok(Actor::unnamed(Role::Owner));
        }
        if keys.shop.as_ref().is_some_and(|keys| keys.is_secret(key)) {
            return Ok(Actor::unnamed(Role::Shop));
        }
        let detail = "send DOORBUSTER_ADMIN_KEY, or a staff key, as Authorization: Bearer";
        let member = self.app.staff.identify(key).await?;
        Ok(member.ok_or_else(|| Problem::new(Code::Unauthorized, detail))?)
    }

    /// `None` for a call that matches no route. A role may hear that the method is wrong for a path
    /// of its own, and the shop hears nothing about any other path.
    fn policy_for(&self, role: Role, request: &Request) -> Result<Option<&Policy>, Problem> {
        let path = request.extensions().get::<MatchedPath>();
        let by_method = path.and_then(|path| self.policies.get(path.as_str()));
        // The router gives HEAD to the handler of GET.
        let method = match request.method() {
            &Method::HEAD => &Method::GET,
            method => method,
        };
        let policy = by_method.and_then(|policies| policies.get(method));
        let opens = |policy: &Policy| policy.roles.contains(&role);
        let is_allowed = match (policy, by_method) {
            (Some(policy), _) => opens(policy),
            (None, Some(policies)) => policies.values().any(opens),
            (None, None) => role != Role::Shop,
        };
        if is_allowed {
            return Ok(policy);
        }
        let detail = match role {
            Role::Shop => "the shop's key opens only the order and event routes".to_owned(),
            role => format!("a key with the role {role} may not do this"),
        };
        Err(Problem::new(Code::Forbidden, detail))
    }

    async fn run(
        &self,
        actor: Actor,
        policy: Option<&Policy>,
        mut request: Request,
        next: Next,
    ) -> Response {
        let bound = policy.map_or(Bound::Others, |policy| policy.bound);
        let permit = match self.bounds.permit(bound) {
            Ok(permit) => permit,
            Err(busy) => return turn_away(request, busy.into()).await,
        };
        request.extensions_mut().insert(Caller(actor.clone()));
        if let Some(action) = policy.and_then(|policy| policy.action) {
            let call = activity::run_and_record(self.app.clone(), actor, action, request, next);
            return to_its_end(permit, call).await;
        }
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

/// Runs the call as a task of its own, so that hanging up does not get a change past the activity
/// list.
async fn to_its_end(
    permit: OwnedSemaphorePermit,
    call: impl Future<Output = Response> + Send + 'static,
) -> Response {
    let task = tokio::spawn(async move {
        let _held = permit;
        call.await
    });
    let failed = |_| refuse(&Problem::new(Code::Internal, "the origin failed"));
    task.await.unwrap_or_else(failed)
}

async fn turn_away(request: Request, error: Error) -> Response {
    extract::drain(request).await;
    error.into_response()
}

/// Refuses a call with no valid key as `unauthorized`, one outside its key's role as `forbidden`,
/// and one over its bound as `busy`, in that order. No handler has then run.
///
/// Logs every call that its key opens and that could change something.
pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let key = bearer(request.headers()).unwrap_or_default();
    let actor = match guard.identify(key).await {
        Ok(actor) => actor,
        Err(error) => return error.into_response(),
    };
    Peer::trust(&request);
    let policy = match guard.policy_for(actor.role, &request) {
        Ok(policy) => policy,
        Err(forbidden) => return turn_away(request, forbidden.into()).await,
    };

    let method = request.method().clone();
    let path = request.uri().path().to_owned();
    let is_logged = !method.is_safe() && request.extensions().get::<MatchedPath>().is_some();
    let started = Instant::now();
    let response = guard.run(actor.clone(), policy, request, next).await;
    if is_logged {
        let key = match actor.role {
            Role::Owner => "admin",
            role => role.as_str(),
        };
        let who = actor.name;
        let status = response.status().as_u16();
        let elapsed_ms = started.elapsed().as_millis() as u64;
        tracing::info!(%method, path, key, who, status, elapsed_ms, "admin call");
    }
    response
}
