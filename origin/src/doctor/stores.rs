//! MySQL and Redis, asked directly.

use std::time::Duration;

use anyhow::{Context, Result};
use sqlx::{ConnectOptions, Connection, mysql::MySqlConnectOptions};

use super::{Check, clocks};
use crate::error::Error;
use crate::gate::{self, Topology};
use crate::ledger::Schema;
use crate::ledger::checkup::{self as ledger, Fault};
use crate::skew::Skew;

const BEHIND_MYSQL: [&str; 4] = [
    "mysql_settings",
    "mysql_schema",
    "mysql_writes",
    "mysql_clock",
];
const BEHIND_REDIS: [&str; 3] = ["redis_settings", "redis_scripts", "redis_clock"];
/// A commit that takes longer is of no use to a sale, however patient the operator is.
const LONGEST_COMMIT: Duration = Duration::from_secs(10);

/// By the code in Redis's refusal.
const REDIS_REMEDIES: [(&str, &str); 6] = [
    (
        "NOREPLICAS",
        "Bring its replicas back, or set min-replicas-to-write to 0: the gate needs no replica.",
    ),
    (
        "READONLY",
        "Point DOORBUSTER_REDIS_URL at the master, or at its Sentinels.",
    ),
    (
        "OOM",
        "Raise maxmemory, or give Doorbuster a Redis of its own.",
    ),
    (
        "MISCONF",
        "Mend its disk, or switch its persistence off: the gate needs none.",
    ),
    (
        "MOVED",
        "It is a node of a Cluster, so begin DOORBUSTER_REDIS_URL with redis+cluster://.",
    ),
    ("CLUSTERDOWN", "Give every slot a master that is running."),
];
const ACL_REMEDY: &str = "Let its user run scripts and these commands: \
    ~doorbuster:* +@read +@write +@scripting +time in an ACL, and +cluster|slots in a Cluster.";

async fn within<T>(timeout: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(timeout, work)
        .await
        .ok()
        .with_context(|| format!("no answer in {} s", timeout.as_secs()))?
}

/// What the caller knows of MySQL's commits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Commits {
    ToBeTried,
    /// One more would only hang beside the others, and keep one of MySQL's connections.
    Failing,
}

/// `origins` is how many share it. Also gives its clock, if it answered.
pub async fn mysql(
    options: &MySqlConnectOptions,
    origins: u64,
    commits: Commits,
    timeout: Duration,
) -> (Vec<Check>, Option<Skew>) {
    let ask = async {
        let mut connection = options.connect().await.map_err(Error::from)?;
        let checkup = ledger::checkup(&mut connection, origins).await?;
        Ok((connection, checkup))
    };
    let (mut connection, checkup) = match within(timeout, ask).await {
        Ok(found) => found,
        Err(error) => {
            let remedy = "Start MySQL, or correct DOORBUSTER_DATABASE_URL.";
            let failed = match error.downcast_ref() {
                Some(error) => failure("mysql", &[Fault::of_error(error, remedy)]),
                None => Check::failed("mysql", error, remedy),
            };
            return (failed.ruling_out(&BEHIND_MYSQL), None);
        }
    };
    let settings = match checkup.faults.as_slice() {
        [] => Check::passed("mysql_settings", "it takes writes, and flushes each commit"),
        faults => failure("mysql_settings", faults),
    };
    let writes = if !checkup.allows_writes {
        Check::skipped("mysql_writes", "its settings rule them out")
    } else if commits == Commits::Failing {
        Check::failed(
            "mysql_writes",
            "MySQL is not committing the origin's writes",
            "Look for a full disk, a backup's lock, or a semi-synchronous replica that is away.",
        )
    } else {
        let patience = timeout.min(LONGEST_COMMIT);
        match ledger::try_writes(&mut connection, &checkup.schema, patience).await {
            Ok(()) => Check::passed(
                "mysql_writes",
                "its user may write, and no commit is held up",
            ),
            Err(fault) => failure("mysql_writes", &[fault]),
        }
    };
    let _ = tokio::time::timeout(Duration::from_secs(1), connection.close()).await;
    let checks = vec![
        Check::passed("mysql", format!("version {} answers", checkup.version)),
        settings,
        schema(&checkup.schema),
        writes,
        clocks::against_this_machine("mysql_clock", "MySQL's", &[checkup.clock]),
    ];
    (checks, Some(checkup.clock))
}

