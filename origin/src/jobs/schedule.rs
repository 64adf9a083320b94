//! Runs a job again and again.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::MissedTickBehavior;
use tokio_util::sync::CancellationToken;

use crate::error::Result;
use crate::services::JobLog;

pub struct Schedule<T> {
    stopping: CancellationToken,
    /// What each job is given.
    shared: Arc<T>,
}

impl<T: Send + Sync + 'static> Schedule<T> {
    pub fn new(stopping: CancellationToken, shared: T) -> Self {
        let shared = Arc::new(shared);
        Self { stopping, shared }
    }

    /// Runs `job` now, and then until the server stops, never two at once.
    pub fn every<F>(
        &self,
        period_ms: u64,
        name: &'static str,
        job: impl Fn(Arc<T>) -> F + Send + 'static,
    ) where
        F: Future<Output = Result<()>> + Send,
    {
        let shared = self.shared.clone();
        let repeat = async move {
            let mut ticks = tokio::time::interval(Duration::from_millis(period_ms));
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            let mut log = JobLog::new(name);
            loop {
                ticks.tick().await;
                log.note(&job(shared.clone()).await);
            }
        };
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(repeat));
    }
}
