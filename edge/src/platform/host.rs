//! What the Worker asks of JavaScript: the clock, randomness, bodies, assets and HTTP.

use std::{cell::RefCell, pin::pin, time::Duration};

use doorbuster_shared::{limits, problem::Problem, timestamp::Timestamp};
use futures_util::future::{Either, select};
use futures_util::{FutureExt, TryStreamExt};
use wasm_bindgen::prelude::wasm_bindgen;
use worker::js_sys::{self, Array, Date, Uint8Array};
use worker::wasm_bindgen::{JsCast, JsValue};
use worker::web_sys::{
    AbortController, Headers, Request, RequestCache, RequestInit, RequestRedirect, Response,
    WorkerGlobalScope,
};
use worker::{Delay, Env};

use crate::rules::reply::{Format, Reply};

/// A time-out runs in this many steps, and a stall of the isolate, however long, uses up only one.
/// Otherwise an isolate that a crowd has slowed would give up on answers that it has had no chance
/// to read, and tell the crowd to try again.
const TIMEOUT_STEPS: u32 = 8;
const ASSETS_TIMEOUT_MS: u32 = 8_000;
const RANDOM_POOL_BYTES: usize = 4_096;

/// The answer to a [`fetch`], with its body read to the end.
pub struct Received {
    pub response: Response,
    pub body: String,
}

/// The request's headers that the edge reads. JavaScript has their names, so none is copied out of
/// wasm.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum RequestHeader {
    Accept = "accept",
    AcceptLanguage = "accept-language",
    Address = "cf-connecting-ip",
    /// From a proxy that passes on whatever `Host` the client sent, as `deploy/nginx.conf` does.
    AnyHost = "doorbuster-any-host",
    Authorization = "authorization",
    ContentLength = "content-length",
    Cookie = "cookie",
    FetchMode = "sec-fetch-mode",
    Origin = "origin",
    StripeSignature = "stripe-signature",
}

#[wasm_bindgen(module = "/src/platform/host.js")]
extern "C" {
    #[wasm_bindgen(js_name = requestHeader)]
    pub fn request_header(request: &Request, name: RequestHeader) -> Option<String>;

    #[wasm_bindgen(js_name = hasValues)]
    pub fn has_values(env: &Env, sources: &Array) -> bool;

    #[wasm_bindgen(js_name = newResponse, catch)]
    fn new_response(
        status: u16,
        headers: &Headers,
        text: Option<&str>,
    ) -> Result<Response, JsValue>;

    #[wasm_bindgen(js_name = verifies)]
    fn verify(algorithm: &str, key: &str, signature: &[u8], text: &str) -> js_sys::Promise;
}

/// Whether a public key signed `text`, by WebCrypto. The algorithm and the key are JSON.
pub async fn verifies(algorithm: &str, key: &str, signature: &[u8], text: &str) -> bool {
    let verdict = verify(algorithm, key, signature, text).await;
    verdict.is_ok_and(|verdict| verdict == JsValue::TRUE)
}

pub fn now() -> Timestamp {
    Timestamp::from_ms(Date::now() as i64)
}