fn failure(name: &'static str, faults: &[Fault]) -> Check {
    let causes: Vec<_> = faults.iter().map(|fault| fault.what.as_str()).collect();
    let remedies: Vec<_> = faults.iter().map(|fault| fault.remedy.as_str()).collect();
    Check::failed(name, causes.join("; "), &remedies.join(" "))
}

fn schema(schema: &Schema) -> Check {
    let name = "mysql_schema";
    if let Some(version) = schema.altered {
        let fault =
            format!("migration {version} was applied with another text than this release has");
        return Check::failed(
            name,
            fault,
            "Run the build that made this database, or a release that follows it.",
        );
    }
    if let Some(version) = schema.unfinished {
        let remedy =
            "Unless an origin is at it now, start one of the newest release, which finishes it.";
        return Check::failed(
            name,
            format!("migration {version} was begun and not finished"),
            remedy,
        );
    }
    match schema.pending.len() {
        0 => Check::passed(name, "it has every migration of this release"),
        count => {
            let fault = format!("it lacks {count} of this release's migrations");
            Check::warning(
                name,
                fault,
                "Start an origin of this release, if this is the database that you mean.",
            )
        }
    }
}

pub async fn redis(topology: &Topology, timeout: Duration) -> Vec<Check> {
    let checkup = match within(timeout, async { Ok(topology.checkup(timeout).await?) }).await {
        Ok(checkup) => checkup,
        Err(error) => {
            let remedy = "Start Redis, or correct DOORBUSTER_REDIS_URL.";
            return Check::failed("redis", error, remedy).ruling_out(&BEHIND_REDIS);
        }
    };
    vec![
        Check::passed("redis", "it answers"),
        redis_settings(&checkup),
        redis_scripts(&checkup),
        clocks::against_this_machine("redis_clock", "Redis's", &checkup.clocks),
    ]
}

fn redis_settings(checkup: &gate::Checkup) -> Check {
    let name = "redis_settings";
    let no_eviction = "Set maxmemory-policy to noeviction on every node.";
    if let Some(warning) = &checkup.eviction_warning {
        return Check::failed(name, warning, no_eviction);
    }
    if checkup.needs_full_coverage {
        let fault = "cluster-require-full-coverage is yes, so one dead master stops every shard \
                     and not only its own";
        return Check::warning(name, fault, "Set it to no on every node.");
    }
    if !checkup.knows_policy {
        return Check::warning(name, "it does not say whether it evicts keys", no_eviction);
    }
    Check::passed(name, "it evicts nothing")
}

fn redis_scripts(checkup: &gate::Checkup) -> Check {
    let name = "redis_scripts";
    if checkup.refusals.is_empty() {
        let place = if checkup.masters > 1 {
            format!(", on each of {} masters", checkup.masters)
        } else {
            String::new()
        };
        return Check::passed(
            name,
            format!("it runs a script with every command that the gate uses{place}"),
        );
    }
    let mut remedies = Vec::new();
    for refusal in &checkup.refusals {
        let known = REDIS_REMEDIES
            .iter()
            .find(|(code, _)| refusal.split(' ').any(|word| word == *code));
        let remedy = known.map_or(ACL_REMEDY, |(_, remedy)| remedy);
        if !remedies.contains(&remedy) {
            remedies.push(remedy);
        }
    }
    Check::failed(
        name,
        format!(
            "it refuses the gate's scripts: {}",
            checkup.refusals.join("; ")
        ),
        &remedies.join(" "),
    )
}
