//! How long a call to MySQL may take, and which of its errors are worth another try.

use std::time::Duration;

use sqlx::mysql::MySqlDatabaseError;

use crate::error::{Error, Result};

/// The longest that one read or one transaction may take.
pub const TIMEOUT: Duration = Duration::from_secs(8);
/// MySQL drops a write connection that is silent this long, and so takes its locks from a frozen
/// origin. A lock time-out would not: it evicts only those who wait.
pub const SILENCE_SECONDS: u32 = 3;
/// InnoDB looks for waits that have run out only this often, so one can last this much longer than
/// it is set to.
const LOCK_WAIT_OVERRUN_SECONDS: u32 = 1;
/// A wait must end a second before a silent holder is dropped. Otherwise a silent connection that
/// waits would be given the lock next, and keep it as long again. A transaction whose wait runs out
/// is tried again.
pub const LOCK_WAIT_SECONDS: u32 = SILENCE_SECONDS - LOCK_WAIT_OVERRUN_SECONDS - 1;
/// Enough that waits for a lock can fill the whole [`TIMEOUT`].
const TRANSACTION_ATTEMPTS: u64 = TIMEOUT.as_secs() / LOCK_WAIT_SECONDS as u64;

const WRITE_CONFLICT: u16 = 1020;
const LOCK_WAIT_TIMEOUT: u16 = 1205;
const DEADLOCK: u16 = 1213;
const LOCK_NOWAIT: u16 = 3572;

/// After a time-out, a write may have been committed or not.
pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    let outcome = tokio::time::timeout(limit, work).await;
    outcome.unwrap_or(Err(Error::LedgerTimeout))
}

/// Runs a whole transaction again after a deadlock, a lock time-out or a write conflict.
pub async fn retrying<T, F: Future<Output = Result<T>>>(transaction: impl Fn() -> F) -> Result<T> {
    for _ in 1..TRANSACTION_ATTEMPTS {
        match transaction().await {
            Err(error) if is_conflict(&error) => {
                tracing::info!(%error, "trying a transaction again");
            }
            outcome => return outcome,
        }
    }
    transaction().await
}

/// MySQL's own number for the error, if it is one of MySQL's.
pub fn error_number(error: &Error) -> Option<u16> {
    let Error::Ledger(sqlx::Error::Database(error)) = error else {
        return None;
    };
    Some(error.try_downcast_ref::<MySqlDatabaseError>()?.number())
}

/// Whether a `NOWAIT` met a lock. MariaDB calls that a time-out.
pub fn is_lock_refused(error: &Error) -> bool {
    matches!(error_number(error), Some(LOCK_NOWAIT | LOCK_WAIT_TIMEOUT))
}

fn is_conflict(error: &Error) -> bool {
    let number = error_number(error);
    matches!(number, Some(DEADLOCK | LOCK_WAIT_TIMEOUT | WRITE_CONFLICT))
}
