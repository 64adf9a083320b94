//! Each event's delivery to the shop's webhook: leasing, recording, redelivering and pruning.
//!
//! This destination keeps its deliveries in the rows of `events`, because that is where origins of
//! the first release lease and record them. With one record for both, either can finish what the
//! other began, so no webhook is lost or sent twice in an upgrade, or on the way back.

use std::collections::HashMap;

use doorbuster_shared::event::DeliveryState;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::timestamp::Timestamp;

use super::failures::{TIMEOUT, retrying, within};
use super::rows::Row;
use super::sql::{Sql, now_ms, set, sql};
use super::{Ledger, events, outbox};
use crate::error::Result;
use crate::model::{Attempt, Delivery, EventRow, Leased};

const PRUNE_BATCH: u64 = 5_000;
const DEAD_COUNTED: u64 = 100_000;
const REDELIVER_BATCH: u64 = 5_000;

/// The first deliveries after a position, oldest first.
pub async fn list(
    ledger: &Ledger,
    state: Option<DeliveryState>,
    after: u64,
    limit: u32,
) -> Result<Vec<(EventRow, Delivery)>> {
    let in_state = state.map(|state| sql!("AND delivery = {state}", state));
    let rest = sql!(
        "WHERE position > {after} {in_state} ORDER BY position LIMIT {limit}",
        after,
        in_state = in_state.unwrap_or_default(),
        limit,
    );
    outbox::catch_up(ledger).await?;
    ledger.read(select(rest)).await?.all(read)
}

