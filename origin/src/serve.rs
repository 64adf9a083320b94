//! `doorbuster serve`: checks, migrations, the listeners and the jobs, and a graceful stop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use sqlx::{ConnectOptions, Connection, MySqlConnection};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use crate::{app::App, http, jobs, ledger, settings::Settings};

/// MySQL may be starting beside the origin.
const WAIT_FOR_LEDGER: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
/// Files that the origin needs besides its listeners' connections.
const OTHER_FILES: u64 = 256;

pub async fn serve() -> Result<()> {
    let mut settings = Settings::read(&|variable| std::env::var(variable).ok())?;
    let filter = std::env::var("DOORBUSTER_LOG").unwrap_or_else(|_| "info,sqlx=error".into());
    let filter =
        EnvFilter::try_new(filter).context("DOORBUSTER_LOG must be a level, such as debug")?;
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .init();
    fit_connections_to_file_limit(&mut settings);

    let bind = |address, variable| {
        http::bind(address)
            .with_context(|| format!("cannot listen on {address}; {variable} sets another address"))
    };
    let for_edge = bind(settings.listen, "DOORBUSTER_LISTEN")?;
    let for_admin = bind(settings.admin_listen, "DOORBUSTER_ADMIN_LISTEN")?;
    let app = Arc::new(App::new(settings));
    prepare_stores(&app).await?;
    jobs::start(&app)?;

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    tracing::info!(listen = %for_edge.local_addr()?, admin_listen = %for_admin.local_addr()?, "serving");
    let mut serving = tokio::spawn(http::serve(app.clone(), for_edge, for_admin));
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        failed = &mut serving => return failed?,
    }
    tracing::info!("stopping: finishing the requests under way");
    app.stopping.cancel();
    let drain = async {
        let _ = serving.await;
        app.ledger.close().await;
    };
    if tokio::time::timeout(DRAIN_TIMEOUT, drain).await.is_err() {
        tracing::warn!("some requests did not finish in time");
        // Returning would wait for the edge's threads, and so for those requests.
        std::process::exit(1);
    }
    Ok(())
}

fn fit_connections_to_file_limit(settings: &mut Settings) {
    let wanted =
        u64::from(settings.max_connections) + u64::from(http::OTHER_CONNECTIONS) + OTHER_FILES;
    let allowed = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted);
    if allowed < wanted {
        settings.max_connections = settings
            .max_connections
            .saturating_sub((wanted - allowed) as u32)
            .max(16);
        tracing::warn!(
            allowed,
            settings.max_connections,
            "the limit on open files lowers DOORBUSTER_MAX_CONNECTIONS"
        );
    }
}

async fn prepare_stores(app: &App) -> Result<()> {
    let mut connection = connect_ledger(&app.settings)
        .await
        .context("cannot use the MySQL at DOORBUSTER_DATABASE_URL")?;
    let mut warnings = ledger::prepare(&mut connection)
        .await
        .context("cannot migrate the database")?;
    connection.close().await?;
    // On a read-only MySQL the origin starts, but is not ready. The jobs go on trying.
    let first_look = async {
        app.ledger.set_clock().await?;
        app.catalog.refresh(&app.ledger).await?;
        app.ledger.heartbeat().await
    };
    if let Err(error) = first_look.await {
        warnings.push(format!(
            "starting without the MySQL at DOORBUSTER_DATABASE_URL: {error}"
        ));
    }

    match app.gate.redis.connect().await {
        Ok(()) => warnings.extend(app.gate.eviction_warning().await),
        Err(error)
            if error.kind() == redis::ErrorKind::AuthenticationFailed
                || error.code() == Some("NOAUTH") =>
        {
            bail!("the Redis at DOORBUSTER_REDIS_URL refuses the login: {error}")
        }
        Err(error) => warnings.push(format!(
            "cannot reach the Redis at DOORBUSTER_REDIS_URL, so starting without the gate: {error}"
        )),
    }
    warnings
        .iter()
        .for_each(|warning| tracing::warn!("{warning}"));
    Ok(())
}

async fn connect_ledger(settings: &Settings) -> Result<MySqlConnection> {
    let options = settings.database.clone().disable_statement_logging();
    let deadline = Instant::now() + WAIT_FOR_LEDGER;
    loop {
        match tokio::time::timeout(CONNECT_TIMEOUT, options.connect())
            .await
            .context("it does not answer")?
        {
            Err(sqlx::Error::Io(error))
                if error.kind() == std::io::ErrorKind::ConnectionRefused
                    && Instant::now() < deadline =>
            {
                tracing::warn!(%error, "waiting for the MySQL at DOORBUSTER_DATABASE_URL");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            outcome => return Ok(outcome?),
        }
    }
}
