//! What the ledger knows of some buyers in one sale.

use std::collections::{HashMap, HashSet};

use doorbuster_shared::blocked;
use doorbuster_shared::ids::{OrderId, PaymentId};
use doorbuster_shared::order::{Line, OrderLine};
use doorbuster_shared::problem::Problem;

use super::buyer::BuyerKey;
use super::order::OrderRow;
use super::shares::Shares;

/// Their orders, and whether the sale blocks them.
///
/// A link is tied to its buyer, so one read of orders finds both the links that were used before
/// and what counts toward each limit.
#[derive(Default)]
pub struct History {
    orders: HashMap<BuyerKey, Vec<OrderRow>>,
    blocked: HashSet<BuyerKey>,
    /// Empty unless the sale has a `limit_by`.
    pub shares: Shares,
    /// Of the payment ids that some requests bring, those that an order has.
    pub payment_ids: HashSet<PaymentId>,
}

impl History {
    pub fn add(&mut self, row: OrderRow) {
        self.shares.follow(&row);
        if let Some(buyer) = row.buyer_key {
            self.orders.entry(buyer).or_default().push(row);
        }
    }

    /// Follows an order that it has into its new state.
    pub fn update(&mut self, row: &OrderRow) {
        self.shares.follow(row);
        let theirs = row.buyer_key.and_then(|buyer| self.orders.get_mut(&buyer));
        if let Some(kept) = theirs.into_iter().flatten().find(|kept| kept.id == row.id) {
            kept.clone_from(row);
        }
    }

    pub fn block(&mut self, buyer: BuyerKey) {
        self.blocked.insert(buyer);
    }

    pub fn order(&self, buyer: BuyerKey, id: OrderId) -> Option<&OrderRow> {
        self.orders.get(&buyer)?.iter().find(|row| row.id == id)
    }

    /// The lines that count toward the buyer's limits.
    pub fn owned(&self, buyer: BuyerKey) -> Vec<Line> {
        let orders = self.orders.get(&buyer).into_iter().flatten();
        orders
            .filter(|row| row.state.is_live())
            .flat_map(|row| &row.lines)
            .map(OrderLine::unpriced)
            .collect()
    }

    pub fn check_not_blocked(&self, buyer: BuyerKey) -> Result<(), Problem> {
        if self.blocked.contains(&buyer) {
            return Err(blocked::refusal());
        }
        Ok(())
    }
}
