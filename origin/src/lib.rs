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

mod services;

mod http;
mod jobs;
pub mod settings;

mod serve;

pub use http::openapi_document;
pub use model::currency;
pub use model::mail::MailState;
pub use serve::serve;

/// For `doorbuster doctor`, which tries the stores and the relays as the server would use them.
pub mod checkup {
    pub mod drand {
        pub use crate::providers::drand::{DrandSettings, newest_round_at, try_relay};
    }

    pub mod gate {
        pub use crate::gate::{Checkup, Topology};
    }

    pub mod mail {
        pub use crate::providers::mail::{MailSettings, Smtp};
    }

    pub mod stripe {
        pub use crate::providers::stripe::{Endpoint, Stripe, StripeSettings};
    }

    pub mod ledger {
        pub use crate::error::Error;
        pub use crate::ledger::Schema;
        pub use crate::ledger::checkup::{Fault, checkup, try_writes};
    }
}

/// For `doorbuster verify`, which recomputes a draw by the server's own rules.
pub mod proof {
    pub use crate::model::beacon::time_of;
    pub use crate::model::list_message;
    pub use crate::rules::draw::randomness;
}
