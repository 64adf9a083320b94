//! The state of each event's webhook: leasing, recording, redelivering and pruning.

use doorbuster_shared::event::DeliveryState;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::timestamp::Timestamp;

use super::failures::{TIMEOUT, retrying, within};
use super::sql::{Sql, now_ms, set, sql};
use super::{Ledger, events};
use crate::error::Result;
use crate::model::{Attempt, EventRow};

const PRUNE_BATCH: u64 = 5_000;
const DEAD_COUNTED: u64 = 100_000;
const REDELIVER_BATCH: u64 = 5_000;

/// Events that no other origin will send until their lease runs out.
pub struct Leased {
    pub rows: Vec<EventRow>,
    /// The ledger's time.
    pub at: Timestamp,
}

/// Leases the events that have been due longest. It finds none only if none is due.
pub async fn lease(ledger: &Ledger, limit: usize, lease_ms: i64) -> Result<Leased> {
    let attempt = || async {
        let due = sql!(
            "delivery = 'pending' AND due_at_ms <= {now} \
             ORDER BY due_at_ms LIMIT {limit} FOR UPDATE SKIP LOCKED",
            now = now_ms(),
            limit,
        );
        let first = events::select(due).then(sql!("SELECT {now}", now = now_ms()));
        let (transaction, mut results) = ledger.begin(first).await?;
        let rows = results.all(events::read)?;
        let at = Timestamp::from_ms(results.value()?);

        let lease = sql!(
            "UPDATE events FORCE INDEX (PRIMARY) \
                SET due_at_ms = {until}, first_attempt_ms = COALESCE(first_attempt_ms, {at}) \
              WHERE position IN ({positions})",
            until = at.plus_ms(lease_ms),
            at,
            positions = Sql::list(rows.iter().map(|row| row.position)),
        );
        transaction
            .commit((!rows.is_empty()).then_some(lease))
            .await?;
        Ok(Leased { rows, at })
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// Gives leased events back untried, to come up again at `until`.
pub async fn put_off(ledger: &Ledger, positions: &[u64], until: Timestamp) -> Result<()> {
    let update = sql!(
        "UPDATE events \
            SET due_at_ms = {until}, first_attempt_ms = IF(attempts = 0, NULL, first_attempt_ms) \
          WHERE position IN ({positions})",
        until,
        positions = Sql::list(positions),
    );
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
    let mut updates = Sql::default();
    for attempt in attempts {
        let assignments = set!(
            delivery = attempt.state,
            due_at_ms = sql!("{now} + {wait}", now = now_ms(), wait = attempt.retry_in_ms),
            attempts = sql!("attempts + 1"),
            last_error = attempt.error,
        );
        updates = updates.then(sql!(
            "UPDATE events SET {assignments} WHERE position = {position} AND delivery = 'pending'",
            assignments,
            position = attempt.position,
        ));
    }
    let attempt = || async {
        let (transaction, _) = ledger.begin(updates.clone()).await?;
        transaction.commit([]).await
    };
    within(TIMEOUT, retrying(attempt)).await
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
    match restart(ledger, &matching).await? {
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
    let mut total = 0;
    loop {
        let count = restart(ledger, &batch).await?;
        total += count;
        if count < REDELIVER_BATCH {
            return Ok(total);
        }
    }
}

async fn restart(ledger: &Ledger, matching: &Sql) -> Result<u64> {
    let update = sql!(
        "UPDATE events \
            SET delivery = 'pending', due_at_ms = {now}, attempts = 0, first_attempt_ms = NULL \
          WHERE {matching}",
        now = now_ms(),
        matching,
    );
    ledger.execute(update).await
}

/// Deletes the events that have been in `state` for longer than `days`.
pub async fn prune(ledger: &Ledger, state: DeliveryState, days: u32) -> Result<()> {
    let outdated = sql!(
        "delivery = {state} AND due_at_ms < {now} - {kept_ms}",
        state,
        now = now_ms(),
        kept_ms = i64::from(days) * 86_400_000,
    );
    ledger
        .delete_in_batches(sql!("events"), &outdated, PRUNE_BATCH)
        .await
}
