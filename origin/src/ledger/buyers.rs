//! What refers to a buyer, and erasing one.

use std::collections::BTreeSet;

use doorbuster_shared::email::Email;
use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::problem::Problem;

use super::failures::{TIMEOUT, retrying, within};
use super::rows::Results;
use super::sql::{Sql, sql};
use super::turns::{NO_SALE, Side};
use super::{Ledger, mail};
use crate::error::Result;
use crate::model::BuyerKey;

/// A table that refers to buyers.
pub(super) struct Referrer {
    pub table: &'static str,
    /// What a row in it says of its buyer.
    relation: &'static str,
}

pub(super) const REFERRERS: [Referrer; 3] = [
    Referrer {
        table: "orders",
        relation: "has an order",
    },
    Referrer {
        table: "entries",
        relation: "has an entry",
    },
    Referrer {
        table: "blocked_buyers",
        relation: "is blocked",
    },
];

/// The condition that matches these buyers' rows in one sale.
pub(super) fn in_sale(sale_no: u32, keys: &BTreeSet<BuyerKey>) -> Sql {
    sql!(
        "sale_no = {sale_no} AND buyer_key IN ({keys})",
        sale_no,
        keys = Sql::list(keys)
    )
}

/// Those who last signed in with one of these addresses and have had an order or an entry, and
/// those who typed one on Stripe's page when they paid.
pub async fn with_emails(ledger: &Ledger, emails: &[Email]) -> Result<Vec<(Email, BuyerId)>> {
    let query = sql!(
        "SELECT t.email, b.id FROM contacts t FORCE INDEX (by_email) \
           STRAIGHT_JOIN buyers b ON b.buyer_key = t.buyer_key WHERE t.email IN ({emails}) \
         UNION \
         SELECT c.payer_email, b.id FROM charges c FORCE INDEX (by_payer_email) \
           STRAIGHT_JOIN orders o FORCE INDEX (by_id) ON o.id = c.order_id \
           STRAIGHT_JOIN buyers b ON b.buyer_key = o.buyer_key WHERE c.payer_email IN ({emails})",
        emails = Sql::list(emails),
    );
    let mut results = ledger.read(query).await?;
    results.all(|row| Ok((row.get("email")?, row.get("id")?)))
}

/// Removes the id, the name, the e-mail, the addresses to ship to, and the buyer's reminders, login
/// codes and mails. The key and the limit keys go too, since a guess would lead to them.
///
/// It refuses, and changes nothing, while a sale that has not settled refers to the buyer.
pub async fn erase(ledger: &Ledger, buyer: &BuyerId) -> Result<()> {
    let attempts = retrying(|| try_to_erase(ledger, BuyerKey::of(buyer)));
    within(TIMEOUT, ledger.turns.run(NO_SALE, Side::Erasing, attempts)).await
}

async fn try_to_erase(ledger: &Ledger, key: BuyerKey) -> Result<()> {
    let sale_nos = take_settled_sales(&mut ledger.read(select_sales_of(key)).await?)?;
    // Whatever refers to a buyer writes their row first, so nothing can slip in after the second
    // look.
    let lock = sql!(
        "SELECT 1 FROM sales FORCE INDEX (PRIMARY) \
          WHERE sale_no IN ({sale_nos}) ORDER BY sale_no FOR UPDATE; \
         DELETE FROM buyers WHERE buyer_key = {key}",
        sale_nos,
        key,
    );
    let (mut transaction, mut results) = ledger.begin(lock.then(select_sales_of(key))).await?;
    results.skip()?;
    results.skip()?;
    let sale_nos = take_settled_sales(&mut results)?;

    let theirs = sql!(
        "buyer_key = {key} AND sale_no + 0 IN ({sale_nos})",
        key,
        sale_nos
    );
    let select_ids = sql!(
        "SELECT id FROM orders FORCE INDEX (by_buyer) WHERE {theirs} UNION \
         SELECT id FROM entries FORCE INDEX (by_buyer) WHERE {theirs}",
        theirs,
    );
    let ids = transaction
        .run(select_ids)
        .await?
        .all(|row| row.order_id("id"))?;
    let remove_mail = mail::erasure::of_buyer(&mut transaction, key, &ids).await?;
    let remove = sql!(
        "DELETE FROM contacts WHERE buyer_key = {key}; \
         UPDATE charges FORCE INDEX (PRIMARY) SET payer = NULL WHERE order_id IN ({ids}); \
         DELETE FROM limit_keys WHERE id IN ({ids}) AND digest IS NOT NULL",
        key,
        ids = Sql::list(ids),
    );
    let unlink = sql!(
        "UPDATE orders FORCE INDEX (by_buyer) SET buyer_key = NULL WHERE {theirs}; \
         UPDATE entries FORCE INDEX (by_buyer) SET buyer_key = NULL WHERE {theirs}; \
         UPDATE (SELECT sale_no FROM blocked_buyers WHERE {theirs}) k \
                STRAIGHT_JOIN sales s FORCE INDEX (PRIMARY) ON s.sale_no = k.sale_no \
            SET s.blocked_count = s.blocked_count - 1; \
         DELETE FROM blocked_buyers WHERE {theirs}",
        theirs,
    );
    transaction.commit([remove_mail, remove, unlink]).await
}

/// For [`take_settled_sales`].
fn select_sales_of(key: BuyerKey) -> Sql {
    let queries = REFERRERS.map(|referrer| {
        sql!(
            "SELECT DISTINCT s.sale_no, s.id, s.settled_at_ms IS NOT NULL AS has_settled \
               FROM {table} r JOIN sales s ON s.sale_no = r.sale_no WHERE r.buyer_key = {key}",
            table = Sql::name(referrer.table),
            key,
        )
    });
    Sql::joined(";", queries)
}

/// The numbers of the sales that refer to a buyer, as a list. It refuses if one of them has not
/// settled.
fn take_settled_sales(results: &mut Results) -> Result<Sql> {
    let mut sale_nos: Vec<u32> = Vec::new();
    for Referrer { relation, .. } in REFERRERS {
        sale_nos.extend(results.all(|row| {
            if row.flag("has_settled")? {
                return row.get::<u32>("sale_no");
            }
            let sale: SaleId = row.get("id")?;
            let detail = format!("the buyer {relation} in {sale}, which has not settled");
            Err(Problem::wrong_state(detail).into())
        })?);
    }
    Ok(Sql::list(sale_nos))
}
