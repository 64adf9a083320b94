//! The two calls that use a link: to buy or enter a draw, and to join a waitlist.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::header::RETRY_AFTER;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use doorbuster_shared::draw::Mode;
use doorbuster_shared::entry::Entry;
use doorbuster_shared::forward::JOIN_PREFIX;
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::link::Link;
use doorbuster_shared::room::key::LineKey;

use super::shopper::Vouched;
use crate::error::Result;
use crate::http::answer::{json, refuse};
use crate::http::app::App;
use crate::model::Purchase;
use crate::services::{CachedSale, Entered, Outcome};

pub async fn buy(State(app): State<Arc<App>>, request: Request) -> Response {
    let started = Instant::now();
    let buyer = match Vouched::by(request.headers()) {
        Ok(Vouched(buyer)) => buyer,
        Err(error) => return error.into_response(),
    };
    let uri = request.uri().clone();
    drop(request);
    let outcome = match open_link(&app, uri.path(), buyer).await {
        Ok((sale, entry)) if sale.stored().sale.terms.mode == Mode::Draw => {
            return answer_entry(&app, Box::pin(app.entries.enter(&sale, entry)).await);
        }
        Ok((sale, purchase)) => {
            let outcome = app.purchases.buy(&sale, purchase).await;
            if !outcome.is_final() {
                app.rooms.note_strain(&sale);
            }
            outcome
        }
        Err(error) => Outcome::Refused(error.into_problem()),
    };
    let response = answer_purchase(&app, outcome);
    let seconds = started.elapsed().as_secs_f64();
    app.metrics.purchase_seconds.observe(seconds);
    response
}

pub async fn join(State(app): State<Arc<App>>, Vouched(buyer): Vouched, uri: Uri) -> Response {
    let path = uri.path().strip_prefix(JOIN_PREFIX).unwrap_or_default();
    let key = uri.query().and_then(|query| query.strip_prefix("key="));
    let line_key = key.and_then(|key| key.parse().ok()).map(LineKey);
    let entered = match open_link(&app, path, buyer).await {
        Ok((sale, entry)) => {
            app.entries
                .enter(&sale, Purchase { line_key, ..entry })
                .await
        }
        Err(error) => Entered::Refused(error.into_problem()),
    };
    answer_entry(&app, entered)
}

/// Verifies the link again, whatever the edge has checked, and finds its sale.
async fn open_link(app: &App, path: &str, buyer: Buyer) -> Result<(Arc<CachedSale>, Purchase)> {
    let link = Link::verify(path, &buyer.id, &app.keys.link)?;
    let sale = app.catalog.find(&link.sale).await?;
    let purchase = Purchase::in_sale(&sale.stored().sale, link, buyer);
    Ok((sale, purchase))
}

fn answer_purchase(app: &App, outcome: Outcome) -> Response {
    let (name, response) = match outcome {
        Outcome::Won(order) => ("held", json(StatusCode::CREATED, &order)),
        Outcome::Again(order) => ("again", json(StatusCode::OK, &order)),
        Outcome::Refused(problem) => (problem.code.as_str(), refuse(&problem)),
        Outcome::Pending(order) => {
            let mut response = json(StatusCode::ACCEPTED, &order);
            response.headers_mut().insert(RETRY_AFTER, 1.into());
            ("pending", response)
        }
    };
    app.metrics.count_purchase(name);
    response
}

fn answer_entry(app: &App, entered: Entered<Entry>) -> Response {
    let (name, response) = match entered {
        Entered::New(entry) => (entry.state.as_str(), json(StatusCode::CREATED, &entry)),
        Entered::Again(entry) => ("again", json(StatusCode::OK, &entry)),
        Entered::Refused(problem) => (problem.code.as_str(), refuse(&problem)),
    };
    app.metrics.count_entry(name);
    response
}
