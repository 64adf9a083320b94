//! Changing orders. Each change holds the sale's lock, so each unit moves once.

use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::problem::Problem;

use super::lock::Lock;
use super::orders::{self, By};
use super::sql::{Sql, now_ms, sql};
use super::turns::Side;
use super::{Ledger, history};
use crate::error::Result;
use crate::model::{Changed, OrderChange, OrderRow};
use crate::rules;

/// Holds expired in one transaction. Purchases get their turn at the lock between two.
const EXPIRY_BATCH: usize = 2_000;

/// With an `owner`, another buyer's order is not found.
pub async fn change(
    ledger: &Ledger,
    id: OrderId,
    owner: Option<&BuyerId>,
    request: &OrderChange,
) -> Result<Changed<OrderRow>> {
    // This read only finds the sale to lock. The order is read again under the lock.
    let found = orders::find(ledger, id, owner).await?;
    Lock::new(Side::Orders, found.sale_no)
        .reading(orders::select(By::Id, sql!("o.id = {id}", id)))
        .reading(history::select(
            found.sale_no,
            &Sql::list([found.buyer_key]),
        ))
        .change(ledger, |stored, results, now| {
            let row = results.first(orders::read)?;
            let row = row.ok_or_else(|| Problem::not_found("order"))?;
            let history = history::take(found.sale_no, results)?;
            Ok(rules::order::change(stored, row, &history, request, now)?)
        })
        .await
}

/// Those of the sales that have a hold whose time has run out.
pub async fn sales_with_lapsed_holds(ledger: &Ledger, sale_nos: &[u32]) -> Result<Vec<u32>> {
    let query = sql!(
        "SELECT sale_no FROM sales s WHERE sale_no IN ({sale_nos}) AND {now} >= \
           (SELECT pay_by_ms FROM orders o FORCE INDEX (by_deadline) \
             WHERE o.sale_no = s.sale_no AND o.state = 'held' \
             ORDER BY o.sale_no, o.state, o.pay_by_ms LIMIT 1)",
        sale_nos = Sql::list(sale_nos),
        now = now_ms(),
    );
    ledger.look_up(query).await?.all(|row| row.get("sale_no"))
}

/// Expires a batch of the sale's lapsed holds, and says how many.
pub async fn expire(ledger: &Ledger, sale_no: u32) -> Result<Changed<usize>> {
    let lapsed = sql!(
        "o.sale_no = {sale_no} AND o.state = 'held' AND o.pay_by_ms <= {now} \
         ORDER BY o.pay_by_ms LIMIT {limit}",
        sale_no,
        now = now_ms(),
        limit = EXPIRY_BATCH,
    );
    Lock::new(Side::Upkeep, sale_no)
        .reading(orders::select(By::Deadline, lapsed))
        .change(ledger, |stored, results, now| {
            let lapsed = results.all(orders::read)?;
            Ok(rules::order::expire(stored, lapsed, now)?)
        })
        .await
}
