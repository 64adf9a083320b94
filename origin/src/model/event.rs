//! An event in the feed.

use doorbuster_shared::entry::Entry;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;
use serde_json::Value;

use super::note::Note;
use super::order::{Billing, OrderRow};

pub struct EventRow {
    /// Counts from 1 over all sales, in the order that the relay moved the events.
    pub position: u64,
    pub sale_no: u32,
    pub at: Timestamp,
    /// The note's plain JSON, if it is none that this origin can read.
    pub note: Result<Note<String>, Value>,
}

impl EventRow {
    pub fn new(position: u64, sale_no: u32, at: Timestamp, note: &str) -> Self {
        let as_plain_json = |_| serde_json::from_str(note).unwrap_or_default();
        let with_true_type = |mut note: Note<String>| {
            note.kind = note.newer_type.take().unwrap_or(note.kind);
            if let (Some(sale), Some(mode)) = (&mut note.sale, note.newer_mode.take()) {
                sale.terms.mode = mode;
            }
            note
        };
        Self {
            position,
            sale_no,
            at,
            note: serde_json::from_str(note)
                .map(with_true_type)
                .map_err(as_plain_json),
        }
    }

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
}

/// What an event is about, as it was at the time.
pub enum Subject {
    Order(Box<OrderRow>, Billing<'static>),
    Entry(Box<Entry>),
    Sale(Box<Sale>),
    /// Only a newer origin can put it together.
    Unreadable,
    /// Its sale has just been deleted.
    Gone,
}
