//! Turning events into mails. Each step moves its cursor in the transaction that queues its mails,
//! so any number of origins can take the steps, and a crash loses and doubles nothing.

use std::collections::HashMap;

use doorbuster_shared::timestamp::Timestamp;

use super::queue;
use crate::error::Result;
use crate::ledger::failures::{TIMEOUT, retrying, within};
use crate::ledger::rows::Row;
use crate::ledger::sql::{new_row, now_ms, set, sql, upsert};
use crate::ledger::{Ledger, events};
use crate::model::mail::{MailCursor, MailKind, NewMail};
use crate::rules::mail::feed::{self, OrderMail};

const EVENTS_IN_STEP: usize = 500;
const ENTRIES_IN_STEP: u64 = 1_000;
/// A draw that holds nothing closes its queue a moment after it is decided, and the losers' mail
/// should not say that they still wait.
const LOSERS_WAIT_MS: i64 = 3_000;

#[derive(PartialEq, Eq)]
pub enum Step {
    /// There is nothing more to do now, or another origin is doing it.
    Last,
    More,
}

/// `None` until an origin with mail has run.
pub async fn cursor(ledger: &Ledger) -> Result<Option<MailCursor>> {
    let query = sql!("SELECT * FROM mail_cursor WHERE id = 1");
    ledger.read(query).await?.first(read_cursor)
}

/// Queues the mails of the next events, for an origin that has run since `started_at`. The first
/// step ever only puts the cursor at the feed's end.
pub async fn follow(
    ledger: &Ledger,
    started_at: Timestamp,
    kinds_off: &[MailKind],
) -> Result<Step> {
    let Some(before) = cursor(ledger).await? else {
        let begin = sql!(
            "INSERT INTO mail_cursor (id, position, alive_at_ms, off_from_ms, off_until_ms) \
             SELECT 1, last_position, {now}, 0, {started_at} FROM event_counter \
                 ON DUPLICATE KEY UPDATE mail_cursor.id = mail_cursor.id",
            now = now_ms(),
            started_at,
        );
        return ledger.execute(begin).await.map(|_| Step::Last);
    };

    // Work out the step with no lock.
    let query = sql!(
        "SELECT {now}; \
         SELECT position, sale_no, at_ms, note FROM events \
          WHERE position > {after} ORDER BY position LIMIT {limit}",
        now = now_ms(),
        after = before.position,
        limit = EVENTS_IN_STEP,
    );
    let mut results = ledger.read(query).await?;
    let now = Timestamp::from_ms(results.value()?);
    let page = results.all(events::read)?;
    let (events, step) = match page.len() {
        EVENTS_IN_STEP => (feed::without_last_order(&page), Step::More),
        _ => (&page[..], Step::Last),
    };
    let after = MailCursor {
        position: events.last().map_or(before.position, |last| last.position),
        ..feed::keep_alive(before, started_at, now)
    };
    if after == before {
        return Ok(Step::Last);
    }
    let wanted = feed::wanted(events, &after, kinds_off);
    let mut writes = queue::add(with_addresses(ledger, &wanted.mails).await?);
    let draw = |sale_no| new_row!(sale_no, after_entry_no = 0_u32);
    writes.extend(upsert(
        "draws_to_mail",
        wanted.decided_draws.iter().map(draw),
    ));
    let assignments = set!(
        position = after.position,
        alive_at_ms = after.alive_at,
        off_from_ms = after.off_from,
        off_until_ms = after.off_until,
    );
    writes.push(sql!(
        "UPDATE mail_cursor SET {assignments} WHERE id = 1",
        assignments
    ));

    // Take it, unless another origin has.
    let attempt = || async {
        let lock = sql!("SELECT * FROM mail_cursor WHERE id = 1 FOR UPDATE SKIP LOCKED");
        let (transaction, mut results) = ledger.begin(lock).await?;
        if results.first(read_cursor)? != Some(before) {
            transaction.roll_back().await;
            return Ok(false);
        }
        transaction.commit(writes.clone()).await.map(|()| true)
    };
    let is_taken = within(TIMEOUT, retrying(attempt)).await?;
    Ok(if is_taken { step } else { Step::Last })
}

