//! A buyer's entry in a draw, or their place on a waitlist.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{BuyerId, OrderId, SaleId};
use crate::order_state::named_enum;
use crate::{order::Lines, timestamp::Timestamp, values::Metadata};

named_enum!(
    /// `entered` awaits a draw, and `waiting` is in the queue for freed units. `won` has an order.
    /// `lost` will get nothing, because the queue has closed or the buyer has reached their limit.
    /// `excluded` was blocked.
    EntryState {
        Entered = "entered",
        Waiting = "waiting",
        Won = "won",
        Left = "left",
        Lost = "lost",
        Excluded = "excluded",
    }
);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    /// If the entry wins, its order has the same id.
    pub id: OrderId,
    pub sale: SaleId,
    /// Null once erased.
    pub buyer: Option<BuyerId>,
    pub state: EntryState,
    pub lines: Lines,
    pub metadata: Option<Metadata>,
    pub created_at: Timestamp,
    /// In a draw: a JWS that shows that this entry was accepted.
    pub receipt: Option<String>,
    /// In a draw: the entry's name in the proof.
    pub pseudonym: Option<String>,
    /// In a draw, once drawn. From 1.
    pub rank: Option<u64>,
    /// While `waiting`. The next in line has 1.
    pub place: Option<u64>,
    /// Once `won`.
    pub order_id: Option<OrderId>,
    pub test: bool,
}
