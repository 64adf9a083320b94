//! A transaction in as few round trips as can be: `BEGIN` goes with the first reads, and `COMMIT`
//! with the writes. sqlx's own would spend a round trip on each, one of them with the lock held.

use super::pool::Lease;
use super::sql::{Results, Sql, sql};
use super::watch::Health;
use super::{Ledger, is_lock_refused};
use crate::error::Result;

/// Keeps a round trip well under MariaDB's default `max_allowed_packet` of 16 MB.
const ROUND_TRIP_BYTES: usize = 4 << 20;

/// Dropped before it has ended, it closes its connection, which rolls it back.
pub(super) struct Transaction<'a> {
    connection: Lease<'a>,
    health: &'a Health,
}

impl Ledger {
    /// Begins a transaction with these statements, and gives their results.
    pub(super) async fn begin(&self, first: Sql) -> Result<(Transaction<'_>, Results)> {
        let mut transaction = Transaction {
            connection: self.writes.acquire().await?,
            health: &self.health,
        };
        match transaction.run(sql!("BEGIN").then(first)).await {
            Ok(mut results) => {
                results.skip()?;
                Ok((transaction, results))
            }
            Err(error) => {
                if is_lock_refused(&error) {
                    transaction.roll_back().await;
                }
                Err(error)
            }
        }
    }
}

impl Transaction<'_> {
    pub async fn run(&mut self, statements: Sql) -> Result<Results> {
        self.connection
            .run(statements)
            .await
            .inspect_err(|error| self.health.note(error))
    }

    /// A statement that fails stops the `COMMIT` behind it.
    pub async fn commit(mut self, writes: impl IntoIterator<Item = Sql>) -> Result<()> {
        let mut trip = Sql::default();
        for statement in writes {
            if trip.len() > ROUND_TRIP_BYTES {
                self.run(std::mem::take(&mut trip)).await?;
            }
            trip = trip.then(statement);
        }
        self.run(trip.then(sql!("COMMIT"))).await?;
        self.connection.release();
        Ok(())
    }

    /// Saves the connection, where dropping would close it.
    pub async fn roll_back(mut self) {
        if self.run(sql!("ROLLBACK")).await.is_ok() {
            self.connection.release();
        }
    }
}
