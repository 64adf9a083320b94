//! A transaction in as few round trips as can be: `BEGIN` goes with the first reads, and `COMMIT`
//! with the writes. sqlx's own would spend a round trip on each, one of them with the lock held.

use super::failures::is_lock_refused;
use super::health::Health;
use super::pool::Lease;
use super::rows::Results;
use super::sql::{Sql, sql};
use crate::error::Result;

/// Keeps a round trip well under MariaDB's default `max_allowed_packet` of 16 MB.
const ROUND_TRIP_BYTES: usize = 4 << 20;

/// Dropped before it has ended, it closes its connection, which rolls it back.
pub struct Transaction<'a> {
    connection: Lease<'a>,
    health: &'a Health,
}

impl<'a> Transaction<'a> {
    /// Begins with these statements, and gives their results.
    pub async fn begin(
        connection: Lease<'a>,
        health: &'a Health,
        first: Sql,
    ) -> Result<(Self, Results)> {
        let mut transaction = Self { connection, health };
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

    pub async fn run(&mut self, statements: Sql) -> Result<Results> {
        let outcome = self.connection.run(statements).await;
        outcome.inspect_err(|error| self.health.note_error(error))
    }

    /// A statement that fails stops the `COMMIT` behind it. If the connection fails, the commit may
    /// have happened or not.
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
