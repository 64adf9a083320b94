//! Which master serves which key.
//!
//! redis-rs's Cluster connection holds back every call while it looks for a node that has gone
//! silent. So the gate keeps the map of slots itself, with a connection and a breaker for each
//! master, and a dead one costs only its keys. It follows no redirect: a purchase whose slot is on
//! the move goes through the ledger alone until the map is read again.

use std::collections::HashMap;
use std::sync::Arc;

use redis::cluster_routing::Slot;
use redis::{ConnectionAddr, ConnectionInfo, RedisResult, Value};

use super::node::Node;
use super::topology::Topology;

pub const SLOTS: usize = 16_384;
const PROBE_KEY: &str = "doorbuster:probe";
/// Enough to meet every slot many times over.
const PROBE_KEYS_TRIED: u32 = 1_000_000;

#[derive(Default)]
pub struct Masters {
    pub all: Vec<Master>,
    /// `None` unless Redis is a Cluster. Each slot has its master's index.
    by_slot: Option<HashMap<Slot, usize>>,
    pub ranges: Vec<Range>,
}

pub struct Master {
    pub node: Arc<Node>,
    /// A key that this master serves.
    pub probe_key: String,
}

/// A part of the answer to `CLUSTER SLOTS`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Range {
    first: u16,
    last: u16,
    host: String,
    port: u16,
}

impl Range {
    /// A range is its first and last slot, its master, and its replicas. A master with no host is
    /// at the one that was asked.
    pub fn read(range: &Value, own_host: &str) -> Option<Self> {
        let number = |value: &Value| redis::from_redis_value_ref::<u16>(value).ok();
        let [first, last, master, ..] = range.as_sequence()? else {
            return None;
        };
        let [host, port, ..] = master.as_sequence()? else {
            return None;
        };
        let host = redis::from_redis_value_ref::<String>(host)
            .ok()
            .filter(|host| !host.is_empty());
        Some(Self {
            first: number(first)?,
            last: number(last)?,
            host: host.unwrap_or(own_host.into()),
            port: number(port)?,
        })
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        (self.first..=self.last).filter_map(Slot::new)
    }

    pub fn master(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }
}

impl Masters {
    /// For a Redis that is no Cluster.
    pub fn one(source: Topology) -> Self {
        let master = Master {
            node: Node::new(source, "redis".into()).into(),
            probe_key: PROBE_KEY.into(),
        };
        Self {
            all: vec![master],
            ..Self::default()
        }
    }

    /// A master that was known `before` keeps its connection. The others get `seed`'s login and its
    /// TLS.
    pub fn of_cluster(ranges: Vec<Range>, seed: &ConnectionInfo, before: &Self) -> Self {
        let mut nodes: Vec<Arc<Node>> = Vec::new();
        let mut by_slot = HashMap::new();
        for range in &ranges {
            let name = range.master();
            let index = nodes
                .iter()
                .position(|node| node.name == name)
                .unwrap_or_else(|| {
                    let known = before.all.iter().find(|master| master.node.name == name);
                    let new = || {
                        Arc::new(Node::new(
                            Topology::Single(moved_to(seed, &range.host, range.port)),
                            name.clone(),
                        ))
                    };
                    nodes.push(known.map_or_else(new, |master| master.node.clone()));
                    nodes.len() - 1
                });
            by_slot.extend(range.slots().map(|slot| (slot, index)));
        }
        let with_probe_key = |(index, node)| {
            let mut keys = (0..PROBE_KEYS_TRIED).map(|number| format!("{PROBE_KEY}:{number}"));
            let probe_key = keys.find(|key| by_slot.get(&Slot::for_key(key)) == Some(&index));
            Master {
                node,
                probe_key: probe_key.unwrap_or_else(|| PROBE_KEY.into()),
            }
        };
        let all = nodes.into_iter().enumerate().map(with_probe_key).collect();
        Self {
            all,
            by_slot: Some(by_slot),
            ranges,
        }
    }

    pub fn serving(&self, key: &str) -> Option<&Arc<Node>> {
        let index = match &self.by_slot {
            Some(by_slot) => *by_slot.get(&Slot::for_key(key))?,
            None => 0,
        };
        self.all.get(index).map(|master| &master.node)
    }

    /// Whether every key has a master, and every master is up.
    pub fn are_up(&self) -> bool {
        let is_covered = self
            .by_slot
            .as_ref()
            .is_none_or(|by_slot| by_slot.len() == SLOTS);
        is_covered && !self.all.is_empty() && self.all.iter().all(|master| master.node.is_up())
    }
}

/// The Cluster's slots, as this node knows them, sorted.
pub async fn ranges_known_to(node: &Node) -> RedisResult<Vec<Range>> {
    let answer: Vec<Value> = node.ask(redis::cmd("CLUSTER").arg("SLOTS")).await?;
    let own_host = match &node.source {
        Topology::Single(info) => host_of(info),
        _ => "",
    };
    let mut ranges: Vec<Range> = answer
        .iter()
        .filter_map(|range| Range::read(range, own_host))
        .collect();
    ranges.sort_unstable();
    Ok(ranges)
}

fn host_of(info: &ConnectionInfo) -> &str {
    match info.addr() {
        ConnectionAddr::Tcp(host, _) | ConnectionAddr::TcpTls { host, .. } => host,
        _ => "",
    }
}

fn moved_to(seed: &ConnectionInfo, new_host: &str, new_port: u16) -> ConnectionInfo {
    let mut address = seed.addr().clone();
    if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
        &mut address
    {
        *host = new_host.into();
        *port = new_port;
    }
    seed.clone().set_addr(address)
}

#[cfg(test)]
mod tests {
    use redis::IntoConnectionInfo;

    use super::*;

    fn cluster(ranges: &[(u16, u16, u16)], before: &Masters) -> Masters {
        let ranges = ranges
            .iter()
            .map(|&(first, last, port)| Range {
                first,
                last,
                host: "h".into(),
                port,
            })
            .collect();
        Masters::of_cluster(
            ranges,
            &"redis://seed:1".into_connection_info().unwrap(),
            before,
        )
    }

    #[test]
    fn a_key_goes_to_its_slots_master_and_a_master_outlasts_a_new_map() {
        // Redis puts `b` in slot 3300, `c` in 7365 and `a` in 15495.
        let before = cluster(
            &[(0, 5_000, 1), (5_001, 10_000, 2), (10_001, 15_000, 1)],
            &Masters::default(),
        );
        let name = |masters: &Masters, key| masters.serving(key).map(|node| node.name.clone());
        assert_eq!(
            ["x{b}", "x{c}", "x{a}"].map(|key| name(&before, key)),
            [Some("h:1".into()), Some("h:2".into()), None]
        );
        assert!(
            before.all.iter().all(|master| Arc::ptr_eq(
                before.serving(&master.probe_key).unwrap(),
                &master.node
            ))
        );

        let after = cluster(&[(0, 5_000, 3), (5_001, 16_383, 2)], &before);
        assert!(Arc::ptr_eq(
            after.serving("a").unwrap(),
            before.serving("c").unwrap()
        ));
        assert_eq!(name(&after, "b").unwrap(), "h:3");
    }
}
