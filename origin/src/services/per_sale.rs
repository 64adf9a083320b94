//! State that a service keeps for each sale in the catalog.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::RwLock;

use super::catalog::CachedSale;

/// A sale that leaves the catalog and comes back begins with new state. What is left of one that
/// has gone is dropped when the next sale gets some.
pub struct PerSale<T>(RwLock<HashMap<usize, Kept<T>>>);

/// It is kept under the sale's address, which no other can have while `sale` points to it.
struct Kept<T> {
    sale: Weak<CachedSale>,
    state: Arc<T>,
}

impl<T> Default for PerSale<T> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<T> PerSale<T> {
    /// The state must not keep the sale alive.
    pub fn get_or_make(&self, sale: &Arc<CachedSale>, make: impl FnOnce() -> T) -> Arc<T> {
        let address = Arc::as_ptr(sale).addr();
        if let Some(kept) = self.0.read().get(&address) {
            return kept.state.clone();
        }
        let mut all = self.0.write();
        all.retain(|_, kept| kept.sale.strong_count() > 0);
        let kept = all.entry(address).or_insert_with(|| Kept {
            sale: Arc::downgrade(sale),
            state: Arc::new(make()),
        });
        kept.state.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::samples;

    #[test]
    fn state_lasts_as_long_as_its_sale() {
        let cached = || Arc::new(CachedSale::new(samples::sale(1).into()));
        let per_sale = PerSale::default();
        let first = cached();
        let state = Arc::downgrade(&per_sale.get_or_make(&first, || "first"));
        assert_eq!(*per_sale.get_or_make(&first, || "other"), "first");

        drop(first);
        assert_eq!(*per_sale.get_or_make(&cached(), || "second"), "second");
        assert_eq!(state.strong_count(), 0);
    }
}
