//! The business rules, as pure functions: a sale, what was read beside it, a request and the time
//! go in, and a [`Change`](crate::model::Change) comes out.
//!
//! A rule waits on nothing and writes nothing. So the ledger can run it under a sale's lock, and
//! again after a deadlock, and its tests need no server.

pub mod blocking;
pub mod catalogue;
pub mod charge;
pub mod checklist;
pub mod delivery;
pub mod draw;
pub mod entry;
mod hold;
pub mod items;
pub mod letter;
mod limits;
pub mod mail;
pub mod order;
pub mod purchase;
pub mod recount;
pub mod report;
pub mod room;
pub mod sale;
pub mod support;
pub mod verdict;
pub mod waitlist;
