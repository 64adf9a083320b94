//! Buyers: the key that orders know them by, and erasing them.

use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::problem::Problem;
use sha2::{Digest, Sha256};

use super::{Ledger, TIMEOUT, retrying, sql::sql, transaction::Transaction, within};
use crate::error::Result;

/// Stands for a buyer in orders and in the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BuyerKey(pub [u8; 16]);

impl BuyerKey {
    pub fn of(buyer: &BuyerId) -> Self {
        let digest = Sha256::digest(buyer.as_str());
        Self(std::array::from_fn(|index| digest[index]))
    }
}

impl Ledger {
    /// Removes the id, the name, and the key too, since a guessed id would lead to it.
    pub async fn erase_buyer(&self, buyer: &BuyerId) -> Result<()> {
        let key = BuyerKey::of(buyer);
        let attempt = || async {
            // A purchase writes the buyer's row before its order, so none can slip in after this.
            let first = sql!(
                "DELETE FROM buyers WHERE buyer_key = {0}; \
                 SELECT s.id FROM orders o JOIN sales s ON s.sale_no = o.sale_no \
                  WHERE o.buyer_key = {0} AND s.settled_at_ms IS NULL LIMIT 1",
                key
            );
            let (transaction, mut found) = Transaction::begin(&self.writes, first).await?;
            found.skip()?;
            if let Some(sale) = found.first(|row| row.get::<SaleId>())? {
                return Err(
                    Problem::wrong_state(format!("the buyer has an order in {sale}, which has not settled")).into()
                );
            }
            let unlink = sql!(
                "UPDATE orders o JOIN sales s ON s.sale_no = o.sale_no SET o.buyer_key = NULL \
                  WHERE o.buyer_key = {} AND s.settled_at_ms IS NOT NULL",
                key
            );
            transaction.commit([unlink]).await
        };
        within(TIMEOUT, retrying(attempt)).await
    }
}
