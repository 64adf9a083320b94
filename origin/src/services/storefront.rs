//! What the edge needs to know of the sales. Snapshots come from memory alone.

use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::blocked::BlockList;
use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::preview::is_preview;
use doorbuster_shared::shopper::Winners;
use doorbuster_shared::snapshot::{Index, Listing, Snapshot};
use doorbuster_shared::summary::{LightListing, LightSnapshot};
use tokio::sync::Mutex;

use super::catalog::CachedSale;
use super::demand::Demand;
use super::per_sale::PerSale;
use super::rooms::Rooms;
use super::stores::Stores;
use crate::error::Result;
use crate::model::{StoredSale, released_mode};
use crate::{clock, ledger};

/// A sale that has settled stays in the shoppers' list this long after its end.
const LISTED_MS: i64 = 86_400_000;

pub struct Storefront {
    stores: Stores,
    demand: Arc<Demand>,
    rooms: Arc<Rooms>,
    has_mail: bool,
    block_lists: PerSale<Mutex<Option<BlockList>>>,
}

impl Storefront {
    pub fn new(stores: Stores, demand: Arc<Demand>, rooms: Arc<Rooms>, has_mail: bool) -> Self {
        Self {
            stores,
            demand,
            rooms,
            has_mail,
            block_lists: PerSale::default(),
        }
    }

    pub fn index(&self) -> Index {
        let sales = self.stores.catalog.ids().into_iter().collect();
        Index {
            sales,
            has_mail: self.has_mail,
        }
    }

    /// The first release's edge cannot read a listing that has a mode which it does not know. A later
    /// one knows a waiting room by its `room_opens_at`.
    pub fn listing(&self) -> Listing {
        let age = self.stores.catalog.age();
        let sales = self.listed().map(|sale| {
            let mut snapshot = self.snapshot_at(&sale, &sale.stored(), age);
            snapshot.sale.mode = released_mode(snapshot.sale.mode);
            snapshot
        });
        Listing {
            sales: sales.collect(),
        }
    }

    pub fn light_listing(&self) -> LightListing {
        let age = self.stores.catalog.age();
        let light = |sale: Arc<CachedSale>| {
            let mut light = LightSnapshot::new(&sale.stored().sale);
            light.snapshot.age_ms = age.as_millis() as u64;
            light
        };
        LightListing {
            sales: self.listed().map(light).collect(),
        }
    }

    /// By id.
    fn listed(&self) -> impl Iterator<Item = Arc<CachedSale>> {
        let now = clock::now();
        self.stores.catalog.all().into_iter().filter(move |cached| {
            let sale = &cached.stored().sale;
            let is_recent = now.ms_since(sale.terms.ends_at) < LISTED_MS;
            sale.terms.listed && !sale.terms.draft && (sale.settled_at.is_none() || is_recent)
        })
    }

    /// `audience` is the asking isolate's report of those who wait for the sale, if it has one, and
    /// `census` that of the tickets in its waiting room.
    pub async fn snapshot(
        &self,
        id: &SaleId,
        audience: Option<&str>,
        census: Option<&str>,
    ) -> Result<Snapshot> {
        let age = self.stores.catalog.age();
        if is_preview(id) {
            return self.preview(id, age);
        }
        let sale = self.stores.catalog.find(id).await?;
        if let Some(report) = audience {
            self.demand.hear(&sale, report);
        }
        if let Some(report) = census {
            self.rooms.hear(&sale, report);
        }
        let stored = sale.stored();
        Ok(Snapshot {
            room: self.rooms.for_edge(&sale, &stored),
            ..self.snapshot_at(&sale, &stored, age)
        })
    }

    /// A draft as it would be if it were published, but under its preview's id. It has none of what
    /// the edge would come back for.
    fn preview(&self, id: &SaleId, age: Duration) -> Result<Snapshot> {
        let sale = self.stores.catalog.find_preview(id);
        let sale = sale.ok_or_else(|| Problem::not_found("sale"))?;
        let stored = sale.stored();
        let mut snapshot = self.snapshot_at(&sale, &stored, age);
        snapshot.sale.id = id.clone();
        snapshot.sale.show_winners = false;
        snapshot.blocked_at = None;
        snapshot.room.clone_from(&stored.room);
        Ok(snapshot)
    }

    /// The id in the address of the sale's page: its own, or while it is a draft, its preview's.
    pub async fn page_id(&self, id: &SaleId) -> Result<SaleId> {
        let stored = ledger::sales::by_id(&self.stores.ledger, id).await?;
        if !stored.sale.terms.draft {
            return Ok(stored.sale.id);
        }
        self.stores.catalog.offer_preview(&stored.into()).await
    }

    /// Take `age` from the catalog before the sale, so that it is never younger than the copy.
    fn snapshot_at(&self, sale: &Arc<CachedSale>, stored: &StoredSale, age: Duration) -> Snapshot {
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
