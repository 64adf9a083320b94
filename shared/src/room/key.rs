//! Keys, which put the line in order.
//!
//! A key's top two bits are its stage, and the other thirty its offset in that stage:
//!
//! | Stage | Who | Offset |
//! |--:|---|---|
//! | 0 | Those who joined before the cut-off. With early access, only members. | Their lot |
//! | 1 | Those who came after, until the public's cut-off if there is one | When they came |
//! | 2 | The public who joined before their own cut-off | Their lot |
//! | 3 | Everyone who came after that | When they came |

use serde::{Deserialize, Serialize};

use super::Room;
use crate::timestamp::Timestamp;

const OFFSET_BITS: u32 = 30;
/// How many keys a stage has.
pub(super) const STAGE_KEYS: u32 = 1 << OFFSET_BITS;
/// Arrivals are told apart by the millisecond for this long, which is six days, and then by the
/// second.
const FINE_MS: i64 = 1 << (OFFSET_BITS - 1);

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct LineKey(pub u32);

/// Those who share a shuffle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    /// Everyone, or with early access the members.
    First,
    Public,
}

/// A buyer's chance in one sale. It is the same whenever, and however often, they join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lot {
    /// Orders them in the shuffle.
    pub shuffle: u32,
    /// Decides whether the census takes them as a sample of the late.
    pub sample: u32,
}

impl Pool {
    pub const ALL: [Self; 2] = [Self::First, Self::Public];

    /// The first key of its shuffle.
    pub const fn front(self) -> LineKey {
        LineKey(self as u32 * 2 * STAGE_KEYS)
    }

    /// The first key after its shuffle.
    pub const fn first_late(self) -> LineKey {
        LineKey(self.front().0 + STAGE_KEYS)
    }
}

impl LineKey {
    pub const FRONT: Self = Self(0);
    /// No ticket has this key, so a threshold can pass them all.
    pub const END: Self = Self(u32::MAX);

    /// `None` for a pool that the sale does not open to.
    pub fn of(room: &Room, pool: Pool, lot: Lot, joined_at: Timestamp) -> Option<Self> {
        if joined_at < room.cutoff_of(pool)? {
            return Some(Self(pool.front().0 + lot.shuffle % STAGE_KEYS));
        }
        let (pool, cutoff) = match room.public_cutoff {
            Some(cutoff) if joined_at >= cutoff => (Pool::Public, cutoff),
            _ => (Pool::First, room.cutoff),
        };
        let ms = joined_at.ms_since(cutoff);
        let offset = ms.min(FINE_MS) + (ms - FINE_MS).max(0) / 1_000;
        let offset = offset.min(i64::from(STAGE_KEYS) - 2) as u32;
        Some(Self(pool.first_late().0 + offset))
    }

    pub fn pool(self) -> Pool {
        if self < Pool::Public.front() {
            Pool::First
        } else {
            Pool::Public
        }
    }

    pub fn is_shuffled(self) -> bool {
        self < self.pool().first_late()
    }

    /// The lowest threshold that calls it.
    pub(super) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pool_is_shuffled_and_the_late_follow_it_in_order() {
        let at = Timestamp::from_ms;
        let room = Room {
            cutoff: at(1_000),
            public_cutoff: Some(at(5_000)),
            moved_at: None,
            items: Vec::new(),
        };
        let key = |(pool, shuffle, ms)| {
            LineKey::of(&room, pool, Lot { shuffle, sample: 0 }, at(ms)).unwrap()
        };
        let line = [
            (Pool::First, 1, 999),
            (Pool::First, u32::MAX, 0),
            (Pool::First, 9, 1_000),
            (Pool::First, 0, 4_999),
            (Pool::Public, 1, 4_999),
            (Pool::Public, u32::MAX, 0),
            (Pool::Public, 9, 5_000),
            (Pool::First, 0, 5_001),
            (Pool::Public, 0, FINE_MS + 60_000),
            (Pool::Public, 0, FINE_MS + 61_000),
            (Pool::Public, 0, FINE_MS * 10_000),
        ];
        let keys = line.map(key);
        assert!(keys.is_sorted_by(|one, next| one < next), "{keys:?}");
        assert!(keys[10] < LineKey::END);
        assert_eq!(key((Pool::First, 7, 0)), key((Pool::First, 7, 999)));
    }
}
