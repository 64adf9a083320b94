//! What would spoil a sale, and what is going wrong now.

mod alerts;
mod doctor;

use doorbuster_shared::timestamp::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

pub use alerts::{Alert, AlertKind, AlertList, Backlog, Tally, Troubles};
pub use doctor::{Check, Diagnosis, Status, StripeKey};

/// What would spoil a sale.
#[derive(Serialize, JsonSchema)]
pub struct Checklist {
    /// Whether no check is a `problem`.
    pub ready: bool,
    /// When the stores, the edge and the outside services were tried. That is remembered for some
    /// seconds. The sale and the deliveries are read for each call.
    pub checked_at: Timestamp,
    /// The worst first.
    pub checks: Vec<ChecklistItem>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChecklistItem {
    /// No two in a list have the same.
    pub id: String,
    pub title: &'static str,
    pub state: ChecklistState,
    pub detail: String,
    pub remedy: Option<String>,
}

/// A `problem` would spoil the sale. A `warning` may be meant, or could not be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChecklistState {
    Problem,
    Warning,
    Ok,
}
