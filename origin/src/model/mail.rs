//! A mail: its kinds, its row in the queue, what it is about, and its words.

use doorbuster_shared::email::Email;
use doorbuster_shared::entry::EntryState;
use doorbuster_shared::named_enum;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::WebUrl;
use doorbuster_shared::visit::Language;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::delivery::Delivery;
use super::order::OrderRow;
use super::salt::Salt;

/// Sixteen bytes that are random, or a keyed hash.
pub type Tag = [u8; 16];

/// The first half of [`Salt::hash`].
pub fn tag(salt: &Salt, purpose: &'static str, value: &[u8]) -> Tag {
    let hash = salt.hash(purpose, value);
    std::array::from_fn(|index| hash[index])
}

named_enum!(
    /// `code` signs a shopper in. `won` and `lost` are a draw's results, `turn` is an offer to the
    /// queue, and `held` is a first-come win that is still unpaid.
    MailKind {
        Code = "code",
        Won = "won",
        Turn = "turn",
        Held = "held",
        Paid = "paid",
        Shipped = "shipped",
        Refunded = "refunded",
        Reminder = "reminder",
        Lost = "lost",
    }
);

named_enum!(
    /// `delivered`: the SMTP server took it. `dead`: the server refused it for good, or the retries
    /// ran out. `dropped`: it was no longer true or wanted when its turn came.
    MailState {
        Pending = "pending",
        Delivered = "delivered",
        Dead = "dead",
        Dropped = "dropped",
    }
);

impl MailKind {
    pub const LAST_PRIORITY: u32 = 4;

    /// The lowest goes first. A reminder is of use only for minutes, so it passes a draw's losers.
    pub const fn priority(self) -> u32 {
        match self {
            Self::Code => 0,
            Self::Won | Self::Turn | Self::Held => 1,
            Self::Paid | Self::Shipped | Self::Refunded => 2,
            Self::Reminder => 3,
            Self::Lost => Self::LAST_PRIORITY,
        }
    }

    /// Whether the shopper asks for it. The shop can turn off only the others.
    pub const fn is_asked_for(self) -> bool {
        matches!(self, Self::Code | Self::Reminder)
    }
}

/// A mail to be queued. There is only ever one of a kind about one thing.
pub struct NewMail {
    pub kind: MailKind,
    pub about: Tag,
    pub sale_no: Option<u32>,
    pub entry_no: Option<u64>,
    pub due_at: Timestamp,
}

pub struct MailRow {
    pub kind: MailKind,
    pub about: Tag,
    pub sale_no: Option<u32>,
    pub entry_no: Option<u64>,
    /// Its `position` is the mail's number.
    pub delivery: Delivery,
}

/// How the delivery of one mail stands.
#[derive(Serialize, JsonSchema)]
pub struct Mail {
    pub id: String,
    pub kind: MailKind,
    pub state: MailState,
    /// Null once the ledger no longer has the address.
    pub to: Option<Email>,
    pub created_at: Timestamp,
    pub attempts: u32,
    pub next_attempt_at: Option<Timestamp>,
    pub last_error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct MailPage {
    pub mails: Vec<Mail>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Recipient {
    pub email: Email,
    pub language: Option<Language>,
    /// The edge's scheme and host, as they reached it.
    pub site: Option<WebUrl>,
}

/// What a mail is about, as it is now.
pub enum Topic {
    Code {
        next: String,
        created_at: Timestamp,
        is_spent: bool,
    },
    Order(Box<OrderRow>),
    Entry(EntryState),
    Reminder {
        subscriber: Tag,
        reminded_for: Timestamp,
    },
}

/// A mail's words.
pub struct Letter {
    pub subject: String,
    pub text: String,
    pub html: String,
    pub unsubscribe_url: Option<String>,
}

/// How far the event feed has been turned into mails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MailCursor {
    pub position: u64,
    /// When an origin with mail last ran.
    pub alive_at: Timestamp,
    /// The latest time in which none did.
    pub off_from: Timestamp,
    pub off_until: Timestamp,
}

/// How many login codes may be asked for, over all origins.
#[derive(Clone, Copy)]
pub struct CodeLimits {
    /// In a code's lifetime.
    pub per_network: u32,
    /// In a code's lifetime, for a mailbox with all its aliases.
    pub per_recipient: u32,
    /// For the whole shop.
    pub per_minute: u32,
}