/// Leases the deliveries that have been due longest. It finds none only if none is due.
pub async fn lease(ledger: &Ledger, limit: usize, lease_ms: i64) -> Result<Leased> {
    let attempt = || async {
        let due = sql!(
            "FORCE INDEX (by_due) WHERE delivery = 'pending' AND due_at_ms <= {now} \
             ORDER BY due_at_ms LIMIT {limit} FOR UPDATE SKIP LOCKED",
            now = now_ms(),
            limit,
        );
        let first = select(due).then(sql!("SELECT {now}", now = now_ms()));
        let (transaction, mut results) = ledger.begin(first).await?;
        let rows = results.all(read)?;
        let at = Timestamp::from_ms(results.value()?);

        let lease = sql!(
            "UPDATE events FORCE INDEX (PRIMARY) \
                SET due_at_ms = {until}, first_attempt_ms = COALESCE(first_attempt_ms, {at}) \
              WHERE position IN ({positions})",
            until = at.plus_ms(lease_ms),
            at,
            positions = Sql::list(rows.iter().map(|(event, _)| event.position)),
        );
        transaction
            .commit((!rows.is_empty()).then_some(lease))
            .await?;
        Ok(Leased { rows, at })
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// Gives leased deliveries back untried, to come up again in `wait_ms`.
pub async fn put_off(ledger: &Ledger, positions: &[u64], wait_ms: i64) -> Result<()> {
    let assignments = set!(
        due_at_ms = in_ms(wait_ms),
        first_attempt_ms = sql!("IF(attempts = 0, NULL, first_attempt_ms)"),
    );
    let update = update_pending(assignments, positions.iter().copied());
    ledger.execute(update).await.map(drop)
}

pub async fn delete(ledger: &Ledger, positions: &[u64]) -> Result<()> {
    let positions = Sql::list(positions);
    let delete = sql!(
        "DELETE FROM events WHERE position IN ({positions})",
        positions
    );
    ledger.execute(delete).await.map(drop)
}

/// If this fails, the events are sent again once their leases have run out.
pub async fn record(ledger: &Ledger, attempts: &[Attempt]) -> Result<()> {
    // All that were delivered share a statement.
    let mut alike: HashMap<_, Vec<u64>> = HashMap::new();
    for attempt in attempts {
        let outcome = (attempt.state, attempt.retry_in_ms, &attempt.error);
        alike.entry(outcome).or_default().push(attempt.position);
    }
    let mut updates = Sql::default();
    for ((state, retry_in_ms, error), positions) in alike {
        let assignments = set!(
            delivery = state,
            due_at_ms = in_ms(retry_in_ms),
            attempts = sql!("attempts + 1"),
            last_error = error,
        );
        updates = updates.then(update_pending(assignments, positions));
    }
    let attempt = || async {
        let (transaction, _) = ledger.begin(updates.clone()).await?;
        transaction.commit([]).await
    };
    within(TIMEOUT, retrying(attempt)).await
}

fn update_pending(assignments: Sql, positions: impl IntoIterator<Item = u64>) -> Sql {
    sql!(
        "UPDATE events FORCE INDEX (PRIMARY) SET {assignments} \
          WHERE position IN ({positions}) AND delivery = 'pending'",
        assignments,
        positions = Sql::list(positions),
    )
}

fn in_ms(wait_ms: i64) -> Sql {
    sql!("{now} + {wait_ms}", now = now_ms(), wait_ms)
}

pub async fn count_dead(ledger: &Ledger) -> Result<i64> {
    let query = sql!(
        "SELECT COUNT(*) FROM \
           (SELECT 1 FROM events FORCE INDEX (by_due) WHERE delivery = 'dead' LIMIT {limit}) dead",
        limit = DEAD_COUNTED,
    );
    ledger.read(query).await?.value()
}

/// Sends one webhook again, whatever its state, with its retries begun afresh.
pub async fn redeliver(ledger: &Ledger, id: &str) -> Result<u64> {
    let not_found = || Problem::not_found("webhook");
    let (position, at) = EventRow::parse_id(id).ok_or_else(not_found)?;
    let matching = sql!("position = {position} AND at_ms = {at}", position, at);
    match ledger.execute(restart(&matching)).await? {
        0 => Err(not_found().into()),
        count => Ok(count),
    }
}

/// Sends those again that are dead now, and says how many. One that dies meanwhile stays dead.
pub async fn redeliver_dead(ledger: &Ledger) -> Result<u64> {
    let query = sql!("SELECT {now}", now = now_ms());
    let began_ms: i64 = ledger.read(query).await?.value()?;
    let batch = sql!(
        "delivery = 'dead' AND due_at_ms <= {began_ms} LIMIT {limit}",
        began_ms,
        limit = REDELIVER_BATCH,
    );
    ledger
        .execute_in_batches(restart(&batch), REDELIVER_BATCH)
        .await
}

/// Makes those due now that have failed and wait for a retry, and says how many.
///
/// Their back-off begins afresh, so a second call leaves alone those that are being tried by then.
/// They keep the time of their first attempt, and so count as failing until they are delivered.
pub async fn hasten_retries(ledger: &Ledger) -> Result<u64> {
    let update = sql!(
        "UPDATE events FORCE INDEX (by_due) SET due_at_ms = {now}, attempts = 0 \
          WHERE delivery = 'pending' AND due_at_ms > {now} AND attempts > 0 LIMIT {limit}",
        now = now_ms(),
        limit = REDELIVER_BATCH,
    );
    ledger.execute_in_batches(update, REDELIVER_BATCH).await
}

fn restart(matching: &Sql) -> Sql {
    sql!(
        "UPDATE events \
            SET delivery = 'pending', due_at_ms = {now}, attempts = 0, first_attempt_ms = NULL \
          WHERE {matching}",
        now = now_ms(),
        matching,
    )
}

/// Deletes the events that have been in `state` for longer than `days`, up to a position.
pub async fn prune(ledger: &Ledger, state: DeliveryState, days: u32, up_to: u64) -> Result<()> {
    let outdated = sql!(
        "delivery = {state} AND due_at_ms < {now} - {kept_ms} AND position + 0 <= {up_to}",
        state,
        up_to,
        now = now_ms(),
        kept_ms = i64::from(days) * 86_400_000,
    );
    ledger
        .delete_in_batches(sql!("events"), &outdated, PRUNE_BATCH)
        .await
}

/// For [`read`]. `rest` follows the table's name.
fn select(rest: Sql) -> Sql {
    sql!(
        "SELECT position, sale_no, at_ms, note, delivery, due_at_ms, attempts, first_attempt_ms, \
                last_error \
           FROM events {rest}",
        rest,
    )
}

fn read(row: Row<'_>) -> Result<(EventRow, Delivery)> {
    let delivery = Delivery {
        position: row.get("position")?,
        state: row.get("delivery")?,
        due_at: row.time("due_at_ms")?,
        attempts: row.get("attempts")?,
        first_attempt_at: row.optional_time("first_attempt_ms")?,
        last_error: row.optional("last_error")?,
    };
    Ok((events::read(row)?, delivery))
}
