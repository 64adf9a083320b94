//! The origin: the product's steering and estimate, over a model of the ledger.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use doorbuster_shared::admission::Estimate;
use doorbuster_shared::room::steering::{self, Contact};
use doorbuster_shared::room::{RoomSnapshot, census::Census, curve::Curve, key::LineKey};
use doorbuster_shared::{draw::Mode, ids::Sku, interest::MarkKey, link, sale::Sale};
use doorbuster_shared::{snapshot::Snapshot, timestamp::Timestamp};

use super::scenario::SIZES;
use crate::simulation::tally::Tally;

/// An older link says nothing of the crowd.
const RECENT_LINK_MS: i64 = 5_000;

#[derive(Clone)]
pub struct Answer {
    pub snapshot: Rc<Snapshot>,
    /// Rises whenever the census grows.
    pub census_no: u32,
}

#[derive(Clone, Copy)]
pub struct Order {
    pub buyer: u32,
    pub size: usize,
    pub made_ms: i64,
    pub is_from_waitlist: bool,
}

pub struct Origin {
    pub sale: Sale,
    pub own: RoomSnapshot,
    mark_key: MarkKey,
    census_no: u32,
    curve: Curve,
    contact: Contact,
    estimate: Estimate,
    arrivals: BTreeMap<Sku, u32>,
    /// Dropped by every change.
    answer: Option<Answer>,
    waitlists: [BTreeSet<(LineKey, u32)>; SIZES],
    winners: HashSet<u32>,

    pub orders: Vec<Order>,
    /// Everyone who has been on the waitlist, with the size and the time of their joining.
    pub entries: BTreeMap<u32, (usize, i64)>,
    /// The size and the time of each unit that came back.
    pub returns: Vec<(usize, i64)>,
    pub first_sold_out_ms: [Option<i64>; SIZES],
    pub purchases: Tally,
    pub joins: Tally,
    pub snapshot_reads: Tally,
}

impl Origin {
    pub fn new(sale: Sale, own: RoomSnapshot, mark_key: MarkKey) -> Self {
        Self {
            estimate: Estimate::guess(&sale),
            sale,
            own,
            mark_key,
            census_no: 0,
            curve: Curve::default(),
            contact: Contact::default(),
            arrivals: BTreeMap::new(),
            answer: None,
            waitlists: Default::default(),
            winners: HashSet::new(),
            orders: Vec::new(),
            entries: BTreeMap::new(),
            returns: Vec::new(),
            first_sold_out_ms: [None; SIZES],
            purchases: Tally::default(),
            joins: Tally::default(),
            snapshot_reads: Tally::default(),
        }
    }

    pub fn is_room(&self) -> bool {
        self.sale.terms.mode == Mode::WaitingRoom
    }

    /// `None` stands for a census that the origin is known to have merged before.
    pub fn hear_census(&mut self, census: Option<&Census>, now: Timestamp) {
        if census.is_some_and(|census| self.own.census.merge(census)) {
            self.curve = Curve::new(&self.own.census);
            self.census_no += 1;
            self.answer = None;
        }
        self.contact.hear_report(now);
    }

    pub fn hear_audience(&mut self, report: &str) {
        self.estimate.hear(&self.sale, report);
    }

    pub fn read_snapshot(&mut self, now: Timestamp) -> Answer {
        self.snapshot_reads.count(now.ms());
        let is_room = self.is_room();
        let make = || Answer {
            snapshot: Rc::new(Snapshot {
                room: is_room.then(|| self.own.clone().into()),
                mark_key: Some(self.mark_key),
                ..Snapshot::new(&self.sale, self.estimate.crowd().to_vec())
            }),
            census_no: self.census_no,
        };
        self.answer.get_or_insert_with(make).clone()
    }

    pub fn end_slot(&mut self, now: Timestamp) {
        let arrivals = std::mem::take(&mut self.arrivals);
        let arrivals_of = |sku: &Sku| arrivals.get(sku).copied().unwrap_or(0);
        self.estimate.end_slot(&self.sale, now, arrivals_of);
        self.answer = None;
    }