/// Drawn from a pool, because each call into JavaScript costs more than the bytes do.
///
/// It panics in a runtime with no `crypto.getRandomValues`, where no link would be safe to issue.
pub fn random<const N: usize>() -> [u8; N] {
    thread_local! {
        static POOL: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    POOL.with_borrow_mut(|pool| {
        if pool.len() < N {
            pool.resize(RANDOM_POOL_BYTES, 0);
            getrandom::fill(pool).expect("workerd always has crypto.getRandomValues");
        }
        std::array::from_fn(|_| pool.pop().unwrap_or_default())
    })
}

pub fn header(headers: &Headers, name: &str) -> Option<String> {
    headers.get(name).ok().flatten()
}

/// Reads no more than the limit, whether or not the client stated a length. The refusal is
/// `too_large`, or `invalid_request` if the body broke off.
pub async fn body(request: &Request) -> Result<Vec<u8>, Problem> {
    let stated_length = request_header(request, RequestHeader::ContentLength);
    match stated_length.and_then(|text| text.parse::<u64>().ok()) {
        Some(0) => Ok(Vec::new()),
        Some(length) if length > limits::SHOPPER_BODY_BYTES as u64 => Err(too_large()),
        Some(_) => whole_body(request).await.map_err(|_| broke_off()),
        None => chunked_body(request).await,
    }
}

async fn whole_body(request: &Request) -> Result<Vec<u8>, JsValue> {
    let buffer = request.array_buffer()?.await?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

async fn chunked_body(request: &Request) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::new();
    let Ok(mut chunks) = worker::Request::from(Clone::clone(request)).stream() else {
        return Ok(bytes);
    };
    while let Some(chunk) = chunks.try_next().await.map_err(|_| broke_off())? {
        if bytes.len() + chunk.len() > limits::SHOPPER_BODY_BYTES {
            return Err(too_large());
        }
        bytes.extend(chunk);
    }
    Ok(bytes)
}

fn too_large() -> Problem {
    Problem::too_large(limits::SHOPPER_BODY_BYTES)
}

fn broke_off() -> Problem {
    Problem::invalid("the body broke off")
}

/// The pages' document, from the `ASSETS` binding. It fails if either is missing, or on a time-out.
pub async fn index_html(env: &Env, site: &str) -> worker::Result<String> {
    let load = async {
        let assets = env.assets("ASSETS")?;
        let mut asset = assets.fetch(format!("{site}/index.html"), None).await?;
        if asset.status_code() != 200 {
            return Err("index.html is missing".into());
        }
        asset.text().await
    };
    within(ASSETS_TIMEOUT_MS, load).await
}

/// Fails if `work` has not ended in time, though what it began in JavaScript goes on. Neither a
/// binding, nor the cache, nor a fetch has a time-out of its own.
pub async fn within<T>(
    timeout_ms: u32,
    work: impl Future<Output = worker::Result<T>>,
) -> worker::Result<T> {
    let step = Duration::from_millis(timeout_ms.into()) / TIMEOUT_STEPS;
    let timeout = async {
        for _ in 0..TIMEOUT_STEPS {
            Delay::from(step).await;
        }
    };
    match select(pin!(work), pin!(timeout)).await {
        Either::Left((outcome, _)) => outcome,
        Either::Right(_) => Err(format!("there was no answer within {timeout_ms} ms").into()),
    }
}

/// Follows no redirect. Any status is an `Ok`. It fails if the network does, or on the time-out,
/// which covers the answer's body too and aborts the request.
pub async fn fetch(
    method: &str,
    url: &str,
    headers: &Headers,
    body: Option<&str>,
    timeout_ms: u32,
) -> Result<Received, JsValue> {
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
        let body = response.text()?.await?.as_string().unwrap_or_default();
        Ok(Received { response, body })
    };
    match within(timeout_ms, exchange.map(Ok)).await {
        Ok(outcome) => outcome,
        Err(timeout) => {
            controller.abort();
            Err(timeout.to_string().into())
        }
    }
}

/// What was thrown, in words.
pub fn message(error: &JsValue) -> String {
    match error.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => error.as_string().unwrap_or_default(),
    }
}

/// It fails on a header or a status that HTTP does not allow.
pub fn respond(reply: &Reply) -> Result<Response, JsValue> {
    thread_local! {
        /// Most answers have just these, and copying them costs less than making them.
        static JSON_HEADERS: Result<Headers, JsValue> = common_headers(Some(Format::Json));
    }
    let format = reply.body.as_ref().map(|(format, _)| *format);
    let text = reply.body.as_ref().map(|(_, text)| text.as_str());
    if format == Some(Format::Json) && reply.headers.is_empty() {
        return JSON_HEADERS.with(|headers| new_response(reply.status, headers.as_ref()?, text));
    }

    let headers = common_headers(format)?;
    for (name, value) in &reply.headers {
        match *name {
            "set-cookie" => headers.append(name, value)?,
            _ => headers.set(name, value)?,
        }
    }
    new_response(reply.status, &headers, text)
}

fn common_headers(format: Option<Format>) -> Result<Headers, JsValue> {
    let headers = Headers::new()?;
    headers.set("cache-control", "no-store")?;
    headers.set("x-content-type-options", "nosniff")?;
    if let Some(format) = format {
        headers.set("content-type", format.content_type())?;
    }
    Ok(headers)
}
