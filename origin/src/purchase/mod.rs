//! One purchase at the origin, from its verified link to its answer.
//!
//! Each sale has a lane of two tasks, `at_gate` and then `at_ledger`. Each takes whatever is
//! waiting as one batch, so there is no timer: a lone buyer waits for nothing, and a crowd shares
//! round trips.

mod at_gate;
mod at_ledger;
mod bounds;
mod together;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use doorbuster_shared::order::{self, Line, Order, OrderLine};
use doorbuster_shared::values::Price;
use doorbuster_shared::{
    input::to_json, jwt::Buyer, link::Link, order_state::OrderState, problem::Problem, sale::Sale,
};
use tokio::sync::{mpsc, oneshot};

use crate::app::App;
use crate::catalog::LiveSale;
use crate::clock;
use crate::ledger::{BuyerKey, Decision};
pub use bounds::{Bounds, Place, SaleLoad};
pub use together::Together;

/// After this long a buyer hears `pending` or `busy`, and the purchase goes on without them.
pub const PATIENCE: Duration = Duration::from_secs(1);

pub struct Purchase {
    pub link: Link,
    pub buyer: Buyer,
    pub buyer_key: BuyerKey,
}

pub enum Outcome {
    Decided(Decision),
    /// In the gate's queue, and not yet in the ledger.
    Pending(Box<Order>),
}

impl Purchase {
    pub fn new(link: Link, buyer: Buyer) -> Self {
        Self {
            buyer_key: BuyerKey::of(&buyer.id),
            link,
            buyer,
        }
    }

    /// For a link that has just come from the edge. One that was issued for an earlier sale with
    /// the same id has run out, as far as this sale goes.
    pub fn in_sale(sale: &Sale, mut link: Link, buyer: Buyer) -> Self {
        if link.issued_at() < sale.created_at {
            link.expires_at = link.expires_at.min(sale.created_at);
        }
        Self::new(link, buyer)
    }

    /// The form that the gate's queue keeps.
    pub fn to_json(&self) -> String {
        to_json(&(&self.link, &self.buyer))
    }

    pub fn list_from_json(json: &[u8]) -> serde_json::Result<Vec<Arc<Self>>> {
        let pairs: Vec<(Link, Buyer)> = serde_json::from_slice(json)?;
        Ok(pairs
            .into_iter()
            .map(|(link, buyer)| Self::new(link, buyer).into())
            .collect())
    }

    /// A sku that the sale does not have is priced at nothing. Such a purchase is never held.
    pub fn priced_lines(&self, sale: &Sale) -> Vec<OrderLine> {
        let price = |line: &Line| sale.item(&line.sku).map_or(Price::MIN, |item| item.price);
        self.link
            .lines
            .iter()
            .map(|line| OrderLine {
                sku: line.sku.clone(),
                quantity: line.quantity,
                price: price(line),
            })
            .collect()
    }

    fn pending_order(&self, sale: &Sale) -> Order {
        let lines = self.priced_lines(sale);
        Order {
            id: self.link.order_id,
            version: 0,
            sale: sale.id.clone(),
            buyer: Some(self.buyer.id.clone()),
            state: OrderState::Pending,
            reason: None,
            total: order::total(&lines),
            lines,
            currency: sale.terms.currency.clone(),
            currency_exponent: sale.terms.currency_exponent,
            created_at: clock::now(),
            pay_by: None,
            checkout_url: None,
            payments: Vec::new(),
            metadata: self.link.metadata.clone(),
            test: sale.terms.test,
        }
    }
}

/// A purchase on its way down a lane. Dropping it answers `pending` if it is queued, and `busy` if
/// not.
struct Ticket {
    purchase: Arc<Purchase>,
    /// Set once the purchase is in the gate's queue.
    is_queued: Arc<AtomicBool>,
    answer: oneshot::Sender<Decision>,
    /// Bounds the lanes' channels.
    _place: Place,
}

impl Ticket {
    fn answer(self, decision: Decision) {
        // Nobody may be listening any more. They will send the link again.
        let _ = self.answer.send(decision);
    }

    fn refuse(self, problem: Problem) {
        self.answer(Decision::Refused(problem));
    }
}

/// Its tasks end when the sale leaves the catalog.
pub struct Lane(mpsc::UnboundedSender<Ticket>);

impl Lane {
    fn start(app: &Arc<App>, live: &Arc<LiveSale>) -> Self {
        let (to_gate, from_requests) = mpsc::unbounded_channel();
        let (to_ledger, from_gate) = mpsc::unbounded_channel();
        app.back_room.spawn(at_gate::run(
            app.clone(),
            Arc::downgrade(live),
            from_requests,
            to_ledger,
        ));
        app.back_room
            .spawn(at_ledger::run(app.clone(), Arc::downgrade(live), from_gate));
        Self(to_gate)
    }
}

pub async fn buy(
    app: &Arc<App>,
    live: &Arc<LiveSale>,
    place: Place,
    purchase: Purchase,
) -> Outcome {
    live.count_arrival(&purchase);
    let purchase = Arc::new(purchase);
    let is_queued = Arc::new(AtomicBool::new(false));
    let (answer, answered) = oneshot::channel();
    let lane = live.lane.get_or_init(|| Lane::start(app, live));
    // A lane that has gone drops the ticket, which answers `busy`.
    let _ = lane.0.send(Ticket {
        purchase: purchase.clone(),
        is_queued: is_queued.clone(),
        answer,
        _place: place,
    });
    match tokio::time::timeout(PATIENCE, answered).await {
        Ok(Ok(decision)) => Outcome::Decided(decision),
        _ if is_queued.load(Ordering::Relaxed) => {
            Outcome::Pending(purchase.pending_order(&live.stored().sale).into())
        }
        _ => Outcome::Decided(Decision::Refused(Problem::busy(
            "the purchase could not be decided in time",
        ))),
    }
}
