//! Admission: how many of a crowd get a link, so that the origin's load follows the stock.
//!
//! Each second, a buyer is admitted with the chance `wanted / crowd`. The edge rolls the dice. The
//! origin works out the crowd from the purchases that reach it and publishes it in the snapshot,
//! so isolates need not know of each other, and links that are never used count for nothing.
//! When a sale opens there are no purchases yet, so the estimate starts from its [`Audience`].

use crate::audience::{Audience, COUNTED_MS};
use crate::draw::Mode;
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
/// The estimate is raised at most this long before the public's opening. That is a slot, and the
/// age of a snapshot at the edge. Any sooner would thin the members who are buying until then.
const PUBLIC_LEAD_MS: i64 = 2_500;

/// The chance of a link for an item, given the buyers a second who ask for it and for the whole
/// sale.
pub fn chance(available: Option<u64>, item_crowd: f64, sale_crowd: f64) -> f64 {
    if sale_crowd <= SMALL_CROWD {
        return 1.0;
    }
    (wanted(available) / item_crowd.max(1.0)).min(1.0)
}

/// How many buyers a second should get a link for an item.
fn wanted(available: Option<u64>) -> f64 {
    available.map_or(MOST_WANTED, |units| {
        (units as f64 * BUYERS_PER_UNIT + LEAST_WANTED).min(MOST_WANTED)
    })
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
pub struct Estimate {
    crowd: Vec<f64>,
    audience: Audience,
}

/// One item in one slot, as the origin saw it.
#[derive(Clone, Copy)]
struct Seen {
    available: Option<u64>,
    arrivals: u32,
}

impl Estimate {
    /// The merchant's hint alone, shared among the items.
    pub fn guess(sale: &Sale) -> Self {
        Self {
            crowd: shares(sale, hint(sale)),
            audience: Audience::default(),
        }
    }

    pub fn crowd(&self) -> &[f64] {
        &self.crowd
    }

    /// Takes in an isolate's report of the audience. It tells at the end of the slot.
    pub fn hear(&mut self, sale: &Sale, report: &str) {
        let openings: Vec<_> = openings(sale).collect();
        self.audience.hear(report, &openings);
    }

    /// Whether a slot with no purchase needs no [`Self::end_slot`]: no opening is near, and there
    /// is no crowd to forget.
    pub fn is_at_rest(&self, sale: &Sale, now: Timestamp) -> bool {
        let is_near = |opening: Timestamp| opening.ms_since(now).abs() <= COUNTED_MS;
        if openings(sale).any(is_near) {
            return false;
        }
        now < sale.terms.starts_at || self.crowd.iter().all(|&crowd| crowd < 1.0)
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
        self.crowd.resize(seen.len(), 0.0);
        let slot_began = now.plus_ms(-SLOT_MS);

        match sale.status_at(slot_began) {
            // The crowd has had at most a part of this slot, so its purchases can only raise the
            // estimate.
            Status::Upcoming => {
                self.crowd = self.measure(&seen);
                self.expect(sale, sale.terms.starts_at);
            }
            Status::Paused | Status::Ended => {}
            Status::Open | Status::SoldOut => {
                let is_first_whole_slot =
                    |opening: &Timestamp| (0..SLOT_MS).contains(&slot_began.ms_since(*opening));
                match openings(sale).find(is_first_whole_slot) {
                    Some(opening) => self.observe_opening(sale, opening, &seen),
                    None => self.observe(&seen),
                }
            }
        }

        if let Some(opening) = sale.terms.public_from
            && slot_began < opening
            && opening.ms_since(now) <= PUBLIC_LEAD_MS
        {
            self.expect(sale, opening);
        }
    }

    /// Each item's arrivals, divided by the chance that they had.
    fn measure(&self, seen: &[Seen]) -> Vec<f64> {
        let sale_crowd = self.crowd.iter().sum();
        let measure = |(item, &crowd): (&Seen, &f64)| {
            let chance = chance(item.available, crowd, sale_crowd);
            (f64::from(item.arrivals) / chance).min(LARGEST_CROWD)
        };
        seen.iter().zip(&self.crowd).map(measure).collect()
    }

    /// Raises the estimate to the opening's audience, or to the hint if that is larger: it may
    /// know of scripts, which wait on no page.
    fn expect(&mut self, sale: &Sale, opening: Timestamp) {
        let expected = self.audience.buyers(opening).max(hint(sale));
        for (crowd, share) in self.crowd.iter_mut().zip(shares(sale, expected)) {
            *crowd = crowd.max(share);
        }
    }

    /// As [`Self::observe`], but what a hint has added to the audience goes at once unless the
    /// purchases bear it out.
    fn observe_opening(&mut self, sale: &Sale, opening: Timestamp, seen: &[Seen]) {
        let before = self.crowd.clone();
        self.observe(seen);
        let audience = self.audience.buyers(opening);
        if audience == 0.0 {
            return;
        }
        let sale_crowd = before.iter().sum();
        for (position, counted) in shares(sale, audience).into_iter().enumerate() {
            let item = seen[position];
            let chance = chance(item.available, before[position], sale_crowd);
            // One more, because none at a small chance does not show that nobody is there.
            let measured = (f64::from(item.arrivals) + 1.0) / chance;
            self.crowd[position] = self.crowd[position].min(measured.max(counted));
        }
    }

    /// Moves each item's estimate toward its arrivals, divided by the chance that they had.
    fn observe(&mut self, seen: &[Seen]) {
        self.crowd.resize(seen.len(), 0.0);
        let sale_crowd = self.crowd.iter().sum();
        for (crowd, &item) in self.crowd.iter_mut().zip(seen) {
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

fn openings(sale: &Sale) -> impl Iterator<Item = Timestamp> {
    std::iter::once(sale.terms.starts_at).chain(sale.terms.public_from)
}

fn hint(sale: &Sale) -> f64 {
    // In a waiting room only those who are called ask for links, however large the crowd.
    let is_room = sale.terms.mode == Mode::WaitingRoom;
    let expected = sale.terms.expected_buyers.filter(|_| !is_room);
    expected.map_or(0.0, |buyers| buyers.get().into())
}

/// Shares a crowd among the items, before anyone has said which they want. Limited items share by
/// their stock. That gives them all one chance, so the origin's load is the same whichever the
/// crowd turns out to want. An unlimited item has an even share.
fn shares(sale: &Sale, buyers: f64) -> Vec<f64> {
    let even_share = buyers / sale.items.len() as f64;
    let stocks = || sale.items.iter().map(|item| item.offer().available);
    let limited = || stocks().filter(Option::is_some);
    let mean_wanted = limited().map(wanted).sum::<f64>() / limited().count() as f64;
    let share = |stock: Option<u64>| match stock {
        Some(_) => even_share * (wanted(stock) / mean_wanted),
        None => even_share,
    };
    stocks()
        .map(share)
        .map(|it| it.min(LARGEST_CROWD))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{audience::tests::audience, sale_input::NewSale};

    const START_MS: i64 = 100_000;
    const PUBLIC_MS: i64 = 200_000;

    fn sale(stocks: &[Option<u32>], terms: Value) -> Sale {
        let item = |(sku, stock): (usize, _)| json!({"sku": sku.to_string(), "name": "N", "price": 1, "stock": stock});
        let items: Vec<_> = stocks.iter().enumerate().map(item).collect();
        let mut fields = json!({
            "id": "s", "title": "T", "currency": "EUR", "items": items,
            "starts_at": Timestamp::from_ms(START_MS), "ends_at": Timestamp::from_ms(900_000),
        });
        for (name, value) in terms.as_object().unwrap() {
            fields[name] = value.clone();
        }
        let new_sale: NewSale = serde_json::from_value(fields).unwrap();
        let (id, terms, items) = new_sale.into_parts(2).unwrap();
        Sale::new(id, terms, items, Timestamp::default())
    }

    fn having_heard(sale: &Sale, counts: &[(i64, u32)]) -> Estimate {
        let mut estimate = Estimate::guess(sale);
        if let Some(report) = audience(counts).report(Timestamp::default()) {
            estimate.hear(sale, &report);
        }
        estimate
    }

    /// Ends a slot, and checks that the first item's crowd is then within a fifth of `expected`.
    #[track_caller]
    fn assert_slot(estimate: &mut Estimate, sale: &Sale, ms: i64, arrivals: u32, expected: f64) {
        estimate.end_slot(sale, Timestamp::from_ms(ms), |_| arrivals);
        let crowd = estimate.crowd()[0];
        assert!((crowd - expected).abs() <= expected / 5.0, "{crowd}");
    }

    #[test]
    fn a_sale_starts_from_the_larger_of_its_audience_and_its_hint() {
        for (hint, waiting, expected) in [
            (None, 0, 0.0),
            (None, 5_000, 5e3),
            (Some(50), 5_000, 5e3),
            (Some(500_000), 5_000, 5e5),
            (Some(1_000_000_000), 0, LARGEST_CROWD),
        ] {
            let sale = sale(&[Some(100)], json!({"expected_buyers": hint}));
            let mut estimate = having_heard(&sale, &[(START_MS, waiting)]);
            assert_slot(&mut estimate, &sale, START_MS - 500, 0, expected);
            assert_slot(&mut estimate, &sale, START_MS + 500, 0, expected);
        }
    }

    #[test]
    fn a_hint_outlasts_the_first_whole_slot_only_if_purchases_bear_it_out() {
        let sale = sale(&[Some(100)], json!({"expected_buyers": 500_000}));
        for (arrivals, expected) in [(1, 5e3), (220, 5e5)] {
            let mut estimate = having_heard(&sale, &[(START_MS, 5_000)]);
            assert_slot(&mut estimate, &sale, START_MS + 1_500, arrivals, expected);
        }
    }

    #[test]
    fn the_public_count_only_around_their_own_opening() {
        let terms = json!({"invited_group": "vip", "public_from": Timestamp::from_ms(PUBLIC_MS)});
        let sale = sale(&[Some(100)], terms);
        let mut estimate = having_heard(&sale, &[(START_MS, 20), (PUBLIC_MS, 5_000)]);
        assert_slot(&mut estimate, &sale, START_MS - 500, 0, 20.0);
        assert_slot(&mut estimate, &sale, PUBLIC_MS - 3_000, 10, 10.0);
        assert_slot(&mut estimate, &sale, PUBLIC_MS - 2_000, 10, 5e3);
        assert_slot(&mut estimate, &sale, PUBLIC_MS + 500, 0, 5e3);
        assert_slot(&mut estimate, &sale, PUBLIC_MS + 1_500, 0, 1e3);
    }

    #[test]
    fn limited_items_start_with_one_chance() {
        let stocks = [Some(490), Some(40), None];
        let sale = sale(&stocks, json!({"expected_buyers": 33_000}));
        let estimate = Estimate::guess(&sale);
        let crowd: Vec<_> = estimate.crowd().iter().map(|it| it.round()).collect();
        assert_eq!(crowd, [20_000.0, 2_000.0, 11_000.0]);
    }

    #[test]
    fn only_a_sale_with_a_near_opening_or_a_crowd_needs_its_slots_ended() {
        let sale = sale(&[Some(100)], json!({"expected_buyers": 1_000}));
        let rests = |estimate: Estimate| {
            [0, 50_000, 500_000].map(|ms| estimate.is_at_rest(&sale, Timestamp::from_ms(ms)))
        };
        assert_eq!(rests(Estimate::default()), [true, false, true]);
        assert_eq!(rests(Estimate::guess(&sale)), [true, false, false]);
    }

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
            let mut estimate = Estimate {
                crowd: vec![f64::from(guess)],
                ..Estimate::default()
            };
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
