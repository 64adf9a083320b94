//! Sync: copies every unsettled sale from the ledger to the gate, changed or not.
//!
//! This one mechanism pre-warms a new sale, rebuilds a wiped Redis and mends a stale replica.

use std::sync::Arc;

use futures_util::future::join_all;

use super::recovery;
use crate::app::App;
use crate::catalog::LiveSale;
use crate::error::Result;
use crate::gate::Shard;

const SALES_AT_ONCE: usize = 16;

pub async fn tick(app: Arc<App>) -> Result<()> {
    // With the ledger down, the last copy still keeps the gate loaded and the queue's depth known.
    let mut depth = 0;
    for sales in app.catalog.unsettled().chunks(SALES_AT_ONCE) {
        depth += join_all(sales.iter().map(|live| sync(&app, live)))
            .await
            .into_iter()
            .sum::<i64>();
    }
    app.metrics.queue_depth.set(depth);
    Ok(())
}

/// Returns how many purchases are queued.
async fn sync(app: &Arc<App>, live: &Arc<LiveSale>) -> i64 {
    let stored = live.stored();
    let backlogs = join_all(Shard::all(&stored).map(|shard| app.gate.sync(shard, &[]))).await;
    let is_stale = |index: &u32| {
        backlogs[*index as usize].is_ok_and(|backlog| backlog.oldest_ms >= recovery::STALE_MS)
    };
    let stale: Vec<u32> = Shard::all(&stored)
        .map(|shard| shard.index)
        .filter(is_stale)
        .collect();
    if app.catalog.is_current()
        && !stale.is_empty()
        && let Ok(turn) = live.recovery.clone().try_lock_owned()
    {
        // In a task of its own, because it may wait for the sale's lock.
        let app = app.clone();
        let live = live.clone();
        tokio::spawn(async move {
            recovery::recover(&app, &live, &stale).await;
            drop(turn);
        });
    }
    backlogs
        .iter()
        .flatten()
        .map(|backlog| i64::from(backlog.purchases))
        .sum()
}
