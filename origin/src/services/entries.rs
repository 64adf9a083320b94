//! Entries, for a draw or a waitlist.
//!
//! They go round the gate: no stock is at stake, and only the ledger may acknowledge one. Each sale
//! has a lane that commits them in batches.

use std::sync::{Arc, Weak};

use doorbuster_shared::entry::Entry;
use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::page::{EntryPage, PageQuery};
use doorbuster_shared::problem::Problem;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::batcher::{self, Batcher, Batches};
use super::bounds::{ANSWER_WITHIN, Bounds, Permit};
use super::catalog::CachedSale;
use super::demand::Demand;
use super::per_sale::PerSale;
use super::stores::Stores;
use crate::error::Result;
use crate::ledger::entries::Queues;
use crate::ledger::{self, CHANGES_AT_ONCE};
use crate::model::{Presenter, Purchase};
use crate::rules::entry::Entered;

const MAX_BATCH_SIZE: usize = 512;

pub struct Entries {
    stores: Stores,
    bounds: Arc<Bounds>,
    demand: Arc<Demand>,
    queues: Arc<Queues>,
    lanes: PerSale<Batcher<Request>>,
    /// Where the lanes run, whichever runtime an entry comes in on.
    runtime: Handle,
}

/// Dropping it answers `busy`.
struct Request {
    purchase: Purchase,
    answer: oneshot::Sender<Entered<Entry>>,
    /// Bounds the lane's batcher.
    _permit: Permit,
}

impl Entries {
    /// Call on the runtime that is for work on the stores.
    pub fn new(stores: Stores, bounds: Arc<Bounds>, demand: Arc<Demand>) -> Self {
        Self {
            queues: Queues::new(stores.ledger.clone()).into(),
            stores,
            bounds,
            demand,
            lanes: PerSale::default(),
            runtime: Handle::current(),
        }
    }

    /// Answers within a second. An entry that it gives is in the ledger. After `busy` it may be
    /// there too, and the same link then leads to it.
    pub async fn enter(&self, sale: &Arc<CachedSale>, purchase: Purchase) -> Entered<Entry> {
        let permit = match self.bounds.purchase(sale) {
            Ok(permit) => permit,
            Err(busy) => return Entered::Refused(busy),
        };
        self.demand.count(sale, &purchase);

        let (answer, answered) = oneshot::channel();
        let lane = self.lanes.get_or_make(sale, || self.start_lane(sale));
        lane.push(Request {
            purchase,
            answer,
            _permit: permit,
        });
        match tokio::time::timeout(ANSWER_WITHIN, answered).await {
            Ok(Ok(entered)) => entered,
            _ => Entered::Refused(Problem::busy("the entry could not be confirmed in time")),
        }
    }

    fn start_lane(&self, sale: &Arc<CachedSale>) -> Batcher<Request> {
        let (batcher, batches) = batcher::new(MAX_BATCH_SIZE, |_| 1);
        // While one worker signs its batch's receipts, the other commits.
        for _ in 0..CHANGES_AT_ONCE {
            let queues = self.queues.clone();
            self.runtime
                .spawn(work(queues, Arc::downgrade(sale), batches.clone()));
        }
        batcher
    }

    /// Takes the buyer's latest entry out of the queue.
    pub async fn leave(&self, sale: &CachedSale, buyer: &BuyerId) -> Result<Entry> {
        let left = ledger::entry_changes::leave(&self.stores.ledger, sale.sale_no, buyer).await?;
        self.stores.publish(&left).await;
        Ok(Presenter::new(&left.stored).present(left.value, None))
    }

    pub async fn latest(&self, sale: &CachedSale, buyer: &BuyerId) -> Result<Option<Entry>> {
        ledger::entries::latest(&self.queues, sale.sale_no, buyer).await
    }

    pub async fn of_buyer(&self, buyer: &BuyerId, page: &PageQuery) -> Result<EntryPage> {
        ledger::entries::of_buyer(&self.queues, buyer, page).await
    }

    pub async fn list(
        &self,
        id: &SaleId,
        buyers: Option<&[BuyerId]>,
        page: &PageQuery,
    ) -> Result<EntryPage> {
        ledger::entries::list(&self.queues, id, buyers, page).await
    }

    pub async fn queue(&self, id: &SaleId, page: &PageQuery) -> Result<EntryPage> {
        ledger::entries::queue(&self.queues, id, page).await
    }
}

async fn work(queues: Arc<Queues>, sale: Weak<CachedSale>, batches: Batches<Request>) {
    while let Some(mut requests) = batches.next().await
        && let Some(sale) = sale.upgrade()
    {
        // Whoever has stopped waiting has been told `busy`, and will come again.
        requests.retain(|request| !request.answer.is_closed());
        if requests.is_empty() {
            continue;
        }
        if let Err(error) = commit(&queues, &sale, requests).await {
            let sale = &sale.stored().sale.id;
            tracing::warn!(%error, %sale, "a batch of entries was not confirmed");
        }
    }
}

async fn commit(queues: &Queues, sale: &CachedSale, requests: Vec<Request>) -> Result<()> {
    let purchases: Vec<_> = requests.iter().map(|request| &request.purchase).collect();
    let committed = ledger::entry_changes::enter(queues.ledger(), sale.sale_no, &purchases).await?;
    sale.update(&committed.stored);

    let rows = committed.value.iter().filter_map(Entered::entry).cloned();
    let entries = ledger::entries::with_places(queues, &committed.stored, rows.collect()).await?;
    let mut entries = entries.into_iter();
    for (request, entered) in requests.into_iter().zip(committed.value) {
        let shown = match entered {
            Entered::New(_) => entries.next().map(Entered::New),
            Entered::Again(_) => entries.next().map(Entered::Again),
            Entered::Refused(problem) => Some(Entered::Refused(problem)),
        };
        if let Some(shown) = shown {
            let _ = request.answer.send(shown);
        }
    }
    Ok(())
}
