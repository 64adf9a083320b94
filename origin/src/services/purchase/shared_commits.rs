//! Lets the small batches of many sales share one transaction.
//!
//! A transaction costs as much as a dozen orders, so with a hundred sales at once, one for each
//! would spend most of the ledger on overhead. But one sale's lock or error must touch no other. So
//! a shared one waits for no lock, and a batch that it leaves out, or that may have made it fail,
//! comes back to its lane to be committed alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tokio::sync::oneshot;

use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::ledger::purchases::{self, SaleBatch, SharedCommit};
use crate::model::{Changed, Decision};
use crate::services::batcher::{self, Batcher};

/// A batch this large is worth a transaction of its own.
pub const LARGE_BATCH_SIZE: usize = 128;
/// In purchases, over all the sales that share a transaction.
const MAX_BATCH_SIZE: usize = 384;
/// While one transaction waits for the disk, another can be prepared.
const WORKERS: usize = 2;

pub struct SharedCommits {
    ledger: Arc<Ledger>,
    /// It holds at most one job from each lane.
    batcher: Batcher<Job>,
    /// A sale that also had the batch before has nobody to share with, and is quicker alone.
    last_sale_no: AtomicU32,
}

struct Job {
    batch: SaleBatch,
    /// Takes the batch back, with what became of it. It is dropped if that is unknown.
    answer: oneshot::Sender<(SaleBatch, SharedCommit)>,
}

impl SharedCommits {
    pub fn start(ledger: Arc<Ledger>) -> Self {
        let (batcher, batches) =
            batcher::new(MAX_BATCH_SIZE, |job: &Job| job.batch.purchases.len());
        let shared = ledger.clone();
        batches.start_workers(WORKERS, move |jobs| commit_together(shared.clone(), jobs));
        Self {
            ledger,
            batcher,
            last_sale_no: AtomicU32::new(0),
        }
    }

    /// Gives a decision for each purchase. After an error they may have been committed or not.
    pub async fn commit(&self, batch: SaleBatch) -> Result<Changed<Vec<Decision>>> {
        let is_only_sale =
            self.last_sale_no.swap(batch.sale_no, Ordering::Relaxed) == batch.sale_no;
        if is_only_sale || batch.purchases.len() >= LARGE_BATCH_SIZE {
            return purchases::commit(&self.ledger, &batch).await;
        }
        let (answer, answered) = oneshot::channel();
        self.batcher.push(Job { batch, answer });
        match answered.await.map_err(|_| Error::SharedCommit)? {
            (_, SharedCommit::Committed(committed)) => Ok(committed),
            (batch, SharedCommit::LeftOut) => purchases::commit(&self.ledger, &batch).await,
        }
    }
}

async fn commit_together(ledger: Arc<Ledger>, jobs: Vec<Job>) {
    let (batches, answers): (Vec<_>, Vec<_>) =
        jobs.into_iter().map(|job| (job.batch, job.answer)).unzip();
    let outcomes = match purchases::commit_shared(&ledger, &batches).await {
        Ok(outcomes) => outcomes,
        Err(error) => {
            tracing::warn!(%error, sales = batches.len(), "a shared transaction failed");
            // Alone, these would only fail again.
            if batches.len() == 1 || error.is_outage() {
                return;
            }
            batches.iter().map(|_| SharedCommit::LeftOut).collect()
        }
    };
    for (answer, outcome) in answers.into_iter().zip(batches.into_iter().zip(outcomes)) {
        let _ = answer.send(outcome);
    }
}
