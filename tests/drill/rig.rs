//! The system that a drill breaks: an edge, two origins, MySQL, and Redis in one of three shapes.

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
    /// In front of MySQL, and of Redis if it stands alone, each with what marks a write.
    pub proxies: Vec<(Proxy, &'static str)>,
}

impl Rig {
    pub async fn start(folder: &Path, binary: &Path, topology: Topology) -> Self {
        let world = World::in_folder(folder, binary).with_mysql(&[]).await;
        let mut world = match topology {
            Topology::Standalone => world.with_redis().await,
            Topology::Sentinel => world.with_sentinel(None).await,
            Topology::Cluster => world.with_cluster(None).await,
        };
        let mut proxies = vec![(world.put_proxy_in("DATABASE_URL").await, ";COMMIT")];
        if topology == Topology::Standalone {
            proxies.push((world.put_proxy_in("REDIS_URL").await, "max_queued"));
        }
        Self { world: world.serving(ORIGINS.len()).await, topology, proxies }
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
                if self.world.info(node, "replication").await.contains(&following) {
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
        self.world.redis_at::<()>(old, &["REPLICAOF", "127.0.0.1", &port]).await.unwrap();
        self.world.until_in_step(old).await;
        self.world.until_sentinels_agree().await;
    }

    /// The world's folder goes when it is dropped.
    pub fn keep_logs(&self, folder: &Path) {
        std::fs::rename(self.world.folder.join("logs"), folder.join(format!("logs-{}", self.topology.name()))).unwrap();
    }
}
