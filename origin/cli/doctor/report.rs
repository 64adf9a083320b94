//! Prints the checks.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Output, printable};
use doorbuster::doctor::{Check, Status};

fn line(check: &Check, name_width: usize) -> String {
    let status = match check.status {
        Status::Ok => "ok",
        Status::Warning => "WARN",
        Status::Failed => "FAIL",
        Status::Skipped => "skip",
    };
    let remedy = check
        .remedy
        .as_ref()
        .map(|remedy| format!(". {remedy}"))
        .unwrap_or_default();
    format!(
        "{status:4}  {:name_width$}  {}{remedy}",
        check.name,
        printable(&check.detail)
    )
}

pub fn print(checks: Vec<Check>, output: Output) -> Result<()> {
    let failures = checks
        .iter()
        .filter(|check| check.status == Status::Failed)
        .count();
    let name_width = checks
        .iter()
        .map(|check| check.name.len())
        .max()
        .unwrap_or_default();
    let lines: Vec<_> = checks.iter().map(|check| line(check, name_width)).collect();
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
