//! One request to one origin, with the edge's secret and within a time-out.

use doorbuster_shared::{forward, jwt::Buyer, sign_in};
use worker::{wasm_bindgen::JsValue, web_sys::Headers};

use super::host::{self, Received};
use super::isolate::Isolate;
use crate::rules::reply::Reply;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub method: &'a str,
    pub path: &'a str,
    /// `None` if the edge asks for itself.
    pub request_id: Option<&'a str>,
    pub buyer: Option<&'a Buyer>,
    /// One more header, by name and value.
    pub header: Option<(&'a str, &'a str)>,
    /// Of who has asked for the sale whose snapshot this is for.
    pub news: Option<&'a str>,
    pub json: Option<&'a str>,
}

impl<'a> Request<'a> {
    pub const fn new(method: &'a str, path: &'a str) -> Self {
        Self {
            method,
            path,
            request_id: None,
            buyer: None,
            header: None,
            news: None,
            json: None,
        }
    }
}

pub struct Answer {
    pub reply: Reply,
    /// The age of the origin's copies, if it has no writable ledger.
    pub stale_ms: Option<u64>,
    /// For the request's news, if the ledger has it.
    pub receipt: Option<String>,
}

impl Answer {
    /// Of two stale answers, anything says more than `busy`, and the younger copy more than the
    /// older.
    pub fn says_more_than(&self, other: &Self) -> bool {
        let rank = |answer: &Self| (answer.reply.status >= 500, answer.stale_ms);
        rank(self) < rank(other)
    }
}

pub enum Failure {
    /// The origin cannot be used. A few of these in a row give it a rest.
    Outage(String),
    /// Only this request was turned away. That rests no origin, or a shopper could send it again
    /// and again to that end.
    TurnedAway(String),
}

impl Failure {
    pub fn message(&self) -> &str {
        match self {
            Self::Outage(message) | Self::TurnedAway(message) => message,
        }
    }
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Self {
        Self::Outage(host::message(&error))
    }
}

/// One request to the origin at `url`. It fails unless the origin itself answers, and accepts the
/// edge's secret.
pub async fn exchange(
    isolate: &Isolate,
    url: &str,
    request: Request<'_>,
    timeout_ms: u32,
) -> Result<Answer, Failure> {
    let url = format!("{url}{}", request.path);
    let headers = request_headers(isolate, request)?;
    let Received { response, body } =
        host::fetch(request.method, &url, &headers, request.json, timeout_ms).await?;

    let status = response.status();
    let headers = response.headers();
    if status == 401 {
        let message = "it does not accept this DOORBUSTER_EDGE_SECRET";
        return Err(Failure::Outage(message.into()));
    }
    if !headers.has(forward::ORIGIN_HEADER)? {
        let message = format!("something in front of it answered {status}");
        // A proxy or a firewall may dislike one shopper's address line or headers. The edge's own
        // requests show an outage.
        if request.request_id.is_some() && matches!(status, 400 | 403 | 413 | 414 | 431) {
            return Err(Failure::TurnedAway(message));
        }
        return Err(Failure::Outage(message));
    }

    let mut reply = match status {
        204 => Reply::empty(status),
        _ => Reply::from_json_text(status, body),
    };
    if let Some(seconds) = host::header(&headers, "retry-after") {
        reply = reply.with("retry-after", seconds);
    }
    let stated_age = host::header(&headers, forward::STALE_HEADER);
    let stale_ms = stated_age.map(|age| age.parse().unwrap_or(u64::MAX));
    let read_receipt = |_| host::header(&headers, forward::INTEREST_HEADER);
    Ok(Answer {
        reply,
        stale_ms,
        receipt: request.news.and_then(read_receipt),
    })
}

/// The isolate's counts of refusals ride along, and are lost if the request is.
fn request_headers(isolate: &Isolate, request: Request<'_>) -> Result<Headers, JsValue> {
    let headers = Headers::new()?;
    let authorization = format!("Bearer {}", isolate.settings.edge_secret);
    headers.set("authorization", &authorization)?;
    if let Some(request_id) = request.request_id {
        headers.set(forward::REQUEST_ID_HEADER, request_id)?;
    }
    if let Some(buyer) = request.buyer {
        headers.set(forward::BUYER_HEADER, &forward::encode_buyer(buyer))?;
    }
    if let Some((name, value)) = request.header {
        headers.set(name, value)?;
    }
    if let Some(news) = request.news {
        headers.set(forward::INTEREST_HEADER, news)?;
    }
    if request.json.is_some() {
        headers.set("content-type", "application/json")?;
    }
    if matches!(request.path, forward::INDEX_PATH | sign_in::SEND_PATH) {
        let look = forward::encode_look(&isolate.settings.look());
        headers.set(forward::LOOK_HEADER, &look)?;
    }
    if let Some(refusals) = isolate.refusals.borrow_mut().take() {
        headers.set(forward::REFUSALS_HEADER, &refusals)?;
    }
    Ok(headers)
}
