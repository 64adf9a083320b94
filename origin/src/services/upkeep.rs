//! Expires lapsed holds, offers freed units to the queue, and settles ended sales. It works from
//! the ledger alone, so a restart loses nothing.

use std::collections::HashMap;
use std::sync::Arc;

use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;
use tokio::sync::Mutex;

use super::catalog::CachedSale;
use super::rota::{Candidate, Rota};
use super::stores::Stores;
use crate::error::Result;
use crate::metrics::Metrics;
use crate::model::StoredSale;
use crate::rules::waitlist::{OfferRound, Offered};
use crate::{clock, ledger};

pub struct Upkeep {
    stores: Stores,
    metrics: Arc<Metrics>,
    deadlines: Mutex<Deadlines>,
}

/// When each sale's next hold lapses. Every new hold, and every change to one, gives the sale a new
/// version, so the ledger need not be asked often about one that is idle.
#[derive(Default)]
struct Deadlines {
    rota: Rota,
    /// By the sale's number.
    next: HashMap<u32, Timestamp>,
}

/// A sale that needs upkeep.
pub struct Due {
    pub sale: Arc<CachedSale>,
    has_lapsed_holds: bool,
}

impl Upkeep {
    pub fn new(stores: Stores, metrics: Arc<Metrics>) -> Self {
        Self {
            stores,
            metrics,
            deadlines: Mutex::default(),
        }
    }

    /// It takes no lock, and asks the ledger only if a sale holds something.
    pub async fn find_due(&self) -> Result<Vec<Due>> {
        let now = clock::now();
        let needs_step = |sale: &Sale| sale.has_offers_due(now) || sale.can_settle(now);
        let may_be_due = |it: &StoredSale| has_holds(&it.sale) || needs_step(&it.sale);
        let sales = self.stores.catalog.unsettled_where(may_be_due);
        let mut deadlines = self.deadlines.lock().await;
        self.learn_deadlines(&sales, &mut deadlines).await?;

        let mut due = Vec::new();
        for sale in sales {
            let next = deadlines.next.get(&sale.sale_no);
            let has_lapsed_holds = next.is_some_and(|&at| at <= now);
            if has_lapsed_holds || needs_step(&sale.stored().sale) {
                due.push(Due {
                    sale,
                    has_lapsed_holds,
                });
            }
        }
        Ok(due)
    }

    async fn learn_deadlines(
        &self,
        sales: &[Arc<CachedSale>],
        deadlines: &mut Deadlines,
    ) -> Result<()> {
        let mut holding: Vec<_> = sales.iter().map(|sale| sale.stored()).collect();
        holding.retain(|stored| has_holds(&stored.sale));
        let candidate = |stored: &Arc<StoredSale>| Candidate {
            gate_id: stored.gate_id,
            mark: (stored.sale.version, 0),
            cost: 1,
        };
        let candidates: Vec<_> = holding.iter().map(candidate).collect();
        let chosen = deadlines.rota.next_round(&candidates);
        let asked: Vec<u32> = chosen.iter().map(|&index| holding[index].sale_no).collect();

        let mut found = HashMap::new();
        if !asked.is_empty() {
            found = ledger::order_changes::next_deadlines(&self.stores.ledger, &asked).await?;
        }
        for sale_no in asked {
            deadlines.next.remove(&sale_no);
        }
        let known = |stored: &Arc<StoredSale>| {
            let sale_no = stored.sale_no;
            Some((sale_no, *deadlines.next.get(&sale_no)?))
        };
        found.extend(holding.iter().filter_map(known));
        deadlines.next = found;
        Ok(())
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

fn has_holds(sale: &Sale) -> bool {
    sale.items.iter().any(|item| item.held > 0)
}
