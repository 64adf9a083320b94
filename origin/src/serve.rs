//! `doorbuster serve`: the one place that wires the origin together, and its graceful stop.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

use crate::doctor::{Doctor, Reach};
use crate::gate::Gate;
use crate::http::{self, App, Keys, Listeners};
use crate::jobs::{self, Jobs};
use crate::ledger::Ledger;
use crate::metrics::Metrics;
use crate::providers;
use crate::services::mail::{Mailer, Surroundings};
use crate::services::standing::{Rosters, Standings};
use crate::services::{
    Auditor, Bounds, Buyers, Checklists, Checkout, Demand, Draws, Entries, Events, Fulfilment,
    GateSync, Health, Limits, MAX_OPEN_DELIVERIES, MAX_STRIPE_CALLS, Orders, Payments, Purchases,
    Recovery, Reports, Rooms, Sales, Staff, Storefront, Stores, Support, Upkeep, Webhooks,
};
use crate::settings::Settings;

const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
/// Files that the origin needs besides its listeners' connections.
const OTHER_FILES: u64 = 256;
const LEAST_EDGE_CONNECTIONS: u32 = 16;

/// Runs the origin until SIGTERM or SIGINT. It fails, before it answers anything, on a bad setting,
/// a port that is taken, or a MySQL that it cannot migrate.
pub async fn serve() -> Result<()> {
    let settings = Settings::read(&|variable| std::env::var(variable).ok())?;
    start_logging()?;
    let listeners = Listeners {
        max_edge_connections: fit_to_file_limit(&settings),
        for_edge: bind(settings.listen, "DOORBUSTER_LISTEN")?,
        for_admin: bind(settings.admin_listen, "DOORBUSTER_ADMIN_LISTEN")?,
    };

    let ledger = Ledger::new(&settings.database);
    let gate = Gate::new(settings.redis.clone(), settings.max_pending);
    let stores = Stores::new(ledger, gate);
    stores.prepare().await?;
    let stopping = CancellationToken::new();
    let (app, jobs) = wire(settings, &stores, &stopping)?;
    let delivering = jobs::start(jobs);

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let listen = listeners.for_edge.local_addr()?;
    let admin_listen = listeners.for_admin.local_addr()?;
    tracing::info!(%listen, %admin_listen, "serving");
    let mut serving = tokio::spawn(http::serve(app.into(), listeners));
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        failed = &mut serving => return failed?,
    }

    tracing::info!("stopping: finishing the requests under way");
    stopping.cancel();
    let drain = async {
        let _ = tokio::join!(serving, delivering);
        stores.ledger.close().await;
    };
    if tokio::time::timeout(DRAIN_TIMEOUT, drain).await.is_err() {
        tracing::warn!("some requests did not finish in time");
        std::process::exit(1);
    }
    Ok(())
}

