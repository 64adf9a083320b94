//! The edge's copy of the list of sales, with their items or without.

use std::collections::BTreeMap;
use std::rc::Rc;

use doorbuster_shared::{draw::Mode, snapshot::Snapshot};
use doorbuster_shared::{ids::SaleId, summary::LightSnapshot, timestamp::Timestamp};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::copies::{Document, Reading, Stamp};

/// The listed sales. Each is read and dated by itself, so that none can spoil another.
#[derive(Clone)]
pub struct Listing<T>(BTreeMap<SaleId, Listed<T>>);

#[derive(Clone)]
struct Listed<T> {
    sale: Rc<T>,
    stamp: Stamp,
}

/// A form in which a sale is listed.
pub trait Form: Clone {
    fn read(json: &str, reading: &Reading<'_>) -> serde_json::Result<Self>;

    fn snapshot(&self) -> &Snapshot;
}

impl Form for Snapshot {
    /// A waiting room is listed as first-come, for the sake of the first release's edge.
    fn read(json: &str, reading: &Reading<'_>) -> serde_json::Result<Self> {
        let mut snapshot = Self::parse(json, reading)?;
        if snapshot.sale.room_opens_at.is_some() {
            snapshot.sale.mode = Mode::WaitingRoom;
        }
        Ok(snapshot)
    }

    fn snapshot(&self) -> &Snapshot {
        self
    }
}

impl Form for LightSnapshot {
    /// An origin that does not know the light form sends the whole snapshot. Its items are let go
    /// before the next sale is read.
    fn read(json: &str, reading: &Reading<'_>) -> serde_json::Result<Self> {
        serde_json::from_str(json).or_else(|_| Snapshot::parse(json, reading).map(Self::from))
    }

    fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }
}

impl<T: Form> Listing<T> {
    /// Sorted by id.
    pub fn sales(&self) -> impl Iterator<Item = &T> {
        self.0.values().map(|listed| &*listed.sale)
    }
}

impl<T: Form> Document for Listing<T> {
    fn parse(json: &str, reading: &Reading<'_>) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Unread<'a> {
            #[serde(borrow)]
            sales: Vec<&'a RawValue>,
        }
        let mut sales = BTreeMap::new();
        for unread in serde_json::from_str::<Unread<'_>>(json)?.sales {
            match T::read(unread.get(), reading) {
                Ok(sale) => {
                    let id = sale.snapshot().sale.id.clone();
                    let listed = Listed {
                        stamp: reading.stamp(sale.snapshot().age_ms),
                        sale: sale.into(),
                    };
                    sales.insert(id, listed);
                }
                Err(error) => (reading.warn)(error),
            }
        }
        Ok(Self(sales))
    }

    fn age_ms(&self) -> u64 {
        let ages = self.sales().map(|sale| sale.snapshot().age_ms);
        ages.min().unwrap_or(0)
    }

    fn inherit(&mut self, kept: &Self, read_at: Timestamp) {
        for (id, old) in &kept.0 {
            let Some(new) = self.0.get_mut(id) else {
                // This origin may not have heard of the sale yet.
                if read_at <= old.stamp.received_at {
                    self.0.insert(id.clone(), old.clone());
                }
                continue;
            };
            let order = new.sale.snapshot().compare(old.sale.snapshot());
            match new.stamp.replacing(old.stamp, order) {
                Some(stamp) => new.stamp = stamp,
                None => *new = old.clone(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::rules::copies::Dated;
    use crate::rules::copies::tests::{read, snapshot_json};

    #[test]
    fn each_listed_sale_keeps_its_newest_version() {
        let listing = |sales: &[(&str, u64)], age_ms, ms| {
            let sales: Vec<_> = sales
                .iter()
                .map(|&(id, version)| snapshot_json(id, 5, version, age_ms))
                .collect();
            read::<Listing<Snapshot>>(Some(json!({"sales": sales})), ms, 0)
        };
        let versions = |kept: &Dated<Listing<Snapshot>>| {
            kept.found()
                .unwrap()
                .sales()
                .map(|it| it.version)
                .collect::<Vec<_>>()
        };
        let first = listing(&[("a", 10), ("b", 20), ("c", 30)], 0, 0);
        let second = listing(&[("a", 9), ("b", 21)], 1_200, 1_000)
            .replacing(Some(&first))
            .unwrap();
        assert_eq!(versions(&second), [10, 21, 30]);
        let third = listing(&[("a", 9), ("b", 21)], 0, 2_000)
            .replacing(Some(&second))
            .unwrap();
        assert_eq!(versions(&third), [9, 21]);
    }

    #[test]
    fn a_light_listing_keeps_no_item_of_an_origin_that_sends_them() {
        let light = |sale| {
            let copy = read::<Listing<LightSnapshot>>(Some(json!({"sales": [sale]})), 0, 0);
            copy.found().unwrap().sales().next().unwrap().clone()
        };
        let reduced = light(snapshot_json("s", 5, 1, 0));
        assert_eq!(reduced.snapshot.sale.items, []);
        assert_eq!(reduced.goods.available, 1);
        assert_eq!(light(json!(reduced)), reduced);
    }
}
