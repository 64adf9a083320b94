//! The relay, which turns the outbox into the event feed.
//!
//! A transaction writes one outbox row, however many events it has. Ids from AUTO_INCREMENT are not
//! in commit order, so a reader with a cursor over them would skip a row that committed late. The
//! relay gives positions to rows that have already committed, under one lock.

use doorbuster_shared::event::DeliveryState;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Ledger;
use super::failures::{TIMEOUT, retrying, within};
use super::sql::{Sql, insert, new_row, sql};
use crate::error::Result;

/// One round of the relay moves at most this many rows, and stops at the first that takes it past
/// this many bytes.
const RELAY_ROWS: usize = 500;
const RELAY_BYTES: u64 = 512 * 1024;

#[derive(PartialEq, Eq)]
pub enum Relayed {
    All,
    /// The outbox may have more.
    Some,
}

/// Moves the oldest outbox rows to the feed.
pub async fn relay(ledger: &Ledger) -> Result<Relayed> {
    let query = sql!(
        "SELECT id, LENGTH(notes) AS bytes FROM outbox ORDER BY id LIMIT {limit}",
        limit = RELAY_ROWS,
    );
    let mut ids: Vec<u64> = Vec::new();
    let mut bytes = 0;
    let waiting = ledger.writes.run(query).await?.all(|row| {
        if bytes < RELAY_BYTES {
            ids.push(row.get("id")?);
            bytes += row.get::<u64>("bytes")?;
        }
        Ok(())
    })?;
    if !ids.is_empty() {
        within(TIMEOUT, retrying(|| relay_rows(ledger, &ids))).await?;
    }
    if ids.len() < waiting.len() || ids.len() == RELAY_ROWS {
        return Ok(Relayed::Some);
    }
    Ok(Relayed::All)
}

/// A row that another origin has moved meanwhile is gone, and so is not moved twice.
async fn relay_rows(ledger: &Ledger, ids: &[u64]) -> Result<()> {
    let ids = Sql::list(ids);
    let reads = sql!(
        "SELECT last_position FROM event_counter WHERE id = 1 FOR UPDATE; \
         SELECT sale_no, at_ms, notes FROM outbox WHERE id IN ({ids}) ORDER BY id FOR UPDATE",
        ids,
    );
    let (transaction, mut results) = ledger.begin(reads).await?;

    let mut position: u64 = results.value()?;
    let mut events = Vec::new();
    results.all(|row| {
        let sale_no: u32 = row.get("sale_no")?;
        let at_ms = row.time("at_ms")?;
        // As raw text, a note from a newer origin passes through untouched.
        for note in row.json::<Vec<Box<RawValue>>>("notes")? {
            position += 1;
            events.push(new_row!(
                position,
                sale_no,
                order_no = order_no_in(&note),
                at_ms,
                note = note.get(),
                delivery = DeliveryState::Pending,
                due_at_ms = at_ms,
            ));
        }
        Ok(())
    })?;

    let mut writes = insert("events", events);
    writes.push(sql!(
        "UPDATE event_counter SET last_position = {position} WHERE id = 1; \
         DELETE FROM outbox WHERE id IN ({ids})",
        position,
        ids,
    ));
    transaction.commit(writes).await
}

fn order_no_in(note: &RawValue) -> Option<u64> {
    #[derive(Deserialize)]
    struct AboutOrder {
        order: Numbered,
    }
    #[derive(Deserialize)]
    struct Numbered {
        no: u64,
    }
    let about: AboutOrder = serde_json::from_str(note.get()).ok()?;
    Some(about.order.no)
}
