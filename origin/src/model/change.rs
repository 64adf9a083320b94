//! A change to one sale: what a rule decides, and the ledger then writes in one transaction.

use std::collections::{BTreeMap, BTreeSet};

use doorbuster_shared::draw::{Prizes, ProductLimit};
use doorbuster_shared::entry::EntryState;
use doorbuster_shared::event::EventType;
use doorbuster_shared::ids::{IdempotencyKey, OrderId, Sku};
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::order::Payment;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::room::{RoomSnapshot, key::LineKey};
use doorbuster_shared::sale::{Item, Sale};
use doorbuster_shared::sale_input::StockChange;
use doorbuster_shared::timestamp::Timestamp;

use super::buyer::BuyerKey;
use super::catalogue::Catalogue;
use super::entry::{EntryRow, NewPlace};
use super::limit_key::LimitKey;
use super::note::Note;
use super::order::OrderRow;
use super::sale::StoredSale;
use super::staff::Activity;

pub struct Change {
    /// The sale as the change leaves it.
    pub stored: StoredSale,
    /// The ledger's clock, read once the sale's lock was held.
    pub now: Timestamp,
    /// Those whom the new rows refer to. The ledger may know them already.
    pub buyers: BTreeMap<BuyerKey, Buyer>,
    pub new_orders: Vec<OrderRow>,
    pub new_entries: Vec<EntryRow>,
    pub new_places: Vec<NewPlace>,
    /// Of orders and entries that this change writes.
    pub new_limit_keys: Vec<(OrderId, LimitKey)>,
    /// Every other write, in order.
    pub edits: Vec<Edit>,
    /// The events, in order.
    pub notes: Vec<Note>,
    /// The counters as they were before, of each item whose units have moved, by its position.
    counted: BTreeMap<usize, Counters>,
}

/// A write besides new orders, entries and places. One that carries no value takes it from the
/// sale as the change leaves it.
pub enum Edit {
    /// The terms, the pause and the highest limit.
    Terms,
    /// What differs from this, the catalogue as it was.
    Catalogue(Box<Catalogue>),
    /// How many entries there are, how many wait, and where the draw stands.
    EntryState,
    /// The sale has stopped being a draft.
    Published,
    Settled,
    /// How a waiting room's line stands.
    Room,
    /// Each order's state, reason, version, `pay_by`, charge and aftercare, and the payments that it
    /// has gained.
    Orders(Vec<EditedOrder>),
    /// What the staff have done to those orders.
    Activity(Vec<Activity>),
    /// The order's card and address no longer count.
    PaymentKeysDropped(OrderId),
    Expired {
        order_nos: Vec<u64>,
    },
    /// These entries have left the queue, for this state.
    Dequeued {
        entry_nos: Vec<u64>,
        state: EntryState,
    },
    /// All who still wait have lost.
    WaitlistLost,
    /// Fixes what a draw gives away, and excludes the entries of the buyers who are blocked now.
    DrawClosed(Prizes),
    /// Adds the products' limits to what the close has fixed.
    DrawLimited(Vec<ProductLimit>),
    ItemAdded {
        item: Item,
        position: usize,
    },
    ItemReplaced(Item),
    ItemRemoved {
        sku: Sku,
        position: usize,
    },
    /// Remembers a restock under its key.
    Restocked {
        key: IdempotencyKey,
        request: StockChange,
    },
    Blocked(BTreeSet<BuyerKey>),
    Unblocked(BTreeSet<BuyerKey>),
    /// The sale goes, with all that it has.
    Deleted,
}

/// An order as a change leaves it, however many steps it took on the way.
pub struct EditedOrder {
    pub row: OrderRow,
    /// How many of its payments the ledger has already.
    pub earlier_payments: usize,
}

impl EditedOrder {
    pub fn new_payments(&self) -> &[Payment] {
        &self.row.payments[self.earlier_payments..]
    }
}

/// What a rule gives: the change to write, and what the caller hears once it is committed.
pub struct Ruling<T> {
    pub change: Change,
    pub value: T,
}

/// Why a rule gives no change. Nothing is then written.
#[derive(Debug)]
pub enum Stop {
    /// The request cannot be granted, and this is its answer.
    Refused(Problem),
    /// The ledger's own figures do not add up. To go on would hide that.
    Broken(String),
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Refused(problem)
    }
}

/// Where an item's units can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    Free,
    Held,
    Sold,
    /// No longer part of the stock.
    WrittenOff,
}

impl Units {
    /// Where the units of an order in this state are.
    pub fn of(state: OrderState) -> Self {
        match state {
            OrderState::Held => Self::Held,
            _ if state.is_sold() => Self::Sold,
            _ => Self::Free,
        }
    }
}

/// The figures of an item that change during a sale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counters {
    /// `None` is unlimited.
    pub total: Option<u64>,
    pub held: u64,
    pub sold: u64,
    pub for_waitlist: u64,
}

impl Counters {
    pub fn of(item: &Item) -> Self {
        Self {
            total: item.total,
            held: item.held,
            sold: item.sold,
            for_waitlist: item.for_waitlist,
        }
    }

    /// `None` if `from` does not have that many.
    fn moved(mut self, units: u64, from: Units, to: Units) -> Option<Self> {
        match from {
            Units::Free => {}
            Units::Held => self.held = self.held.checked_sub(units)?,
            Units::Sold => self.sold = self.sold.checked_sub(units)?,
            Units::WrittenOff => return None,
        }
        match (to, self.total) {
            (Units::Free, _) | (Units::WrittenOff, None) => {}
            (Units::Held, _) => self.held += units,
            (Units::Sold, _) => self.sold += units,
            (Units::WrittenOff, Some(total)) => self.total = Some(total.checked_sub(units)?),
        }
        Some(self)
    }

