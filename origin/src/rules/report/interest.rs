//! How many asked, from the edge's sketches and the ledger's orders together.
//!
//! Whoever has an order has asked, even if no edge said so. A blocked buyer who has none is left
//! out, since a list of bots is no demand.

use std::collections::HashSet;

use doorbuster_shared::interest::{Mark, MarkKey, Sketch, Subject};
use doorbuster_shared::sale::Item;

use super::Outline;
use crate::model::BuyerKey;

pub struct Interest {
    key: MarkKey,
    sale: Sketch,
    /// The marks in the sale's sample for which no order has been met.
    without_order: HashSet<Mark>,
    /// Likewise, of the blocked buyers.
    blocked: HashSet<Mark>,
    /// By position.
    items: Vec<Sketch>,
    known_buyers: u64,
    /// Nothing says whose these were, so their buyers' marks stay in `without_order`.
    erased_orders: u64,
}

impl Interest {
    pub fn new(key: MarkKey, items: &[Item], mut outline: Outline) -> Self {
        let mut take = |subject: Subject| {
            let stored = outline.sketches.remove(&subject);
            stored.unwrap_or_else(|| Sketch::new(&subject))
        };
        let sale = take(Subject::Sale);
        let items = items.iter().map(|it| take(Subject::Item(it.sku.clone())));
        let blocked = outline.blocked.iter();
        Self {
            key,
            without_order: sale.sample().iter().copied().collect(),
            sale,
            blocked: blocked.map(|buyer| key.mark_of_digest(&buyer.0)).collect(),
            items: items.collect(),
            known_buyers: outline.known_buyers,
            erased_orders: 0,
        }
    }

    /// `positions` are those of the order's items.
    pub fn add_order(&mut self, buyer: Option<BuyerKey>, positions: &[usize]) {
        let Some(buyer) = buyer else {
            self.erased_orders += 1;
            return;
        };
        let mark = self.key.mark_of_digest(&buyer.0);
        self.without_order.remove(&mark);
        self.blocked.remove(&mark);
        for &position in positions {
            self.items[position].add(mark);
        }
    }

    pub fn buyers(&self) -> u64 {
        self.known_buyers + self.erased_orders
    }

    pub fn missed_out(&self) -> u64 {
        let marks = self.without_order.difference(&self.blocked).count();
        self.sale.scale(marks).saturating_sub(self.erased_orders)
    }

    pub fn wanted_by(&self, position: usize) -> u64 {
        let estimate = self.items[position].count(|mark| !self.blocked.contains(&mark));
        // An item's sketch is the coarser, and no more can want it than asked at all.
        estimate.min(self.buyers() + self.missed_out())
    }
}
