//! Buyers who have many orders in one sale. Reading them all would make each purchase slower than
//! the last.
//!
//! The origin keeps a tally of the units in such a buyer's earlier orders, whatever has become of
//! them. An order's lines never change, so no origin can make the tally too low. While it leaves
//! room under the limits for all that the buyer wants, those orders cannot change a decision, and
//! are not read. Otherwise they are.

use std::collections::{BTreeMap, HashMap};

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::order_state::OrderState;
use parking_lot::Mutex;

use super::orders::{self, By};
use super::sql::{Sql, sql};
use crate::model::{BuyerKey, OrderRow, Purchase, StoredSale};
use crate::rules;

/// A tally is made, or brought up to date, when this many orders are not in it.
const MANY_ORDERS: usize = 16;
/// At this many, all are forgotten. Each then costs one full read.
const MAX_TALLIES: usize = 10_000;

/// A buyer in a sale.
pub type Who = (u32, BuyerKey);

#[derive(Default)]
pub struct Tallies(Mutex<HashMap<Who, Tally>>);

/// Of a buyer's orders before the last one that the origin saw.
#[derive(Clone, Copy)]
pub struct Tally {
    units: u64,
    last_no: u64,
    /// If another order has that number, or none has, the ledger has been restored from a backup.
    last_id: OrderId,
}

/// A buyer with a tally, and their purchases in one batch.
pub struct Regular<'a> {
    pub tally: Tally,
    pub purchases: Vec<&'a Purchase>,
}

impl Tallies {
    /// Those of the purchases whose buyers have a tally.
    pub fn regulars<'a>(&self, purchases: &[(u32, &'a Purchase)]) -> BTreeMap<Who, Regular<'a>> {
        let tallies = self.0.lock();
        let mut regulars = BTreeMap::new();
        for &(sale_no, purchase) in purchases {
            let who = (sale_no, purchase.buyer_key);
            if let Some(&tally) = tallies.get(&who) {
                let purchases = Vec::new();
                let regular = regulars.entry(who).or_insert(Regular { tally, purchases });
                regular.purchases.push(purchase);
            }
        }
        regulars
    }

    /// `rows` are all of the buyer's orders that `earlier` does not cover, from one statement.
    pub fn learn(&self, who: Who, earlier: Option<Tally>, rows: &[OrderRow]) {
        let last = rows.iter().max_by_key(|row| row.order_no);
        let Some(last) = last.filter(|_| rows.len() >= MANY_ORDERS) else {
            return;
        };
        let before_last = rows.iter().filter(|row| row.id != last.id);
        let tally = Tally {
            units: earlier.map_or(0, |tally| tally.units) + units_in(before_last),
            last_no: last.order_no,
            last_id: last.id,
        };
        let mut tallies = self.0.lock();
        if tallies.len() >= MAX_TALLIES {
            tallies.clear();
        }
        tallies.insert(who, tally);
    }

    pub fn forget(&self, who: Who) {
        self.0.lock().remove(&who);
    }
}

impl Regular<'_> {
    /// Whether the tally is of this ledger, given the orders from [`select_recent`].
    pub fn is_confirmed_by(&self, recent: &[OrderRow]) -> bool {
        let Tally {
            last_no, last_id, ..
        } = self.tally;
        let mut rows = recent.iter();
        rows.any(|row| row.order_no == last_no && row.id == last_id)
    }

    /// Whether the orders in the tally could make a difference.
    pub fn is_near_limit(&self, stored: &StoredSale, recent: &[OrderRow]) -> bool {
        let most_owned = self.tally.units + units_in(recent.iter());
        rules::purchase::may_reach_limit(&stored.sale, most_owned, &self.purchases)
    }

    fn link_ids(&self) -> Sql {
        Sql::list(self.purchases.iter().map(|it| it.link.order_id))
    }
}

fn units_in<'a>(rows: impl Iterator<Item = &'a OrderRow>) -> u64 {
    let lines = rows.flat_map(|row| &row.lines);
    lines.map(|line| u64::from(line.quantity.get())).sum()
}

/// The orders that are not in the tallies.
pub fn select_recent(regulars: &BTreeMap<Who, Regular<'_>>) -> Sql {
    let conditions = regulars.iter().map(|(&(sale_no, buyer), regular)| {
        sql!(
            "(o.buyer_key = {buyer} AND o.sale_no = {sale_no} AND o.order_no >= {last_no})",
            buyer,
            sale_no,
            last_no = regular.tally.last_no,
        )
    });
    orders::select(By::Buyer, Sql::joined(" OR ", conditions))
}

/// Of the orders in the tallies, those that these links have made.
pub fn select_used(regulars: &BTreeMap<Who, Regular<'_>>) -> Sql {
    let conditions = regulars.iter().map(|(&(sale_no, _), regular)| {
        sql!(
            "(o.id IN ({ids}) AND o.sale_no + 0 = {sale_no} AND o.order_no + 0 < {last_no})",
            ids = regular.link_ids(),
            sale_no,
            last_no = regular.tally.last_no,
        )
    });
    orders::select(By::Id, Sql::joined(" OR ", conditions))
}

/// Of the rest, those that count toward the limits.
pub fn select_live(regulars: &[(Who, &Regular<'_>)]) -> Sql {
    let conditions = regulars.iter().map(|&((sale_no, buyer), regular)| {
        sql!(
            "(o.buyer_key = {buyer} AND o.sale_no = {sale_no} AND o.order_no < {last_no} \
              AND o.id NOT IN ({ids}))",
            buyer,
            sale_no,
            last_no = regular.tally.last_no,
            ids = regular.link_ids(),
        )
    });
    let rest = sql!(
        "({theirs}) AND o.state IN ({live})",
        theirs = Sql::joined(" OR ", conditions),
        live = Sql::list(OrderState::ALL.iter().filter(|state| state.is_live())),
    );
    orders::select(By::Buyer, rest)
}
