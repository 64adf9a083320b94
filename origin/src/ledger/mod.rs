//! The ledger: MySQL, the only truth. All SQL is in this module.

mod audit;
mod blocked;
mod buyers;
mod checkup;
mod deletion;
mod deliveries;
mod draws;
mod entering;
mod entries;
mod events;
mod forgetting;
mod history;
mod item_changes;
mod lock;
mod migrate;
mod new_orders;
mod order_changes;
mod orders;
mod outbox;
mod pool;
mod purchases;
mod queue;
mod sale_changes;
mod sales;
mod sql;
mod transaction;
mod turns;
mod watch;
mod winners;

use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::secret::Key;
use sqlx::ConnectOptions;
use sqlx::mysql::{MySqlConnectOptions, MySqlDatabaseError};
use tokio::sync::Semaphore;

use crate::error::{Error, Result};
pub use buyers::BuyerKey;
pub use checkup::{Fault, checkup, try_writes};
pub use deliveries::{Attempt, Claimed};
pub use draws::Outcome;
pub use entering::Entered;
pub use lock::Changed;
pub use migrate::{Schema, prepare};
pub use order_changes::OrderChange;
pub use orders::OrderFilter;
use pool::{Connector, Epoch, Pool};
pub use purchases::{Decision, Review, Route, SaleBatch, SharedCommit};
pub use queue::Round;
pub use sales::{Heading, StoredSale};
use sql::{Results, Sql, sql};
use turns::Turns;
pub use turns::{CHANGES_AT_ONCE, MAX_QUEUED};
use watch::Health;

/// The longest that one read or one transaction may take.
const TIMEOUT: Duration = Duration::from_secs(8);
/// MySQL drops a write connection that is silent this long, and so takes its locks from a frozen
/// origin. A lock time-out would not: it evicts only those who wait.
const SILENCE_SECONDS: u32 = 3;
/// InnoDB looks for waits that have run out only this often, so one can last this much longer than
/// it is set to.
const LOCK_WAIT_OVERRUN_SECONDS: u32 = 1;
/// A wait must end a second before a silent holder is dropped. Otherwise a silent connection that
/// waits would be given the lock next, and keep it as long again. A transaction whose wait runs out
/// is tried again.
const LOCK_WAIT_SECONDS: u32 = SILENCE_SECONDS - LOCK_WAIT_OVERRUN_SECONDS - 1;
/// Any other connection holds no lock, but should not stay in MySQL for hours after the origin has
/// given it up.
const READ_SILENCE_SECONDS: u32 = 60;
/// On those connections a statement commits by itself, and is not tried again.
const READ_LOCK_WAIT_SECONDS: u32 = 2;
const WRITE_CONNECTIONS: usize = 14;
const LOOKUP_CONNECTIONS: usize = 3;
const LIST_CONNECTIONS: usize = 5;
/// With the heartbeat's and the watch's.
const CONNECTIONS_PER_ORIGIN: u64 =
    (WRITE_CONNECTIONS + LOOKUP_CONNECTIONS + LIST_CONNECTIONS + 2) as u64;
/// How many write connections may wait for sales' locks. The rest stay free for sales that are not
/// locked.
const LOCK_WAITS: usize = 10;
/// Enough that waits for a lock can fill the whole [`TIMEOUT`].
const TRANSACTION_ATTEMPTS: u64 = TIMEOUT.as_secs() / LOCK_WAIT_SECONDS as u64;

pub struct Ledger {
    /// For purchases and every transaction that takes a lock.
    writes: Pool,
    /// For reads by key, which payments, order pages, the pause and the catalog depend on.
    lookups: Pool,
    /// For reads that can take long.
    lists: Pool,
    heartbeats: Pool,
    watch_connector: Connector,
    epoch: Arc<Epoch>,
    health: Health,
    turns: Turns,
    lock_waits: Semaphore,
    checkout_key: Key,
}

/// The ledger's clock, in milliseconds. Each statement reads it anew.
fn now_ms() -> Sql {
    sql!("CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)")
}

impl Ledger {
    pub fn new(options: &MySqlConnectOptions, checkout_key: Key) -> Self {
        // A logged statement would hold buyers' ids.
        let options = options.clone().disable_statement_logging();
        let for_writes = Connector {
            options: options.clone(),
            silence_seconds: SILENCE_SECONDS,
            lock_wait_seconds: LOCK_WAIT_SECONDS,
        };
        let for_reads = Connector {
            options,
            silence_seconds: READ_SILENCE_SECONDS,
            lock_wait_seconds: READ_LOCK_WAIT_SECONDS,
        };
        let epoch = Arc::new(Epoch::default());
        Self {
            writes: Pool::new(for_writes, WRITE_CONNECTIONS, epoch.clone()),
            lookups: Pool::new(for_reads.clone(), LOOKUP_CONNECTIONS, epoch.clone()),
            lists: Pool::new(for_reads.clone(), LIST_CONNECTIONS, epoch.clone()),
            heartbeats: Pool::new(for_reads.clone(), 1, epoch.clone()),
            watch_connector: for_reads,
            epoch,
            health: Health::new(),
            turns: Turns::default(),
            lock_waits: Semaphore::new(LOCK_WAITS),
            checkout_key,
        }
    }

    /// A read whose work is small and bounded.
    async fn look_up(&self, query: Sql) -> Result<Results> {
        self.lookups.run(query).await
    }

    async fn read(&self, query: Sql) -> Result<Results> {
        self.lists.run(query).await
    }

    /// Runs one statement that commits by itself.
    async fn rows_changed(&self, statement: Sql) -> Result<u64> {
        let mut results = self
            .read(statement.then(sql!("SELECT ROW_COUNT()")))
            .await?;
        results.skip()?;
        results.value()
    }

    /// Deletes up to `at_once` of the rows that are `matching`, and says whether there may be more.
    async fn delete_batch(&self, table: Sql, matching: &Sql, at_once: u64) -> Result<bool> {
        let delete = sql!("DELETE FROM {} WHERE {} LIMIT {}", table, matching, at_once);
        Ok(self.rows_changed(delete).await? == at_once)
    }

    pub async fn close(&self) {
        tokio::join!(
            self.writes.close(),
            self.lookups.close(),
            self.lists.close(),
            self.heartbeats.close()
        );
    }
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(limit, work)
        .await
        .unwrap_or(Err(Error::LedgerTimeout))
}

fn error_number(error: &Error) -> Option<u16> {
    let Error::Ledger(sqlx::Error::Database(error)) = error else {
        return None;
    };
    error
        .try_downcast_ref::<MySqlDatabaseError>()
        .map(MySqlDatabaseError::number)
}

/// Whether a `NOWAIT` met a lock. MariaDB calls that a time-out.
fn is_lock_refused(error: &Error) -> bool {
    matches!(error_number(error), Some(3572 | 1205))
}

/// Runs a whole transaction again after a deadlock, a lock time-out or a write conflict.
async fn retrying<T, F: Future<Output = Result<T>>>(transaction: impl Fn() -> F) -> Result<T> {
    for _ in 1..TRANSACTION_ATTEMPTS {
        match transaction().await {
            Err(error) if matches!(error_number(&error), Some(1213 | 1205 | 1020)) => {
                tracing::info!(%error, "trying a transaction again");
            }
            outcome => return outcome,
        }
    }
    transaction().await
}
