//! This machine's clock. What is won, and when a hold lapses, goes by the ledger's clock instead.

use std::time::{SystemTime, UNIX_EPOCH};

use doorbuster_shared::timestamp::Timestamp;

pub fn now() -> Timestamp {
    Timestamp::from_ms(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64)
}
