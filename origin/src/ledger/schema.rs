//! The migrations of this release, and which of them a database has.

use std::sync::LazyLock;

use sqlx::migrate::{Migration, MigrationType};
use sqlx::{MySqlConnection, SqlStr};

use super::failures::error_number;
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
const NO_SUCH_TABLE: u16 = 1146;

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

/// A row of sqlx's table of migrations.
struct Applied {
    version: i64,
    is_done: bool,
    checksum_hex: String,
}

impl Schema {
    pub(super) async fn read(connection: &mut MySqlConnection) -> Result<Self> {
        let query = sql!(
            "SELECT version, success, LOWER(HEX(checksum)) AS checksum_hex \
               FROM _sqlx_migrations ORDER BY version"
        );
        let rows = match query.run(connection).await {
            Err(error) if error_number(&error) == Some(NO_SUCH_TABLE) => Vec::new(),
            results => results?.all(|row| {
                Ok(Applied {
                    version: row.get("version")?,
                    is_done: row.flag("success")?,
                    checksum_hex: row.get("checksum_hex")?,
                })
            })?,
        };
        let unfinished = rows.iter().find(|row| !row.is_done).map(|row| row.version);
        let mut schema = Self {
            unfinished,
            ..Self::default()
        };
        for migration in MIGRATIONS.iter() {
            match rows
                .iter()
                .find(|row| row.version == migration.version && row.is_done)
            {
                None => schema.pending.push(migration),
                Some(row) if row.checksum_hex == const_hex::encode(&migration.checksum) => {}
                Some(row) => schema.altered = Some(row.version),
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
