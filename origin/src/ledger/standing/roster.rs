//! Reading a sale's orders and entries by their numbers, for its roster.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use doorbuster_shared::problem::Problem;
use doorbuster_shared::standing::roster::{List, Marks, Salt, Seal};

use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::ledger::sql::{Sql, sql};

/// One of a sale's two lists.
#[derive(Clone, Copy)]
pub struct Rows {
    pub sale_no: u32,
    pub list: List,
    pub salt: Salt,
}

/// The seals of some rows, by their numbers.
pub struct Seals(HashMap<u64, Seal>);

impl Seals {
    pub fn get(&self, number: u64) -> Option<Seal> {
        self.0.get(&number).copied()
    }

    /// For a row that the sale is known to have had.
    pub fn require(&self, number: u64) -> Result<Seal> {
        self.get(number).ok_or_else(gone)
    }
}

impl Rows {
    pub async fn seals(self, ledger: &Ledger, numbers: &[u64]) -> Result<Seals> {
        let query = sql!(
            "SELECT {number} AS number, id, created_at_ms FROM {table} FORCE INDEX (PRIMARY) \
              WHERE sale_no = {sale_no} AND {number} IN ({numbers})",
            number = self.number(),
            table = self.table(),
            sale_no = self.sale_no,
            numbers = Sql::list(numbers),
        );
        let seals = ledger.read(query).await?.all(|row| {
            let created_at = row.time("created_at_ms")?;
            let seal = self.salt.seal(row.order_id("id")?, created_at);
            Ok((row.get("number")?, seal))
        })?;
        Ok(Seals(seals.into_iter().collect()))
    }

    /// The marks of these rows' buyers, but for rejected orders and erased buyers. It refuses with
    /// `busy` unless every row is there.
    pub async fn marks(self, ledger: &Ledger, numbers: RangeInclusive<u64>) -> Result<Marks> {
        if numbers.is_empty() {
            return Ok(Marks::default());
        }
        let buyer = match self.list {
            List::Orders => sql!("IF(state = 'rejected', NULL, buyer_key)"),
            List::Entries => sql!("buyer_key"),
        };
        let query = sql!(
            "SELECT {buyer} AS buyer FROM {table} FORCE INDEX (PRIMARY) \
              WHERE sale_no = {sale_no} AND {number} BETWEEN {first} AND {last}",
            buyer,
            table = self.table(),
            sale_no = self.sale_no,
            number = self.number(),
            first = *numbers.start(),
            last = *numbers.end(),
        );
        let mut results = ledger.read(query).await?;
        let keys = results.all(|row| row.optional_key("buyer"))?;
        if keys.len() != numbers.count() {
            return Err(gone());
        }
        let keys = keys.into_iter().flatten();
        Ok(keys.map(|key| self.salt.mark_of_key(&key.0)).collect())
    }

    fn table(self) -> Sql {
        Sql::name(match self.list {
            List::Orders => "orders",
            List::Entries => "entries",
        })
    }

    fn number(self) -> Sql {
        Sql::name(match self.list {
            List::Orders => "order_no",
            List::Entries => "entry_no",
        })
    }
}

fn gone() -> Error {
    Problem::busy("the sale has just been deleted, or the ledger restored").into()
}
