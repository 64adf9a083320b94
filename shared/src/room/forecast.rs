//! What the line holds for one ticket: its place, its wait and its outlook, and when to ask again.

use super::curve::Curve;
use super::key::LineKey;
use super::wire::Outlook;
use super::{GROWTH, ROUND_MS, Room, longest_gap_ms, spread_ms, steering};
use crate::{snapshot::PublicSale, timestamp::Timestamp};

/// While an item sells, even the last in line asks this often, to hear of its sell-out.
const SELLING_GAP_MS: i64 = 10_000;
const NEAR_GAP_MS: i64 = 1_000;
/// An item's waitlist is for at least this many buyers, if `waitlist_size` allows.
const LEAST_NEAR_UNITS: f64 = 20.0;
/// Before the shuffle, a crowd with more than this many for each unit has a poor outlook.
const LONG_ODDS: f64 = 10.0;

/// A room as a shopper's edge knows it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub sale: &'a PublicSale,
    pub room: &'a Room,
    pub curve: &'a Curve,
}

/// One ticket's prospects for one item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// One more than the tickets ahead that are yet to be called, or 0 if this one is called.
    pub place: u64,
    /// Until it is called, or the item sells out first.
    pub wait_ms: i64,
    pub outlook: Outlook,
    /// It is soon enough to ask again after this long.
    pub gap_ms: i64,
}

