//! This origin's copy of the sales that shoppers can see. The edge's snapshots are served from it,
//! so they cost the stores nothing, and go on while the stores are down.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use doorbuster_shared::snapshot::{Index, Listing, Snapshot};
use doorbuster_shared::{blocked::BlockList, ids::SaleId, timestamp::Timestamp};
use parking_lot::{Mutex, RwLock};

use crate::clock;
use crate::demand::Demand;
use crate::entry_lane::EntryLane;
use crate::error::Result;
use crate::ledger::{Heading, Ledger, StoredSale};
use crate::purchase::{Lane, Purchase, SaleLoad};

const SALES_IN_READ: usize = 100;
/// A sale that has settled stays in the shoppers' list this long after its end.
const LISTED_MS: i64 = 86_400_000;
/// The catalog is refreshed several times in this long.
const STALE_AFTER: Duration = Duration::from_secs(3);
/// The age of a catalog that the ledger has never confirmed.
const NEVER: Duration = Duration::from_secs(86_400);

#[derive(Default)]
pub struct Catalog {
    sales: RwLock<BTreeMap<SaleId, Arc<LiveSale>>>,
    /// The sales that exist, but that this origin cannot read.
    unreadable: RwLock<Vec<Heading>>,
    /// When the last refresh that succeeded began. Every copy is at least as new as the ledger was
    /// then.
    confirmed_at: RwLock<Option<Instant>>,
}

pub struct LiveSale {
    pub sale_no: u32,
    /// With the moment that it was put here.
    copy: RwLock<(Arc<StoredSale>, Instant)>,
    demand: Mutex<Demand>,
    pub load: SaleLoad,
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

impl LiveSale {
    fn new(stored: Arc<StoredSale>) -> Self {
        Self {
            sale_no: stored.sale_no,
            demand: Mutex::new(Demand::new(&stored.sale, clock::now())),
            load: SaleLoad::default(),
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
        if stored.sale.version > copy.0.sale.version
            || read_at.is_some_and(|read_at| read_at > copy.1)
        {
            *copy = (stored.clone(), Instant::now());
        }
    }

    /// Take `age` from the catalog first, so that it is never younger than the copy.
    pub fn snapshot(&self, age: Duration) -> Snapshot {
        let stored = self.stored();
        let crowd = self.demand.lock().crowd().to_vec();
        Snapshot {
            blocked_at: stored.blocked_at,
            age_ms: age.as_millis() as u64,
            ..Snapshot::new(&stored.sale, crowd)
        }
    }

    /// Read from the ledger once for each change, however many edges ask.
    pub async fn block_list(&self, ledger: &Ledger) -> Result<Arc<BlockList>> {
        let mut kept = self.block_list.lock().await;
        match kept
            .clone()
            .filter(|list| list.as_of == self.stored().blocked_at)
        {
            Some(list) => Ok(list),
            None => Ok(kept
                .insert(ledger.block_list(self.sale_no).await?.into())
                .clone()),
        }
    }

    pub fn count_arrival(&self, purchase: &Purchase) {
        self.demand.lock().count(purchase, clock::now());
    }

    /// Ends one of admission's slots.
    pub fn steer(&self, now: Timestamp) {
        let stored = self.stored();
        self.demand.lock().end_slot(&stored.sale, now);
    }
}

impl Catalog {
    pub fn get(&self, id: &SaleId) -> Option<Arc<LiveSale>> {
        self.sales.read().get(id).cloned()
    }

    pub fn unsettled(&self) -> Vec<Arc<LiveSale>> {
        self.sales
            .read()
            .values()
            .filter(|live| live.stored().sale.settled_at.is_none())
            .cloned()
            .collect()
    }

    /// How long ago the ledger last confirmed the copies.
    pub fn age(&self) -> Duration {
        self.confirmed_at.read().map_or(NEVER, |at| at.elapsed())
    }

    pub fn is_current(&self) -> bool {
        self.age() < STALE_AFTER
    }

    pub fn unreadable_count(&self) -> usize {
        self.unreadable.read().len()
    }

