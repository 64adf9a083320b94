//! Commits the records in a stream that their own origin did not, because it died or MySQL was
//! down.
//!
//! Any origin may do so at any time, since the ledger knows an order id that it has seen.

use std::sync::Arc;

use anyhow::Result;

use super::catalog::CachedSale;
use super::stores::Stores;
use crate::gate::{GateDown, Shard};
use crate::ledger::purchases::{self, SaleBatch};
use crate::metrics::Metrics;
use crate::model::{Purchase, Route};

/// A record this old is no longer its own origin's business alone.
pub const RECOVER_AFTER_MS: u64 = 1_000;
const RECORDS_IN_READ: usize = 256;
/// A commit takes whole records until it has this many purchases.
const MAX_COMMIT_SIZE: usize = 1_024;

pub struct Recovery {
    pub stores: Stores,
    pub metrics: Arc<Metrics>,
}

/// A sale, and those of its shards that have a record to recover.
pub struct Overdue {
    pub sale: Arc<CachedSale>,
    pub(super) shards: Vec<u32>,
}

impl Recovery {
    /// A failure is only logged: the records stay in their stream, and the next sync finds them.
    pub async fn recover(&self, overdue: &Overdue) {
        for &index in &overdue.shards {
            if let Err(error) = self.drain(&overdue.sale, index).await {
                let sale = &overdue.sale.stored().sale.id;
                tracing::warn!(%error, %sale, "recovery failed, and will be tried again");
                // The next shard may be on a master that works.
                if !error.is::<GateDown>() {
                    return;
                }
            }
        }
    }

    async fn drain(&self, sale: &CachedSale, index: u32) -> Result<()> {
        let gate = &self.stores.gate;
        loop {
            let stored = &sale.stored();
            let record_ids = self.commit_oldest(sale, Shard { stored, index }).await?;

            // The gate gets the stock as the commit has left it.
            let stored = &sale.stored();
            let shard = Shard { stored, index };
            gate.note_recovery(shard, record_ids);
            if gate.sync(shard).await?.oldest_ms < RECOVER_AFTER_MS {
                return Ok(());
            }
        }
    }

    /// Gives the ids of the records that it has committed or set aside.
    async fn commit_oldest(&self, sale: &CachedSale, shard: Shard<'_>) -> Result<Vec<String>> {
        let is_of_sale = |purchase: &Purchase| purchase.link.sale == shard.stored.sale.id;
        let mut record_ids = Vec::new();
        let mut purchases = Vec::new();
        for record in self
            .stores
            .gate
            .oldest_records(shard, RECORDS_IN_READ)
            .await?
        {
            if purchases.len() >= MAX_COMMIT_SIZE {
                break;
            }
            match Purchase::list_from_json(&record.purchases) {
                Ok(list) if list.iter().all(is_of_sale) => {
                    purchases.extend(list.into_iter().map(Arc::new));
                }
                _ => {
                    self.set_aside(shard, &record.purchases, "it is unreadable")
                        .await?
                }
            }
            record_ids.push(record.id);
        }
        self.commit(sale, shard, &purchases).await?;
        self.metrics.recovered.inc_by(purchases.len() as u64);
        Ok(record_ids)
    }

    /// If the ledger can never take the batch, halves it until the purchase at fault stands alone.
    async fn commit(
        &self,
        sale: &CachedSale,
        shard: Shard<'_>,
        purchases: &[Arc<Purchase>],
    ) -> Result<()> {
        let mut parts = vec![purchases];
        while let Some(part) = parts.pop() {
            let batch = SaleBatch {
                sale_no: sale.sale_no,
                purchases: part.iter().map(|it| (it.clone(), Route::Stream)).collect(),
            };
            match (purchases::commit(&self.stores.ledger, &batch).await, part) {
                (Ok(committed), _) => sale.update(&committed.stored),
                (Err(error), [only]) if error.is_permanent() => {
                    // The error may quote the row, and with it the buyer.
                    let cause = format!("the ledger cannot store order {}", only.link.order_id);
                    self.set_aside(shard, only.to_json().as_bytes(), &cause)
                        .await?;
                }
                (Err(error), [_, _, ..]) if error.is_permanent() => {
                    let (earlier, later) = part.split_at(part.len() / 2);
                    parts.extend([later, earlier]);
                }
                (Err(error), _) => return Err(error.into()),
            }
        }
        Ok(())
    }

    async fn set_aside(&self, shard: Shard<'_>, what: &[u8], cause: &str) -> Result<()> {
        self.stores.gate.set_aside(shard, what).await?;
        self.metrics.set_aside.inc();
        let sale = &shard.stored.sale.id;
        let key = shard.key("set-aside");
        tracing::error!(%sale, key, cause, "a queue entry was set aside");
        Ok(())
    }
}
