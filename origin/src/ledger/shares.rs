//! Reading who shares a limit key, in a sale that has a `limit_by`.

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::order::OrderLine;
use doorbuster_shared::order_state::OrderState;

use super::Ledger;
use super::rows::Results;
use super::sql::{Sql, sql};
use super::transaction::Transaction;
use crate::error::Result;
use crate::model::{Digest, LimitKey, Purchase, Shares, StoredSale};

/// What a batch is about to decide.
#[derive(Default)]
pub(super) struct Wanted {
    /// Those that it brings.
    pub keys: Vec<LimitKey>,
    /// The orders and entries whose keys the ledger has.
    pub ids: Vec<OrderId>,
}

impl Wanted {
    pub fn by_buyers<'a>(
        stored: &StoredSale,
        purchases: impl IntoIterator<Item = &'a Purchase>,
    ) -> Self {
        let of_buyer = |it: &Purchase| LimitKey::of_buyer(stored, &it.buyer);
        Self {
            keys: purchases.into_iter().flat_map(of_buyer).collect(),
            ids: Vec::new(),
        }
    }
}

/// Takes a round trip only if the sale has a `limit_by`, and something is wanted.
pub(super) async fn read(
    transaction: &mut Transaction<'_>,
    stored: &StoredSale,
    wanted: &Wanted,
) -> Result<Shares> {
    match select(stored, wanted) {
        Some(query) => take(&mut transaction.run(query).await?),
        None => Ok(Shares::default()),
    }
}

/// For [`take`]. `None` if there is nothing to read.
pub(super) fn select(stored: &StoredSale, Wanted { keys, ids }: &Wanted) -> Option<Sql> {
    if stored.sale.terms.limit_by.is_empty() || (keys.is_empty() && ids.is_empty()) {
        return None;
    }
    let columns = sql!("k.id, k.kind, k.digest, o.state, o.order_lines");
    let with_order = sql!("LEFT JOIN orders o FORCE INDEX (by_id) ON o.id = k.id");
    Some(sql!(
        "SELECT {columns} FROM limit_keys k FORCE INDEX (by_digest) {with_order} \
          WHERE k.sale_no = {sale_no} AND k.digest IN ({digests}) \
         UNION ALL \
         SELECT {columns} FROM limit_keys own FORCE INDEX (PRIMARY) \
           STRAIGHT_JOIN limit_keys k FORCE INDEX (by_digest) \
             ON k.sale_no = own.sale_no AND k.digest = own.digest {with_order} \
          WHERE own.id IN ({ids})",
        columns,
        with_order,
        sale_no = stored.sale_no,
        digests = Sql::list(keys.iter().filter_map(|key| key.digest)),
        ids = Sql::list(ids),
    ))
}

/// There are none if no result is left, since [`select`] gave no query. A kind of key that only a
/// newer origin knows is left out.
pub(super) fn take(results: &mut Results) -> Result<Shares> {
    let mut shares = Shares::default();
    if results.is_empty() {
        return Ok(shares);
    }
    results.all(|row| {
        let id = row.order_id("id")?;
        if let Ok(by) = row.get("kind") {
            let digest = Some(Digest(row.bytes("digest")?));
            shares.add(id, LimitKey { by, digest });
        }
        let state: Option<OrderState> = row.optional("state")?;
        if state.is_some_and(OrderState::is_live) {
            shares.set_live(id, &row.json::<Vec<OrderLine>>("order_lines")?);
        }
        Ok(())
    })?;
    Ok(shares)
}

/// For each kind of key, how many of the sale's orders and entries had no value.
pub async fn count_unchecked(ledger: &Ledger, sale_no: u32) -> Result<Vec<(String, u64)>> {
    let query = sql!(
        "SELECT kind, COUNT(*) AS count FROM limit_keys FORCE INDEX (by_digest) \
          WHERE sale_no = {sale_no} AND digest IS NULL GROUP BY kind ORDER BY kind",
        sale_no,
    );
    let mut results = ledger.read(query).await?;
    results.all(|row| Ok((row.get("kind")?, row.get("count")?)))
}
