//! The two stores, and this origin's copy of the sales in them. Most services need all three.

use std::sync::Arc;

use super::catalog::Catalog;
use crate::gate::{self, Gate};
use crate::ledger::{Ledger, migrate, watch};
use crate::model::Changed;

#[derive(Clone)]
pub struct Stores {
    pub ledger: Arc<Ledger>,
    pub gate: Arc<Gate>,
    pub catalog: Arc<Catalog>,
}

impl Stores {
    pub fn new(ledger: Ledger, gate: Gate) -> Self {
        let ledger = Arc::new(ledger);
        Self {
            catalog: Catalog::new(ledger.clone()).into(),
            gate: gate.into(),
            ledger,
        }
    }

    /// Migrates the ledger, fills the catalog and connects to the gate.
    ///
    /// With a read-only MySQL or with no Redis it only warns: the origin then starts, and the jobs
    /// go on trying.
    pub async fn prepare(&self) -> anyhow::Result<()> {
        let mut warnings = migrate::prepare(&self.ledger).await?;
        let first_look = async {
            watch::set_clock(&self.ledger).await?;
            self.catalog.refresh().await?;
            watch::heartbeat(&self.ledger).await
        };
        if let Err(error) = first_look.await {
            warnings.push(format!(
                "starting without the MySQL at DOORBUSTER_DATABASE_URL: {error}"
            ));
        }
        warnings.extend(gate::prepare(&self.gate.redis).await?);
        for warning in warnings {
            tracing::warn!("{warning}");
        }
        Ok(())
    }

    /// Shows a committed change to the edge and the gate now, without waiting for the jobs that
    /// would. It cannot fail: the change stands whatever happens here.
    pub async fn publish<T>(&self, changed: &Changed<T>) {
        self.catalog.put(&changed.stored);
        self.gate.sync_all(&changed.stored).await;
    }
}