impl Line<'_> {
    /// For a basket, which is called when every line is. `positions` is not empty.
    pub fn forecast(&self, key: LineKey, positions: &[usize]) -> Forecast {
        let worse = |one: Forecast, other: Forecast| Forecast {
            place: one.place.max(other.place),
            wait_ms: one.wait_ms.max(other.wait_ms),
            outlook: std::cmp::max_by_key(one.outlook, other.outlook, |&it| it as u8),
            gap_ms: one.gap_ms.max(other.gap_ms),
        };
        let first = self.forecast_for_item(key, positions[0]);
        let others = positions[1..]
            .iter()
            .map(|&at| self.forecast_for_item(key, at));
        others.fold(first, worse)
    }

    /// What one who has not chosen is taken to want: the item on offer whose line has come furthest.
    pub fn best_item(&self) -> usize {
        let merit = |&position: &usize| {
            let item = &self.sale.items[position];
            let available = item.available.unwrap_or(u64::MAX);
            let may_return = available == 0 && item.may_return;
            (
                available > 0,
                may_return,
                self.room.threshold(position),
                available,
            )
        };
        let best = (0..self.sale.items.len()).max_by_key(merit);
        best.unwrap_or_default()
    }

    fn forecast_for_item(&self, key: LineKey, position: usize) -> Forecast {
        let available = self.sale.items[position].available;
        let threshold = self.room.threshold(position);
        if key < threshold {
            return Forecast {
                place: 0,
                wait_ms: 0,
                outlook: Outlook::Likely,
                gap_ms: NEAR_GAP_MS,
            };
        }

        let place = self.curve.between(threshold, key).round() + 1.0;
        let free = available.map_or(f64::INFINITY, |units| units as f64);
        let (reach, doubt) = self.reach(position, free);
        let outlook = if place <= (reach / doubt).max(free / self.limit()) {
            Outlook::Likely
        } else if place <= reach * doubt {
            Outlook::Possible
        } else {
            Outlook::Unlikely
        };

        if self.calls_everyone(threshold, free) {
            return Forecast {
                place: place as u64,
                wait_ms: NEAR_GAP_MS,
                outlook,
                gap_ms: NEAR_GAP_MS,
            };
        }

        let paced_ms = self
            .tickets_a_minute()
            .map(|pace| place.min(reach) / pace * 60_000.0);
        // As far as the doubt allows, the wait is for a turn, and not for the sell-out.
        let reach = (2.0 * place).clamp(reach, reach * doubt);
        // At first the rounds grow, and then each sells half of what is left.
        let stride = self.stride(key, position, free);
        let left_at_turn = (1.0 - place / reach).max(0.5 / free);
        let halving = if free > 0.0 {
            -left_at_turn.log2()
        } else {
            0.0
        };
        let rounds_ms = (rounds_before(place.min(reach), stride) + halving + 0.5) * ROUND_MS as f64;

        let longest_ms = match available {
            Some(0) => longest_gap_ms(self.curve.people()),
            _ => longest_gap_ms(self.curve.people()).min(SELLING_GAP_MS),
        };
        Forecast {
            place: place as u64,
            wait_ms: rounds_ms.max(paced_ms.unwrap_or(0.0)) as i64,
            outlook,
            gap_ms: (rounds_before(place, stride) as i64 * ROUND_MS).clamp(NEAR_GAP_MS, longest_ms),
        }
    }

    /// Whether the item's next round is for all who wait, however far back.
    fn calls_everyone(&self, threshold: LineKey, free: f64) -> bool {
        let items = self.sale.items.iter();
        let stock = steering::LimitedStock::of(items.map(|item| (item.total, item.available)));
        let waiting = self.curve.between(threshold, LineKey::END);
        free > 0.0
            && self.sale.admit_per_minute.is_none()
            && stock.has_unit_for_each(self.curve.people(), waiting, free)
    }

    /// Before the shuffle, when it is the same for everyone.
    pub fn outlook_of_crowd(&self) -> Outlook {
        let stocks = self.sale.items.iter().map(|item| item.available);
        let units = stocks
            .flatten()
            .map(|units| units as f64)
            .reduce(|a, b| a + b);
        match self.curve.people() / units.unwrap_or(f64::INFINITY) {
            ..=1.0 => Outlook::Likely,
            ..=LONG_ODDS => Outlook::Possible,
            _ => Outlook::Unlikely,
        }
    }

    /// How long a ticket waits before it asks again, until its cut-off. `scatter` is any number that
    /// differs among tickets, and says nothing of their keys.
    pub fn gap_before(&self, cutoff: Timestamp, scatter: i64, now: Timestamp) -> i64 {
        let people = self.curve.people();
        let own_delay_ms = scatter.rem_euclid(spread_ms(people).max(1));
        (cutoff.ms_since(now) + own_delay_ms).min(longest_gap_ms(people))
    }

    /// Whether a ticket is close enough behind an item's threshold to join its waitlist.
    ///
    /// That is about one buyer for each of the item's units, but only as many as would half fill
    /// the waitlist, so that it has room for those who are slow to join.
    pub fn is_near(&self, key: LineKey, position: usize) -> bool {
        let total_of = |position: usize| self.sale.items[position].total.unwrap_or(0).max(1) as f64;
        let total = total_of(position);
        let share = total / (0..self.sale.items.len()).map(total_of).sum::<f64>();
        let places = f64::from(self.sale.waitlist_size.get()) / 2.0 * share;
        let units = total.max(LEAST_NEAR_UNITS).min(places);
        let (reach, _) = self.reach(position, units);
        let ahead = self.curve.between(self.room.threshold(position), key);
        ahead < reach.max(LEAST_NEAR_UNITS)
    }

    /// How many more tickets so many units will last for, by the item's sales so far, and the
    /// factor by which that may be wrong.
    fn reach(&self, position: usize, units: f64) -> (f64, f64) {
        let (answered, bought) = match self.room.items.get(position) {
            Some(calls) => {
                let answered = self.curve.before(calls.threshold) - calls.round.tickets;
                (answered.max(0.0), calls.round.bought_before as f64)
            }
            None => (0.0, 0.0),
        };
        // It starts from one unit for as many tickets as there are items to choose from.
        let evidence = bought + 1.0;
        let reach = units * (answered + self.sale.items.len() as f64) / evidence;
        // With no sale yet, nine in ten may have left. The more items there are, the fewer of the rest
        // may want this one.
        let other_items = (self.sale.items.len() - 1).clamp(1, 5) as f64;
        let of_density = 6.0 * other_items / evidence.powi(3) + 2.0 / evidence.sqrt();
        (reach, 1.0 + of_density + 1.5 / units.max(1.0).sqrt())
    }

    /// The most tickets that the item's next round can call.
    fn stride(&self, key: LineKey, position: usize, free: f64) -> f64 {
        match self.room.items.get(position) {
            Some(calls) if calls.threshold > key.pool().front() => calls.stride,
            _ => free.clamp(steering::LEAST_STRIDE, steering::MOST_UNITS_IN_ROUND as f64),
        }
    }

    fn limit(&self) -> f64 {
        self.sale.limit_per_buyer.get().into()
    }

    fn tickets_a_minute(&self) -> Option<f64> {
        let has_units = |position: usize| {
            let item = self.sale.items.get(position);
            item.is_some_and(|item| item.available != Some(0))
        };
        let rate = self.sale.admit_per_minute?.get();
        Some(steering::tickets_a_minute(
            rate, self.room, self.curve, has_units,
        ))
    }
}

/// The rounds that are sure to pass before the one that calls this place.
fn rounds_before(place: f64, mut stride: f64) -> f64 {
    let mut rounds = 0.0;
    let mut called = stride;
    while called < place {
        stride = stride.max(1.0) * GROWTH;
        called += stride;
        rounds += 1.0;
    }
    rounds
}

#[cfg(test)]
mod tests;
