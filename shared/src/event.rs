//! What the shop is told, by webhook and in the event feed.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    entry::Entry, order::Order, order_state::named_enum, sale::Sale, timestamp::Timestamp,
};

named_enum!(EventType {
    OrderHeld = "order.held",
    OrderPaid = "order.paid",
    OrderExpired = "order.expired",
    OrderCancelled = "order.cancelled",
    OrderExtended = "order.extended",
    OrderRefundDue = "order.refund_due",
    OrderDuplicatePayment = "order.duplicate_payment",
    OrderRefunded = "order.refunded",
    OrderShipped = "order.shipped",
    OrderChargeChanged = "order.charge_changed",
    OrderPartlyRefunded = "order.partly_refunded",
    OrderShipmentChanged = "order.shipment_changed",
    OrderPaymentReused = "order.payment_reused",
    SaleSettled = "sale.settled",
    DrawFrozen = "draw.frozen",
    DrawWon = "draw.won",
    DrawDecided = "draw.decided",
    WaitlistJoined = "waitlist.joined",
    WaitlistLeft = "waitlist.left",
    WaitlistOffered = "waitlist.offered",
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Event {
    /// The same as the `webhook-id` header, on every attempt.
    pub id: String,
    #[serde(rename = "type")]
    pub kind: EventType,
    pub timestamp: Timestamp,
    /// The order, the sale or the entry, as the change left it.
    pub data: EventData,
    /// Who changed the order at the admin listener: a member of the staff, `owner` or `shop`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub who: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum EventData {
    Order(Box<Order>),
    Sale(Box<Sale>),
    Entry(Box<Entry>),
}

named_enum!(DeliveryState {
    Pending = "pending",
    Delivered = "delivered",
    Dead = "dead",
});

/// How the delivery of one event stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Webhook {
    pub id: String,
    pub state: DeliveryState,
    pub attempts: u32,
    pub next_attempt_at: Option<Timestamp>,
    pub last_error: Option<String>,
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Redelivered {
    /// How many webhooks will be sent again.
    pub count: u64,
}
