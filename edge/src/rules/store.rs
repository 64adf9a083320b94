//! The isolate's copies of the origin's sales, in bounded memory.

use std::{
    cell::{Cell, RefCell},
    cmp::Ordering,
    collections::HashMap,
    num::NonZeroU32,
    rc::Rc,
};

use doorbuster_shared::audience::Audience;
use doorbuster_shared::snapshot::{Index, Snapshot};
use doorbuster_shared::standing::roster::{Marks, PartName, Roster};
use doorbuster_shared::standing::shelf::Shelf;
use doorbuster_shared::summary::LightSnapshot;
use doorbuster_shared::{blocked::BlockList, ids::SaleId, shopper::Winners, timestamp::Timestamp};

use super::copies::{Dated, Document, OUT_OF_DATE_MS};
use super::room::Crowd;
use super::standing::Confirmation;
use super::{admission::Arrivals, listing::Listing, slot::Slot, throttle::Throttle};

const MAX_SALES: usize = 1_000;
/// A full listing with more items than this is kept only while someone reads it.
const FEW_ITEMS: usize = 1_000;
const UNREAD_LISTING_MS: i64 = 5_000;
/// Of all sales together, 32 MiB.
const MAX_ROSTER_PARTS: usize = 512;
/// How many buyers in ten seconds may ask an origin that keeps no rosters what they have.
const ASKS_WITHOUT_ROSTER: NonZeroU32 = NonZeroU32::new(100).unwrap();

/// Where the copy of one document is kept, for all of the isolate's requests.
pub type CopySlot<T> = RefCell<Slot<Dated<T>>>;

pub struct Store {
    pub index: CopySlot<Index>,
    pub light_listing: CopySlot<Listing<LightSnapshot>>,
    pub full_listing: CopySlot<Listing<Snapshot>>,
    /// When the full listing was last read, if it is a large one.
    large_listing_read_at: Cell<Option<Timestamp>>,
    sales: RefCell<HashMap<SaleId, Rc<SaleSlot>>>,
    /// What has lately hastened a refresh.
    causes: RefCell<Throttle>,
    roster_parts: RefCell<Shelf<PartName, Rc<CopySlot<Marks>>, MAX_ROSTER_PARTS>>,
    asks_without_roster: RefCell<Throttle>,
}

/// What is kept under a sale's id, which may outlive the sale and name another.
#[derive(Default)]
pub struct SaleSlot {
    pub snapshot: CopySlot<Snapshot>,
    memory: RefCell<Rc<SaleMemory>>,
}

/// What is kept for one sale beside its snapshot, and goes with the sale.
#[derive(Default)]
pub struct SaleMemory {
    created_at: Option<Timestamp>,
    pub winners: CopySlot<Winners>,
    pub blocked: CopySlot<BlockList>,
    pub roster: CopySlot<Roster>,
    pub roster_confirmation: RefCell<Confirmation>,
    pub arrivals: RefCell<Arrivals>,
    pub audience: RefCell<Audience>,
    pub crowd: RefCell<Crowd>,
    /// When the crowd's latest news will be passed on, whether or not another request comes.
    pub passes_on_at: Cell<Timestamp>,
}

impl Store {
    /// `seed` is random, as for any [`Throttle`].
    pub fn new(seed: u64) -> Self {
        Self {
            index: CopySlot::default(),
            light_listing: CopySlot::default(),
            full_listing: CopySlot::default(),
            large_listing_read_at: Cell::default(),
            sales: RefCell::default(),
            causes: Throttle::new(NonZeroU32::MIN, seed).into(),
            roster_parts: RefCell::default(),
            asks_without_roster: Throttle::new(ASKS_WITHOUT_ROSTER, seed).into(),
        }
    }

    /// The id's slot, if it has a snapshot.
    pub fn filled_slot(&self, id: &SaleId) -> Option<Rc<SaleSlot>> {
        let slot = self.sales.borrow().get(id).cloned()?;
        let copy = slot.snapshot.borrow().value()?;
        copy.found().is_some().then_some(slot)
    }

