//! What one buyer has in one sale.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::entry::Entry;
use crate::ids::Sku;
use crate::order::Order;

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
