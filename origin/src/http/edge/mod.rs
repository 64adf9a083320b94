//! The listener for the edge. The edge vouches for who the buyer is, and only it may call.

mod buy;
mod entries;
mod mail;
mod orders;
mod payments;
mod request_log;
mod shopper;
mod standing;
mod storefront;

use std::sync::Arc;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{get, post};
use doorbuster_shared::checkout::STRIPE_HOOK_PATH;
use doorbuster_shared::forward::{
    self, BLOCKED_PREFIX, INDEX_PATH, JOIN_PREFIX, LISTING_PATH, ROSTER_PREFIX, SNAPSHOT_PREFIX,
    UNSUBSCRIBE_PREFIX, WINNERS_PREFIX,
};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sign_in;

use super::answer::{self, refuse};
use super::app::App;
use super::listener::{Peer, Site};
use super::{bearer, health};

const BUY_ROUTE: &str = "/buy/{link}";

pub struct Edge {
    app: Arc<App>,
    router: Arc<Router>,
}

impl Edge {
    pub fn new(app: &Arc<App>) -> Self {
        Self {
            app: app.clone(),
            router: router(app).into(),
        }
    }
}

impl Site for Edge {
    /// A purchase takes the same steps as in the router, without the boxes that it puts round each.
    async fn answer(self: Arc<Self>, request: Request) -> Response {
        if !is_purchase(&request) {
            return Box::pin(self.router.clone().answer(request)).await;
        }
        let buy = |request| buy::buy(State(self.app.clone()), request);
        only_the_edge(&self.app, Some(BUY_ROUTE), request, buy).await
    }
}

fn is_purchase(request: &Request) -> bool {
    let link = request.uri().path().strip_prefix("/buy/");
    request.method() == Method::POST && link.is_some_and(|it| !it.is_empty() && !it.contains('/'))
}

fn router(app: &Arc<App>) -> Router {
    Router::new()
        .route(BUY_ROUTE, post(buy::buy))
        .route(&format!("{JOIN_PREFIX}/buy/{{link}}"), post(buy::join))
        .route(INDEX_PATH, get(storefront::index))
        .route(LISTING_PATH, get(storefront::listing))
        .route(
            &format!("{SNAPSHOT_PREFIX}{{id}}"),
            get(storefront::snapshot),
        )
        .route(&format!("{WINNERS_PREFIX}{{id}}"), get(storefront::winners))
        .route(
            &format!("{BLOCKED_PREFIX}{{id}}"),
            get(storefront::block_list),
        )
        .route(&format!("{ROSTER_PREFIX}{{id}}"), get(standing::roster))
        .route(&format!("{ROSTER_PREFIX}{{id}}/part"), get(standing::part))
        .route("/sales/{id}/mine", get(standing::show))
        .route("/sales/{id}/leave", post(entries::leave))
        .route("/sales/{id}/entry", get(entries::show))
        .route("/sales/{id}/proof", get(entries::proof))
        .route("/entries", get(entries::list))
        .route("/orders", get(orders::list))
        .route("/orders/{id}", get(orders::show))
        .route("/orders/{id}/cancel", post(orders::cancel))
        .route("/orders/{id}/checkout", post(payments::open))
        .route(STRIPE_HOOK_PATH, post(payments::report))
        .route(sign_in::SEND_PATH, post(mail::send_code))
        .route(sign_in::CHECK_PATH, post(mail::check_code))
        .route(
            "/sales/{id}/reminder",
            get(mail::show_reminder)
                .post(mail::set_reminder)
                .delete(mail::end_reminder),
        )
        .route(
            &format!("{UNSUBSCRIBE_PREFIX}{{token}}"),
            post(mail::unsubscribe),
        )
        .fallback(answer::no_such_route)
        .method_not_allowed_fallback(answer::wrong_method)
        .layer(middleware::from_fn_with_state(app.clone(), guard))
        .merge(health::router())
        .with_state(app.clone())
}

async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().cloned();
    let route = route.as_ref().map(MatchedPath::as_str);
    only_the_edge(&app, route, request, |request| next.run(request)).await
}

/// Checks the edge's secret, and tells the edge on every answer whether this origin has its ledger.
async fn only_the_edge<F: Future<Output = Response>>(
    app: &App,
    route: Option<&str>,
    request: Request,
    handle: impl FnOnce(Request) -> F,
) -> Response {
    if !bearer(request.headers()).is_some_and(|secret| app.keys.edge.is_secret(secret)) {
        let detail = "this listener is for the edge alone";
        return refuse(&Problem::new(Code::Unauthorized, detail));
    }
    Peer::trust(&request);
    app.metrics.edge_requests.inc();
    if let Some(refusals) = request.headers().get(forward::REFUSALS_HEADER) {
        let counts = refusals.to_str().unwrap_or_default();
        app.metrics.count_edge_refusals(counts);
    }

    let call = route.and_then(|route| request_log::Call::of(route, &request));
    let mut response = handle(request).await;
    if let Some(call) = call {
        call.log(response.status());
    }

    let headers = response.headers_mut();
    headers.insert(forward::ORIGIN_HEADER, HeaderValue::from_static("1"));
    if !app.health.has_ledger() {
        let age_ms = app.catalog.age().as_millis() as u64;
        headers.insert(forward::STALE_HEADER, age_ms.into());
    }
    response
}
