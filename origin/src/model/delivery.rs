//! A delivery: one event or mail on its way to one destination, with retries of its own.

use doorbuster_shared::event::DeliveryState;
use doorbuster_shared::timestamp::Timestamp;

use super::event::EventRow;

/// The longest wait between two attempts, whether by the back-off or at the destination's wish.
pub const LONGEST_RETRY_MS: f64 = 4.0 * 3_600_000.0;

pub struct Delivery {
    /// Its event's, or its mail's number.
    pub position: u64,
    pub state: DeliveryState,
    /// When a pending one is next tried, or when any other was last.
    pub due_at: Timestamp,
    pub attempts: u32,
    pub first_attempt_at: Option<Timestamp>,
    pub last_error: Option<String>,
}

impl Delivery {
    pub fn next_attempt_at(&self) -> Option<Timestamp> {
        (self.state == DeliveryState::Pending).then_some(self.due_at)
    }
}

/// Why an attempt delivered nothing.
pub struct Failure {
    pub cause: String,
    /// How long the destination asked to be left alone. 0 if it did not.
    pub retry_after_ms: i64,
}

/// How an attempt ended.
pub enum Ending {
    Delivered,
    /// Another may do better.
    Failed(Failure),
    /// The destination will never take it, for this cause.
    Rejected(String),
}

impl From<Result<(), Failure>> for Ending {
    fn from(outcome: Result<(), Failure>) -> Self {
        outcome.map_or_else(Self::Failed, |()| Self::Delivered)
    }
}

/// What one attempt has made of a delivery.
#[derive(Debug, PartialEq, Eq)]
pub struct Attempt {
    pub position: u64,
    pub state: DeliveryState,
    pub retry_in_ms: i64,
    pub error: Option<String>,
}

/// How a destination is to be treated.
#[derive(Clone, Copy)]
pub struct DeliveryTerms {
    /// How many attempts one origin has under way, not counting those that seem to hang.
    pub at_once: usize,
    /// For one attempt.
    pub timeout_seconds: u32,
    /// For all of them.
    pub retry_seconds: u32,
}

/// Deliveries that no other origin will attempt until their lease runs out.
#[derive(Default)]
pub struct Leased {
    pub rows: Vec<(EventRow, Delivery)>,
    /// The ledger's time.
    pub at: Timestamp,
}
