//! Where Redis is: one server, a master that Sentinels name, or a Cluster. The URL's scheme says
//! which.

use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::cluster::ClusterClient;
use redis::cluster_async::ClusterConnection;
use redis::sentinel::{Sentinel, SentinelNodeConnectionInfo};
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionInfo, FromRedisValue, IntoConnectionInfo,
    RedisResult, TlsMode,
};

const FORMS: &str = "must look like redis://:password@host:6379, \
                     redis+sentinel://:password@host:26379,host:26379/master \
    or redis+cluster://:password@host:6379,host:6379, with rediss for TLS";

#[derive(Clone)]
pub enum Topology {
    Single(ConnectionInfo),
    Sentinel {
        sentinels: Vec<ConnectionInfo>,
        master: String,
        node: SentinelNodeConnectionInfo,
    },
    Cluster(Vec<ConnectionInfo>),
}

#[derive(Clone)]
pub enum Connection {
    Node(MultiplexedConnection),
    Cluster(ClusterConnection),
}

impl std::str::FromStr for Topology {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        let info = |url: String| url.into_connection_info().map_err(|_| FORMS);
        let (scheme, rest) = url.split_once("://").ok_or(FORMS)?;
        let Some((scheme, kind)) = scheme.split_once('+').filter(|(_, kind)| *kind != "unix")
        else {
            return info(url.into()).map(Self::Single);
        };
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (login, rest) = rest.split_at(rest.rfind('@').map_or(0, |at| at + 1));
        let (hosts, path) = rest.split_once('/').unwrap_or((rest, ""));
        let each_host = |login: &str| {
            hosts
                .split(',')
                .map(|host| info(format!("{scheme}://{login}{host}")))
                .collect::<Result<_, _>>()
        };
        match kind {
            "cluster" if path.is_empty() && query.is_empty() => each_host(login).map(Self::Cluster),
            "sentinel" if !path.is_empty() => {
                let (master, database) = path.split_once('/').unwrap_or((path, "0"));
                let sentinel_login = match query.split_once('=') {
                    Some(("sentinel_password", password)) => format!(":{password}@"),
                    None if query.is_empty() => String::new(),
                    _ => return Err("may have no parameter but sentinel_password"),
                };
                let settings = info(format!("redis://{login}master/{database}"))?
                    .redis_settings()
                    .clone();
                let node =
                    SentinelNodeConnectionInfo::default().set_redis_connection_info(settings);
                let node = if scheme == "rediss" {
                    node.set_tls_mode(TlsMode::Secure)
                } else {
                    node
                };
                Ok(Self::Sentinel {
                    sentinels: each_host(&sentinel_login)?,
                    master: master.into(),
                    node,
                })
            }
            _ => Err(FORMS),
        }
    }
}

impl Topology {
    /// Finds the master anew each time, which is how a failover is followed.
    pub async fn connect(&self, node_timeout: Duration) -> RedisResult<Connection> {
        let client = match self {
            Self::Single(info) => Client::open(info.clone())?,
            Self::Sentinel {
                sentinels,
                master,
                node,
            } => {
                // Shuffled, so that one Sentinel that hangs does not spoil every attempt.
                let mut sentinels = sentinels.clone();
                fastrand::shuffle(&mut sentinels);
                Sentinel::build(sentinels)?
                    .async_master_for(master, Some(node))
                    .await?
            }
            Self::Cluster(nodes) => {
                let client = ClusterClient::builder(nodes.clone())
                    .connection_timeout(node_timeout)
                    .retries(2)
                    .build()?;
                return client.get_async_connection().await.map(Connection::Cluster);
            }
        };
        // The caller times each call.
        let config = AsyncConnectionConfig::new().set_response_timeout(None);
        client
            .get_multiplexed_async_connection_with_config(&config)
            .await
            .map(Connection::Node)
    }
}

impl Connection {
    pub async fn query<T: FromRedisValue>(&mut self, command: &Cmd) -> RedisResult<T> {
        match self {
            Self::Node(connection) => command.query_async(connection).await,
            Self::Cluster(connection) => command.query_async(connection).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scheme_picks_the_topology() {
        assert!(matches!(
            "rediss://:pw@a:1/2".parse(),
            Ok(Topology::Single(_))
        ));
        let Ok(Topology::Cluster(nodes)) = "redis+cluster://:p%40w@a:1,[::1]:2".parse() else {
            panic!()
        };
        assert_eq!(
            (nodes.len(), nodes[1].redis_settings().password()),
            (2, Some("p@w"))
        );
        let url = "redis+sentinel://:pw@a:1,b:2/shop/3?sentinel_password=other";
        let Ok(Topology::Sentinel {
            sentinels, master, ..
        }) = url.parse()
        else {
            panic!()
        };
        assert_eq!(
            (master.as_str(), sentinels[1].redis_settings().password()),
            ("shop", Some("other"))
        );
    }

    #[test]
    fn a_malformed_url_is_refused() {
        for url in [
            "localhost",
            "http://a",
            "redis+sentinel://a:1",
            "redis+cluster://a:1/2",
            "redis+other://a",
            "redis+sentinel://a/m?x=1",
        ] {
            assert!(url.parse::<Topology>().is_err(), "{url}");
        }
    }
}
