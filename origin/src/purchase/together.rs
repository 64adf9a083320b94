//! Lets the small batches of many sales share one transaction.
//!
//! A transaction costs as much as a dozen orders, so with a hundred sales at once, one for each
//! would spend most of the ledger on overhead. A shared one waits for no sale's lock: a batch whose
//! sale is locked comes back, and its lane waits alone.

use std::sync::{Arc, OnceLock};

use tokio::sync::{Mutex, mpsc, oneshot};

use crate::app::App;
use crate::error::{Error, Result};
use crate::ledger::{Changed, Decision, SaleBatch};

/// While one transaction waits for the disk, another can be prepared.
const TRANSACTIONS: usize = 2;
/// A batch this large is worth a transaction of its own.
pub(super) const LARGE: usize = 128;
/// A shared transaction takes batches until it has this many purchases.
const ENOUGH: usize = 384;

type Committed = Changed<Vec<Decision>>;
type Job = (SaleBatch, oneshot::Sender<Result<Committed, SaleBatch>>);

/// Its channel holds at most one batch from each lane.
#[derive(Default)]
pub struct Together(OnceLock<mpsc::UnboundedSender<Job>>);

pub(super) async fn commit(app: &Arc<App>, batch: SaleBatch) -> Result<Committed> {
    if batch.purchases.len() >= LARGE {
        return app.ledger.commit(&batch).await;
    }
    let (answer, answered) = oneshot::channel();
    // If this fails, `answer` is dropped, as it is when the transaction fails.
    let _ = app.together.0.get_or_init(|| start(app)).send((batch, answer));
    match answered.await.map_err(|_| Error::SharedCommit)? {
        Ok(committed) => Ok(committed),
        Err(batch) => app.ledger.commit(&batch).await,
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
        match app.ledger.commit_unlocked(&batches).await {
            Ok(outcomes) => {
                for ((outcome, batch), answer) in outcomes.into_iter().zip(batches).zip(answers) {
                    let _ = answer.send(outcome.ok_or(batch));
                }
            }
            Err(error) => tracing::warn!(%error, sales = batches.len(), "a shared transaction failed"),
        }
    }
}

async fn take(waiting: &Mutex<mpsc::UnboundedReceiver<Job>>) -> Option<Vec<Job>> {
    let mut waiting = waiting.lock().await;
    let mut jobs = vec![waiting.recv().await?];
    while jobs.iter().map(|(batch, _)| batch.purchases.len()).sum::<usize>() < ENOUGH
        && let Ok(job) = waiting.try_recv()
    {
        jobs.push(job);
    }
    Some(jobs)
}
