//! The listener for the edge. The edge vouches for who the buyer is; the link is checked again
//! here.

mod entries;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{FromRequestParts, Request, State};
use axum::http::{HeaderValue, StatusCode, Uri, header::RETRY_AFTER, request::Parts};
use axum::middleware::{self, Next};
use axum::routing::{get, post};
use axum::{Router, response::Response};
use doorbuster_shared::ids::{OrderId, SaleId};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::{
    draw::Mode, forward, jwt::Buyer, link::Link, order_state::Action, page::PageQuery,
};
use tokio::sync::SemaphorePermit;

use super::{bearer, health, listener::Peer, request_log};
use crate::error::{Error, Result};
use crate::http::answer::{self, json, ok, refuse};
use crate::http::extract::{Path, Query};
use crate::ledger::{Decision, OrderChange};
use crate::purchase::{self, Outcome, Place, Purchase};
use crate::{app::App, catalog::LiveSale, clock};

/// Answered within this, a slow ledger is not taken by the edge for a dead origin.
const ORDER_CALL_TIMEOUT: Duration = Duration::from_secs(1);

pub fn router(app: &Arc<App>) -> Router {
    Router::new()
        .route("/buy/{link}", post(buy))
        .route(
            forward::INDEX_PATH,
            get(async |State(app): State<Arc<App>>| ok(&app.catalog.index())),
        )
        .route(
            forward::LISTING_PATH,
            get(async |State(app): State<Arc<App>>| ok(&app.catalog.listing(clock::now()))),
        )
        .route(
            &format!("{}{{id}}", forward::SNAPSHOT_PREFIX),
            get(snapshot),
        )
        .route(&format!("{}{{id}}", forward::WINNERS_PREFIX), get(winners))
        .route(
            &format!("{}{{id}}", forward::BLOCKED_PREFIX),
            get(block_list),
        )
        .route(
            &format!("{}/buy/{{link}}", forward::JOIN_PREFIX),
            post(entries::join),
        )
        .route("/sales/{id}/leave", post(entries::leave))
        .route("/sales/{id}/entry", get(entries::show))
        .route("/sales/{id}/proof", get(entries::proof))
        .route("/entries", get(entries::list))
        .route("/orders", get(orders))
        .route("/orders/{id}", get(order))
        .route("/orders/{id}/cancel", post(cancel))
        .fallback(answer::no_such_route)
        .method_not_allowed_fallback(answer::wrong_method)
        .layer(middleware::from_fn_with_state(app.clone(), only_the_edge))
        .merge(health::router())
        .with_state(app.clone())
}

async fn only_the_edge(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    if !bearer(request.headers()).is_some_and(|secret| app.settings.edge_keys.is_secret(secret)) {
        return refuse(&Problem::new(
            Code::Unauthorized,
            "this listener is for the edge alone",
        ));
    }
    Peer::trust(&request);
    app.metrics.edge_requests.inc();
    if let Some(refusals) = request.headers().get(forward::REFUSALS_HEADER) {
        app.metrics
            .count_edge_refusals(refusals.to_str().unwrap_or_default());
    }
    let call = request_log::Call::of(&request);
    let mut response = next.run(request).await;
    if let Some(call) = call {
        call.log(response.status());
    }
    response
        .headers_mut()
        .insert(forward::ORIGIN_HEADER, HeaderValue::from_static("1"));
    if !app.has_ledger() {
        response.headers_mut().insert(
            forward::STALE_HEADER,
            (app.catalog.age().as_millis() as u64).into(),
        );
    }
    response
}

pub struct Vouched(pub Buyer);

impl<S: Sync> FromRequestParts<S> for Vouched {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let buyer = parts
            .headers
            .get(forward::BUYER_HEADER)
            .and_then(|value| forward::decode_buyer(value.as_bytes()));
        Ok(Self(buyer.ok_or_else(|| {
            Problem::invalid(format!(
                "{}: is missing or malformed",
                forward::BUYER_HEADER
            ))
        })?))
    }
}

