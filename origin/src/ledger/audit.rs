//! Recounts a sale's orders against its counters and limits, from one consistent snapshot.

use std::collections::HashMap;
use std::time::Duration;

use doorbuster_shared::ids::{OrderId, SaleId, Sku};
use doorbuster_shared::{order::OrderLine, order_state::OrderState};

use super::sales::{self, Locking};
use super::sql::{Columns, Results, Sql, sql};
use super::{Ledger, StoredSale, within};
use crate::error::Result;

const AUDIT_TIMEOUT: Duration = Duration::from_secs(300);
const MAX_PROBLEMS: usize = 100;
/// A hold this far past its time means that expiry is not running.
const OVERDUE_MS: i64 = 60_000;

#[derive(Default)]
struct Recount {
    problems: Vec<String>,
    orders: u64,
    overdue: u64,
    held: HashMap<Sku, u64>,
    sold: HashMap<Sku, u64>,
    /// Rows come sorted by buyer, so only one buyer's units are in memory.
    buyer: Option<[u8; 16]>,
    buyers_units: HashMap<Sku, u64>,
}

impl Recount {
    fn report(&mut self, problem: String) {
        if self.problems.len() < MAX_PROBLEMS {
            self.problems.push(problem);
        }
    }

    fn add_live(
        &mut self,
        stored: &StoredSale,
        id: OrderId,
        buyer: Option<[u8; 16]>,
        state: OrderState,
        lines: Vec<OrderLine>,
    ) {
        if buyer != self.buyer || buyer.is_none() {
            self.buyer = buyer;
            self.buyers_units.clear();
        }
        for OrderLine { sku, quantity, .. } in lines {
            let counter = if state.is_sold() {
                &mut self.sold
            } else {
                &mut self.held
            };
            *counter.entry(sku.clone()).or_default() += u64::from(quantity.get());
            let owned = self.buyers_units.entry(sku.clone()).or_default();
            *owned += u64::from(quantity.get());
            match stored.sale.item(&sku).map(|item| item.limit_per_buyer) {
                None => self.report(format!("order {id} has {sku}, which is not in the sale")),
                Some(Some(limit)) if *owned > limit.get().into() => {
                    self.report(format!(
                        "the buyer of order {id} is past the limit of {limit} for {sku}"
                    ));
                }
                Some(_) => {}
            }
        }
        if self.buyers_units.values().sum::<u64>() > stored.highest_limit.into() {
            self.report(format!(
                "the buyer of order {id} is past the sale's limit of {}",
                stored.highest_limit
            ));
        }
    }

    /// Takes the results of [`select_entry_counts`].
    fn add_entries(&mut self, stored: &StoredSale, results: &mut Results) -> Result<()> {
        let sale = &stored.sale;
        let entries = results.value::<u64>()?;
        let waiting = results.value::<u64>()?;
        if entries != sale.entries {
            self.report(format!(
                "the sale took {} entries, but {entries} are stored",
                sale.entries
            ));
        }
        if waiting != sale.waiting && !sale.is_queue_closed() {
            self.report(format!(
                "the counter says {} are waiting, but the queue has {waiting}",
                sale.waiting
            ));
        }
        if let count @ 1.. = results.value::<u64>()? {
            self.report(format!("{count} entries have won and have no order"));
        }
        Ok(())
    }

    fn compare(mut self, stored: &StoredSale) -> Vec<String> {
        for item in &stored.sale.items {
            let sku = &item.sku;
            let held = self.held.remove(sku).unwrap_or(0);
            let sold = self.sold.remove(sku).unwrap_or(0);
            if (held, sold) != (item.held, item.sold) {
                let counters = format!("{} held and {} sold", item.held, item.sold);
                self.report(format!(
                    "{sku}: the counters say {counters}, but the orders have {held} and {sold}"
                ));
            }
            if let Some(total) = item.total.filter(|&total| held + sold > total) {
                self.report(format!(
                    "{sku} is oversold: orders have {} of {total}",
                    held + sold
                ));
            }
        }
        if self.orders != stored.sale.order_count {
            self.report(format!(
                "the sale made {} orders, but {} are stored",
                stored.sale.order_count, self.orders
            ));
        }
        if self.overdue > 0 {
            self.report(format!(
                "{} holds should have expired over a minute ago",
                self.overdue
            ));
        }
        self.problems
    }
}

fn select_entry_counts(sale_no: u32) -> Sql {
    sql!(
        "SELECT COUNT(*) FROM entries WHERE sale_no = {0}; \
         SELECT COUNT(*) FROM places WHERE sale_no = {0} AND state = 'waiting'; \
         SELECT COUNT(*) FROM places p JOIN entries e ON e.sale_no = p.sale_no AND e.entry_no = p.entry_no \
          WHERE p.sale_no = {0} AND p.state = 'won' AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.id = e.id)",
        sale_no
    )
}

impl Ledger {
    pub async fn recount(&self, id: &SaleId) -> Result<Vec<String>> {
        let sale_no = self.sale_no(id).await?;
        within(AUDIT_TIMEOUT, async {
            let mut snapshot = self.lists.acquire().await?;
            snapshot.run(sql!("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY")).await?;
            let (stored, now) = sales::take_one(&mut snapshot.run(sales::select(&[sale_no], Locking::None)).await?)?;
            let mut recount = Recount::default();
            let orders = sql!(
                "SELECT id, buyer_key, state, pay_by_ms, order_lines FROM orders WHERE sale_no = {} \
                  ORDER BY CONCAT(buyer_key)",
                sale_no
            );
            let visit = |row: &mut Columns<'_>| {
                let id = row.order_id()?;
                let buyer = row.optional_bytes()?;
                let state: OrderState = row.get()?;
                let pay_by = row.optional_time()?;
                recount.orders += 1;
                if state == OrderState::Held && pay_by < Some(now.plus_ms(-OVERDUE_MS)) {
                    recount.overdue += 1;
                }
                if state.is_live() {
                    recount.add_live(&stored, id, buyer, state, row.json()?);
                }
                Ok(())
            };
            snapshot.for_each(orders, visit).await?;
            if stored.sale.entries > 0 {
                recount.add_entries(&stored, &mut snapshot.run(select_entry_counts(sale_no)).await?)?;
            }
            snapshot.run(sql!("COMMIT")).await?;
            snapshot.release();
            Ok(recount.compare(&stored))
        })
        .await
    }
}
