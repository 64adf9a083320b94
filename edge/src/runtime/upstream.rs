//! Calls to the origin: with the edge's secret, within a time-out, and round an origin that fails.

use doorbuster_shared::{forward, jwt::Buyer, problem::Problem};
use worker::{console_warn, wasm_bindgen::JsValue, web_sys::Headers};

use super::{host, isolate::Isolate};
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

/// Passes a shopper's call on. Whatever comes of it carries the request id, which the origin logs.
pub async fn forward(isolate: &Isolate, method: &str, path: &str, buyer: &Buyer) -> Reply {
    let request_id = format!("{:016x}", u64::from_ne_bytes(host::random()));
    let reply = call(isolate, method, path, Some(Behalf { buyer, request_id: &request_id }), FORWARD_TIMEOUT_MS).await;
    let reply = reply.unwrap_or_else(|problem| {
        isolate.refusals.borrow_mut().count(problem.code);
        problem.into()
    });
    reply.with(forward::REQUEST_ID_HEADER, request_id)
}

/// Every call that the edge makes can be repeated safely, so a failed one is tried on the next origin.
pub async fn call(
    isolate: &Isolate,
    method: &str,
    path: &str,
    behalf: Option<Behalf<'_>>,
    timeout_ms: u32,
) -> Result<Reply, Problem> {
    let urls = &isolate.settings.origin_urls;
    let deadline = host::now().plus_ms(timeout_ms.into());
    let attempt_ms = i64::from(if urls.len() > 1 { timeout_ms / 2 } else { timeout_ms });
    let mut failed = None;
    for _ in 0..urls.len().max(2) {
        let now = host::now();
        let left_ms = deadline.ms_since(now).min(attempt_ms);
        if left_ms < LEAST_ATTEMPT_MS {
            break;
        }
        let Some(index) = isolate.origins.borrow_mut().pick(now, failed) else { break };
        match attempt(isolate, method, &format!("{}{path}", urls[index]), behalf, left_ms as u32).await {
            Ok(reply) => {
                isolate.origins.borrow_mut().succeeded(index);
                return Ok(reply);
            }
            Err(error) => {
                let request = behalf.map(|behalf| format!(" request {}", behalf.request_id)).unwrap_or_default();
                // A failed fetch can quote its address, and the path may be a link.
                console_warn!("{} failed{request}: {}", urls[index], host::message(&error).replace(path, ""));
                let [jitter] = host::random();
                isolate.origins.borrow_mut().failed(index, host::now(), jitter);
                failed = Some(index);
            }
        }
    }
    Err(Problem::busy("the origin cannot be reached"))
}

/// Why this one origin cannot be used, if it cannot.
pub async fn probe(isolate: &Isolate, url: &str) -> Result<(), String> {
    let reply = attempt(isolate, "GET", &format!("{url}{}", forward::INDEX_PATH), None, FETCH_TIMEOUT_MS).await;
    reply.map(drop).map_err(|error| host::message(&error))
}

async fn attempt(
    isolate: &Isolate,
    method: &str,
    url: &str,
    behalf: Option<Behalf<'_>>,
    timeout_ms: u32,
) -> Result<Reply, JsValue> {
    let headers = Headers::new()?;
    headers.set("authorization", &format!("Bearer {}", isolate.settings.edge_secret))?;
    if let Some(Behalf { buyer, request_id }) = behalf {
        headers.set(forward::BUYER_HEADER, &forward::encode_buyer(buyer))?;
        headers.set(forward::REQUEST_ID_HEADER, request_id)?;
    }
    if let Some(refusals) = isolate.refusals.borrow_mut().take() {
        headers.set(forward::REFUSALS_HEADER, &refusals)?;
    }
    let (response, body) = host::fetch(method, url, &headers, None, timeout_ms).await?;
    let (status, headers) = (response.status(), response.headers());
    if status == 401 {
        return Err("it does not accept this DOORBUSTER_EDGE_SECRET".into());
    }
    if !headers.has(forward::ORIGIN_HEADER)? {
        return Err(format!("something in front of it answered {status}").into());
    }
    let reply = Reply::from_json_text(status, body);
    Ok(match host::header(&headers, "retry-after") {
        Some(seconds) => reply.with("retry-after", seconds),
        None => reply,
    })
}
