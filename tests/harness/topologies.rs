//! Redis under Sentinel and as a Cluster, and certificates for TLS.

use std::path::PathBuf;

use xtask::ports;

use crate::{World, until};

pub const CLUSTER_NODES: [&str; 6] = ["node-0", "node-1", "node-2", "node-3", "node-4", "node-5"];
pub const SENTINELS: [&str; 3] = ["sentinel-0", "sentinel-1", "sentinel-2"];
/// The two servers that the Sentinels watch. The first starts as the master.
pub const WATCHED: [&str; 2] = ["node-0", "node-1"];

/// A replica syncs without the pause in which Redis would wait for others.
const REPLICATION: &str = "repl-diskless-sync-delay 0\nrepl-ping-replica-period 1";
/// Without the last line, one node that is down and not replaced would stop the others too.
const CLUSTER: &str = "cluster-enabled yes\ncluster-node-timeout 1500\n\
                       cluster-replica-validity-factor 0\n\
                       cluster-require-full-coverage no";

pub struct Certificates {
    pub authority: PathBuf,
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl World {
    /// Makes an authority and a certificate for 127.0.0.1, and has the origin trust that authority
    /// alone.
    pub fn certificates(&mut self) -> Certificates {
        let openssl = |arguments: String| {
            let mut command = xtask::command("openssl");
            command.current_dir(&self.folder).args(
                "req -x509 -newkey rsa:2048 -nodes -days 2"
                    .split(' ')
                    .chain(arguments.split(' ')),
            );
            let output = command.output().expect("openssl is on PATH");
            assert!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&output.stderr)
            );
        };
        openssl("-subj /CN=authority -keyout ca.key -out ca.pem".into());
        let extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        openssl(format!(
            "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \
             {extensions}"
        ));
        let [authority, certificate, key] =
            ["ca.pem", "server.pem", "server.key"].map(|name| self.folder.join(name));
        self.env
            .0
            .insert("SSL_CERT_FILE".into(), authority.display().to_string());
        Certificates {
            authority,
            certificate,
            key,
        }
    }

    /// Starts a Redis, and returns the port that the origin is to use. With TLS, the plain port
    /// stays open for the tests.
    pub async fn add_redis_with(
        &mut self,
        name: &str,
        tls: Option<&Certificates>,
        extra: &str,
    ) -> u16 {
        let Some(Certificates {
            authority,
            certificate,
            key,
        }) = tls
        else {
            return self.add_redis(name, extra).await;
        };
        let port = ports::free().unwrap();
        let files = format!(
            "tls-cert-file {certificate:?}\ntls-key-file {key:?}\ntls-ca-cert-file {authority:?}"
        );
        let switches = "tls-auth-clients no\ntls-replication yes\ntls-cluster yes";
        self.add_redis(
            name,
            &format!("tls-port {port}\n{files}\n{switches}\n{extra}"),
        )
        .await;
        port
    }

    pub fn set_redis_url(
        &mut self,
        tls: Option<&Certificates>,
        kind: &str,
        ports: &[u16],
        rest: &str,
    ) {
        let hosts: Vec<_> = ports
            .iter()
            .map(|port| format!("127.0.0.1:{port}"))
            .collect();
        let scheme = if tls.is_some() { "rediss" } else { "redis" };
        let password = self.env.get("REDIS_PASSWORD");
        self.env.set(
            "REDIS_URL",
            format!("{scheme}{kind}://:{password}@{}{rest}", hosts.join(",")),
        );
    }

    /// A master and a replica, watched by three Sentinels.
    pub async fn with_sentinel(mut self, tls: Option<&Certificates>) -> Self {
        let password = self.env.get("REDIS_PASSWORD").to_owned();
        let master = self.add_redis_with(WATCHED[0], tls, REPLICATION).await;
        self.add_redis_with(
            WATCHED[1],
            tls,
            &format!("{REPLICATION}\nreplicaof 127.0.0.1 {master}"),
        )
        .await;
        self.until_in_step(WATCHED[1]).await;
        let watch = format!(
            "sentinel monitor shop 127.0.0.1 {master} 2\nsentinel auth-pass shop {password}\n\
             sentinel down-after-milliseconds shop 1500\nsentinel failover-timeout shop 3000"
        );
        let mut ports = Vec::new();
        for name in SENTINELS {
            ports.push(self.add_redis_with(name, tls, &watch).await);
        }
        self.until_sentinels_agree().await;
        self.set_redis_url(
            tls,
            "+sentinel",
            &ports,
            &format!("/shop?sentinel_password={password}"),
        );
        self
    }

    pub async fn until_sentinels_agree(&self) {
        for name in SENTINELS {
            let knows_all = async || {
                let info = self.info(name, "sentinel").await;
                info.contains("status=ok") && info.contains("slaves=1,sentinels=3")
            };
            until("a Sentinel knows the others and the replica", knows_all).await;
        }
    }

    /// Three masters, each with a replica: `node-3` follows `node-0`, and so on.
    pub async fn with_cluster(mut self, tls: Option<&Certificates>) -> Self {
        let mut ports = Vec::new();
        let mut first_bus = None;
        for (index, name) in CLUSTER_NODES.into_iter().enumerate() {
            let bus = ports::free().unwrap();
            ports.push(
                self.add_redis_with(
                    name,
                    tls,
                    &format!("{REPLICATION}\n{CLUSTER}\ncluster-port {bus}"),
                )
                .await,
            );
            if let Some(range) = [["0", "5460"], ["5461", "10922"], ["10923", "16383"]].get(index) {
                self.redis_at::<()>(name, &["CLUSTER", "ADDSLOTSRANGE", range[0], range[1]])
                    .await
                    .unwrap();
            }
            self.redis_at::<()>(
                name,
                &["CLUSTER", "SET-CONFIG-EPOCH", &(index + 1).to_string()],
            )
            .await
            .unwrap();
            let meet = [
                "CLUSTER",
                "MEET",
                "127.0.0.1",
                &ports[0].to_string(),
                &first_bus.get_or_insert(bus).to_string(),
            ];
            self.redis_at::<()>(name, &meet).await.unwrap();
        }
        for (master, replica) in CLUSTER_NODES[..3].iter().zip(&CLUSTER_NODES[3..]) {
            let id: String = self.redis_at(master, &["CLUSTER", "MYID"]).await.unwrap();
            until("a replica knows its master", async || {
                self.redis_at::<()>(replica, &["CLUSTER", "REPLICATE", &id])
                    .await
                    .is_ok()
            })
            .await;
        }
        self.until_cluster_is_whole().await;
        self.set_redis_url(tls, "+cluster", &ports, "");
        self
    }

    pub async fn until_cluster_is_whole(&self) {
        for name in CLUSTER_NODES {
            let is_whole = async || {
                let ask = async |what| {
                    self.redis_at::<String>(name, &["CLUSTER", what])
                        .await
                        .unwrap_or_default()
                };
                let nodes = ask("NODES").await;
                ask("INFO").await.contains("cluster_state:ok")
                    && nodes.matches("slave").count() == 3
                    && !nodes.contains(",fail")
            };
            until("the Cluster is whole", is_whole).await;
            self.until_in_step(name).await;
        }
    }

    /// Empty if the server does not answer.
    pub async fn info(&self, name: &str, section: &str) -> String {
        self.redis_at(name, &["INFO", section])
            .await
            .unwrap_or_default()
    }

    pub async fn is_master(&self, name: &str) -> bool {
        self.info(name, "replication").await.contains("role:master")
    }

    pub async fn until_in_step(&self, name: &str) {
        let is_in_step = async || {
            self.is_master(name).await
                || self
                    .info(name, "replication")
                    .await
                    .contains("master_link_status:up")
        };
        until("a replica has caught up", is_in_step).await;
    }

    /// Cuts a replica off from its master's writes, while it goes on answering. [`Self::fail_over`]
    /// ends that.
    pub async fn hold_back(&self, replica: &str) {
        self.redis_at::<()>(replica, &["CONFIG", "SET", "masterauth", "wrong"])
            .await
            .unwrap();
        self.redis_at::<u32>(replica, &["CLIENT", "KILL", "TYPE", "master"])
            .await
            .unwrap();
    }

    /// Kills a master, and returns once the Sentinels or the Cluster have promoted its replica.
    pub async fn fail_over(&self, master: &str, replica: &str) {
        self.kill(master).await;
        self.redis_at::<()>(
            replica,
            &[
                "CONFIG",
                "SET",
                "masterauth",
                self.env.get("REDIS_PASSWORD"),
            ],
        )
        .await
        .unwrap();
        until("the replica is promoted", async || {
            self.is_master(replica).await
        })
        .await;
    }
}
