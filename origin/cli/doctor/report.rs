//! A check's outcome, and the report of them all.

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Output, printable};
use doorbuster::skew::{Skew, TOLERATED_MS};

/// Shorter values are not hidden, since they would match ordinary words. No secret that the origin
/// takes is so short.
const SHORTEST_HIDDEN: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Warning,
    Failed,
    Skipped,
}

#[derive(Clone, Serialize)]
pub struct Check {
    name: &'static str,
    status: Status,
    detail: String,
    remedy: Option<String>,
}

impl Check {
    pub fn passed(name: &'static str, detail: impl ToString) -> Self {
        Self {
            name,
            status: Status::Ok,
            detail: detail.to_string(),
            remedy: None,
        }
    }

    pub fn warning(name: &'static str, detail: impl ToString, remedy: &str) -> Self {
        Self {
            status: Status::Warning,
            ..Self::failed(name, detail, remedy)
        }
    }

    pub fn failed(name: &'static str, detail: impl ToString, remedy: &str) -> Self {
        Self {
            status: Status::Failed,
            remedy: Some(remedy.into()),
            ..Self::passed(name, detail)
        }
    }

    pub fn skipped(name: &'static str, reason: &str) -> Self {
        Self {
            status: Status::Skipped,
            ..Self::passed(name, reason)
        }
    }

    /// This failure, and the checks that it rules out.
    pub fn ruling_out(self, names: &[&'static str]) -> Vec<Self> {
        let reason = format!("the {} check failed", self.name);
        std::iter::once(self)
            .chain(names.iter().map(|name| Self::skipped(name, &reason)))
            .collect()
    }

    pub fn of_clocks(name: &'static str, whose: &str, clocks: &[Skew]) -> Self {
        match clocks.iter().find_map(|clock| clock.fault()) {
            Some(fault) => Self::failed(
                name,
                format!("{whose} clock {fault}"),
                "Keep both machines on NTP.",
            ),
            None if clocks.is_empty() => Self::skipped(name, "it does not tell the time"),
            None => Self::passed(
                name,
                format!("{whose} clock is within {TOLERATED_MS} ms of this machine's"),
            ),
        }
    }

    fn line(&self, name_width: usize) -> String {
        let status = match self.status {
            Status::Ok => "ok",
            Status::Warning => "WARN",
            Status::Failed => "FAIL",
            Status::Skipped => "skip",
        };
        let remedy = self
            .remedy
            .as_ref()
            .map(|remedy| format!(". {remedy}"))
            .unwrap_or_default();
        format!(
            "{status:4}  {:name_width$}  {}{remedy}",
            self.name,
            printable(&self.detail)
        )
    }
}

pub fn print(mut checks: Vec<Check>, output: Output) -> Result<()> {
    for check in &mut checks {
        check.detail = without_secrets(&check.detail);
    }
    let failures = checks
        .iter()
        .filter(|check| check.status == Status::Failed)
        .count();
    let name_width = checks
        .iter()
        .map(|check| check.name.len())
        .max()
        .unwrap_or_default();
    let lines: Vec<_> = checks.iter().map(|check| check.line(name_width)).collect();
    output.either(
        &json!({"ok": failures == 0, "checks": checks}),
        &lines.join("\n"),
    )?;
    ensure!(
        failures == 0,
        Failure::CheckFailed(format!("{failures} of {} checks failed", checks.len()))
    );
    Ok(())
}

/// A report gets pasted into chats, and a wrong server may quote what it was sent.
fn without_secrets(text: &str) -> String {
    let variables = std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let mut text = text.to_owned();
    for (name, value) in variables {
        let is_secret = name.contains("_SECRET") || name.contains("_KEY");
        if name.starts_with("DOORBUSTER_") && is_secret && value.len() >= SHORTEST_HIDDEN {
            text = text.replace(value.trim(), &format!("<{name}>"));
        }
    }
    text
}
