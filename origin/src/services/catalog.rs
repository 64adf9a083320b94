//! This origin's copy of the sales that shoppers can see. The edge's snapshots are served from it,
//! so they cost the stores nothing, and go on while the stores are down.
//!
//! It has the drafts too, for their previews. No shopper's call finds one, and no job is given one.

mod previews;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::secret::Key;
use parking_lot::RwLock;

use crate::error::Result;
use crate::ledger::sales::Totals;
use crate::ledger::{self, Ledger};
use crate::model::{Heading, StoredSale};

const SALES_IN_READ: usize = 100;
/// The catalog is refreshed several times in this long.
const STALE_AFTER: Duration = Duration::from_secs(3);
/// With this many sales, a refresh first asks for their totals, and stops if those are unchanged.
const MANY_SALES: usize = 100;
/// A restore could leave the totals as they were, so they are trusted for only this long.
const TOTALS_HOLD: Duration = Duration::from_secs(4);
/// The age of a catalog that the ledger has never confirmed.
const NEVER: Duration = Duration::from_secs(86_400);

pub struct Catalog {
    ledger: Arc<Ledger>,
    sales: RwLock<BTreeMap<SaleId, Arc<CachedSale>>>,
    /// The sales that exist, but that this origin cannot read.
    unreadable: RwLock<Vec<Heading>>,
    /// When the last refresh that succeeded began. Every copy is at least as new as the ledger was
    /// then.
    confirmed_at: RwLock<Option<Instant>>,
    /// Of the last refresh that read every heading, with when that began.
    totals: RwLock<Option<(Totals, Instant)>>,
    /// Read from the ledger once there is a draft.
    preview_key: OnceLock<Key>,
}

/// The newest version of one sale that this origin has seen.
pub struct CachedSale {
    pub sale_no: u32,
    version: RwLock<Version>,
    /// How many batches of its purchases this origin has taken to the gate.
    batches: AtomicU64,
}

struct Version {
    stored: Arc<StoredSale>,
    cached_at: Instant,
}

/// How the origin has come by a version of a sale.
#[derive(Clone, Copy)]
enum Source {
    /// From a commit or a lookup, whose answer may have been overtaken on its way.
    Call,
    Refresh {
        began_at: Instant,
    },
}

impl CachedSale {
    pub(super) fn new(stored: Arc<StoredSale>) -> Self {
        Self {
            sale_no: stored.sale_no,
            version: RwLock::new(Version::new(stored)),
            batches: AtomicU64::new(0),
        }
    }

    pub fn stored(&self) -> Arc<StoredSale> {
        self.version.read().stored.clone()
    }

    fn is_draft(&self) -> bool {
        self.version.read().stored.sale.terms.draft
    }

    pub(super) fn count_batch(&self) {
        self.batches.fetch_add(1, Ordering::Relaxed);
    }

    pub(super) fn batches(&self) -> u64 {
        self.batches.load(Ordering::Relaxed)
    }

    /// Takes a version that a call to the ledger has given, if it is newer.
    pub(super) fn update(&self, stored: &Arc<StoredSale>) {
        self.update_from(stored, Source::Call);
    }

    fn update_from(&self, stored: &Arc<StoredSale>, source: Source) {
        let mut cached = self.version.write();
        if stored.sale.version > cached.stored.sale.version || cached.yields_to(source) {
            *cached = Version::new(stored.clone());
        }
    }
}

impl Version {
    fn new(stored: Arc<StoredSale>) -> Self {
        let cached_at = Instant::now();
        Self { stored, cached_at }
    }

    /// A refresh that began after this was cached is believed even if it finds an older version,
    /// or none. The ledger itself has then gone back.
    fn yields_to(&self, source: Source) -> bool {
        matches!(source, Source::Refresh { began_at } if began_at > self.cached_at)
    }
}

impl Catalog {
    pub fn new(ledger: Arc<Ledger>) -> Self {
        Self {
            ledger,
            sales: RwLock::default(),
            unreadable: RwLock::default(),
            confirmed_at: RwLock::default(),
            totals: RwLock::default(),
            preview_key: OnceLock::new(),
        }
    }

    /// Asks the ledger only for a sale that another origin has just made, or that settled long ago.
    /// It asks about a draft too, which another origin may just have published. A sale that is still
    /// one is `not_found`.
    pub async fn find(&self, id: &SaleId) -> Result<Arc<CachedSale>> {
        if let Some(sale) = self.get(id).filter(|sale| !sale.is_draft()) {
            return Ok(sale);
        }
        // Boxed, or this rare call would set the size of every purchase's future.
        let stored = Box::pin(ledger::sales::by_id(&self.ledger, id)).await?;
        let sale = self.put(&stored.into());
        if sale.is_draft() {
            return Err(Problem::not_found("sale").into());
        }
        Ok(sale)
    }

    fn get(&self, id: &SaleId) -> Option<Arc<CachedSale>> {
        self.sales.read().get(id).cloned()
    }

    /// By id.
    pub(super) fn all(&self) -> Vec<Arc<CachedSale>> {
        self.sales.read().values().cloned().collect()
    }

    pub fn unsettled(&self) -> Vec<Arc<CachedSale>> {
        self.unsettled_where(|_| true)
    }

    /// For jobs, which look at thousands of sales several times a second, and want few of them.
    pub fn unsettled_where(&self, is_wanted: impl Fn(&StoredSale) -> bool) -> Vec<Arc<CachedSale>> {
        let matches = |cached: &&Arc<CachedSale>| {
            let stored = &cached.version.read().stored;
            is_wanted(stored) && stored.sale.settled_at.is_none() && !stored.sale.terms.draft
        };
        let sales = self.sales.read();
        sales.values().filter(matches).cloned().collect()
    }

