//! Reads all of a sale for a recount, from one consistent snapshot.

use std::time::Duration;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::order_state::OrderState;

use super::failures::within;
use super::pool::Lease;
use super::rows::Row;
use super::sales::{self, Locking};
use super::sql::sql;
use super::{Ledger, order_changes};
use crate::error::Result;
use crate::rules::recount::{CountedEntries, CountedOrder, Recount};

const AUDIT_TIMEOUT: Duration = Duration::from_secs(300);

/// What does not add up in the sale, in words. It takes no lock.
pub async fn recount(ledger: &Ledger, id: &SaleId) -> Result<Vec<String>> {
    let sale_no = sales::number_of(ledger, id).await?;
    within(AUDIT_TIMEOUT, recount_in_snapshot(ledger, sale_no)).await
}

async fn recount_in_snapshot(ledger: &Ledger, sale_no: u32) -> Result<Vec<String>> {
    let mut snapshot = ledger.lists.acquire().await?;
    let begin =
        sql!("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY");
    snapshot.run(begin).await?;
    let query = sales::select(&[sale_no], Locking::None);
    let mut results = snapshot.run(query).await?;
    let found = sales::take(ledger, &mut results, |query| snapshot.run(query)).await?;
    let (stored, now) = found.only()?;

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

    snapshot.run(sql!("COMMIT")).await?;
    snapshot.release();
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
