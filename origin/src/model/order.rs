//! An order as the ledger keeps it, and what can be asked of one.

use std::collections::HashMap;
use std::sync::Arc;

use doorbuster_shared::checkout::{CheckoutKind, LimitBy};
use doorbuster_shared::email::Email;
use doorbuster_shared::ids::{BuyerId, IdempotencyKey, OrderId, PaymentId, ProductId, SaleId, Sku};
use doorbuster_shared::order::{Lines, OrderLine, PayRequest, Payment, Reference, ShipRequest};
use doorbuster_shared::order_state::{Action, OrderState, Reason};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::product::Options;
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::{Currency, Metadata, Name, WebUrl};
use serde::Deserialize;

use super::aftercare::Aftercare;
use super::buyer::BuyerKey;
use super::charge::{ChargeNews, ChargeRow, Payer, Stage};
use super::staff::Actor;

#[derive(Clone, Debug)]
pub struct OrderRow {
    pub sale_no: u32,
    /// Counts from 1 in each sale, in the order of the commits.
    pub order_no: u64,
    pub id: OrderId,
    /// `None`, like `buyer`, once the buyer has been erased.
    pub buyer_key: Option<BuyerKey>,
    pub buyer: Option<BuyerId>,
    pub state: OrderState,
    pub reason: Option<Reason>,
    pub version: u32,
    pub created_at: Timestamp,
    pub pay_by: Option<Timestamp>,
    /// The units that it has, less any that a part refund has taken, so that whatever counts units
    /// need not know of those. Each has its sku, quantity and price, and [`Billing`] has the rest.
    pub lines: Vec<OrderLine>,
    pub metadata: Option<Metadata>,
    pub payments: Vec<Payment>,
    /// What the buyer of a `rejected` order heard, and hears again if they send the link again.
    pub refusal: Option<Problem>,
    /// The buyer's, as it is now.
    pub email: Option<Email>,
    /// The kinds of limit key for which it had no value.
    pub unchecked: Vec<LimitBy>,
    pub charge: Option<Box<ChargeRow>>,
    /// Once Stripe has captured the money, and until the buyer is erased.
    pub payer: Option<Box<Payer>>,
    pub aftercare: Option<Box<Aftercare>>,
}

impl OrderRow {
    /// Its lines before any part refund.
    pub fn ordered(&self) -> &[OrderLine] {
        let ordered = self.aftercare.as_ref().and_then(|it| it.ordered.as_ref());
        ordered.unwrap_or(&self.lines)
    }

    pub fn stage(&self) -> Option<Stage> {
        self.charge.as_ref().map(|charge| charge.stage)
    }
}

/// A request to change an order.
pub struct OrderRequest {
    pub id: OrderId,
    /// With one, another buyer's order is not found.
    pub owner: Option<BuyerId>,
    /// Whoever asks at the admin listener.
    pub actor: Option<Actor>,
    pub change: OrderChange,
}

/// The order as a request has left it, or why that request was refused.
pub type OrderAnswer = Result<OrderRow, Problem>;

#[derive(Clone)]
pub enum OrderChange {
    Pay(PayRequest),
    /// To this `pay_by`.
    Extend(Timestamp),
    Act(Action),
    Ship(ShipRequest),
    RefundLines(LinesRefund),
    /// Asks Stripe again for a refund that has failed.
    RetryRefund,
    Charge(ChargeNews),
}

impl OrderChange {
    /// The id of the payment that it brings.
    pub fn payment_id(&self) -> Option<&PaymentId> {
        match self {
            Self::Pay(payment) => Some(&payment.payment_id),
            Self::Charge(news) => news.paid().map(|paid| &paid.payment_id),
            _ => None,
        }
    }

    /// Its name in the activity list, which is that of its route.
    pub fn action(&self) -> &'static str {
        match self {
            Self::Pay(_) | Self::Charge(_) => "pay_order",
            Self::Extend(_) => "extend_order",
            Self::Ship(_) | Self::Act(Action::Ship) => "ship_order",
            Self::RefundLines(_) | Self::Act(Action::Refund { .. }) => "refund_order",
            Self::RetryRefund => "retry_refund",
            Self::Act(_) => "cancel_order",
        }
    }
}

#[derive(Clone)]
pub struct LinesRefund {
    pub lines: Lines,
    pub restock: bool,
    /// With one, the request applies to its order once.
    pub key: Option<IdempotencyKey>,
}

/// What becomes of requests that stand or fall together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commit {
    IfAllGranted,
    /// A dry run.
    Never,
}

/// What a request to ship has done to its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shipped {
    Newly,
    Corrected,
    Unchanged,
}

#[derive(Clone, Default)]
pub struct OrderFilter {
    pub sale: Option<SaleId>,
    pub state: Option<OrderState>,
    /// Any of these.
    pub buyers: Option<Vec<BuyerId>>,
    pub payment_id: Option<PaymentId>,
    pub reference: Option<Reference>,
    /// Only the orders of rehearsals, or only the others.
    pub test: Option<bool>,
    pub newest_first: bool,
}

/// What an order shows of its sale.
#[derive(Clone)]
pub struct Billing<'a> {
    pub sale: SaleId,
    pub terms: BillingTerms,
    pub items: BilledItems<'a>,
}

/// Where an order's lines find their items.
#[derive(Clone)]
pub enum BilledItems<'a> {
    InSale(&'a Sale),
    /// Those of one sale that were read with some orders.
    Read(Arc<HashMap<Sku, ItemFacts>>),
}

/// What an order's line shows of its item.
#[derive(Clone)]
pub struct ItemFacts {
    pub name: Name,
    pub product: Option<ProductId>,
    pub options: Options,
    /// Never for a shopper.
    pub metadata: Option<Metadata>,
}

/// These few terms are read on their own, so that the orders of a kind of sale that this origin
/// does not know are still listed and announced.
#[derive(Clone, Deserialize)]
pub struct BillingTerms {
    #[serde(default)]
    pub checkout: CheckoutKind,
    pub checkout_url: Option<WebUrl>,
    pub currency: Currency,
    pub currency_exponent: u8,
    pub test: bool,
}

impl BilledItems<'_> {
    /// `None` if the sale has no such item.
    pub fn facts(&self, sku: &Sku) -> Option<ItemFacts> {
        match self {
            Self::Read(items) => items.get(sku).cloned(),
            Self::InSale(sale) => sale.item(sku).map(|item| ItemFacts {
                name: item.name.clone(),
                product: item.product.clone(),
                options: item.options.clone(),
                metadata: item.metadata.clone(),
            }),
        }
    }
}

impl<'a> Billing<'a> {
    pub fn of(sale: &'a Sale) -> Self {
        Self {
            sale: sale.id.clone(),
            terms: BillingTerms {
                checkout: sale.terms.checkout,
                checkout_url: sale.terms.checkout_url.clone(),
                currency: sale.terms.currency.clone(),
                currency_exponent: sale.terms.currency_exponent,
                test: sale.terms.test,
            },
            items: BilledItems::InSale(sale),
        }
    }
}
