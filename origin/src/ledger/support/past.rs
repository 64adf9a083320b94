//! Reading what became of one buyer's orders, entries and mails.

use std::collections::HashMap;

use doorbuster_shared::ids::OrderId;
use serde::Deserialize;

use crate::error::Result;
use crate::ledger::rows::Row;
use crate::ledger::sql::sql;
use crate::ledger::{Ledger, outbox};
use crate::model::BuyerKey;
use crate::model::mail::MailKind;
use crate::model::support::{Block, EntryPast, MailPast, OrderPast, PastEvent};

/// Over all of one page's orders. An order has about five.
const EVENTS: usize = 2_000;

/// As much of an event's note as a sentence needs.
#[derive(Deserialize)]
struct NoteHeading {
    #[serde(rename = "type")]
    kind: String,
    newer_type: Option<String>,
    who: Option<String>,
}

pub async fn of_orders(ledger: &Ledger, ids: &[OrderId]) -> Result<HashMap<OrderId, OrderPast>> {
    let query = sql!(
        "SELECT id, refusal FROM orders FORCE INDEX (by_id) WHERE id IN ({ids}); \
         SELECT o.id, v.at_ms, v.note FROM orders o FORCE INDEX (by_id) \
           STRAIGHT_JOIN events v FORCE INDEX (by_order) \
             ON v.sale_no = o.sale_no AND v.order_no = o.order_no \
          WHERE o.id IN ({ids}) ORDER BY v.position DESC LIMIT {limit}",
        ids = Sql::list(ids),
        limit = EVENTS,
    );
    // Catching up writes, and the page is of use while the ledger only reads.
    if let Err(error) = outbox::catch_up(ledger).await {
        tracing::info!(%error, "a buyer's page may lack the latest events");
    }
    let mut results = ledger.read(query).await?;
    let mut pasts: HashMap<OrderId, OrderPast> = HashMap::new();
    results.all(|row| {
        let past = pasts.entry(row.order_id("id")?).or_default();
        // A newer origin may refuse with a code that this one does not know.
        past.refusal = row.optional_json("refusal").unwrap_or_default();
        Ok(())
    })?;
    results.all(|row| {
        if let Ok(note) = row.json::<NoteHeading>("note") {
            let past = pasts.entry(row.order_id("id")?).or_default();
            past.events.push(PastEvent {
                kind: note.newer_type.unwrap_or(note.kind),
                at: row.time("at_ms")?,
                who: note.who,
            });
        }
        Ok(())
    })?;
    Ok(pasts)
}

pub async fn of_entries(
    ledger: &Ledger,
    buyer: BuyerKey,
    ids: &[OrderId],
) -> Result<HashMap<OrderId, EntryPast>> {
    let query = sql!(
        "SELECT e.id, e.sale_no, COALESCE(p.won_draw, FALSE) AS won_draw, \
                p.state <=> 'waiting' AS was_left_waiting, \
                EXISTS (SELECT 1 FROM orders o FORCE INDEX (by_buyer) \
                         WHERE o.buyer_key = e.buyer_key AND o.sale_no = e.sale_no \
                           AND o.state <> 'rejected') AS has_orders \
           FROM entries e FORCE INDEX (by_buyer) \
           LEFT JOIN places p FORCE INDEX (PRIMARY) \
             ON p.sale_no = e.sale_no AND p.entry_no = e.entry_no \
          WHERE e.buyer_key = {buyer} AND e.id IN ({ids})",
        buyer,
        ids = Sql::list(ids),
    );
    let pasts = ledger.read(query).await?.all(|row| {
        let past = EntryPast {
            sale_no: row.get("sale_no")?,
            won_draw: row.flag("won_draw")?,
            was_left_waiting: row.flag("was_left_waiting")?,
            has_orders: row.flag("has_orders")?,
        };
        Ok((row.order_id("id")?, past))
    })?;
    Ok(pasts.into_iter().collect())
}

/// Those about these orders and entries, and the buyer's login codes and reminders. Newest first.
pub async fn mails(
    ledger: &Ledger,
    buyer: BuyerKey,
    ids: &[OrderId],
    limit: usize,
) -> Result<Vec<MailPast>> {
    let query = sql!(
        "SELECT id FROM login_codes FORCE INDEX (by_buyer) WHERE buyer_key = {buyer} AND is_mailed \
         UNION ALL \
         SELECT mail_id FROM reminders FORCE INDEX (by_buyer) \
          WHERE buyer_key = {buyer} AND mail_id IS NOT NULL",
        buyer,
    );
    let mut topics = ledger.read(query).await?.all(|row| row.bytes::<16>("id"))?;
    topics.extend(ids.iter().map(OrderId::as_bytes));
    let query = sql!(
        "SELECT m.mail_no, m.kind, m.state, m.created_at_ms, m.due_at_ms, m.attempts, m.last_error, \
                (SELECT id FROM sales s WHERE s.sale_no = m.sale_no) AS sale, \
                (SELECT id FROM orders o FORCE INDEX (by_id) WHERE o.id = m.about) AS order_id \
           FROM mails m FORCE INDEX (once) WHERE m.about IN ({topics}) AND m.kind IN ({kinds}) \
          ORDER BY m.mail_no DESC LIMIT {limit}",
        topics = Sql::list(topics),
        kinds = Sql::list(MailKind::ALL),
        limit,
    );
    ledger.read(query).await?.all(read_mail)
}

fn read_mail(row: Row<'_>) -> Result<MailPast> {
    Ok(MailPast {
        mail_no: row.get("mail_no")?,
        kind: row.get("kind")?,
        sale: row.optional("sale")?,
        order: row.optional_bytes("order_id")?.map(OrderId::from_bytes),
        state: row.get("state")?,
        created_at: row.time("created_at_ms")?,
        due_at: row.time("due_at_ms")?,
        attempts: row.get("attempts")?,
        last_error: row.optional("last_error")?,
    })
}

/// The newest sale first.
pub async fn blocks(ledger: &Ledger, buyer: BuyerKey, limit: usize) -> Result<Vec<Block>> {
    let query = sql!(
        "SELECT s.id, s.settled_at_ms IS NOT NULL AS has_settled \
           FROM blocked_buyers k FORCE INDEX (by_buyer) \
           STRAIGHT_JOIN sales s FORCE INDEX (PRIMARY) ON s.sale_no = k.sale_no \
          WHERE k.buyer_key = {buyer} ORDER BY k.sale_no DESC LIMIT {limit}",
        buyer,
        limit,
    );
    ledger.read(query).await?.all(|row| {
        Ok(Block {
            sale: row.get("id")?,
            has_settled: row.flag("has_settled")?,
        })
    })
}
