//! Support's searches. Each goes by an index that it names, and reads a bounded number of rows or
//! those of a few buyers.

pub mod past;

use std::collections::HashMap;

use doorbuster_shared::email::Email;
use doorbuster_shared::ids::{BuyerId, OrderId};

use super::Ledger;
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::BuyerKey;
use crate::model::support::{Clues, FoundBuyer};

/// The orders that the clues lead to, and those of these buyers: the `limit` newest.
pub async fn orders(
    ledger: &Ledger,
    clues: &Clues,
    buyers: &[BuyerKey],
    limit: usize,
) -> Result<Vec<OrderId>> {
    let spellings = Sql::list(&clues.spellings);
    let mut queries = vec![
        sql!(
            "SELECT id FROM orders FORCE INDEX (by_id) WHERE id IN ({id})",
            id = clues.order_id
        ),
        sql!(
            "SELECT id FROM orders FORCE INDEX (by_id_tail) WHERE id_tail IN ({tail}) LIMIT {limit}",
            tail = clues.id_tail.as_ref().map(|tail| &tail[..]),
            limit,
        ),
        sql!(
            "SELECT id FROM orders FORCE INDEX (by_buyer) WHERE buyer_key IN ({keys}) \
              ORDER BY id DESC LIMIT {limit}",
            keys = Sql::list(buyers),
            limit,
        ),
        // A payment that Stripe only authorised is among no order's payments.
        sql!(
            "SELECT order_id AS id FROM charges FORCE INDEX (by_payment) \
              WHERE payment_id IN ({spellings}) UNION \
             SELECT order_id FROM charges FORCE INDEX (by_session) \
              WHERE session_id IN ({spellings})",
            spellings,
        ),
    ];
    for spelling in &clues.spellings {
        queries.push(labelled("payment_ids", "payment_id", spelling, limit));
        queries.push(labelled("aftercare", "reference", spelling, limit));
    }
    let mut results = ledger.read(Sql::joined(";", queries)).await?;
    let mut ids = Vec::new();
    while !results.is_empty() {
        ids.extend(results.all(|row| row.order_id("id"))?);
    }
    ids.sort_unstable_by(|a, b| b.cmp(a));
    ids.dedup();
    ids.truncate(limit);
    Ok(ids)
}

/// A shop may give every order the same label, such as `cash`. With one value to a query, the
/// index is in the order wanted, and the read stops at the limit.
fn labelled(table: &'static str, column: &'static str, value: &str, limit: usize) -> Sql {
    sql!(
        "SELECT o.id FROM {table} l FORCE INDEX (by_{column}) \
           STRAIGHT_JOIN orders o FORCE INDEX (PRIMARY) \
             ON o.sale_no = l.sale_no AND o.order_no = l.order_no \
          WHERE l.{column} = {value} ORDER BY l.sale_no DESC, l.order_no DESC LIMIT {limit}",
        table = Sql::name(table),
        column = Sql::name(column),
        value,
        limit,
    )
}

/// Those of these of whom anything is known, if only a block, a login code or a reminder. They
/// keep their order.
pub async fn buyers(ledger: &Ledger, ids: &[BuyerId]) -> Result<Vec<FoundBuyer>> {
    let query = sql!(
        "SELECT k.buyer_key, \
                (SELECT name FROM buyers b WHERE b.buyer_key = k.buyer_key) AS name, \
                COALESCE( \
                  (SELECT email FROM contacts t WHERE t.buyer_key = k.buyer_key), \
                  (SELECT email FROM reminders r FORCE INDEX (by_buyer) \
                    WHERE r.buyer_key = k.buyer_key ORDER BY r.sale_no DESC LIMIT 1)) AS email, \
                COALESCE( \
                  (SELECT c.payer_email FROM orders o FORCE INDEX (by_buyer) \
                     STRAIGHT_JOIN charges c FORCE INDEX (PRIMARY) ON c.order_id = o.id \
                    WHERE o.buyer_key = k.buyer_key AND c.payer_email IS NOT NULL \
                    ORDER BY o.id DESC LIMIT 1), \
                  (SELECT email FROM login_codes l FORCE INDEX (by_buyer) \
                    WHERE l.buyer_key = k.buyer_key LIMIT 1)) AS typed_email, \
                EXISTS (SELECT 1 FROM orders o FORCE INDEX (by_buyer) \
                         WHERE o.buyer_key = k.buyer_key) OR \
                EXISTS (SELECT 1 FROM entries e FORCE INDEX (by_buyer) \
                         WHERE e.buyer_key = k.buyer_key) AS has_taken_part \
           FROM (SELECT buyer_key FROM buyers FORCE INDEX (PRIMARY) \
                  WHERE buyer_key IN ({keys}) UNION \
                 SELECT buyer_key FROM login_codes FORCE INDEX (by_buyer) \
                  WHERE buyer_key IN ({keys}) UNION \
                 SELECT buyer_key FROM reminders FORCE INDEX (by_buyer) \
                  WHERE buyer_key IN ({keys})) k",
        keys = Sql::list(ids.iter().map(BuyerKey::of)),
    );
    let id_of: HashMap<_, _> = ids.iter().map(|id| (BuyerKey::of(id), id)).collect();
    let found = ledger.read(query).await?.all(|row| {
        let email: Option<Email> = row.optional("email")?;
        let typed: Option<Email> = row.optional("typed_email")?;
        let name = row.optional("name")?;
        let has_taken_part = row.flag("has_taken_part")?;
        Ok(id_of.get(&row.key("buyer_key")?).map(|&id| FoundBuyer {
            id: id.clone(),
            name,
            email_unverified: email.is_none() && typed.is_some(),
            email: email.or(typed),
            has_taken_part,
        }))
    })?;
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    found.sort_by_key(|buyer| ids.iter().position(|id| *id == buyer.id));
    Ok(found)
}
