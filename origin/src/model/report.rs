//! A sale's report, and what it is worked out from.

use std::collections::HashMap;

use doorbuster_shared::ids::{ProductId, SaleId, Sku};
use doorbuster_shared::interest::{MarkKey, Sketch, Subject};
use doorbuster_shared::order::Line;
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::product::Options;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::{Currency, Name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Aftercare, BuyerKey, ChargeRow, StoredSale};

/// The fields of a report, and of its items, that come from the edge's sketches.
pub const ESTIMATES: [&str; 3] = ["asked", "missed_out", "wanted_by"];

/// How a sale has gone. Amounts are the items' prices in the minor unit, without shipping or tax.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SaleReport {
    pub sale: SaleId,
    pub currency: Currency,
    pub currency_exponent: u8,
    /// The moment of the ledger that all the figures are of.
    pub as_of: Timestamp,
    /// `gross` less `refunded`.
    pub revenue: u64,
    /// Of every order that was paid and got its units, whatever came after.
    pub gross: u64,
    /// What has gone back of that, or is on its way back.
    pub refunded: u64,
    /// The part of `refunded` that names no item: part refunds made in Stripe's dashboard.
    pub refunded_without_item: u64,
    /// Of the orders that are `refund_due`. It is owed to buyers, and is no part of `revenue`.
    pub refund_due: u64,
    /// The orders that are paid or shipped.
    pub orders: u64,
    /// Every order that has had units: all but the rejected.
    pub holds: u64,
    /// Those that were paid and got their units, even late, and even if refunded since.
    pub holds_paid: u64,
    /// Those that are still held.
    pub holds_open: u64,
    /// `holds_paid` over `holds`. Null with no holds.
    pub paid_share: Option<f64>,
    /// Null if any item is unlimited.
    pub units_made: Option<u64>,
    /// Paid or shipped, and not refunded.
    pub units_sold: u64,
    /// Units sold over units made, of the items whose stock is limited. Null if none was made.
    pub sell_through: Option<f64>,
    /// When the last item sold out. Null if one has not.
    pub sold_out_at: Option<Timestamp>,
    /// From `starts_at`, or from when the sale was made or published if that was later. Null in a
    /// draw, which hands out its units all at once.
    pub seconds_to_sell_out: Option<f64>,
    /// Those who got an order, paid or not. Each order of an erased buyer counts as one.
    pub buyers: u64,
    /// An estimate: `buyers` and `missed_out` together.
    pub asked: u64,
    /// An estimate of the distinct buyers who asked while the sale was on, and got no order.
    pub missed_out: u64,
    /// The names of the fields, here and in `items`, that are estimates.
    pub estimates: Vec<String>,
    pub items: Vec<ItemReport>,
    /// From the first order to the last, with no gaps.
    pub timeline: Vec<TimelinePoint>,
    pub timeline_step_seconds: u64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ItemReport {
    pub sku: Sku,
    pub name: Name,
    pub product: Option<ProductId>,
    pub options: Options,
    /// The stock after restocks, with the units that refunds have written off. Null if unlimited.
    pub made: Option<u64>,
    /// Units that are paid or shipped, and not refunded.
    pub sold: u64,
    /// Units that were sold and then refunded.
    pub refunded: u64,
    /// The prices of the units in `sold`.
    pub revenue: u64,
    /// `sold` over `made`.
    pub sell_through: Option<f64>,
    /// When all that was made was first held or paid for.
    pub sold_out_at: Option<Timestamp>,
    /// Counted as the sale's is.
    pub seconds_to_sell_out: Option<f64>,
    /// An estimate of the distinct buyers who asked for it, whether or not they got it.
    pub wanted_by: u64,
}

/// The orders that were placed in one step of time, as they stand now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct TimelinePoint {
    /// When the step begins.
    pub at: Timestamp,
    pub holds: u64,
    /// Those that are paid or shipped.
    pub orders: u64,
    pub units: u64,
    pub revenue: u64,
}

/// What a report needs of an order that was not rejected.
pub struct ReportedOrder {
    /// `None` once the buyer is erased.
    pub buyer_key: Option<BuyerKey>,
    pub state: OrderState,
    pub reason: Option<Reason>,
    pub created_at: Timestamp,
    pub pay_by: Option<Timestamp>,
    /// Without the units that `refunds` have taken out.
    pub lines: Vec<ReportedLine>,
    pub refunds: Vec<ReportedRefund>,
    pub charge: Option<ChargeRow>,
}

#[derive(Deserialize)]
pub struct ReportedLine {
    pub sku: Sku,
    pub quantity: u64,
    pub price: u64,
}

/// A refund by line that left the order some units.
pub struct ReportedRefund {
    pub lines: Vec<ReportedLine>,
    pub restock: bool,
}

impl ReportedRefund {
    /// `lines` are those that the order has left. A refund that named the last units took none out
    /// of them, and is a refund of the whole order.
    pub fn all_of(aftercare: &Aftercare, lines: &[ReportedLine]) -> Vec<Self> {
        let ordered = aftercare.ordered.as_deref().unwrap_or_default();
        let priced = |line: &Line| {
            let as_ordered = ordered.iter().find(|it| it.sku == line.sku)?;
            Some(ReportedLine {
                sku: line.sku.clone(),
                quantity: line.quantity.get().into(),
                price: as_ordered.price.get(),
            })
        };
        let mut units: u64 = ordered.iter().map(|it| u64::from(it.quantity.get())).sum();
        let mut refunds = Vec::new();
        for refund in aftercare.part_refunds() {
            if units <= units_in(lines) {
                break;
            }
            let lines: Vec<_> = refund.lines.iter().filter_map(priced).collect();
            units = units.saturating_sub(units_in(&lines));
            let restock = refund.restock;
            refunds.push(Self { lines, restock });
        }
        refunds
    }
}

pub fn units_in(lines: &[ReportedLine]) -> u64 {
    lines.iter().map(|line| line.quantity).sum()
}

pub type Sketches = HashMap<Subject, Sketch>;

/// The gate's id is random, never changes, and is shown to no shopper.
pub fn mark_key(stored: &StoredSale) -> MarkKey {
    MarkKey(stored.gate_id)
}
