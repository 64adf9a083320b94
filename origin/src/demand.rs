//! The crowd that asks for a sale's items, as this origin reckons it from the links that reach it.

use std::collections::{BTreeMap, HashSet};

use doorbuster_shared::admission::{Estimate, SLOT_MS};
use doorbuster_shared::{ids::Sku, sale::Sale, timestamp::Timestamp};

use crate::ledger::BuyerKey;
use crate::purchase::Purchase;

/// An origin that starts later than this into a sale measures the crowd, which may be long gone,
/// without the merchant's guess.
const GUESS_HOLDS_MS: i64 = 30_000;
/// A link that is further from now than this many slots says nothing of today's crowd, or of
/// today's chance.
const RECENT_SLOTS: i64 = 5;
/// Bounds the memory. It is several times what admission ever lets through.
const MOST_IN_SLOT: usize = 100_000;

pub struct Demand {
    estimate: Estimate,
    /// The purchases that have counted in the current slot.
    arrivals: BTreeMap<Sku, u32>,
    /// The buyers who have counted, by the slot in which their link was issued.
    counted: BTreeMap<i64, HashSet<BuyerKey>>,
}

impl Demand {
    pub fn new(sale: &Sale, now: Timestamp) -> Self {
        let opened_at = sale.terms.starts_at.max(sale.created_at);
        let is_opening = now.ms_since(opened_at) < GUESS_HOLDS_MS;
        let estimate = if is_opening {
            Estimate::guess(sale)
        } else {
            Estimate::default()
        };
        Self {
            estimate,
            arrivals: BTreeMap::new(),
            counted: BTreeMap::new(),
        }
    }

    pub fn crowd(&self) -> &[f64] {
        self.estimate.crowd()
    }

    /// The edge rolls once for each buyer and slot, and the estimate takes each arrival for one
    /// roll that won. So a buyer counts once for the slot in which they got their link, however
    /// many they got, and however often they send them.
    pub fn count(&mut self, purchase: &Purchase, now: Timestamp) {
        let slot = slot_of(purchase.link.issued_at());
        if (slot - slot_of(now)).abs() > RECENT_SLOTS {
            return;
        }
        let buyers = self.counted.entry(slot).or_default();
        if buyers.len() >= MOST_IN_SLOT || !buyers.insert(purchase.buyer_key) {
            return;
        }
        for line in purchase.link.lines.iter() {
            match self.arrivals.get_mut(&line.sku) {
                Some(count) => *count += 1,
                None => drop(self.arrivals.insert(line.sku.clone(), 1)),
            }
        }
    }

    pub fn end_slot(&mut self, sale: &Sale, now: Timestamp) {
        let arrivals = std::mem::take(&mut self.arrivals);
        self.estimate
            .end_slot(sale, now, |sku| arrivals.get(sku).copied().unwrap_or(0));
        self.counted
            .retain(|slot, _| slot_of(now) - slot <= RECENT_SLOTS);
    }
}

fn slot_of(time: Timestamp) -> i64 {
    time.ms() / SLOT_MS
}
