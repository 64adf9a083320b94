//! Deleting the buyers whom no sale refers to any more.
//!
//! Any sale may need a buyer's row at any moment, and keeps its own lock while it waits for it. So
//! the transaction that drops the references only lists the buyers. They are deleted after it, a
//! few at a time.

use super::buyers::referrers;
use super::sql::{Sql, sql};
use super::{BuyerKey, Ledger, TIMEOUT, retrying, within};
use crate::error::Result;

const BUYERS_AT_ONCE: usize = 500;

/// Lists the buyers of the rows of `table` that are `matching`. It must come before those rows are
/// deleted.
pub(super) fn list_buyers_of(table: &Sql, matching: &Sql) -> Sql {
    sql!(
        "REPLACE INTO buyers_to_forget (sale_no, buyer_key) \
         SELECT sale_no, buyer_key FROM {} WHERE {} AND buyer_key IS NOT NULL ORDER BY buyer_key",
        table,
        matching
    )
}

impl Ledger {
    /// Works through one sale's list. The change that wrote the list stands whatever happens here,
    /// so a failure is only logged, and the rest is left to [`Self::forget_leftover_buyers`].
    pub async fn forget_buyers(&self, sale_no: u32) {
        if let Err(error) = self.forget_listed(sale_no).await {
            tracing::warn!(sale_no, %error, "some buyers will be forgotten later");
        }
    }

    /// Finishes the lists that a failure or a crash has left.
    pub async fn forget_leftover_buyers(&self) -> Result<()> {
        let sale_nos = self
            .read(sql!("SELECT DISTINCT sale_no FROM buyers_to_forget"))
            .await?
            .all(|row| row.get())?;
        for sale_no in sale_nos {
            self.forget_listed(sale_no).await?;
        }
        Ok(())
    }

    async fn forget_listed(&self, sale_no: u32) -> Result<()> {
        // Without this, each read would pass all the deleted rows that MySQL has yet to purge.
        let mut after_last = Sql::default();
        loop {
            let select = sql!(
                "SELECT buyer_key FROM buyers_to_forget WHERE sale_no = {} {} ORDER BY buyer_key LIMIT {}",
                sale_no,
                after_last,
                BUYERS_AT_ONCE
            );
            let keys = self
                .read(select)
                .await?
                .all(|row| row.bytes().map(BuyerKey))?;
            let Some(last) = keys.last() else {
                return Ok(());
            };
            within(TIMEOUT, retrying(|| self.forget_if_unused(sale_no, &keys))).await?;
            after_last = sql!("AND buyer_key > {}", last);
        }
    }

    /// Whatever refers to a buyer writes their row, so once the rows are locked, a purchase in
    /// another sale is either seen or waits. The look is a plain read: inside a `DELETE`, it would
    /// wait for other sales' orders.
    async fn forget_if_unused(&self, sale_no: u32, keys: &[BuyerKey]) -> Result<()> {
        let unused = referrers().map(|(table, _)| {
            sql!(
                "NOT EXISTS (SELECT 1 FROM {} other WHERE other.buyer_key = b.buyer_key)",
                table
            )
        });
        let first = sql!(
            "DELETE FROM buyers_to_forget WHERE sale_no = {0} AND buyer_key IN ({1}); \
             SELECT COUNT(*) FROM buyers FORCE INDEX (PRIMARY) WHERE buyer_key IN ({1}) FOR UPDATE; \
             SELECT b.buyer_key FROM buyers b WHERE b.buyer_key IN ({1}) AND {2}",
            sale_no,
            Sql::list(keys),
            Sql::joined(" AND ", unused)
        );
        let (transaction, mut results) = self.begin(first).await?;
        results.skip()?;
        results.skip()?;
        let unused_keys = results.all(|row| row.bytes().map(BuyerKey))?;
        transaction
            .commit([sql!(
                "DELETE FROM buyers WHERE buyer_key IN ({})",
                Sql::list(unused_keys)
            )])
            .await
    }
}
