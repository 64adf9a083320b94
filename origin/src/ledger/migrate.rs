//! Bringing the schema up to date, at the origin's start.
//!
//! MySQL commits a change to the schema by itself, so an origin that dies during a migration cannot
//! have recorded whether the change was made. The next origin runs that migration again. Hence the
//! rule for every migration: **it is one statement, and a second run changes nothing.**
//! `CREATE TABLE IF NOT EXISTS` keeps it. MySQL has no such form for a column or an index, so its
//! answer that one is there already counts as success. `tests/system/migrations.rs` runs each
//! migration twice.

use std::io::ErrorKind;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use md5::{Digest, Md5};
use sqlx::migrate::{Migrate, MigrateError, Migration};
use sqlx::mysql::{MySqlConnectOptions, MySqlDatabaseError};
use sqlx::{ConnectOptions, Connection, MySqlConnection, SqlStr};

use super::Ledger;
use super::checkup::{checkup, try_writes};
use super::schema::Schema;
use super::sql::{Sql, sql};
use crate::error::Result;

const TABLE: &str = "_sqlx_migrations";

/// MySQL may be starting beside the origin.
const WAIT_FOR_START: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// For a statement that has next to no work to do. A MySQL that takes longer has gone silent.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
/// If a migration needs longer, MySQL finishes it with the lock still held, and a later start
/// records it.
const MIGRATION_TIMEOUT: Duration = Duration::from_secs(60);
/// The lock is asked for in short waits, two minutes in all, so that waiting can be told from
/// silence.
const LOCK_WAIT_SECONDS: u32 = 5;
const LOCK_WAITS: u32 = 24;
/// MySQL drops a connection that is silent this long, and so takes the lock from an origin that
/// froze or was cut off.
const SILENCE_SECONDS: u32 = 30;
/// An `ALTER TABLE` waits for the table's open transactions, such as an audit, and other origins'
/// purchases wait behind it. So it soon gives way, and is tried again after a pause.
const TABLE_WAIT_SECONDS: u32 = 1;
const TABLE_PAUSE: Duration = Duration::from_secs(2);

const DUPLICATE_COLUMN: u16 = 1060;
const DUPLICATE_INDEX: u16 = 1061;
const TABLE_DENIED: u16 = 1142;
const LOCK_WAIT_TIMEOUT: u16 = 1205;

/// Brings the schema up to date, and returns a warning for each thing about the server that breaks
/// a promise.
///
/// Every wait is bounded.
pub async fn prepare(ledger: &Ledger) -> anyhow::Result<Vec<String>> {
    let mut connection = connect(&ledger.watch_connector.options)
        .await
        .context("cannot use the MySQL at DOORBUSTER_DATABASE_URL")?;
    let warnings = migrate_and_check(&mut connection)
        .await
        .context("cannot migrate the database")?;
    connection.close().await?;
    Ok(warnings)
}

