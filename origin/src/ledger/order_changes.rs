//! Changing orders. Each change holds the sale's lock, so each unit moves once.

use std::collections::HashMap;
use std::sync::Arc;

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::timestamp::Timestamp;

use super::failures::{TIMEOUT, retrying, within};
use super::lock::{self, Lock, Locked};
use super::orders::{self, By};
use super::shares::{self, Wanted};
use super::sql::{Sql, now_ms, sql};
use super::transaction::Transaction;
use super::turns::Side;
use super::{Ledger, apply, history};
use crate::error::Result;
use crate::model::{
    Changed, History, LimitKey, OrderAnswer, OrderChange, OrderRequest, OrderRow, Ruling,
    StoredSale,
};
use crate::rules;

/// Holds expired in one transaction. Purchases get their turn at the lock between two.
const EXPIRY_BATCH: usize = 2_000;

/// The number of each order's sale, which is the lock that a change to it needs. An order that does
/// not exist is left out.
pub async fn sales_of(
    ledger: &Ledger,
    ids: impl Iterator<Item = OrderId>,
) -> Result<HashMap<OrderId, u32>> {
    let query = sql!(
        "SELECT id, sale_no FROM orders FORCE INDEX (by_id) WHERE id IN ({ids})",
        ids = Sql::list(ids),
    );
    let mut results = ledger.look_up(query).await?;
    let found = results.all(|row| Ok((row.order_id("id")?, row.get("sale_no")?)))?;
    Ok(found.into_iter().collect())
}

/// Decides requests about one sale's orders in one transaction, with an answer for each.
///
/// It writes the orders, their payments, the items' counters, the sale's version and the events,
/// all or none. After an error the commit may have happened or not, and it is harmless to decide
/// the same requests again.
pub async fn change(
    ledger: &Ledger,
    sale_no: u32,
    requests: &[&OrderRequest],
) -> Result<Changed<Vec<OrderAnswer>>> {
    let named = sql!(
        "o.id IN ({ids}) AND o.sale_no + 0 = {sale_no}",
        ids = Sql::list(requests.iter().map(|request| request.id)),
        sale_no,
    );
    let select = orders::select(By::Id, named).then(select_payment_ids(requests));
    let attempt = || async {
        // Read.
        let Locked {
            mut transaction,
            stored,
            now,
            mut results,
        } = lock::begin(ledger, sale_no, &select).await?;
        let rows = results.all(orders::read)?;
        let used = results.all(|row| row.get("payment_id"))?;
        let mut history = read_history(&mut transaction, &stored, &rows, requests).await?;
        history.payment_ids.extend(used);

        // Decide, and write.
        let Ruling { change, value } = rules::order::change(stored, rows, history, requests, now)?;
        transaction.commit(apply::statements(&[&change])).await?;
        let stored = Arc::new(change.stored);
        Ok(Changed { value, stored })
    };
    let in_turn = ledger.turns.run(sale_no, Side::Orders, retrying(attempt));
    within(TIMEOUT, in_turn).await
}

/// Those of the requests' payment ids that an order has, in any sale. It can miss one that another
/// sale is committing at this moment, which only the audit then finds.
fn select_payment_ids(requests: &[&OrderRequest]) -> Sql {
    let ids = requests.iter().filter_map(|it| it.change.payment_id());
    sql!(
        "SELECT DISTINCT payment_id FROM payment_ids FORCE INDEX (by_payment_id) \
          WHERE payment_id IN ({ids})",
        ids = Sql::list(ids),
    )
}

/// As much as the requests' payments need. Most need nothing, and take no round trip.
async fn read_history(
    transaction: &mut Transaction<'_>,
    stored: &StoredSale,
    rows: &[OrderRow],
    requests: &[&OrderRequest],
) -> Result<History> {
    let late = rules::order::paid_late(rows, requests);
    let mut history = History::default();
    if !late.is_empty() {
        let buyers = Sql::list(late.iter().filter_map(|row| row.buyer_key));
        let query = history::select(stored.sale_no, &buyers);
        history = history::take(stored.sale_no, &mut transaction.run(query).await?)?;
    }
    let mut wanted = Wanted::default();
    wanted.ids.extend(late.iter().map(|row| row.id));
    for request in requests {
        if let OrderChange::Charge(news) = &request.change
            && let Some(paid) = news.paid()
        {
            wanted.keys.extend(LimitKey::of_payment(stored, paid));
        }
    }
    history.shares = shares::read(transaction, stored, &wanted).await?;
    Ok(history)
}

/// The condition that Stripe does not keep the order `o` from lapsing.
pub(super) fn may_lapse() -> Sql {
    sql!(
        "COALESCE((SELECT keeps_until_ms FROM charges c WHERE c.order_id = o.id), 0) <= {now}",
        now = now_ms(),
    )
}

/// When the next hold of each of the sales lapses. One that holds nothing is left out.
pub async fn next_deadlines(ledger: &Ledger, sale_nos: &[u32]) -> Result<HashMap<u32, Timestamp>> {
    let query = sql!(
        "SELECT sale_no, \
                (SELECT pay_by_ms FROM orders o FORCE INDEX (by_deadline) \
                  WHERE o.sale_no = s.sale_no AND o.state = 'held' AND {may_lapse} \
                  ORDER BY o.sale_no, o.state, o.pay_by_ms LIMIT 1) AS pay_by_ms \
           FROM sales s WHERE sale_no IN ({sale_nos})",
        may_lapse = may_lapse(),
        sale_nos = Sql::list(sale_nos),
    );
    let found = ledger.look_up(query).await?.all(|row| {
        let sale_no = row.get("sale_no")?;
        Ok(row.optional_time("pay_by_ms")?.map(|at| (sale_no, at)))
    })?;
    Ok(found.into_iter().flatten().collect())
}

/// Expires a batch of the sale's lapsed holds, and says how many.
pub async fn expire(ledger: &Ledger, sale_no: u32) -> Result<Changed<usize>> {
    let lapsed = sql!(
        "o.sale_no = {sale_no} AND o.state = 'held' AND o.pay_by_ms <= {now} AND {may_lapse} \
         ORDER BY o.pay_by_ms LIMIT {limit}",
        sale_no,
        now = now_ms(),
        may_lapse = may_lapse(),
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
