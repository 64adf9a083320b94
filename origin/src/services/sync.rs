//! Keeps the copies in step: the catalog with the ledger, and the gate with the catalog.
//!
//! Every unsettled sale is copied to the gate, changed or not, as often as the [`Rota`] says. This
//! one mechanism pre-warms a new sale, rebuilds a wiped Redis and mends a stale replica.

use std::sync::Arc;

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::catalog::CachedSale;
use super::recovery::{Overdue, RECOVER_AFTER_MS};
use super::rota::{Candidate, Rota};
use super::stores::Stores;
use crate::error::Result;
use crate::gate::Shard;
use crate::metrics::Metrics;

const SALES_AT_ONCE: usize = 16;
/// This many items cost a copy about as much as the call to Redis does.
const ITEMS_PER_CALL: usize = 50;

pub struct GateSync {
    stores: Stores,
    metrics: Arc<Metrics>,
    rota: Mutex<Rota>,
}

/// What one sale's streams hold.
struct Streams {
    purchases: i64,
    overdue: Overdue,
}

impl GateSync {
    pub fn new(stores: Stores, metrics: Arc<Metrics>) -> Self {
        Self {
            stores,
            metrics,
            rota: Mutex::default(),
        }
    }

    /// Refreshes the catalog, and clears the gate of the sales that are over.
    pub async fn refresh_catalog(&self) -> Result<()> {
        let finished = self.stores.catalog.refresh().await?;
        if !finished.is_empty() {
            // In a task of its own, so that a slow Redis does not age the catalog.
            let gate = self.stores.gate.clone();
            tokio::spawn(async move {
                for stored in finished {
                    gate.remove_all(&stored).await;
                }
            });
        }
        Ok(())
    }

    /// Copies the sales to the gate, and calls `recover` for each whose streams need it.
    ///
    /// With the ledger down, the last copy still keeps the gate loaded, but nothing is recovered.
    pub async fn sync_gate(&self, recover: impl Fn(Overdue)) {
        let sales = self.stores.catalog.unsettled();
        let candidates: Vec<_> = sales.iter().map(|sale| candidate(sale)).collect();
        let chosen = self.rota.lock().next_round(&candidates);

        let mut pending = 0;
        for part in chosen.chunks(SALES_AT_ONCE) {
            for streams in join_all(part.iter().map(|&index| self.sync_sale(&sales[index]))).await {
                pending += streams.purchases;
                if !streams.overdue.shards.is_empty() && self.stores.catalog.is_current() {
                    recover(streams.overdue);
                }
            }
        }
        self.metrics.queue_depth.set(pending);
    }

    /// A shard that does not answer counts as empty.
    async fn sync_sale(&self, sale: &Arc<CachedSale>) -> Streams {
        let stored = sale.stored();
        let syncs = Shard::all(&stored).map(|shard| self.stores.gate.sync(shard));
        let mut purchases = 0;
        let mut shards = Vec::new();
        for (index, backlog) in (0..).zip(join_all(syncs).await) {
            let backlog = backlog.unwrap_or_default();
            purchases += i64::from(backlog.purchases);
            if backlog.oldest_ms >= RECOVER_AFTER_MS {
                shards.push(index);
            }
        }
        if purchases > 0 || !shards.is_empty() {
            self.rota.lock().note_use(stored.gate_id);
        }
        let sale = sale.clone();
        let overdue = Overdue { sale, shards };
        Streams { purchases, overdue }
    }
}

fn candidate(cached: &CachedSale) -> Candidate {
    let stored = cached.stored();
    let sale = &stored.sale;
    let shards = sale.terms.shards.get() as usize;
    Candidate {
        gate_id: stored.gate_id,
        mark: (sale.version, cached.batches()),
        cost: shards * sale.items.len().div_ceil(ITEMS_PER_CALL),
    }
}
