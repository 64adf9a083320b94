//! How far each item's threshold rises, and when.
//!
//! The line moves in rounds. A round calls enough tickets to sell half of the item's free units,
//! by the density that the rounds before it have shown, and then waits for their answers. Those who
//! have left only lower the density. As the stock nears zero the rounds shrink with it, so few are
//! called for nothing, and among those few, speed hardly counts.

mod stock;

use super::census::KEPT;
use super::curve::Curve;
use super::key::{LineKey, Lot, Pool};
use super::{Calls, GROWTH, ROUND_MS, Room, Round, longest_gap_ms, spread_ms};
use crate::{sale::Sale, timestamp::Timestamp};
pub(super) use stock::LimitedStock;

/// The share of the free units that a round aims to sell.
const SHARE_OF_STOCK: f64 = 0.5;
/// What the density has been counts for as many units as this, against a round's result.
const PRIOR_UNITS: f64 = 1.0;
/// It counts for half as much after each empty round, up to this many.
const MOST_DOUBTS: u8 = 3;
/// Before anyone has bought, a ticket is taken to want its limit, up to this.
const MOST_UNITS_EXPECTED: u32 = 10;
pub(super) const LEAST_STRIDE: f64 = 20.0;
/// A round aims at no more units than the edge admits buyers in one.
pub(super) const MOST_UNITS_IN_ROUND: u64 = 80_000;
/// Calls that the stock is sure to cover need no answers first, and are only this far apart.
const QUICK_ROUND_MS: i64 = 500;
/// A round goes on until nothing has been bought for this long, up to its longest.
const QUIET_MS: i64 = 1_500;
const LONGEST_ROUND_MS: i64 = 3 * ROUND_MS;
/// After a cut-off, the last reports of the grace need this long to arrive.
const REPORTS_MS: i64 = 300;
/// A ticket takes about this long to get from its isolate, through its data centre, to the origin.
const TRAVEL_MS: i64 = 2_000;
/// An origin that no edge has told of the room lately lets one that knows better go first.
const DEFER_MS: i64 = 1_000;
/// `admit_per_minute` allows for those who have left only once this many units have been bought.
const UNITS_FOR_TURNOUT: u64 = 10;

/// What one origin has lately heard of the shoppers.
///
/// Silence from those who were called means that they have left only if they could have bought.
/// So the line stands still while no edge reports, or while purchases hear `busy`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    last_report_at: Timestamp,
    /// When the last outage, or the last `busy`, ended.
    clear_since: Timestamp,
}

impl Contact {
    /// Reports that are further apart than this have an outage between them.
    const LONGEST_SILENCE_MS: i64 = 15_000;

    pub fn hear_report(&mut self, now: Timestamp) {
        if now.ms_since(self.last_report_at) > Self::LONGEST_SILENCE_MS {
            self.clear_since = now;
        }
        self.last_report_at = now;
    }

    /// Call when a purchase has had no final answer, and so will come again.
    pub fn note_strain(&mut self, now: Timestamp) {
        self.clear_since = now;
    }

    fn has_seen_answers(self, called_at: Timestamp, now: Timestamp) -> bool {
        now.ms_since(called_at.max(self.clear_since)) >= ROUND_MS
            && self.last_report_at.ms_since(called_at) >= ROUND_MS / 2
    }
}

/// The room after whatever rounds are due, or `None` if no threshold is to rise.
pub fn steer(
    sale: &Sale,
    room: &Room,
    curve: &Curve,
    contact: Contact,
    now: Timestamp,
) -> Option<Room> {
    sale.window().check(now).ok()?;
    let helm = Helm::new(sale, room, curve, contact, now)?;
    let mut steered: Option<Room> = None;
    for (position, item) in sale.items.iter().enumerate() {
        let calls = room.items.get(position).cloned().unwrap_or_default();
        if let Some(calls) = helm.next_round(calls, item.offer().available) {
            let items = &mut steered.get_or_insert_with(|| room.clone()).items;
            items.resize(sale.items.len(), Calls::default());
            items[position] = calls;
        }
    }
    steered
}

/// How many tickets a minute each item may call, if the sale has a pace. A ticket that buys nothing
/// does not load the checkout, so the line goes faster by what is known of those.
pub(super) fn tickets_a_minute(
    admit_per_minute: u32,
    room: &Room,
    curve: &Curve,
    has_units: impl Fn(usize) -> bool,
) -> f64 {
    let mut turnout = 0.0;
    let mut bought = 0;
    for (position, calls) in room.items.iter().enumerate() {
        if has_units(position) {
            bought += calls.bought;
            // Those of the last round may be yet to answer.
            let answered = curve.before(calls.threshold) - calls.round.tickets;
            let so_far = calls.bought as f64 / answered.max(1.0);
            turnout += so_far.max(calls.density);
        }
    }
    if bought < UNITS_FOR_TURNOUT {
        turnout = 1.0;
    }
    f64::from(admit_per_minute) / turnout.min(1.0)
}

