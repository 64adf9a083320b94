//! The state of each event's webhook: claiming, recording, redelivering and pruning.

use doorbuster_shared::event::{DeliveryState, Webhook};
use doorbuster_shared::{problem::Problem, timestamp::Timestamp};

use super::events::{self, EventRow, Shown};
use super::sql::{Sql, sql};
use super::{Ledger, TIMEOUT, now_ms, retrying, within};
use crate::error::Result;

const PRUNE_BATCH: u64 = 5_000;
const DEAD_COUNTED: u64 = 100_000;
const REDELIVER_BATCH: u64 = 5_000;
/// How long an event that this origin does not know is left for one that does, before it comes up
/// here again.
const LEFT_FOR_MS: i64 = 5_000;

/// A webhook that no other origin will send until its lease runs out.
pub struct Claimed {
    pub position: u64,
    pub webhook: Webhook,
    /// How long ago it was first tried.
    pub trying_for_ms: i64,
}

pub struct Attempt {
    pub position: u64,
    pub state: DeliveryState,
    pub retry_in_ms: i64,
    pub error: Option<String>,
}

impl Ledger {
    /// Empty only if none is due. An event that only a newer origin can put together is left
    /// pending for one.
    pub async fn claim_webhooks(&self, limit: usize, lease_ms: i64) -> Result<Vec<Claimed>> {
        loop {
            let (rows, now) = self.lease_events(limit, lease_ms).await?;
            if rows.is_empty() {
                return Ok(Vec::new());
            }
            let mut claimed = Vec::new();
            let mut newer = Vec::new();
            let mut orphans = Vec::new();
            for (row, event) in rows.iter().zip(self.events_of(&rows).await?) {
                let position = row.position;
                let trying_for_ms = now.ms_since(row.first_attempt_at.unwrap_or(now));
                match event {
                    Some(Shown::Known(event)) => {
                        claimed.push(Claimed {
                            position,
                            webhook: row.webhook(event),
                            trying_for_ms,
                        });
                    }
                    Some(Shown::Newer(_)) => newer.push(position),
                    None => orphans.push(position),
                }
            }
            if !newer.is_empty() || !orphans.is_empty() {
                self.rows_changed(sql!(
                    "DELETE FROM events WHERE position IN ({})",
                    Sql::list(orphans)
                ))
                .await?;
                self.rows_changed(sql!(
                    "UPDATE events SET due_at_ms = {}, first_attempt_ms = IF(attempts = 0, NULL, first_attempt_ms) \
                      WHERE position IN ({})",
                    now.plus_ms(LEFT_FOR_MS),
                    Sql::list(newer)
                ))
                .await?;
            }
            if !claimed.is_empty() {
                return Ok(claimed);
            }
        }
    }

    async fn lease_events(
        &self,
        limit: usize,
        lease_ms: i64,
    ) -> Result<(Vec<EventRow>, Timestamp)> {
        let claim = || async {
            let due = sql!(
                "delivery = 'pending' AND due_at_ms <= {} ORDER BY due_at_ms LIMIT {} FOR UPDATE SKIP LOCKED",
                now_ms(),
                limit
            );
            let (transaction, mut results) = self
                .begin(EventRow::select(due).then(sql!("SELECT {}", now_ms())))
                .await?;
            let rows = results.all(EventRow::read)?;
            let now = Timestamp::from_ms(results.value()?);
            let lease = sql!(
                "UPDATE events FORCE INDEX (PRIMARY) SET due_at_ms = {}, first_attempt_ms = COALESCE(first_attempt_ms, {}) WHERE position IN ({})",
                now.plus_ms(lease_ms),
                now,
                Sql::list(rows.iter().map(|row| row.position))
            );
            transaction
                .commit((!rows.is_empty()).then_some(lease))
                .await?;
            Ok((rows, now))
        };
        within(TIMEOUT, retrying(claim)).await
    }

    pub async fn record_attempts(&self, attempts: &[Attempt]) -> Result<()> {
        let updates = attempts.iter().fold(Sql::default(), |updates, attempt| {
            updates.then(sql!(
                "UPDATE events SET delivery = {}, due_at_ms = {} + {}, attempts = attempts + 1, last_error = {} \
                  WHERE position = {} AND delivery = 'pending'",
                attempt.state,
                now_ms(),
                attempt.retry_in_ms,
                attempt.error,
                attempt.position
            ))
        });
        let record = || async { self.begin(updates.clone()).await?.0.commit([]).await };
        within(TIMEOUT, retrying(record)).await
    }

    pub async fn dead_webhooks(&self) -> Result<i64> {
        let dead = sql!(
            "SELECT 1 FROM events FORCE INDEX (by_due) WHERE delivery = 'dead' LIMIT {}",
            DEAD_COUNTED
        );
        self.read(sql!("SELECT COUNT(*) FROM ({}) dead", dead))
            .await?
            .value()
    }

    /// Sends one webhook again, whatever its state, with a fresh three days of retries.
    pub async fn redeliver(&self, id: &str) -> Result<u64> {
        let not_found = || Problem::not_found("webhook");
        let matching = events::with_id(id).ok_or_else(not_found)?;
        Ok(Some(self.restart(matching).await?)
            .filter(|&count| count > 0)
            .ok_or_else(not_found)?)
    }

    pub async fn redeliver_dead(&self) -> Result<u64> {
        let now: i64 = self.read(sql!("SELECT {}", now_ms())).await?.value()?;
        let mut total = 0;
        loop {
            let count = self
                .restart(sql!(
                    "delivery = 'dead' AND due_at_ms <= {} LIMIT {}",
                    now,
                    REDELIVER_BATCH
                ))
                .await?;
            total += count;
            if count < REDELIVER_BATCH {
                return Ok(total);
            }
        }
    }

    async fn restart(&self, matching: Sql) -> Result<u64> {
        let set = sql!(
            "delivery = 'pending', due_at_ms = {}, attempts = 0, first_attempt_ms = NULL",
            now_ms()
        );
        self.rows_changed(sql!("UPDATE events SET {} WHERE {}", set, matching))
            .await
    }

    /// Deletes a batch of events that have been in `state` for longer than `days`, and says whether
    /// there may be more.
    pub async fn prune_events(&self, state: DeliveryState, days: u32) -> Result<bool> {
        let cutoff = sql!("{} - {}", now_ms(), i64::from(days) * 86_400_000);
        let outdated = sql!("delivery = {} AND due_at_ms < {}", state, cutoff);
        self.delete_batch(sql!("events"), &outdated, PRUNE_BATCH)
            .await
    }
}
