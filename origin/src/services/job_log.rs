//! What the log says of a job that is tried again and again.

use crate::error::Result;

/// A run of failures is logged once, at its start and at its end.
pub struct JobLog {
    job: &'static str,
    is_failing: bool,
}

impl JobLog {
    pub fn new(job: &'static str) -> Self {
        Self {
            job,
            is_failing: false,
        }
    }

    pub fn note<T>(&mut self, outcome: &Result<T>) {
        let job = self.job;
        match (outcome, self.is_failing) {
            (Err(error), false) => tracing::warn!(job, %error, "a job is failing"),
            (Ok(_), true) => tracing::info!(job, "a job works again"),
            _ => {}
        }
        self.is_failing = outcome.is_err();
    }
}
