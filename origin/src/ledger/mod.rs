//! The ledger: MySQL, the only truth. All SQL is in this module.

mod audit;
mod blocked;
mod buyers;
mod checkup;
mod deliveries;
mod draws;
mod entering;
mod entries;
mod events;
mod history;
mod item_changes;
mod lock;
mod migrate;
mod new_orders;
mod order_changes;
mod orders;
mod outbox;
mod purchases;
mod queue;
mod sale_changes;
mod sales;
mod sql;
mod transaction;
mod winners;

use std::time::Duration;

use doorbuster_shared::secret::Key;
use sqlx::mysql::{MySqlConnectOptions, MySqlDatabaseError, MySqlPoolOptions};
use sqlx::{ConnectOptions, Connection, MySqlPool};
use tokio::sync::Semaphore;

use crate::error::{Error, Result};
pub use buyers::BuyerKey;
pub use checkup::{Checkup, checkup};
pub use deliveries::{Attempt, Claimed};
pub use draws::Outcome;
pub use entering::Entered;
pub use lock::Changed;
pub use migrate::prepare;
pub use order_changes::OrderChange;
pub use orders::OrderFilter;
pub use purchases::{Decision, Review, Route, SaleBatch};
pub use queue::Round;
pub use sales::{Heading, StoredSale};
use sql::{Results, Sql, sql};

/// The longest that one read or one transaction may take.
const TIMEOUT: Duration = Duration::from_secs(8);
/// MySQL drops a write connection that is silent this long, and so takes its locks from a frozen
/// origin. A lock time-out would not: it evicts only those who wait.
const SILENCE_SECONDS: u32 = 3;
/// One has the sale's lock, and the next waits for it inside MySQL, so that no round trip lies between them.
pub const CHANGES_AT_ONCE: usize = 2;
const TRANSACTION_ATTEMPTS: usize = 5;

pub struct Ledger {
    /// For purchases and every transaction that takes a lock.
    writes: MySqlPool,
    /// For lists and look-ups, which must not starve purchases of connections.
    reads: MySqlPool,
    /// An origin's own changes to a sale queue here, not on connections, so one stuck sale cannot drain the pool.
    turns: [Semaphore; 256],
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
        let write_session = sql!(
            "SET SESSION wait_timeout = {0}, net_read_timeout = {0}, net_write_timeout = {0}, innodb_lock_wait_timeout = 5",
            SILENCE_SECONDS
        );
        Self {
            writes: pool(options.clone(), 16, write_session, Duration::from_secs(SILENCE_SECONDS.into()) * 2 / 3),
            reads: pool(options, 8, Sql::default(), Duration::from_secs(300)),
            turns: std::array::from_fn(|_| Semaphore::new(CHANGES_AT_ONCE)),
            checkout_key,
        }
    }

    async fn read(&self, query: Sql) -> Result<Results> {
        run_on(&self.reads, query).await
    }

    pub async fn close(&self) {
        tokio::join!(self.writes.close(), self.reads.close());
    }
}

fn pool(options: MySqlConnectOptions, size: u32, session: Sql, max_idle: Duration) -> MySqlPool {
    let session = sql!("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED").then(session);
    MySqlPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(Duration::from_secs(2))
        .idle_timeout(max_idle)
        // A connection in constant use goes without a ping.
        .test_before_acquire(false)
        .before_acquire(move |connection, meta| {
            Box::pin(async move {
                Ok(meta.idle_for.as_millis() < 100 || (meta.idle_for < max_idle && connection.ping().await.is_ok()))
            })
        })
        .after_connect(move |connection, _| {
            let session = session.clone();
            Box::pin(async move {
                session.run(connection).await.map(drop).map_err(|e| sqlx::Error::Configuration(e.into()))
            })
        })
        .connect_lazy_with(options)
}

async fn run_on(pool: &MySqlPool, query: Sql) -> Result<Results> {
    within(TIMEOUT, async { query.run(&mut *pool.acquire().await?).await }).await
}

async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(limit, work).await.unwrap_or(Err(Error::LedgerTimeout))
}

fn error_number(error: &Error) -> Option<u16> {
    let Error::Ledger(sqlx::Error::Database(error)) = error else { return None };
    error.try_downcast_ref::<MySqlDatabaseError>().map(MySqlDatabaseError::number)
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
