//! Reads all of a sale for a recount, from one consistent snapshot.

use std::time::Duration;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::order_state::OrderState;

use super::charges::Trouble;
use super::failures::within;
use super::moment::{self, Moment};
use super::pool::Lease;
use super::rows::Row;
use super::sales;
use super::sql::sql;
use super::{Ledger, order_changes};
use crate::error::Result;
use crate::model::StoredSale;
use crate::rules::recount::{CountedEntries, CountedOrder, Recount};

const AUDIT_TIMEOUT: Duration = Duration::from_secs(300);
/// Few enough for one read's time.
const ORDERS_AT_ONCE: u64 = 20_000;
const ORDERS_NAMED: usize = 5;

/// What does not add up in the sale, in words. It takes no lock.
pub async fn recount(ledger: &Ledger, id: &SaleId) -> Result<Vec<String>> {
    let sale_no = sales::number_of(ledger, id).await?;
    within(AUDIT_TIMEOUT, recount_in_snapshot(ledger, sale_no)).await
}

async fn recount_in_snapshot(ledger: &Ledger, sale_no: u32) -> Result<Vec<String>> {
    let Moment {
        mut snapshot,
        stored,
        now,
    } = moment::begin(ledger, sale_no).await?;

    let mut recount = Recount::new(&stored, now);
    // `CONCAT` keeps MySQL from walking the index of all sales' buyers.
    let orders = sql!(
        "SELECT id, buyer_key, state, order_lines, \
                IF(state = 'held' AND {may_lapse}, pay_by_ms, NULL) AS lapses_at_ms \
           FROM orders o WHERE sale_no = {sale_no} ORDER BY CONCAT(buyer_key)",
        may_lapse = order_changes::may_lapse(),
        sale_no,
    );
    let add = |row: Row<'_>| read_order(row).map(|order| recount.add_order(order));
    snapshot.for_each(orders, add).await?;
    if stored.sale.entries > 0 {
        recount.add_entries(count_entries(&mut snapshot, sale_no).await?);
    }

    moment::end(snapshot).await?;
    Ok(recount.problems())
}

fn read_order(row: Row<'_>) -> Result<CountedOrder> {
    let state: OrderState = row.get("state")?;
    let lines = if state.is_live() {
        row.json("order_lines")?
    } else {
        Vec::new()
    };
    Ok(CountedOrder {
        id: row.order_id("id")?,
        buyer_key: row.optional_key("buyer_key")?,
        state,
        lapses_at: row.optional_time("lapses_at_ms")?,
        lines,
    })
}

async fn count_entries(snapshot: &mut Lease<'_>, sale_no: u32) -> Result<CountedEntries> {
    let counts = sql!(
        "SELECT COUNT(*) FROM entries WHERE sale_no = {sale_no}; \
         SELECT COUNT(*) FROM places WHERE sale_no = {sale_no} AND state = 'waiting'; \
         SELECT COUNT(*) FROM places p \
           JOIN entries e ON e.sale_no = p.sale_no AND e.entry_no = p.entry_no \
          WHERE p.sale_no = {sale_no} AND p.state = 'won' \
            AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.id = e.id)",
        sale_no,
    );
    let mut results = snapshot.run(counts).await?;
    Ok(CountedEntries {
        stored: results.value()?,
        waiting: results.value()?,
        won_without_order: results.value()?,
    })
}

/// The sale's orders with a payment id that another order has too, in this sale or in any other.
pub async fn reused_payments(ledger: &Ledger, stored: &StoredSale) -> Result<Trouble> {
    let mut reused = Trouble {
        count: 0,
        orders: Vec::new(),
    };
    for after in (0..stored.sale.order_count).step_by(ORDERS_AT_ONCE as usize) {
        // The inner query ends at the second row, however many orders share the id.
        let query = sql!(
            "SELECT DISTINCT (SELECT id FROM orders o \
                               WHERE o.sale_no = p.sale_no AND o.order_no = p.order_no) AS id \
               FROM payment_ids p FORCE INDEX (PRIMARY) \
              WHERE p.sale_no = {sale_no} AND p.order_no > {after} AND p.order_no <= {last} \
                AND (SELECT 1 FROM payment_ids q FORCE INDEX (by_payment_id) \
                      WHERE q.payment_id = p.payment_id LIMIT 1 OFFSET 1) IS NOT NULL",
            sale_no = stored.sale_no,
            after,
            last = after + ORDERS_AT_ONCE,
        );
        let ids = ledger.read(query).await?.all(|row| row.order_id("id"))?;
        reused.count += ids.len() as u64;
        reused.orders.extend(ids.into_iter().map(|id| (id, None)));
        reused.orders.truncate(ORDERS_NAMED);
    }
    Ok(reused)
}
