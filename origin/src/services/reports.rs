//! A sale's report, and the count of who asked.

mod interest;

use std::time::Duration;

use doorbuster_shared::ids::SaleId;
use doorbuster_shared::interest::{News, Receipt};
use doorbuster_shared::problem::Problem;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::Stores;
use crate::error::Result;
use crate::ledger;
use crate::model::StoredSale;
use crate::model::report::SaleReport;
use interest::Inbox;

/// A large sale's report keeps a connection for seconds, and the lists need theirs.
const REPORTS_AT_ONCE: usize = 2;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

pub struct Reports {
    stores: Stores,
    permits: Semaphore,
    inbox: Inbox,
}

impl Reports {
    pub fn new(stores: Stores) -> Self {
        Self {
            inbox: Inbox::start(stores.ledger.clone()),
            permits: Semaphore::new(REPORTS_AT_ONCE),
            stores,
        }
    }

    /// From the ledger alone, so every origin gives the same.
    pub async fn report(&self, id: &SaleId) -> Result<SaleReport> {
        let Ok(_permit) = timeout(LONGEST_WAIT, self.permits.acquire()).await else {
            return Err(Problem::busy("the origin is at work on other reports").into());
        };
        ledger::reports::report(&self.stores.ledger, id).await
    }

    /// Stores an isolate's news of who has asked. There is no receipt unless that is committed.
    pub async fn hear(&self, stored: &StoredSale, news: News) -> Option<Receipt> {
        self.inbox.store(stored, news).await
    }
}
