//! Thins a crowd, so that about as many buyers get a link as there are units for.
//!
//! The crowd is the origin's estimate, or this isolate's own count of buyers if that is larger. The
//! isolate has its count a second or two before the origin has its estimate.

use std::hash::{DefaultHasher, Hash, Hasher};

use doorbuster_shared::admission::{self, SLOT_MS};
use doorbuster_shared::{draw::Mode, ids::BuyerId, order::Line, secret::Key};
use doorbuster_shared::{snapshot::Snapshot, timestamp::Timestamp};

/// 8 KiB for each sale that is being asked for. At 5,000 buyers a second, it misses one in twelve.
const SEEN_BITS: u64 = 65_536;

/// The buyers who have asked this isolate for one sale's links. Each counts once in a second, for
/// the sale and for each item, however often they ask.
#[derive(Default)]
pub struct Arrivals {
    second: i64,
    sale: Rate,
    items: Vec<Rate>,
    /// A bit for the hash of each thing that was counted in this second. A collision can only lower
    /// a count.
    seen: Vec<u64>,
}

/// Buyers in this second and in the one before.
#[derive(Clone, Copy, Default)]
struct Rate {
    current: u32,
    previous: u32,
}

impl Rate {
    fn buyers_a_second(self) -> f64 {
        self.current.max(self.previous).into()
    }
}

impl Arrivals {
    /// Counts a buyer who asks for these lines, and rolls whether they get a link. The roll is the
    /// same throughout a second. Everyone gets to enter a draw, and is not counted.
    pub fn admit(
        &mut self,
        snapshot: &Snapshot,
        buyer: &BuyerId,
        lines: &[Line],
        key: &Key,
        now: Timestamp,
    ) -> bool {
        if snapshot.sale.mode == Mode::Draw {
            return true;
        }
        let positions = lines.iter().filter_map(|line| snapshot.position(&line.sku));
        let chance = self.chance(snapshot, buyer, positions, now);
        chance >= 1.0 || admission::roll(key, &snapshot.sale.id, buyer, now) < chance
    }

    /// Counts a buyer who asks for these items, and gives their chance: that of the scarcest. With
    /// no unit left, what buyers compete for is the room on the waitlist.
    pub fn chance(
        &mut self,
        snapshot: &Snapshot,
        buyer: &BuyerId,
        positions: impl Iterator<Item = usize>,
        now: Timestamp,
    ) -> f64 {
        self.advance(now, snapshot.sale.items.len());
        if self.mark_seen(buyer, None) {
            self.sale.current += 1;
        }
        let sale_crowd = self.sale.buyers_a_second().max(snapshot.crowd.iter().sum());

        let mut least = 1.0_f64;
        for position in positions {
            if self.mark_seen(buyer, Some(position)) {
                self.items[position].current += 1;
            }
            let estimate = snapshot.crowd.get(position).copied().unwrap_or_default();
            let item_crowd = self.items[position].buyers_a_second().max(estimate);
            let supply = match snapshot.sale.items[position].available {
                Some(0) => Some(snapshot.waitlist_room),
                available => available,
            };
            least = least.min(admission::chance(supply, item_crowd, sale_crowd));
        }
        least
    }

    fn advance(&mut self, now: Timestamp, item_count: usize) {
        let second = now.ms() / SLOT_MS;
        if second != self.second {
            let is_next = second == self.second + 1;
            for rate in self.items.iter_mut().chain([&mut self.sale]) {
                rate.previous = if is_next { rate.current } else { 0 };
                rate.current = 0;
            }
            self.seen.clear();
            self.second = second;
        }
        self.seen.resize(SEEN_BITS as usize / 64, 0);
        self.items.resize(item_count, Rate::default());
    }

    /// Notes that the buyer has asked in this second for the item, or with `None` for the sale.
    /// True if they had not before.
    fn mark_seen(&mut self, buyer: &BuyerId, item: Option<usize>) -> bool {
        let mut hasher = DefaultHasher::new();
        (self.second, buyer.as_str(), item).hash(&mut hasher);
        let bit = hasher.finish() % SEEN_BITS;
        let word = &mut self.seen[bit as usize / 64];
        let mask = 1 << (bit % 64);
        let is_first = *word & mask == 0;
        *word |= mask;
        is_first
    }
}
