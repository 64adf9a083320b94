//! A lane's second task: commit what the gate passed, then review what it did not.
//!
//! The ledger has the last word on refusals too. So a gate that is stale, in either direction,
//! costs some time and never a unit.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use doorbuster_shared::problem::{Code, Problem};
use futures_util::future::join_all;
use tokio::{sync::mpsc::UnboundedReceiver, task::JoinSet};

use super::{Purchase, Ticket, at_gate::Batch, together};
use crate::app::App;
use crate::catalog::LiveSale;
use crate::error::Result;
use crate::gate::{Shard, Verdict};
use crate::ledger::{CHANGES_AT_ONCE, Decision, Review, Route, SaleBatch};

/// Batches are merged until they have this many purchases. With more, the whole crowd would move in
/// step, and the origin would stand idle while MySQL works.
const ENOUGH: usize = 256;

/// Large batches that the gate passed whole may overlap. Any other waits for those before it, so
/// that a small one grows meanwhile, and a refusal is reviewed against all that was sold before it.
pub(super) async fn run(
    app: Arc<App>,
    live: Weak<LiveSale>,
    mut waiting: UnboundedReceiver<Batch>,
) {
    let mut under_way = JoinSet::new();
    while let Some(Batch { mut tickets, entry }) = waiting.recv().await {
        let mut entries = Vec::from_iter(entry);
        let may_overlap = loop {
            while tickets.len() < ENOUGH
                && let Ok(more) = waiting.try_recv()
            {
                tickets.extend(more.tickets);
                entries.extend(more.entry);
            }
            let may_overlap = tickets.len() >= together::LARGE
                && tickets
                    .iter()
                    .all(|(_, verdict)| *verdict == Some(Verdict::Passed));
            while under_way.try_join_next().is_some() {}
            if under_way.len() < if may_overlap { CHANGES_AT_ONCE } else { 1 } {
                break may_overlap;
            }
            under_way.join_next().await;
        };
        if !under_way.is_empty() {
            app.metrics.overlapped_commits.inc();
        }
        let (app, Some(live)) = (app.clone(), live.upgrade()) else {
            break;
        };
        let work = async move {
            if let Err(error) = decide(&app, &live, tickets, entries).await {
                tracing::warn!(%error, sale = %live.stored().sale.id, "a batch was not decided; what is queued will be recovered");
            }
        };
        if may_overlap {
            drop(under_way.spawn(work))
        } else {
            work.await
        }
    }
    under_way.detach_all();
}

async fn decide(
    app: &Arc<App>,
    live: &LiveSale,
    tickets: Vec<(Ticket, Option<Verdict>)>,
    entries: Vec<(u32, String)>,
) -> Result<()> {
    let (passed, others): (Vec<_>, Vec<_>) = tickets
        .into_iter()
        .partition(|(_, verdict)| *verdict == Some(Verdict::Passed));
    commit(
        app,
        live,
        passed
            .into_iter()
            .map(|(ticket, _)| (ticket, Route::Queued))
            .collect(),
        entries,
    )
    .await?;
    let undecided = review(
        app,
        live,
        others
            .into_iter()
            .filter(|(ticket, _)| !ticket.answer.is_closed())
            .collect(),
    )
    .await?;
    commit(app, live, undecided, Vec::new()).await
}

async fn commit(
    app: &Arc<App>,
    live: &LiveSale,
    tickets: Vec<(Ticket, Route)>,
    entries: Vec<(u32, String)>,
) -> Result<()> {
    if tickets.is_empty() {
        return Ok(());
    }
    let purchases = tickets
        .iter()
        .map(|(ticket, route)| (ticket.purchase.clone(), *route))
        .collect();
    let committed = together::commit(
        app,
        SaleBatch {
            sale_no: live.sale_no,
            purchases,
        },
    )
    .await?;
    app.metrics.commit_size.observe(tickets.len() as f64);
    live.update(&committed.stored, None);

    let stored = &*committed.stored;
    let mut by_shard = BTreeMap::<u32, ShardsPart>::new();
    entries
        .into_iter()
        .for_each(|(index, id)| by_shard.entry(index).or_default().entries.push(id));
    for ((ticket, _), decision) in tickets.into_iter().zip(committed.value) {
        let part = by_shard
            .entry(Shard::index_of(stored, ticket.purchase.buyer_key))
            .or_default();
        match decision {
            Decision::Won(_) => part.won.push(ticket.purchase.clone()),
            _ => part.has_refusals = true,
        }
        ticket.answer(decision);
    }
    let tell_gate = async |(
        index,
        ShardsPart {
            entries,
            won,
            has_refusals,
        },
    )| {
        let lines: Vec<_> = won
            .iter()
            .flat_map(|purchase| purchase.link.lines.iter())
            .collect();
        app.gate
            .committed(Shard { stored, index }, entries, &lines, has_refusals)
            .await;
    };
    join_all(by_shard.into_iter().map(tell_gate)).await;
    Ok(())
}

/// What a commit did with one shard's purchases.
#[derive(Default)]
struct ShardsPart {
    entries: Vec<String>,
    won: Vec<Arc<Purchase>>,
    /// Or repeats: either way, the gate took units that the ledger did not.
    has_refusals: bool,
}

/// Answers what needs no lock, and returns the rest.
async fn review(
    app: &App,
    live: &LiveSale,
    tickets: Vec<(Ticket, Option<Verdict>)>,
) -> Result<Vec<(Ticket, Route)>> {
    let mut undecided = Vec::new();
    if tickets.is_empty() {
        return Ok(undecided);
    }
    let purchases: Vec<_> = tickets
        .iter()
        .map(|(ticket, _)| &*ticket.purchase)
        .collect();
    let reviewed = app.ledger.review(live.sale_no, &purchases).await?;
    live.update(&reviewed.stored, None);
    let mut is_gate_stingy = false;
    for ((ticket, verdict), review) in tickets.into_iter().zip(reviewed.value) {
        match (review, verdict) {
            (Review::Known(decision), _) => ticket.answer(decision),
            // It is in the queue, perhaps for an origin that has died. Committing it twice is
            // harmless.
            (_, Some(Verdict::Passed | Verdict::Seen)) => undecided.push((ticket, Route::Queued)),
            // This answer is final. Only under the lock is it certain that no commit of the link is
            // under way.
            (Review::WouldRefuse(refusal), _) if refusal.code == Code::LinkExpired => {
                undecided.push((ticket, Route::Direct))
            }
            (_, Some(Verdict::Cooldown { wait_ms })) => {
                ticket.refuse(Problem::rate_limited(
                    "this sale asks for a pause between purchases",
                    wait_ms,
                ));
            }
            (Review::WouldRefuse(refusal), _) => ticket.refuse(refusal),
            // The gate's counts only ever rise, so they are too high for a buyer whose order has
            // lapsed.
            (Review::WouldAccept, None | Some(Verdict::AtLimit)) => {
                undecided.push((ticket, Route::Direct))
            }
            (Review::WouldAccept, Some(Verdict::Full)) => {
                ticket.refuse(Problem::busy("too many purchases are pending"))
            }
            (Review::WouldAccept, Some(Verdict::Refused)) => {
                is_gate_stingy = true;
                ticket.refuse(Problem::busy(
                    "the last units are spoken for, but not yet sold",
                ));
            }
        }
    }
    if is_gate_stingy {
        app.gate.sync_all(&reviewed.stored).await;
    }
    Ok(undecided)
}
