//! Recovery: commits queue entries that their own origin did not, because it died or MySQL was
//! down.
//!
//! Any origin may do so at any time, since the ledger knows an order id that it has seen.

use std::sync::Arc;

use anyhow::Result;

use crate::app::App;
use crate::catalog::LiveSale;
use crate::gate::{GateDown, Shard};
use crate::ledger::{Route, SaleBatch, StoredSale};
use crate::purchase::Purchase;

/// An entry this old is no longer its own origin's business alone.
pub const STALE_MS: u64 = 1_000;
const ENTRIES_IN_READ: usize = 256;
/// Entries are merged into one commit until they have this many purchases.
const ENOUGH: usize = 1_024;

pub async fn recover(app: &App, live: &LiveSale, shards: &[u32]) {
    for &index in shards {
        if let Err(error) = drain(app, live, index).await {
            tracing::warn!(%error, sale = %live.stored().sale.id, "recovery failed, and will be tried again");
            // The next shard may be on a master that works.
            if !error.is::<GateDown>() {
                return;
            }
        }
    }
}

async fn drain(app: &App, live: &LiveSale, index: u32) -> Result<()> {
    loop {
        let stored = live.stored();
        let shard = Shard {
            stored: &stored,
            index,
        };
        let mut ids = Vec::new();
        let mut purchases = Vec::new();
        for entry in app.gate.queue(shard, ENTRIES_IN_READ).await? {
            if purchases.len() >= ENOUGH {
                break;
            }
            match Purchase::list_from_json(&entry.purchases) {
                Ok(list)
                    if list
                        .iter()
                        .all(|purchase| purchase.link.sale == stored.sale.id) =>
                {
                    purchases.extend(list)
                }
                _ => set_aside(app, shard, &entry.purchases, "it is unreadable").await?,
            }
            ids.push(entry.id);
        }
        commit(app, live, shard, &purchases).await?;
        app.metrics.recovered.inc_by(purchases.len() as u64);
        let stored: &StoredSale = &live.stored();
        if app
            .gate
            .sync(Shard { stored, index }, &ids)
            .await?
            .oldest_ms
            < STALE_MS
        {
            return Ok(());
        }
    }
}

/// If the ledger can never take the batch, halves it until the purchase at fault stands alone.
async fn commit(
    app: &App,
    live: &LiveSale,
    shard: Shard<'_>,
    purchases: &[Arc<Purchase>],
) -> Result<()> {
    let mut parts = vec![purchases];
    while let Some(part) = parts.pop() {
        let purchases = part
            .iter()
            .map(|purchase| (purchase.clone(), Route::Queued))
            .collect();
        match (
            app.ledger
                .commit(&SaleBatch {
                    sale_no: live.sale_no,
                    purchases,
                })
                .await,
            part,
        ) {
            (Ok(committed), _) => live.update(&committed.stored, None),
            (Err(error), [only]) if error.is_permanent() => {
                // The error may quote the row, and with it the buyer.
                let cause = format!("the ledger cannot store order {}", only.link.order_id);
                set_aside(app, shard, only.to_json().as_bytes(), &cause).await?;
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

async fn set_aside(app: &App, shard: Shard<'_>, what: &[u8], cause: &str) -> Result<()> {
    app.gate.set_aside(shard, what).await?;
    app.metrics.set_aside.inc();
    tracing::error!(sale = %shard.stored.sale.id, key = shard.key("set-aside"), cause, "a queue entry was set aside");
    Ok(())
}
