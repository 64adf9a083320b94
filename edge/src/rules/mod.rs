//! What the edge decides. Nothing here does I/O, reads a clock or draws a random number: callers
//! pass those in, so all of it is tested natively.

pub mod addresses;
pub mod admission;
pub mod audience;
pub mod cookies;
pub mod copies;
pub mod cors;
pub mod document;
pub mod interest;
pub mod links;
pub mod listing;
pub mod oidc;
pub mod origins;
pub mod refusals;
pub mod reminders;
pub mod reply;
pub mod room;
pub mod route;
pub mod session;
pub mod settings;
pub mod sign_in;
pub mod slot;
pub mod standing;
pub mod store;
pub mod stripe;
pub mod throttle;
pub mod turnstile;
