//! Mail's tables: the queue, and what fills it.
//!
//! Nothing here locks a sale, so mail holds up no purchase and no payment.

pub mod codes;
pub mod erasure;
pub mod feed;
pub mod look;
pub mod queue;
pub mod reminders;
pub mod topics;

use super::sql::{Sql, sql};

const PRUNE_BATCH: u64 = 5_000;

/// Takes the lock of this name until the transaction ends.
fn lock(name: &'static str) -> Sql {
    sql!(
        "INSERT INTO locks (name) VALUES ({name}) ON DUPLICATE KEY UPDATE name = name",
        name,
    )
}
