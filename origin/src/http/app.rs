//! What the listeners' handlers can reach.

use std::sync::Arc;

use doorbuster_shared::secret::Keyring;
use tokio_util::sync::CancellationToken;

use crate::metrics::Metrics;
use crate::services::standing::{Rosters, Standings};
use crate::services::{
    Auditor, Bounds, Buyers, Catalog, Draws, Entries, Events, Health, Orders, Payments, Purchases,
    Sales, Storefront, Webhooks,
};

pub struct App {
    pub keys: Keys,
    pub stopping: CancellationToken,
    pub auditor: Auditor,
    pub bounds: Arc<Bounds>,
    pub buyers: Buyers,
    pub catalog: Arc<Catalog>,
    pub draws: Arc<Draws>,
    pub entries: Arc<Entries>,
    pub events: Arc<Events>,
    pub health: Arc<Health>,
    pub metrics: Arc<Metrics>,
    pub orders: Arc<Orders>,
    pub payments: Arc<Payments>,
    pub purchases: Purchases,
    pub rosters: Rosters,
    pub sales: Arc<Sales>,
    pub standings: Standings,
    pub storefront: Storefront,
    pub webhooks: Arc<Webhooks>,
}

/// What callers prove themselves with.
pub struct Keys {
    pub edge: Keyring,
    pub link: Keyring,
    pub admin: Keyring,
    pub shop: Option<Keyring>,
}
