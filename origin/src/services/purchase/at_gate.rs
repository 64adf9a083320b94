//! A lane's first worker: one script call for each shard of a batch.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::timeout;

use super::at_ledger::{Gated, RecordId};
use super::request::Request;
use crate::clock;
use crate::gate::{Gate, Shard};
use crate::metrics::Metrics;
use crate::model::{Decision, StoredSale};
use crate::services::batcher::{self, Batcher};
use crate::services::bounds::Bounds;
use crate::services::catalog::CachedSale;

/// Lua can spread only so many arguments, and Redis serves nobody else while a script runs.
const MAX_BATCH_SIZE: usize = 128;
/// While the ledger is busy with the sale, purchases would only wait behind the gate. They wait
/// before it instead, for up to this long, and share a call.
const GATHER_WITHIN: Duration = Duration::from_millis(50);

pub struct AtGate {
    pub gate: Arc<Gate>,
    pub bounds: Arc<Bounds>,
    pub metrics: Arc<Metrics>,
}

impl AtGate {
    pub fn start(
        self: &Arc<Self>,
        runtime: &Handle,
        sale: Weak<CachedSale>,
        to_ledger: Batcher<Gated>,
    ) -> Batcher<Request> {
        let (batcher, batches) = batcher::new(MAX_BATCH_SIZE, |_| 1);
        let worker = self.clone();
        runtime.spawn(async move {
            let at_ledger = watch::Sender::new(());
            while let Some(mut requests) = batches.next().await
                && let Some(sale) = sale.upgrade()
            {
                if !at_ledger.is_closed() {
                    let until_free = timeout(GATHER_WITHIN, at_ledger.closed());
                    batches.gather(&mut requests, until_free).await;
                }
                sale.count_batch();
                for mut gated in worker.pass(&sale.stored(), requests).await {
                    gated.undecided = Some(at_ledger.subscribe());
                    to_ledger.push(gated);
                }
            }
        });
        batcher
    }

    /// Gives what goes on to the ledger, which is all but those that it has answered itself.
    async fn pass(&self, stored: &StoredSale, mut requests: Vec<Request>) -> Vec<Gated> {
        requests.retain(Request::is_awaited);
        let now = clock::now();
        let mut by_shard: BTreeMap<u32, Vec<Request>> = BTreeMap::new();
        let mut too_late = Gated::default();
        for request in requests {
            // These can buy nothing, but may lead back to an order, which only the ledger knows.
            if request.purchase.link.is_expired(now) || stored.sale.settled_at.is_some() {
                too_late.requests.push(request);
            } else {
                let index = Shard::index_of(stored, request.purchase.buyer_key);
                by_shard.entry(index).or_default().push(request);
            }
        }

        let ask = |(index, requests)| self.ask_shard(Shard { stored, index }, requests);
        let mut parts = join_all(by_shard.into_iter().map(ask)).await;
        parts.push(too_late);
        parts.retain(|part| !part.requests.is_empty());
        parts
    }

    async fn ask_shard(&self, shard: Shard<'_>, mut requests: Vec<Request>) -> Gated {
        let purchases: Vec<_> = requests.iter().map(|request| &*request.purchase).collect();
        let Ok(taken) = self.gate.take(shard, &purchases).await else {
            return self.go_round(requests);
        };
        for (request, verdict) in requests.iter_mut().zip(taken.verdicts) {
            request.set_verdict(verdict);
        }
        let shard = shard.index;
        let record = taken.record_id.map(|id| RecordId { shard, id });
        Gated {
            requests,
            record,
            undecided: None,
        }
    }

    /// While the gate is down, purchases go to the ledger without a verdict, at a bounded rate.
    fn go_round(&self, requests: Vec<Request>) -> Gated {
        let mut allowed = Gated::default();
        for request in requests {
            match self.bounds.degraded_purchase() {
                Ok(()) => {
                    self.metrics.degraded_purchases.inc();
                    allowed.requests.push(request);
                }
                Err(busy) => request.answer(Decision::Refused(busy)),
            }
        }
        allowed
    }
}
