//! The edge's calls about entries and proofs.

use std::sync::Arc;

use axum::http::{StatusCode, Uri};
use axum::{extract::State, response::Response};
use doorbuster_shared::{draw::ProofQuery, forward, ids::SaleId, page::PageQuery};

use super::{Vouched, if_room, take_in};
use crate::catalog::LiveSale;
use crate::error::{Error, Result};
use crate::http::answer::{json, ok, refuse};
use crate::http::extract::{Path, Query};
use crate::ledger::Entered;
use crate::purchase::{Place, Purchase};
use crate::{app::App, entry_lane};

type Shared = State<Arc<App>>;

pub async fn enter(
    app: &Arc<App>,
    live: &Arc<LiveSale>,
    place: Place,
    request: Purchase,
) -> Response {
    let (name, response) = match entry_lane::enter(app, live, place, request).await {
        Ok(Entered {
            entry,
            is_new: true,
        }) => (entry.state.as_str(), json(StatusCode::CREATED, &entry)),
        Ok(Entered {
            entry,
            is_new: false,
        }) => ("again", json(StatusCode::OK, &entry)),
        Err(problem) => (problem.code.as_str(), refuse(&problem)),
    };
    app.metrics.count_entry(name);
    response
}

pub async fn join(State(app): Shared, Vouched(buyer): Vouched, uri: Uri) -> Result<Response> {
    let path = uri
        .path()
        .strip_prefix(forward::JOIN_PREFIX)
        .unwrap_or_default();
    match take_in(&app, path, buyer)
        .await
        .map_err(Error::into_problem)
    {
        Ok((live, place, request)) => Ok(enter(&app, &live, place, request).await),
        Err(problem) => {
            app.metrics.count_entry(problem.code.as_str());
            Err(problem.into())
        }
    }
}

pub async fn leave(
    State(app): Shared,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<Response> {
    let sale_no = app.live_sale(&id).await?.sale_no;
    if_room(&app, async {
        ok(&app
            .publish(app.ledger.leave(sale_no, &buyer.id).await?)
            .await)
    })
    .await
}

pub async fn show(
    State(app): Shared,
    Vouched(buyer): Vouched,
    Path(id): Path<SaleId>,
) -> Result<Response> {
    let sale_no = app.live_sale(&id).await?.sale_no;
    if_room(&app, async {
        ok(&app.ledger.entry_of(sale_no, &buyer.id).await?)
    })
    .await
}

pub async fn list(
    State(app): Shared,
    Vouched(buyer): Vouched,
    Query(page): Query<PageQuery>,
) -> Result<Response> {
    if_room(&app, async {
        ok(&app.ledger.entries_of(&buyer.id, &page).await?)
    })
    .await
}

pub async fn proof(
    State(app): Shared,
    Path(id): Path<SaleId>,
    Query(page): Query<ProofQuery>,
) -> Result<Response> {
    let sale_no = app.live_sale(&id).await?.sale_no;
    if_room(&app, async { ok(&app.ledger.proof(sale_no, &page).await?) }).await
}
