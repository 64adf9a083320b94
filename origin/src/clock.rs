//! The origin's time.
//!
//! What is won, and when a hold lapses, goes by the ledger's clock. So a server follows that clock,
//! and a machine whose own is wrong still opens a sale on time. A command never reads the ledger's,
//! and has the machine's.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use doorbuster_shared::timestamp::Timestamp;

/// Time is counted from here by the monotonic clock, which nobody can set.
static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
/// What the ledger's clock said at [`STARTED`], in milliseconds since 1970.
static LEDGER_AT_START_MS: AtomicI64 = AtomicI64::new(UNKNOWN);
const UNKNOWN: i64 = i64::MIN;

/// The ledger's time, once [`follow`] has been told it.
pub fn now() -> Timestamp {
    match LEDGER_AT_START_MS.load(Ordering::Relaxed) {
        UNKNOWN => machine(),
        at_start_ms => Timestamp::from_ms(at_start_ms + since_start_ms()),
    }
}

/// This machine's own time.
pub fn machine() -> Timestamp {
    Timestamp::from_ms(
        SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis() as i64,
    )
}

/// Call with the time in an answer that has just come from the ledger, to a question that left at
/// `asked_at`.
pub fn follow(ledger_time: Timestamp, asked_at: Instant) {
    let earliest = ledger_time.ms() - since_start_ms();
    let round_trip_ms = asked_at.elapsed().as_millis() as i64;
    let known = LEDGER_AT_START_MS.load(Ordering::Relaxed);
    LEDGER_AT_START_MS.store(corrected(known, earliest, round_trip_ms), Ordering::Relaxed);
}

/// The ledger read its clock at some moment of the round trip. An estimate that fits that stays as
/// it is, so a slow answer never moves the time. One that does not fit moves as little as it must.
fn corrected(known: i64, earliest: i64, round_trip_ms: i64) -> i64 {
    known.clamp(earliest, earliest + round_trip_ms + 1)
}

fn since_start_ms() -> i64 {
    STARTED.elapsed().as_millis() as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_moves_the_time_only_as_far_as_it_proves_it_wrong() {
        assert_eq!(corrected(UNKNOWN, 1_000, 2), 1_000);
        assert_eq!(corrected(1_000, 200, 900), 1_000);
        assert_eq!(corrected(1_000, 9_000, 2), 9_000);
        assert_eq!(corrected(9_000, 1_000, 2), 1_003);
    }
}
