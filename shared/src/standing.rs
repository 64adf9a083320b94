//! What one buyer has in one sale.

pub mod roster;
pub mod shelf;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::entry::Entry;
use crate::ids::Sku;
use crate::order::{Order, OrderLine};

/// How many of a buyer's orders their standing shows.
pub const ORDERS_SHOWN: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StandingQuery {
    /// Asks the ledger even if the edge knows of nothing that the buyer has. Send it only just after
    /// a purchase or an entry, since it always counts against the throttles.
    #[serde(default)]
    pub fresh: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    /// The newest first, and at most 20. None is `rejected`.
    pub orders: Vec<Order>,
    /// What counts against the buyer's limits: the units of all their live orders.
    pub owned: Vec<Owned>,
    /// Their latest entry, in the draw or on the waitlist.
    pub entry: Option<Entry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Owned {
    pub sku: Sku,
    pub quantity: u64,
}

/// Adds up the units of orders, by item.
#[derive(Default)]
pub struct Tally(BTreeMap<Sku, u64>);

impl Tally {
    pub fn add(&mut self, lines: &[OrderLine]) {
        for line in lines {
            *self.0.entry(line.sku.clone()).or_default() += u64::from(line.quantity.get());
        }
    }
}

impl From<Tally> for Vec<Owned> {
    fn from(tally: Tally) -> Self {
        let owned = |(sku, quantity)| Owned { sku, quantity };
        tally.0.into_iter().map(owned).collect()
    }
}
