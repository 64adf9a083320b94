//! Connections to MySQL that cannot outlive their server's silence or its demotion.
//!
//! sqlx's pool pings each connection that comes back, with no time-out, and keeps its room in the
//! pool meanwhile. So a few silent connections use it up for good. Here a connection goes back only
//! once its work has ended well, any other is closed on the spot, and all belong to an [`Epoch`]
//! that can be ended.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use parking_lot::Mutex;
use sqlx::mysql::MySqlConnectOptions;
use sqlx::{ConnectOptions, Connection, MySqlConnection};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::failures::{TIMEOUT, within};
use super::rows::{Results, Row};
use super::sql::{Sql, sql};
use crate::error::{Error, Result};

/// The longest wait for room in the pool, and then for a new connection.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(2);
const REFUSED_PAUSE: Duration = Duration::from_millis(100);
/// A connection in constant use goes without a ping.
const PING_AFTER: Duration = Duration::from_millis(100);
const PING_TIMEOUT: Duration = Duration::from_secs(1);
/// Longer than any query takes to give its next row, a sort of a million orders included.
const ROW_TIMEOUT: Duration = Duration::from_secs(60);

/// The time since the origin last had cause to distrust every connection that it had.
#[derive(Default)]
pub(super) struct Epoch(Mutex<CancellationToken>);

impl Epoch {
    /// Fails the calls that are under way, and keeps today's connections from being used again.
    pub fn end(&self) {
        std::mem::take(&mut *self.0.lock()).cancel();
    }

    fn current(&self) -> CancellationToken {
        self.0.lock().clone()
    }
}

/// How to open a connection.
#[derive(Clone)]
pub(super) struct Connector {
    pub options: MySqlConnectOptions,
    /// MySQL drops a connection that is silent this long, with its transaction.
    pub silence_seconds: u32,
    pub lock_wait_seconds: u32,
}

impl Connector {
    /// Fails unless the server takes writes: a replica, or a primary that has been replaced, may
    /// lack the latest wins.
    pub async fn connect(&self) -> Result<MySqlConnection> {
        let session = sql!(
            "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED; \
             SET SESSION wait_timeout = {silence}, \
                 net_read_timeout = {silence}, net_write_timeout = {silence}, \
                 innodb_lock_wait_timeout = {lock_wait}, lock_wait_timeout = {lock_wait}",
            silence = self.silence_seconds,
            lock_wait = self.lock_wait_seconds,
        );
        within(ACQUIRE_TIMEOUT, async {
            let mut connection = self.open().await?;
            run_on_primary(session, &mut connection).await?;
            Ok(connection)
        })
        .await
    }

    /// A MySQL that refuses the connection may be restarting. The caller sets the time-out.
    async fn open(&self) -> sqlx::Result<MySqlConnection> {
        loop {
            match self.options.connect().await {
                Err(sqlx::Error::Io(error)) if error.kind() == ErrorKind::ConnectionRefused => {
                    sleep(REFUSED_PAUSE).await
                }
                outcome => return outcome,
            }
        }
    }

    /// Well before MySQL would drop it.
    fn max_idle(&self) -> Duration {
        Duration::from_secs(self.silence_seconds.into()) / 2
    }
}

/// Whether the server takes writes. Aurora says `innodb_read_only`, and some versions say `OFF` for
/// 0.
pub(super) fn is_writable() -> Sql {
    sql!("(CONCAT(@@read_only) IN ('0', 'OFF') AND CONCAT(@@innodb_read_only) IN ('0', 'OFF'))")
}

/// Runs the statements, and fails unless the server still took writes afterwards. A primary is
/// fenced before its replica is promoted, so what was read is then the latest.
pub(super) async fn run_on_primary(
    statements: Sql,
    connection: &mut MySqlConnection,
) -> Result<Results> {
    let mut results = statements
        .then(sql!("SELECT {is_writable}", is_writable = is_writable()))
        .run(connection)
        .await?;
    if results.split_last()?.value::<u8>()? == 0 {
        return Err(Error::ReadOnly);
    }
    Ok(results)
}

