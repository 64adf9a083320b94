//! Calls to the origin: with the edge's secret, within a time-out, and round an origin that fails.

use doorbuster_shared::{forward, jwt::Buyer, problem::Problem};
use worker::wasm_bindgen::{JsCast, JsValue};
use worker::web_sys::{AbortSignal, Headers, RequestInit, RequestRedirect, Response, WorkerGlobalScope};
use worker::{console_warn, js_sys};

use super::{host, isolate::Isolate};
use crate::reply::Reply;

/// Leaves a shopper with an answer within three seconds. The origin itself answers in one.
pub const FORWARD_TIMEOUT_MS: u32 = 2_600;
const LEAST_ATTEMPT_MS: i64 = 200;

/// Every call that the edge makes can be repeated safely, so a failed one is tried on the next origin.
pub async fn call(
    isolate: &Isolate,
    method: &str,
    path: &str,
    buyer: Option<&Buyer>,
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
        match attempt(isolate, method, &format!("{}{path}", urls[index]), buyer, left_ms as u32).await {
            Ok(reply) => {
                isolate.origins.borrow_mut().succeeded(index);
                return Ok(reply);
            }
            Err(error) => {
                let cause = error.dyn_ref::<js_sys::Error>().map(|error| error.message().into()).unwrap_or(error);
                // A failed fetch can quote its address, and the path may be a link.
                console_warn!("{} failed: {}", urls[index], cause.as_string().unwrap_or_default().replace(path, ""));
                let [jitter] = host::random();
                isolate.origins.borrow_mut().failed(index, host::now(), jitter);
                failed = Some(index);
            }
        }
    }
    Err(Problem::busy("the origin cannot be reached"))
}

async fn attempt(
    isolate: &Isolate,
    method: &str,
    url: &str,
    buyer: Option<&Buyer>,
    timeout_ms: u32,
) -> Result<Reply, JsValue> {
    let headers = Headers::new()?;
    headers.set("authorization", &format!("Bearer {}", isolate.settings.edge_secret))?;
    if let Some(buyer) = buyer {
        headers.set(forward::BUYER_HEADER, &forward::encode_buyer(buyer))?;
    }
    let init = RequestInit::new();
    init.set_method(method);
    init.set_headers(&headers);
    init.set_redirect(RequestRedirect::Manual);
    init.set_signal(Some(&AbortSignal::timeout_with_u32(timeout_ms)));
    let global: WorkerGlobalScope = js_sys::global().unchecked_into();
    let response: Response = global.fetch_with_str_and_init(url, &init).await?.unchecked_into();
    let (status, headers) = (response.status(), response.headers());
    let body = response.text()?.await?.as_string().unwrap_or_default();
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
