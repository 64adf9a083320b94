//! Requests to the origin: with the edge's secret, within a time-out, and round an origin that
//! fails or is stale.

use std::rc::Rc;

use doorbuster_shared::{forward, jwt::Buyer, problem::Problem};
use worker::{console_warn, wasm_bindgen::JsValue, web_sys::Headers};

use super::host::{self, Received};
use super::{call::Call, isolate::Isolate};
use crate::rules::{reply::Reply, slot::FETCH_TIMEOUT_MS};

/// Leaves a shopper with an answer within three seconds. The origin itself answers in one.
pub const FORWARD_TIMEOUT_MS: u32 = 2_600;
/// With less time left than this, no further origin is tried.
const LEAST_ATTEMPT_MS: i64 = 200;

/// Shows whether an origin answers, and whether it is stale.
const PROBE: Request<'static> = Request {
    method: "GET",
    path: forward::INDEX_PATH,
    shopper: None,
    audience: None,
};

#[derive(Clone, Copy)]
struct Request<'a> {
    method: &'a str,
    path: &'a str,
    /// `None` if the edge asks for itself.
    shopper: Option<Shopper<'a>>,
    /// A report of those who wait for the sale whose snapshot this asks for.
    audience: Option<&'a str>,
}

#[derive(Clone, Copy)]
struct Shopper<'a> {
    buyer: &'a Buyer,
    request_id: &'a str,
}

pub struct Answer {
    pub reply: Reply,
    /// The age of the origin's copies, if it has no writable ledger.
    pub stale_ms: Option<u64>,
}

impl Answer {
    /// Of two stale answers, anything says more than `busy`, and the younger copy more than the
    /// older.
    fn says_more_than(&self, other: &Self) -> bool {
        let rank = |answer: &Self| (answer.reply.status >= 500, answer.stale_ms);
        rank(self) < rank(other)
    }
}

enum Failure {
    /// The origin cannot be used. A few of these in a row give it a rest.
    Outage(String),
    /// Only this request was turned away. That rests no origin, or a shopper could send it again
    /// and again to that end.
    TurnedAway(String),
}

