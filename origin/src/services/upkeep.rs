//! Expires lapsed holds, offers freed units to the queue, and settles ended sales. It works from
//! the ledger alone, so a restart loses nothing.

use std::sync::Arc;

use super::catalog::CachedSale;
use super::stores::Stores;
use crate::error::Result;
use crate::metrics::Metrics;
use crate::rules::waitlist::{OfferRound, Offered};
use crate::{clock, ledger};

pub struct Upkeep {
    pub stores: Stores,
    pub metrics: Arc<Metrics>,
}

/// A sale that needs upkeep.
pub struct Due {
    pub sale: Arc<CachedSale>,
    has_lapsed_holds: bool,
}

impl Upkeep {
    /// It takes no lock, and asks the ledger only if a sale holds something.
    pub async fn find_due(&self) -> Result<Vec<Due>> {
        let sales = self.stores.catalog.unsettled();
        let has_holds = |it: &&Arc<CachedSale>| it.stored().sale.items.iter().any(|it| it.held > 0);
        let holding: Vec<u32> = sales
            .iter()
            .filter(has_holds)
            .map(|it| it.sale_no)
            .collect();
        let mut lapsed = Vec::new();
        if !holding.is_empty() {
            let ledger = &self.stores.ledger;
            lapsed = ledger::order_changes::sales_with_lapsed_holds(ledger, &holding).await?;
        }

        let now = clock::now();
        let mut due = Vec::new();
        for sale in sales {
            let has_lapsed_holds = lapsed.contains(&sale.sale_no);
            let stored = sale.stored();
            if has_lapsed_holds || stored.sale.has_offers_due(now) || stored.sale.can_settle(now) {
                due.push(Due {
                    sale,
                    has_lapsed_holds,
                });
            }
        }
        Ok(due)
    }

    /// Each step is a transaction of its own. What an error leaves undone is due again.
    pub async fn tend(&self, due: &Due) -> Result<()> {
        let sale = &due.sale;
        if due.has_lapsed_holds {
            self.expire(sale).await?;
        }
        if sale.stored().sale.has_offers_due(clock::now()) {
            self.offer(sale).await?;
        }
        if sale.stored().sale.can_settle(clock::now()) {
            let settled = ledger::sale_changes::settle(&self.stores.ledger, sale.sale_no).await?;
            self.stores.publish(&settled).await;
        }
        Ok(())
    }

    async fn expire(&self, sale: &CachedSale) -> Result<()> {
        loop {
            let expired = ledger::order_changes::expire(&self.stores.ledger, sale.sale_no).await?;
            self.stores.publish(&expired).await;
            if expired.value == 0 {
                return Ok(());
            }
            self.metrics.expired.inc_by(expired.value as u64);
        }
    }

    async fn offer(&self, sale: &CachedSale) -> Result<()> {
        let mut offered = Offered::Partly(OfferRound::new(&sale.stored().sale));
        while let Offered::Partly(round) = &offered {
            let step =
                ledger::entry_changes::offer(&self.stores.ledger, sale.sale_no, round).await?;
            self.stores.publish(&step).await;
            offered = step.value;
        }
        Ok(())
    }
}
