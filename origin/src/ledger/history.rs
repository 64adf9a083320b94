//! Reading the [`History`] of a batch's buyers.

use std::collections::HashMap;

use super::orders::{self, By};
use super::rows::Results;
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::History;

/// By the sale's number.
#[derive(Default)]
pub struct Histories(HashMap<u32, History>);

impl Histories {
    /// Takes the results of [`select_orders`].
    pub fn take(results: &mut Results) -> Result<Self> {
        let mut histories = Self::default();
        for row in results.all(orders::read)? {
            histories.0.entry(row.sale_no).or_default().add(row);
        }
        Ok(histories)
    }

    /// Takes the results of [`select_blocked`].
    pub fn add_blocked(&mut self, results: &mut Results) -> Result<()> {
        results.all(|row| {
            let history = self.0.entry(row.get("sale_no")?).or_default();
            history.block(row.key("buyer_key")?);
            Ok(())
        })?;
        Ok(())
    }

    pub fn remove(&mut self, sale_no: u32) -> History {
        self.0.remove(&sale_no).unwrap_or_default()
    }
}

/// `buyers` is a list of keys.
pub fn select_orders(sale_nos: &[u32], buyers: &Sql) -> Sql {
    // Without the `+ 0`, MySQL would look up every pair of buyer and sale.
    let theirs = sql!(
        "o.buyer_key IN ({buyers}) AND o.sale_no + 0 IN ({sale_nos})",
        buyers,
        sale_nos = Sql::list(sale_nos),
    );
    orders::select(By::Buyer, theirs)
}

/// It is apart, so that a sale that blocks nobody need not ask.
pub fn select_blocked(sale_nos: &[u32], buyers: &Sql) -> Sql {
    sql!(
        "SELECT sale_no, buyer_key FROM blocked_buyers FORCE INDEX (by_buyer) \
          WHERE buyer_key IN ({buyers}) AND sale_no + 0 IN ({sale_nos})",
        buyers,
        sale_nos = Sql::list(sale_nos),
    )
}

/// Both reads in one sale, for [`take`].
pub fn select(sale_no: u32, buyers: &Sql) -> Sql {
    select_orders(&[sale_no], buyers).then(select_blocked(&[sale_no], buyers))
}

pub fn take(sale_no: u32, results: &mut Results) -> Result<History> {
    let mut histories = Histories::take(results)?;
    histories.add_blocked(results)?;
    Ok(histories.remove(sale_no))
}
