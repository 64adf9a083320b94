//! Waiting rooms: what this origin has heard of their crowds, and the job that moves their lines.
//!
//! Every origin steers every room. A round is decided under the sale's lock, from the ledger's own
//! record of the one before, so there is no leader, and a crash loses nothing.

use std::sync::Arc;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::room::census::Census;
use doorbuster_shared::room::curve::Curve;
use doorbuster_shared::room::forecast::Line;
use doorbuster_shared::room::steering::{self, Contact};
use doorbuster_shared::room::{RoomSnapshot, wire::RoomStatus};
use doorbuster_shared::snapshot::Snapshot;
use parking_lot::Mutex;

use super::catalog::CachedSale;
use super::per_sale::PerSale;
use super::stores::Stores;
use crate::error::Result;
use crate::model::StoredSale;
use crate::{clock, ledger};

pub struct Rooms {
    stores: Stores,
    heard: PerSale<Mutex<Heard>>,
}

#[derive(Default)]
struct Heard {
    /// What the edge has reported, with what the ledger has.
    census: Census,
    curve: Arc<Curve>,
    /// The version of the sale whose census is in it.
    version: u64,
    contact: Contact,
}

impl Heard {
    fn merge(&mut self, census: &Census) {
        if self.census.merge(census) {
            self.curve = Curve::new(&self.census).into();
        }
    }
}

impl Rooms {
    pub fn new(stores: Stores) -> Self {
        Self {
            stores,
            heard: PerSale::default(),
        }
    }

    /// Takes in an isolate's census. One that cannot be read, or is of a deleted sale, is left out.
    pub(super) fn hear(&self, sale: &Arc<CachedSale>, report: &str) {
        let of_this_sale = format!("{}=", sale.stored().sale.created_at.ms());
        let Some(Ok(census)) = report.strip_prefix(&of_this_sale).map(str::parse) else {
            return;
        };
        self.with_heard(sale, |heard| {
            heard.merge(&census);
            heard.contact.hear_report(clock::now());
        });
    }

    /// Call when a purchase has had no final answer. The line then waits for it.
    pub fn note_strain(&self, sale: &Arc<CachedSale>) {
        self.with_heard(sale, |heard| heard.contact.note_strain(clock::now()));
    }

    /// The room of `stored`, which is a version of `sale`, with all that this origin has heard.
    pub(super) fn for_edge(
        &self,
        sale: &Arc<CachedSale>,
        stored: &StoredSale,
    ) -> Option<Box<RoomSnapshot>> {
        let mut own = stored.room.clone()?;
        own.census = self.with_heard(sale, |heard| heard.census.clone())?;
        Some(own)
    }

    /// Its thresholds are the ledger's.
    pub async fn status(&self, id: &SaleId) -> Result<RoomStatus> {
        let stored = ledger::sales::by_id(&self.stores.ledger, id).await?;
        let sale = self.stores.catalog.put(&stored.into());
        Ok(self
            .status_of(&sale)
            .ok_or_else(|| Problem::not_found("waiting room"))?)
    }

    /// Those of the unsettled sales, from memory. None while the catalog is stale.
    pub fn to_report(&self) -> Vec<(SaleId, RoomStatus)> {
        let catalog = &self.stores.catalog;
        let rooms = catalog.unsettled_where(|it| it.room.is_some() && catalog.is_current());
        let with_status = |sale| Some((self.status_of(sale)?, sale.stored()));
        let statuses = rooms.iter().filter_map(with_status);
        statuses
            .map(|(status, stored)| (stored.sale.id.clone(), status))
            .collect()
    }

    fn status_of(&self, sale: &Arc<CachedSale>) -> Option<RoomStatus> {
        let stored = sale.stored();
        let curve = self.with_heard(sale, |heard| heard.curve.clone())?;
        let line = Line {
            room: &stored.room.as_ref()?.room,
            sale: &Snapshot::new(&stored.sale, Vec::new()).sale,
            curve: &curve,
        };
        Some(RoomStatus::of(line, stored.sale.status_at(clock::now())))
    }

    /// The sales that have a round due. It asks no store, so a room in which nobody waits costs
    /// the ledger nothing.
    pub fn find_due(&self) -> Vec<Arc<CachedSale>> {
        let now = clock::now();
        let is_selling = |it: &StoredSale| it.room.is_some() && it.sale.window().check(now).is_ok();
        let mut sales = self.stores.catalog.unsettled_where(is_selling);
        sales.retain(|sale| {
            let stored = sale.stored();
            let heard = self.with_heard(sale, |heard| (heard.curve.clone(), heard.contact));
            let both = stored.room.as_ref().zip(heard);
            both.is_some_and(|(own, (curve, contact))| {
                steering::steer(&stored.sale, &own.room, &curve, contact, now).is_some()
            })
        });
        sales
    }

    /// One transaction. What an error leaves undone is due again.
    pub async fn steer(&self, sale: &Arc<CachedSale>) -> Result<()> {
        let heard = self.with_heard(sale, |heard| (heard.census.clone(), heard.contact));
        if let Some((census, contact)) = heard {
            let ledger = &self.stores.ledger;
            let steered = ledger::rooms::steer(ledger, sale.sale_no, &census, contact).await?;
            self.stores.catalog.put(&steered.stored);
        }
        Ok(())
    }

    /// `None` for a sale in another mode.
    fn with_heard<T>(
        &self,
        sale: &Arc<CachedSale>,
        act: impl FnOnce(&mut Heard) -> T,
    ) -> Option<T> {
        let stored = sale.stored();
        let own = stored.room.as_ref()?;
        let heard = self.heard.get_or_make(sale, Mutex::default);
        let mut heard = heard.lock();
        if heard.version != stored.sale.version {
            heard.version = stored.sale.version;
            heard.merge(&own.census);
        }
        Some(act(&mut heard))
    }
}
