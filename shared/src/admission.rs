//! Admission: how many of a crowd get a link, so that the origin's load follows the stock.
//!
//! Each second, a buyer is admitted with the chance `wanted / crowd`. The edge rolls the dice. The
//! origin works out the crowd from the purchases that reach it and publishes it in the snapshot,
//! so isolates need not know of each other, and links that are never used count for nothing.

use crate::ids::{BuyerId, SaleId, Sku};
use crate::sale::{Sale, Status};
use crate::{secret::Key, timestamp::Timestamp};

/// A buyer's roll stays the same for this long, so asking faster gains nothing.
pub const SLOT_MS: i64 = 1_000;

/// A sale with no more buyers a second than this admits them all.
const SMALL_CROWD: f64 = 200.0;
/// Some of those admitted walk away or are at their limit.
const BUYERS_PER_UNIT: f64 = 2.0;
/// Enough that a second with no purchase really means a smaller crowd.
const LEAST_WANTED: f64 = 20.0;
const MOST_WANTED: f64 = 20_000.0;
/// No item's estimate goes higher, whatever arrives, so it is back to a small crowd's within seven
/// quiet slots.
const LARGEST_CROWD: f64 = 10_000_000.0;
/// How fast the estimate may fall in one slot. The edge sees it a slot late, so a faster fall would
/// overshoot.
const FASTEST_FALL: f64 = 5.0;
/// How fast the estimate falls while there is nothing to buy, and so nothing to measure.
const IDLE_FALL: f64 = 1.5;

/// The chance of a link for an item, given the buyers a second who ask for it and for the whole
/// sale.
pub fn chance(available: Option<u64>, item_crowd: f64, sale_crowd: f64) -> f64 {
    if sale_crowd <= SMALL_CROWD {
        return 1.0;
    }
    let wanted = available.map_or(MOST_WANTED, |units| {
        (units as f64 * BUYERS_PER_UNIT + LEAST_WANTED).min(MOST_WANTED)
    });
    (wanted / item_crowd.max(1.0)).min(1.0)
}

/// A number from 0 up to 1 that a buyer can neither foresee nor change within a slot.
pub fn roll(key: &Key, sale: &SaleId, buyer: &BuyerId, now: Timestamp) -> f64 {
    let slot = (now.ms() / SLOT_MS).to_be_bytes();
    let [a, b, c, d, ..] = key.sign(&[
        b"doorbuster roll\0",
        &slot,
        sale.as_str().as_bytes(),
        b"\0",
        buyer.as_str().as_bytes(),
    ]);
    f64::from(u32::from_be_bytes([a, b, c, d])) / (f64::from(u32::MAX) + 1.0)
}

/// The origin's estimate of each item's crowd.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate(Vec<f64>);

/// One item in one slot, as the origin saw it.
#[derive(Clone, Copy)]
struct Seen {
    available: Option<u64>,
    arrivals: u32,
}

impl Estimate {
    /// Before the start there is only the merchant's guess, shared evenly among the items.
    pub fn guess(sale: &Sale) -> Self {
        let expected = sale.terms.expected_buyers.map_or(0, |buyers| buyers.get());
        let share = f64::from(expected) / sale.items.len() as f64;
        Self(vec![share; sale.items.len()])
    }

    pub fn crowd(&self) -> &[f64] {
        &self.0
    }

    /// Call once a slot, with the purchases of each item that have reached the origin in it.
    pub fn end_slot(&mut self, sale: &Sale, now: Timestamp, arrivals: impl Fn(&Sku) -> u32) {
        let seen: Vec<_> = sale
            .items
            .iter()
            .map(|item| Seen {
                available: item.offer().available,
                arrivals: arrivals(&item.sku),
            })
            .collect();
        let is_quiet = seen.iter().all(|item| item.arrivals == 0);
        match sale.status_at(now.plus_ms(-SLOT_MS)) {
            // The crowd has had only a part of the slot in which a sale opens, so a guess is better
            // than that count.
            Status::Upcoming if is_quiet || sale.terms.expected_buyers.is_some() => {
                *self = Self::guess(sale)
            }
            Status::Paused | Status::Ended => {}
            _ => self.observe(&seen),
        }
    }

    /// Moves each item's estimate toward its arrivals, divided by the chance that they had.
    fn observe(&mut self, seen: &[Seen]) {
        self.0.resize(seen.len(), 0.0);
        let sale_crowd = self.0.iter().sum();
        for (crowd, &item) in self.0.iter_mut().zip(seen) {
            let Seen {
                available,
                arrivals,
            } = item;
            let chance = chance(available, *crowd, sale_crowd);
            let measured = f64::from(arrivals) / chance;
            let next = match available {
                Some(0) => f64::from(arrivals).max(*crowd / IDLE_FALL),
                // Isolates act on an older estimate, so a thinned count is trusted only halfway, or
                // it would swing.
                _ if chance < 1.0 => (measured * *crowd).sqrt().max(*crowd / FASTEST_FALL),
                _ => measured.max(*crowd / FASTEST_FALL),
            };
            *crowd = next.min(LARGEST_CROWD);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(units: u64, arrivals: u32) -> [Seen; 1] {
        [Seen {
            available: Some(units),
            arrivals,
        }]
    }

    #[test]
    fn a_small_crowd_is_admitted_whole_and_a_large_one_by_the_stock() {
        assert_eq!(chance(Some(1), 200.0, 200.0), 1.0);
        assert_eq!(chance(Some(100), 1e6, 1e6), 220.0 / 1e6);
        assert_eq!(chance(Some(100), 50.0, 1e6), 1.0);
        assert_eq!(chance(None, 1e6, 1e6), 0.02);
    }

    #[test]
    fn a_roll_is_fixed_within_a_slot_and_fair_across_buyers() {
        let key = Key::new(b"k");
        let sale = "s".parse().unwrap();
        let roll_of = |buyer: u32, ms| {
            roll(
                &key,
                &sale,
                &buyer.to_string().parse().unwrap(),
                Timestamp::from_ms(ms),
            )
        };
        assert_eq!(roll_of(1, 5_000), roll_of(1, 5_999));
        assert_ne!(roll_of(1, 5_000), roll_of(1, 6_000));
        let admitted = (0..10_000).filter(|&buyer| roll_of(buyer, 0) < 0.1).count();
        assert!((900..1_100).contains(&admitted), "{admitted}");
    }

    #[test]
    fn arrivals_that_no_chance_thins_cannot_drive_the_estimate_out_of_bounds() {
        let mut estimate = Estimate::default();
        for _ in 0..5_000 {
            estimate.observe(&seen(5, u32::MAX));
        }
        assert_eq!(estimate.crowd(), [LARGEST_CROWD]);
        for _ in 0..7 {
            estimate.observe(&seen(5, 0));
        }
        assert!(estimate.crowd()[0] <= SMALL_CROWD, "{estimate:?}");
    }

    #[test]
    fn the_estimate_finds_the_true_crowd_from_above_and_below() {
        for (guess, truth) in [(1_000_000, 5e4), (0, 5e4), (1_000_000, 1.0)] {
            let mut estimate = Estimate(vec![f64::from(guess)]);
            let mut at_edge = estimate.crowd()[0];
            for _ in 0..14 {
                let arrivals = truth * chance(Some(100), at_edge, at_edge);
                at_edge = estimate.crowd()[0];
                estimate.observe(&seen(100, arrivals as u32));
            }
            assert!(
                (0.5..2.0).contains(&(estimate.crowd()[0] / truth)),
                "{guess} became {estimate:?}, not {truth}"
            );
        }
    }
}
