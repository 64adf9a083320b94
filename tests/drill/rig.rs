//! The system that a drill breaks: an edge, two origins, MySQL with a replica, and Redis in one of
//! three shapes.

use std::path::Path;

use harness::topologies::{CLUSTER_NODES, WATCHED};
use harness::{World, proxy::Proxy};

pub const ORIGINS: [&str; 2] = ["origin-0", "origin-1"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topology {
    Standalone,
    Sentinel,
    Cluster,
}

impl Topology {
    pub const ALL: [Self; 3] = [Self::Standalone, Self::Sentinel, Self::Cluster];

    pub fn of(seed: u64) -> Self {
        Self::ALL[(seed % 3) as usize]
    }

    pub fn name(self) -> &'static str {
        ["standalone", "sentinel", "cluster"][self as usize]
    }

    /// Of a sale's gate.
    pub fn shards(self) -> u32 {
        if self == Self::Cluster { 8 } else { 1 }
    }

    pub fn nodes(self) -> &'static [&'static str] {
        match self {
            Self::Standalone => &["redis"],
            Self::Sentinel => &WATCHED,
            Self::Cluster => &CLUSTER_NODES,
        }
    }
}

pub struct Rig {
    pub world: World,
    pub topology: Topology,
    /// Each origin's way to the primary.
    pub mysql_proxies: Vec<Proxy>,
    /// Only if Redis stands alone: Sentinels and a Cluster hand out their nodes' own addresses.
    pub redis_proxy: Option<Proxy>,
}

impl Rig {
    pub async fn start(folder: &Path, binary: &Path, topology: Topology) -> Self {
        let world = World::in_folder(folder, binary)
            .with_replicated_mysql()
            .await;
        let mut world = match topology {
            Topology::Standalone => world.with_redis().await,
            Topology::Sentinel => world.with_sentinel(None).await,
            Topology::Cluster => world.with_cluster(None).await,
        };
        let mut redis_proxy = None;
        if topology == Topology::Standalone {
            redis_proxy = Some(world.put_proxy_in("REDIS_URL").await);
        }
        let mut envs = vec![world.env.clone(); ORIGINS.len()];
        let mut mysql_proxies = Vec::new();
        for env in &mut envs {
            mysql_proxies.push(Proxy::in_front_of(env, "DATABASE_URL").await);
        }
        let rig = Self {
            world: world.serving_each(envs).await,
            topology,
            mysql_proxies,
            redis_proxy,
        };
        rig.follow_mysql_primary();
        rig
    }

    /// Moves the origins' address for MySQL. Going through the world's own would cost a second hop.
    pub fn follow_mysql_primary(&self) {
        self.mysql_proxies
            .iter()
            .for_each(|proxy| proxy.point_at(self.world.mysql_primary().port()));
    }

    pub fn close_silent_connections(&self) {
        self.mysql_proxies
            .iter()
            .chain(&self.redis_proxy)
            .for_each(Proxy::close_silent);
    }

    /// The node's keys of this name, one for each of the sale's shards that it has.
    pub async fn keys(&self, node: &str, sale: &str, name: &str) -> Vec<String> {
        self.world
            .redis_at(node, &["KEYS", &format!("doorbuster:{{{sale}:*}}:{name}")])
            .await
            .unwrap_or_default()
    }

    pub async fn shards_on(&self, node: &str, sale: &str) -> Vec<u32> {
        let index = |key: &String| {
            key.trim_end_matches("}:state")
                .rsplit(':')
                .next()
                .unwrap()
                .parse::<u32>()
                .unwrap()
        };
        self.keys(node, sale, "state")
            .await
            .iter()
            .map(index)
            .collect()
    }

    pub async fn masters(&self) -> Vec<&'static str> {
        let mut masters = Vec::new();
        for &node in self.topology.nodes() {
            masters.extend(self.world.is_master(node).await.then_some(node));
        }
        masters
    }

    pub async fn replica_of(&self, master: &str) -> &'static str {
        let following = format!("master_port:{}\r", self.world.server(master).port());
        harness::eventually("a replica follows the master", async || {
            for &node in self.topology.nodes() {
                if self
                    .world
                    .info(node, "replication")
                    .await
                    .contains(&following)
                {
                    return Some(node);
                }
            }
            None
        })
        .await
    }

    /// Brings a killed master back as the replica of the one that replaced it.
    pub async fn rejoin(&self, old: &str, new: &str) {
        self.world.revive(old).await;
        if self.topology == Topology::Cluster {
            return self.world.until_cluster_is_whole().await;
        }
        // The Sentinels would do this too, some ten seconds later.
        let port = self.world.server(new).port().to_string();
        self.world
            .redis_at::<()>(old, &["REPLICAOF", "127.0.0.1", &port])
            .await
            .unwrap();
        self.world.until_in_step(old).await;
        self.world.until_sentinels_agree().await;
    }

    /// The world's folder goes when it is dropped.
    pub fn keep_logs(&self, folder: &Path) {
        std::fs::rename(self.world.folder.join("logs"), folder).unwrap();
    }
}