    pub fn steer(&mut self, now: Timestamp) {
        let Self { sale, curve, .. } = self;
        if let Some(room) = steering::steer(sale, &self.own.room, curve, self.contact, now) {
            self.own.room = room;
            self.answer = None;
        }
    }

    /// Whether the link bought a unit.
    pub fn buy(&mut self, buyer: u32, size: usize, issued_at: Timestamp, now: Timestamp) -> bool {
        self.purchases.count(now.ms());
        let age_ms = now.ms_since(issued_at);
        if age_ms <= RECENT_LINK_MS {
            let sku = self.sale.items[size].sku.clone();
            *self.arrivals.entry(sku).or_default() += 1;
        }
        let calls = self.own.room.items.get(size);
        let returned_at = calls.and_then(|calls| calls.returned_at);
        let is_expired = age_ms >= link::LIFETIME_MS || Some(issued_at) < returned_at;
        if is_expired || self.on_offer(size) == 0 || self.has_won(buyer) {
            return false;
        }
        if let Some(calls) = self.own.room.items.get_mut(size) {
            calls.count_purchase(1, now);
        }
        self.hold(buyer, size, false, now);
        true
    }

    /// Whether the buyer is now on the waitlist.
    pub fn join(&mut self, buyer: u32, size: usize, key: LineKey, now: Timestamp) -> bool {
        self.joins.count(now.ms());
        if self.on_offer(size) > 0 || self.sale.waitlist_room() == 0 || self.has_won(buyer) {
            return false;
        }
        self.waitlists[size].insert((key, buyer));
        self.entries.insert(buyer, (size, now.ms()));
        self.sale.entries += 1;
        self.sale.waiting += 1;
        self.answer = None;
        true
    }

    pub fn pay(&mut self, size: usize) {
        self.sale.items[size].held -= 1;
        self.sale.items[size].sold += 1;
        self.answer = None;
    }

    /// The unit is kept for the waitlist, if anyone is on it.
    pub fn lapse(&mut self, size: usize, now: Timestamp) {
        let was_offered = self.on_offer(size);
        let has_queue = self.sale.has_queue();
        let item = &mut self.sale.items[size];
        item.held -= 1;
        item.recount();
        if has_queue {
            item.for_waitlist += 1;
        }
        self.returns.push((size, now.ms()));
        self.note_offer(size, was_offered, now);
    }

    /// Gives the kept units to the waitlist in key order, and puts the rest on offer.
    pub fn offer_kept_units(&mut self, now: Timestamp) {
        for size in 0..SIZES {
            let was_offered = self.on_offer(size);
            while self.sale.items[size].for_waitlist > 0 {
                let Some((_, buyer)) = self.waitlists[size].pop_first() else {
                    self.sale.items[size].for_waitlist = 0;
                    self.note_offer(size, was_offered, now);
                    break;
                };
                self.sale.waiting -= 1;
                if !self.has_won(buyer) {
                    self.sale.items[size].for_waitlist -= 1;
                    self.hold(buyer, size, true, now);
                }
            }
        }
    }

    /// One whose hold has lapsed does not try again.
    pub fn has_won(&self, buyer: u32) -> bool {
        self.winners.contains(&buyer)
    }

    pub fn free_units(&self, size: usize) -> u64 {
        self.sale.items[size].available.unwrap()
    }

    fn on_offer(&self, size: usize) -> u64 {
        self.sale.items[size].offer().available.unwrap()
    }

    fn hold(&mut self, buyer: u32, size: usize, is_from_waitlist: bool, now: Timestamp) {
        self.sale.items[size].held += 1;
        self.sale.items[size].recount();
        if self.free_units(size) == 0 {
            self.first_sold_out_ms[size].get_or_insert(now.ms());
        }
        self.winners.insert(buyer);
        self.orders.push(Order {
            buyer,
            size,
            made_ms: now.ms(),
            is_from_waitlist,
        });
        self.answer = None;
    }

    fn note_offer(&mut self, size: usize, was_offered: u64, now: Timestamp) {
        let has_called = self.own.room.threshold(size) > LineKey::FRONT;
        if has_called && was_offered == 0 && self.on_offer(size) > 0 {
            self.own.room.reopen(size, now);
        }
        self.answer = None;
    }
}
