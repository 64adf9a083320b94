//! The origin server. What is public here is what the `doorbuster` command in `cli/` needs of it.

mod app;
mod audit;
mod catalog;
pub mod clock;
pub mod currency;
mod demand;
mod draw;
mod entry_lane;
mod error;
pub mod export;
mod gate;
mod http;
mod jobs;
mod ledger;
mod metrics;
mod purchase;
mod serve;
pub mod settings;
pub mod skew;

pub use http::openapi_document;
pub use serve::serve;

/// For `doorbuster doctor`, which tries the stores and the relays as the server would use them.
pub mod checkup {
    pub mod drand {
        pub use crate::draw::drand::{newest_round_at, try_relay};
        pub use crate::settings::DrandSettings;
    }

    pub mod gate {
        pub use crate::gate::{Checkup, Topology};
    }

    pub mod ledger {
        pub use crate::error::Error;
        pub use crate::ledger::{Fault, Schema, checkup, try_writes};
    }
}

/// For `doorbuster verify`, which recomputes a draw by the server's own rules.
pub mod proof {
    pub use crate::draw::drand::time_of;
    pub use crate::draw::randomness;
    pub use crate::draw::secret::list_message;
}
