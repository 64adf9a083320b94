//! What Redis says of itself, and whether it runs a script that writes, for the origin's start and
//! for `doorbuster doctor`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use doorbuster_shared::timestamp::Timestamp;
use redis::cluster_routing::{MultipleNodeRoutingInfo, RoutingInfo, Slot};
use redis::{Cmd, FromRedisValue, RedisResult, Script, Value};

use super::breaker::Breaker;
use super::masters::{Range, SLOTS};
use super::topology::Connection;
use super::topology::Topology;
use crate::{clock, skew::Skew};

const PROBE: &str = include_str!("probe.lua");
const PROBE_KEYS: [&str; 5] = ["state", "buyers", "seen", "queue", "set-aside"];
/// Enough to hit a master that has a single slot.
const TAGS_TRIED: usize = 20 * SLOTS;

pub struct Checkup {
    /// Some hosted services do not say.
    pub knows_policy: bool,
    pub eviction_warning: Option<String>,
    /// A node of the Cluster has `cluster-require-full-coverage` on.
    pub needs_full_coverage: bool,
    /// How many masters the script was tried on.
    pub masters: usize,
    /// Why the gate's work is refused, in Redis's words and with its error code.
    pub refusals: Vec<String>,
    /// One for each node that tells the time.
    pub clocks: Vec<Skew>,
}

/// Connects at the origin's start, and gives a warning if Redis is away or may evict keys. Only a
/// refused login is an error: that will not mend by itself.
pub async fn prepare(redis: &Breaker) -> anyhow::Result<Option<String>> {
    let Err(error) = redis.connect().await else {
        let memory = redis.ask(redis::cmd("INFO").arg("memory")).await;
        return Ok(memory.and_then(|memory| eviction_warning(&policies(&memory))));
    };
    if error.kind() == redis::ErrorKind::AuthenticationFailed || error.code() == Some("NOAUTH") {
        anyhow::bail!("the Redis at DOORBUSTER_REDIS_URL refuses the login: {error}");
    }
    Ok(Some(format!(
        "cannot reach the Redis at DOORBUSTER_REDIS_URL, so starting without the gate: {error}"
    )))
}

impl Topology {
    /// Asks on a connection of its own, and leaves no key behind. The caller sets the time-out.
    pub async fn checkup(&self, node_timeout: Duration) -> RedisResult<Checkup> {
        let mut connection = self.connect(node_timeout).await?;
        let mut refusals = Vec::new();
        // Fails while Redis is still loading, or wants a password.
        match connection
            .query::<bool>(redis::cmd("EXISTS").arg("doorbuster:probe"))
            .await
        {
            Ok(_) => {}
            Err(error) if matches!(error.code(), Some("NOPERM" | "MOVED")) => {
                refusals.push(in_words(&error))
            }
            Err(error) => return Err(error),
        }
        let policies = policies(
            &connection
                .query(redis::cmd("INFO").arg("memory"))
                .await
                .unwrap_or(Value::Nil),
        );
        let asked_at = clock::machine();
        let times = of_each_node::<(i64, i64)>(
            &connection
                .query(&redis::cmd("TIME"))
                .await
                .unwrap_or(Value::Nil),
        );
        let skew = |(seconds, micros)| {
            Skew::since(
                asked_at,
                Timestamp::from_ms(seconds * 1_000 + micros / 1_000),
            )
        };
        let clocks = times.into_iter().map(skew).collect();

        let owners = slot_owners(&mut connection).await;
        if (1..SLOTS).contains(&owners.len()) {
            refusals.push(format!(
                "CLUSTERDOWN {} slots have no master",
                SLOTS - owners.len()
            ));
        }
        let prefixes = key_prefixes(&owners);
        for (master, prefix) in &prefixes {
            if let Err(refusal) = try_script(&mut connection, prefix).await {
                refusals.push(if master.is_empty() {
                    refusal
                } else {
                    format!("{master}: {refusal}")
                });
            }
        }
        Ok(Checkup {
            knows_policy: !policies.is_empty(),
            eviction_warning: eviction_warning(&policies),
            needs_full_coverage: needs_full_coverage(&mut connection).await,
            masters: prefixes.len(),
            refusals,
            clocks,
        })
    }
}

