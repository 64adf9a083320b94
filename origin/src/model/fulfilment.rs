//! Pick lists and uploads of tracking numbers.

use std::collections::BTreeMap;

use doorbuster_shared::ids::{OrderId, ProductId, Sku};
use doorbuster_shared::order::{Order, OrderLine, ShipRequest};
use doorbuster_shared::{product::Options, sale::Item, values::Name};
use schemars::JsonSchema;
use serde::Serialize;

/// What is paid, and neither shipped nor refunded.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PickList {
    pub orders: u64,
    pub units: u64,
    /// In the sale's order. An item with nothing to pick is left out.
    pub items: Vec<ItemToPick>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ItemToPick {
    pub sku: Sku,
    pub name: Name,
    pub product: Option<ProductId>,
    pub options: Options,
    pub units: u64,
    /// How many orders have it.
    pub orders: u64,
}

/// A pick list while its orders are counted.
#[derive(Default)]
pub struct Picks {
    orders: u64,
    by_item: BTreeMap<Sku, ItemCount>,
}

#[derive(Default)]
struct ItemCount {
    units: u64,
    orders: u64,
}

impl Picks {
    /// `lines` are the units that the order still has.
    pub fn add_order(&mut self, lines: Vec<OrderLine>) {
        self.orders += 1;
        for line in lines {
            let count = self.by_item.entry(line.sku).or_default();
            count.units += u64::from(line.quantity.get());
            count.orders += 1;
        }
    }

    /// `items` are the sale's. None that has an order can have been removed.
    pub fn into_list(self, items: &[Item]) -> PickList {
        let to_pick = |item: &Item| {
            let count = self.by_item.get(&item.sku)?;
            Some(ItemToPick {
                sku: item.sku.clone(),
                name: item.name.clone(),
                product: item.product.clone(),
                options: item.options.clone(),
                units: count.units,
                orders: count.orders,
            })
        };
        PickList {
            orders: self.orders,
            units: self.by_item.values().map(|count| count.units).sum(),
            items: items.iter().filter_map(to_pick).collect(),
        }
    }
}

/// A page of the orders that wait to be packed.
pub struct PackingPage {
    /// Each with the name that its buyer signed in with.
    pub orders: Vec<(Order, Option<Name>)>,
    pub next_cursor: Option<String>,
}

/// What a file of tracking numbers says.
#[derive(Debug)]
pub struct TrackingFile {
    /// One for each order, in the file's order.
    pub parcels: Vec<Parcel>,
    pub refused: Vec<RefusedRow>,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Parcel {
    /// Those that have its number. Never none.
    pub rows: Vec<usize>,
    pub order: OrderId,
    pub request: ShipRequest,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RefusedRow {
    /// Counted from 1, as a spreadsheet or an editor shows it.
    pub row: usize,
    /// Null if the row has no order's id.
    pub order: Option<OrderId>,
    pub why: String,
}

/// What came of a file of tracking numbers. The counts are of orders.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct UploadedShipments {
    /// False after a dry run, or if any row is refused. Nothing has then changed, and the counts
    /// say what would.
    pub applied: bool,
    pub shipped: usize,
    /// Shipped before, with other details.
    pub corrected: usize,
    /// Shipped before, with these details.
    pub unchanged: usize,
    /// By row.
    pub refused: Vec<RefusedRow>,
    /// What the operator should know about how the file was read.
    pub warnings: Vec<String>,
}
