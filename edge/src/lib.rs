//! The Worker that takes the crowd: pages, the clock, throttles, admission and one-time links.
//!
//! | Folder | Job | Imports |
//! |---|---|---|
//! | `routes` | Answers each request, step by step | `platform`, `rules` |
//! | `platform` | Speaks to workerd, its cache and the origin | `rules` |
//! | `rules` | Decides, with no I/O, and is tested natively | `doorbuster_shared` |
//!
//! `routes` and `platform` exist only in the wasm build.

#[cfg(target_arch = "wasm32")]
mod platform;
#[cfg(target_arch = "wasm32")]
mod routes;
pub mod rules;

// The paths at which these modules were released.
pub use rules::{
    cors, links, origins, refusals, reply, route, session, settings, slot, throttle, turnstile,
};

/// What `entry.js` calls for each request, with its body if it has read that. The result is the
/// response, or a promise of it.
#[cfg(target_arch = "wasm32")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn serve(
    request: worker::web_sys::Request,
    env: worker::Env,
    context: worker::worker_sys::Context,
    body: Option<Vec<u8>>,
) -> Result<wasm_bindgen::JsValue, wasm_bindgen::JsValue> {
    platform::promise::now_or_promised(async move {
        let context = worker::Context::new(context);
        Ok(routes::serve(&request, body, &env, &context).await?.into())
    })
}
