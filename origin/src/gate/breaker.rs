//! Calls to Redis. Each goes to the master of its key, through that master's circuit breaker.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::RwLock;
use redis::{
    Cmd, ConnectionInfo, ErrorKind, FromRedisValue, RedisResult, Script, ServerErrorKind, Value,
};

use super::masters::{self, Masters};
use super::node::{GateDown, Node};
use super::topology::Topology;

const TEND_EVERY: Duration = Duration::from_millis(250);

pub struct Breaker {
    topology: Topology,
    masters: RwLock<Arc<Masters>>,
}

/// A Lua script with its digest.
pub struct Lua {
    source: &'static str,
    digest: String,
}

impl Lua {
    pub fn new(source: &'static str) -> Self {
        Self {
            source,
            digest: Script::new(source).get_hash().into(),
        }
    }
}

impl Breaker {
    pub fn new(topology: Topology) -> Self {
        let masters = match &topology {
            Topology::Cluster(_) => Masters::default(),
            source => Masters::one(source.clone()),
        };
        Self {
            topology,
            masters: RwLock::new(masters.into()),
        }
    }

    /// Whether every master takes purchases.
    pub fn is_up(&self) -> bool {
        self.masters().are_up()
    }

    /// Finds the masters, connects to each that has no connection, and probes them all. It gives
    /// the first failure.
    pub async fn connect(&self) -> RedisResult<()> {
        let mapped = match &self.topology {
            Topology::Cluster(seeds) => self.map_cluster(seeds).await,
            _ => Ok(()),
        };
        let masters = self.masters();
        let tended = join_all(
            masters
                .all
                .iter()
                .map(|master| master.node.tend(&master.probe_key)),
        )
        .await;
        mapped.and(tended.into_iter().collect())
    }

    pub async fn keep_connected(&self) {
        loop {
            tokio::time::sleep(TEND_EVERY).await;
            // A node logs the failure that loses it its connection.
            let _ = self.connect().await;
        }
    }

    /// Asks one node for the slots. Those that are connected come first, and each group is
    /// shuffled, so that one that hangs or is cut off from the rest does not spoil every attempt.
    async fn map_cluster(&self, seeds: &[ConnectionInfo]) -> RedisResult<()> {
        let before = self.masters();
        let known = before.all.iter().map(|master| master.node.clone());
        let listed = seeds
            .iter()
            .map(|seed| Node::new(Topology::Single(seed.clone()), seed.addr().to_string()).into());
        let mut nodes: Vec<Arc<Node>> = known.chain(listed).collect();
        fastrand::shuffle(&mut nodes);
        nodes.sort_by_cached_key(|node| !node.is_connected());

        let mut outcome = Ok(());
        for node in nodes {
            match masters::ranges_known_to(&node).await {
                Ok(ranges) if ranges.is_empty() => {}
                Ok(ranges) if ranges == before.ranges => return Ok(()),
                Ok(ranges) => {
                    *self.masters.write() = Masters::of_cluster(ranges, &seeds[0], &before).into();
                    return Ok(());
                }
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    /// Runs a command at the master of `key`.
    pub async fn query<T: FromRedisValue>(&self, key: &str, command: &Cmd) -> Result<T, GateDown> {
        self.master_of(key)?
            .call(|mut connection| async move { connection.query(command).await })
            .await
    }

    /// Runs a script by its digest, or by its text on a server that has not seen it. Its keys share
    /// a slot.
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
        let master = self.master_of(keys.first().ok_or(GateDown)?)?;
        master
            .call(|mut connection| async move {
                match connection.query(&command("EVALSHA", &script.digest)).await {
                    Err(error) if error.kind() == ErrorKind::Server(ServerErrorKind::NoScript) => {
                        connection.query(&command("EVAL", script.source)).await
                    }
                    outcome => outcome,
                }
            })
            .await
    }

    /// A map from each master that answers the command to its answer. A failure says nothing of the
    /// gate's health.
    pub async fn ask(&self, command: &Cmd) -> Option<Value> {
        let mut answers = Vec::new();
        for master in &self.masters().all {
            if let Ok(answer) = master.node.ask(command).await {
                answers.push((Value::SimpleString(master.node.name.clone()), answer));
            }
        }
        (!answers.is_empty()).then_some(Value::Map(answers))
    }

    fn master_of(&self, key: &str) -> Result<Arc<Node>, GateDown> {
        self.masters.read().serving(key).cloned().ok_or(GateDown)
    }

    fn masters(&self) -> Arc<Masters> {
        self.masters.read().clone()
    }
}
