//! One purchase at the origin, from its verified link to its answer.
//!
//! Each sale has a lane of two workers, `at_gate` and then `at_ledger`, each behind a batcher.

mod at_gate;
mod at_ledger;
mod request;
mod shared_commits;

use std::sync::Arc;

use doorbuster_shared::order::Order;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::problem::{Code, Problem};
use tokio::runtime::Handle;

use super::batcher::Batcher;
use super::bounds::Bounds;
use super::catalog::CachedSale;
use super::checkout::Checkout;
use super::demand::Demand;
use super::per_sale::PerSale;
use super::stores::Stores;
use crate::clock;
use crate::metrics::Metrics;
use crate::model::{Billing, Decision, Purchase};
use at_gate::AtGate;
use at_ledger::AtLedger;
use request::{Heard, Request};
use shared_commits::SharedCommits;

/// What a buyer hears.
pub enum Outcome {
    Won(Order),
    /// The link had already bought this.
    Again(Order),
    /// In the gate's stream, and not yet in the ledger. It promises nothing.
    Pending(Order),
    Refused(Problem),
}

impl Outcome {
    /// If not, the buyer will send the link again.
    pub fn is_final(&self) -> bool {
        match self {
            Self::Won(_) | Self::Again(_) => true,
            Self::Pending(_) => false,
            Self::Refused(problem) => problem.code != Code::Busy,
        }
    }
}

pub struct Purchases {
    bounds: Arc<Bounds>,
    demand: Arc<Demand>,
    checkout: Arc<Checkout>,
    at_gate: Arc<AtGate>,
    at_ledger: Arc<AtLedger>,
    lanes: PerSale<Batcher<Request>>,
    /// Where the lanes run, whichever runtime a purchase comes in on.
    runtime: Handle,
}

impl Purchases {
    /// Call on the runtime that is for work on the stores.
    pub fn new(
        stores: &Stores,
        bounds: Arc<Bounds>,
        demand: Arc<Demand>,
        checkout: Arc<Checkout>,
        metrics: &Arc<Metrics>,
    ) -> Self {
        let at_gate = AtGate {
            gate: stores.gate.clone(),
            bounds: bounds.clone(),
            metrics: metrics.clone(),
        };
        let at_ledger = AtLedger {
            ledger: stores.ledger.clone(),
            gate: stores.gate.clone(),
            shared_commits: SharedCommits::start(stores.ledger.clone()),
            metrics: metrics.clone(),
        };
        Self {
            bounds,
            demand,
            checkout,
            at_gate: at_gate.into(),
            at_ledger: at_ledger.into(),
            lanes: PerSale::default(),
            runtime: Handle::current(),
        }
    }

    /// Answers within a second. `Won` follows the commit. After `Pending` or `busy` the purchase
    /// may still be committed, and the same link then leads to its order.
    pub async fn buy(&self, sale: &Arc<CachedSale>, purchase: Purchase) -> Outcome {
        let permit = match self.bounds.purchase(sale) {
            Ok(permit) => permit,
            Err(busy) => return Outcome::Refused(busy),
        };
        self.demand.count(sale, &purchase);

        let purchase = Arc::new(purchase);
        let (request, listener) = Request::new(purchase.clone(), permit);
        let lane = self.lanes.get_or_make(sale, || self.start_lane(sale));
        lane.push(request);
        let heard = listener.wait().await;

        let stored = sale.stored();
        let present = |row| self.checkout.present(row, Billing::of(&stored.sale));
        match heard {
            Heard::Decided(Decision::Won(row)) => Outcome::Won(present(*row)),
            Heard::Decided(Decision::Again(row)) => Outcome::Again(present(*row)),
            Heard::Decided(Decision::Refused(problem)) => Outcome::Refused(problem),
            Heard::InStream => {
                let row = purchase.order(&stored, OrderState::Pending, clock::now());
                Outcome::Pending(present(row))
            }
            Heard::Nothing => {
                Outcome::Refused(Problem::busy("the purchase could not be decided in time"))
            }
        }
    }

    /// Its workers end when the batcher that it gives is dropped.
    fn start_lane(&self, sale: &Arc<CachedSale>) -> Batcher<Request> {
        let to_ledger = self.at_ledger.start(&self.runtime, Arc::downgrade(sale));
        self.at_gate
            .start(&self.runtime, Arc::downgrade(sale), to_ledger)
    }
}
