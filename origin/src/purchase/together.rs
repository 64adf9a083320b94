//! Lets the small batches of many sales share one transaction.
//!
//! A transaction costs as much as a dozen orders, so with a hundred sales at once, one for each
//! would spend most of the ledger on overhead. But one sale's lock or error must touch no other. So
//! a shared one waits for no lock, and a batch that it leaves out, or that may have made it fail,
//! comes back to its lane to be committed alone.

use std::sync::{Arc, OnceLock};

use tokio::sync::{Mutex, mpsc, oneshot};

use crate::app::App;
use crate::error::{Error, Result};
use crate::ledger::{Changed, Decision, SaleBatch, SharedCommit};

/// While one transaction waits for the disk, another can be prepared.
const TRANSACTIONS: usize = 2;
/// A batch this large is worth a transaction of its own.
pub(super) const LARGE: usize = 128;
/// A shared transaction takes batches until it has this many purchases.
const ENOUGH: usize = 384;

type Job = (SaleBatch, oneshot::Sender<(SaleBatch, SharedCommit)>);

/// Its channel holds at most one batch from each lane.
#[derive(Default)]
pub struct Together(OnceLock<mpsc::UnboundedSender<Job>>);

pub(super) async fn commit(app: &Arc<App>, batch: SaleBatch) -> Result<Changed<Vec<Decision>>> {
    if batch.purchases.len() >= LARGE {
        return app.ledger.commit(&batch).await;
    }
    let (answer, answered) = oneshot::channel();
    // If this fails, `answer` is dropped, as it is when the ledger does not answer.
    let _ = app
        .together
        .0
        .get_or_init(|| start(app))
        .send((batch, answer));
    match answered.await.map_err(|_| Error::SharedCommit)? {
        (_, SharedCommit::Committed(committed)) => Ok(committed),
        (batch, SharedCommit::LeftOut) => app.ledger.commit(&batch).await,
    }
}

fn start(app: &Arc<App>) -> mpsc::UnboundedSender<Job> {
    let (sender, waiting) = mpsc::unbounded_channel();
    let waiting = Arc::new(Mutex::new(waiting));
    for _ in 0..TRANSACTIONS {
        tokio::spawn(run(app.clone(), waiting.clone()));
    }
    sender
}

async fn run(app: Arc<App>, waiting: Arc<Mutex<mpsc::UnboundedReceiver<Job>>>) {
    while let Some(jobs) = take(&waiting).await {
        let (batches, answers): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let outcomes = match app.ledger.commit_unlocked(&batches).await {
            Ok(outcomes) => outcomes,
            Err(error) => {
                tracing::warn!(%error, sales = batches.len(), "a shared transaction failed");
                if batches.len() == 1 || error.is_outage() {
                    continue;
                }
                batches.iter().map(|_| SharedCommit::LeftOut).collect()
            }
        };
        for (outcome, answer) in batches.into_iter().zip(outcomes).zip(answers) {
            let _ = answer.send(outcome);
        }
    }
}

async fn take(waiting: &Mutex<mpsc::UnboundedReceiver<Job>>) -> Option<Vec<Job>> {
    let mut waiting = waiting.lock().await;
    let mut jobs = vec![waiting.recv().await?];
    while jobs
        .iter()
        .map(|(batch, _)| batch.purchases.len())
        .sum::<usize>()
        < ENOUGH
        && let Ok(job) = waiting.try_recv()
    {
        jobs.push(job);
    }
    Some(jobs)
}
