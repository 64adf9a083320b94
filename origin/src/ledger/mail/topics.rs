//! Reading whom mails are for and what they are about, as it all is now.

use std::collections::HashMap;

use crate::error::Result;
use crate::ledger::Ledger;
use crate::ledger::orders::{self, By};
use crate::ledger::rows::Row;
use crate::ledger::sql::{Sql, sql};
use crate::model::mail::{MailKind, MailRow, Recipient, Tag, Topic};

/// One for each mail. It is `None` if the topic has gone, or has no address any more.
pub async fn of(ledger: &Ledger, mails: &[MailRow]) -> Result<Vec<Option<(Recipient, Topic)>>> {
    let ids = Sql::list(mails.iter().map(|mail| mail.about));
    let entries = mails.iter().filter_map(|mail| {
        Some(sql!(
            "(e.sale_no = {sale_no} AND e.entry_no = {entry_no})",
            sale_no = mail.sale_no?,
            entry_no = mail.entry_no?,
        ))
    });
    let query = sql!(
        "SELECT id, email, language, site, next_path, created_at_ms, \
                spent_by IS NOT NULL AS is_spent \
           FROM login_codes FORCE INDEX (PRIMARY) WHERE id IN ({ids}); \
         SELECT mail_id AS id, email, language, site, subscriber, reminded_for_ms \
           FROM reminders FORCE INDEX (by_mail) WHERE mail_id IN ({ids}); \
         SELECT e.id, t.email, t.language, t.site, p.state FROM entries e FORCE INDEX (PRIMARY) \
           STRAIGHT_JOIN places p FORCE INDEX (PRIMARY) \
             ON p.sale_no = e.sale_no AND p.entry_no = e.entry_no \
           STRAIGHT_JOIN contacts t FORCE INDEX (PRIMARY) ON t.buyer_key = e.buyer_key \
          WHERE {entries}; \
         SELECT o.id, t.email, t.language, t.site FROM orders o FORCE INDEX (by_id) \
           STRAIGHT_JOIN contacts t FORCE INDEX (PRIMARY) ON t.buyer_key = o.buyer_key \
          WHERE o.id IN ({ids}); \
         {orders}",
        ids,
        entries = Sql::joined(" OR ", entries),
        orders = orders::select(By::Id, sql!("o.id IN ({ids})", ids)),
    );
    let mut results = ledger.read(query).await?;
    let mut by_id = |topic: fn(Row<'_>) -> Result<Topic>| -> Result<HashMap<Tag, _>> {
        let rows = results.all(|row| Ok((row.bytes("id")?, (recipient(row)?, topic(row)?))))?;
        Ok(rows.into_iter().collect())
    };
    let mut codes = by_id(code)?;
    let mut reminders = by_id(reminder)?;
    let mut entries = by_id(|row| Ok(Topic::Entry(row.get("state")?)))?;
    let contacts = results.all(|row| Ok((row.bytes("id")?, recipient(row)?)))?;
    let contacts: HashMap<Tag, Recipient> = contacts.into_iter().collect();
    let orders = results.all(|row| Ok((row.bytes("id")?, orders::read(row)?)))?;
    let orders: HashMap<Tag, _> = orders.into_iter().collect();

    let of_order = |id: &Tag| {
        let order = orders.get(id)?;
        // Only an order that has been paid at Stripe has a payer.
        let payer = || {
            Some(Recipient {
                email: order.payer.as_ref()?.email.clone()?,
                language: None,
                site: None,
            })
        };
        let recipient = contacts.get(id).cloned().or_else(payer)?;
        Some((recipient, Topic::Order(order.clone().into())))
    };
    let topic = |mail: &MailRow| match mail.kind {
        MailKind::Code => codes.remove(&mail.about),
        MailKind::Reminder => reminders.remove(&mail.about),
        MailKind::Lost => entries.remove(&mail.about),
        _ => of_order(&mail.about),
    };
    Ok(mails.iter().map(topic).collect())
}

fn recipient(row: Row<'_>) -> Result<Recipient> {
    Ok(Recipient {
        email: row.get("email")?,
        // A newer origin may speak more languages.
        language: row.optional("language").unwrap_or_default(),
        site: row.optional("site")?,
    })
}

fn code(row: Row<'_>) -> Result<Topic> {
    Ok(Topic::Code {
        next: row.get("next_path")?,
        created_at: row.time("created_at_ms")?,
        is_spent: row.flag("is_spent")?,
    })
}

fn reminder(row: Row<'_>) -> Result<Topic> {
    Ok(Topic::Reminder {
        subscriber: row.bytes("subscriber")?,
        reminded_for: row.time("reminded_for_ms")?,
    })
}
