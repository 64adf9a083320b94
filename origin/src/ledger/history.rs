//! What the ledger knows of a batch's buyers: their orders in the sale, and whether it blocks them.

use std::collections::{HashMap, HashSet};

use doorbuster_shared::{blocked, problem::Problem};

use super::BuyerKey;
use super::orders::{By, OrderRow};
use super::sql::{Results, Sql, sql};
use crate::error::Result;

/// A link is tied to its buyer, so one read of orders finds both the links that were used before
/// and what counts toward each limit.
#[derive(Default)]
pub(super) struct History {
    orders: HashMap<(u32, BuyerKey), Vec<OrderRow>>,
    blocked: HashSet<(u32, BuyerKey)>,
}

impl History {
    /// For [`Self::take`]. `buyers` is a list of keys.
    pub fn select(sale_nos: &[u32], buyers: &Sql) -> Sql {
        // Without the `+ 0`, MySQL would look up every pair of buyer and sale.
        OrderRow::select(
            By::Buyer,
            sql!(
                "o.buyer_key IN ({}) AND o.sale_no + 0 IN ({})",
                buyers,
                Sql::list(sale_nos)
            ),
        )
    }

    pub fn take(results: &mut Results) -> Result<Self> {
        let mut history = Self::default();
        results
            .all(OrderRow::read)?
            .into_iter()
            .for_each(|row| history.add(row));
        Ok(history)
    }

    /// For [`Self::take_blocked`]. It is apart, so that a sale that blocks nobody need not ask.
    pub fn select_blocked(sale_nos: &[u32], buyers: &Sql) -> Sql {
        sql!(
            "SELECT sale_no, buyer_key FROM blocked_buyers FORCE INDEX (by_buyer) \
              WHERE buyer_key IN ({}) AND sale_no + 0 IN ({})",
            buyers,
            Sql::list(sale_nos)
        )
    }

    pub fn take_blocked(&mut self, results: &mut Results) -> Result<()> {
        self.blocked
            .extend(results.all(|row| Ok((row.get::<u32>()?, BuyerKey(row.bytes()?))))?);
        Ok(())
    }

    /// Both reads, for [`Self::take_whole`].
    pub fn select_whole(sale_no: u32, buyers: &Sql) -> Sql {
        Self::select(&[sale_no], buyers).then(Self::select_blocked(&[sale_no], buyers))
    }

    pub fn take_whole(results: &mut Results) -> Result<Self> {
        let mut history = Self::take(results)?;
        history.take_blocked(results).map(|()| history)
    }

    pub fn add(&mut self, row: OrderRow) {
        if let Some(key) = row.buyer_key {
            self.orders.entry((row.sale_no, key)).or_default().push(row);
        }
    }

    pub fn orders(&self, sale_no: u32, buyer: BuyerKey) -> &[OrderRow] {
        self.orders
            .get(&(sale_no, buyer))
            .map_or(&[], Vec::as_slice)
    }

    pub fn check_not_blocked(&self, sale_no: u32, buyer: BuyerKey) -> Result<(), Problem> {
        if self.blocked.contains(&(sale_no, buyer)) {
            Err(blocked::refusal())
        } else {
            Ok(())
        }
    }
}
