//! An event as it is stored.

use doorbuster_shared::draw::Mode;
use doorbuster_shared::entry::EntryState;
use doorbuster_shared::event::EventType;
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;
use serde::{Deserialize, Serialize};

use super::charge::ChargeRow;
use super::entry::EntryRow;
use super::order::OrderRow;
use super::sale::released_mode;

/// The types of an order's events that the first release lacks.
const NEWER_TYPES: [EventType; 4] = [
    EventType::OrderChargeChanged,
    EventType::OrderPartlyRefunded,
    EventType::OrderShipmentChanged,
    EventType::OrderPaymentReused,
];

/// What never changes about an order or an entry, and its buyer, are read from its row when the
/// event is, so erasing a buyer reaches past events too.
#[derive(Serialize, Deserialize)]
pub struct Note<Kind = EventType> {
    /// It is read as text, since a newer origin has more types.
    #[serde(rename = "type")]
    pub kind: Kind,
    /// The true type, where `kind` only stands in for it. The first release fails on a type that it
    /// does not know, and so could never be gone back to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub newer_type: Option<Kind>,
    /// The same for the sale's mode.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub newer_mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<OrderThen>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sale: Option<Box<Sale>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<EntryThen>,
    /// The name of whoever asked for the change at the admin listener.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub who: Option<String>,
}

/// What can change of an entry, as it was at the event.
#[derive(Serialize, Deserialize)]
pub struct EntryThen {
    pub no: u64,
    pub state: EntryState,
    pub place: Option<u64>,
}

/// What can change of an order, as it was at the event.
#[derive(Serialize, Deserialize)]
pub struct OrderThen {
    pub no: u64,
    pub version: u32,
    pub state: OrderState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    pub pay_by_ms: Option<i64>,
    /// How many it had.
    pub payments: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charge: Option<Box<ChargeRow>>,
}

impl Note {
    pub fn of_order(kind: EventType, row: &OrderRow) -> Self {
        let then = OrderThen {
            no: row.order_no,
            version: row.version,
            state: row.state,
            reason: row.reason,
            pay_by_ms: row.pay_by.map(Timestamp::ms),
            payments: row.payments.len(),
            charge: row.charge.clone(),
        };
        let is_newer = NEWER_TYPES.contains(&kind);
        Self {
            kind: if is_newer {
                EventType::OrderExtended
            } else {
                kind
            },
            newer_type: is_newer.then_some(kind),
            newer_mode: None,
            order: Some(then),
            sale: None,
            entry: None,
            who: None,
        }
    }

    pub fn of_sale(kind: EventType, mut sale: Sale) -> Self {
        let mode = sale.terms.mode;
        sale.terms.mode = released_mode(mode);
        Self {
            kind,
            newer_type: None,
            newer_mode: (sale.terms.mode != mode).then_some(mode),
            order: None,
            sale: Some(sale.into()),
            entry: None,
            who: None,
        }
    }

    pub fn of_entry(kind: EventType, row: &EntryRow, place: Option<u64>) -> Self {
        let then = EntryThen {
            no: row.entry_no,
            state: row.state,
            place,
        };
        Self {
            kind,
            newer_type: None,
            newer_mode: None,
            order: None,
            sale: None,
            entry: Some(then),
            who: None,
        }
    }
}

impl OrderThen {
    /// Today's row, taken back to the event.
    pub fn restore(&self, mut row: OrderRow) -> OrderRow {
        row.version = self.version;
        row.state = self.state;
        row.reason = self.reason;
        row.pay_by = self.pay_by_ms.map(Timestamp::from_ms);
        row.payments.truncate(self.payments);
        row.charge.clone_from(&self.charge);
        if let Some(aftercare) = &mut row.aftercare {
            aftercare.take_back_to(self.version);
        }
        row
    }
}
