//! The edge's own calls, whose answers it keeps and shares among shoppers.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue, Uri};
use axum::response::Response;
use doorbuster_shared::forward;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::interest::MarkKey;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::preview::is_preview;
use doorbuster_shared::snapshot::Snapshot;

use super::mail::hear_look;
use super::shopper::if_room;
use crate::error::Result;
use crate::http::answer::ok;
use crate::http::app::App;
use crate::http::extract::Path;
use crate::model::report::mark_key;

pub async fn index(State(app): State<Arc<App>>, headers: HeaderMap) -> Result<Response> {
    hear_look(&app, &headers);
    ok(&app.storefront.index())
}

pub async fn listing(State(app): State<Arc<App>>, uri: Uri) -> Result<Response> {
    let path = uri.path_and_query();
    if path.is_some_and(|path| path == forward::LIGHT_LISTING_PATH) {
        ok(&app.storefront.light_listing())
    } else {
        ok(&app.storefront.listing())
    }
}

pub async fn snapshot(
    State(app): State<Arc<App>>,
    Path(id): Path<SaleId>,
    headers: HeaderMap,
) -> Result<Response> {
    let report = |name| headers.get(name).and_then(|report| report.to_str().ok());
    let audience = report(forward::AUDIENCE_HEADER);
    let census = report(forward::CENSUS_HEADER);
    // The news is stored first, so that the wait makes the snapshot no older.
    let receipt = match report(forward::INTEREST_HEADER) {
        Some(news) => store_news(&app, &id, news).await,
        None => None,
    };

    let mut snapshot = app.storefront.snapshot(&id, audience, census).await?;
    snapshot.mark_key = key_for(&app, &snapshot).await;
    let mut response = ok(&snapshot)?;
    if let Some(receipt) = receipt {
        let headers = response.headers_mut();
        headers.insert(forward::INTEREST_HEADER, receipt);
    }
    Ok(response)
}

/// A preview has none, since nobody can buy from it.
async fn key_for(app: &App, snapshot: &Snapshot) -> Option<MarkKey> {
    let sale = &snapshot.sale;
    if is_preview(&sale.id) {
        return None;
    }
    let stored = app.catalog.find(&sale.id).await.ok()?.stored();
    // The id may just have passed to another sale.
    (sale.created_at == Some(stored.sale.created_at)).then(|| mark_key(&stored))
}

/// The receipt, if the ledger has the news. With none, the edge sends it again.
async fn store_news(app: &App, id: &SaleId, news: &str) -> Option<HeaderValue> {
    let sale = app.catalog.find(id).await.ok()?;
    let receipt = app.reports.hear(&sale.stored(), news.parse().ok()?).await?;
    receipt.to_string().try_into().ok()
}

pub async fn block_list(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    if_room(&app, app.storefront.block_list(&sale)).await
}

pub async fn winners(State(app): State<Arc<App>>, Path(id): Path<SaleId>) -> Result<Response> {
    let sale = app.catalog.find(&id).await?;
    if !sale.stored().sale.terms.show_winners {
        return Err(Problem::not_found("winners board").into());
    }
    if_room(&app, app.storefront.winners(&sale)).await
}
