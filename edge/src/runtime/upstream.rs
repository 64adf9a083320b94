//! Calls to the origin: with the edge's secret, within a time-out, and round an origin that fails
//! or is stale.

use std::rc::Rc;

use doorbuster_shared::{forward, jwt::Buyer, problem::Problem};
use worker::{console_warn, wasm_bindgen::JsValue, web_sys::Headers};

use super::{handlers::Call, host, isolate::Isolate};
use crate::{reply::Reply, slot::FETCH_TIMEOUT_MS};

/// Leaves a shopper with an answer within three seconds. The origin itself answers in one.
pub const FORWARD_TIMEOUT_MS: u32 = 2_600;
const LEAST_ATTEMPT_MS: i64 = 200;

/// The shopper's request that a call is made for.
#[derive(Clone, Copy)]
pub struct Behalf<'a> {
    buyer: &'a Buyer,
    request_id: &'a str,
}

pub struct Answer {
    pub reply: Reply,
    /// The age of the origin's copies, if it has no writable ledger.
    pub stale_ms: Option<u64>,
}

struct Failure {
    message: String,
    /// False if only this request was turned away. A shopper could send that one again and again to
    /// rest an origin.
    counts: bool,
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Self {
        Self {
            message: host::message(&error),
            counts: true,
        }
    }
}

/// Passes a shopper's call on. Whatever comes of it carries the request id, which the origin logs.
pub async fn forward(shopper: &Call<'_>, method: &str, path: &str, buyer: &Buyer) -> Reply {
    let request_id = format!("{:016x}", u64::from_ne_bytes(host::random()));
    let behalf = Behalf {
        buyer,
        request_id: &request_id,
    };
    let reply = match call(shopper, method, path, Some(behalf), FORWARD_TIMEOUT_MS).await {
        Ok(answer) => answer.reply,
        Err(problem) => {
            shopper.isolate.refusals.borrow_mut().count(problem.code);
            problem.into()
        }
    };
    reply.with(forward::REQUEST_ID_HEADER, request_id)
}

/// Every call that the edge makes can be repeated safely, so a failed one is tried on the next
/// origin. So is one that a stale origin answered: its answer is used only if no other origin gives
/// a better one in time.
pub async fn call(
    shopper: &Call<'_>,
    method: &str,
    path: &str,
    behalf: Option<Behalf<'_>>,
    timeout_ms: u32,
) -> Result<Answer, Problem> {
    let isolate = shopper.isolate;
    let to_probe = isolate.origins.borrow_mut().pick_to_probe(host::now());
    if let Some(index) = to_probe {
        shopper
            .context
            .wait_until(probe_stale(isolate.clone(), index));
    }

    let count = isolate.settings.origin_urls.len();
    let deadline = host::now().plus_ms(timeout_ms.into());
    let attempt_ms = i64::from(if count > 1 {
        timeout_ms / 2
    } else {
        timeout_ms
    });
    let mut failed = None;
    let mut fallback: Option<Answer> = None;
    for _ in 0..=count {
        let now = host::now();
        let left_ms = deadline.ms_since(now).min(attempt_ms);
        if left_ms < LEAST_ATTEMPT_MS {
            break;
        }
        let picked = match fallback {
            None => isolate.origins.borrow_mut().pick(now, failed),
            Some(_) => isolate.origins.borrow_mut().pick_fresh(now, failed),
        };
        let Some(index) = picked else { break };
        let Some(answer) = ask(isolate, index, method, path, behalf, left_ms as u32).await else {
            failed = Some(index);
            continue;
        };
        let has_committed = method == "POST" && matches!(answer.reply.status, 200 | 201);
        if answer.stale_ms.is_none() || has_committed {
            return Ok(answer);
        }
        // Anything says more than `busy`, and the younger copy more than the older.
        fallback = fallback
            .into_iter()
            .chain([answer])
            .min_by_key(|it| (it.reply.status >= 500, it.stale_ms));
    }
    fallback.ok_or_else(|| Problem::busy("the origin cannot be reached"))
}

/// Why this one origin cannot be used, if it cannot.
pub async fn probe(isolate: &Isolate, url: &str) -> Result<(), String> {
    let answer = attempt(
        isolate,
        "GET",
        &format!("{url}{}", forward::INDEX_PATH),
        None,
        FETCH_TIMEOUT_MS,
    )
    .await;
    answer.map(drop).map_err(|failure| failure.message)
}

/// Finds out whether a stale origin has its ledger back.
async fn probe_stale(isolate: Rc<Isolate>, index: usize) {
    ask(
        &isolate,
        index,
        "GET",
        forward::INDEX_PATH,
        None,
        FETCH_TIMEOUT_MS,
    )
    .await;
}

/// Calls one origin, and notes how it did.
async fn ask(
    isolate: &Isolate,
    index: usize,
    method: &str,
    path: &str,
    behalf: Option<Behalf<'_>>,
    timeout_ms: u32,
) -> Option<Answer> {
    let url = &isolate.settings.origin_urls[index];
    match attempt(isolate, method, &format!("{url}{path}"), behalf, timeout_ms).await {
        Ok(answer) => {
            isolate
                .origins
                .borrow_mut()
                .answered(index, host::now(), answer.stale_ms);
            Some(answer)
        }
        Err(failure) => {
            let request = behalf
                .map(|behalf| format!(" request {}", behalf.request_id))
                .unwrap_or_default();
            // A failed fetch can quote its address, and the path may be a link.
            console_warn!(
                "{url} failed{request}: {}",
                failure.message.replace(path, "")
            );
            if failure.counts {
                let [jitter] = host::random();
                isolate
                    .origins
                    .borrow_mut()
                    .failed(index, host::now(), jitter);
            }
            None
        }
    }
}

async fn attempt(
    isolate: &Isolate,
    method: &str,
    url: &str,
    behalf: Option<Behalf<'_>>,
    timeout_ms: u32,
) -> Result<Answer, Failure> {
    let headers = Headers::new()?;
    headers.set(
        "authorization",
        &format!("Bearer {}", isolate.settings.edge_secret),
    )?;
    if let Some(Behalf { buyer, request_id }) = behalf {
        headers.set(forward::BUYER_HEADER, &forward::encode_buyer(buyer))?;
        headers.set(forward::REQUEST_ID_HEADER, request_id)?;
    }
    if let Some(refusals) = isolate.refusals.borrow_mut().take() {
        headers.set(forward::REFUSALS_HEADER, &refusals)?;
    }
    let (response, body) = host::fetch(method, url, &headers, None, timeout_ms).await?;
    let status = response.status();
    let headers = response.headers();
    if status == 401 {
        return Err(Failure {
            message: "it does not accept this DOORBUSTER_EDGE_SECRET".into(),
            counts: true,
        });
    }
    if !headers.has(forward::ORIGIN_HEADER)? {
        // A proxy or a firewall may dislike one shopper's address line or headers. The edge's own
        // calls show an outage.
        let is_about_request = behalf.is_some() && matches!(status, 400 | 403 | 413 | 414 | 431);
        let message = format!("something in front of it answered {status}");
        return Err(Failure {
            message,
            counts: !is_about_request,
        });
    }
    let mut reply = Reply::from_json_text(status, body);
    if let Some(seconds) = host::header(&headers, "retry-after") {
        reply = reply.with("retry-after", seconds);
    }
    let stale_ms =
        host::header(&headers, forward::STALE_HEADER).map(|age| age.parse().unwrap_or(u64::MAX));
    Ok(Answer { reply, stale_ms })
}
