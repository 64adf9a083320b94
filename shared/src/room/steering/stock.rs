//! Whether a sale's stock is enough for its crowd.

use crate::room::census::KEPT;

/// A crowd of up to this many is called at once if the sale has a unit for each, however the units
/// are shared among its items.
const SMALL_CROWD: f64 = 1_000.0;
/// A census that is not exact may count this much too high.
const CENSUS_SLACK: f64 = 1.2;

/// Of the items that are not unlimited.
#[derive(Clone, Copy, Default)]
pub struct LimitedStock {
    items: f64,
    total: f64,
    free: f64,
}

impl LimitedStock {
    /// From each item's total, and the units that it has on offer.
    pub fn of(items: impl Iterator<Item = (Option<u64>, Option<u64>)>) -> Self {
        let mut stock = Self::default();
        for (total, free) in items.filter_map(|(total, free)| total.zip(free)) {
            stock.items += 1.0;
            stock.total += total as f64;
            stock.free += free as f64;
        }
        stock
    }

    /// Whether the crowd is smaller than the stock, and so is not made to wait. A large one is, for
    /// an item that has less than an even share of that stock.
    pub fn has_unit_for_each(self, people: f64, waiting: f64, item_free: f64) -> bool {
        let most_waiting = self.free.min(SMALL_CROWD.max(item_free * self.items));
        people <= self.total * slack(people) && waiting <= most_waiting * slack(people)
    }

    /// Whether the sale has a unit for each of so many, or no limit at all.
    pub fn outnumbers(self, people: f64) -> bool {
        self.items == 0.0 || people <= self.total * slack(people)
    }
}

fn slack(people: f64) -> f64 {
    if people < KEPT as f64 {
        1.0
    } else {
        CENSUS_SLACK
    }
}