/// What all of a sale's items are steered by, at one moment.
struct Helm<'a> {
    room: &'a Room,
    curve: &'a Curve,
    contact: Contact,
    now: Timestamp,
    is_public_ready: bool,
    /// Whether a pool's pages have all just asked for their places, and so will hear of any call.
    is_opening: bool,
    units_for_ticket: f64,
    tickets_a_ms: Option<f64>,
    limited: LimitedStock,
}

impl<'a> Helm<'a> {
    /// `None` until the first pool can be called.
    fn new(
        sale: &Sale,
        room: &'a Room,
        curve: &'a Curve,
        contact: Contact,
        now: Timestamp,
    ) -> Option<Self> {
        let stocks = sale.items.iter();
        let limited = LimitedStock::of(stocks.map(|item| (item.total, item.offer().available)));
        let ready_at = |pool| ready_at(room, pool, curve, contact, limited);
        let ready_since = |pool| ready_at(pool).filter(|&at| at <= now);
        let first_ready_at = ready_since(Pool::First)?;
        let public_ready_at = ready_since(Pool::Public);
        let has_units = |position: usize| {
            let item = sale.items.get(position);
            item.is_some_and(|item| item.offer().available != Some(0))
        };
        let pace = |rate: u32| tickets_a_minute(rate, room, curve, has_units) / 60_000.0;
        let limit = sale.terms.limit_per_buyer.get();
        Some(Self {
            room,
            curve,
            contact,
            now,
            is_public_ready: public_ready_at.is_some(),
            is_opening: now.ms_since(public_ready_at.unwrap_or(first_ready_at)) < ROUND_MS,
            units_for_ticket: limit.min(MOST_UNITS_EXPECTED).into(),
            tickets_a_ms: sale.terms.admit_per_minute.map(|rate| pace(rate.get())),
            limited,
        })
    }

    fn next_round(&self, mut calls: Calls, available: Option<u64>) -> Option<Calls> {
        let free = available.unwrap_or(u64::MAX).min(MOST_UNITS_IN_ROUND) as f64;
        let pool = self.pool_to_call(calls.threshold);
        let waiting = self.waiting(calls.threshold, pool);
        if free == 0.0 || waiting == 0.0 {
            return None;
        }

        // Choose how many to call.
        let is_first = calls.threshold <= pool.front();
        let mut tickets = if is_first {
            // Nothing that was learned from the members holds for the public.
            calls.density = self.units_for_ticket;
            calls.stride = if self.is_opening { free } else { LEAST_STRIDE };
            self.begin_round(&mut calls, free)
        } else if self.is_covered(&mut calls, waiting, free) {
            waiting
        } else if self.is_answered(&calls) {
            learn(&mut calls, self.units_for_ticket);
            self.begin_round(&mut calls, free)
        } else {
            return None;
        };
        let people = self.curve.before(end_of(self.pool_to_call(LineKey::END)));
        let is_rushed = tickets < waiting && self.limited.has_unit_for_each(people, waiting, free);
        if is_rushed {
            tickets = waiting;
        }
        tickets = self.pace(&mut calls, tickets.min(waiting))?;

        // Call them.
        let called = self.curve.before(calls.threshold);
        calls.contested_from = calls.threshold;
        calls.threshold = self.threshold_after(calls.threshold, tickets, waiting, pool);
        calls.stride = (tickets * GROWTH).max(LEAST_STRIDE);
        calls.round.tickets += tickets;
        calls.round.at = self.now;
        calls.sweep_at = None;
        if is_rushed && tickets > free {
            calls.contested_from = self.curve.key_after(called + free);
            calls.begin_sweep(self.now);
        }
        Some(calls)
    }

    /// The public's turn comes once every member's has.
    fn pool_to_call(&self, threshold: LineKey) -> Pool {
        let members = self.curve.between(threshold, end_of(Pool::First));
        if self.is_public_ready && members == 0.0 {
            Pool::Public
        } else {
            Pool::First
        }
    }

    /// The key up to which the census of a pool is whole. The first reports of a sudden crowd show a
    /// handful, and to call the last of those would call the thousands who came before them.
    fn counted_end(&self, pool: Pool) -> LineKey {
        if pool == Pool::First && self.is_public_ready {
            return end_of(pool);
        }
        let any_lot = Lot {
            shuffle: 0,
            sample: 0,
        };
        let key = LineKey::of(self.room, pool, any_lot, self.now.plus_ms(-TRAVEL_MS));
        key.map_or(end_of(pool), |key| {
            key.clamp(pool.first_late(), end_of(pool))
        })
    }

    /// The tickets that a pool has left to call.
    fn waiting(&self, threshold: LineKey, pool: Pool) -> f64 {
        let end = self.counted_end(pool);
        let counted = self.curve.between(threshold, end);
        let late = Pool::ALL.map(|pool| self.curve.between(pool.first_late(), end_of(pool)));
        // A census that samples the late shows only the last of a trickle, who is always too new.
        let may_hide_some = late.iter().sum::<f64>() >= KEPT as f64
            && threshold < end
            && self.curve.between(end, end_of(pool)) > 0.0;
        if may_hide_some {
            counted.max(1.0)
        } else {
            counted
        }
    }

