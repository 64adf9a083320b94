//! What the edge needs to know of the sales. Snapshots come from memory alone.

use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::blocked::BlockList;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::shopper::Winners;
use doorbuster_shared::snapshot::{Index, Listing, Snapshot};
use tokio::sync::Mutex;

use super::catalog::CachedSale;
use super::demand::Demand;
use super::per_sale::PerSale;
use super::stores::Stores;
use crate::error::Result;
use crate::{clock, ledger};

/// A sale that has settled stays in the shoppers' list this long after its end.
const LISTED_MS: i64 = 86_400_000;

pub struct Storefront {
    stores: Stores,
    demand: Arc<Demand>,
    block_lists: PerSale<Mutex<Option<BlockList>>>,
}

impl Storefront {
    pub fn new(stores: Stores, demand: Arc<Demand>) -> Self {
        Self {
            stores,
            demand,
            block_lists: PerSale::default(),
        }
    }

    pub fn index(&self) -> Index {
        let sales = self.stores.catalog.ids().into_iter().collect();
        Index { sales }
    }

    pub fn listing(&self) -> Listing {
        let age = self.stores.catalog.age();
        let now = clock::now();
        let is_listed = |cached: &&Arc<CachedSale>| {
            let sale = &cached.stored().sale;
            let is_recent = now.ms_since(sale.terms.ends_at) < LISTED_MS;
            sale.terms.listed && (sale.settled_at.is_none() || is_recent)
        };
        let all = self.stores.catalog.all();
        let listed = all.iter().filter(is_listed);
        let sales = listed.map(|sale| self.snapshot_at(sale, age)).collect();
        Listing { sales }
    }

    pub async fn snapshot(&self, id: &SaleId) -> Result<Snapshot> {
        let age = self.stores.catalog.age();
        Ok(self.snapshot_at(&self.stores.catalog.find(id).await?, age))
    }

    /// Take `age` from the catalog before the sale, so that it is never younger than the copy.
    fn snapshot_at(&self, sale: &Arc<CachedSale>, age: Duration) -> Snapshot {
        let stored = sale.stored();
        Snapshot {
            blocked_at: stored.blocked_at,
            age_ms: age.as_millis() as u64,
            ..Snapshot::new(&stored.sale, self.demand.estimate(sale))
        }
    }

    /// Read from the ledger once for each change, however many edges ask.
    pub async fn block_list(&self, sale: &Arc<CachedSale>) -> Result<BlockList> {
        let kept = self.block_lists.get_or_make(sale, Mutex::default);
        let mut kept = kept.lock().await;
        if let Some(list) = &*kept
            && list.as_of == sale.stored().blocked_at
        {
            return Ok(list.clone());
        }
        let list = ledger::blocked::for_edge(&self.stores.ledger, sale.sale_no).await?;
        *kept = Some(list.clone());
        Ok(list)
    }

    pub async fn winners(&self, sale: &CachedSale) -> Result<Winners> {
        ledger::orders::winners(&self.stores.ledger, &sale.stored()).await
    }
}
