//! What one buyer has in a sale, and who has anything.

pub mod roster;

use doorbuster_shared::order::OrderLine;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::standing::{ORDERS_SHOWN, Tally};

use super::Ledger;
use super::failures::{TIMEOUT, within};
use super::orders::{self, By};
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::{BuyerKey, OrderRow};

/// One buyer's orders in one sale.
pub struct Holdings {
    /// The newest first. None is `rejected`.
    pub newest: Vec<OrderRow>,
    /// Of all their live orders, however many.
    pub owned: Tally,
}

pub async fn holdings(ledger: &Ledger, sale_no: u32, buyer: BuyerKey) -> Result<Holdings> {
    let theirs = sql!(
        "o.buyer_key = {buyer} AND o.sale_no = {sale_no}",
        buyer,
        sale_no
    );
    let rest = sql!(
        "{theirs} AND o.state <> 'rejected' ORDER BY o.order_no DESC LIMIT {limit}",
        theirs,
        limit = ORDERS_SHOWN,
    );
    let mut results = ledger.read(orders::select(By::Buyer, rest)).await?;
    let newest = results.all(orders::read)?;

    let mut owned = Tally::default();
    for row in newest.iter().filter(|row| row.state.is_live()) {
        owned.add(&row.lines);
    }
    if let Some(last) = newest.get(ORDERS_SHOWN - 1) {
        let earlier = sql!(
            "{theirs} AND o.order_no < {last}",
            theirs,
            last = last.order_no
        );
        within(TIMEOUT, add_live(ledger, earlier, &mut owned)).await?;
    }
    Ok(Holdings { newest, owned })
}

/// A regular may have thousands, so only one is in memory at a time.
async fn add_live(ledger: &Ledger, matching: Sql, owned: &mut Tally) -> Result<()> {
    let query = sql!(
        "SELECT o.order_lines FROM orders o FORCE INDEX (by_buyer) \
          WHERE {matching} AND o.state IN ({live})",
        matching,
        live = Sql::list(OrderState::ALL.iter().filter(|state| state.is_live())),
    );
    let mut lease = ledger.lists.acquire().await?;
    lease
        .for_each(query, |row| {
            owned.add(&row.json::<Vec<OrderLine>>("order_lines")?);
            Ok(())
        })
        .await?;
    lease.release();
    Ok(())
}
