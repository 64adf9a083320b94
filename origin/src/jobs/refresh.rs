//! Keeps the catalog in step with the ledger, and clears the gate of the sales that are over.

use std::sync::Arc;

use crate::app::App;
use crate::error::Result;

pub async fn tick(app: Arc<App>) -> Result<()> {
    let finished = app.catalog.refresh(&app.ledger).await?;
    if !finished.is_empty() {
        // In a task of its own, so that a slow Redis does not age the catalog.
        tokio::spawn(async move {
            for stored in finished {
                // If Redis is down, the keys expire by themselves.
                let _ = app.gate.remove_all(&stored).await;
            }
        });
    }
    Ok(())
}
