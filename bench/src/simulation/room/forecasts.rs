//! What the room tells each shopper, against what is so.

use doorbuster_shared::room::key::LineKey;
use doorbuster_shared::room::wire::{Outlook, Turn, TurnState};
use doorbuster_shared::snapshot::Snapshot;

use super::shopper::Shopper;

/// A place is good if it is within this share of the true one.
const PLACE_TOLERANCE: f64 = 0.2;
/// A wait is good if it is within this factor of the true one, or this close to it.
const WAIT_FACTOR: f64 = 2.0;
const WAIT_SLACK_MS: i64 = 5_000;

/// What a shopper has been told, from the shuffle until their call or their size's sell-out.
#[derive(Default)]
pub struct Told {
    /// The tickets with a lower key, once that has been looked up.
    ahead: Option<u32>,
    pub places: u16,
    pub bad_places: u16,
    /// When the first wait was told, and its length.
    first_wait_ms: Option<(i64, i64)>,
    pub was_likely: bool,
    pub was_unlikely: bool,
    /// When the page heard of the call or the sell-out.
    pub ended_ms: Option<i64>,
    pub was_called: bool,
}

impl Told {
    /// Of the first wait that was told. `None` if there was none, or it had no end.
    pub fn was_wait_good(&self) -> Option<bool> {
        let (told_ms, wait_ms) = self.first_wait_ms?;
        let true_ms = self.ended_ms? - told_ms;
        let ratio = wait_ms as f64 / true_ms as f64;
        let is_close = (wait_ms - true_ms).abs() <= WAIT_SLACK_MS;
        Some(is_close || (1.0 / WAIT_FACTOR..=WAIT_FACTOR).contains(&ratio))
    }
}

/// Every ticket's key, in order.
pub struct Places(Vec<LineKey>);

impl Places {
    pub fn new(shoppers: &[Shopper]) -> Self {
        let mut keys: Vec<_> = shoppers.iter().map(|shopper| shopper.key).collect();
        keys.sort_unstable();
        Self(keys)
    }

    /// Call with each answer that the edge gives, and the snapshot that it was made from.
    pub fn note(&self, shopper: &mut Shopper, turn: &Turn, snapshot: &Snapshot, ms: i64) {
        let heard_ms = ms + shopper.latency_ms;
        let told = &mut shopper.told;
        let Some(place) = turn.place.filter(|_| told.ended_ms.is_none()) else {
            return;
        };
        if turn.state != TurnState::Waiting {
            told.ended_ms = Some(heard_ms);
            told.was_called = turn.state == TurnState::Called;
            return;
        }

        let threshold = snapshot.room.as_ref().unwrap().room.threshold(shopper.size);
        let ahead = *told.ahead.get_or_insert_with(|| self.before(shopper.key));
        let true_place = f64::from(1 + ahead - self.before(threshold));
        told.places += 1;
        if (place as f64 - true_place).abs() > PLACE_TOLERANCE * true_place {
            told.bad_places += 1;
        }
        let wait_ms = turn.wait_seconds.unwrap() as i64 * 1_000;
        told.first_wait_ms.get_or_insert((heard_ms, wait_ms));
        told.was_likely |= turn.outlook == Outlook::Likely;
        told.was_unlikely |= turn.outlook == Outlook::Unlikely;
    }

    fn before(&self, key: LineKey) -> u32 {
        self.0.partition_point(|&other| other < key) as u32
    }
}
