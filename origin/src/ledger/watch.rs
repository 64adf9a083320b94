//! Watching MySQL: whether the origin's connections still lead to the primary, what time it is
//! there, and whether it commits.

use std::time::{Duration, Instant};

use doorbuster_shared::timestamp::Timestamp;
use parking_lot::Mutex;
use sqlx::MySqlConnection;
use tokio::time::sleep;

use super::pool::{self, run_on_primary};
use super::sql::sql;
use super::{Ledger, error_number, now_ms, within};
use crate::clock;
use crate::error::{Error, Result};

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A question that has had no answer for this long is put again, on a new connection.
const SUSPECT_AFTER: Duration = Duration::from_millis(1_500);
/// A commit that takes longer counts as none. With its disk full, MySQL makes a commit wait for
/// ever.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(2);
/// A heartbeat needs no new space, so it can pass while orders fail. Such a failure counts for this
/// long.
const FULL_FOR: Duration = Duration::from_secs(5);
/// MySQL's errors for a file that cannot be written, a full disk, a failing storage engine and a
/// full table.
const STORAGE_ERRORS: [u16; 5] = [3, 1021, 1026, 1030, 1114];

/// What the origin last learned of whether MySQL commits.
pub(super) struct Health {
    /// Always the same row, so that heartbeats queue behind one that is stuck, and time out inside
    /// MySQL.
    slot: u16,
    commits: Mutex<bool>,
    was_full_at: Mutex<Option<Instant>>,
}

impl Health {
    pub fn new() -> Self {
        Self {
            slot: fastrand::u8(..).into(),
            commits: Mutex::new(false),
            was_full_at: Mutex::new(None),
        }
    }

    /// Call with the error of any transaction.
    pub fn note(&self, error: &Error) {
        if error_number(error).is_some_and(|number| STORAGE_ERRORS.contains(&number)) {
            *self.was_full_at.lock() = Some(Instant::now());
        }
    }
}

impl Ledger {
    /// Whether the last heartbeat was committed, and no write has lately failed for want of space.
    pub fn is_writable(&self) -> bool {
        let is_full = self
            .health
            .was_full_at
            .lock()
            .is_some_and(|at| at.elapsed() < FULL_FOR);
        *self.health.commits.lock() && !is_full
    }

    /// Commits one row. Only a real commit shows a full disk, or a primary that waits for a
    /// replica.
    pub async fn heartbeat(&self) -> Result<()> {
        // A privileged user can write to a read-only server, and must not: that would spoil it as a
        // replica.
        let write = sql!(
            "INSERT INTO heartbeats (slot, at_ms) SELECT {0}, {1} FROM DUAL WHERE {2} ON DUPLICATE KEY UPDATE at_ms = {1}",
            self.health.slot,
            now_ms(),
            pool::is_writable()
        );
        let written = within(HEARTBEAT_TIMEOUT, self.heartbeats.run(write)).await;
        *self.health.commits.lock() = written.is_ok();
        written.map(drop)
    }

    /// Sets the origin's clock by the ledger's, once.
    pub async fn set_clock(&self) -> Result<()> {
        self.look_anew().await.map(drop)
    }

    /// Never returns. It keeps one connection as old as any other, and takes what befalls that one
    /// for what has befallen them all: if it breaks, goes silent or leads to a demoted primary,
    /// every connection is given up.
    pub async fn watch(&self) {
        loop {
            let mut connection = self.keep_looking_anew().await;
            let cause = loop {
                sleep(LOOK_EVERY).await;
                tokio::join!(
                    self.writes.close_unused(),
                    self.lookups.close_unused(),
                    self.lists.close_unused()
                );
                if let Err(cause) = self.look_again(&mut connection).await {
                    break cause;
                }
            };
            tracing::warn!(%cause, "giving up every connection to MySQL, and making new ones");
            self.epoch.end();
        }
    }

    /// A MySQL that is only slow answers the older question first, and so keeps its connections and
    /// their work.
    async fn look_again(&self, connection: &mut MySqlConnection) -> Result<()> {
        let on_a_new_one = async {
            sleep(SUSPECT_AFTER).await;
            self.keep_looking_anew().await
        };
        tokio::select! {
            biased;
            answered = look(connection) => answered,
            _ = on_a_new_one => Err(Error::LedgerTimeout),
        }
    }

    async fn keep_looking_anew(&self) -> MySqlConnection {
        loop {
            if let Ok(connection) = self.look_anew().await {
                return connection;
            }
            sleep(LOOK_EVERY).await;
        }
    }

    async fn look_anew(&self) -> Result<MySqlConnection> {
        let mut connection = self.watch_connector.connect().await?;
        within(SUSPECT_AFTER, look(&mut connection)).await?;
        Ok(connection)
    }
}

async fn look(connection: &mut MySqlConnection) -> Result<()> {
    let asked_at = Instant::now();
    let time_ms = run_on_primary(sql!("SELECT {}", now_ms()), connection)
        .await?
        .value()?;
    clock::follow(Timestamp::from_ms(time_ms), asked_at);
    Ok(())
}
