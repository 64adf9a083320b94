//! The connection to Redis, behind a circuit breaker.
//!
//! A call that fails drops the connection. Until a background task has made a new one, every call
//! fails at once, so no purchase waits on a Redis that is down.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use redis::{Cmd, ErrorKind, FromRedisValue, RedisError, RedisResult, Script, ServerErrorKind};
use tokio::time::timeout;

use super::topology::{Connection, Topology};

/// Leaves half of a purchase's second for the ledger.
const CALL_TIMEOUT: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const RECONNECT_PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the gate cannot be reached")]
pub struct GateDown;

pub struct Breaker {
    topology: Topology,
    connection: Mutex<Option<Arc<Connection>>>,
}

/// A Lua script with its digest.
pub struct Lua {
    source: &'static str,
    digest: String,
}

impl Lua {
    pub fn new(source: &'static str) -> Self {
        Self { source, digest: Script::new(source).get_hash().into() }
    }
}

impl Breaker {
    pub fn new(topology: Topology) -> Self {
        Self { topology, connection: Mutex::new(None) }
    }

    pub fn is_closed(&self) -> bool {
        self.connection.lock().is_some()
    }

    pub async fn connect(&self) -> RedisResult<()> {
        let connect = async {
            let mut connection = self.topology.connect(CALL_TIMEOUT).await?;
            // Fails while Redis is still loading, or wants a password.
            connection.query::<bool>(&probe_command()).await?;
            Ok(connection)
        };
        let connection = timeout(CONNECT_TIMEOUT, connect).await.unwrap_or_else(|_| Err(timed_out()))?;
        *self.connection.lock() = Some(connection.into());
        Ok(())
    }

    pub async fn keep_connected(&self) {
        loop {
            tokio::time::sleep(RECONNECT_PAUSE).await;
            if !self.is_closed() && self.connect().await.is_ok() {
                tracing::info!("the gate is back");
            }
        }
    }

    /// For when there is no other call that would notice that Redis has gone.
    pub async fn probe(&self) {
        let _ = self.query::<bool>(&probe_command()).await;
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, GateDown> {
        self.guard(|mut connection| async move { connection.query(command).await }).await
    }

    /// Runs a script by its digest, or by its text on a server that has not seen it.
    pub async fn run<T: FromRedisValue>(
        &self,
        script: &Lua,
        keys: &[String],
        arguments: &[String],
    ) -> Result<T, GateDown> {
        let command = |verb, script: &str| {
            let mut command = redis::cmd(verb);
            command.arg(script).arg(keys.len()).arg(keys).arg(arguments);
            command
        };
        self.guard(|mut connection| async move {
            match connection.query(&command("EVALSHA", &script.digest)).await {
                Err(error) if error.kind() == ErrorKind::Server(ServerErrorKind::NoScript) => {
                    connection.query(&command("EVAL", script.source)).await
                }
                outcome => outcome,
            }
        })
        .await
    }

    /// Runs a command whose failure says nothing of the gate's health.
    pub async fn ask<T: FromRedisValue>(&self, command: &Cmd) -> Option<T> {
        let mut connection = Connection::clone(self.connection.lock().as_ref()?);
        timeout(CALL_TIMEOUT, connection.query(command)).await.ok()?.ok()
    }

    async fn guard<T, F: Future<Output = RedisResult<T>>>(
        &self,
        call: impl FnOnce(Connection) -> F,
    ) -> Result<T, GateDown> {
        let used = self.connection.lock().clone().ok_or(GateDown)?;
        let outcome = timeout(CALL_TIMEOUT, call(Connection::clone(&used))).await.unwrap_or_else(|_| Err(timed_out()));
        outcome.map_err(|error| {
            if self.connection.lock().take_if(|current| Arc::ptr_eq(current, &used)).is_some() {
                tracing::warn!(%error, "the gate failed; purchases go through the ledger alone until it is back");
            }
            GateDown
        })
    }
}

fn probe_command() -> Cmd {
    redis::cmd("EXISTS").arg("doorbuster:probe").clone()
}

fn timed_out() -> RedisError {
    std::io::Error::from(std::io::ErrorKind::TimedOut).into()
}
