//! Each mail's delivery: queueing, leasing, recording, redelivering and pruning.

use doorbuster_shared::event::DeliveryState;
use doorbuster_shared::timestamp::Timestamp;

use super::PRUNE_BATCH;
use crate::error::Result;
use crate::ledger::Ledger;
use crate::ledger::failures::{TIMEOUT, retrying, within};
use crate::ledger::rows::Row;
use crate::ledger::sql::{Sql, insert, new_row, now_ms, set, sql};
use crate::model::mail::{Mail, MailKind, MailRow, MailState, NewMail};
use crate::model::{Attempt, Delivery};
use crate::rules::mail::codes::DAY_MS;

const COUNTED: u64 = 100_000;
const REDELIVER_BATCH: u64 = 5_000;

/// The statements that queue these. One that is there already stays as it is, unless it was
/// dropped unsent.
pub(super) fn add(mails: impl IntoIterator<Item = NewMail>) -> Vec<Sql> {
    let row = |mail: NewMail| {
        new_row!(
            kind = mail.kind,
            about = mail.about,
            sale_no = mail.sale_no,
            entry_no = mail.entry_no,
            priority = mail.kind.priority(),
            created_at_ms = now_ms(),
            state = MailState::Pending,
            due_at_ms = mail.due_at,
        )
    };
    let once = |insert| {
        sql!(
            "{insert} ON DUPLICATE KEY UPDATE state = IF(state = 'dropped', 'pending', state)",
            insert,
        )
    };
    let inserts = insert("mails", mails.into_iter().map(row));
    inserts.into_iter().map(once).collect()
}

/// Naming every priority lets `by_due` go straight to the rows of each that are due.
fn in_state(state: MailState) -> Sql {
    let priorities = Sql::list(0..=MailKind::LAST_PRIORITY);
    sql!(
        "state = {state} AND priority IN ({priorities})",
        state,
        priorities
    )
}

/// A newer origin's kinds are left to it.
fn is_of_known_kind() -> Sql {
    sql!("kind IN ({kinds})", kinds = Sql::list(MailKind::ALL))
}

