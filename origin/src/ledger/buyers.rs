//! Buyers: the key that other tables know them by, storing them, and erasing them.

use std::collections::BTreeMap;

use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::{problem::Problem, values::Name};
use sha2::{Digest, Sha256};

use super::sql::{Results, Sql, sql};
use super::turns::{NO_SALE, Side};
use super::{Ledger, TIMEOUT, lock, retrying, within};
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
    [
        (sql!("orders"), "has an order"),
        (sql!("entries"), "has an entry"),
        (sql!("blocked_buyers"), "is blocked"),
    ]
}

/// Rows for the `buyers` table. They are sorted, so that two commits lock the buyers they share in
/// the same order.
#[derive(Default)]
pub(super) struct NewBuyers(BTreeMap<BuyerKey, Sql>);

impl NewBuyers {
    pub fn add(&mut self, key: BuyerKey, id: &BuyerId, name: Option<&Name>) {
        self.0.insert(key, sql!("({},{},{})", key, id, name));
    }

    pub fn add_one_of(
        &mut self,
        Purchase {
            buyer_key, buyer, ..
        }: &Purchase,
    ) {
        self.add(*buyer_key, &buyer.id, buyer.name.as_ref());
    }

    /// These go before the rows that refer to the buyers.
    pub fn inserts(self) -> Vec<Sql> {
        let rows: Vec<_> = self.0.into_values().collect();
        let keep_name = sql!("ON DUPLICATE KEY UPDATE name = COALESCE(VALUES(name), name)");
        lock::inserts(
            sql!("INSERT INTO buyers (buyer_key, id, name)"),
            &rows,
            keep_name,
        )
        .collect()
    }
}

/// For [`take_settled_sales`].
fn select_sales_of(key: BuyerKey) -> Sql {
    let selects = referrers().map(|(table, _)| {
        sql!(
            "SELECT DISTINCT s.sale_no, s.id, s.settled_at_ms IS NOT NULL \
               FROM {} r JOIN sales s ON s.sale_no = r.sale_no WHERE r.buyer_key = {}",
            table,
            key
        )
    });
    Sql::joined(";", selects)
}

/// The numbers of the sales that refer to a buyer, as a list. It refuses if one of them has not
/// settled.
fn take_settled_sales(results: &mut Results) -> Result<Sql> {
    let mut sale_nos = Vec::new();
    for (_, relation) in referrers() {
        sale_nos.extend(results.all(|row| {
            let sale_no: u32 = row.get()?;
            let sale: SaleId = row.get()?;
            if row.flag()? {
                return Ok(sale_no);
            }
            Err(Problem::wrong_state(format!(
                "the buyer {relation} in {sale}, which has not settled"
            ))
            .into())
        })?);
    }
    Ok(Sql::list(sale_nos))
}

impl Ledger {
    /// Removes the id, the name, and the key too, since a guessed id would lead to it.
    pub async fn erase_buyer(&self, buyer: &BuyerId) -> Result<()> {
        let key = BuyerKey::of(buyer);
        let attempt = || async {
            let sale_nos = take_settled_sales(&mut self.read(select_sales_of(key)).await?)?;
            // Whatever refers to a buyer writes their row first, so nothing can slip in after the
            // second look.
            let first = sql!(
                "SELECT 1 FROM sales FORCE INDEX (PRIMARY) WHERE sale_no IN ({}) ORDER BY sale_no FOR UPDATE",
                sale_nos
            )
            .then(sql!("DELETE FROM buyers WHERE buyer_key = {}", key))
            .then(select_sales_of(key));
            let (transaction, mut results) = self.begin(first).await?;
            results.skip()?;
            results.skip()?;
            let theirs = sql!(
                "buyer_key = {} AND sale_no + 0 IN ({})",
                key,
                take_settled_sales(&mut results)?
            );
            let unlink = sql!(
                "UPDATE orders FORCE INDEX (by_buyer) SET buyer_key = NULL WHERE {0}; \
                 UPDATE entries FORCE INDEX (by_buyer) SET buyer_key = NULL WHERE {0}; \
                 UPDATE (SELECT sale_no FROM blocked_buyers WHERE {0}) k STRAIGHT_JOIN sales s FORCE INDEX (PRIMARY) \
                     ON s.sale_no = k.sale_no SET s.blocked_count = s.blocked_count - 1; \
                 DELETE FROM blocked_buyers WHERE {0}",
                theirs
            );
            transaction.commit([unlink]).await
        };
        within(
            TIMEOUT,
            self.turns.run(NO_SALE, Side::Erasing, retrying(attempt)),
        )
        .await
    }
}
