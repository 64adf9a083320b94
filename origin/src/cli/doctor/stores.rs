//! MySQL and Redis, asked directly.

use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::{ConnectOptions, Connection, mysql::MySqlConnectOptions};

use super::report::Check;
use crate::{gate::Topology, ledger};

async fn within<T>(timeout: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(timeout, work).await.ok().with_context(|| format!("no answer in {} s", timeout.as_secs()))?
}

pub async fn mysql(options: &MySqlConnectOptions, timeout: Duration) -> Vec<Check> {
    let ask = async {
        let mut connection = options.connect().await?;
        let checkup = ledger::checkup(&mut connection).await?;
        connection.close().await?;
        Ok(checkup)
    };
    let ledger::Checkup { version, warnings, clock } = match within(timeout, ask).await {
        Ok(checkup) => checkup,
        Err(error) => {
            let remedy = "Start MySQL, or correct DOORBUSTER_DATABASE_URL.";
            return Check::failed("mysql", error, remedy).ruling_out(&["mysql_settings", "mysql_clock"]);
        }
    };
    let settings = if warnings.is_empty() {
        Check::passed("mysql_settings", "it takes writes, and flushes each commit")
    } else {
        Check::failed("mysql_settings", warnings.join("; "), "Correct that on the primary, and in its option file.")
    };
    let reached = Check::passed("mysql", format!("version {version} answers"));
    vec![reached, settings, Check::of_clocks("mysql_clock", "MySQL's", &[clock])]
}

pub async fn redis(topology: &Topology, timeout: Duration) -> Vec<Check> {
    let checkup = match within(timeout, async { Ok(topology.checkup(timeout).await?) }).await {
        Ok(checkup) => checkup,
        Err(error) => {
            let remedy = "Start Redis, or correct DOORBUSTER_REDIS_URL.";
            return Check::failed("redis", error, remedy).ruling_out(&["redis_settings", "redis_clock"]);
        }
    };
    let (name, remedy) = ("redis_settings", "Set maxmemory-policy to noeviction on every node.");
    let settings = match checkup.eviction_warning {
        Some(warning) => Check::failed(name, warning, remedy),
        None if checkup.knows_policy => Check::passed(name, "it evicts nothing"),
        None => Check::warning(name, "it does not say whether it evicts keys", remedy),
    };
    vec![Check::passed("redis", "it answers"), settings, Check::of_clocks("redis_clock", "Redis's", &checkup.clocks)]
}
