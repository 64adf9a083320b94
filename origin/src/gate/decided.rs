//! Queue entries that the ledger has decided, and that wait to be removed by their shard's next
//! sync.
//!
//! Until then the gate is as right as before: it has the older stock, less these entries. But
//! another origin's sync brings the newer stock, and the gate then counts their units twice. So
//! entries wait only while that could hide no more than a small part of the stock, or fill a small
//! part of the queue.

use std::collections::HashMap;

use parking_lot::Mutex;

/// A small part is one in this many.
const PARTS: u64 = 8;

/// By the sale's gate id and the shard's index.
#[derive(Default)]
pub struct Decided(Mutex<HashMap<(u64, u32), Waiting>>);

#[derive(Default)]
struct Waiting {
    entries: Vec<String>,
    units: u64,
}

impl Decided {
    /// Says whether the entries can go on waiting, given the `room` that their units are a part of.
    pub fn add(&self, shard: (u64, u32), entries: Vec<String>, units: u64, room: u64) -> bool {
        let mut shards = self.0.lock();
        let waiting = shards.entry(shard).or_default();
        waiting.entries.extend(entries);
        waiting.units += units;
        waiting.units * PARTS < room
    }

    /// If the sync that takes them fails, they stay in the queue, and recovery finds them already
    /// decided.
    pub fn take(&self, shard: (u64, u32)) -> Vec<String> {
        self.0.lock().remove(&shard).unwrap_or_default().entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_wait_until_they_are_an_eighth_of_the_room() {
        let decided = Decided::default();
        let add = |shard, id: &str| decided.add((1, shard), vec![id.into()], 5, 80);
        assert_eq!([add(0, "a"), add(1, "b"), add(0, "c")], [true, true, false]);
        assert_eq!(decided.take((1, 0)), ["a", "c"]);
        assert!(add(0, "d"));
    }
}
