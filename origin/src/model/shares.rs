//! Which orders and entries of a sale share a limit key.

use std::collections::HashMap;

use doorbuster_shared::checkout::LimitBy;
use doorbuster_shared::ids::OrderId;
use doorbuster_shared::order::{Line, OrderLine};

use super::limit_key::{Digest, LimitKey};
use super::order::OrderRow;

/// For the keys that a batch has to do with, everything that has them.
#[derive(Default)]
pub struct Shares {
    holders: HashMap<Digest, Vec<OrderId>>,
    keys: HashMap<OrderId, Vec<LimitKey>>,
    /// The lines of those holders that are orders, and have their units.
    live: HashMap<OrderId, Vec<Line>>,
}

impl Shares {
    /// Gives an order or an entry a key, in place of any of the same kind.
    pub fn add(&mut self, id: OrderId, key: LimitKey) {
        self.remove(id, key.by);
        self.keys.entry(id).or_default().push(key);
        if let Some(digest) = key.digest {
            self.holders.entry(digest).or_default().push(id);
        }
    }

    fn remove(&mut self, id: OrderId, by: LimitBy) {
        let keys = self.keys.get_mut(&id).into_iter();
        for key in keys.flat_map(|keys| keys.extract_if(.., |key| key.by == by)) {
            if let Some(holders) = key.digest.and_then(|it| self.holders.get_mut(&it)) {
                holders.retain(|holder| *holder != id);
            }
        }
    }

    pub fn set_live(&mut self, id: OrderId, lines: &[OrderLine]) {
        let lines = lines.iter().map(OrderLine::unpriced).collect();
        self.live.insert(id, lines);
    }

    /// Follows an order into its state, if it has a key.
    pub fn follow(&mut self, row: &OrderRow) {
        if row.state.is_live() && self.keys.contains_key(&row.id) {
            self.set_live(row.id, &row.lines);
        } else {
            self.live.remove(&row.id);
        }
    }

    pub fn keys_of(&self, id: OrderId) -> Vec<LimitKey> {
        self.keys.get(&id).cloned().unwrap_or_default()
    }

    pub fn is_taken(&self, key: LimitKey) -> bool {
        self.holders_of(key).next().is_some()
    }

    /// The lines that count toward the key's limits, but for those of one order.
    pub fn owned(&self, key: LimitKey, but: OrderId) -> Vec<Line> {
        let others = self.holders_of(key).filter(|id| **id != but);
        let lines = others.filter_map(|id| self.live.get(id));
        lines.flatten().cloned().collect()
    }

    fn holders_of(&self, key: LimitKey) -> impl Iterator<Item = &OrderId> {
        let holders = key.digest.and_then(|digest| self.holders.get(&digest));
        holders.into_iter().flatten()
    }
}
