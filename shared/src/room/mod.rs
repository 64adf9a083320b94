//! The waiting room: a line that costs no write for each shopper, and moves by the stock.
//!
//! The edge signs a [`ticket`], from which a [`key`] follows. The line is the keys in order. The
//! ledger keeps a threshold for each item, and a ticket whose key is under it is called. Isolates
//! take a [`census`] of the tickets, from which a [`curve`] says how many stand before any key.
//! With that the origin does its [`steering`], and the edge its [`forecast`] for each shopper.

pub mod census;
pub mod curve;
pub mod forecast;
pub mod key;
pub mod steering;
pub mod ticket;
pub mod wire;

#[cfg(test)]
mod samples;

use serde::{Deserialize, Serialize};

use crate::{sale::Terms, timestamp::Timestamp};
use census::Census;
use key::{LineKey, Pool};
use ticket::RoomSecret;

/// Whoever joins this soon after their opening is still shuffled, since clocks and networks differ.
pub const GRACE_MS: i64 = 2_000;
/// Unless the sale says otherwise, its room opens this long before the start.
pub const OPENS_BEFORE_MS: i64 = 1_800_000;
/// How long the line waits for those whom it has called. In this time a snapshot reaches the edge,
/// a page asks, and its purchase is committed.
pub const ROUND_MS: i64 = 4_000;
/// A round calls at most this many times the tickets of the one before. So a ticket that is far
/// back is sure not to be called soon, and need not ask often.
const GROWTH: f64 = 4.0;
/// A sweep begins this long after it is decided, so that every page has heard of it.
const SWEEP_NOTICE_MS: i64 = 2_500;
const SWEEP_MS: i64 = 2_000;
/// No ticket waits longer than this for its moment in a sweep, by the origin's clock.
pub const LONGEST_SWEEP_WAIT_MS: i64 = SWEEP_NOTICE_MS + SWEEP_MS;

/// How a sale's line stands. The ledger stores this as JSON, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Room {
    /// Those who have joined before this are shuffled, and nobody learns a place until then.
    pub cutoff: Timestamp,
    /// The same for the public, in a sale with early access.
    pub public_cutoff: Option<Timestamp>,
    /// When an opening was last moved. Pages that expect the old time need a while to hear of it.
    pub moved_at: Option<Timestamp>,
    /// By the item's position. It is empty until the first round.
    pub items: Vec<Calls>,
}

/// Who has been called for one item, and what has been learned from them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Calls {
    /// A ticket whose key is under this is called. It only rises.
    pub threshold: LineKey,
    /// Those who were called before this key had their turn while there were units.
    pub contested_from: LineKey,
    /// From then on the contested tickets get their links one after another, in key order.
    pub sweep_at: Option<Timestamp>,
    /// When units last came back after a sell-out. An earlier link cannot take them.
    pub returned_at: Option<Timestamp>,
    /// The units that a called ticket is expected to buy.
    pub density: f64,
    /// The most tickets that the next round may call.
    pub stride: f64,
    /// The units that called tickets have bought, whatever has become of them.
    pub bought: u64,
    pub last_bought_at: Timestamp,
    pub round: Round,
    /// How many rounds in a row have sold nothing.
    pub empty_rounds: u8,
    /// The time up to which `admit_per_minute` has been used.
    pub paced_until: Timestamp,
}

/// The calls whose answers are still to be counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Round {
    /// When the threshold last rose, or the line last went on after a stop.
    pub at: Timestamp,
    pub tickets: f64,
    /// [`Calls::bought`] as the round began.
    pub bought_before: u64,
}

/// All that the ledger has of a room, and that the edge is told. No shopper ever sees it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomSnapshot {
    pub secret: RoomSecret,
    pub room: Room,
    pub census: Census,
}

impl Terms {
    /// From when shoppers can join, if the sale is a waiting room.
    pub fn room_opening(&self) -> Timestamp {
        let by_default = self.starts_at.plus_ms(-OPENS_BEFORE_MS);
        self.room_opens_at.unwrap_or(by_default)
    }
}