pub(super) struct Pool {
    connector: Connector,
    epoch: Arc<Epoch>,
    permits: Semaphore,
    /// The most recently used is last.
    idle: Mutex<Vec<Idle>>,
}

struct Idle {
    connection: MySqlConnection,
    epoch: CancellationToken,
    since: Instant,
}

/// A connection in use. Dropping it closes the connection, which rolls back whatever it had begun.
pub(super) struct Lease<'a> {
    pool: &'a Pool,
    connection: MySqlConnection,
    epoch: CancellationToken,
    _permit: SemaphorePermit<'a>,
}

impl Pool {
    pub fn new(connector: Connector, size: usize, epoch: Arc<Epoch>) -> Self {
        Self {
            connector,
            epoch,
            permits: Semaphore::new(size),
            idle: Mutex::default(),
        }
    }

    pub async fn acquire(&self) -> Result<Lease<'_>> {
        let Ok(Ok(permit)) = timeout(ACQUIRE_TIMEOUT, self.permits.acquire()).await else {
            return Err(Error::LedgerTimeout);
        };
        let reused = self.reuse().await;
        let epoch = self.epoch.current();
        let connection = match reused {
            Some(connection) => connection,
            None => self.connector.connect().await?,
        };
        Ok(Lease {
            pool: self,
            connection,
            epoch,
            _permit: permit,
        })
    }

    /// The connection that was used last, if it still works. If it does not, neither will the older
    /// ones.
    async fn reuse(&self) -> Option<MySqlConnection> {
        let Idle {
            mut connection,
            epoch,
            since,
        } = self.idle.lock().pop()?;
        let works = match since.elapsed() {
            idle_for if idle_for < PING_AFTER => true,
            idle_for if idle_for < self.connector.max_idle() => {
                let ping = epoch.run_until_cancelled(timeout(PING_TIMEOUT, connection.ping()));
                matches!(ping.await, Some(Ok(Ok(()))))
            }
            _ => false,
        };
        if works && !epoch.is_cancelled() {
            return Some(connection);
        }
        self.idle.lock().retain(|other| other.since > since);
        None
    }

    /// One round trip outside any transaction, on the primary.
    pub async fn run(&self, statements: Sql) -> Result<Results> {
        within(TIMEOUT, async {
            let mut lease = self.acquire().await?;
            let results = during(
                &lease.epoch,
                run_on_primary(statements, &mut lease.connection),
            )
            .await?;
            lease.release();
            Ok(results)
        })
        .await
    }

    /// Closes the connections that are too old to be used again, before MySQL drops them and logs
    /// that as a fault.
    pub async fn close_unused(&self) {
        self.close_idle_for(self.connector.max_idle()).await;
    }

    pub async fn close(&self) {
        self.permits.close();
        self.close_idle_for(Duration::ZERO).await;
    }

    async fn close_idle_for(&self, least: Duration) {
        let unused: Vec<Idle> = self
            .idle
            .lock()
            .extract_if(.., |idle| idle.since.elapsed() >= least)
            .collect();
        join_all(
            unused
                .into_iter()
                .map(|idle| timeout(PING_TIMEOUT, idle.connection.close())),
        )
        .await;
    }
}

impl Lease<'_> {
    pub async fn run(&mut self, statements: Sql) -> Result<Results> {
        during(&self.epoch, statements.run(&mut self.connection)).await
    }

    /// Runs one query, and keeps one row in memory at a time.
    pub async fn for_each(
        &mut self,
        query: Sql,
        visit: impl FnMut(Row<'_>) -> Result<()>,
    ) -> Result<()> {
        during(
            &self.epoch,
            query.for_each(&mut self.connection, ROW_TIMEOUT, visit),
        )
        .await
    }

    /// Call only when the last statement has been answered and no transaction is open.
    pub fn release(self) {
        if !self.epoch.is_cancelled() {
            let idle = Idle {
                connection: self.connection,
                epoch: self.epoch,
                since: Instant::now(),
            };
            self.pool.idle.lock().push(idle);
        }
    }
}

async fn during<T>(epoch: &CancellationToken, call: impl Future<Output = Result<T>>) -> Result<T> {
    epoch
        .run_until_cancelled(call)
        .await
        .unwrap_or(Err(Error::ConnectionLost))
}
