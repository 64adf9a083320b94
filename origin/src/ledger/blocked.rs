//! The buyers that a sale turns away.

use std::collections::BTreeSet;

use doorbuster_shared::blocked::BlockList;
use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::page::{self, BuyerPage, PageQuery};

use super::lock::Lock;
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{Ledger, buyers, sales};
use crate::error::Result;
use crate::model::{BuyerKey, Changed};
use crate::rules::{self, blocking::Blocking};

/// Those who are unblocked are listed for `forgetting`.
pub async fn change(
    ledger: &Ledger,
    id: &SaleId,
    buyers: &[BuyerId],
    request: Blocking,
) -> Result<Changed<()>> {
    let sale_no = sales::number_of(ledger, id).await?;
    let theirs = buyers::in_sale(sale_no, &buyers.iter().map(BuyerKey::of).collect());
    Lock::new(Side::Operator, sale_no)
        .reading(sql!(
            "SELECT COUNT(*) FROM blocked_buyers WHERE {theirs}",
            theirs
        ))
        .change(ledger, |stored, results, now| {
            let already_blocked = results.value()?;
            Ok(rules::blocking::change(
                stored,
                already_blocked,
                buyers,
                request,
                now,
            )?)
        })
        .await
}

/// Those of these who have an order or an entry, in any sale.
pub async fn known(ledger: &Ledger, buyers: &[BuyerId]) -> Result<BTreeSet<BuyerKey>> {
    let keys: BTreeSet<_> = buyers.iter().map(BuyerKey::of).collect();
    // A row in `buyers` is not enough: blocking makes one too.
    let query = sql!(
        "SELECT b.buyer_key FROM buyers b WHERE b.buyer_key IN ({keys}) AND ( \
            EXISTS (SELECT 1 FROM orders o WHERE o.buyer_key = b.buyer_key) OR \
            EXISTS (SELECT 1 FROM entries e WHERE e.buyer_key = b.buyer_key))",
        keys = Sql::list(&keys),
    );
    let known = ledger.read(query).await?.all(|row| row.key("buyer_key"))?;
    Ok(known.into_iter().collect())
}

/// In a fixed order that means nothing.
pub async fn list(ledger: &Ledger, id: &SaleId, page: &PageQuery) -> Result<BuyerPage> {
    list_matching(ledger, id, sql!("TRUE"), page).await
}

/// As [`list`], but only those who are among `buyers`.
pub async fn list_among(
    ledger: &Ledger,
    id: &SaleId,
    buyers: &[BuyerId],
    page: &PageQuery,
) -> Result<BuyerPage> {
    let keys = Sql::list(buyers.iter().map(BuyerKey::of));
    list_matching(ledger, id, sql!("k.buyer_key IN ({keys})", keys), page).await
}

async fn list_matching(
    ledger: &Ledger,
    id: &SaleId,
    matching: Sql,
    page: &PageQuery,
) -> Result<BuyerPage> {
    let after = page::parse_cursor::<BuyerKey>(page.cursor.as_deref())?;
    let after = after.map(|key| sql!("AND k.buyer_key > {key}", key));
    let sale_no = sales::number_of(ledger, id).await?;
    let query = sql!(
        "SELECT b.id FROM blocked_buyers k STRAIGHT_JOIN buyers b ON b.buyer_key = k.buyer_key \
          WHERE k.sale_no = {sale_no} AND {matching} {after} ORDER BY k.buyer_key LIMIT {limit}",
        sale_no,
        matching,
        after = after.unwrap_or_default(),
        limit = page.limit.get() + 1,
    );
    let mut buyers = ledger.read(query).await?.all(|row| row.get("id"))?;
    let cursor_of = |id: &BuyerId| BuyerKey::of(id).to_string();
    let next_cursor = page::cut(&mut buyers, page.limit, cursor_of);
    Ok(BuyerPage {
        buyers,
        next_cursor,
    })
}

/// The list as the edge keeps it.
pub async fn for_edge(ledger: &Ledger, sale_no: u32) -> Result<BlockList> {
    // The time first: keys that are newer than it are replaced once the snapshot moves on.
    let query = sql!(
        "SELECT blocked_at_ms FROM sales WHERE sale_no = {sale_no}; \
         SELECT LEFT(buyer_key, 8) AS prefix FROM blocked_buyers \
          WHERE sale_no = {sale_no} ORDER BY buyer_key",
        sale_no,
    );
    let mut results = ledger.read(query).await?;
    let as_of = results.first(|row| row.optional_time("blocked_at_ms"))?;
    Ok(BlockList {
        as_of: as_of.flatten(),
        keys: results.all(|row| row.bytes("prefix").map(u64::from_be_bytes))?,
    })
}
