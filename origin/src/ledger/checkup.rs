//! What MySQL says of itself, and whether it takes a write, for the origin's start and for
//! `doorbuster doctor`.

use std::collections::HashMap;
use std::time::Duration;

use doorbuster_shared::timestamp::Timestamp;
use sqlx::{AssertSqlSafe, Executor, MySqlConnection, SqlSafeStr};

use super::CONNECTIONS_PER_ORIGIN;
use super::failures::error_number;
use super::schema::Schema;
use super::sql::{Sql, now_ms, sql};
use crate::error::{Error, Result};
use crate::model::BuyerKey;
use crate::{clock, skew::Skew};

/// A round trip holds up to 4 MiB and then one more statement, which may be a whole sale in hex.
const LEAST_PACKET_BYTES: u64 = 16 << 20;
/// Semi-synchronous replication always has a time-out. One of a day or more is as good as none:
/// someone steps in first.
const LEAST_SEMI_SYNC_TIMEOUT_MS: u64 = 86_400_000;
/// MySQL's errors for a privilege that is missing on a database, a table or a column.
const ACCESS_DENIED: [u16; 3] = [1044, 1142, 1143];
const GRANT: &str =
    "Grant its user SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER and INDEX on the database.";

pub struct Checkup {
    pub version: String,
    /// One for each setting that breaks a promise.
    pub faults: Vec<Fault>,
    /// False if a setting rules out the origin's writes. Then none may be tried: a privileged user
    /// could write to a replica, and so make it differ from its primary.
    pub allows_writes: bool,
    pub schema: Schema,
    pub clock: Skew,
}

pub struct Fault {
    pub what: String,
    /// A sentence.
    pub remedy: String,
}

impl Fault {
    fn new(what: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            what: what.into(),
            remedy: remedy.into(),
        }
    }

    /// What to tell an operator of a statement that failed.
    pub fn of_error(error: &Error, usual_remedy: &str) -> Self {
        let is_denied = error_number(error).is_some_and(|number| ACCESS_DENIED.contains(&number));
        let what = match error {
            Error::Ledger(cause) => cause.to_string(),
            other => other.to_string(),
        };
        Self::new(what, if is_denied { GRANT } else { usual_remedy })
    }
}

/// Only reads. `origins` is how many share this MySQL. The caller sets the time-out.
pub async fn checkup(connection: &mut MySqlConnection, origins: u64) -> Result<Checkup> {
    let asked_at = clock::machine();
    let query = sql!("SELECT {now}", now = now_ms());
    let time_ms = query.run(connection).await?.value()?;
    let clock = Skew::since(asked_at, Timestamp::from_ms(time_ms));

    let variables = Variables::read(connection).await?;
    let mut faults = variables.against_writes();
    let allows_writes = faults.is_empty();
    faults.extend(variables.against_durability());
    faults.extend(variables.against_failover());
    faults.extend(variables.against_capacity(origins));

    let schema = Schema::read(connection).await?;
    Ok(Checkup {
        version: variables.text("version").into(),
        faults,
        allows_writes,
        schema,
        clock,
    })
}

/// The server's variables, by their names in lower case. Which of them exist depends on the server
/// and its plugins.
struct Variables(HashMap<String, String>);

impl Variables {
    async fn read(connection: &mut MySqlConnection) -> Result<Self> {
        // The session's values, since those include a limit on this user's connections.
        let query =
            sql!("SHOW VARIABLES").then(sql!("SHOW GLOBAL STATUS LIKE 'Rpl_semi_sync%status'"));
        let mut results = query.run(connection).await?;
        let mut variables = HashMap::new();
        for _statement in 0..2 {
            // A value that is no text, such as a path in another encoding, is none that matters
            // here.
            variables.extend(results.all(|row| {
                let name: String = row.get("Variable_name")?;
                Ok((name.to_lowercase(), row.get("Value").unwrap_or_default()))
            })?);
        }
        Ok(Self(variables))
    }

