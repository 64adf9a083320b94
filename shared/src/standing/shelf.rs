//! A bounded map for what can be fetched again: the parts of rosters, and copies of queues.

use std::collections::HashMap;
use std::hash::Hash;

use crate::timestamp::Timestamp;

/// What has not been used for this long is dropped when the shelf is next used.
const UNUSED_MS: i64 = 600_000;

/// It holds `MOST` values. For one more, it drops the one that was used longest ago.
pub struct Shelf<K, V, const MOST: usize> {
    kept: HashMap<K, Kept<V>>,
    swept_at: Timestamp,
}

struct Kept<V> {
    value: V,
    used_at: Timestamp,
}

impl<K, V, const MOST: usize> Default for Shelf<K, V, MOST> {
    fn default() -> Self {
        Self {
            kept: HashMap::new(),
            swept_at: Timestamp::default(),
        }
    }
}

impl<K: Copy + Eq + Hash, V: Clone + Default, const MOST: usize> Shelf<K, V, MOST> {
    /// The key's value, which is made if there is none.
    pub fn get(&mut self, key: K, now: Timestamp) -> V {
        if now.ms_since(self.swept_at) >= UNUSED_MS / 10 {
            self.kept
                .retain(|_, kept| now.ms_since(kept.used_at) < UNUSED_MS);
            self.swept_at = now;
        }
        if self.kept.len() >= MOST && !self.kept.contains_key(&key) {
            let oldest = self.kept.iter().min_by_key(|(_, kept)| kept.used_at);
            if let Some((&oldest, _)) = oldest {
                self.kept.remove(&oldest);
            }
        }
        let kept = self.kept.entry(key).or_insert_with(|| Kept {
            value: V::default(),
            used_at: now,
        });
        kept.used_at = now;
        kept.value.clone()
    }
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, rc::Rc};

    use super::*;

    #[test]
    fn the_least_used_makes_room_and_the_unused_goes() {
        let mut shelf = Shelf::<char, Rc<Cell<bool>>, 2>::default();
        for (ms, key, was_kept) in [
            (1, 'a', false),
            (2, 'b', false),
            (3, 'a', true),
            (4, 'c', false),
            (5, 'a', true),
            (6, 'b', false),
            (5 + UNUSED_MS, 'b', true),
            (5 + UNUSED_MS, 'a', false),
        ] {
            let value = shelf.get(key, Timestamp::from_ms(ms));
            assert_eq!(value.replace(true), was_kept, "{key} at {ms}");
        }
    }
}