impl RoomSnapshot {
    /// Of a sale in which nothing has happened yet.
    pub fn new(secret: RoomSecret, terms: &Terms) -> Self {
        Self {
            secret,
            room: Room::new(terms),
            census: Census::default(),
        }
    }
}

impl Room {
    pub fn new(terms: &Terms) -> Self {
        Self {
            cutoff: terms.starts_at.plus_ms(GRACE_MS),
            public_cutoff: terms.public_from.map(|from| from.plus_ms(GRACE_MS)),
            moved_at: None,
            items: Vec::new(),
        }
    }

    pub fn cutoff_of(&self, pool: Pool) -> Option<Timestamp> {
        match pool {
            Pool::First => Some(self.cutoff),
            Pool::Public => self.public_cutoff,
        }
    }

    pub fn threshold(&self, position: usize) -> LineKey {
        let calls = self.items.get(position);
        calls.map_or(LineKey::FRONT, |calls| calls.threshold)
    }

    /// Follows a change of the sale's openings. One that is moved into the past counts from now, or
    /// all who are there would be put in the order that they came.
    pub fn reschedule(&mut self, before: &Terms, after: &Terms, now: Timestamp) {
        let cutoff = |opening: Timestamp| opening.max(now).plus_ms(GRACE_MS);
        if after.starts_at != before.starts_at {
            self.cutoff = cutoff(after.starts_at);
            self.moved_at = Some(now);
        }
        if after.public_from != before.public_from {
            self.public_cutoff = after.public_from.map(cutoff);
            self.moved_at = Some(now);
        }
    }

    /// Call when a pause ends. Those who were called could not buy, so their round begins again.
    pub fn resume(&mut self, now: Timestamp) {
        for calls in &mut self.items {
            calls.round.at = calls.round.at.max(now);
        }
    }

    /// Call when an item that had sold out is on offer again. Its last round called a few more than
    /// it had units for, and they are next.
    pub fn reopen(&mut self, position: usize, now: Timestamp) {
        if let Some(calls) = self.items.get_mut(position) {
            calls.returned_at = Some(now);
            calls.begin_sweep(now);
            // The round that sold the item out says nothing more about its density.
            calls.round.tickets = 0.0;
            calls.round.bought_before = calls.bought;
        }
    }

    /// Raises each threshold to that of another copy of the same room.
    pub fn keep_thresholds_of(&mut self, other: &Self) {
        for (position, theirs) in other.items.iter().enumerate() {
            match self.items.get_mut(position) {
                Some(calls) => calls.threshold = calls.threshold.max(theirs.threshold),
                None => self.items.push(theirs.clone()),
            }
        }
    }
}

impl Calls {
    pub fn count_purchase(&mut self, units: u32, now: Timestamp) {
        self.bought += u64::from(units);
        self.last_bought_at = now;
    }

    fn begin_sweep(&mut self, now: Timestamp) {
        self.sweep_at = Some(now.plus_ms(SWEEP_NOTICE_MS));
        // The sweep's last ticket is already at the edge, and buys within a second.
        self.round.at = now.plus_ms(LONGEST_SWEEP_WAIT_MS + 1_000 - ROUND_MS);
    }

    /// When a called ticket may have its link, unless that is at any time.
    pub fn moment_of(&self, key: LineKey, curve: &curve::Curve) -> Option<Timestamp> {
        let sweep_at = self.sweep_at.filter(|_| key >= self.contested_from)?;
        let contested = curve.between(self.contested_from, self.threshold);
        let share = curve.between(self.contested_from, key) / contested.max(1.0);
        Some(sweep_at.plus_ms((share.min(1.0) * SWEEP_MS as f64) as i64))
    }
}

/// The longest that a page waits before it asks again. A small crowd costs little, and asks often.
fn longest_gap_ms(people: f64) -> i64 {
    ((people * 5.0) as i64).clamp(2_000, 30_000)
}

/// Everyone needs their place when the grace ends. A large crowd asks over this long, and not in
/// one second.
fn spread_ms(people: f64) -> i64 {
    ((people / 20.0) as i64).min(5_000)
}
