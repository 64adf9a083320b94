//! Gives each sale's part of a job a task of its own, so that one sale's lock holds up no other.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::task::AbortHandle;

/// The tasks of one job, by the sale's number.
#[derive(Clone, Default)]
pub struct SaleTasks(Arc<Mutex<HashMap<u32, AbortHandle>>>);

impl SaleTasks {
    /// Does nothing while the sale's last task is still running.
    pub fn start(&self, sale_no: u32, work: impl Future<Output: Send> + Send + 'static) {
        let mut running = self.0.lock();
        running.retain(|_, task| !task.is_finished());
        running
            .entry(sale_no)
            .or_insert_with(|| tokio::spawn(work).abort_handle());
    }
}