    /// With those of the unreadable sales, since another origin may serve them. A draft has its
    /// preview's id in place of its own.
    pub(super) fn ids(&self) -> BTreeSet<SaleId> {
        let shown_id = |(id, sale): (&SaleId, &Arc<CachedSale>)| {
            if sale.is_draft() {
                self.preview_id(&sale.stored())
            } else {
                Some(id.clone())
            }
        };
        let mut ids: BTreeSet<SaleId> = self.sales.read().iter().filter_map(shown_id).collect();
        ids.extend(self.unreadable.read().iter().map(|it| it.id.clone()));
        ids
    }

    /// How long ago the ledger last confirmed the copies.
    pub fn age(&self) -> Duration {
        self.confirmed_at.read().map_or(NEVER, |at| at.elapsed())
    }

    pub(super) fn is_current(&self) -> bool {
        self.age() < STALE_AFTER
    }

    pub(super) fn unreadable_count(&self) -> usize {
        self.unreadable.read().len()
    }

    /// Takes a version that a call to the ledger has given, and gives the sale that now has its id.
    pub(super) fn put(&self, stored: &Arc<StoredSale>) -> Arc<CachedSale> {
        self.put_from(stored, Source::Call)
    }

    fn put_from(&self, stored: &Arc<StoredSale>, source: Source) -> Arc<CachedSale> {
        let mut sales = self.sales.write();
        if let Some(cached) = sales.get(&stored.sale.id) {
            if cached.stored().gate_id == stored.gate_id {
                cached.update_from(stored, source);
                return cached.clone();
            }
            // Late news of a deleted sale must not replace the one that has its id now.
            if stored.sale_no < cached.sale_no && !cached.version.read().yields_to(source) {
                return cached.clone();
            }
        }
        let cached = Arc::new(CachedSale::new(stored.clone()));
        sales.insert(stored.sale.id.clone(), cached.clone());
        cached
    }

    pub(super) fn remove(&self, id: &SaleId) {
        self.sales.write().remove(id);
    }

    /// Catches up with what other origins have done, and gives the sales that it finds newly
    /// settled or deleted. After an error the catalog keeps its copies, and goes on ageing.
    pub(super) async fn refresh(&self) -> Result<Vec<Arc<StoredSale>>> {
        let began_at = Instant::now();
        if self.has_same_totals().await? {
            *self.confirmed_at.write() = Some(began_at);
            return Ok(Vec::new());
        }
        let source = Source::Refresh { began_at };
        let headings = ledger::sales::headings(&self.ledger).await?;

        // A sale that could not be read is tried again only once it has changed.
        let mut unreadable = self.unreadable.read().clone();
        unreadable.retain(|heading| headings.contains(heading));
        let has_changed = |it: &&Heading| !self.has_version(it) && !unreadable.contains(it);
        let changed: Vec<&Heading> = headings.iter().filter(has_changed).collect();

        let mut finished = Vec::new();
        for part in changed.chunks(SALES_IN_READ) {
            let sale_nos: Vec<u32> = part.iter().map(|heading| heading.sale_no).collect();
            let found = ledger::sales::by_number(&self.ledger, &sale_nos).await?;
            for stored in found.sales.into_iter().map(Arc::new) {
                if stored.sale.settled_at.is_some() && self.get(&stored.sale.id).is_some() {
                    finished.push(stored.clone());
                }
                self.put_from(&stored, source);
            }
            for &heading in part {
                if let Some(cause) = found.unreadable.get(&heading.sale_no) {
                    self.leave_alone(heading, cause);
                    unreadable.push(heading.clone());
                }
            }
        }
        *self.unreadable.write() = unreadable;

        finished.extend(self.remove_all_but(&headings, source));
        *self.totals.write() = Some((Totals::of(&headings), began_at));
        *self.confirmed_at.write() = Some(began_at);
        self.prepare_previews().await;
        Ok(finished)
    }

    async fn has_same_totals(&self) -> Result<bool> {
        let last = *self.totals.read();
        match last {
            Some((totals, at)) if totals.sales >= MANY_SALES && at.elapsed() < TOTALS_HOLD => {
                Ok(ledger::sales::totals(&self.ledger).await? == Some(totals))
            }
            _ => Ok(false),
        }
    }

    fn has_version(&self, heading: &Heading) -> bool {
        self.get(&heading.id).is_some_and(|cached| {
            cached.sale_no == heading.sale_no && cached.stored().sale.version == heading.version
        })
    }

    fn leave_alone(&self, heading: &Heading, cause: &str) {
        let is_this_sale = |known: &Heading| known.sale_no == heading.sale_no;
        if !self.unreadable.read().iter().any(is_this_sale) {
            let sale = &heading.id;
            tracing::warn!(%sale, cause, "this origin cannot read a sale, and leaves it alone");
        }
        self.remove(&heading.id);
    }

    /// Gives the sales that it removes.
    fn remove_all_but(&self, headings: &[Heading], source: Source) -> Vec<Arc<StoredSale>> {
        let present: HashSet<u32> = headings.iter().map(|heading| heading.sale_no).collect();
        let is_gone = |_: &SaleId, cached: &mut Arc<CachedSale>| {
            !present.contains(&cached.sale_no) && cached.version.read().yields_to(source)
        };
        let mut sales = self.sales.write();
        let gone = sales.extract_if(.., is_gone);
        gone.map(|(_, cached)| cached.stored()).collect()
    }
}
