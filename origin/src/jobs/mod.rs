//! Background jobs. Every origin runs them all, and the ledger's locks share out the work.

mod draws;
mod recovery;
mod refresh;
mod sync;
mod upkeep;
mod webhooks;

use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::{admission, event::DeliveryState};
use tokio::time::MissedTickBehavior;

use crate::error::Result;
use crate::{app::App, clock};

pub fn start(app: &Arc<App>) -> anyhow::Result<()> {
    let connecting = app.clone();
    tokio::spawn(async move { connecting.gate.redis.keep_connected().await });
    let watching = app.clone();
    tokio::spawn(async move { watching.ledger.watch().await });
    every(app, "heartbeat", 1_000, |app| async move {
        app.ledger.heartbeat().await
    });
    every(app, "refresh", 400, refresh::tick);
    every(app, "sync", 400, sync::tick);
    every(app, "upkeep", 250, upkeep::tick);
    every(
        app,
        "admission",
        admission::SLOT_MS as u64,
        |app| async move {
            app.catalog
                .unsettled()
                .iter()
                .for_each(|live| live.steer(clock::now()));
            Ok(())
        },
    );
    every(app, "relay", 200, relay);
    every(app, "prune", 600_000, prune);
    every(app, "forget buyers", 60_000, |app| async move {
        app.ledger.forget_leftover_buyers().await
    });
    every(app, "dead webhooks", 5_000, |app| async move {
        app.metrics
            .dead_webhooks
            .set(app.ledger.dead_webhooks().await?);
        Ok(())
    });
    let client = webhooks::client()?;
    let for_draws = client.clone();
    every(app, "draws", 200, move |app| {
        draws::tick(app, for_draws.clone())
    });
    if app.settings.webhooks.is_some() {
        every(app, "webhooks", 200, move |app| {
            webhooks::tick(app, client.clone())
        });
    }
    Ok(())
}

/// Runs `job` until the server stops. A run of failures is logged once, at its start and at its
/// end.
fn every<F>(
    app: &Arc<App>,
    name: &'static str,
    period_ms: u64,
    job: impl Fn(Arc<App>) -> F + Send + 'static,
) where
    F: Future<Output = Result<()>> + Send,
{
    let app = app.clone();
    tokio::spawn(app.stopping.clone().run_until_cancelled_owned(async move {
        let mut ticks = tokio::time::interval(Duration::from_millis(period_ms));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut is_failing = false;
        loop {
            ticks.tick().await;
            let outcome = job(app.clone()).await;
            match &outcome {
                Err(error) if !is_failing => tracing::warn!(job = name, %error, "a job is failing"),
                Ok(()) if is_failing => tracing::info!(job = name, "a job works again"),
                _ => {}
            }
            is_failing = outcome.is_err();
        }
    }));
}

/// In a rush, purchases come first. Events lose nothing by waiting in the outbox, so the relay
/// gives way for up to this long before each round.
const RELAY_GIVES_WAY: Duration = Duration::from_secs(5);
const RUSH_IN_FLIGHT: usize = 256;

async fn relay(app: Arc<App>) -> Result<()> {
    loop {
        let since = Instant::now();
        while app.bounds.purchases_in_flight() > RUSH_IN_FLIGHT && since.elapsed() < RELAY_GIVES_WAY
        {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        if !app.ledger.relay().await? {
            return Ok(());
        }
    }
}

/// Dead webhooks are kept until they are redelivered. With no webhook address, events stay pending
/// and age out so.
async fn prune(app: Arc<App>) -> Result<()> {
    let unsent = app
        .settings
        .webhooks
        .is_none()
        .then_some(DeliveryState::Pending);
    for state in unsent.into_iter().chain([DeliveryState::Delivered]) {
        while app
            .ledger
            .prune_events(state, app.settings.event_retention_days)
            .await?
        {}
    }
    Ok(())
}
