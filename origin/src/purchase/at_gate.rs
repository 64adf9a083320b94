//! A lane's first task: one script call for each shard of a batch.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use doorbuster_shared::problem::Problem;
use futures_util::future::join_all;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use super::Ticket;
use crate::app::App;
use crate::catalog::LiveSale;
use crate::clock;
use crate::gate::{GateDown, Shard, Taken, Verdict};

/// Lua can spread only so many arguments, and Redis serves nobody else while a script runs.
const MAX_BATCH: usize = 128;

/// What goes on to the ledger together.
#[derive(Default)]
pub(super) struct Batch {
    /// With no verdict if the gate was not asked, or did not answer.
    pub tickets: Vec<(Ticket, Option<Verdict>)>,
    /// The shard and the queue entry of those that passed.
    pub entry: Option<(u32, String)>,
}

pub(super) async fn run(
    app: Arc<App>,
    live: Weak<LiveSale>,
    mut waiting: UnboundedReceiver<Ticket>,
    ledger: UnboundedSender<Batch>,
) {
    let mut tickets = Vec::new();
    while waiting.recv_many(&mut tickets, MAX_BATCH).await > 0 {
        let Some(stored) = live.upgrade().map(|live| live.stored()) else {
            return;
        };
        let now = clock::now();
        let (mut by_shard, mut late) = (BTreeMap::<u32, Vec<Ticket>>::new(), Batch::default());
        // Whoever has stopped waiting has been told `busy`, and will come again.
        for ticket in tickets
            .drain(..)
            .filter(|ticket| !ticket.answer.is_closed())
        {
            if ticket.purchase.link.is_expired(now) || stored.sale.settled_at.is_some() {
                late.tickets.push((ticket, None));
            } else {
                by_shard
                    .entry(Shard::index_of(&stored, ticket.purchase.buyer_key))
                    .or_default()
                    .push(ticket);
            }
        }
        let calls = by_shard.into_iter().map(|(index, tickets)| {
            pass(
                &app,
                Shard {
                    stored: &stored,
                    index,
                },
                tickets,
            )
        });
        for batch in join_all(calls)
            .await
            .into_iter()
            .chain([late])
            .filter(|batch| !batch.tickets.is_empty())
        {
            if ledger.send(batch).is_err() {
                return;
            }
        }
    }
}

async fn pass(app: &App, shard: Shard<'_>, tickets: Vec<Ticket>) -> Batch {
    let Ok(Taken { entry, verdicts }) = take(app, shard, &tickets).await else {
        let (allowed, excess): (Vec<_>, Vec<_>) = tickets
            .into_iter()
            .partition(|_| app.bounds.allows_degraded());
        excess.into_iter().for_each(|ticket| {
            ticket.refuse(Problem::busy("purchases are slowed while the gate is down"))
        });
        app.metrics.degraded_purchases.inc_by(allowed.len() as u64);
        return Batch {
            tickets: allowed.into_iter().map(|ticket| (ticket, None)).collect(),
            entry: None,
        };
    };
    let mark = |(ticket, verdict): (Ticket, Verdict)| {
        ticket.is_queued.store(
            matches!(verdict, Verdict::Passed | Verdict::Seen),
            Ordering::Relaxed,
        );
        (ticket, Some(verdict))
    };
    Batch {
        tickets: tickets.into_iter().zip(verdicts).map(mark).collect(),
        entry: entry.map(|id| (shard.index, id)),
    }
}

async fn take(app: &App, shard: Shard<'_>, tickets: &[Ticket]) -> Result<Taken, GateDown> {
    let purchases: Vec<_> = tickets.iter().map(|ticket| &*ticket.purchase).collect();
    if let Some(taken) = app.gate.take(shard, &purchases).await? {
        return Ok(taken);
    }
    app.gate.sync(shard, &[]).await?;
    app.gate.take(shard, &purchases).await?.ok_or(GateDown)
}
