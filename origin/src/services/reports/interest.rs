//! Takes the isolates' news of who has asked to the ledger, in batches.
//!
//! The origin keeps none of it. An isolate keeps its news until it has a receipt, and the receipt
//! follows the commit, so an origin that dies loses nobody.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::interest::{Mark, News, Receipt, Subject};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::{Instant, sleep_until, timeout};

use crate::ledger::{self, Ledger};
use crate::model::StoredSale;
use crate::model::report::mark_key;
use crate::services::batcher::{self, Batcher};

/// Each is a header's worth of marks, so about 5 MB in all.
const MAX_WAITING: usize = 1_024;
/// A commit writes whole sketches, so a sale has at most four a second from one origin.
const BETWEEN_BATCHES: Duration = Duration::from_millis(250);
/// Less than an isolate waits for its answer.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

pub struct Inbox {
    ledger: Arc<Ledger>,
    batcher: Batcher<Job>,
    permits: Arc<Semaphore>,
}

struct Job {
    sale_no: u32,
    news: News,
    answer: oneshot::Sender<Receipt>,
    _permit: OwnedSemaphorePermit,
}

impl Inbox {
    /// Its one worker uses one connection at a time.
    pub fn start(ledger: Arc<Ledger>) -> Self {
        let (batcher, batches) = batcher::new(MAX_WAITING, |_| 1);
        let for_worker = ledger.clone();
        batches.start_workers(1, move |batch| store_batch(for_worker.clone(), batch));
        Self {
            ledger,
            batcher,
            permits: Semaphore::new(MAX_WAITING).into(),
        }
    }

    /// `None` if the ledger cannot take the news now. What is for a deleted sale that had this id,
    /// or for an item that has been removed, gets a receipt and is dropped.
    pub async fn store(&self, stored: &StoredSale, mut news: News) -> Option<Receipt> {
        if news.key != mark_key(stored) {
            return Some(Receipt::default());
        }
        if !self.ledger.is_writable() {
            return None;
        }
        let skus: HashSet<_> = stored.sale.items.iter().map(|item| &item.sku).collect();
        news.parts.retain(|(subject, _)| match subject {
            Subject::Sale => true,
            Subject::Item(sku) => skus.contains(sku),
        });

        let (answer, answered) = oneshot::channel();
        self.batcher.push(Job {
            sale_no: stored.sale_no,
            news,
            answer,
            _permit: self.permits.clone().try_acquire_owned().ok()?,
        });
        timeout(LONGEST_WAIT, answered).await.ok()?.ok()
    }
}

async fn store_batch(ledger: Arc<Ledger>, batch: Vec<Job>) {
    let next_at = Instant::now() + BETWEEN_BATCHES;
    let mut by_sale: BTreeMap<u32, Vec<Job>> = BTreeMap::new();
    for job in batch {
        by_sale.entry(job.sale_no).or_default().push(job);
    }
    for (sale_no, jobs) in by_sale {
        store_for_sale(&ledger, sale_no, jobs).await;
    }
    sleep_until(next_at).await;
}

async fn store_for_sale(ledger: &Ledger, sale_no: u32, jobs: Vec<Job>) {
    let mut marks: BTreeMap<Subject, Vec<Mark>> = BTreeMap::new();
    for (subject, more) in jobs.iter().flat_map(|job| &job.news.parts) {
        marks.entry(subject.clone()).or_default().extend(more);
    }
    let sketches = match ledger::reports::sketches::merge(ledger, sale_no, &marks).await {
        Ok(sketches) => sketches,
        Err(error) => {
            tracing::warn!(%error, "who asked was not stored, and the edge will say it again");
            return;
        }
    };
    for job in jobs {
        let ceilings = job.news.parts.into_iter().filter_map(|(subject, _)| {
            let ceiling = sketches.get(&subject)?.ceiling()?;
            Some((subject, ceiling))
        });
        // The isolate may have stopped waiting.
        let _ = job.answer.send(Receipt(ceilings.collect()));
    }
}