    pub fn put(&self, stored: &Arc<StoredSale>, read_at: Option<Instant>) -> Arc<LiveSale> {
        let mut sales = self.sales.write();
        if let Some(live) = sales.get(&stored.sale.id) {
            let (held, put_at) = live.copy.read().clone();
            if held.gate_id == stored.gate_id {
                live.update(stored, read_at);
                return live.clone();
            }
            // Late news of a deleted sale must not replace the one that has its id now.
            if stored.sale_no < held.sale_no && read_at.is_none_or(|read_at| read_at <= put_at) {
                return live.clone();
            }
        }
        let live = Arc::new(LiveSale::new(stored.clone()));
        sales.insert(stored.sale.id.clone(), live.clone());
        live
    }

    pub fn remove(&self, id: &SaleId) {
        self.sales.write().remove(id);
    }

    /// It has the unreadable sales too, since another origin may serve them.
    pub fn index(&self) -> Index {
        let mut ids: BTreeSet<SaleId> = self.sales.read().keys().cloned().collect();
        ids.extend(
            self.unreadable
                .read()
                .iter()
                .map(|heading| heading.id.clone()),
        );
        Index {
            sales: ids.into_iter().collect(),
        }
    }

    pub fn listing(&self, now: Timestamp) -> Listing {
        let age = self.age();
        let is_listed = |live: &&Arc<LiveSale>| {
            let sale = &live.stored().sale;
            sale.terms.listed
                && (sale.settled_at.is_none() || now.ms_since(sale.terms.ends_at) < LISTED_MS)
        };
        Listing {
            sales: self
                .sales
                .read()
                .values()
                .filter(is_listed)
                .map(|live| live.snapshot(age))
                .collect(),
        }
    }

    /// Catches up with what other origins have done. Returns the sales that it finds newly settled
    /// or deleted.
    pub async fn refresh(&self, ledger: &Ledger) -> Result<Vec<Arc<StoredSale>>> {
        let read_at = Instant::now();
        let headings = ledger.headings().await?;
        let is_current = |heading: &&Heading| {
            self.get(&heading.id).is_some_and(|live| {
                (live.sale_no, live.stored().sale.version) == (heading.sale_no, heading.version)
            })
        };
        let mut unreadable = self.unreadable.read().clone();
        unreadable.retain(|heading| headings.contains(heading));
        let changed: Vec<&Heading> = headings
            .iter()
            .filter(|it| !is_current(it) && !unreadable.contains(it))
            .collect();

        let mut finished = Vec::new();
        for part in changed.chunks(SALES_IN_READ) {
            let found = ledger
                .sales(
                    &part
                        .iter()
                        .map(|heading| heading.sale_no)
                        .collect::<Vec<_>>(),
                )
                .await?;
            for stored in found.sales.into_iter().map(Arc::new) {
                if stored.sale.settled_at.is_some() && self.get(&stored.sale.id).is_some() {
                    finished.push(stored.clone());
                }
                self.put(&stored, Some(read_at));
            }
            for &heading in part {
                let Some(cause) = found.unreadable.get(&heading.sale_no) else {
                    continue;
                };
                if self
                    .unreadable
                    .read()
                    .iter()
                    .all(|known| known.sale_no != heading.sale_no)
                {
                    tracing::warn!(sale = %heading.id, cause, "this origin cannot read a sale, and leaves it alone");
                }
                self.remove(&heading.id);
                unreadable.push(heading.clone());
            }
        }
        *self.unreadable.write() = unreadable;

        let present: HashSet<u32> = headings.iter().map(|heading| heading.sale_no).collect();
        let is_gone = |_: &SaleId, live: &mut Arc<LiveSale>| {
            !present.contains(&live.sale_no) && live.copy.read().1 < read_at
        };
        finished.extend(
            self.sales
                .write()
                .extract_if(.., is_gone)
                .map(|(_, live)| live.stored()),
        );
        *self.confirmed_at.write() = Some(read_at);
        Ok(finished)
    }
}
