//! How many buyers have asked this isolate for a sale's links. The crowd is at least that large,
//! which the isolate knows a second or two before the origin does.

use std::hash::{DefaultHasher, Hash, Hasher};

use doorbuster_shared::{admission, ids::BuyerId, snapshot::Snapshot, timestamp::Timestamp};

/// 8 KiB for each sale that is being asked for. At 5,000 buyers a second, it misses one in twelve.
const SEEN_BITS: u64 = 65_536;

/// A buyer counts once in a slot, for the sale and for each item, however often they ask.
#[derive(Default)]
pub struct Arrivals {
    slot: i64,
    sale: Rate,
    items: Vec<Rate>,
    /// A bit for the hash of each thing that was counted in this slot. A collision can only lower a
    /// count.
    seen: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Rate {
    current: u32,
    previous: u32,
}

impl Rate {
    fn buyers_a_slot(self) -> f64 {
        self.current.max(self.previous).into()
    }
}

impl Arrivals {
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
        if self.is_first(buyer, None) {
            self.sale.current += 1;
        }
        let sale_crowd = self.sale.buyers_a_slot().max(snapshot.crowd.iter().sum());
        let mut least = 1.0_f64;
        for at in positions {
            if self.is_first(buyer, Some(at)) {
                self.items[at].current += 1;
            }
            let item_crowd = self.items[at]
                .buyers_a_slot()
                .max(snapshot.crowd.get(at).copied().unwrap_or_default());
            let places = snapshot.sale.items[at]
                .available
                .map(|n| if n == 0 { snapshot.waitlist_room } else { n });
            least = least.min(admission::chance(places, item_crowd, sale_crowd));
        }
        least
    }

    fn advance(&mut self, now: Timestamp, items: usize) {
        let slot = now.ms() / admission::SLOT_MS;
        if slot != self.slot {
            for rate in self.items.iter_mut().chain([&mut self.sale]) {
                *rate = Rate {
                    current: 0,
                    previous: if slot == self.slot + 1 {
                        rate.current
                    } else {
                        0
                    },
                };
            }
            self.seen.clear();
            self.slot = slot;
        }
        self.seen.resize(SEEN_BITS as usize / 64, 0);
        self.items.resize(items, Rate::default());
    }

    /// Whether the buyer has not yet asked in this slot for the item, or with `None` for the sale.
    /// Notes that they have.
    fn is_first(&mut self, buyer: &BuyerId, item: Option<usize>) -> bool {
        let mut hasher = DefaultHasher::new();
        (self.slot, buyer.as_str(), item).hash(&mut hasher);
        let bit = hasher.finish() % SEEN_BITS;
        let word = &mut self.seen[bit as usize / 64];
        let mask = 1 << (bit % 64);
        let is_first = *word & mask == 0;
        *word |= mask;
        is_first
    }
}