/// Checks a link, finds its sale, and gets it a place in the origin's memory.
pub async fn take_in(
    app: &App,
    path: &str,
    buyer: Buyer,
) -> Result<(Arc<LiveSale>, Place, Purchase)> {
    let link = Link::verify(path, &buyer.id, &app.settings.link_keys)?;
    let live = app.live_sale(&link.sale).await?;
    let place = app.bounds.purchase(&live.load)?;
    let purchase = Purchase::in_sale(&live.stored().sale, link, buyer);
    Ok((live, place, purchase))
}

async fn buy(State(app): State<Arc<App>>, Vouched(buyer): Vouched, uri: Uri) -> Response {
    let started = Instant::now();
    let outcome = match take_in(&app, uri.path(), buyer).await {
        Ok((live, place, request)) if live.stored().sale.terms.mode == Mode::Draw => {
            return Box::pin(entries::enter(&app, &live, place, request)).await;
        }
        Ok((live, place, purchase)) => purchase::buy(&app, &live, place, purchase).await,
        Err(error) => Outcome::Decided(Decision::Refused(error.into_problem())),
    };
    let (name, response) = match outcome {
        Outcome::Decided(Decision::Won(order)) => ("held", json(StatusCode::CREATED, &order)),
        Outcome::Decided(Decision::Again(order)) => ("again", json(StatusCode::OK, &order)),
        Outcome::Decided(Decision::Refused(problem)) => (problem.code.as_str(), refuse(&problem)),
        Outcome::Pending(order) => {
            let mut response = json(StatusCode::ACCEPTED, &order);
            response.headers_mut().insert(RETRY_AFTER, 1.into());
            ("pending", response)
        }
    };
    app.metrics.count_purchase(name);
    app.metrics
        .purchase_seconds
        .observe(started.elapsed().as_secs_f64());
    response
}

async fn snapshot(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    let age = app.catalog.age();
    ok(&app.live_sale(&id).await?.snapshot(age))
}

async fn block_list(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    let live = app.live_sale(&id).await?;
    if_room(&app, async { ok(&*live.block_list(&app.ledger).await?) }).await
}

/// Runs a shopper's call other than a purchase or an entry, unless purchases need the room.
pub async fn if_room(app: &App, call: impl Future<Output = Result<Response>>) -> Result<Response> {
    within_place(app, app.bounds.read(), call).await
}

async fn within_place(
    app: &App,
    place: Result<SemaphorePermit<'_>, Problem>,
    call: impl Future<Output = Result<Response>>,
) -> Result<Response> {
    let _place = place.inspect_err(|_| {
        app.metrics.shed_reads.inc();
    })?;
    tokio::time::timeout(ORDER_CALL_TIMEOUT, call)
        .await
        .unwrap_or(Err(Error::LedgerTimeout))
}

async fn winners(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    let stored = app.live_sale(&id).await?.stored();
    if !stored.sale.terms.show_winners {
        return Err(Problem::not_found("winners board").into());
    }
    if_room(&app, async { ok(&app.ledger.winners(&stored).await?) }).await
}

async fn orders(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Query(page): Query<PageQuery>,
) -> Result<Response> {
    if_room(&app, async {
        ok(&app.ledger.orders_of(&buyer.id, &page).await?)
    })
    .await
}

async fn order(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<OrderId>,
) -> Result<Response> {
    let read = async { ok(&app.ledger.order(id, Some(&buyer.id)).await?) };
    within_place(&app, app.bounds.order_call(), read).await
}

async fn cancel(
    State(app): State<Arc<App>>,
    Vouched(buyer): Vouched,
    Path(id): Path<OrderId>,
) -> Result<Response> {
    let change = OrderChange::Act(Action::CancelByBuyer);
    if_room(&app, async {
        ok(&app
            .publish(
                app.ledger
                    .change_order(id, Some(&buyer.id), &change)
                    .await?,
            )
            .await)
    })
    .await
}
