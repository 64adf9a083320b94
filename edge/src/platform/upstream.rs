//! Requests to whichever origin can answer, round one that fails or is stale.

use std::rc::Rc;

use doorbuster_shared::{forward, jwt::Buyer, problem::Problem};
use worker::console_warn;

use super::exchange::{Answer, Failure, Request, exchange};
use super::{call::Call, host, isolate::Isolate};
use crate::rules::{reply::Reply, slot::FETCH_TIMEOUT_MS};

/// Leaves a shopper with an answer within three seconds. The origin itself answers in one.
pub const FORWARD_TIMEOUT_MS: u32 = 2_600;
/// An origin waits up to two seconds for the ledger, and of several each has half of this.
const NEWS_TIMEOUT_MS: u32 = 6_000;
/// With less time left than this, no further origin is tried.
const LEAST_ATTEMPT_MS: i64 = 200;

/// Shows whether an origin answers, and whether it is stale.
const PROBE: Request<'static> = Request::new("GET", forward::INDEX_PATH);

/// Passes a buyer's request on, as [`pass_on`] does. It may lead to a mail if they have an e-mail
/// address, so then the origin hears of their visit too.
pub async fn forward(call: &Call<'_>, method: &str, path: &str, buyer: &Buyer) -> Reply {
    let visitor = buyer.email.is_some().then(|| call.visitor(buyer));
    let request = Request {
        buyer: Some(visitor.as_ref().unwrap_or(buyer)),
        ..Request::new(method, path)
    };
    pass_on(call, request).await
}

/// Passes a caller's request on. The reply is the origin's, or `busy` if none answered in time, in
/// which case one may still have acted. Either way it has the request id, which the origin logs.
pub async fn pass_on(call: &Call<'_>, request: Request<'_>) -> Reply {
    let request_id = new_request_id();
    let request = Request {
        request_id: Some(&request_id),
        ..request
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
    header: Option<(&str, &str)>,
    timeout_ms: u32,
) -> Result<Answer, Problem> {
    let request = Request {
        header,
        ..Request::new("GET", path)
    };
    ask_any(call, request, timeout_ms).await
}

/// As [`get`], with news of who has asked for a sale.
pub async fn get_with_news(
    call: &Call<'_>,
    path: &str,
    header: Option<(&str, &str)>,
    news: &str,
) -> Result<Answer, Problem> {
    // With an id, a proxy that refuses so large a header is not taken for an outage.
    let request_id = new_request_id();
    let request = Request {
        request_id: Some(&request_id),
        header,
        news: Some(news),
        ..Request::new("GET", path)
    };
    ask_any(call, request, NEWS_TIMEOUT_MS).await
}

fn new_request_id() -> String {
    format!("{:016x}", u64::from_ne_bytes(host::random()))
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
        // A 202 promises nothing, so another origin may do better.
        let is_done = matches!(answer.reply.status, 200 | 201 | 204);
        let has_committed = request.method != "GET" && is_done;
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
    match request.request_id {
        Some(request_id) => console_warn!("{url} failed request {request_id}: {message}"),
        None => console_warn!("{url} failed: {message}"),
    }
}