/// Makes the services, and hands each to the entry points that call it.
fn wire(settings: Settings, stores: &Stores, stopping: &CancellationToken) -> Result<(App, Jobs)> {
    // First, since the doctor reads settings that the others take away.
    let checklists = Checklists::new(
        stores.clone(),
        Doctor::new(&settings, Reach::from_an_origin(&settings)),
        settings.webhooks.is_some(),
        settings.mail.is_some(),
    );

    // What the other services build on.
    let client = providers::client()?;
    let metrics = Arc::new(Metrics::new());
    let demand = Arc::new(Demand::default());
    let checkout = Arc::new(Checkout {
        key: settings.checkout_key,
    });
    let bounds = Arc::new(Bounds::new(Limits {
        max_purchases: settings.max_purchases as usize,
        degraded_rate: settings.degraded_rate.into(),
    }));

    // What both the listeners and the jobs call.
    let sales = Arc::new(Sales {
        stores: stores.clone(),
        drand_delay_seconds: settings.drand.as_ref().map(|drand| drand.delay_seconds),
        stripe: settings.stripe.clone(),
    });
    let rooms = Arc::new(Rooms::new(stores.clone()));
    let orders = Arc::new(Orders::new(
        stores.clone(),
        checkout.clone(),
        metrics.clone(),
    ));
    let payments = Arc::new(Payments::new(
        stores.clone(),
        orders.clone(),
        client.clone(),
        settings.stripe,
        metrics.clone(),
    ));
    let relays = settings.drand.map(|drand| drand.urls).unwrap_or_default();
    let draws = Arc::new(Draws::new(stores.clone(), client.clone(), relays));
    let has_mail = settings.mail.is_some();
    let events = Arc::new(Events {
        ledger: stores.ledger.clone(),
        checkout: checkout.clone(),
        bounds: bounds.clone(),
        retention_days: settings.event_retention_days,
        has_webhooks: settings.webhooks.is_some(),
        has_mail,
    });
    let webhooks = Arc::new(Webhooks {
        ledger: stores.ledger.clone(),
        events: events.clone(),
        client,
        settings: settings.webhooks,
        metrics: metrics.clone(),
    });
    let mailer = settings.mail.map(|mail| {
        let surroundings = Surroundings {
            stores: stores.clone(),
            events: events.clone(),
            metrics: metrics.clone(),
            link_keys: settings.link_keys.clone(),
        };
        Arc::new(Mailer::new(mail, surroundings))
    });
    let health = Arc::new(Health {
        stores: stores.clone(),
        bounds: bounds.clone(),
        metrics: metrics.clone(),
    });

    let jobs = Jobs {
        catalog: stores.catalog.clone(),
        demand: demand.clone(),
        draws: draws.clone(),
        events: events.clone(),
        health: health.clone(),
        mailer: mailer.clone(),
        payments: payments.clone(),
        recovery: Recovery {
            stores: stores.clone(),
            metrics: metrics.clone(),
        },
        rooms: rooms.clone(),
        sales: sales.clone(),
        sync: GateSync::new(stores.clone(), metrics.clone()),
        upkeep: Upkeep::new(stores.clone(), metrics.clone()),
        webhooks: webhooks.clone(),
        stopping: stopping.clone(),
    };
    let entries = Arc::new(Entries::new(stores.clone(), bounds.clone(), demand.clone()));
    let app = App {
        keys: Keys {
            edge: settings.edge_keys,
            link: settings.link_keys,
            admin: settings.admin_keys,
            shop: settings.shop_keys,
        },
        edge_url: settings.edge_url,
        stopping: stopping.clone(),
        auditor: Auditor {
            stores: stores.clone(),
        },
        buyers: Buyers {
            ledger: stores.ledger.clone(),
            has_mail,
        },
        catalog: stores.catalog.clone(),
        purchases: Purchases::new(
            stores,
            bounds.clone(),
            demand.clone(),
            checkout.clone(),
            &metrics,
        ),
        checklists,
        fulfilment: Fulfilment::new(stores.clone(), orders.clone()),
        staff: Staff::new(stores.clone()),
        support: Support::new(stores.clone(), orders.clone()),
        reports: Reports::new(stores.clone()),
        rosters: Rosters::new(stores.clone()),
        standings: Standings::new(stores.ledger.clone(), checkout, entries.clone()),
        storefront: Storefront::new(stores.clone(), demand, rooms.clone(), has_mail),
        bounds,
        draws,
        entries,
        events,
        health,
        mailer,
        metrics,
        orders,
        payments,
        rooms,
        sales,
        webhooks,
    };
    Ok((app, jobs))
}

fn start_logging() -> Result<()> {
    let filter = std::env::var("DOORBUSTER_LOG").unwrap_or_else(|_| "info,sqlx=error".into());
    let filter =
        EnvFilter::try_new(filter).context("DOORBUSTER_LOG must be a level, such as debug")?;
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .init();
    Ok(())
}

fn bind(address: SocketAddr, variable: &str) -> Result<TcpListener> {
    http::bind(address)
        .with_context(|| format!("cannot listen on {address}; {variable} sets another address"))
}

/// Raises the limit on open files, and gives as many of the edge's connections as it then allows.
fn fit_to_file_limit(settings: &Settings) -> u32 {
    let connections = settings.max_connections;
    let mut wanted = u64::from(connections) + u64::from(http::OTHER_CONNECTIONS) + OTHER_FILES;
    if settings.webhooks.is_some() {
        wanted += MAX_OPEN_DELIVERIES as u64;
    }
    if settings.mail.is_some() {
        wanted += MAX_OPEN_DELIVERIES as u64;
    }
    if settings.stripe.is_some() {
        wanted += MAX_STRIPE_CALLS as u64;
    }
    let allowed = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted);
    if allowed >= wanted {
        return connections;
    }
    let fewer = connections.saturating_sub((wanted - allowed) as u32);
    let max_connections = fewer.max(LEAST_EDGE_CONNECTIONS);
    tracing::warn!(
        allowed,
        settings.max_connections = max_connections,
        "the limit on open files lowers DOORBUSTER_MAX_CONNECTIONS"
    );
    max_connections
}
