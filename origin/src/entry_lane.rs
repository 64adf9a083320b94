//! Entries, for a draw or a waitlist, from the verified link to the answer.
//!
//! They go round the gate: no stock is at stake, and only the ledger may acknowledge one. Like a
//! purchase's lane, a sale's takes whatever is waiting as one batch.

use std::sync::{Arc, Weak};

use doorbuster_shared::problem::Problem;
use tokio::sync::{Mutex, mpsc, oneshot};

use crate::app::App;
use crate::catalog::LiveSale;
use crate::ledger::{CHANGES_AT_ONCE, Entered};
use crate::purchase::{PATIENCE, Place, Purchase};

const MAX_BATCH: usize = 512;

/// Dropping it answers `busy`.
struct Ticket {
    request: Purchase,
    answer: oneshot::Sender<Result<Entered, Problem>>,
    /// Bounds the lane's channel.
    _place: Place,
}

/// Its tasks end when the sale leaves the catalog.
pub struct EntryLane(mpsc::UnboundedSender<Ticket>);

pub async fn enter(
    app: &Arc<App>,
    live: &Arc<LiveSale>,
    place: Place,
    request: Purchase,
) -> Result<Entered, Problem> {
    live.count_arrival(&request);
    let lane = live.entry_lane.get_or_init(|| {
        let (sender, waiting) = mpsc::unbounded_channel();
        let waiting = Arc::new(Mutex::new(waiting));
        // While one signs its batch's receipts, the other commits.
        for _ in 0..CHANGES_AT_ONCE {
            app.back_room
                .spawn(run(app.clone(), Arc::downgrade(live), waiting.clone()));
        }
        EntryLane(sender)
    });
    let (answer, answered) = oneshot::channel();
    let _ = lane.0.send(Ticket {
        request,
        answer,
        _place: place,
    });
    match tokio::time::timeout(PATIENCE, answered).await {
        Ok(Ok(outcome)) => outcome,
        _ => Err(Problem::busy("the entry could not be confirmed in time")),
    }
}

async fn run(
    app: Arc<App>,
    live: Weak<LiveSale>,
    waiting: Arc<Mutex<mpsc::UnboundedReceiver<Ticket>>>,
) {
    let mut received = Vec::new();
    while waiting
        .lock()
        .await
        .recv_many(&mut received, MAX_BATCH)
        .await
        > 0
    {
        let Some(live) = live.upgrade() else { return };
        // Whoever has stopped waiting has been told `busy`, and will come again.
        let tickets: Vec<_> = received
            .drain(..)
            .filter(|ticket| !ticket.answer.is_closed())
            .collect();
        let requests: Vec<_> = tickets.iter().map(|ticket| &ticket.request).collect();
        if requests.is_empty() {
            continue;
        }
        match app.ledger.enter(live.sale_no, &requests).await {
            Ok(committed) => {
                live.update(&committed.stored, None);
                tickets
                    .into_iter()
                    .zip(committed.value)
                    .for_each(|(ticket, outcome)| drop(ticket.answer.send(outcome)));
            }
            Err(error) => {
                tracing::warn!(%error, sale = %live.stored().sale.id, "a batch of entries was not confirmed")
            }
        }
    }
}
