//! The crowd that asks for each sale's items, as this origin reckons it from the audience that
//! the edge reports and the links that reach it. The edge admits buyers by this.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use doorbuster_shared::admission::{Estimate, SLOT_MS};
use doorbuster_shared::ids::Sku;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;
use parking_lot::Mutex;

use super::catalog::CachedSale;
use super::per_sale::PerSale;
use crate::clock;
use crate::model::{BuyerKey, Purchase};

/// An origin that starts later than this into a sale measures the crowd, which may be long gone,
/// without the merchant's guess.
const GUESS_HOLDS_MS: i64 = 30_000;
/// A link that is further from now than this many slots says nothing of today's crowd, or of
/// today's chance.
const RECENT_SLOTS: i64 = 5;
/// Bounds the memory. It is several times what admission ever lets through.
const MOST_IN_SLOT: usize = 100_000;

#[derive(Default)]
pub struct Demand(PerSale<Mutex<Crowd>>);

impl Demand {
    pub(super) fn count(&self, sale: &Arc<CachedSale>, purchase: &Purchase) {
        self.of(sale).lock().count(purchase, clock::now());
    }

    /// Takes in an isolate's report of those who wait for the sale to open.
    pub(super) fn hear(&self, sale: &Arc<CachedSale>, report: &str) {
        let stored = sale.stored();
        self.of(sale).lock().estimate.hear(&stored.sale, report);
    }

    /// The buyers in a slot, for each of the sale's items.
    pub(super) fn estimate(&self, sale: &Arc<CachedSale>) -> Vec<f64> {
        let mut crowd = self.of(sale).lock().estimate.crowd().to_vec();
        crowd.resize(sale.stored().sale.items.len(), 0.0);
        crowd
    }

    /// Call once for each of admission's slots. It moves the estimate toward what has arrived.
    pub fn end_slot(&self, sale: &Arc<CachedSale>) {
        let stored = sale.stored();
        self.of(sale).lock().end_slot(&stored.sale, clock::now());
    }

    fn of(&self, sale: &Arc<CachedSale>) -> Arc<Mutex<Crowd>> {
        let make = || Mutex::new(Crowd::new(&sale.stored().sale, clock::now()));
        self.0.get_or_make(sale, make)
    }
}

struct Crowd {
    estimate: Estimate,
    /// The purchases that have counted in the current slot.
    arrivals: BTreeMap<Sku, u32>,
    /// The buyers who have counted, by the slot in which their link was issued.
    counted: BTreeMap<i64, HashSet<BuyerKey>>,
}

impl Crowd {
    fn new(sale: &Sale, now: Timestamp) -> Self {
        let opened_at = sale.terms.starts_at.max(sale.created_at);
        let estimate = if now.ms_since(opened_at) < GUESS_HOLDS_MS {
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

    /// The edge rolls once for each buyer and slot, and the estimate takes each arrival for one
    /// roll that won. So a buyer counts once for the slot in which they got their link, however
    /// many they got, and however often they send them.
    fn count(&mut self, purchase: &Purchase, now: Timestamp) {
        let slot = slot_of(purchase.link.issued_at());
        if (slot - slot_of(now)).abs() > RECENT_SLOTS {
            return;
        }
        let buyers = self.counted.entry(slot).or_default();
        if buyers.len() >= MOST_IN_SLOT || buyers.contains(&purchase.buyer_key) {
            return;
        }
        buyers.insert(purchase.buyer_key);
        for line in purchase.link.lines.iter() {
            *self.arrivals.entry(line.sku.clone()).or_default() += 1;
        }
    }

    fn end_slot(&mut self, sale: &Sale, now: Timestamp) {
        if self.counted.is_empty() && self.estimate.is_at_rest(sale, now) {
            return;
        }
        let arrivals = std::mem::take(&mut self.arrivals);
        let arrivals_of = |sku: &Sku| arrivals.get(sku).copied().unwrap_or(0);
        self.estimate.end_slot(sale, now, arrivals_of);
        let oldest = slot_of(now) - RECENT_SLOTS;
        self.counted.retain(|slot, _| *slot >= oldest);
    }
}

fn slot_of(time: Timestamp) -> i64 {
    time.ms() / SLOT_MS
}
