//! What support is shown of a buyer, and of a search.

use doorbuster_shared::email::Email;
use doorbuster_shared::entry::Entry;
use doorbuster_shared::ids::{BuyerId, OrderId, SaleId};
use doorbuster_shared::input::Invalid;
use doorbuster_shared::limits;
use doorbuster_shared::order::Order;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::Name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mail::{MailKind, MailState};

/// What was typed or pasted into a search box, as it came.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, extend("minLength" = 1, "maxLength" = limits::URL_BYTES))]
pub struct SearchText(String);

impl SearchText {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SearchText {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        // The longest thing to paste is a page's address.
        let most = limits::URL_BYTES;
        if !(1..=most).contains(&text.len()) {
            let length = text.len();
            return Err(Invalid(format!("must be 1 to {most} bytes, not {length}")));
        }
        Ok(Self(text))
    }
}

/// All that a search's text could mean.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Clues {
    pub order_id: Option<OrderId>,
    /// The last bytes of an order's id, which lists show.
    pub id_tail: Option<[u8; 6]>,
    pub email: Option<Email>,
    /// Each could be a buyer's id, a payment id or the shop's reference. The text as it came is
    /// the first.
    pub spellings: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SearchResults {
    /// Newest first. They include those of `buyers`.
    pub orders: Vec<Order>,
    /// Those whom the text names, by id or by e-mail.
    pub buyers: Vec<FoundBuyer>,
    /// Whether either list was cut short.
    pub more: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct FoundBuyer {
    pub id: BuyerId,
    pub name: Option<Name>,
    /// The one that they last signed in with, or else the last that they typed on Stripe's page.
    pub email: Option<Email>,
    /// Whether they have only typed `email`, so that it may be someone else's.
    pub email_unverified: bool,
    /// Whether they have an order or an entry.
    #[serde(skip)]
    pub has_taken_part: bool,
}

/// What a buyer has in all sales. Each list has the newest first.
#[derive(Serialize, JsonSchema)]
pub struct BuyerRecord {
    #[serde(flatten)]
    pub buyer: FoundBuyer,
    pub orders: Vec<ExplainedOrder>,
    pub entries: Vec<ExplainedEntry>,
    pub blocks: Vec<ExplainedBlock>,
    /// Those about the orders and entries here, and the buyer's login codes and reminders.
    pub mails: Vec<ExplainedMail>,
    /// Whether any list was cut short.
    pub more: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ExplainedOrder {
    pub order: Order,
    /// Why it stands or ended as it did, in English.
    pub why: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ExplainedEntry {
    pub entry: Entry,
    /// Why it stands or ended as it did, in English.
    pub why: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ExplainedBlock {
    pub sale: SaleId,
    /// What it means for the buyer, in English.
    pub why: String,
}

#[derive(Serialize, JsonSchema)]
pub struct ExplainedMail {
    /// As in the list of mails.
    pub id: String,
    pub kind: MailKind,
    /// Null for a login code.
    pub sale: Option<SaleId>,
    pub order: Option<OrderId>,
    pub state: MailState,
    /// When it was queued.
    pub at: Timestamp,
    /// Why it stands or ended as it did, in English.
    pub why: String,
}

/// What the ledger knows of an order's past, beyond what the order shows.
#[derive(Default)]
pub struct OrderPast {
    /// Its latest events, newest first. The old ones may have been pruned.
    pub events: Vec<PastEvent>,
    /// What the buyer heard, if it was rejected.
    pub refusal: Option<Problem>,
}

pub struct PastEvent {
    /// Its type, which may be one that only a newer origin knows.
    pub kind: String,
    pub at: Timestamp,
    /// A member of the staff, `owner` or `shop`.
    pub who: Option<String>,
}

/// The same for an entry.
#[derive(Clone, Copy, Default)]
pub struct EntryPast {
    pub sale_no: u32,
    /// It won in the draw itself, and not by moving up later.
    pub won_draw: bool,
    /// If it shows as `lost`, that is only because its queue has closed.
    pub was_left_waiting: bool,
    /// Whether its buyer has an order in the sale.
    pub has_orders: bool,
}

/// How the delivery of one of a buyer's mails stands.
pub struct MailPast {
    pub mail_no: u64,
    pub kind: MailKind,
    pub sale: Option<SaleId>,
    pub order: Option<OrderId>,
    pub state: MailState,
    pub created_at: Timestamp,
    /// While it is pending, the time of the next attempt. After that, the time of the last one.
    pub due_at: Timestamp,
    pub attempts: u32,
    pub last_error: Option<String>,
}

pub struct Block {
    pub sale: SaleId,
    pub has_settled: bool,
}
