//! The connection to one Redis master, behind a circuit breaker.
//!
//! A call that gets no answer drops the connection. Until a background task has made a new one,
//! every call fails at once, so no purchase waits on a Redis that is down.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use redis::{Cmd, FromRedisValue, RedisError, RedisResult};
use tokio::time::timeout;

use super::topology::{Connection, Topology};

/// Leaves half of a purchase's second for the ledger.
const CALL_TIMEOUT: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// A master that has refused a call counts as failing for this long.
const REFUSING_FOR: Duration = Duration::from_secs(1);
/// It writes nothing. But as it does not say so, Redis refuses it whenever it would refuse a
/// purchase: as a replica, when it is full or short of replicas, and to a user who may not run
/// scripts.
const PROBE_SCRIPT: &str = "#!lua\nreturn 1";

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the gate cannot be reached")]
pub struct GateDown;

pub struct Node {
    /// One server, or the Sentinels that name it.
    pub source: Topology,
    /// For the log.
    pub name: String,
    connection: Mutex<Option<Arc<Connection>>>,
    refused_at: Mutex<Option<Instant>>,
}

impl Node {
    pub fn new(source: Topology, name: String) -> Self {
        Self {
            source,
            name,
            connection: Mutex::new(None),
            refused_at: Mutex::new(None),
        }
    }

    pub fn is_connected(&self) -> bool {
        self.connection.lock().is_some()
    }

    pub fn is_up(&self) -> bool {
        self.is_connected()
            && self
                .refused_at
                .lock()
                .is_none_or(|at| at.elapsed() > REFUSING_FOR)
    }

    /// Connects if need be, and keeps the connection only if it leads to a master. `probe_key` is
    /// one that it serves.
    pub async fn tend(&self, probe_key: &str) -> RedisResult<()> {
        let kept = self.connection.lock().clone();
        let connection = match &kept {
            Some(connection) => connection.clone(),
            None => Arc::new(self.connect().await?),
        };
        let mut probe = redis::cmd("EVAL");
        probe.arg(PROBE_SCRIPT).arg(1).arg(probe_key);
        match within(
            CALL_TIMEOUT,
            Connection::clone(&connection).query::<()>(&probe),
        )
        .await
        {
            Ok(()) => {}
            // Sync and recovery still work, and they are what frees memory.
            Err(error) if error.code() == Some("OOM") => self.note_refusal(&error),
            Err(error) => {
                self.give_up(&connection, &error);
                return Err(error);
            }
        }
        if kept.is_none() {
            *self.connection.lock() = Some(connection);
            tracing::info!(node = self.name, "connected to the gate");
        }
        Ok(())
    }

    /// An error that Redis answers with may be one sale's alone, so it fails only this call.
    pub async fn call<T, F>(&self, call: impl FnOnce(Connection) -> F) -> Result<T, GateDown>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let used = self.connection.lock().clone().ok_or(GateDown)?;
        within(CALL_TIMEOUT, call(Connection::clone(&used)))
            .await
            .map_err(|error| {
                match error.code() {
                    Some(_) => self.note_refusal(&error),
                    None => self.give_up(&used, &error),
                }
                GateDown
            })
    }

    /// Runs a command whose failure says nothing of the gate's health, on a new connection if there
    /// is none.
    pub async fn ask<T: FromRedisValue>(&self, command: &Cmd) -> RedisResult<T> {
        let kept = self.connection.lock().as_deref().cloned();
        let mut connection = match kept {
            Some(connection) => connection,
            None => self.connect().await?,
        };
        within(CALL_TIMEOUT, connection.query(command)).await
    }

    async fn connect(&self) -> RedisResult<Connection> {
        within(CONNECT_TIMEOUT, self.source.connect(CALL_TIMEOUT)).await
    }

    fn give_up(&self, used: &Arc<Connection>, error: &RedisError) {
        if self
            .connection
            .lock()
            .take_if(|current| Arc::ptr_eq(current, used))
            .is_some()
        {
            let node = &self.name;
            tracing::warn!(
                node,
                %error,
                "the gate failed; its purchases go through the ledger alone until it is back"
            );
        }
    }

    /// A run of refusals is logged once.
    fn note_refusal(&self, error: &RedisError) {
        let before = self.refused_at.lock().replace(Instant::now());
        if before.is_none_or(|at| at.elapsed() > REFUSING_FOR) {
            tracing::warn!(
                node = self.name,
                %error,
                "the gate refuses calls; their purchases go through the ledger alone"
            );
        }
    }
}

async fn within<T>(limit: Duration, call: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
    let timed_out = |_| Err(std::io::Error::from(std::io::ErrorKind::TimedOut).into());
    timeout(limit, call).await.unwrap_or_else(timed_out)
}