    /// The id's slot, which is made if there is none. A full store first drops the slot that was
    /// refreshed longest ago.
    pub fn make_slot(&self, id: &SaleId, now: Timestamp) -> Rc<SaleSlot> {
        let mut sales = self.sales.borrow_mut();
        if sales.len() >= MAX_SALES && !sales.contains_key(id) {
            let oldest = sales
                .iter()
                .max_by_key(|(_, slot)| slot.snapshot.borrow().age_ms(now))
                .map(|(id, _)| id.clone());
            if let Some(oldest) = oldest {
                sales.remove(&oldest);
            }
        }
        sales.entry(id.clone()).or_default().clone()
    }

    /// Call when an answer from the origin shows that the sale's stock has moved. `cause` names the
    /// request, so that one which is sent again and again hastens a single refresh.
    pub fn hasten_refresh(&self, id: &SaleId, cause: &str, now: Timestamp) {
        let sales = self.sales.borrow();
        let Some(slot) = sales.get(id) else {
            return;
        };
        let is_new_cause = self.causes.borrow_mut().count(cause, now).is_ok();
        if is_new_cause {
            slot.snapshot.borrow_mut().hasten_refresh();
        }
    }

    /// The part's slot, which is made if there is none.
    pub fn roster_part(&self, name: PartName, now: Timestamp) -> Rc<CopySlot<Marks>> {
        self.roster_parts.borrow_mut().get(name, now)
    }

    /// Counts one more buyer who would have to ask the origin to learn that they have nothing. A
    /// few may, and a crowd may not.
    pub fn may_ask_without_roster(&self, now: Timestamp) -> bool {
        self.asks_without_roster.borrow_mut().count("", now).is_ok()
    }

    /// Call when a request has read the full listing.
    pub fn note_read(&self, listing: &Listing<Snapshot>, now: Timestamp) {
        let items: usize = listing.sales().map(|it| it.sale.items.len()).sum();
        let read_at = (items > FEW_ITEMS).then_some(now);
        self.large_listing_read_at.set(read_at);
    }

    /// Lets go of a large full listing that nobody has read lately. An isolate has no timer, so
    /// every request calls this.
    pub fn drop_unread_listing(&self, now: impl FnOnce() -> Timestamp) {
        if let Some(read_at) = self.large_listing_read_at.get()
            && now().ms_since(read_at) > UNREAD_LISTING_MS
        {
            self.full_listing.take();
            self.large_listing_read_at.set(None);
        }
    }

    /// A listed sale's own snapshot, if that is ahead of the list.
    pub fn ahead_of(&self, listed: &Snapshot, now: Timestamp) -> Option<Rc<Snapshot>> {
        let own = self.recent_snapshot(&listed.sale.id, now)?;
        (own.compare(listed) == Some(Ordering::Greater)).then_some(own)
    }

    /// One that nobody has asked for lately is left out, since it may be from before a restore.
    pub fn recent_snapshot(&self, id: &SaleId, now: Timestamp) -> Option<Rc<Snapshot>> {
        let sales = self.sales.borrow();
        let slot = sales.get(id)?.snapshot.borrow();
        if slot.age_ms(now) >= OUT_OF_DATE_MS {
            return None;
        }
        slot.value()?.found().cloned()
    }

    /// However old it is.
    pub fn last_snapshot(&self, id: &SaleId) -> Option<Rc<Snapshot>> {
        let copy = self.sales.borrow().get(id)?.snapshot.borrow().value()?;
        copy.found().cloned()
    }
}

impl SaleSlot {
    /// Starts afresh if the snapshot is of another sale than the last one was.
    pub fn memory_of(&self, snapshot: &Snapshot) -> Rc<SaleMemory> {
        let created_at = snapshot.sale.created_at;
        let mut memory = self.memory.borrow_mut();
        if created_at.is_some() && created_at != memory.created_at {
            *memory = Rc::new(SaleMemory {
                created_at,
                ..SaleMemory::default()
            });
        }
        memory.clone()
    }

    /// What the origin should hear of the sale's audience, if anything.
    pub fn audience_report(&self, now: Timestamp) -> Option<String> {
        self.memory.borrow().audience.borrow().report(now)
    }

    /// The sale's memory, if it is a waiting room that anyone has joined.
    pub fn memory_of_room(&self) -> Option<Rc<SaleMemory>> {
        let memory = self.memory.borrow();
        let has_crowd = memory.crowd.borrow().report().is_some();
        has_crowd.then(|| memory.clone())
    }

