//! A transaction in as few round trips as can be: `BEGIN` goes with the first reads, and `COMMIT`
//! with the writes. sqlx's own would spend a round trip on each, one of them with the lock held.

use sqlx::{MySql, MySqlPool, pool::PoolConnection};

use super::sql::{Results, Sql, sql};
use crate::error::Result;

/// Keeps a round trip well under MariaDB's default `max_allowed_packet` of 16 MB.
const ROUND_TRIP_BYTES: usize = 4 << 20;

/// Dropped before it has ended, it closes its connection, which rolls it back.
pub(super) struct Transaction {
    connection: PoolConnection<MySql>,
    has_ended: bool,
}

impl Transaction {
    pub async fn begin(pool: &MySqlPool, first: Sql) -> Result<(Self, Results)> {
        let mut transaction = Self { connection: pool.acquire().await?, has_ended: false };
        let mut results = transaction.run(sql!("BEGIN").then(first)).await?;
        results.skip()?;
        Ok((transaction, results))
    }

    pub async fn run(&mut self, statements: Sql) -> Result<Results> {
        statements.run(&mut self.connection).await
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
        self.has_ended = true;
        Ok(())
    }

    /// Saves the connection, where dropping would close it.
    pub async fn roll_back(mut self) {
        self.has_ended = self.run(sql!("ROLLBACK")).await.is_ok();
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        if !self.has_ended {
            self.connection.close_on_drop();
        }
    }
}
