//! Bringing the schema up to date, at the origin's start.

use sqlx::MySqlConnection;

use super::sql::sql;
use super::{Checkup, checkup};

/// Brings the schema up to date, and returns a warning for each server setting that breaks a promise.
pub async fn prepare(connection: &mut MySqlConnection) -> anyhow::Result<Vec<String>> {
    // sqlx's own lock asks for an endless wait, which MariaDB answers at once, without locking.
    let lock = sql!("SELECT GET_LOCK(CONCAT('doorbuster.', MD5(DATABASE())), 120)");
    let is_locked = lock.run(connection).await?.value::<u8>()? == 1;
    anyhow::ensure!(is_locked, "another origin has been migrating the database for two minutes");
    // A rolling upgrade leaves older origins facing migrations that they do not know.
    sqlx::migrate!("./migrations").set_locking(false).set_ignore_missing(true).run(&mut *connection).await?;

    let Checkup { mut warnings, clock, .. } = checkup(connection).await?;
    warnings.extend(clock.fault().map(|fault| format!("MySQL's clock {fault}: sales will not open on time")));
    Ok(warnings)
}
