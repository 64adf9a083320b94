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

#[cfg(target_arch = "wasm32")]
#[worker::event(fetch)]
async fn fetch(
    request: worker::web_sys::Request,
    env: worker::Env,
    context: worker::Context,
) -> worker::Result<worker::web_sys::Response> {
    routes::serve(&request, &env, &context).await
}
