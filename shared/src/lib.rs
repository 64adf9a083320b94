//! What the edge and the origin must agree on: wire types, ids, the link's format, and the rules
//! for a sale's window and an order's life.
//!
//! Nothing here does I/O, reads a clock or draws a random number. Callers pass those in, so the
//! crate behaves the same in wasm and natively.

pub mod admission;
pub mod audience;
pub mod blocked;
pub mod check;
pub mod checkout;
pub mod draw;
pub mod email;
pub mod entry;
pub mod event;
pub mod forward;
pub mod head_count;
pub mod ids;
pub mod input;
pub mod interest;
pub mod jwt;
pub mod limits;
pub mod link;
pub mod order;
pub mod order_state;
pub mod page;
pub mod problem;
pub mod product;
pub mod ranking;
pub mod reference;
pub mod room;
pub mod sale;
pub mod sale_input;
pub mod secret;
pub mod shopper;
pub mod sign_in;
pub mod snapshot;
pub mod standing;
pub mod summary;
pub mod timestamp;
pub mod values;
pub mod visit;

mod checked;
mod claims;
