//! Records that the ledger has decided, and that wait to be removed from the stream by their
//! shard's next sync.
//!
//! Until then the gate is as right as before: it has the older stock, less these records. But
//! another origin's sync brings the newer stock, and the gate then counts their units twice. So
//! records wait only while that could hide no more than a small part of the stock, or fill a small
//! part of the stream.

use std::collections::HashMap;

use parking_lot::Mutex;

/// A small part is one in this many.
const PARTS: u64 = 8;

/// By the sale's gate id and the shard's index.
#[derive(Default)]
pub struct Removals(Mutex<HashMap<(u64, u32), Waiting>>);

#[derive(Default)]
struct Waiting {
    record_ids: Vec<String>,
    units: u64,
}

impl Removals {
    /// `units` is how many the records have won.
    pub fn add(&self, shard: (u64, u32), record_ids: Vec<String>, units: u64) {
        let mut shards = self.0.lock();
        let waiting = shards.entry(shard).or_default();
        waiting.record_ids.extend(record_ids);
        waiting.units += units;
    }

    /// Whether the shard's records can go on waiting, given the `room` that their units are a part
    /// of.
    pub fn can_wait(&self, shard: (u64, u32), room: u64) -> bool {
        let units = self.0.lock().get(&shard).map_or(0, |waiting| waiting.units);
        units * PARTS < room
    }

    /// If the sync that takes them fails, they stay in the stream, and recovery finds them already
    /// decided.
    pub fn take(&self, shard: (u64, u32)) -> Vec<String> {
        self.0.lock().remove(&shard).unwrap_or_default().record_ids
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_wait_until_they_are_an_eighth_of_the_room() {
        let removals = Removals::default();
        let add = |shard, id: &str| {
            removals.add((1, shard), vec![id.into()], 5);
            removals.can_wait((1, shard), 80)
        };
        assert_eq!([add(0, "a"), add(1, "b"), add(0, "c")], [true, true, false]);
        assert_eq!(removals.take((1, 0)), ["a", "c"]);
        assert!(add(0, "d"));
    }
}
