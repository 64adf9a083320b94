//! What the origin's other folders pass between them. There is no I/O here, and no clock.

pub mod beacon;
mod buyer;
mod change;
pub mod currency;
mod draw_secret;
mod entry;
mod event;
mod history;
mod note;
mod order;
mod purchase;
mod sale;

pub use buyer::BuyerKey;
pub use change::{Change, Counters, Edit, Ruling, Stop, Units};
pub use draw_secret::{DrawSecret, list_message};
pub use entry::{EntryRow, NewPlace, Presenter};
pub use event::{Attempt, EventRow, Failure, LONGEST_RETRY_MS, Subject};
pub use history::History;
pub use note::{EntryThen, Note, OrderThen};
pub use order::{Billing, OrderChange, OrderFilter, OrderRow};
pub use purchase::{Decision, Purchase, Route, Verdict};
pub use sale::{Changed, Heading, StoredSale};

#[cfg(test)]
pub mod samples;
