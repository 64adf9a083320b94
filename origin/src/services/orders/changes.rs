//! Changes to orders, a batch at a time.
//!
//! A request names only its order. So a first batcher finds each order's sale, and hands the request
//! to that sale's lane, which commits whatever is waiting in one transaction. A sale that is stuck
//! holds up only its own lane.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use doorbuster_shared::problem::Problem;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::error::{Error, Result};
use crate::ledger::{self, CHANGES_AT_ONCE, MAX_WAITERS, order_changes};
use crate::metrics::Metrics;
use crate::model::{Changed, OrderAnswer, OrderChange, OrderRequest, OrderRow};
use crate::services::batcher::{self, Batcher};
use crate::services::stores::Stores;

/// As for purchases, so that a turn at the sale's lock is about as long for either side.
const MAX_BATCH_SIZE: usize = 256;
/// With two, one slow read holds up only its own requests.
const FINDERS: usize = 2;

/// Its callers are bounded by the listeners, and each lane by [`MAX_WAITERS`].
pub struct Changes(Batcher<Job>);

struct Job {
    request: OrderRequest,
    answer: oneshot::Sender<Result<Changed<OrderRow>, Problem>>,
}

/// A job in its sale's lane.
struct Waiting {
    job: Job,
    /// The lane lasts as long as it has a job, and this is how they are counted.
    _lane: Arc<Batcher<Waiting>>,
}

struct Lanes {
    stores: Stores,
    metrics: Arc<Metrics>,
    /// By the sale's number: a sale that settled long ago is in no catalog, but can have refunds.
    by_sale: Mutex<HashMap<u32, Weak<Batcher<Waiting>>>>,
}

impl Changes {
    pub fn start(stores: Stores, metrics: Arc<Metrics>) -> Self {
        let lanes = Arc::new(Lanes {
            stores,
            metrics,
            by_sale: Mutex::default(),
        });
        let (batcher, batches) = batcher::new(MAX_BATCH_SIZE, |_| 1);
        batches.start_workers(FINDERS, move |jobs| lanes.clone().hand_out(jobs));
        Self(batcher)
    }

    /// The answer follows the commit. After `busy` the change may have been made or not.
    pub async fn ask(&self, request: OrderRequest) -> Result<Changed<OrderRow>> {
        let (answer, answered) = oneshot::channel();
        self.0.push(Job { request, answer });
        match tokio::time::timeout(ledger::TIMEOUT, answered).await {
            Ok(Ok(answer)) => Ok(answer?),
            _ => Err(Error::LedgerTimeout),
        }
    }
}

impl Job {
    /// Whoever has stopped waiting has been told `busy`, and will ask again.
    fn is_awaited(&self) -> bool {
        !self.answer.is_closed()
    }

    fn answer(self, answer: Result<Changed<OrderRow>, Problem>) {
        let _ = self.answer.send(answer);
    }
}

impl Lanes {
    /// Puts each job in the lane of its order's sale, or answers it.
    async fn hand_out(self: Arc<Self>, mut jobs: Vec<Job>) {
        jobs.retain(Job::is_awaited);
        let ids = jobs.iter().map(|job| job.request.id);
        let sale_nos = match order_changes::sales_of(&self.stores.ledger, ids).await {
            Ok(sale_nos) => sale_nos,
            Err(error) => return fail(jobs, error),
        };
        for job in jobs {
            match sale_nos.get(&job.request.id) {
                Some(&sale_no) => self.join(sale_no, job),
                None => job.answer(Err(Problem::not_found("order"))),
            }
        }
    }

    fn join(self: &Arc<Self>, sale_no: u32, job: Job) {
        let mut by_sale = self.by_sale.lock();
        let running = by_sale.get(&sale_no).and_then(Weak::upgrade);
        let lane = running.unwrap_or_else(|| {
            let lane = self.start_lane(sale_no);
            by_sale.retain(|_, other| other.strong_count() > 0);
            by_sale.insert(sale_no, Arc::downgrade(&lane));
            lane
        });
        if Arc::strong_count(&lane) > MAX_WAITERS {
            let busy = Problem::busy("too many changes to this sale are waiting");
            return job.answer(Err(busy));
        }
        let _lane = lane.clone();
        lane.push(Waiting { job, _lane });
    }

    fn start_lane(self: &Arc<Self>, sale_no: u32) -> Arc<Batcher<Waiting>> {
        let (batcher, batches) = batcher::new(MAX_BATCH_SIZE, |_| 1);
        let lanes = self.clone();
        let decide = move |batch| lanes.clone().decide(sale_no, batch);
        batches.start_workers(CHANGES_AT_ONCE, decide);
        Arc::new(batcher)
    }

    /// If the ledger can never take the batch, halves it until the request at fault stands alone,
    /// so that only its caller hears of that.
    async fn decide(self: Arc<Self>, sale_no: u32, batch: Vec<Waiting>) {
        let mut parts = vec![batch];
        while let Some(mut part) = parts.pop() {
            part.retain(|waiting| waiting.job.is_awaited());
            if part.is_empty() {
                continue;
            }
            let requests: Vec<_> = part.iter().map(|waiting| &waiting.job.request).collect();
            match self.commit(sale_no, &requests).await {
                Ok(Changed { value, stored }) => {
                    for (waiting, answer) in part.into_iter().zip(value) {
                        let stored = stored.clone();
                        let changed = answer.map(|value| Changed { value, stored });
                        waiting.job.answer(changed);
                    }
                }
                Err(error) if error.is_permanent() && part.len() > 1 => {
                    let later = part.split_off(part.len() / 2);
                    parts.extend([later, part]);
                }
                Err(error) => fail(part.into_iter().map(|waiting| waiting.job), error),
            }
        }
    }

    async fn commit(
        &self,
        sale_no: u32,
        requests: &[&OrderRequest],
    ) -> Result<Changed<Vec<OrderAnswer>>> {
        let changed = order_changes::change(&self.stores.ledger, sale_no, requests).await?;
        let size = requests.len() as f64;
        self.metrics.order_commit_size.observe(size);
        if requests.iter().any(|request| may_free_units(request)) {
            self.stores.publish(&changed).await;
        } else {
            // The gate can wait for the sync job.
            self.stores.catalog.put(&changed.stored);
        }
        Ok(changed)
    }
}

fn may_free_units(request: &OrderRequest) -> bool {
    matches!(
        request.change,
        OrderChange::Act(_) | OrderChange::RefundLines(_)
    )
}

/// Logs the error once, and tells each caller.
fn fail(jobs: impl IntoIterator<Item = Job>, error: Error) {
    let problem = error.into_problem();
    for job in jobs {
        job.answer(Err(problem.clone()));
    }
}
