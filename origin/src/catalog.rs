//! This origin's copy of the sales that shoppers can see. The edge's snapshots are served from it,
//! so they cost the stores nothing, and go on while the stores are down.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use doorbuster_shared::admission::Estimate;
use doorbuster_shared::ids::{SaleId, Sku};
use doorbuster_shared::snapshot::{Index, Listing, Snapshot};
use doorbuster_shared::{blocked::BlockList, order::Line, timestamp::Timestamp};
use parking_lot::{Mutex, RwLock};

use crate::entry_lane::EntryLane;
use crate::error::Result;
use crate::ledger::{Heading, Ledger, StoredSale};
use crate::purchase::Lane;

/// An origin that starts later than this into a sale measures the crowd, which may be long gone, without the merchant's guess.
const GUESS_HOLDS_MS: i64 = 30_000;
const SALES_IN_READ: usize = 100;
/// A sale that has settled stays in the shoppers' list this long after its end.
const LISTED_MS: i64 = 86_400_000;

#[derive(Default)]
pub struct Catalog {
    sales: RwLock<BTreeMap<SaleId, Arc<LiveSale>>>,
}

pub struct LiveSale {
    pub sale_no: u32,
    /// With the moment that it was put here.
    copy: RwLock<(Arc<StoredSale>, Instant)>,
    demand: Mutex<Demand>,
    /// Started by the first purchase.
    pub lane: OnceLock<Lane>,
    /// Started by the first entry.
    pub entry_lane: OnceLock<EntryLane>,
    block_list: tokio::sync::Mutex<Option<Arc<BlockList>>>,
    /// Held while a background task takes a step of the sale's draw.
    pub drawing: Arc<tokio::sync::Mutex<()>>,
    /// Held while a background task recovers the sale's queue.
    pub recovery: Arc<tokio::sync::Mutex<()>>,
    /// Held while a background task expires its holds, offers freed units or settles it.
    pub upkeep: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Default)]
struct Demand {
    estimate: Estimate,
    /// Purchases that reached this origin in the current slot.
    arrivals: BTreeMap<Sku, u32>,
}

impl LiveSale {
    fn new(stored: Arc<StoredSale>) -> Self {
        let opened_at = stored.sale.terms.starts_at.max(stored.sale.created_at);
        let is_opening = crate::clock::now().ms_since(opened_at) < GUESS_HOLDS_MS;
        let estimate = if is_opening { Estimate::guess(&stored.sale) } else { Estimate::default() };
        Self {
            sale_no: stored.sale_no,
            demand: Mutex::new(Demand { estimate, arrivals: BTreeMap::new() }),
            copy: RwLock::new((stored, Instant::now())),
            lane: OnceLock::new(),
            entry_lane: OnceLock::new(),
            block_list: tokio::sync::Mutex::default(),
            drawing: Arc::default(),
            recovery: Arc::default(),
            upkeep: Arc::default(),
        }
    }

    pub fn stored(&self) -> Arc<StoredSale> {
        self.copy.read().0.clone()
    }

    /// Takes a newer version. An older one is taken only if it was read after this copy was put
    /// here, which means that the ledger itself has gone back.
    pub fn update(&self, stored: &Arc<StoredSale>, read_at: Option<Instant>) {
        let mut copy = self.copy.write();
        if stored.sale.version > copy.0.sale.version || read_at.is_some_and(|read_at| read_at > copy.1) {
            *copy = (stored.clone(), Instant::now());
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        let (stored, crowd) = (self.stored(), self.demand.lock().estimate.crowd().to_vec());
        Snapshot { blocked_at: stored.blocked_at, ..Snapshot::new(&stored.sale, crowd) }
    }

    /// Read from the ledger once for each change, however many edges ask.
    pub async fn block_list(&self, ledger: &Ledger) -> Result<Arc<BlockList>> {
        let mut kept = self.block_list.lock().await;
        match kept.clone().filter(|list| list.as_of == self.stored().blocked_at) {
            Some(list) => Ok(list),
            None => Ok(kept.insert(ledger.block_list(self.sale_no).await?.into()).clone()),
        }
    }

    pub fn count_arrival(&self, lines: &[Line]) {
        let arrivals = &mut self.demand.lock().arrivals;
        for line in lines {
            match arrivals.get_mut(&line.sku) {
                Some(count) => *count += 1,
                None => drop(arrivals.insert(line.sku.clone(), 1)),
            }
        }
    }

    /// Ends one of admission's slots.
    pub fn steer(&self, now: Timestamp) {
        let (stored, mut demand) = (self.stored(), self.demand.lock());
        let arrivals = std::mem::take(&mut demand.arrivals);
        demand.estimate.end_slot(&stored.sale, now, |sku| arrivals.get(sku).copied().unwrap_or(0));
    }
}

impl Catalog {
    pub fn get(&self, id: &SaleId) -> Option<Arc<LiveSale>> {
        self.sales.read().get(id).cloned()
    }

    pub fn unsettled(&self) -> Vec<Arc<LiveSale>> {
        self.sales.read().values().filter(|live| live.stored().sale.settled_at.is_none()).cloned().collect()
    }

    pub fn put(&self, stored: &Arc<StoredSale>, read_at: Option<Instant>) -> Arc<LiveSale> {
        let mut sales = self.sales.write();
        match sales.get(&stored.sale.id).filter(|live| live.stored().gate_id == stored.gate_id) {
            Some(live) => {
                live.update(stored, read_at);
                live.clone()
            }
            None => {
                let live = Arc::new(LiveSale::new(stored.clone()));
                sales.insert(stored.sale.id.clone(), live.clone());
                live
            }
        }
    }

    pub fn remove(&self, id: &SaleId) {
        self.sales.write().remove(id);
    }

    pub fn index(&self) -> Index {
        Index { sales: self.sales.read().keys().cloned().collect() }
    }

    pub fn listing(&self, now: Timestamp) -> Listing {
        let is_listed = |live: &&Arc<LiveSale>| {
            let sale = &live.stored().sale;
            sale.terms.listed && (sale.settled_at.is_none() || now.ms_since(sale.terms.ends_at) < LISTED_MS)
        };
        Listing { sales: self.sales.read().values().filter(is_listed).map(|live| live.snapshot()).collect() }
    }

    /// Catches up with what other origins have done. Returns the sales that it finds newly settled or deleted.
    pub async fn refresh(&self, ledger: &Ledger) -> Result<Vec<Arc<StoredSale>>> {
        let read_at = Instant::now();
        let headings = ledger.headings().await?;
        let is_current = |heading: &&Heading| {
            self.get(&heading.id)
                .is_some_and(|live| (live.sale_no, live.stored().sale.version) == (heading.sale_no, heading.version))
        };
        let changed: Vec<u32> = headings.iter().filter(|heading| !is_current(heading)).map(|h| h.sale_no).collect();
        let mut finished = Vec::new();
        for sale_nos in changed.chunks(SALES_IN_READ) {
            for stored in ledger.sales(sale_nos).await?.into_iter().map(Arc::new) {
                if stored.sale.settled_at.is_some() && self.get(&stored.sale.id).is_some() {
                    finished.push(stored.clone());
                }
                self.put(&stored, Some(read_at));
            }
        }
        let present: HashSet<u32> = headings.iter().map(|heading| heading.sale_no).collect();
        let is_gone =
            |_: &SaleId, live: &mut Arc<LiveSale>| !present.contains(&live.sale_no) && live.copy.read().1 < read_at;
        finished.extend(self.sales.write().extract_if(.., is_gone).map(|(_, live)| live.stored()));
        Ok(finished)
    }
}
