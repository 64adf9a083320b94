//! What Redis says of itself, for the origin's start and for `doorbuster doctor`.

use std::time::Duration;

use doorbuster_shared::timestamp::Timestamp;
use redis::{FromRedisValue, RedisResult, Value};

use super::{Gate, Topology};
use crate::{clock, skew::Skew};

pub struct Checkup {
    /// Some hosted services do not say.
    pub knows_policy: bool,
    pub eviction_warning: Option<String>,
    /// One for each node that tells the time.
    pub clocks: Vec<Skew>,
}

impl Gate {
    /// A warning if Redis may evict keys.
    pub async fn eviction_warning(&self) -> Option<String> {
        eviction_warning(&policies(&self.redis.ask(redis::cmd("INFO").arg("memory")).await?))
    }
}

impl Topology {
    /// Asks on a connection of its own. The caller sets the time-out.
    pub async fn checkup(&self, node_timeout: Duration) -> RedisResult<Checkup> {
        let mut connection = self.connect(node_timeout).await?;
        // Fails while Redis is still loading, or wants a password.
        connection.query::<bool>(redis::cmd("EXISTS").arg("doorbuster:probe")).await?;
        let policies = policies(&connection.query(redis::cmd("INFO").arg("memory")).await.unwrap_or(Value::Nil));
        let asked_at = clock::now();
        let times = of_each_node::<(i64, i64)>(&connection.query(&redis::cmd("TIME")).await.unwrap_or(Value::Nil));
        let skew = |(seconds, micros)| Skew::since(asked_at, Timestamp::from_ms(seconds * 1_000 + micros / 1_000));
        Ok(Checkup {
            knows_policy: !policies.is_empty(),
            eviction_warning: eviction_warning(&policies),
            clocks: times.into_iter().map(skew).collect(),
        })
    }
}

/// A Cluster answers with a map from node to answer.
fn of_each_node<T: FromRedisValue>(answer: &Value) -> Vec<T> {
    let read = |value| redis::from_redis_value_ref(value).ok();
    match answer {
        Value::Map(nodes) => nodes.iter().filter_map(|(_, value)| read(value)).collect(),
        value => read(value).into_iter().collect(),
    }
}

fn policies(info: &Value) -> Vec<String> {
    let texts = of_each_node::<String>(info);
    let lines = texts.iter().flat_map(|text| text.lines());
    lines.filter_map(|line| line.strip_prefix("maxmemory_policy:")).map(String::from).collect()
}

fn eviction_warning(policies: &[String]) -> Option<String> {
    let policy = policies.iter().find(|policy| *policy != "noeviction")?;
    Some(format!("Redis's maxmemory-policy is {policy}, not noeviction: it can drop pending purchases"))
}
