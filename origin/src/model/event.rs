//! An event in the feed, and the attempts to deliver it.

use doorbuster_shared::entry::Entry;
use doorbuster_shared::event::DeliveryState;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;
use serde_json::Value;

use super::note::Note;
use super::order::{Billing, OrderRow};

/// The longest wait between two attempts, whether by the back-off or at the destination's wish.
pub const LONGEST_RETRY_MS: f64 = 4.0 * 3_600_000.0;

pub struct EventRow {
    /// Counts from 1 over all sales, in the order that the relay moved the events.
    pub position: u64,
    pub sale_no: u32,
    pub at: Timestamp,
    /// The note's plain JSON, if it is none that this origin can read.
    pub note: Result<Note<String>, Value>,
    pub delivery: DeliveryState,
    /// When a pending webhook is next tried, or when any other was last.
    pub due_at: Timestamp,
    pub attempts: u32,
    pub first_attempt_at: Option<Timestamp>,
    pub last_error: Option<String>,
}

impl EventRow {
    /// The time keeps ids apart if the database is ever restored, and positions are given out
    /// again.
    pub fn id(&self) -> String {
        format!("evt_{}_{}", self.position, self.at.ms())
    }

    /// The position and the time in an id.
    pub fn parse_id(id: &str) -> Option<(u64, Timestamp)> {
        let (position, at_ms) = id.strip_prefix("evt_")?.split_once('_')?;
        let at = Timestamp::from_ms(at_ms.parse().ok()?);
        Some((position.parse().ok()?, at))
    }

    pub fn next_attempt_at(&self) -> Option<Timestamp> {
        (self.delivery == DeliveryState::Pending).then_some(self.due_at)
    }
}

/// What an event is about, as it was at the time.
pub enum Subject {
    Order(Box<OrderRow>, Billing),
    Entry(Box<Entry>),
    Sale(Box<Sale>),
    /// Only a newer origin can put it together.
    Unreadable,
    /// Its sale has just been deleted.
    Gone,
}

/// Why an attempt delivered nothing.
pub struct Failure {
    pub cause: String,
    /// How long the destination asked to be left alone. 0 if it did not.
    pub retry_after_ms: i64,
}

/// What one attempt has made of an event's delivery.
#[derive(Debug, PartialEq, Eq)]
pub struct Attempt {
    pub position: u64,
    pub state: DeliveryState,
    pub retry_in_ms: i64,
    pub error: Option<String>,
}