    fn text(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    fn number(&self, name: &str) -> Option<u64> {
        self.text(name).parse().ok()
    }

    fn is_on(&self, name: &str) -> bool {
        !matches!(self.text(name), "" | "0" | "OFF")
    }

    fn fault(&self, name: &str, consequence: &str, wanted: &str) -> Fault {
        let what = format!("MySQL's {name} is {}: {consequence}", self.text(name));
        Fault::new(
            what,
            format!("Set {name} to {wanted}, now and in the option file."),
        )
    }

    fn against_writes(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        // Aurora's replicas have only `innodb_read_only` on.
        let switches = [
            "super_read_only",
            "innodb_read_only",
            "read_only",
            "transaction_read_only",
            "tx_read_only",
        ];
        if let Some(name) = switches.into_iter().find(|name| self.is_on(name)) {
            faults.push(Fault::new(
                format!("MySQL's {name} is on, as on a replica: no purchase can be committed"),
                "Point DOORBUSTER_DATABASE_URL at the primary, or if this is it, switch that off.",
            ));
        }
        if self.is_on("log_bin") && self.text("binlog_format") == "STATEMENT" {
            faults.push(self.fault(
                "binlog_format",
                "it refuses the origin's writes, which are READ COMMITTED",
                "ROW",
            ));
        }
        faults
    }

    fn against_durability(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        if self.number("innodb_flush_log_at_trx_commit") != Some(1) {
            faults.push(self.fault(
                "innodb_flush_log_at_trx_commit",
                "a crash can lose wins",
                "1",
            ));
        }
        if self.is_on("log_bin") && self.number("sync_binlog") != Some(1) {
            faults.push(self.fault("sync_binlog", "a crash or a failover can lose wins", "1"));
        }
        faults
    }

    /// Semi-synchronous replication, where it is on. MariaDB and MySQL's older plugin have the
    /// older words.
    fn against_failover(&self) -> Vec<Fault> {
        const FALLS_BACK: &str =
            "replication can fall back to asynchronous, and a failover then loses wins";
        let mut faults = Vec::new();
        for (primary, replica) in [("source", "replica"), ("master", "slave")] {
            let name = |suffix: &str| format!("rpl_semi_sync_{primary}_{suffix}");
            if !self.is_on(&name("enabled")) {
                continue;
            }
            if self.text(&name("wait_point")) == "AFTER_COMMIT" {
                faults.push(self.fault(
                    &name("wait_point"),
                    "a win shows before a replica has it",
                    "AFTER_SYNC",
                ));
            }
            if self
                .number(&name("timeout"))
                .is_some_and(|ms| ms < LEAST_SEMI_SYNC_TIMEOUT_MS)
            {
                faults.push(self.fault(&name("timeout"), FALLS_BACK, "4294967295"));
            }
            let waits_alone = name(&format!("wait_no_{replica}"));
            if self.text(&waits_alone) == "OFF" {
                faults.push(self.fault(&waits_alone, FALLS_BACK, "ON"));
            }
            if self.text(&name("status")) == "OFF" {
                faults.push(Fault::new(
                    "MySQL's replication has fallen back to asynchronous: \
                     a failover now loses wins",
                    "Bring a replica back, and let it catch up.",
                ));
            }
        }
        faults
    }

    fn against_capacity(&self, origins: u64) -> Vec<Fault> {
        let mut faults = Vec::new();
        if self
            .number("max_allowed_packet")
            .is_some_and(|bytes| bytes < LEAST_PACKET_BYTES)
        {
            faults.push(self.fault(
                "max_allowed_packet",
                "a large batch or sale cannot be written",
                "16M or more",
            ));
        }
        let needed = origins * CONNECTIONS_PER_ORIGIN;
        for name in ["max_connections", "max_user_connections"] {
            // 0 is no limit.
            if self
                .number(name)
                .is_some_and(|limit| (1..needed).contains(&limit))
            {
                let consequence = format!("each origin opens up to {CONNECTIONS_PER_ORIGIN}");
                faults.push(self.fault(name, &consequence, &format!("more than {needed}")));
            }
        }
        faults
    }
}

/// Tries the user's privileges, and then a commit that leaves no row behind. Call only if
/// [`Checkup::allows_writes`].
///
/// After a fault, the connection is good only for closing.
pub async fn try_writes(
    connection: &mut MySqlConnection,
    schema: &Schema,
    limit: Duration,
) -> Result<(), Fault> {
    let attempt = async {
        let tables = schema.tables();
        try_privileges(connection, &tables).await?;
        if tables.contains(&"blocked_buyers") {
            try_commit(connection).await?;
        }
        Ok(())
    };
    match tokio::time::timeout(limit, attempt).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(error)) => {
            let fault = Fault::of_error(
                &error,
                "Read MySQL's error log, and see that its disk has room.",
            );
            Err(Fault {
                what: format!("MySQL refuses a write: {}", fault.what),
                ..fault
            })
        }
        Err(_) => Err(Fault::new(
            format!("MySQL did not commit a write in {} s", limit.as_secs()),
            "Look for a full disk, a backup's lock, or a semi-synchronous replica that is away.",
        )),
    }
}

/// MySQL checks privileges when a statement is prepared, so none of these is run.
async fn try_privileges(connection: &mut MySqlConnection, tables: &[&'static str]) -> Result<()> {
    let mut statements = vec!["CREATE TABLE doorbuster_probe (id INT PRIMARY KEY)".to_owned()];
    for table in tables {
        // The names come from the migrations and from MySQL, never from a caller.
        let columns = Sql::from_macro(format_args!("SHOW COLUMNS FROM {table}"));
        let column = columns
            .run(connection)
            .await?
            .value::<String>()?
            .replace('`', "``");
        statements.push(format!(
            "INSERT INTO {table} SELECT * FROM {table} WHERE FALSE"
        ));
        statements.push(format!(
            "UPDATE {table} SET `{column}` = `{column}` WHERE FALSE"
        ));
        statements.push(format!("DELETE FROM {table} WHERE FALSE"));
    }
    for statement in statements {
        connection
            .prepare(AssertSqlSafe(statement).into_sql_str())
            .await?;
    }
    Ok(())
}

/// A write that is rolled back would never reach the binary log or a replica, which is where
/// commits get stuck. So this one adds a row and deletes it again, and commits that. No sale has
/// the number 0.
async fn try_commit(connection: &mut MySqlConnection) -> Result<()> {
    let key = BuyerKey(fastrand::u128(..).to_be_bytes());
    let transaction = sql!("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        .then(sql!("BEGIN"))
        .then(sql!(
            "INSERT INTO blocked_buyers (sale_no, buyer_key) VALUES (0, {key})",
            key
        ))
        .then(sql!(
            "DELETE FROM blocked_buyers WHERE sale_no = 0 AND buyer_key = {key}",
            key
        ))
        .then(sql!("COMMIT"));
    transaction.run(connection).await.map(drop)
}
