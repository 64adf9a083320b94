//! Background jobs: what runs, and how often. Every origin runs them all, and the ledger's locks
//! share out the work.

mod sale_tasks;
mod schedule;

use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::admission;
use tokio::task::{JoinHandle, JoinSet};
use tokio_util::sync::CancellationToken;

use crate::clock;
use crate::error::Result;
use crate::model::StoredSale;
use crate::services::mail::Mailer;
use crate::services::{
    Catalog, Demand, Draws, Events, GateSync, Health, Payments, Recovery, Rooms, Sales, Upkeep,
    Webhooks,
};
use sale_tasks::SaleTasks;
use schedule::Schedule;

const DRAW_RETRY_AFTER: Duration = Duration::from_secs(2);

/// The services that have work to do by the clock.
pub struct Jobs {
    pub catalog: Arc<Catalog>,
    pub demand: Arc<Demand>,
    pub draws: Arc<Draws>,
    pub events: Arc<Events>,
    pub health: Arc<Health>,
    pub mailer: Option<Arc<Mailer>>,
    pub payments: Arc<Payments>,
    pub recovery: Recovery,
    pub rooms: Arc<Rooms>,
    pub sales: Arc<Sales>,
    pub sync: GateSync,
    pub upkeep: Upkeep,
    pub webhooks: Arc<Webhooks>,
    pub stopping: CancellationToken,
}

/// Gives the one task that has work to finish when the server stops.
pub fn start(jobs: Jobs) -> JoinHandle<()> {
    let mut couriers = JoinSet::new();
    couriers.spawn(jobs.webhooks.clone().deliver(jobs.stopping.clone()));
    if let Some(mailer) = &jobs.mailer {
        couriers.spawn(mailer.post.clone().deliver(jobs.stopping.clone()));
        schedule_mail(mailer.clone(), jobs.stopping.clone());
    }
    // The requests that are under way when the server stops still need their connections.
    let health = jobs.health.clone();
    tokio::spawn(async move { health.keep_connected().await });
    let paying = jobs.payments.clone().keep_in_line();
    tokio::spawn(jobs.stopping.clone().run_until_cancelled_owned(paying));

    let schedule = Schedule::new(jobs.stopping.clone(), jobs);
    schedule.every(1_000, "heartbeat", |jobs| async move {
        jobs.health.heartbeat().await
    });
    schedule.every(400, "refresh", |jobs| async move {
        jobs.sync.refresh_catalog().await
    });
    schedule.every(admission::SLOT_MS as u64, "admission", end_slot);
    schedule.every(
        200,
        "relay",
        |jobs| async move { jobs.events.relay().await },
    );
    schedule.every(
        600_000,
        "prune",
        |jobs| async move { jobs.events.prune().await },
    );
    schedule.every(5_000, "dead webhooks", |jobs| async move {
        jobs.webhooks.count_dead().await
    });
    schedule.every(5_000, "payments for the staff", |jobs| async move {
        jobs.payments.count_troubles().await
    });
    schedule.every(60_000, "forget buyers", |jobs| async move {
        jobs.sales.forget_leftover_buyers().await
    });

    let recoveries = SaleTasks::default();
    schedule.every(400, "sync", move |jobs| sync(jobs, recoveries.clone()));
    let upkeeps = SaleTasks::default();
    schedule.every(250, "upkeep", move |jobs| upkeep(jobs, upkeeps.clone()));
    let rounds = SaleTasks::default();
    schedule.every(200, "rooms", move |jobs| rooms(jobs, rounds.clone()));
    let steps = SaleTasks::default();
    schedule.every(200, "draws", move |jobs| draws(jobs, steps.clone()));
    tokio::spawn(async move { while couriers.join_next().await.is_some() {} })
}

fn schedule_mail(mailer: Arc<Mailer>, stopping: CancellationToken) {
    let schedule = Schedule::new(stopping, mailer);
    schedule.every(400, "mail for events", |mailer| async move {
        mailer.notices.follow_feed().await
    });
    schedule.every(1_000, "mail for losers", |mailer| async move {
        mailer.notices.tell_losers().await
    });
    schedule.every(1_000, "reminders", |mailer| async move {
        mailer.reminders.queue_due().await
    });
    schedule.every(5_000, "count mails", |mailer| async move {
        mailer.post.tend().await
    });
    schedule.every(600_000, "prune mails", |mailer| async move {
        mailer.prune().await
    });
}

async fn end_slot(jobs: Arc<Jobs>) -> Result<()> {
    for sale in jobs.catalog.unsettled() {
        jobs.demand.end_slot(&sale);
    }
    Ok(())
}

async fn sync(jobs: Arc<Jobs>, recoveries: SaleTasks) -> Result<()> {
    jobs.sync
        .sync_gate(|overdue| {
            let jobs = jobs.clone();
            recoveries.start(overdue.sale.sale_no, async move {
                jobs.recovery.recover(&overdue).await;
            });
        })
        .await;
    Ok(())
}

async fn upkeep(jobs: Arc<Jobs>, upkeeps: SaleTasks) -> Result<()> {
    for due in jobs.upkeep.find_due().await? {
        let jobs = jobs.clone();
        upkeeps.start(due.sale.sale_no, async move {
            if let Err(error) = jobs.upkeep.tend(&due).await {
                let sale = &due.sale.stored().sale.id;
                tracing::warn!(%error, %sale, "upkeep failed, and will be tried again");
            }
        });
    }
    Ok(())
}

async fn rooms(jobs: Arc<Jobs>, rounds: SaleTasks) -> Result<()> {
    for sale in jobs.rooms.find_due() {
        let rooms = jobs.rooms.clone();
        rounds.start(sale.sale_no, async move {
            if let Err(error) = rooms.steer(&sale).await {
                let sale = &sale.stored().sale.id;
                tracing::warn!(%error, %sale, "a line did not move, and will be tried again");
            }
        });
    }
    Ok(())
}

async fn draws(jobs: Arc<Jobs>, steps: SaleTasks) -> Result<()> {
    let now = clock::now();
    let is_due = |stored: &StoredSale| stored.sale.draw_due_at().is_some_and(|at| at <= now);
    for sale in jobs.catalog.unsettled_where(is_due) {
        let sale_no = sale.sale_no;
        let draws = jobs.draws.clone();
        let step = async move {
            if let Err(error) = draws.advance(&sale).await {
                let error = format!("{error:#}");
                tracing::warn!(error, sale = %sale.stored().sale.id, "a draw has to wait");
                tokio::time::sleep(DRAW_RETRY_AFTER).await;
            }
        };
        // A step can take minutes, and another origin will finish it.
        steps.start(
            sale_no,
            jobs.stopping.clone().run_until_cancelled_owned(step),
        );
    }
    Ok(())
}