/// Those of the mails whose orders may have somewhere to write to.
async fn with_addresses(ledger: &Ledger, mails: &[OrderMail]) -> Result<Vec<NewMail>> {
    if mails.is_empty() {
        return Ok(Vec::new());
    }
    let orders = mails.iter().map(|mail| {
        sql!(
            "(o.sale_no = {sale_no} AND o.order_no = {order_no})",
            sale_no = mail.sale_no,
            order_no = mail.order_no,
        )
    });
    let query = sql!(
        "SELECT o.sale_no, o.order_no, o.id FROM orders o FORCE INDEX (PRIMARY) \
           LEFT JOIN contacts t FORCE INDEX (PRIMARY) ON t.buyer_key = o.buyer_key \
           LEFT JOIN charges c FORCE INDEX (PRIMARY) ON c.order_id = o.id \
          WHERE ({orders}) AND (t.email IS NOT NULL OR c.payer IS NOT NULL)",
        orders = Sql::joined(" OR ", orders),
    );
    let read = |row: Row<'_>| {
        Ok((
            (row.get("sale_no")?, row.get("order_no")?),
            row.bytes("id")?,
        ))
    };
    let ids: HashMap<(u32, u64), _> = ledger.read(query).await?.all(read)?.into_iter().collect();
    let new_mail = |mail: &OrderMail| {
        Some(NewMail {
            kind: mail.kind,
            about: *ids.get(&(mail.sale_no, mail.order_no))?,
            sale_no: Some(mail.sale_no),
            entry_no: None,
            due_at: mail.due_at,
        })
    };
    Ok(mails.iter().filter_map(new_mail).collect())
}

/// Queues the mails of the next losers of a decided draw.
pub async fn tell_losers(ledger: &Ledger) -> Result<Step> {
    within(TIMEOUT, retrying(|| try_to_tell_losers(ledger))).await
}

async fn try_to_tell_losers(ledger: &Ledger) -> Result<Step> {
    let lock = sql!(
        "SELECT sale_no, after_entry_no FROM draws_to_mail \
          ORDER BY sale_no LIMIT 1 FOR UPDATE SKIP LOCKED"
    );
    let (mut transaction, mut results) = ledger.begin(lock).await?;
    let draw = results.first(|row| {
        Ok((
            row.get::<u32>("sale_no")?,
            row.get::<u64>("after_entry_no")?,
        ))
    })?;
    let Some((sale_no, after)) = draw else {
        transaction.roll_back().await;
        return Ok(Step::Last);
    };
    let up_to = after + ENTRIES_IN_STEP;
    let reads = sql!(
        "SELECT {now}; \
         SELECT 1 FROM sales WHERE sale_no = {sale_no} AND entry_count > {up_to}; \
         SELECT e.id, e.entry_no FROM places p FORCE INDEX (PRIMARY) \
           STRAIGHT_JOIN entries e FORCE INDEX (PRIMARY) \
             ON e.sale_no = p.sale_no AND e.entry_no = p.entry_no \
           STRAIGHT_JOIN contacts t FORCE INDEX (PRIMARY) ON t.buyer_key = e.buyer_key \
          WHERE p.sale_no = {sale_no} AND p.entry_no > {after} AND p.entry_no <= {up_to} \
            AND p.state IN ('waiting', 'lost')",
        now = now_ms(),
        sale_no,
        after,
        up_to,
    );
    let mut results = transaction.run(reads).await?;
    let now = Timestamp::from_ms(results.value()?);
    let has_more = results.first(|_| Ok(()))?.is_some();
    let mut writes = queue::add(results.all(|row| {
        Ok(NewMail {
            kind: MailKind::Lost,
            about: row.bytes("id")?,
            sale_no: Some(sale_no),
            entry_no: Some(row.get("entry_no")?),
            due_at: now.plus_ms(LOSERS_WAIT_MS),
        })
    })?);
    writes.push(if has_more {
        sql!(
            "UPDATE draws_to_mail SET after_entry_no = {up_to} WHERE sale_no = {sale_no}",
            up_to,
            sale_no,
        )
    } else {
        sql!(
            "DELETE FROM draws_to_mail WHERE sale_no = {sale_no}",
            sale_no
        )
    });
    transaction.commit(writes).await.map(|()| Step::More)
}

fn read_cursor(row: Row<'_>) -> Result<MailCursor> {
    Ok(MailCursor {
        position: row.get("position")?,
        alive_at: row.time("alive_at_ms")?,
        off_from: row.time("off_from_ms")?,
        off_until: row.time("off_until_ms")?,
    })
}
