//! Orders as callers see them, and the requests that change them.

mod shipment;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checked::{NO_CONTROLS_PATTERN, checked_string, one_line_within};
use crate::checkout::{Charge, CheckoutKind, LimitBy, ShipTo};
use crate::email::Email;
use crate::ids::{BuyerId, OrderId, PaymentId, ProductId, SaleId, Sku};
use crate::order_state::{OrderState, Reason};
use crate::product::Options;
use crate::values::{Amount, Currency, Metadata, Name, Price, Quantity};
use crate::{input::Invalid, limits, timestamp::Timestamp};
pub use shipment::{Carrier, ShipRequest, Shipment, TrackingNumber};

checked_string!(
    /// The shop's own number for an order, compared byte for byte.
    Reference,
    |text| one_line_within(text, limits::REFERENCE_BYTES),
    {
        "type": "string", "minLength": 1, "maxLength": limits::REFERENCE_BYTES,
        "pattern": NO_CONTROLS_PATTERN
    }
);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub sku: Sku,
    pub quantity: Quantity,
}

/// What a buyer asks for. A sku appears once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Line>")]
#[schemars(inline, extend("minItems" = 1, "maxItems" = limits::LINES))]
pub struct Lines(Vec<Line>);

impl TryFrom<Vec<Line>> for Lines {
    type Error = Invalid;

    fn try_from(lines: Vec<Line>) -> Result<Self, Invalid> {
        if !(1..=limits::LINES).contains(&lines.len()) {
            return Err(Invalid(format!(
                "must hold 1 to {} lines, not {}",
                limits::LINES,
                lines.len()
            )));
        }
        for (index, line) in lines.iter().enumerate() {
            if lines[..index].iter().any(|earlier| earlier.sku == line.sku) {
                let sku = line.sku.as_str();
                return Err(Invalid(format!("the sku {sku:?} appears twice")));
            }
        }
        Ok(Self(lines))
    }
}

impl std::ops::Deref for Lines {
    type Target = [Line];

    fn deref(&self) -> &[Line] {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OrderLine {
    pub sku: Sku,
    pub quantity: Quantity,
    /// For one unit.
    pub price: Price,
    /// How many of its units have been refunded. Left out if none has.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub refunded: u32,
    /// The item's, as it is now. Null if the sale has no such item, as in some rejected orders.
    pub name: Option<Name>,
    pub product: Option<ProductId>,
    #[serde(default)]
    pub options: Options,
    /// The item's, if it has any. Only at the admin listener and in events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Metadata>,
}

fn is_zero(units: &u32) -> bool {
    *units == 0
}

impl OrderLine {
    /// A line that says nothing of its item yet.
    pub fn new(sku: Sku, quantity: Quantity, price: Price) -> Self {
        Self {
            sku,
            quantity,
            price,
            refunded: 0,
            name: None,
            product: None,
            options: Options::default(),
            metadata: None,
        }
    }

    pub fn unpriced(&self) -> Line {
        Line {
            sku: self.sku.clone(),
            quantity: self.quantity,
        }
    }
}

/// Writes only each line's sku, quantity and price.
pub struct BareLines<'a>(pub &'a [OrderLine]);

impl Serialize for BareLines<'_> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Bare<'a> {
            sku: &'a Sku,
            quantity: Quantity,
            price: Price,
        }
        out.collect_seq(self.0.iter().map(|line| Bare {
            sku: &line.sku,
            quantity: line.quantity,
            price: line.price,
        }))
    }
}

/// Cannot overflow: see [`limits::TOTAL`].
pub fn total(lines: &[OrderLine]) -> u64 {
    lines
        .iter()
        .map(|line| line.price.get() * u64::from(line.quantity.get()))
        .sum()
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Payment {
    pub payment_id: PaymentId,
    /// Null if the shop stated none.
    pub amount: Option<Amount>,
    pub received_at: Timestamp,
}

/// A refund that named its units.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PartRefund {
    pub at: Timestamp,
    pub lines: Vec<Line>,
    /// The units' prices, with no shipping or tax.
    pub amount: u64,
    pub restock: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Order {
    pub id: OrderId,
    /// Rises with every change. 0 while `pending`.
    pub version: u32,
    pub sale: SaleId,
    /// Null once erased.
    pub buyer: Option<BuyerId>,
    pub state: OrderState,
    pub reason: Option<Reason>,
    /// As they were ordered, like `total`. A refund lowers neither.
    pub lines: Vec<OrderLine>,
    pub total: u64,
    pub currency: Currency,
    /// How many decimal places the minor unit is: 2 for EUR, 0 for JPY.
    pub currency_exponent: u8,
    pub created_at: Timestamp,
    /// Null for an order that was never held.
    pub pay_by: Option<Timestamp>,
    /// Where the buyer pays at the shop's own checkout. Set while the order is `held`.
    pub checkout_url: Option<String>,
    pub payments: Vec<Payment>,
    pub metadata: Option<Metadata>,
    pub test: bool,
    /// The sale's.
    #[serde(default)]
    pub checkout: CheckoutKind,
    /// What Stripe captured, with shipping and tax. A refund does not lower it.
    pub charged: Option<u64>,
    /// Null until the buyer has been sent to Stripe.
    pub charge: Option<Box<Charge>>,
    /// From Stripe's page. Null once the buyer is erased.
    pub ship_to: Option<Box<ShipTo>>,
    /// The one that the buyer last signed in with. Null once they are erased.
    pub email: Option<Email>,
    /// Those of the sale's `limit_by` for which the order had no value, and so passed unchecked.
    /// Only at the admin listener and in events.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<LimitBy>,
    /// The shop's own number for it.
    pub reference: Option<Reference>,
    /// Null unless it was shipped with a carrier, a number or a link.
    pub shipment: Option<Box<Shipment>>,
    /// Oldest first.
    #[serde(default)]
    pub refunds: Vec<PartRefund>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PayRequest {
    pub payment_id: PaymentId,
    /// If given, it must be the order's total.
    pub amount: Option<Amount>,
    /// The shop's own number for the order. It stays that of the first payment that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<Reference>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExtendRequest {
    pub pay_by: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RefundRequest {
    /// Whether the units can be sold again. If not, they leave the item's `total`.
    #[serde(default)]
    pub restock: bool,
    /// Only these units. The order keeps its state until it has none left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Lines>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EraseRequest {
    /// An id, or an e-mail address for everyone who has signed in with it.
    pub buyer: BuyerId,
}
