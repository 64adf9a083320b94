//! What MySQL says of itself, for the origin's start and for `doorbuster doctor`.

use sqlx::MySqlConnection;

use super::{now_ms, sql::sql};
use crate::error::{Error, Result};
use crate::{clock, skew::Skew};

pub struct Checkup {
    pub version: String,
    /// One for each setting that breaks a promise.
    pub warnings: Vec<String>,
    pub clock: Skew,
}

pub async fn checkup(connection: &mut MySqlConnection) -> Result<Checkup> {
    let query =
        sql!("SELECT @@version, @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog, @@read_only, {}", now_ms());
    let asked_at = clock::now();
    let found = query.run(connection).await?.first(|row| {
        let (version, flush, log_bin, sync_binlog) =
            (row.get()?, row.get::<u8>()?, row.get::<u8>()?, row.get::<u32>()?);
        let mut warnings = Vec::new();
        if flush != 1 {
            warnings.push(format!("MySQL's innodb_flush_log_at_trx_commit is {flush}, not 1: a crash can lose wins"));
        }
        if log_bin == 1 && sync_binlog != 1 {
            warnings.push(format!("MySQL's sync_binlog is {sync_binlog}, not 1: a crash or a failover can lose wins"));
        }
        if !matches!(row.get::<String>()?.as_str(), "0" | "OFF") {
            warnings.push("MySQL's read_only is on, as on a replica: no purchase can be committed".into());
        }
        Ok(Checkup { version, warnings, clock: Skew::since(asked_at, row.time()?) })
    })?;
    found.ok_or_else(|| Error::Corrupt("a query gave no row".into()))
}