impl Failure {
    fn message(&self) -> &str {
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

/// Passes a shopper's request on. The reply is the origin's, or `busy` if none answered in time, in
/// which case one may still have acted. Either way it has the request id, which the origin logs.
pub async fn forward(call: &Call<'_>, method: &str, path: &str, buyer: &Buyer) -> Reply {
    let request_id = format!("{:016x}", u64::from_ne_bytes(host::random()));
    let request = Request {
        method,
        path,
        shopper: Some(Shopper {
            buyer,
            request_id: &request_id,
        }),
        audience: None,
    };
    let reply = match ask_any(call, request, FORWARD_TIMEOUT_MS).await {
        Ok(answer) => answer.reply,
        Err(problem) => {
            call.isolate.refusals.borrow_mut().count(problem.code);
            problem.into()
        }
    };
    reply.with(forward::REQUEST_ID_HEADER, request_id)
}

/// Reads a document that is the same for everyone. An origin's answer is an `Ok` whatever its
/// status. The refusal, `busy`, means that none answered in time.
pub async fn get(
    call: &Call<'_>,
    path: &str,
    audience: Option<&str>,
    timeout_ms: u32,
) -> Result<Answer, Problem> {
    let request = Request {
        method: "GET",
        path,
        shopper: None,
        audience,
    };
    ask_any(call, request, timeout_ms).await
}

/// Why this one origin cannot be used, if it cannot. Its standing among the others is not changed.
pub async fn probe(isolate: &Isolate, url: &str) -> Result<(), String> {
    match exchange(isolate, url, PROBE, FETCH_TIMEOUT_MS).await {
        Ok(_) => Ok(()),
        Err(failure) => Err(failure.message().into()),
    }
}

/// Every request that the edge makes can be repeated safely, so a failed one is tried on the next
/// origin. So is one that a stale origin answered: its answer is used only if no other origin gives
/// a better one in time.
async fn ask_any(
    call: &Call<'_>,
    request: Request<'_>,
    timeout_ms: u32,
) -> Result<Answer, Problem> {
    let isolate = call.isolate;
    probe_a_stale_origin(call);

    // One origin that hangs must leave time for another.
    let origin_count = isolate.settings.origin_urls.len();
    let deadline = host::now().plus_ms(timeout_ms.into());
    let attempt_ms = if origin_count > 1 {
        timeout_ms / 2
    } else {
        timeout_ms
    };

    let mut last_failed = None;
    let mut best_stale: Option<Answer> = None;
    for _ in 0..=origin_count {
        let now = host::now();
        let left_ms = deadline.ms_since(now).min(attempt_ms.into());
        if left_ms < LEAST_ATTEMPT_MS {
            break;
        }
        let picked = match best_stale {
            None => isolate.origins.borrow_mut().pick(now, last_failed),
            Some(_) => isolate.origins.borrow_mut().pick_fresh(now, last_failed),
        };
        let Some(index) = picked else { break };
        let Some(answer) = ask_one(isolate, index, request, left_ms as u32).await else {
            last_failed = Some(index);
            continue;
        };
        let has_committed = request.method == "POST" && matches!(answer.reply.status, 200 | 201);
        if answer.stale_ms.is_none() || has_committed {
            return Ok(answer);
        }
        let best = best_stale.as_ref();
        if best.is_none_or(|best| answer.says_more_than(best)) {
            best_stale = Some(answer);
        }
    }
    best_stale.ok_or_else(|| Problem::busy("the origin cannot be reached"))
}

/// Finds out whether a stale origin has its ledger back, if one is due. No shopper waits for this.
fn probe_a_stale_origin(call: &Call<'_>) {
    let due = call.isolate.origins.borrow_mut().pick_to_probe(host::now());
    if let Some(index) = due {
        let isolate = Rc::clone(call.isolate);
        call.context.wait_until(async move {
            ask_one(&isolate, index, PROBE, FETCH_TIMEOUT_MS).await;
        });
    }
}

/// Asks one origin, and notes how it did. A failure is logged, and gives `None`.
async fn ask_one(
    isolate: &Isolate,
    index: usize,
    request: Request<'_>,
    timeout_ms: u32,
) -> Option<Answer> {
    let url = &isolate.settings.origin_urls[index];
    let outcome = exchange(isolate, url, request, timeout_ms).await;
    let now = host::now();
    let mut origins = isolate.origins.borrow_mut();
    match outcome {
        Ok(answer) => {
            origins.answered(index, now, answer.stale_ms);
            Some(answer)
        }
        Err(failure) => {
            log_failure(url, request, &failure);
            if matches!(failure, Failure::Outage(_)) {
                let [jitter] = host::random();
                origins.failed(index, now, jitter);
            }
            None
        }
    }
}

fn log_failure(url: &str, request: Request<'_>, failure: &Failure) {
    // A failed fetch can quote its address, and the path may be a link.
    let message = failure.message().replace(request.path, "");
    match request.shopper {
        Some(shopper) => console_warn!("{url} failed request {}: {message}", shopper.request_id),
        None => console_warn!("{url} failed: {message}"),
    }
}

/// One request to the origin at `url`. It fails unless the origin itself answers, and accepts the
/// edge's secret.
async fn exchange(
    isolate: &Isolate,
    url: &str,
    request: Request<'_>,
    timeout_ms: u32,
) -> Result<Answer, Failure> {
    let url = format!("{url}{}", request.path);
    let headers = request_headers(isolate, request)?;
    let Received { response, body } =
        host::fetch(request.method, &url, &headers, None, timeout_ms).await?;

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
        if request.shopper.is_some() && matches!(status, 400 | 403 | 413 | 414 | 431) {
            return Err(Failure::TurnedAway(message));
        }
        return Err(Failure::Outage(message));
    }

    let mut reply = Reply::from_json_text(status, body);
    if let Some(seconds) = host::header(&headers, "retry-after") {
        reply = reply.with("retry-after", seconds);
    }
    let stated_age = host::header(&headers, forward::STALE_HEADER);
    let stale_ms = stated_age.map(|age| age.parse().unwrap_or(u64::MAX));
    Ok(Answer { reply, stale_ms })
}

/// The isolate's counts of refusals ride along, and are lost if the request is.
fn request_headers(isolate: &Isolate, request: Request<'_>) -> Result<Headers, JsValue> {
    let headers = Headers::new()?;
    let authorization = format!("Bearer {}", isolate.settings.edge_secret);
    headers.set("authorization", &authorization)?;
    if let Some(Shopper { buyer, request_id }) = request.shopper {
        headers.set(forward::BUYER_HEADER, &forward::encode_buyer(buyer))?;
        headers.set(forward::REQUEST_ID_HEADER, request_id)?;
    }
    if let Some(report) = request.audience {
        headers.set(forward::AUDIENCE_HEADER, report)?;
    }
    if let Some(refusals) = isolate.refusals.borrow_mut().take() {
        headers.set(forward::REFUSALS_HEADER, &refusals)?;
    }
    Ok(headers)
}
