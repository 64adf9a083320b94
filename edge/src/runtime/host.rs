//! What the Worker asks of JavaScript: the clock, randomness, bodies and responses.

use std::cell::RefCell;

use doorbuster_shared::{limits, problem::Problem, timestamp::Timestamp};
use futures_util::TryStreamExt;
use worker::js_sys::{Date, Uint8Array};
use worker::wasm_bindgen::JsValue;
use worker::web_sys::{Headers, Request, Response, ResponseInit};

use crate::reply::Reply;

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
            let buffer = request.array_buffer().map_err(|_| unreadable())?.await.map_err(|_| unreadable())?;
            Ok(Uint8Array::new(&buffer).to_vec())
        }
        None => {
            let mut bytes = Vec::new();
            let Ok(mut chunks) = worker::Request::from(Clone::clone(request)).stream() else { return Ok(bytes) };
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
