//! Bringing the schema up to date, at the origin's start.
//!
//! MySQL commits a change to the schema by itself, so an origin that dies during a migration cannot
//! have recorded whether the change was made. The next origin runs that migration again. Hence the
//! rule for every migration: **it makes one change, and a second run succeeds and changes
//! nothing.** `CREATE TABLE IF NOT EXISTS` keeps it. MySQL has no such form for a column or an
//! index, so a migration that adds one must look in `information_schema`, and then `PREPARE` and
//! `EXECUTE` either the change or `DO 0`. `tests/system/migrations.rs` runs each migration twice.

use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, bail};
use md5::{Digest, Md5};
use sqlx::migrate::{Migrate, Migration, MigrationType};
use sqlx::{MySqlConnection, SqlStr};

use super::checkup::{checkup, try_writes};
use super::error_number;
use super::sql::sql;
use crate::error::Result;

/// The version, description and text of each file in `migrations/`, in order. sqlx's macro would
/// list them too, but it takes a second build of all of sqlx.
const FILES: &[(i64, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/migrations.rs"));
static MIGRATIONS: LazyLock<Vec<Migration>> = LazyLock::new(|| {
    let migration = |&(version, description, text): &(i64, &'static str, &'static str)| {
        let text = SqlStr::from_static(text);
        Migration::new(
            version,
            description.into(),
            MigrationType::Simple,
            text,
            false,
        )
    };
    FILES.iter().map(migration).collect()
});
const TABLE: &str = "_sqlx_migrations";
const NO_SUCH_TABLE: u16 = 1146;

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

/// How the database stands against the migrations of this release. Those of a later release are
/// left to it: during a rolling upgrade, older origins face migrations that they do not know.
#[derive(Default)]
pub struct Schema {
    /// Not yet applied in full, in order.
    pub pending: Vec<&'static Migration>,
    /// The version of a migration, of any release, that was begun and not recorded as done.
    pub unfinished: Option<i64>,
    /// The version of a migration that was applied with another text than this release has.
    pub altered: Option<i64>,
}

/// Brings the schema up to date, and returns a warning for each thing about the server that breaks
/// a promise.
///
/// Every wait is bounded. After an error or a warning, the connection is good only for closing.
pub async fn prepare(connection: &mut MySqlConnection) -> anyhow::Result<Vec<String>> {
    let lock = lock(connection).await?;
    migrate(connection).await?;
    answer(sql!("DO RELEASE_LOCK({})", lock).run(connection)).await?;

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
            "MySQL's clock {fault}. This origin follows MySQL's, so sales open on time as long as the edge's clock \
             agrees with that; `doorbuster doctor` compares them"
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
    answer(sql!("SET SESSION wait_timeout = {}", SILENCE_SECONDS).run(connection)).await?;
    let database: String = answer(sql!("SELECT DATABASE()").run(connection))
        .await?
        .value()?;
    // Origins of every release must agree on this name. MySQL 9.6 and later have no MD5() to work
    // it out with.
    let name = format!("doorbuster.{}", const_hex::encode(Md5::digest(database)));
    for _ in 0..LOCK_WAITS {
        let ask = sql!("SELECT GET_LOCK({}, {})", name, LOCK_WAIT_SECONDS);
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
    // The lock lasts as long as its holder's session does, so whoever left such a row is no longer
    // at work.
    sql!(
        "DELETE FROM _sqlx_migrations WHERE version = {} AND NOT success",
        migration.version
    )
    .run(connection)
    .await?;
    connection.apply(TABLE, migration).await?;
    Ok(())
}

/// A row of sqlx's table of migrations.
struct Record {
    version: i64,
    is_done: bool,
    checksum_hex: String,
}

impl Schema {
    pub(super) async fn read(connection: &mut MySqlConnection) -> Result<Self> {
        let query = sql!(
            "SELECT version, success, LOWER(HEX(checksum)) FROM _sqlx_migrations ORDER BY version"
        );
        let records = match query.run(connection).await {
            Err(error) if error_number(&error) == Some(NO_SUCH_TABLE) => Vec::new(),
            results => results?.all(|row| {
                Ok(Record {
                    version: row.get()?,
                    is_done: row.flag()?,
                    checksum_hex: row.get()?,
                })
            })?,
        };
        let unfinished = records
            .iter()
            .find(|record| !record.is_done)
            .map(|record| record.version);
        let mut schema = Self {
            unfinished,
            ..Self::default()
        };
        for migration in MIGRATIONS.iter() {
            match records
                .iter()
                .find(|record| record.version == migration.version && record.is_done)
            {
                None => schema.pending.push(migration),
                Some(record) if record.checksum_hex == const_hex::encode(&migration.checksum) => {}
                Some(record) => schema.altered = Some(record.version),
            }
        }
        Ok(schema)
    }

    /// The tables that the applied migrations have made.
    pub(super) fn tables(&self) -> Vec<&'static str> {
        let is_applied = |migration: &&Migration| {
            self.pending
                .iter()
                .all(|it| it.version != migration.version)
        };
        let table = |migration: &'static Migration| {
            let (_, rest) = migration
                .sql
                .as_str()
                .split_once("CREATE TABLE IF NOT EXISTS ")?;
            rest.split_whitespace().next()
        };
        MIGRATIONS
            .iter()
            .filter(is_applied)
            .filter_map(table)
            .collect()
    }
}
