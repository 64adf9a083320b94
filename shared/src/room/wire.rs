//! The room's requests and answers, as shoppers and staff see them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::forecast::Line;
use super::key::LineKey;
use super::ticket::SignedTicket;
use crate::order_state::named_enum;
use crate::values::{AdmitPerMinute, TurnstileToken};
use crate::{ids::Sku, limits, sale::Status, timestamp::Timestamp};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RoomRequest {
    /// Without one, the buyer joins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<SignedTicket>,
    /// What the buyer has chosen. With none, the answer is for the item that is best for them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = limits::LINES))]
    pub skus: Option<Vec<Sku>>,
    /// Needed once, if the sale has `turnstile`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turnstile_token: Option<TurnstileToken>,
}

named_enum!(
    /// `sold_out` is of the chosen items, and ends if units come back.
    TurnState {
        BeforeStart = "before_start",
        Waiting = "waiting",
        Called = "called",
        SoldOut = "sold_out",
    }
);

named_enum!(
    /// Whether the stock will last until a ticket's turn.
    Outlook {
        Likely = "likely",
        Possible = "possible",
        Unlikely = "unlikely",
    }
);

/// How one ticket stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    /// Keep it, and send it with every later call.
    pub ticket: SignedTicket,
    pub state: TurnState,
    /// An estimate: 1 for the next to be called, and 0 once called. Null until the grace ends.
    pub place: Option<u64>,
    /// An estimate. Null until the grace ends, and while sold out.
    pub wait_seconds: Option<u64>,
    /// Until the grace ends, it only compares the crowd with the stock.
    pub outlook: Outlook,
    /// An estimate of the tickets in the room, called or not.
    pub people: u64,
    /// While sold out: whether unpaid holds could still free what was chosen.
    pub may_return: bool,
    /// While sold out: whether this ticket can join the waitlist.
    pub waitlist: bool,
}

/// How the whole line stands. Counts of tickets are estimates, and include those who have left.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RoomStatus {
    pub status: Status,
    pub opens_at: Timestamp,
    /// The end of the grace. Those who join later follow in order.
    pub shuffled_at: Timestamp,
    /// The same for the public, with early access.
    pub public_shuffled_at: Option<Timestamp>,
    pub admit_per_minute: Option<AdmitPerMinute>,
    pub people: u64,
    pub items: Vec<ItemStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ItemStatus {
    pub sku: Sku,
    /// Null if unlimited.
    pub available: Option<u64>,
    /// It never falls. Its size means nothing.
    pub threshold: u32,
    /// The tickets under the threshold, whichever item they want.
    pub called: u64,
    /// The others.
    pub waiting: u64,
}

impl RoomStatus {
    pub fn of(Line { sale, room, curve }: Line<'_>, status: Status) -> Self {
        let people = curve.people().round() as u64;
        let items = sale.items.iter().enumerate().map(|(position, item)| {
            let threshold = room.threshold(position);
            let waiting = curve.between(threshold, LineKey::END).round() as u64;
            ItemStatus {
                sku: item.sku.clone(),
                available: item.available,
                threshold: threshold.0,
                called: people - waiting,
                waiting,
            }
        });
        Self {
            status,
            opens_at: sale.room_opens_at.unwrap_or(sale.starts_at),
            shuffled_at: room.cutoff,
            public_shuffled_at: room.public_cutoff,
            admit_per_minute: sale.admit_per_minute,
            people,
            items: items.collect(),
        }
    }
}
