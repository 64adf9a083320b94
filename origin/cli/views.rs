//! The admin API's answers, as far as the commands show them.
//!
//! The server may be newer than this binary, and have states, modes and event types that it does
//! not know. So where the API's own types have an enum, these have the server's word.

use doorbuster_shared::checkout::ShipTo;
use doorbuster_shared::draw::{Mode, Phase};
use doorbuster_shared::ids::{BuyerId, OrderId, SaleId, Sku};
use doorbuster_shared::order::{OrderLine, Payment};
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::room::wire::ItemStatus;
use doorbuster_shared::sale::{Item, Status, Terms};
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::{AdmitPerMinute, Currency, Metadata};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::{Map, Value, json};

/// A value of one of the API's enums, whether or not this binary knows it.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Word<T> {
    Known(T),
    Unknown(String),
}

impl<T: PartialEq> PartialEq<T> for Word<T> {
    fn eq(&self, other: &T) -> bool {
        matches!(self, Self::Known(known) if known == other)
    }
}

impl<T: std::fmt::Display> std::fmt::Display for Word<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Known(known) => known.fmt(out),
            Self::Unknown(word) => out.write_str(&super::output::printable(word)),
        }
    }
}

#[derive(Deserialize)]
pub struct Sale {
    pub id: SaleId,
    pub mode: Word<Mode>,
    /// All but `terms.mode`, which means nothing here.
    #[serde(flatten, deserialize_with = "terms_of_any_mode")]
    pub terms: Terms,
    pub status: Word<Status>,
    pub paused: bool,
    pub settled_at: Option<Timestamp>,
    pub blocked_count: u64,
    pub entries: u64,
    pub waiting: u64,
    pub draw: Option<Draw>,
    pub items: Vec<Item>,
}

fn terms_of_any_mode<'de, D: Deserializer<'de>>(input: D) -> Result<Terms, D::Error> {
    let mut fields = Map::deserialize(input)?;
    fields.insert("mode".into(), json!(Mode::default()));
    serde_json::from_value(Value::Object(fields)).map_err(D::Error::custom)
}

#[derive(Deserialize)]
pub struct Draw {
    pub phase: Word<Phase>,
    pub beacon: Beacon,
    pub draws_at: Timestamp,
    pub list_hash: Option<String>,
    pub frozen_late: bool,
    pub winners: u64,
    pub decided_at: Option<Timestamp>,
    pub waitlist_closed: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Beacon {
    Known(doorbuster_shared::draw::Beacon),
    Unknown {
        #[serde(rename = "type")]
        kind: String,
    },
}

#[derive(Deserialize)]
pub struct Room {
    pub status: Word<Status>,
    pub opens_at: Timestamp,
    pub shuffled_at: Timestamp,
    pub public_shuffled_at: Option<Timestamp>,
    pub admit_per_minute: Option<AdmitPerMinute>,
    pub people: u64,
    pub items: Vec<ItemStatus>,
}

#[derive(Deserialize)]
pub struct Order {
    pub id: OrderId,
    pub sale: SaleId,
    pub buyer: Option<BuyerId>,
    pub state: Word<OrderState>,
    pub reason: Option<String>,
    pub lines: Vec<OrderLine>,
    pub total: u64,
    pub currency: Currency,
    pub currency_exponent: u8,
    pub created_at: Timestamp,
    pub pay_by: Option<Timestamp>,
    pub payments: Vec<Payment>,
    pub metadata: Option<Metadata>,
    pub test: bool,
    pub email: Option<String>,
    pub charged: Option<u64>,
    pub charge: Option<Charge>,
    pub ship_to: Option<ShipTo>,
    #[serde(default)]
    pub unchecked: Vec<String>,
    pub reference: Option<String>,
    pub shipment: Option<Shipment>,
    #[serde(default)]
    pub refunds: Vec<Refund>,
}

#[derive(Deserialize)]
pub struct Shipment {
    pub carrier: Option<String>,
    pub tracking_number: Option<String>,
    pub tracking_url: Option<String>,
    pub shipped_at: Timestamp,
}

#[derive(Deserialize)]
pub struct Refund {
    pub at: Timestamp,
    pub lines: Vec<Units>,
    pub amount: u64,
    pub restock: bool,
}

#[derive(Deserialize)]
pub struct Charge {
    pub state: String,
    pub reason: Option<String>,
    pub limit_by: Option<String>,
    pub shipping: u64,
    pub shipping_rate: Option<String>,
    pub tax: u64,
    pub refunded: u64,
    pub failure: Option<String>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub id: OrderId,
    pub sale: SaleId,
    pub buyer: Option<BuyerId>,
    pub state: String,
    pub lines: Vec<Units>,
    pub created_at: Timestamp,
    pub rank: Option<u64>,
    pub place: Option<u64>,
}

#[derive(Deserialize)]
pub struct Units {
    pub sku: Sku,
    pub quantity: u32,
}

#[derive(Deserialize)]
pub struct Event {
    #[serde(rename = "type")]
    pub kind: String,
    pub timestamp: Timestamp,
    pub who: Option<String>,
    #[serde(default)]
    data: Value,
}

impl Event {
    /// A field of whatever the event is about, if it has that field as text.
    pub fn about(&self, field: &str) -> Option<&str> {
        self.data[field].as_str()
    }
}

#[derive(Deserialize)]
pub struct Webhook {
    pub id: String,
    pub state: String,
    pub attempts: u32,
    pub next_attempt_at: Option<Timestamp>,
    pub last_error: Option<String>,
    pub event: Event,
}
