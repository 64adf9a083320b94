//! Whether the stores work. The answers are what the jobs last saw, so asking costs the stores
//! nothing.

use std::sync::Arc;

use super::bounds::Bounds;
use super::stores::Stores;
use crate::error::Result;
use crate::ledger::watch;
use crate::metrics::Metrics;
use crate::model::StoredSale;

pub struct Health {
    pub stores: Stores,
    pub bounds: Arc<Bounds>,
    pub metrics: Arc<Metrics>,
}

impl Health {
    /// Whether the ledger answers reads and commits writes, so that winners can pay and the catalog
    /// is current.
    pub fn has_ledger(&self) -> bool {
        self.stores.ledger.is_writable() && self.stores.catalog.is_current()
    }

    /// Whether every Redis master takes purchases.
    pub fn has_gate(&self) -> bool {
        self.stores.gate.redis.is_up()
    }

    /// Sets the gauges that nothing keeps up to date between two readings.
    pub fn update_gauges(&self) {
        let in_flight = self.bounds.purchases_in_flight();
        let unreadable = self.stores.catalog.unreadable_count();
        self.metrics.purchases_in_flight.set(in_flight as i64);
        self.metrics.unreadable_sales.set(unreadable as i64);
        self.metrics.gate_up.set(self.has_gate().into());
        self.metrics.ledger_up.set(self.has_ledger().into());
    }

    /// The unsettled sales. None while the catalog is stale: old counts would pass for the
    /// ledger's.
    pub fn sales_to_report(&self) -> Vec<Arc<StoredSale>> {
        if !self.stores.catalog.is_current() {
            return Vec::new();
        }
        let unsettled = self.stores.catalog.unsettled();
        unsettled.iter().map(|sale| sale.stored()).collect()
    }

    pub async fn heartbeat(&self) -> Result<()> {
        watch::heartbeat(&self.stores.ledger).await
    }

    /// Never returns. It replaces the connections to either store when they fail or go silent.
    pub async fn keep_connected(&self) {
        tokio::join!(
            self.stores.gate.redis.keep_connected(),
            watch::keep_watching(&self.stores.ledger)
        );
    }
}
