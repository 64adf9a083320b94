//! The relay, which turns the outbox into the event feed.
//!
//! A transaction writes one outbox row, however many events it has. Ids from AUTO_INCREMENT are not
//! in commit order, so a reader with a cursor over them would skip a row that committed late. The
//! relay gives positions to rows that have already committed, under one lock.

use doorbuster_shared::event::DeliveryState;
use doorbuster_shared::timestamp::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Ledger;
use super::failures::{TIMEOUT, retrying, within};
use super::sql::{NewRow, Sql, insert, new_row, now_ms, sql};
use crate::error::Result;
use crate::model::{Delivery, EventRow, Leased};

/// One round of the relay moves at most this many rows, and as many bytes as this, or one row.
const RELAY_ROWS: usize = 500;
const RELAY_BYTES: u64 = 512 * 1024;
/// An order's note is a little longer.
const NOTE_BYTES: u64 = 100;
/// How far a reader drives the relay.
const READERS_ROUNDS: usize = 4;

#[derive(PartialEq, Eq)]
pub enum Relayed {
    All,
    /// The outbox may have more.
    Some,
}

/// How many of a round's first events are written with their webhooks leased, and for how long.
#[derive(Clone, Copy, Default)]
struct Lease {
    limit: usize,
    lease_ms: i64,
}

/// Call before reading the feed, so that it has what has just committed, unless much has.
pub(super) async fn catch_up(ledger: &Ledger) -> Result<()> {
    for _ in 0..READERS_ROUNDS {
        if relay(ledger, 0).await? == Relayed::All {
            break;
        }
    }
    Ok(())
}

/// Moves the oldest outbox rows to the feed, up to the first that is younger than `least_age_ms`.
pub async fn relay(ledger: &Ledger, least_age_ms: u64) -> Result<Relayed> {
    let (ids, relayed) = oldest(ledger, RELAY_BYTES, least_age_ms).await?;
    move_rows(ledger, &ids, Lease::default()).await?;
    Ok(relayed)
}

/// Moves about `limit` events to the feed, and leases the webhooks of up to that many. Written so,
/// a row is spared the read and the update that leasing it later would take.
pub async fn relay_and_lease(ledger: &Ledger, limit: usize, lease_ms: i64) -> Result<Leased> {
    let (ids, _) = oldest(ledger, limit as u64 * NOTE_BYTES, 0).await?;
    move_rows(ledger, &ids, Lease { limit, lease_ms }).await
}

/// The ids of the rows for one round, and what it will have done.
async fn oldest(ledger: &Ledger, max_bytes: u64, least_age_ms: u64) -> Result<(Vec<u64>, Relayed)> {
    // A row from the future, as after the clock has been set back, must not wait for its time.
    let query = sql!(
        "SELECT id, LENGTH(notes) AS bytes, ABS({now} - at_ms) AS age_ms \
           FROM outbox ORDER BY id LIMIT {limit}",
        now = now_ms(),
        limit = RELAY_ROWS,
    );
    let mut results = ledger.writes.run(query).await?;
    let waiting: Vec<(u64, u64, u64)> =
        results.all(|row| Ok((row.get("id")?, row.get("bytes")?, row.get("age_ms")?)))?;

    let mut ids = Vec::new();
    let mut total_bytes = 0;
    for (id, bytes, age_ms) in waiting {
        if age_ms < least_age_ms {
            return Ok((ids, Relayed::All));
        }
        total_bytes += bytes;
        if total_bytes > max_bytes && !ids.is_empty() {
            return Ok((ids, Relayed::Some));
        }
        ids.push(id);
    }
    match ids.len() {
        RELAY_ROWS => Ok((ids, Relayed::Some)),
        _ => Ok((ids, Relayed::All)),
    }
}

async fn move_rows(ledger: &Ledger, ids: &[u64], lease: Lease) -> Result<Leased> {
    if ids.is_empty() {
        return Ok(Leased::default());
    }
    within(TIMEOUT, retrying(|| try_to_move(ledger, ids, lease))).await
}

/// A row that another origin has moved meanwhile is gone, and so is not moved twice.
async fn try_to_move(ledger: &Ledger, ids: &[u64], lease: Lease) -> Result<Leased> {
    let ids = Sql::list(ids);
    let reads = sql!(
        "SELECT last_position FROM event_counter WHERE id = 1 FOR UPDATE; \
         SELECT sale_no, at_ms, notes FROM outbox WHERE id IN ({ids}) ORDER BY id FOR UPDATE; \
         SELECT {now}",
        ids,
        now = now_ms(),
    );
    let (transaction, mut results) = ledger.begin(reads).await?;
    let now = Timestamp::from_ms(results.split_last()?.value()?);

    let mut position: u64 = results.value()?;
    let mut events = Vec::new();
    let mut leased = Vec::new();
    results.all(|row| {
        let sale_no: u32 = row.get("sale_no")?;
        let at = row.time("at_ms")?;
        // As raw text, a note from a newer origin passes through untouched.
        for note in row.json::<Vec<Box<RawValue>>>("notes")? {
            position += 1;
            let is_leased = leased.len() < lease.limit;
            let leased_until = is_leased.then(|| now.plus_ms(lease.lease_ms));
            let delivery = Delivery {
                position,
                state: DeliveryState::Pending,
                due_at: leased_until.unwrap_or(at),
                attempts: 0,
                first_attempt_at: is_leased.then_some(now),
                last_error: None,
            };
            events.push(event(sale_no, at, &note, &delivery));
            if is_leased {
                leased.push((EventRow::new(position, sale_no, at, note.get()), delivery));
            }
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
    transaction.commit(writes).await?;
    Ok(Leased {
        rows: leased,
        at: now,
    })
}

fn event(sale_no: u32, at: Timestamp, note: &RawValue, delivery: &Delivery) -> NewRow {
    new_row!(
        position = delivery.position,
        sale_no,
        order_no = order_no_in(note),
        at_ms = at,
        note = note.get(),
        delivery = delivery.state,
        due_at_ms = delivery.due_at,
        first_attempt_ms = delivery.first_attempt_at,
    )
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
