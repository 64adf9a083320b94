//! The origin server. What is public here is what the `doorbuster` command in `cli/` needs of it.
//!
//! The modules are listed from the bottom up: each imports only some of those before it, and
//! `./dev lint` holds them to that.

pub mod clock;
pub mod skew;
pub mod spreadsheet;

mod model;

mod error;
pub mod export;
pub mod import;
mod metrics;
mod rules;

mod gate;
mod ledger;
mod providers;

pub mod settings;

pub mod doctor;

mod services;

mod http;
mod jobs;

mod serve;

pub use http::openapi_document;
pub use model::currency;
pub use model::mail::MailState;
pub use serve::serve;

/// For `doorbuster verify`, which recomputes a draw by the server's own rules.
pub mod proof {
    pub use crate::model::beacon::time_of;
    pub use crate::model::list_message;
    pub use crate::rules::draw::randomness;
}
