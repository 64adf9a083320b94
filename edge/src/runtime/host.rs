//! What the Worker asks of JavaScript: the clock, randomness, bodies, requests and responses.

use std::{cell::RefCell, pin::pin, time::Duration};

use doorbuster_shared::{limits, problem::Problem, timestamp::Timestamp};
use futures_util::future::{Either, select};
use futures_util::{FutureExt, TryStreamExt};
use worker::Delay;
use worker::js_sys::{self, Date, Uint8Array};
use worker::wasm_bindgen::{JsCast, JsValue};
use worker::web_sys::{
    AbortController, Headers, Request, RequestCache, RequestInit, RequestRedirect, Response,
    ResponseInit, WorkerGlobalScope,
};

use crate::reply::Reply;

/// A time-out runs in this many steps, and a stall of the isolate, however long, uses up only one.
/// Otherwise an isolate that a crowd has slowed would give up on answers that it has had no chance
/// to read, and tell the crowd to try again.
const TIMEOUT_STEPS: u32 = 8;

pub fn now() -> Timestamp {
    Timestamp::from_ms(Date::now() as i64)
}

/// Drawn from a pool, because each call into JavaScript costs more than the bytes do.
pub fn random<const N: usize>() -> [u8; N] {
    thread_local! {
        static POOL: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    POOL.with_borrow_mut(|pool| {
        if pool.len() < N {
            pool.resize(4_096, 0);
            getrandom::fill(pool).expect("workerd always has crypto.getRandomValues");
        }
        std::array::from_fn(|_| pool.pop().unwrap_or_default())
    })
}

pub fn header(headers: &Headers, name: &str) -> Option<String> {
    headers.get(name).ok().flatten()
}

/// Reads no more than the limit, whether or not the client stated a length.
pub async fn body(request: &Request, headers: &Headers) -> Result<Vec<u8>, Problem> {
    let too_large = || Problem::too_large(limits::SHOPPER_BODY_BYTES);
    let unreadable = || Problem::invalid("the body broke off");
    match header(headers, "content-length").and_then(|length| length.parse::<u64>().ok()) {
        Some(0) => Ok(Vec::new()),
        Some(length) if length > limits::SHOPPER_BODY_BYTES as u64 => Err(too_large()),
        Some(_) => {
            let buffer = request
                .array_buffer()
                .map_err(|_| unreadable())?
                .await
                .map_err(|_| unreadable())?;
            Ok(Uint8Array::new(&buffer).to_vec())
        }
        None => {
            let mut bytes = Vec::new();
            let Ok(mut chunks) = worker::Request::from(Clone::clone(request)).stream() else {
                return Ok(bytes);
            };
            while let Some(chunk) = chunks.try_next().await.map_err(|_| unreadable())? {
                if bytes.len() + chunk.len() > limits::SHOPPER_BODY_BYTES {
                    return Err(too_large());
                }
                bytes.extend(chunk);
            }
            Ok(bytes)
        }
    }
}

/// Gives up on a call. Neither a binding, nor the cache, nor a fetch has a time-out of its own.
pub async fn within<T>(
    timeout_ms: u32,
    call: impl Future<Output = worker::Result<T>>,
) -> worker::Result<T> {
    let step = Duration::from_millis(timeout_ms.into()) / TIMEOUT_STEPS;
    let timeout = async {
        for _ in 0..TIMEOUT_STEPS {
            Delay::from(step).await;
        }
    };
    match select(pin!(call), pin!(timeout)).await {
        Either::Left((outcome, _)) => outcome,
        Either::Right(_) => Err(format!("there was no answer within {timeout_ms} ms").into()),
    }
}

/// Follows no redirect. The time-out covers the answer's body too.
pub async fn fetch(
    method: &str,
    url: &str,
    headers: &Headers,
    body: Option<&str>,
    timeout_ms: u32,
) -> Result<(Response, String), JsValue> {
    let init = RequestInit::new();
    init.set_method(method);
    init.set_headers(headers);
    // Otherwise a rule in the zone's cache could give one buyer's orders to the next: they have the
    // same address.
    init.set_cache(RequestCache::NoStore);
    init.set_redirect(RequestRedirect::Manual);
    let controller = AbortController::new()?;
    init.set_signal(Some(&controller.signal()));
    if let Some(body) = body {
        init.set_body(&body.into());
    }
    let global: WorkerGlobalScope = js_sys::global().unchecked_into();
    let exchange = async {
        let response: Response = global
            .fetch_with_str_and_init(url, &init)
            .await?
            .unchecked_into();
        let text = response.text()?.await?.as_string().unwrap_or_default();
        Ok((response, text))
    };
    within(timeout_ms, exchange.map(Ok))
        .await
        .unwrap_or_else(|timeout| {
            controller.abort();
            Err(timeout.to_string().into())
        })
}

/// What was thrown, in words.
pub fn message(error: &JsValue) -> String {
    error
        .dyn_ref::<js_sys::Error>()
        .map(|error| error.message().into())
        .or(error.as_string())
        .unwrap_or_default()
}

pub fn respond(reply: Reply) -> Result<Response, JsValue> {
    let headers = Headers::new()?;
    headers.set("cache-control", "no-store")?;
    headers.set("x-content-type-options", "nosniff")?;
    if let Some((format, _)) = &reply.body {
        headers.set("content-type", format.content_type())?;
    }
    for (name, value) in &reply.headers {
        headers.set(name, value)?;
    }
    let init = ResponseInit::new();
    init.set_status(reply.status);
    init.set_headers(&headers);
    Response::new_with_opt_str_and_init(reply.body.as_ref().map(|(_, text)| text.as_str()), &init)
}
