//! Reading the [`History`] of a batch's buyers.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Ledger;
use super::orders::{self, By};
use super::regulars::{self, Regular, Tallies, Who};
use super::rows::Results;
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::{BuyerKey, History, OrderRow, Purchase, StoredSale};

/// By the sale's number.
#[derive(Default)]
pub struct Histories(HashMap<u32, History>);

impl Histories {
    fn add(&mut self, rows: Vec<OrderRow>) {
        for row in rows {
            self.0.entry(row.sale_no).or_default().add(row);
        }
    }

    /// Takes the results of a query for orders, and then those of [`select_blocked`].
    pub fn take(&mut self, results: &mut Results) -> Result<()> {
        self.add(results.all(orders::read)?);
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

/// Reads as much of the buyers' histories as it takes to decide some purchases. That is one round
/// trip, unless a sale blocks somebody, or a regular is near a limit.
pub struct Reading<'a> {
    tallies: &'a Tallies,
    sale_nos: Vec<u32>,
    regulars: BTreeMap<Who, Regular<'a>>,
    /// All the other buyers.
    others: BTreeSet<BuyerKey>,
}

impl<'a> Reading<'a> {
    /// Each purchase is with the number of its sale.
    pub fn new(ledger: &'a Ledger, purchases: &[(u32, &'a Purchase)]) -> Self {
        let mut regulars = ledger.tallies.regulars(purchases);
        let all = purchases.iter().map(|&(no, it)| (no, it.buyer_key));
        let others = all.filter(|who| !regulars.contains_key(who));
        let others: BTreeSet<_> = others.map(|(_, buyer)| buyer).collect();
        // The others' orders are read in all of these sales.
        regulars.retain(|(_, buyer), _| !others.contains(buyer));
        let mut sale_nos: Vec<_> = purchases.iter().map(|&(sale_no, _)| sale_no).collect();
        sale_nos.dedup();
        Self {
            tallies: &ledger.tallies,
            sale_nos,
            regulars,
            others,
        }
    }

    /// A list of every buyer's key.
    pub fn buyers(&self) -> Sql {
        let regulars = self.regulars.keys().map(|(_, buyer)| buyer);
        Sql::list(self.others.iter().chain(regulars))
    }

    /// For [`Self::take`].
    pub fn select(&self) -> Sql {
        let query = select_orders(&self.sale_nos, &Sql::list(&self.others));
        if self.regulars.is_empty() {
            return query;
        }
        query
            .then(regulars::select_recent(&self.regulars))
            .then(regulars::select_used(&self.regulars))
    }

    /// Gives the histories so far, and the query that completes them, if they need one. Its results
    /// are for [`Histories::take`].
    pub fn take(
        &self,
        sales: &[StoredSale],
        results: &mut Results,
    ) -> Result<(Histories, Option<Sql>)> {
        let mut histories = Histories::default();
        for (who, rows) in by_buyer(results)? {
            self.tallies.learn(who, None, &rows);
            histories.add(rows);
        }
        let mut unsure = Vec::new();
        if !self.regulars.is_empty() {
            let mut recent = by_buyer(results)?;
            for (&who, regular) in &self.regulars {
                let rows = recent.remove(&who).unwrap_or_default();
                if self.needs_earlier_orders(who, regular, &rows, sales) {
                    unsure.push((who, regular));
                }
                histories.add(rows);
            }
            histories.add(results.all(orders::read)?);
        }

        let is_blocking = sales.iter().any(|stored| stored.blocked_at.is_some());
        let rest = (is_blocking || !unsure.is_empty()).then(|| {
            regulars::select_live(&unsure).then(select_blocked(&self.sale_nos, &self.buyers()))
        });
        Ok((histories, rest))
    }

    /// It also brings the regular's tally up to date.
    fn needs_earlier_orders(
        &self,
        who: Who,
        regular: &Regular<'_>,
        recent: &[OrderRow],
        sales: &[StoredSale],
    ) -> bool {
        if !regular.is_confirmed_by(recent) {
            self.tallies.forget(who);
            return true;
        }
        self.tallies.learn(who, Some(regular.tally), recent);
        let theirs = sales.iter().find(|stored| stored.sale_no == who.0);
        theirs.is_some_and(|stored| regular.is_near_limit(stored, recent))
    }
}

fn by_buyer(results: &mut Results) -> Result<HashMap<Who, Vec<OrderRow>>> {
    let mut by_buyer: HashMap<Who, Vec<OrderRow>> = HashMap::new();
    for row in results.all(orders::read)? {
        if let Some(buyer) = row.buyer_key {
            by_buyer.entry((row.sale_no, buyer)).or_default().push(row);
        }
    }
    Ok(by_buyer)
}

/// `buyers` is a list of keys.
fn select_orders(sale_nos: &[u32], buyers: &Sql) -> Sql {
    let theirs = match sale_nos {
        // The index then skips their orders in other sales.
        [sale_no] => sql!(
            "o.buyer_key IN ({buyers}) AND o.sale_no = {sale_no}",
            buyers,
            sale_no
        ),
        // Without the `+ 0`, MySQL would look up every pair of buyer and sale.
        _ => sql!(
            "o.buyer_key IN ({buyers}) AND o.sale_no + 0 IN ({sale_nos})",
            buyers,
            sale_nos = Sql::list(sale_nos),
        ),
    };
    orders::select(By::Buyer, theirs)
}

fn select_blocked(sale_nos: &[u32], buyers: &Sql) -> Sql {
    sql!(
        "SELECT sale_no, buyer_key FROM blocked_buyers FORCE INDEX (by_buyer) \
          WHERE buyer_key IN ({buyers}) AND sale_no + 0 IN ({sale_nos})",
        buyers,
        sale_nos = Sql::list(sale_nos),
    )
}

/// The buyers' whole histories in one sale, for [`take`].
pub fn select(sale_no: u32, buyers: &Sql) -> Sql {
    select_orders(&[sale_no], buyers).then(select_blocked(&[sale_no], buyers))
}

pub fn take(sale_no: u32, results: &mut Results) -> Result<History> {
    let mut histories = Histories::default();
    histories.take(results)?;
    Ok(histories.remove(sale_no))
}
