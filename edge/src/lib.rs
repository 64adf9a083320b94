//! The Worker that takes the crowd: pages, the clock, throttles, admission and one-time links.
//!
//! The modules here decide, as plain functions that are tested natively. `runtime` is the only
//! one that touches workerd, and exists only in the wasm build.

pub mod arrivals;
pub mod copies;
pub mod cors;
pub mod links;
pub mod origins;
pub mod refusals;
pub mod reply;
pub mod route;
pub mod session;
pub mod settings;
pub mod slot;
pub mod throttle;
pub mod turnstile;

#[cfg(target_arch = "wasm32")]
mod runtime;
