//! Buyers: the key that other tables know them by, storing them, and erasing them.

use std::collections::BTreeMap;

use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::{problem::Problem, values::Name};
use sha2::{Digest, Sha256};

use super::sql::{Sql, sql};
use super::{Ledger, TIMEOUT, lock, retrying, transaction::Transaction, within};
use crate::{error::Result, purchase::Purchase};

/// Stands for a buyer in the ledger and in the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BuyerKey(pub [u8; 16]);

impl BuyerKey {
    pub fn of(buyer: &BuyerId) -> Self {
        let digest = Sha256::digest(buyer.as_str());
        Self(std::array::from_fn(|index| digest[index]))
    }
}

impl std::str::FromStr for BuyerKey {
    type Err = const_hex::FromHexError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        const_hex::decode_to_array(hex).map(Self)
    }
}

/// The tables that refer to buyers, each with what a row in it says of its buyer.
pub(super) fn referrers() -> [(Sql, &'static str); 3] {
    [(sql!("orders"), "has an order"), (sql!("entries"), "has an entry"), (sql!("blocked_buyers"), "is blocked")]
}

/// Rows for the `buyers` table. They are sorted, so that two commits lock the buyers they share in the same order.
#[derive(Default)]
pub(super) struct NewBuyers(BTreeMap<BuyerKey, Sql>);

impl NewBuyers {
    pub fn add(&mut self, key: BuyerKey, id: &BuyerId, name: Option<&Name>) {
        self.0.insert(key, sql!("({},{},{})", key, id, name));
    }

    pub fn add_one_of(&mut self, Purchase { buyer_key, buyer, .. }: &Purchase) {
        self.add(*buyer_key, &buyer.id, buyer.name.as_ref());
    }

    /// These go before the rows that refer to the buyers.
    pub fn inserts(self) -> Vec<Sql> {
        let rows: Vec<_> = self.0.into_values().collect();
        let keep_name = sql!("ON DUPLICATE KEY UPDATE name = COALESCE(VALUES(name), name)");
        lock::inserts(sql!("INSERT INTO buyers (buyer_key, id, name)"), &rows, keep_name).collect()
    }
}

/// Deletes those of the `matching` buyers that nothing refers to, rows of the sale `apart_from` aside.
/// `tables` calls them `b`. They are locked first, so that a purchase in another sale is either seen or waits.
pub(super) fn forget_unused(tables: &Sql, matching: &Sql, apart_from: Option<u32>) -> Sql {
    let elsewhere = apart_from.map(|sale_no| sql!("AND other.sale_no + 0 <> {}", sale_no)).unwrap_or_default();
    let unused = referrers().map(|(table, _)| {
        sql!("NOT EXISTS (SELECT 1 FROM {} other WHERE other.buyer_key = b.buyer_key {})", table, elsewhere)
    });
    sql!(
        "SELECT COUNT(*) FROM {0} WHERE {1} FOR UPDATE; DELETE b FROM {0} WHERE {1} AND {2}",
        tables,
        matching,
        Sql::joined(" AND ", unused)
    )
}

impl Ledger {
    /// Removes the id, the name, and the key too, since a guessed id would lead to it.
    pub async fn erase_buyer(&self, buyer: &BuyerId) -> Result<()> {
        let key = BuyerKey::of(buyer);
        let in_sales = |table: Sql| sql!("{} r JOIN sales s ON s.sale_no = r.sale_no AND r.buyer_key = {}", table, key);
        let attempt = || async {
            let unsettled = referrers()
                .map(|(table, _)| sql!("SELECT s.id FROM {} WHERE s.settled_at_ms IS NULL LIMIT 1", in_sales(table)));
            // Whatever refers to a buyer writes their row first, so nothing can slip in after this.
            let first = sql!("DELETE FROM buyers WHERE buyer_key = {}; {}", key, Sql::joined(";", unsettled));
            let (transaction, mut found) = Transaction::begin(&self.writes, first).await?;
            found.skip()?;
            for (_, relation) in referrers() {
                if let Some(sale) = found.first(|row| row.get::<SaleId>())? {
                    let detail = format!("the buyer {relation} in {sale}, which has not settled");
                    return Err(Problem::wrong_state(detail).into());
                }
            }
            let unlink = sql!(
                "UPDATE {1} SET r.buyer_key = NULL WHERE {0}; UPDATE {2} SET r.buyer_key = NULL WHERE {0}; \
                 UPDATE {3} SET s.blocked_count = s.blocked_count - 1 WHERE {0}; DELETE r FROM {3} WHERE {0}",
                sql!("s.settled_at_ms IS NOT NULL"),
                in_sales(sql!("orders")),
                in_sales(sql!("entries")),
                in_sales(sql!("blocked_buyers"))
            );
            transaction.commit([unlink]).await
        };
        within(TIMEOUT, retrying(attempt)).await
    }
}
