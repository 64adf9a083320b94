//! What the origin's other folders pass between them. There is no I/O here, and no clock.

mod aftercare;
pub mod beacon;
mod buyer;
mod catalogue;
mod change;
mod charge;
pub mod checklist;
pub mod currency;
mod delivery;
mod draw_secret;
mod entry;
mod event;
pub mod fulfilment;
mod history;
mod limit_key;
pub mod mail;
mod note;
mod order;
mod purchase;
pub mod report;
mod sale;
mod salt;
mod shares;
pub mod staff;
pub mod support;

pub use aftercare::{Aftercare, KeyedRefund, Since};
pub use buyer::BuyerKey;
pub use catalogue::{Catalogue, HighestLimits, Variant};
pub use change::{Change, Counters, Edit, EditedOrder, Ruling, Stop, Units};
pub use charge::{
    Call, ChargeNews, ChargeRow, Paid, PartDue, Payer, Refund, Refunds, Seen, Session, Stage, Sums,
};
pub use delivery::{Attempt, Delivery, DeliveryTerms, Ending, Failure, LONGEST_RETRY_MS, Leased};
pub use draw_secret::{DrawSecret, list_message, random_secret};
pub use entry::{EntryRow, NewPlace, Presenter};
pub use event::{EventRow, Subject};
pub use history::History;
pub use limit_key::{Digest, LimitKey};
pub use note::{EntryThen, Note, OrderThen};
pub use order::{
    BilledItems, Billing, BillingTerms, Commit, ItemFacts, LinesRefund, OrderAnswer, OrderChange,
    OrderFilter, OrderRequest, OrderRow, Shipped,
};
pub use purchase::{Decision, Purchase, Route, Verdict};
pub use sale::{Changed, Heading, StoredSale, released_mode};
pub use salt::Salt;
pub use shares::Shares;

#[cfg(test)]
pub mod samples;
