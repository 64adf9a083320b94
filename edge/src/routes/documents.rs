//! What a person's browser is sent: the pages' document, or the way to the page that they meant.
//!
//! The same document serves every page, and its script reads the address.

use std::rc::Rc;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::preview::is_preview;
use doorbuster_shared::snapshot::Snapshot;
use worker::{Env, web_sys::Request};

use crate::platform::host::{self, RequestHeader};
use crate::platform::{call::Call, snapshots};
use crate::rules::addresses::{self, Guess};
use crate::rules::document::{Head, Reader};
use crate::rules::{reply::Reply, route::Target, session, settings::Settings};

/// The longest that a document waits for the origin.
const PATIENCE_MS: u32 = 1_000;

/// `GET /`, `/sales/{id}`, `/orders`, `/orders/{id}` and `/logout`. The answer is `internal` if the
/// document cannot be had.
///
/// An id that a sale could have gets its page even if there is no such sale, since there may be one
/// a moment later. Only a person hears that an id cannot exist.
pub async fn page(call: &Call<'_>) -> Result<Reply, Problem> {
    let Target { site, path, .. } = *call.target;
    let settings = Some(call.settings());
    let sale = match addresses::sale_of(path) {
        Some(id) if is_preview(&id) => return private_page(call).await,
        Some(id) => Some(sale_for_preview(call, &id).await),
        None => None,
    };

    let may_be_mistyped = match &sale {
        Some(Ok(_)) => false,
        Some(Err(refusal)) => refusal.code == Code::NotFound,
        None => true,
    };
    if may_be_mistyped {
        match meant_path(call).await {
            Ok(meant) if meant != path => return Ok(redirect(call, &meant)),
            Err(refusal) if sale.is_none() && reader(call.request) == Reader::Person => {
                return Err(refusal);
            }
            _ => {}
        }
    }

    let head = match sale {
        Some(Ok(snapshot)) => Head::of_sale(&snapshot.sale, shop_name(settings), site),
        _ => Head::of_shop(shop_name(settings)),
    };
    document(call.env, site, settings, &head).await
}

/// `GET /login`, `/unsubscribe/{token}` and a draft's preview, which ask nothing of the origin and
/// change nothing. A chat or a search engine learns nothing of the draft from the head.
///
/// The address may hold a secret, so no request that the page makes repeats it as its referrer. With
/// `no-referrer`, a form's POST would have no true `Origin` either.
pub async fn private_page(call: &Call<'_>) -> Result<Reply, Problem> {
    let settings = Some(call.settings());
    let head = Head::of_shop(shop_name(settings));
    let page = document(call.env, call.target.site, settings, &head).await?;
    Ok(page
        .with("referrer-policy", "strict-origin")
        .with("x-robots-tag", "noindex"))
}

/// For a request that is for no route. It gives `refusal` unless the address nearly names a page.
pub async fn near_miss(call: &Call<'_>, refusal: Problem) -> Result<Reply, Problem> {
    let reader = reader(call.request);
    if !call.is_read() || reader == Reader::Program {
        return Err(refusal);
    }
    match meant_path(call).await {
        Ok(meant) => Ok(redirect(call, &meant)),
        Err(cause) if reader == Reader::Person => Err(cause),
        Err(_) => Err(refusal),
    }
}

/// Gives a person the document in place of a refusal's JSON, with the same status and headers.
/// Anyone else keeps the JSON, and so does everyone if the document cannot be had.
///
/// `settings` is `None` while one of them is bad.
pub async fn word_refusal(
    refusal: Reply,
    request: &Request,
    body: &[u8],
    env: &Env,
    settings: Option<&Settings>,
) -> Reply {
    if reader(request) != Reader::Person {
        return refusal;
    }
    let url = request.url();
    let Target { site, path, .. } = Target::split(&url);
    let next = match path {
        "/session" => session::next_of(body),
        _ => None,
    };
    let head = Head::of_refusal(&refusal, shop_name(settings), next.as_deref());
    let Ok(mut page) = document(env, site, settings, &head).await else {
        return refusal;
    };
    page.status = refusal.status;
    page.headers.extend(refusal.headers);
    page
}

/// From the snapshot that the page is about to read anyway. While the origin is slow or down, it is
/// the last that the isolate had.
async fn sale_for_preview(call: &Call<'_>, id: &SaleId) -> Result<Rc<Snapshot>, Problem> {
    let store = &call.isolate.store;
    if let Some(snapshot) = store.recent_snapshot(id, host::now()) {
        return Ok(snapshot);
    }
    match in_time(snapshots::sale(call, id)).await {
        Ok(view) => Ok(view.snapshot),
        Err(refusal) => store.last_snapshot(id).ok_or(refusal),
    }
}

/// The refusal is `not_found`, or `busy` if the address is surely a sale's and the edge cannot tell
/// which there are.
async fn meant_path(call: &Call<'_>) -> Result<String, Problem> {
    let not_found = || Problem::not_found("page");
    let id = match addresses::guess(call.target.path) {
        Guess::Page(path) => return Ok(path),
        Guess::Nothing => return Err(not_found()),
        Guess::Sale(ids) => in_time(snapshots::first_in_index(call, &ids)).await?,
        Guess::Word(ids) => {
            let found = in_time(snapshots::first_in_index(call, &ids)).await;
            found.map_err(|_| not_found())?
        }
    };
    Ok(format!("/sales/{id}"))
}

async fn in_time<T>(work: impl Future<Output = Result<T, Problem>>) -> Result<T, Problem> {
    let outcome = host::within(PATIENCE_MS, async { Ok(work.await) }).await;
    outcome.unwrap_or_else(|_| Err(Problem::busy("the origin is slow to answer")))
}

/// Not for good, since another sale may get the very id that was typed.
fn redirect(call: &Call<'_>, path: &str) -> Reply {
    let location = match call.target.query {
        "" => path.to_owned(),
        query => format!("{path}?{query}"),
    };
    Reply::empty(302).with("location", location)
}

async fn document(
    env: &Env,
    site: &str,
    settings: Option<&Settings>,
    head: &Head,
) -> Result<Reply, Problem> {
    let html = host::index_html(env, site).await.map_err(|error| {
        let detail = format!("the ASSETS binding failed: {error}");
        Problem::new(Code::Internal, detail)
    })?;
    let turnstile = settings.and_then(|settings| settings.turnstile.as_ref());
    let widget_site = turnstile.map(|turnstile| turnstile.url.as_str());
    Ok(Reply::page(head.put_in(&html), widget_site))
}

fn shop_name(settings: Option<&Settings>) -> Option<&str> {
    Some(settings?.shop.name.as_ref()?.as_str())
}

fn reader(request: &Request) -> Reader {
    let fetch_mode = host::request_header(request, RequestHeader::FetchMode);
    let accept = host::request_header(request, RequestHeader::Accept);
    Reader::of(fetch_mode.as_deref(), accept.as_deref())
}