/// Leases the most urgent of the mails that are due, and gives the ledger's time.
pub async fn lease(
    ledger: &Ledger,
    limit: usize,
    lease_ms: i64,
) -> Result<(Vec<MailRow>, Timestamp)> {
    let attempt = || async {
        let first = sql!(
            "SELECT * FROM mails FORCE INDEX (by_due) \
              WHERE {pending} AND due_at_ms <= {now} AND {known} \
              ORDER BY priority, due_at_ms LIMIT {limit} FOR UPDATE SKIP LOCKED; \
             SELECT {now}",
            pending = in_state(MailState::Pending),
            now = now_ms(),
            known = is_of_known_kind(),
            limit,
        );
        let (transaction, mut results) = ledger.begin(first).await?;
        let rows = results.all(read)?;
        let at = Timestamp::from_ms(results.value()?);
        let assignments = set!(
            due_at_ms = at.plus_ms(lease_ms),
            first_attempt_ms = sql!("COALESCE(first_attempt_ms, {at})", at),
        );
        let lease = update_pending(assignments, rows.iter().map(|row| row.delivery.position));
        transaction
            .commit((!rows.is_empty()).then_some(lease))
            .await?;
        Ok((rows, at))
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// Ends leases. If this fails, they run out, and the mails are attempted again.
pub async fn record(ledger: &Ledger, attempts: &[Attempt], given_back: &[u64]) -> Result<()> {
    let mut updates = Vec::new();
    for attempt in attempts {
        let assignments = set!(
            state = attempt.state,
            due_at_ms = sql!("{now} + {wait}", now = now_ms(), wait = attempt.retry_in_ms),
            attempts = sql!("attempts + 1"),
            last_error = attempt.error,
        );
        updates.push(update_pending(assignments, [attempt.position]));
    }
    if !given_back.is_empty() {
        let assignments = set!(
            due_at_ms = now_ms(),
            first_attempt_ms = sql!("IF(attempts = 0, NULL, first_attempt_ms)"),
        );
        updates.push(update_pending(assignments, given_back.iter().copied()));
    }
    let attempt = || async {
        let (transaction, _) = ledger.begin(Sql::joined(";", &updates)).await?;
        transaction.commit([]).await
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// Ends the leases of mails that are not to be sent.
pub async fn drop_unsent(ledger: &Ledger, mail_nos: Vec<u64>) -> Result<()> {
    let assignments = set!(state = MailState::Dropped, due_at_ms = now_ms());
    let update = update_pending(assignments, mail_nos);
    ledger.execute(update).await.map(drop)
}

fn update_pending(assignments: Sql, mail_nos: impl IntoIterator<Item = u64>) -> Sql {
    sql!(
        "UPDATE mails FORCE INDEX (PRIMARY) SET {assignments} \
          WHERE mail_no IN ({mail_nos}) AND state = 'pending'",
        assignments,
        mail_nos = Sql::list(mail_nos),
    )
}

/// The first mails after a number, oldest first, and as yet without their recipients.
pub async fn list(
    ledger: &Ledger,
    state: Option<MailState>,
    after: u64,
    limit: u32,
) -> Result<Vec<(MailRow, Mail)>> {
    let query = sql!(
        "SELECT * FROM mails WHERE mail_no > {after} AND {known} {of_state} \
          ORDER BY mail_no LIMIT {limit}",
        after,
        known = is_of_known_kind(),
        of_state = state
            .map(|state| sql!("AND state = {state}", state))
            .unwrap_or_default(),
        limit,
    );
    ledger.read(query).await?.all(|row| {
        let state = row.get("state")?;
        let mail = Mail {
            id: row.get("mail_no")?,
            kind: row.get("kind")?,
            state,
            to: None,
            created_at: row.time("created_at_ms")?,
            attempts: row.get("attempts")?,
            next_attempt_at: (state == MailState::Pending).then_some(row.time("due_at_ms")?),
            last_error: row.optional("last_error")?,
        };
        Ok((read(row)?, mail))
    })
}

/// Of those that are pending, it counts only those that are due.
pub async fn count(ledger: &Ledger, state: MailState) -> Result<i64> {
    let query = sql!(
        "SELECT COUNT(*) FROM (SELECT 1 FROM mails FORCE INDEX (by_due) \
                                WHERE {in_state} AND due_at_ms <= {now} LIMIT {limit}) counted",
        in_state = in_state(state),
        now = now_ms(),
        limit = COUNTED,
    );
    ledger.read(query).await?.value()
}

/// Begins the retries of one dead mail afresh, or of all that are dead now, and says how many.
pub async fn redeliver_dead(ledger: &Ledger, mail_no: Option<u64>) -> Result<u64> {
    let query = sql!("SELECT {now}", now = now_ms());
    let began_ms: i64 = ledger.read(query).await?.value()?;
    let only_one = mail_no.map(|mail_no| sql!("AND mail_no = {mail_no}", mail_no));
    let update = sql!(
        "UPDATE mails \
            SET state = 'pending', due_at_ms = {now}, attempts = 0, first_attempt_ms = NULL \
          WHERE state = 'dead' AND due_at_ms <= {began_ms} {only_one} LIMIT {limit}",
        now = now_ms(),
        began_ms,
        only_one = only_one.unwrap_or_default(),
        limit = REDELIVER_BATCH,
    );
    ledger.execute_in_batches(update, REDELIVER_BATCH).await
}

/// Makes those due now that have failed and wait for a retry, and says how many. Their back-off
/// begins afresh, so a second call leaves alone those that are being tried by then.
pub async fn hasten_retries(ledger: &Ledger) -> Result<u64> {
    let update = sql!(
        "UPDATE mails FORCE INDEX (by_due) SET due_at_ms = {now}, attempts = 0 \
          WHERE {pending} AND due_at_ms > {now} AND attempts > 0 LIMIT {limit}",
        pending = in_state(MailState::Pending),
        now = now_ms(),
        limit = REDELIVER_BATCH,
    );
    ledger.execute_in_batches(update, REDELIVER_BATCH).await
}

/// Deletes the mails that ended more than `days` ago, and those of codes after one day.
pub async fn prune(ledger: &Ledger, days: u32) -> Result<()> {
    for priority in 0..=MailKind::LAST_PRIORITY {
        let is_of_codes = priority == MailKind::Code.priority();
        let outdated = sql!(
            "state IN ('delivered', 'dead', 'dropped') AND priority = {priority} \
             AND due_at_ms < {now} - {kept_ms}",
            priority,
            now = now_ms(),
            kept_ms = DAY_MS * i64::from(if is_of_codes { 1 } else { days }),
        );
        ledger
            .delete_in_batches(sql!("mails"), &outdated, PRUNE_BATCH)
            .await?;
    }
    Ok(())
}

fn read(row: Row<'_>) -> Result<MailRow> {
    Ok(MailRow {
        kind: row.get("kind")?,
        about: row.bytes("about")?,
        sale_no: row.optional("sale_no")?,
        entry_no: row.optional("entry_no")?,
        delivery: Delivery {
            position: row.get("mail_no")?,
            state: match row.get("state")? {
                MailState::Pending => DeliveryState::Pending,
                MailState::Delivered => DeliveryState::Delivered,
                MailState::Dead | MailState::Dropped => DeliveryState::Dead,
            },
            due_at: row.time("due_at_ms")?,
            attempts: row.get("attempts")?,
            first_attempt_at: row.optional_time("first_attempt_ms")?,
            last_error: row.optional("last_error")?,
        },
    })
}
