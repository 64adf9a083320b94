//! Counts the deliveries and refunds that are failing.
//!
//! Every read of deliveries is of one end of a `by_due` index, and stops at a limit. So the cost does
//! not grow with the tables, and nothing is written to keep count.

use super::rows::Results;
use super::sql::{Sql, now_ms, sql};
use super::{Ledger, charges};
use crate::error::Result;
use crate::model::checklist::{Backlog, Tally, Troubles};
use crate::model::mail::MailKind;

/// A delivery that takes this long is in trouble. One failure that its retries mend takes less.
const PATIENCE_MS: i64 = 10_000;
const COUNTED: u64 = 10_000;
/// How many are looked at for a cause.
const SEARCHED: u64 = 1_000;
/// A mail to a wrong address stays dead whatever the staff do, so it counts only for this long.
const DEAD_MAIL_COUNTS_MS: i64 = 86_400_000;

/// Deliveries that `by_due` has in the order of their `due_at_ms`, for each state.
struct Run {
    table: &'static str,
    state_column: &'static str,
    /// What else picks them out, from `AND` on.
    matching: Sql,
    dead_since: Sql,
}

pub async fn troubles(ledger: &Ledger) -> Result<Troubles> {
    let priorities = 0..=MailKind::LAST_PRIORITY;
    let mut query = Run::of_webhooks().queries();
    for priority in priorities.clone() {
        query = query.then(Run::of_mails(priority).queries());
    }
    let mut results = ledger.read(query).await?;

    let mut troubles = Troubles {
        webhooks: take_backlog(&mut results)?,
        ..Troubles::default()
    };
    for priority in priorities {
        let backlog = take_backlog(&mut results)?;
        if priority == MailKind::Code.priority() {
            troubles.codes = backlog;
        } else {
            troubles.other_mails = troubles.other_mails.and(&backlog);
        }
    }

    let refunds = charges::troubles(ledger, None).await?.failed_refunds;
    troubles.failed_refunds = refunds.count;
    troubles.unrefunded_orders = refunds.orders.into_iter().map(|(id, _)| id).collect();
    Ok(troubles)
}

impl Run {
    fn of_webhooks() -> Self {
        Self {
            table: "events",
            state_column: "delivery",
            matching: Sql::default(),
            dead_since: sql!("0"),
        }
    }

    fn of_mails(priority: u32) -> Self {
        Self {
            table: "mails",
            state_column: "state",
            matching: sql!("AND priority = {priority}", priority),
            dead_since: ago(DEAD_MAIL_COUNTS_MS),
        }
    }

    /// What follows a `SELECT`'s columns.
    fn rows(&self, state: &str) -> Sql {
        sql!(
            "FROM {table} FORCE INDEX (by_due) WHERE {column} = {state} {matching}",
            table = Sql::name(self.table),
            column = Sql::name(self.state_column),
            state,
            matching = self.matching,
        )
    }

    /// For [`take_backlog`]. A failure or a lease puts a delivery's due time ahead, so those that
    /// fail or hang are at the index's late end, however many wait untried.
    fn queries(&self) -> Sql {
        sql!(
            "SELECT COUNT(*) AS seen, COUNT(IF(first_attempt_ms <= {late}, 1, NULL)) AS count, \
                    MIN(IF(first_attempt_ms <= {late}, first_attempt_ms, NULL)) AS since \
               FROM (SELECT first_attempt_ms {pending} AND due_at_ms > {late} \
                      ORDER BY due_at_ms DESC LIMIT {counted}) failing; \
             SELECT last_error \
               FROM (SELECT last_error, first_attempt_ms {pending} \
                      ORDER BY due_at_ms DESC LIMIT {searched}) failing \
              WHERE last_error IS NOT NULL ORDER BY first_attempt_ms DESC LIMIT 1; \
             SELECT COUNT(*) AS seen, COUNT(*) AS count, MIN(due_at_ms) AS since \
               FROM (SELECT due_at_ms {pending} AND due_at_ms <= {late} \
                      ORDER BY due_at_ms LIMIT {counted}) overdue; \
             SELECT COUNT(*) AS seen, COUNT(*) AS count, MIN(due_at_ms) AS since \
               FROM (SELECT due_at_ms {dead} AND due_at_ms >= {dead_since} \
                      ORDER BY due_at_ms LIMIT {counted}) dead; \
             SELECT due_at_ms, last_error {dead} ORDER BY due_at_ms DESC LIMIT 1; \
             SELECT due_at_ms, due_at_ms > {late} AS is_recent {delivered} \
              ORDER BY due_at_ms DESC LIMIT 1",
            pending = self.rows("pending"),
            dead = self.rows("dead"),
            delivered = self.rows("delivered"),
            late = ago(PATIENCE_MS),
            dead_since = self.dead_since,
            counted = COUNTED,
            searched = SEARCHED,
        )
    }
}

fn ago(ms: i64) -> Sql {
    sql!("({now} - {ms})", now = now_ms(), ms)
}

fn take_backlog(results: &mut Results) -> Result<Backlog> {
    let mut backlog = Backlog {
        failing: take_tally(results)?,
        ..Backlog::default()
    };
    backlog.failing.error = results.first(|row| row.get("last_error"))?;
    backlog.overdue = take_tally(results)?;
    backlog.dead = take_tally(results)?;
    results.first(|row| {
        backlog.last_death_at = Some(row.time("due_at_ms")?);
        backlog.dead.error = row.optional("last_error")?;
        Ok(())
    })?;
    results.first(|row| {
        backlog.last_delivery_at = Some(row.time("due_at_ms")?);
        backlog.is_moving = row.flag("is_recent")?;
        Ok(())
    })?;
    Ok(backlog)
}

fn take_tally(results: &mut Results) -> Result<Tally> {
    let tally = results.first(|row| {
        Ok(Tally {
            count: row.get("count")?,
            more: row.get::<u64>("seen")? == COUNTED,
            since: row.optional_time("since")?,
            error: None,
        })
    })?;
    Ok(tally.unwrap_or_default())
}
