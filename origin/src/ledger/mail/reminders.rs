//! Reminders: setting and ending them, and queueing their mails.

use std::collections::HashMap;

use doorbuster_shared::timestamp::Timestamp;

use super::feed::Step;
use super::{PRUNE_BATCH, queue};
use crate::error::Result;
use crate::ledger::failures::{TIMEOUT, retrying, within};
use crate::ledger::sql::{Sql, now_ms, sql};
use crate::ledger::{Ledger, salt};
use crate::model::mail::{MailKind, NewMail, Recipient, Tag};
use crate::model::{BuyerKey, Salt};
use crate::rules::mail::reminders::{mail_id, subscriber};

const REMINDERS_IN_STEP: usize = 500;

pub enum Wish {
    Set(u32, BuyerKey, Recipient),
    End(u32, BuyerKey),
    /// Ends all of this subscriber's, in every sale.
    Unsubscribe(Tag),
}

/// Grants them in one transaction, in order. A mail whose reminder has ended is dropped when its
/// turn comes.
pub async fn grant(ledger: &Ledger, wishes: &[Wish]) -> Result<()> {
    let salt = salt::get(ledger).await?;
    let statements = Sql::joined(";", wishes.iter().map(|wish| statement(salt, wish)));
    let attempt = || async {
        let (transaction, _) = ledger.begin(statements.clone()).await?;
        transaction.commit([]).await
    };
    within(TIMEOUT, retrying(attempt)).await
}

fn statement(salt: &Salt, wish: &Wish) -> Sql {
    match wish {
        Wish::Set(sale_no, key, to) => sql!(
            "INSERT INTO reminders \
                    (sale_no, buyer_key, email, subscriber, language, site) \
             VALUES ({sale_no}, {key}, {email}, {subscriber}, {language}, {site}) \
                 ON DUPLICATE KEY UPDATE email = {email}, subscriber = {subscriber}, \
                                         language = {language}, site = {site}",
            sale_no,
            key,
            email = to.email,
            subscriber = subscriber(salt, &to.email),
            language = to.language,
            site = to.site,
        ),
        Wish::End(sale_no, key) => sql!(
            "DELETE FROM reminders WHERE sale_no = {sale_no} AND buyer_key = {key}",
            sale_no,
            key,
        ),
        Wish::Unsubscribe(subscriber) => {
            sql!(
                "DELETE FROM reminders WHERE subscriber = {subscriber}",
                subscriber
            )
        }
    }
}

pub async fn is_set(ledger: &Ledger, sale_no: u32, key: BuyerKey) -> Result<bool> {
    let query = sql!(
        "SELECT 1 FROM reminders WHERE sale_no = {sale_no} AND buyer_key = {key}",
        sale_no,
        key,
    );
    Ok(ledger.read(query).await?.first(|_| Ok(()))?.is_some())
}

/// For each sale that has any. It reads a whole index.
pub async fn count(ledger: &Ledger) -> Result<HashMap<u32, u64>> {
    let query = sql!("SELECT sale_no, COUNT(*) AS count FROM reminders GROUP BY sale_no");
    let mut results = ledger.read(query).await?;
    let counts = results.all(|row| Ok((row.get("sale_no")?, row.get("count")?)))?;
    Ok(counts.into_iter().collect())
}

/// Queues mails about an opening, for the next of a sale's reminders that have had none about a
/// time from `outdated_before` up to it.
pub async fn queue_next(
    ledger: &Ledger,
    sale_no: u32,
    opening: Timestamp,
    outdated_before: Timestamp,
) -> Result<Step> {
    let salt = salt::get(ledger).await?;
    let attempt = || async {
        let first = sql!(
            "SELECT {now}; \
             SELECT buyer_key, subscriber FROM reminders FORCE INDEX (by_reminded) \
              WHERE sale_no = {sale_no} \
                AND reminded_for_ms NOT BETWEEN {outdated_before} AND {opening} \
              LIMIT {limit} FOR UPDATE SKIP LOCKED",
            now = now_ms(),
            sale_no,
            outdated_before,
            opening,
            limit = REMINDERS_IN_STEP,
        );
        let (transaction, mut results) = ledger.begin(first).await?;
        let now = Timestamp::from_ms(results.value()?);
        let mut writes = Vec::new();
        let mails = results.all(|row| {
            let about = mail_id(salt, sale_no, opening, &row.bytes("subscriber")?);
            writes.push(sql!(
                "UPDATE reminders SET reminded_for_ms = {opening}, mail_id = {about} \
                  WHERE sale_no = {sale_no} AND buyer_key = {key}",
                opening,
                about,
                sale_no,
                key = row.key("buyer_key")?,
            ));
            Ok(NewMail {
                kind: MailKind::Reminder,
                about,
                sale_no: Some(sale_no),
                entry_no: None,
                due_at: now,
            })
        })?;
        let step = match mails.len() {
            REMINDERS_IN_STEP => Step::More,
            _ => Step::Last,
        };
        writes.extend(queue::add(mails));
        transaction.commit(writes).await.map(|()| step)
    };
    within(TIMEOUT, retrying(attempt)).await
}

/// Deletes the reminders of these sales, and any that were set just as their sale was deleted.
pub async fn prune(ledger: &Ledger, mut sale_nos: Vec<u32>) -> Result<()> {
    let query = sql!(
        "SELECT sale_no FROM (SELECT DISTINCT sale_no FROM reminders) r \
          WHERE NOT EXISTS (SELECT 1 FROM sales s WHERE s.sale_no = r.sale_no)"
    );
    sale_nos.extend(
        ledger
            .read(query)
            .await?
            .all(|row| row.get::<u32>("sale_no"))?,
    );
    let theirs = sql!("sale_no IN ({sale_nos})", sale_nos = Sql::list(sale_nos));
    ledger
        .delete_in_batches(sql!("reminders"), &theirs, PRUNE_BATCH)
        .await
}