    /// Call when the id no longer names a sale that the edge can read.
    pub fn forget_sale(&self) {
        self.memory.take();
    }
}

impl SaleMemory {
    /// What the origin should hear of the sale's waiting room. It begins with the sale's time of
    /// creation, so that a deleted sale's crowd is not taken for that of a new one with its id.
    pub fn census_report(&self) -> Option<String> {
        let created_ms = self.created_at.unwrap_or_default().ms();
        Some(format!("{created_ms}={}", self.crowd.borrow().report()?))
    }

    /// The origin's path for one of this sale's documents. The origin ignores the query, which
    /// keeps a deleted sale's copies in the data centre's cache apart from this one's.
    pub fn path(&self, prefix: &str, id: &SaleId) -> String {
        let created_ms = self.created_at.unwrap_or_default().ms();
        format!("{prefix}{id}?created={created_ms}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::copies::tests::{at, read, snapshot_json};
    use crate::rules::slot::Next;

    fn snapshot(created_second: i64, version: u64) -> Snapshot {
        serde_json::from_value(snapshot_json("s", created_second, version, 0)).unwrap()
    }

    /// Gives the sale a snapshot of version 2, fetched at `ms`.
    fn fill(store: &Store, id: &str, ms: i64) -> Rc<SaleSlot> {
        let slot = store.make_slot(&id.parse().unwrap(), at(ms));
        let copy = read(Some(snapshot_json(id, 5, 2, 0)), ms, 0);
        slot.snapshot.borrow_mut().fill(copy, at(ms), u8::MAX);
        slot
    }

    #[test]
    fn a_full_store_drops_the_sale_that_was_refreshed_longest_ago() {
        let store = Store::new(7);
        for number in 0..=MAX_SALES {
            fill(&store, &number.to_string(), number as i64);
        }
        let has = |id: &str| store.filled_slot(&id.parse().unwrap()).is_some();
        assert_eq!(["0", "1", "1000"].map(has), [false, true, true]);
    }

    #[test]
    fn a_request_that_is_sent_again_hastens_only_one_refresh() {
        let store = Store::new(7);
        for (ms, cause, expected) in [
            (0, "a", Next::Refresh),
            (300, "a", Next::Serve),
            (600, "b", Next::Refresh),
        ] {
            let slot = fill(&store, "s", ms);
            store.hasten_refresh(&"s".parse().unwrap(), cause, at(ms));
            assert_eq!(slot.snapshot.borrow_mut().next(at(ms + 200)), expected);
        }
    }

    #[test]
    fn a_listed_sale_gives_way_only_to_a_recent_snapshot_that_is_ahead() {
        let store = Store::new(7);
        fill(&store, "s", 0);
        for (version, ms, expected) in [(1, 0, true), (2, 0, false), (1, 3_000, false)] {
            let own = store.ahead_of(&snapshot(5, version), at(ms));
            assert_eq!(own.is_some(), expected);
        }
    }

    #[test]
    fn a_large_full_listing_is_kept_only_while_it_is_read() {
        for (items, unread_ms, is_kept) in [
            (FEW_ITEMS, 60_000, true),
            (FEW_ITEMS + 1, UNREAD_LISTING_MS, true),
            (FEW_ITEMS + 1, UNREAD_LISTING_MS + 1, false),
        ] {
            let mut sale = snapshot(5, 1);
            sale.sale.items = vec![sale.sale.items[0].clone(); items];
            let copy = read(Some(serde_json::json!({"sales": [sale]})), 0, 0);
            let store = Store::new(7);
            store.note_read(copy.found().unwrap(), at(0));
            store.full_listing.borrow_mut().fill(copy, at(0), 0);

            store.drop_unread_listing(|| at(unread_ms));
            assert_eq!(store.full_listing.borrow().value().is_some(), is_kept);
        }
    }

    #[test]
    fn a_new_sale_under_an_old_id_inherits_nothing() {
        let slot = SaleSlot::default();
        let first = slot.memory_of(&snapshot(5, 1));
        assert!(Rc::ptr_eq(&first, &slot.memory_of(&snapshot(5, 2))));
        assert!(!Rc::ptr_eq(&first, &slot.memory_of(&snapshot(6, 1))));
    }
}