/// The address of each slot's master. Empty if this Redis is no part of a Cluster.
async fn slot_owners(connection: &mut Connection) -> HashMap<Slot, String> {
    let answer: Vec<Value> = connection
        .query(redis::cmd("CLUSTER").arg("SLOTS"))
        .await
        .unwrap_or_default();
    let mut owners = HashMap::new();
    for range in answer.iter().filter_map(|range| Range::read(range, "")) {
        owners.extend(range.slots().map(|slot| (slot, range.master())));
    }
    owners
}

/// For each master, the start of keys that it holds and that look like a shard's. Outside a
/// Cluster, the one master has no name.
fn key_prefixes(owners: &HashMap<Slot, String>) -> BTreeMap<&str, String> {
    let gate_id = fastrand::u64(..);
    let prefix = |index: usize| format!("doorbuster:{{doctor:{gate_id:x}:{index}}}");
    if owners.is_empty() {
        return BTreeMap::from([("", prefix(0))]);
    }
    let masters: HashSet<_> = owners.values().collect();
    let mut prefixes = BTreeMap::new();
    for candidate in (0..TAGS_TRIED).map(prefix) {
        if let Some(master) = owners.get(&Slot::for_key(&candidate)) {
            prefixes.insert(master.as_str(), candidate);
        }
        if prefixes.len() == masters.len() {
            break;
        }
    }
    prefixes
}

/// Runs it by its text and by its digest, as the gate runs its own.
async fn try_script(connection: &mut Connection, key_prefix: &str) -> Result<(), String> {
    let keys = PROBE_KEYS.map(|name| format!("{key_prefix}:{name}"));
    for (verb, script) in [("EVAL", PROBE), ("EVALSHA", Script::new(PROBE).get_hash())] {
        let mut command = redis::cmd(verb);
        command.arg(script).arg(keys.len()).arg(&keys);
        let refused: Vec<String> = connection
            .query(&command)
            .await
            .map_err(|error| in_words(&error))?;
        if !refused.is_empty() {
            return Err(refused.join("; "));
        }
    }
    Ok(())
}

/// False too if the nodes do not say, as on hosted services.
async fn needs_full_coverage(connection: &mut Connection) -> bool {
    let Connection::Cluster(cluster) = connection else {
        return false;
    };
    let command = Cmd::new()
        .arg("CONFIG")
        .arg("GET")
        .arg("cluster-require-full-coverage")
        .clone();
    let every_node = RoutingInfo::MultiNode((MultipleNodeRoutingInfo::AllNodes, None));
    let answer = cluster
        .route_command(command, every_node)
        .await
        .unwrap_or(Value::Nil);
    of_each_node::<HashMap<String, String>>(&answer)
        .iter()
        .flat_map(HashMap::values)
        .any(|value| value == "yes")
}

fn in_words(error: &redis::RedisError) -> String {
    match (error.code(), error.detail()) {
        (Some(code), Some(detail)) => format!("{code} {}", detail.trim_end_matches('.')),
        _ => error.to_string(),
    }
}

fn read<T: FromRedisValue>(value: &Value) -> Option<T> {
    redis::from_redis_value_ref(value).ok()
}

/// A Cluster answers with a map from node to answer.
fn of_each_node<T: FromRedisValue>(answer: &Value) -> Vec<T> {
    match answer {
        Value::Map(nodes) => nodes.iter().filter_map(|(_, value)| read(value)).collect(),
        value => read(value).into_iter().collect(),
    }
}

fn policies(info: &Value) -> Vec<String> {
    let texts = of_each_node::<String>(info);
    let lines = texts.iter().flat_map(|text| text.lines());
    lines
        .filter_map(|line| line.strip_prefix("maxmemory_policy:"))
        .map(String::from)
        .collect()
}

fn eviction_warning(policies: &[String]) -> Option<String> {
    let policy = policies.iter().find(|policy| *policy != "noeviction")?;
    Some(format!(
        "Redis's maxmemory-policy is {policy}, not noeviction: it can drop pending purchases"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_probe_uses_every_command_that_the_gate_does() {
        let sources = [
            (include_str!("take.lua"), "redis.call('"),
            (include_str!("sync.lua"), "redis.call('"),
            (include_str!("mod.rs"), "redis::cmd(\""),
        ];
        for (source, call) in sources {
            assert!(source.contains(call));
            for rest in source.split(call).skip(1) {
                let command = rest.split(['\'', '"']).next().unwrap();
                assert!(
                    PROBE.contains(&format!("'{command}'")),
                    "probe.lua lacks {command}"
                );
            }
        }
    }
}
