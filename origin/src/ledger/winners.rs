//! The winners board.

use doorbuster_shared::shopper::{Winner, Winners};
use doorbuster_shared::{order::OrderLine, values::Name};

use super::{Ledger, StoredSale, sql::sql};
use crate::error::Result;

const SHOWN: usize = 100;
/// Bounds the search in a sale where most holds have lapsed.
const SEARCHED: u32 = 100_000;

impl Ledger {
    /// The first orders that still have their units. No whole name leaves the origin.
    pub async fn winners(&self, stored: &StoredSale) -> Result<Winners> {
        let query = sql!(
            "SELECT (SELECT name FROM buyers b WHERE b.buyer_key = o.buyer_key), order_lines FROM orders o FORCE INDEX (PRIMARY) \
              WHERE sale_no = {} AND order_no <= {} AND state IN ('held', 'paid', 'shipped') ORDER BY order_no LIMIT {}",
            stored.sale_no,
            SEARCHED,
            SHOWN
        );
        let rows = self
            .read(query)
            .await?
            .all(|row| Ok((row.optional::<Name>()?, row.json::<Vec<OrderLine>>()?)))?;
        let winner = |(rank, (name, lines)): (u32, (Option<Name>, Vec<OrderLine>))| {
            Some(Winner::masked(
                rank,
                name.as_ref(),
                stored.sale.item(&lines.first()?.sku)?.name.clone(),
            ))
        };
        Ok(Winners {
            winners: (1..).zip(rows).filter_map(winner).collect(),
        })
    }
}
