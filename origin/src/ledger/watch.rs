//! Watching MySQL: whether the origin's connections still lead to the primary, what time it is
//! there, and whether it commits.

use std::time::{Duration, Instant};

use doorbuster_shared::timestamp::Timestamp;
use sqlx::MySqlConnection;
use tokio::time::sleep;

use super::Ledger;
use super::failures::within;
use super::pool::{self, run_on_primary};
use super::sql::{now_ms, sql};
use crate::clock;
use crate::error::{Error, Result};

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// A question that has had no answer for this long is put again, on a new connection.
const SUSPECT_AFTER: Duration = Duration::from_millis(1_500);
/// A commit that takes longer counts as none. With its disk full, MySQL makes a commit wait for
/// ever.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(2);

/// Commits one row. Only a real commit shows a full disk, or a primary that waits for a replica.
pub async fn heartbeat(ledger: &Ledger) -> Result<()> {
    // A privileged user can write to a read-only server, and must not: that would spoil it as a
    // replica.
    let write = sql!(
        "INSERT INTO heartbeats (slot, at_ms) SELECT {slot}, {now} FROM DUAL WHERE {is_writable} \
             ON DUPLICATE KEY UPDATE at_ms = {now}",
        slot = ledger.health.slot,
        now = now_ms(),
        is_writable = pool::is_writable(),
    );
    let written = within(HEARTBEAT_TIMEOUT, ledger.heartbeats.run(write)).await;
    ledger.health.note_heartbeat(written.is_ok());
    written.map(drop)
}

/// Sets the origin's clock by the ledger's, once.
pub async fn set_clock(ledger: &Ledger) -> Result<()> {
    look_anew(ledger).await.map(drop)
}

/// Never returns. It keeps one connection as old as any other, and takes what befalls that one for
/// what has befallen them all: if it breaks, goes silent or leads to a demoted primary, every
/// connection is given up.
pub async fn keep_watching(ledger: &Ledger) {
    loop {
        let mut connection = keep_looking_anew(ledger).await;
        let cause = loop {
            sleep(LOOK_EVERY).await;
            tokio::join!(
                ledger.writes.close_unused(),
                ledger.lookups.close_unused(),
                ledger.lists.close_unused()
            );
            if let Err(cause) = look_again(ledger, &mut connection).await {
                break cause;
            }
        };
        tracing::warn!(%cause, "giving up every connection to MySQL, and making new ones");
        ledger.epoch.end();
    }
}

/// A MySQL that is only slow answers the older question first, and so keeps its connections and
/// their work.
async fn look_again(ledger: &Ledger, connection: &mut MySqlConnection) -> Result<()> {
    let on_a_new_one = async {
        sleep(SUSPECT_AFTER).await;
        keep_looking_anew(ledger).await
    };
    tokio::select! {
        biased;
        answered = look(connection) => answered,
        _ = on_a_new_one => Err(Error::LedgerTimeout),
    }
}

async fn keep_looking_anew(ledger: &Ledger) -> MySqlConnection {
    loop {
        if let Ok(connection) = look_anew(ledger).await {
            return connection;
        }
        sleep(LOOK_EVERY).await;
    }
}

async fn look_anew(ledger: &Ledger) -> Result<MySqlConnection> {
    let mut connection = ledger.watch_connector.connect().await?;
    within(SUSPECT_AFTER, look(&mut connection)).await?;
    Ok(connection)
}

async fn look(connection: &mut MySqlConnection) -> Result<()> {
    let asked_at = Instant::now();
    let query = sql!("SELECT {now}", now = now_ms());
    let time_ms = run_on_primary(query, connection).await?.value()?;
    clock::follow(Timestamp::from_ms(time_ms), asked_at);
    Ok(())
}
