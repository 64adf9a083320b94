//! The ledger: MySQL, the only truth. All SQL is in this folder.
//!
//! [`Ledger`] is the connections. Each public module reads rows through it, or changes a sale in
//! the steps of `lock`: it reads, asks a rule, and has `apply` write the rule's change.

pub mod activity;
pub mod alerts;
mod apply;
pub mod audit;
mod billing;
pub mod blocked;
pub mod buyers;
mod catalogues;
pub mod charges;
pub mod checkup;
pub mod deletion;
pub mod draws;
pub mod entries;
pub mod entry_changes;
pub mod events;
mod failures;
pub mod forgetting;
pub mod fulfilment;
mod health;
mod history;
mod literal;
mod lock;
pub mod mail;
pub mod migrate;
mod moment;
pub mod order_changes;
pub mod orders;
pub mod outbox;
mod places;
mod pool;
pub mod purchases;
mod regulars;
pub mod reports;
pub mod rooms;
mod rows;
pub mod sale_changes;
pub mod sales;
pub mod salt;
mod schema;
pub mod shares;
pub mod shipments;
mod sql;
pub mod staff;
pub mod standing;
pub mod support;
mod transaction;
mod turns;
pub mod watch;
pub mod webhooks;

use std::sync::Arc;

use sqlx::ConnectOptions;
use sqlx::mysql::MySqlConnectOptions;
use tokio::sync::{OnceCell, Semaphore};

use crate::error::Result;
use crate::model::Salt;
use catalogues::Catalogues;
pub use failures::TIMEOUT;
use failures::{LOCK_WAIT_SECONDS, SILENCE_SECONDS, retrying, within};
use health::Health;
use pool::{Connector, Epoch, Pool};
use regulars::Tallies;
use rows::Results;
pub use schema::Schema;
use sql::{Sql, sql};
use transaction::Transaction;
use turns::Turns;
pub use turns::{CHANGES_AT_ONCE, MAX_WAITERS};

/// A connection that only reads holds no lock, but should not stay in MySQL for hours after the
/// origin has given it up.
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
    catalogues: Catalogues,
    salt: OnceCell<Salt>,
    tallies: Tallies,
    turns: Turns,
    lock_waits: Semaphore,
}

/// Some rows of a list, and where it goes on.
pub struct Page<T> {
    pub rows: Vec<T>,
    pub next_cursor: Option<String>,
}

impl Ledger {
    /// It connects when it is first used.
    pub fn new(options: &MySqlConnectOptions) -> Self {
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
            catalogues: Catalogues::default(),
            salt: OnceCell::new(),
            tallies: Tallies::default(),
            turns: Turns::default(),
            lock_waits: Semaphore::new(LOCK_WAITS),
        }
    }

    /// Whether the last heartbeat was committed, and no write has lately failed for want of space.
    pub fn is_writable(&self) -> bool {
        self.health.is_writable()
    }

    pub async fn close(&self) {
        tokio::join!(
            self.writes.close(),
            self.lookups.close(),
            self.lists.close(),
            self.heartbeats.close()
        );
    }

    /// A read whose work is small and bounded.
    async fn look_up(&self, query: Sql) -> Result<Results> {
        self.lookups.run(query).await
    }

    async fn read(&self, query: Sql) -> Result<Results> {
        self.lists.run(query).await
    }

    /// Begins a transaction with these statements, and gives their results.
    async fn begin(&self, first: Sql) -> Result<(Transaction<'_>, Results)> {
        Transaction::begin(self.writes.acquire().await?, &self.health, first).await
    }

    /// Runs one statement that commits by itself, and says how many rows it changed.
    async fn execute(&self, statement: Sql) -> Result<u64> {
        let counted = statement.then(sql!("SELECT ROW_COUNT()"));
        let mut results = self.read(counted).await?;
        results.skip()?;
        results.value()
    }

    /// Repeats a statement whose `LIMIT` is `at_once` until it changes fewer rows, and says how many
    /// it changed in all. A batch that deadlocks, as with a courier, is tried again.
    async fn execute_in_batches(&self, statement: Sql, at_once: u64) -> Result<u64> {
        let mut total = 0;
        loop {
            let count = within(TIMEOUT, retrying(|| self.execute(statement.clone()))).await?;
            total += count;
            if count < at_once {
                return Ok(total);
            }
        }
    }

    /// Deletes the rows that are `matching`, in transactions of `at_once` rows.
    async fn delete_in_batches(&self, table: Sql, matching: &Sql, at_once: u64) -> Result<()> {
        let delete = sql!(
            "DELETE FROM {table} WHERE {matching} LIMIT {at_once}",
            table,
            matching,
            at_once
        );
        self.execute_in_batches(delete, at_once).await.map(drop)
    }
}
