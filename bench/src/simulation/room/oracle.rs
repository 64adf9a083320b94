//! Who would have had the units in strict key order. It knows no threshold, census or request.

use std::collections::HashSet;

use super::origin::Origin;
use super::scenario::SIZES;
use super::shopper::Shopper;

/// Each size's shoppers, in key order.
pub struct Oracle<'a> {
    shoppers: &'a [Shopper],
    origin: &'a Origin,
    lines: [Vec<u32>; SIZES],
}

impl<'a> Oracle<'a> {
    pub fn new(shoppers: &'a [Shopper], origin: &'a Origin) -> Self {
        let mut lines: [Vec<_>; SIZES] = Default::default();
        for (buyer, shopper) in (0..).zip(shoppers) {
            lines[shopper.size].push((shopper.key, buyer));
        }
        let in_order = |mut line: Vec<_>| {
            line.sort_unstable();
            line.into_iter().map(|(_, buyer)| buyer).collect()
        };
        Self {
            shoppers,
            origin,
            lines: lines.map(in_order),
        }
    }

    /// Gives each unit, which is a size and a time, to the lowest key that has none yet, wants that
    /// size, and is then awake on the page or on the waitlist. `units` is in the order of time.
    pub fn winners(&self, units: impl Iterator<Item = (usize, i64)>) -> HashSet<u32> {
        let mut winners = HashSet::new();
        for (size, ms) in units {
            let is_next = |buyer: &&u32| self.is_there(**buyer, ms) && !winners.contains(*buyer);
            let next = self.lines[size].iter().find(is_next).copied();
            winners.extend(next);
        }
        winners
    }

    fn is_there(&self, buyer: u32, ms: i64) -> bool {
        let shopper = &self.shoppers[buyer as usize];
        let has_joined = || {
            let entry = self.origin.entries.get(&buyer);
            entry.is_some_and(|&(_, joined_ms)| joined_ms <= ms)
        };
        shopper.is_awake_on_page(ms) || (shopper.is_joining_waitlist && has_joined())
    }
}
