//! Deleting the buyers whom no sale refers to any more.
//!
//! Any sale may need a buyer's row at any moment, and keeps its own lock while it waits for it. So
//! the transaction that drops the references only lists the buyers. They are deleted after it, a
//! few at a time.

use super::Ledger;
use super::buyers::REFERRERS;
use super::failures::{TIMEOUT, retrying, within};
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::BuyerKey;

const BUYERS_AT_ONCE: usize = 500;

/// Lists the buyers of the rows of `table` that are `matching`. It must come before those rows are
/// deleted.
pub(super) fn list_buyers_of(table: &'static str, matching: &Sql) -> Sql {
    sql!(
        "REPLACE INTO buyers_to_forget (sale_no, buyer_key) \
         SELECT sale_no, buyer_key FROM {table} \
          WHERE {matching} AND buyer_key IS NOT NULL ORDER BY buyer_key",
        table = Sql::name(table),
        matching,
    )
}

/// Finishes the lists that a failure or a crash has left.
pub async fn forget_leftovers(ledger: &Ledger) -> Result<()> {
    let query = sql!("SELECT DISTINCT sale_no FROM buyers_to_forget");
    let sale_nos = ledger.read(query).await?.all(|row| row.get("sale_no"))?;
    for sale_no in sale_nos {
        forget_listed(ledger, sale_no).await?;
    }
    Ok(())
}

/// Works through one sale's list. After an error, the rest stays listed.
pub async fn forget_listed(ledger: &Ledger, sale_no: u32) -> Result<()> {
    // Without this, each read would pass all the deleted rows that MySQL has yet to purge.
    let mut after_last = Sql::default();
    loop {
        let query = sql!(
            "SELECT buyer_key FROM buyers_to_forget WHERE sale_no = {sale_no} {after_last} \
              ORDER BY buyer_key LIMIT {limit}",
            sale_no,
            after_last,
            limit = BUYERS_AT_ONCE,
        );
        let keys = ledger.read(query).await?.all(|row| row.key("buyer_key"))?;
        let Some(last) = keys.last() else {
            return Ok(());
        };
        within(
            TIMEOUT,
            retrying(|| forget_if_unused(ledger, sale_no, &keys)),
        )
        .await?;
        after_last = sql!("AND buyer_key > {last}", last);
    }
}

/// Whatever refers to a buyer writes their row, so once the rows are locked, a purchase in another
/// sale is either seen or waits. The look is a plain read: inside a `DELETE`, it would wait for
/// other sales' orders.
async fn forget_if_unused(ledger: &Ledger, sale_no: u32, keys: &[BuyerKey]) -> Result<()> {
    let unused = REFERRERS.map(|referrer| {
        sql!(
            "NOT EXISTS (SELECT 1 FROM {table} other WHERE other.buyer_key = b.buyer_key)",
            table = Sql::name(referrer.table),
        )
    });
    let first = sql!(
        "DELETE FROM buyers_to_forget WHERE sale_no = {sale_no} AND buyer_key IN ({keys}); \
         SELECT COUNT(*) FROM buyers FORCE INDEX (PRIMARY) WHERE buyer_key IN ({keys}) FOR UPDATE; \
         SELECT b.buyer_key FROM buyers b WHERE b.buyer_key IN ({keys}) AND {unused}",
        sale_no,
        keys = Sql::list(keys),
        unused = Sql::joined(" AND ", unused),
    );
    let (transaction, mut results) = ledger.begin(first).await?;
    results.skip()?;
    results.skip()?;
    let keys = Sql::list(results.all(|row| row.key("buyer_key"))?);
    let delete = sql!(
        "DELETE FROM buyers WHERE buyer_key IN ({keys}); \
         DELETE FROM contacts WHERE buyer_key IN ({keys})",
        keys,
    );
    transaction.commit([delete]).await
}
