//! Reads all of a sale for its report, from one consistent snapshot and with no lock.

pub mod sketches;

use std::collections::HashMap;
use std::time::Duration;

use doorbuster_shared::ids::{SaleId, Sku};

use super::Ledger;
use super::failures::within;
use super::moment::{self, Moment};
use super::pool::Lease;
use super::rows::Row;
use super::sales;
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::Aftercare;
use crate::model::report::{ReportedOrder, ReportedRefund, SaleReport};
use crate::rules::report::{self, Outline, Tally};

const REPORT_TIMEOUT: Duration = Duration::from_secs(300);

pub async fn report(ledger: &Ledger, id: &SaleId) -> Result<SaleReport> {
    let sale_no = sales::number_of(ledger, id).await?;
    within(REPORT_TIMEOUT, report_in_snapshot(ledger, sale_no)).await
}

async fn report_in_snapshot(ledger: &Ledger, sale_no: u32) -> Result<SaleReport> {
    let Moment {
        mut snapshot,
        stored,
        now,
    } = moment::begin(ledger, sale_no).await?;

    let outline = read_outline(&mut snapshot, sale_no).await?;
    let mut tally = Tally::new(&stored, outline, now);
    let orders = select_orders(sale_no, has_charges(&mut snapshot, sale_no).await?);
    let add = |row: Row<'_>| read_order(row).map(|order| tally.add(&order));
    snapshot.for_each(orders, add).await?;

    moment::end(snapshot).await?;
    Ok(tally.finish())
}

async fn read_outline(snapshot: &mut Lease<'_>, sale_no: u32) -> Result<Outline> {
    let query = sql!(
        "SELECT COUNT(DISTINCT buyer_key) AS buyers, \
                MIN(created_at_ms) AS first_ms, MAX(created_at_ms) AS last_ms \
           FROM orders FORCE INDEX (PRIMARY) WHERE sale_no = {sale_no} AND state <> 'rejected'; \
         SELECT published_at_ms FROM sales WHERE sale_no = {sale_no}; \
         SELECT buyer_key FROM blocked_buyers WHERE sale_no = {sale_no}",
        sale_no,
    );
    let mut results = snapshot.run(query.then(sketches::select(sale_no))).await?;
    let totals = results.first(|row| {
        let first = row.optional_time("first_ms")?;
        Ok((row.get("buyers")?, first.zip(row.optional_time("last_ms")?)))
    })?;
    let (known_buyers, span) = totals.unwrap_or_default();
    let published_at = results.first(|row| row.optional_time("published_at_ms"))?;
    Ok(Outline {
        published_at: published_at.flatten(),
        span,
        known_buyers,
        blocked: results.all(|row| row.key("buyer_key"))?,
        sketches: sketches::take(&mut results)?,
        written_off: read_written_off(snapshot, sale_no).await?,
    })
}

/// Reads only the orders that have had a refund.
async fn read_written_off(snapshot: &mut Lease<'_>, sale_no: u32) -> Result<HashMap<Sku, u64>> {
    let query = sql!(
        "SELECT {columns}, NULL AS charge FROM orders o FORCE INDEX (by_deadline) {aftercare} \
          WHERE o.sale_no = {sale_no} AND o.state IN ('refunded', 'refund_due') \
         UNION ALL \
         SELECT STRAIGHT_JOIN {columns}, NULL AS charge FROM aftercare a \
           JOIN orders o ON o.sale_no = a.sale_no AND o.order_no = a.order_no \
          WHERE a.sale_no = {sale_no} AND {has_refunds} \
            AND o.state NOT IN ('refunded', 'refund_due')",
        columns = columns(),
        aftercare = join_aftercare(),
        has_refunds = has_refunds(),
        sale_no,
    );
    let mut units = HashMap::new();
    let add = |row: Row<'_>| {
        for line in report::written_off(&read_order(row)?) {
            *units.entry(line.sku.clone()).or_default() += line.quantity;
        }
        Ok(())
    };
    snapshot.for_each(query, add).await?;
    Ok(units)
}

async fn has_charges(snapshot: &mut Lease<'_>, sale_no: u32) -> Result<bool> {
    let query = sql!(
        "SELECT 1 FROM charges WHERE sale_no = {sale_no} LIMIT 1",
        sale_no
    );
    Ok(snapshot.run(query).await?.first(|_| Ok(()))?.is_some())
}

/// In commit order, which is the table's own, so MySQL sorts nothing. A sale that Stripe has had no
/// part in is spared a look-up for each order.
fn select_orders(sale_no: u32, has_charges: bool) -> Sql {
    let charge = if has_charges {
        sql!("(SELECT c.charge FROM charges c WHERE c.order_id = o.id)")
    } else {
        sql!("NULL")
    };
    sql!(
        "SELECT {columns}, {charge} AS charge FROM orders o FORCE INDEX (PRIMARY) {aftercare} \
          WHERE o.sale_no = {sale_no} AND o.state <> 'rejected' ORDER BY o.order_no",
        columns = columns(),
        charge,
        aftercare = join_aftercare(),
        sale_no,
    )
}

fn columns() -> Sql {
    sql!("o.buyer_key, o.state, o.reason, o.created_at_ms, o.pay_by_ms, o.order_lines, a.aftercare")
}

fn join_aftercare() -> Sql {
    sql!(
        "LEFT JOIN aftercare a \
           ON a.sale_no = o.sale_no AND a.order_no = o.order_no AND {has_refunds}",
        has_refunds = has_refunds(),
    )
}

/// The column `refunded` would miss the refunds of free units. Inside a JSON string the quotes
/// would be escaped, so no user's text matches.
fn has_refunds() -> Sql {
    sql!("INSTR(a.aftercare, {key}) > 0", key = r#""restock":"#)
}

fn read_order(row: Row<'_>) -> Result<ReportedOrder> {
    let aftercare: Aftercare = row.optional_json("aftercare")?.unwrap_or_default();
    let lines: Vec<_> = row.json("order_lines")?;
    Ok(ReportedOrder {
        buyer_key: row.optional_key("buyer_key")?,
        state: row.get("state")?,
        reason: row.optional("reason")?,
        created_at: row.time("created_at_ms")?,
        pay_by: row.optional_time("pay_by_ms")?,
        refunds: ReportedRefund::all_of(&aftercare, &lines),
        lines,
        charge: row.optional_json("charge")?,
    })
}