async fn connect(options: &MySqlConnectOptions) -> anyhow::Result<MySqlConnection> {
    let deadline = Instant::now() + WAIT_FOR_START;
    loop {
        let outcome = tokio::time::timeout(CONNECT_TIMEOUT, options.connect()).await;
        match outcome.context("it does not answer")? {
            Err(sqlx::Error::Io(error))
                if error.kind() == ErrorKind::ConnectionRefused && Instant::now() < deadline =>
            {
                tracing::warn!(%error, "waiting for the MySQL at DOORBUSTER_DATABASE_URL");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            outcome => return Ok(outcome?),
        }
    }
}

/// After an error or a warning, the connection is good only for closing.
async fn migrate_and_check(connection: &mut MySqlConnection) -> anyhow::Result<Vec<String>> {
    let lock = lock(connection).await?;
    migrate(connection).await?;
    answer(sql!("DO RELEASE_LOCK({lock})", lock).run(connection)).await?;

    let checkup = answer(checkup(connection, 1)).await?;
    let mut faults = checkup.faults;
    if checkup.allows_writes {
        faults.extend(
            try_writes(connection, &checkup.schema, ANSWER_TIMEOUT)
                .await
                .err(),
        );
    }
    let mut warnings: Vec<_> = faults
        .iter()
        .map(|fault| format!("{}. {}", fault.what, fault.remedy))
        .collect();
    if let Some(fault) = checkup.clock.fault() {
        warnings.push(format!(
            "MySQL's clock {fault}. This origin follows MySQL's, so sales open on time as long as \
             the edge's clock agrees with that; `doorbuster doctor` compares them"
        ));
    }
    Ok(warnings)
}

async fn answer<T>(work: impl Future<Output = Result<T>>) -> anyhow::Result<T> {
    match tokio::time::timeout(ANSWER_TIMEOUT, work).await {
        Ok(outcome) => Ok(outcome?),
        Err(_) => bail!("MySQL did not answer in {} s", ANSWER_TIMEOUT.as_secs()),
    }
}

/// Takes the database's migration lock, and gives its name. sqlx's own lock asks for an endless
/// wait, which MariaDB answers at once, without locking.
async fn lock(connection: &mut MySqlConnection) -> anyhow::Result<String> {
    answer(
        sql!(
            "SET SESSION wait_timeout = {seconds}",
            seconds = SILENCE_SECONDS
        )
        .run(connection),
    )
    .await?;
    let database: String = answer(sql!("SELECT DATABASE()").run(connection))
        .await?
        .value()?;
    // Origins of every release must agree on this name. MySQL 9.6 and later have no MD5() to work
    // it out with.
    let name = format!("doorbuster.{}", const_hex::encode(Md5::digest(database)));
    for _ in 0..LOCK_WAITS {
        let ask = sql!(
            "SELECT GET_LOCK({name}, {seconds})",
            name,
            seconds = LOCK_WAIT_SECONDS
        );
        if answer(ask.run(connection)).await?.value::<u8>()? == 1 {
            return Ok(name);
        }
        tracing::info!("waiting for another origin to migrate the database");
    }
    bail!("another origin has been migrating the database for two minutes")
}

/// Call with the lock held. It writes nothing to a database that is up to date.
async fn migrate(connection: &mut MySqlConnection) -> anyhow::Result<()> {
    let schema = answer(Schema::read(connection)).await?;
    if let Some(version) = schema.altered {
        bail!("migration {version} was applied with another text than this release has");
    }
    for migration in schema.pending {
        let version = migration.version;
        if schema.unfinished == Some(version) {
            tracing::warn!(version, "a migration was interrupted, so it is run again");
        }
        let applied = tokio::time::timeout(MIGRATION_TIMEOUT, apply(connection, migration)).await;
        let seconds = MIGRATION_TIMEOUT.as_secs();
        applied.ok().with_context(|| {
            format!("migration {version} took over {seconds} s; a new start resumes it")
        })??;
    }
    Ok(())
}

async fn apply(connection: &mut MySqlConnection, migration: &Migration) -> anyhow::Result<()> {
    connection.ensure_migrations_table(TABLE).await?;
    let seconds = if migration.sql.as_str().contains("ALTER TABLE") {
        Sql::value(TABLE_WAIT_SECONDS)
    } else {
        sql!("DEFAULT")
    };
    let wait = sql!("SET SESSION lock_wait_timeout = {seconds}", seconds);
    wait.run(connection).await?;

    let mut migration = migration.clone();
    let version = migration.version;
    loop {
        forget_attempt(connection, version).await?;
        let Err(error) = connection.apply(TABLE, &migration).await else {
            return Ok(());
        };
        match error_number(&error) {
            // The change was made, and only has to be recorded. The checksum stays the file's.
            Some(DUPLICATE_COLUMN | DUPLICATE_INDEX) => migration.sql = SqlStr::from_static("DO 0"),
            Some(LOCK_WAIT_TIMEOUT) => {
                tracing::warn!(version, "a migration waits for a long transaction to end");
                tokio::time::sleep(TABLE_PAUSE).await;
            }
            Some(TABLE_DENIED) => {
                bail!("{error}. Grant MySQL's user CREATE, ALTER and INDEX on the database")
            }
            _ => return Err(error.into()),
        }
    }
}

fn error_number(error: &MigrateError) -> Option<u16> {
    let MigrateError::ExecuteMigration(sqlx::Error::Database(error), _) = error else {
        return None;
    };
    Some(error.try_downcast_ref::<MySqlDatabaseError>()?.number())
}

async fn forget_attempt(connection: &mut MySqlConnection, version: i64) -> Result<()> {
    // The lock lasts as long as its holder's session does, so whoever left such a row is no longer
    // at work.
    sql!(
        "DELETE FROM _sqlx_migrations WHERE version = {version} AND NOT success",
        version
    )
    .run(connection)
    .await?;
    Ok(())
}