    /// Whether the free units are enough for all who wait and all who may yet answer, so that they
    /// can be called without a whole round's wait.
    fn is_covered(&self, calls: &mut Calls, waiting: f64, free: f64) -> bool {
        let since_ms = self.now.ms_since(calls.round.at);
        let covered = free / self.units_for_ticket;
        if since_ms >= ROUND_MS && waiting <= covered {
            self.begin_round(calls, free);
            return true;
        }
        since_ms >= QUICK_ROUND_MS
            && calls.sweep_at.is_none()
            && calls.round.tickets + waiting <= covered
    }

    /// Whether those who were called have had their say. While their purchases still trickle in, the
    /// edge or the network is slow, and the rest of them must not be taken for gone.
    fn is_answered(&self, calls: &Calls) -> bool {
        let is_quiet = self.now.ms_since(calls.last_bought_at) >= QUIET_MS;
        let is_overdue = self.now.ms_since(calls.round.at) >= LONGEST_ROUND_MS;
        self.contact.has_seen_answers(calls.round.at, self.now) && (is_quiet || is_overdue)
    }

    /// Gives the tickets that the round should call.
    fn begin_round(&self, calls: &mut Calls, free: f64) -> f64 {
        calls.round = Round {
            at: self.now,
            tickets: 0.0,
            bought_before: calls.bought,
        };
        // Where the census is exact, as many as the stock covers can go at no risk.
        let exact = KEPT as f64 - self.curve.before(calls.threshold);
        let safe = (free / self.units_for_ticket).min(exact);
        let wanted = (free * SHARE_OF_STOCK / calls.density).max(safe);
        wanted.min(calls.stride).floor().max(1.0)
    }

    /// As many of the tickets as `admit_per_minute` allows, or `None` if it allows none yet.
    fn pace(&self, calls: &mut Calls, tickets: f64) -> Option<f64> {
        let Some(tickets_a_ms) = self.tickets_a_ms else {
            return Some(tickets);
        };
        // An idle line saves up a round's worth, and one ticket, so that no part of one is lost.
        let most_saved_ms = ROUND_MS + (1.0 / tickets_a_ms).ceil() as i64;
        let from = calls.paced_until.max(self.now.plus_ms(-most_saved_ms));
        let allowed = (self.now.ms_since(from) as f64 * tickets_a_ms).floor();
        let tickets = (allowed >= 1.0).then(|| tickets.min(allowed))?;
        calls.paced_until = from.plus_ms((tickets / tickets_a_ms) as i64);
        Some(tickets)
    }

    /// Whoever calls the last known ticket calls all up to it, with any that went unreported.
    fn threshold_after(&self, from: LineKey, tickets: f64, waiting: f64, pool: Pool) -> LineKey {
        let threshold = if tickets < waiting {
            self.curve.key_after(self.curve.before(from) + tickets)
        } else {
            self.counted_end(pool)
        };
        threshold.max(from)
    }
}

/// When a pool's pages all know their places, and its census is in.
fn ready_at(
    room: &Room,
    pool: Pool,
    curve: &Curve,
    contact: Contact,
    stock: LimitedStock,
) -> Option<Timestamp> {
    let people = curve.people();
    let cutoff = room.cutoff_of(pool)?;
    let moved_at = room.moved_at.filter(|&at| at < cutoff);
    let known_at = moved_at.map_or(cutoff, |at| cutoff.max(at.plus_ms(longest_gap_ms(people))));
    let is_informed = known_at.ms_since(contact.last_report_at) < ROUND_MS / 2;
    let deferred_ms = if is_informed { 0 } else { DEFER_MS };
    // A call of the whole shuffle takes in those whose reports are still on their way.
    let reports_ms = if stock.outnumbers(people) {
        0
    } else {
        REPORTS_MS
    };
    Some(known_at.plus_ms(spread_ms(people) + reports_ms + deferred_ms))
}

const fn end_of(pool: Pool) -> LineKey {
    match pool {
        Pool::First => Pool::Public.front(),
        Pool::Public => LineKey::END,
    }
}

/// Moves the density toward what the last round has shown.
fn learn(calls: &mut Calls, highest: f64) {
    let bought = calls.bought.saturating_sub(calls.round.bought_before) as f64;
    let expected = calls.round.tickets * calls.density;
    // One empty round may be chance. Each further one makes it likelier that most have left.
    let prior = PRIOR_UNITS / f64::from(1 << calls.empty_rounds.min(MOST_DOUBTS));
    if bought > 0.0 {
        calls.empty_rounds = 0;
    } else if expected > 0.0 {
        calls.empty_rounds = calls.empty_rounds.saturating_add(1);
    }
    let surprise = (bought + prior) / (expected + prior);
    calls.density = (calls.density * surprise).clamp(1e-9, highest.max(bought));
}

#[cfg(test)]
mod tests;