    fn is_oversold(self) -> bool {
        let taken = self.held + self.sold;
        self.total.is_some_and(|total| taken > total)
    }
}

impl Change {
    /// A change that does nothing yet.
    pub fn new(stored: StoredSale, now: Timestamp) -> Self {
        Self {
            stored,
            now,
            buyers: BTreeMap::new(),
            new_orders: Vec::new(),
            new_entries: Vec::new(),
            new_places: Vec::new(),
            new_limit_keys: Vec::new(),
            edits: Vec::new(),
            notes: Vec::new(),
            counted: BTreeMap::new(),
        }
    }

    pub fn sale(&self) -> &Sale {
        &self.stored.sale
    }

    pub fn is_empty(&self) -> bool {
        self.new_orders.is_empty()
            && self.new_entries.is_empty()
            && self.new_places.is_empty()
            && self.edits.is_empty()
            && self.counted.is_empty()
    }

    /// Ends the change. If it does anything, the sale gets its next version.
    pub fn finish<T>(mut self, value: T) -> Ruling<T> {
        if !self.is_empty() {
            let sale = &mut self.stored.sale;
            sale.version += 1;
            sale.status = sale.status_at(self.now);
        }
        Ruling {
            change: self,
            value,
        }
    }

    /// Tells the shop of the sale as it is now, so call it last.
    pub fn announce_sale(&mut self, kind: EventType) {
        let mut sale = self.sale().clone();
        sale.version += 1;
        self.notes.push(Note::of_sale(kind, sale));
    }

    /// It does nothing unless the sale is a waiting room.
    pub fn edit_room(&mut self, edit: impl FnOnce(&mut RoomSnapshot)) {
        let Some(own) = &mut self.stored.room else {
            return;
        };
        edit(own);
        if !self.edits.iter().any(|it| matches!(it, Edit::Room)) {
            self.edits.push(Edit::Room);
        }
    }

    /// Each item whose units have moved, with the counters that it had before.
    pub fn counted_items(&self) -> impl Iterator<Item = (&Item, Counters)> {
        let items = &self.sale().items;
        let counted = self.counted.iter();
        counted.map(|(&position, &before)| (&items[position], before))
    }

    /// Stops if there are not that many units to move.
    pub fn move_units(
        &mut self,
        sku: &Sku,
        units: u64,
        from: Units,
        to: Units,
    ) -> Result<(), Stop> {
        self.count(sku, |counters| counters.moved(units, from, to))
    }

    /// Stops if more units than that are held or sold.
    pub fn set_total(&mut self, sku: &Sku, total: u64) -> Result<(), Stop> {
        let total = Some(total);
        self.count(sku, |counters| Some(Counters { total, ..counters }))
    }

    /// Call before these units go to an entry in the queue. They come first from those that were
    /// kept for it, and then from those on offer to all.
    pub fn use_kept_units(&mut self, sku: &Sku, units: u64) -> Result<(), Stop> {
        self.count(sku, |mut counters| {
            counters.for_waitlist -= units.min(counters.for_waitlist);
            Some(counters)
        })
    }

    /// Puts the units that were kept for the queue on offer to all.
    pub fn release_kept_units(&mut self) {
        for position in 0..self.sale().items.len() {
            let item = &mut self.stored.sale.items[position];
            if item.for_waitlist > 0 {
                let was_offered = item.offer().available;
                self.counted.entry(position).or_insert(Counters::of(item));
                item.for_waitlist = 0;
                self.note_offer(position, was_offered);
            }
        }
    }

    /// In a waiting room, an item that comes back after a sell-out goes to the next in line.
    fn note_offer(&mut self, position: usize, was_offered: Option<u64>) {
        let room = self.stored.room.as_ref();
        let has_called = room.is_some_and(|it| it.room.threshold(position) > LineKey::FRONT);
        let is_offered = || self.sale().items[position].offer().available;
        if has_called && was_offered == Some(0) && is_offered() != Some(0) {
            let now = self.now;
            self.edit_room(|own| own.room.reopen(position, now));
        }
    }

    /// Every change to a counter passes here. Whatever it frees is kept for the queue, if there is
    /// one.
    fn count(
        &mut self,
        sku: &Sku,
        change: impl FnOnce(Counters) -> Option<Counters>,
    ) -> Result<(), Stop> {
        let sale = &mut self.stored.sale;
        let has_queue = sale.has_queue();
        let position = sale.position(sku);
        let position = position.ok_or_else(|| Problem::not_found("item"))?;
        let item = &mut sale.items[position];

        let before = Counters::of(item);
        let Some(after) = change(before).filter(|after| !after.is_oversold()) else {
            let fault = format!("{sku} in {} lacks the units to move: {before:?}", sale.id);
            return Err(Stop::Broken(fault));
        };
        self.counted.entry(position).or_insert(before);

        let was_free = item.available.unwrap_or(0);
        let was_offered = item.offer().available;
        item.total = after.total;
        item.held = after.held;
        item.sold = after.sold;
        item.for_waitlist = after.for_waitlist;
        item.recount();
        let is_free = item.available.unwrap_or(0);
        if has_queue && is_free > was_free {
            item.for_waitlist += is_free - was_free;
        }
        self.note_offer(position, was_offered);
        Ok(())
    }
}
