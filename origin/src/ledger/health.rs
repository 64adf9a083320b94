//! What the origin last learned of whether MySQL commits.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::failures::error_number;
use crate::error::Error;

/// A heartbeat needs no new space, so it can pass while orders fail. Such a failure counts for this
/// long.
const FULL_FOR: Duration = Duration::from_secs(5);
/// MySQL's errors for a file that cannot be written, a full disk, a failing storage engine and a
/// full table.
const STORAGE_ERRORS: [u16; 5] = [3, 1021, 1026, 1030, 1114];

pub struct Health {
    /// The heartbeat's row. It is always the same, so that heartbeats wait behind one that is
    /// stuck, and time out inside MySQL.
    pub slot: u16,
    commits: Mutex<bool>,
    was_full_at: Mutex<Option<Instant>>,
}

impl Health {
    pub fn new() -> Self {
        Self {
            slot: fastrand::u8(..).into(),
            commits: Mutex::new(false),
            was_full_at: Mutex::new(None),
        }
    }

    pub fn note_heartbeat(&self, was_committed: bool) {
        *self.commits.lock() = was_committed;
    }

    /// Call with the error of any transaction.
    pub fn note_error(&self, error: &Error) {
        if error_number(error).is_some_and(|number| STORAGE_ERRORS.contains(&number)) {
            *self.was_full_at.lock() = Some(Instant::now());
        }
    }

    pub fn is_writable(&self) -> bool {
        let was_full_at = *self.was_full_at.lock();
        let is_full = was_full_at.is_some_and(|at| at.elapsed() < FULL_FOR);
        *self.commits.lock() && !is_full
    }
}
