//! Other machines' clocks, against this one's and each other's.

use super::Check;
use crate::skew::{Skew, TOLERATED_MS};

pub fn against_this_machine(name: &'static str, whose: &str, clocks: &[Skew]) -> Check {
    match clocks.iter().find_map(|clock| clock.fault()) {
        Some(fault) => Check::failed(
            name,
            format!("{whose} clock {fault}"),
            "Keep both machines on NTP.",
        ),
        None if clocks.is_empty() => Check::skipped(name, "it does not tell the time"),
        None => Check::passed(
            name,
            format!("{whose} clock is within {TOLERATED_MS} ms of this machine's"),
        ),
    }
}

/// The edge opens a sale by its own clock, and the ledger by MySQL's, so these two matter most.
pub fn edge_against_mysql(edge: Option<Skew>, mysql: Option<Skew>) -> Check {
    let name = "edge_mysql_clock";
    let Some((edge, mysql)) = edge.zip(mysql) else {
        return Check::skipped(name, "it needs the time from both");
    };
    match edge.fault_against(mysql, "MySQL's") {
        None => Check::passed(
            name,
            format!("the edge's clock is within {TOLERATED_MS} ms of MySQL's"),
        ),
        Some(fault) => {
            let fault = format!("the edge's clock {fault}, so sales will not open on time");
            Check::failed(
                name,
                fault,
                "Keep MySQL's machine on NTP, and the edge's if it is yours.",
            )
        }
    }
}
