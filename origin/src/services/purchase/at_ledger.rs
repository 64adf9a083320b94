//! A lane's second worker: commit what the gate passed, then review what it did not.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use futures_util::future::join_all;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::request::Request;
use super::shared_commits::{LARGE_BATCH_SIZE, SharedCommits};
use crate::error::Result;
use crate::gate::{Committed, Gate, Shard};
use crate::ledger::purchases::SaleBatch;
use crate::ledger::{self, CHANGES_AT_ONCE, Ledger};
use crate::metrics::Metrics;
use crate::model::{Decision, Route, Verdict};
use crate::rules::verdict::{self, Next};
use crate::services::batcher::{self, Batcher, Batches};
use crate::services::catalog::CachedSale;

/// With more, the whole crowd would move in step, and the origin would stand idle while MySQL
/// works.
const MAX_BATCH_SIZE: usize = 256;

/// The purchases of one call to the gate, each with its verdict.
#[derive(Default)]
pub struct Gated {
    pub requests: Vec<Request>,
    /// The record that holds those that passed.
    pub record: Option<RecordId>,
    /// Dropped once the ledger has done with them, which the gate's worker waits for.
    pub undecided: Option<watch::Receiver<()>>,
}

pub struct RecordId {
    pub shard: u32,
    pub id: String,
}

pub struct AtLedger {
    pub ledger: Arc<Ledger>,
    pub gate: Arc<Gate>,
    pub shared_commits: SharedCommits,
    pub metrics: Arc<Metrics>,
}

impl AtLedger {
    pub fn start(self: &Arc<Self>, runtime: &Handle, sale: Weak<CachedSale>) -> Batcher<Gated> {
        let (batcher, batches) = batcher::new(MAX_BATCH_SIZE, |part: &Gated| part.requests.len());
        runtime.spawn(self.clone().work(sale, batches));
        batcher
    }

    /// Large batches that the gate passed whole may overlap. Any other waits for those before it,
    /// so that a small one grows meanwhile, and a refusal is reviewed against all that was sold
    /// before it.
    async fn work(self: Arc<Self>, sale: Weak<CachedSale>, batches: Batches<Gated>) {
        let mut under_way = JoinSet::new();
        while let Some(mut batch) = batches.next().await {
            while under_way.try_join_next().is_some() {}
            while under_way.len() >= commits_at_once(&batch) {
                under_way.join_next().await;
                while under_way.try_join_next().is_some() {}
                batches.top_up(&mut batch);
            }
            if !under_way.is_empty() {
                self.metrics.overlapped_commits.inc();
            }

            let Some(sale) = sale.upgrade() else { break };
            if commits_at_once(&batch) > 1 {
                under_way.spawn(self.clone().decide_or_log(sale, batch));
            } else {
                self.clone().decide_or_log(sale, batch).await;
            }
        }
        under_way.detach_all();
    }

    async fn decide_or_log(self: Arc<Self>, sale: Arc<CachedSale>, batch: Vec<Gated>) {
        if let Err(error) = self.decide(&sale, batch).await {
            let sale = &sale.stored().sale.id;
            tracing::warn!(%error, %sale, "a batch was not decided; the stream will be recovered");
        }
    }

    /// After an error, the requests that have no answer yet are dropped. Their buyers hear
    /// `pending` or `busy`, and recovery commits those that are in the stream.
    async fn decide(&self, sale: &CachedSale, mut batch: Vec<Gated>) -> Result<()> {
        let mut passed = Vec::new();
        let mut others = Vec::new();
        let mut records = Vec::new();
        for part in &mut batch {
            records.extend(part.record.take());
            for request in part.requests.drain(..) {
                match request.verdict() {
                    Verdict::Passed => passed.push((request, Route::Stream)),
                    _ => others.push(request),
                }
            }
        }
        self.commit(sale, passed, records).await?;

        others.retain(Request::is_awaited);
        let undecided = self.review(sale, others).await?;
        self.commit(sale, undecided, Vec::new()).await
    }

    /// Decides the requests under the sale's lock, answers them, and tells the gate.
    async fn commit(
        &self,
        sale: &CachedSale,
        requests: Vec<(Request, Route)>,
        records: Vec<RecordId>,
    ) -> Result<()> {
        if requests.is_empty() {
            return Ok(());
        }
        let purchases = requests
            .iter()
            .map(|(it, route)| (it.purchase.clone(), *route));
        let batch = SaleBatch {
            sale_no: sale.sale_no,
            purchases: purchases.collect(),
        };
        let decided = self.shared_commits.commit(batch).await?;
        self.metrics.commit_size.observe(requests.len() as f64);
        sale.update(&decided.stored);

        let stored = &*decided.stored;
        let mut by_shard: BTreeMap<u32, Committed> = BTreeMap::new();
        for RecordId { shard, id } in records {
            by_shard.entry(shard).or_default().record_ids.push(id);
        }
        for ((request, _), decision) in requests.into_iter().zip(decided.value) {
            let shard = Shard::index_of(stored, request.purchase.buyer_key);
            let committed = by_shard.entry(shard).or_default();
            match decision {
                Decision::Won(_) => committed
                    .won
                    .extend_from_slice(&request.purchase.link.lines),
                Decision::Again(_) | Decision::Refused(_) => committed.has_refusals = true,
            }
            request.answer(decision);
        }

        let tell = |(index, committed)| self.gate.note_commit(Shard { stored, index }, committed);
        join_all(by_shard.into_iter().map(tell)).await;
        Ok(())
    }

    /// Answers what needs no lock, and gives the rest.
    async fn review(
        &self,
        sale: &CachedSale,
        requests: Vec<Request>,
    ) -> Result<Vec<(Request, Route)>> {
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        let purchases: Vec<_> = requests.iter().map(|request| &*request.purchase).collect();
        let reviewed = ledger::purchases::review(&self.ledger, sale.sale_no, &purchases).await?;
        sale.update(&reviewed.stored);

        let mut undecided = Vec::new();
        let mut needs_sync = false;
        for (request, review) in requests.into_iter().zip(reviewed.value) {
            match verdict::next(request.verdict(), review) {
                Next::Answer(decision) => request.answer(decision),
                Next::AnswerAndSync(decision) => {
                    request.answer(decision);
                    needs_sync = true;
                }
                Next::Commit(route) => undecided.push((request, route)),
            }
        }
        if needs_sync {
            self.gate.sync_all(&reviewed.stored).await;
        }
        Ok(undecided)
    }
}

/// How many of the sale's commits may be under way once this batch's has begun.
fn commits_at_once(batch: &[Gated]) -> usize {
    let size: usize = batch.iter().map(|part| part.requests.len()).sum();
    let mut requests = batch.iter().flat_map(|part| &part.requests);
    if size >= LARGE_BATCH_SIZE && requests.all(|request| request.verdict() == Verdict::Passed) {
        CHANGES_AT_ONCE
    } else {
        1
    }
}
