//! What the listeners and the background jobs share.

use std::sync::Arc;

use doorbuster_shared::ids::SaleId;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::catalog::{Catalog, LiveSale};
use crate::error::Result;
use crate::gate::Gate;
use crate::ledger::{Changed, Ledger};
use crate::{metrics::Metrics, purchase::Bounds, purchase::Together, settings::Settings};

pub struct App {
    pub settings: Settings,
    pub ledger: Ledger,
    pub gate: Gate,
    pub catalog: Catalog,
    pub bounds: Bounds,
    pub together: Together,
    pub metrics: Metrics,
    pub stopping: CancellationToken,
    /// The runtime for work on the stores, which the edge's connections do not share.
    pub back_room: Handle,
}

impl App {
    pub fn new(settings: Settings) -> Self {
        Self {
            ledger: Ledger::new(&settings.database, settings.checkout_key.clone()),
            gate: Gate::new(settings.redis.clone(), settings.max_pending),
            catalog: Catalog::default(),
            bounds: Bounds::new(&settings),
            together: Together::default(),
            metrics: Metrics::new(),
            stopping: CancellationToken::new(),
            back_room: Handle::current(),
            settings,
        }
    }

    /// Whether the ledger answers reads and commits writes, so that winners can pay and the catalog
    /// is current.
    pub fn has_ledger(&self) -> bool {
        self.ledger.is_writable() && self.catalog.is_current()
    }

    /// Asks the ledger only for a sale that another origin has just made, or that settled long ago.
    pub async fn live_sale(&self, id: &SaleId) -> Result<Arc<LiveSale>> {
        match self.catalog.get(id) {
            Some(live) => Ok(live),
            // Boxed, or this rare call would set the size of every purchase's future.
            None => Ok(self
                .catalog
                .put(&Box::pin(self.ledger.sale(id)).await?.into(), None)),
        }
    }

    /// Shows a committed change to the edge and the gate now, without waiting for the sync job.
    pub async fn publish<T>(&self, changed: Changed<T>) -> T {
        self.catalog.put(&changed.stored, None);
        self.gate.sync_all(&changed.stored).await;
        changed.value
    }
}
