//! What the origin does, each service with the stores and providers that it needs and no more.
//!
//! They know nothing of HTTP or of timers. `serve` makes them, and `http` and `jobs` call them.

mod audit;
mod batcher;
mod bounds;
mod buyers;
mod catalog;
mod checkout;
mod courier;
mod demand;
mod draws;
mod entries;
mod events;
mod health;
mod job_log;
pub mod mail;
mod orders;
mod payments;
mod per_sale;
mod purchase;
mod recovery;
mod rota;
mod sales;
pub mod standing;
mod storefront;
mod stores;
mod sync;
mod upkeep;
mod webhooks;

pub use crate::ledger::MAX_WAITERS;
pub use crate::rules::blocking::Blocking;
pub use crate::rules::entry::Entered;
pub use crate::rules::items::ItemChange;
pub use crate::rules::sale::SaleChange;
pub use audit::Auditor;
pub use bounds::{Bounds, Limits};
pub use buyers::Buyers;
pub use catalog::{CachedSale, Catalog};
pub use checkout::Checkout;
pub use courier::MAX_OPEN as MAX_OPEN_DELIVERIES;
pub use demand::Demand;
pub use draws::Draws;
pub use entries::Entries;
pub use events::Events;
pub use health::Health;
pub use job_log::JobLog;
pub use orders::Orders;
pub use payments::{MAX_OPEN_CALLS as MAX_STRIPE_CALLS, Payments};
pub use purchase::{Outcome, Purchases};
pub use recovery::Recovery;
pub use sales::Sales;
pub use storefront::Storefront;
pub use stores::Stores;
pub use sync::GateSync;
pub use upkeep::Upkeep;
pub use webhooks::Webhooks;
