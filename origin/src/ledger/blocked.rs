//! The buyers that a sale turns away.

use std::collections::BTreeSet;

use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::page::{self, BuyerPage, PageQuery};
use doorbuster_shared::{blocked::BlockList, limits, problem::Problem};

use super::buyers::NewBuyers;
use super::lock::{self, Changed};
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{BuyerKey, Ledger, forgetting};
use crate::error::Result;

impl Ledger {
    /// Blocks these buyers, or unblocks them. Their orders stay as they are.
    ///
    /// Those who are unblocked are listed for [`Self::forget_buyers`].
    pub async fn set_blocked(
        &self,
        id: &SaleId,
        buyers: &[BuyerId],
        is_blocked: bool,
    ) -> Result<Changed<()>> {
        let sale_no = self.sale_no(id).await?;
        let keys: BTreeSet<_> = buyers.iter().map(BuyerKey::of).collect();
        let matching = sql!(
            "sale_no = {} AND buyer_key IN ({})",
            sale_no,
            Sql::list(&keys)
        );
        let these = sql!("FROM blocked_buyers WHERE {}", matching);
        self.change(
            Side::Operator,
            sale_no,
            sql!("SELECT COUNT(*) {}", these),
            |locked, results| {
                let before = locked.stored.sale.blocked_count;
                let count = before.saturating_sub(results.value()?)
                    + if is_blocked { keys.len() as u64 } else { 0 };
                if count == before {
                    return Ok(());
                }
                if count > limits::BLOCKED {
                    let detail = format!(
                        "a sale can block {} buyers, and this one blocks {before}",
                        limits::BLOCKED
                    );
                    return Err(Problem::wrong_state(detail).into());
                }
                if !is_blocked {
                    locked.write(forgetting::list_buyers_of(
                        &sql!("blocked_buyers"),
                        &matching,
                    ));
                }
                locked.write(sql!("DELETE {}", these));
                if is_blocked {
                    let mut new_buyers = NewBuyers::default();
                    buyers
                        .iter()
                        .for_each(|id| new_buyers.add(BuyerKey::of(id), id, None));
                    let rows: Vec<_> = keys
                        .iter()
                        .map(|key| sql!("({},{})", sale_no, key))
                        .collect();
                    locked.write_all(new_buyers.inserts());
                    locked.write_all(lock::inserts(
                        sql!("INSERT INTO blocked_buyers (sale_no, buyer_key)"),
                        &rows,
                        Sql::default(),
                    ));
                }
                // Edges tell one list from the next by this time, so no two may share it.
                let changed_at = locked
                    .now
                    .max(locked.stored.blocked_at.unwrap_or_default().plus_ms(1));
                locked.stored.blocked_at = Some(changed_at).filter(|_| count > 0);
                locked.stored.sale.blocked_count = count;
                locked.write(sql!(
                    "UPDATE sales SET blocked_count = {}, blocked_at_ms = {} WHERE sale_no = {}",
                    count,
                    locked.stored.blocked_at,
                    sale_no
                ));
                Ok(())
            },
        )
        .await
    }

    /// In a fixed order that means nothing.
    pub async fn blocked_buyers(&self, id: &SaleId, query: &PageQuery) -> Result<BuyerPage> {
        let after = page::parse_cursor::<BuyerKey>(query.cursor.as_deref())?;
        let select = sql!(
            "SELECT b.id FROM blocked_buyers k STRAIGHT_JOIN buyers b ON b.buyer_key = k.buyer_key \
              WHERE k.sale_no = {} {} ORDER BY k.buyer_key LIMIT {}",
            self.sale_no(id).await?,
            after
                .map(|key| sql!("AND k.buyer_key > {}", key))
                .unwrap_or_default(),
            query.limit.get() + 1
        );
        let mut buyers = self.read(select).await?.all(|row| row.get())?;
        let next_cursor = page::cut(&mut buyers, query.limit, |id| {
            const_hex::encode(BuyerKey::of(id).0)
        });
        Ok(BuyerPage {
            buyers,
            next_cursor,
        })
    }

    pub async fn block_list(&self, sale_no: u32) -> Result<BlockList> {
        // The time first: keys that are newer than it are replaced once the snapshot moves on.
        let select = sql!(
            "SELECT blocked_at_ms FROM sales WHERE sale_no = {0}; \
             SELECT LEFT(buyer_key, 8) FROM blocked_buyers WHERE sale_no = {0} ORDER BY buyer_key",
            sale_no
        );
        let mut results = self.read(select).await?;
        let as_of = results.first(|row| row.optional_time())?.flatten();
        Ok(BlockList {
            as_of,
            keys: results.all(|row| row.bytes().map(u64::from_be_bytes))?,
        })
    }
}
