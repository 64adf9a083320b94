//! What is waiting to be shipped.

use std::collections::HashMap;
use std::time::Duration;

use doorbuster_shared::{ids::BuyerId, values::Name};

use super::Ledger;
use super::failures::within;
use super::rows::Row;
use super::sql::sql;
use crate::error::Result;
use crate::model::{BuyerKey, fulfilment::Picks};

const COUNT_TIMEOUT: Duration = Duration::from_secs(120);

/// Counts a sale's paid orders as they stood at one moment. It takes no lock, and keeps one order
/// in memory at a time.
pub async fn picks(ledger: &Ledger, sale_no: u32) -> Result<Picks> {
    let paid = sql!(
        "SELECT order_lines FROM orders FORCE INDEX (PRIMARY) \
          WHERE sale_no = {sale_no} AND state = 'paid'",
        sale_no,
    );
    let count = async {
        let mut picks = Picks::default();
        let add = |row: Row<'_>| row.json("order_lines").map(|lines| picks.add_order(lines));
        let mut connection = ledger.lists.acquire().await?;
        connection.for_each(paid, add).await?;
        connection.release();
        Ok(picks)
    };
    within(COUNT_TIMEOUT, count).await
}

/// Of those buyers who have one.
pub async fn names(ledger: &Ledger, buyers: &[&BuyerId]) -> Result<HashMap<BuyerId, Name>> {
    let query = sql!(
        "SELECT id, name FROM buyers FORCE INDEX (PRIMARY) \
          WHERE buyer_key IN ({keys}) AND name IS NOT NULL",
        keys = Sql::list(buyers.iter().map(|buyer| BuyerKey::of(buyer))),
    );
    let read = |row: Row<'_>| Ok((row.get("id")?, row.get("name")?));
    let names = ledger.read(query).await?.all(read)?;
    Ok(names.into_iter().collect())
}
