//! What one buyer has in a sale, and who has anything.

mod rosters;

use std::sync::Arc;

use doorbuster_shared::ids::BuyerId;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::standing::Standing;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::catalog::CachedSale;
use super::checkout::Checkout;
use super::entries::Entries;
use crate::error::Result;
use crate::ledger::{self, Ledger};
use crate::model::{Billing, BuyerKey, OrderRow};
pub use rosters::Rosters;

const MAX_CALLS: usize = 256;

pub struct Standings {
    ledger: Arc<Ledger>,
    checkout: Arc<Checkout>,
    entries: Arc<Entries>,
    calls: Semaphore,
}

impl Standings {
    pub fn new(ledger: Arc<Ledger>, checkout: Arc<Checkout>, entries: Arc<Entries>) -> Self {
        Self {
            ledger,
            checkout,
            entries,
            calls: Semaphore::new(MAX_CALLS),
        }
    }

    /// Room for one call of [`Self::of`]. A winner finds their order by it, so no crowd of buyers
    /// sheds it. It is apart from the room for calls about one order, so that a draw's entrants
    /// cannot keep a winner from those.
    pub fn permit(&self) -> Result<SemaphorePermit<'_>, Problem> {
        let permit = self.calls.try_acquire();
        permit.map_err(|_| Problem::busy("the origin has all the standings it can look up"))
    }

    /// From the ledger. The entry is read first, so one that has won always comes with its order.
    pub async fn of(&self, cached: &CachedSale, buyer: &BuyerId) -> Result<Standing> {
        let stored = cached.stored();
        let sale = &stored.sale;
        let entry = if sale.draw.is_some() || sale.terms.waitlist || sale.entries > 0 {
            self.entries.latest(cached, buyer).await?
        } else {
            None
        };
        let key = BuyerKey::of(buyer);
        let holdings = ledger::standing::holdings(&self.ledger, stored.sale_no, key).await?;

        let present = |row: OrderRow| {
            let billing = Billing::of(sale);
            self.checkout.present(row, billing)
        };
        Ok(Standing {
            orders: holdings.newest.into_iter().map(present).collect(),
            owned: holdings.owned.into(),
            entry,
        })
    }
}
