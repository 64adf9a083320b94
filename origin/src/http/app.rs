//! What the listeners' handlers can reach.

use std::sync::Arc;

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::secret::Keyring;
use tokio_util::sync::CancellationToken;

use crate::metrics::Metrics;
use crate::services::mail::Mailer;
use crate::services::standing::{Rosters, Standings};
use crate::services::{
    Auditor, Bounds, Buyers, Catalog, Checklists, Draws, Entries, Events, Fulfilment, Health,
    Orders, Payments, Purchases, Reports, Rooms, Sales, Staff, Storefront, Support, Webhooks,
};

pub struct App {
    pub keys: Keys,
    /// Where shoppers reach the edge, if the origin has been told.
    pub edge_url: Option<String>,
    pub stopping: CancellationToken,
    pub auditor: Auditor,
    pub bounds: Arc<Bounds>,
    pub buyers: Buyers,
    pub catalog: Arc<Catalog>,
    pub checklists: Checklists,
    pub draws: Arc<Draws>,
    pub entries: Arc<Entries>,
    pub events: Arc<Events>,
    pub fulfilment: Fulfilment,
    pub health: Arc<Health>,
    /// `None` if no SMTP server is set.
    pub mailer: Option<Arc<Mailer>>,
    pub metrics: Arc<Metrics>,
    pub orders: Arc<Orders>,
    pub payments: Arc<Payments>,
    pub purchases: Purchases,
    pub reports: Reports,
    pub rooms: Arc<Rooms>,
    pub rosters: Rosters,
    pub sales: Arc<Sales>,
    pub staff: Staff,
    pub standings: Standings,
    pub storefront: Storefront,
    pub support: Support,
    pub webhooks: Arc<Webhooks>,
}

impl App {
    /// Where mail is not set up, its routes are not found.
    pub fn mailer(&self) -> Result<&Mailer, Problem> {
        let detail = "this origin sends no mail: DOORBUSTER_SMTP_URL is not set";
        let mailer = self.mailer.as_deref();
        mailer.ok_or_else(|| Problem::new(Code::NotFound, detail))
    }
}

/// What callers prove themselves with.
pub struct Keys {
    pub edge: Keyring,
    pub link: Keyring,
    pub admin: Keyring,
    pub shop: Option<Keyring>,
}
