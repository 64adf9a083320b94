//! `doorbuster sale checklist` and `doorbuster alerts`.

use anyhow::{Result, ensure};
use doorbuster_shared::{ids::SaleId, timestamp::Timestamp};
use serde::Deserialize;

use super::admin::Admin;
use super::failure::Failure;
use super::output::{self, Output, or_blank, printable, time};

#[derive(Deserialize)]
struct Checklist {
    ready: bool,
    checks: Vec<Check>,
}

#[derive(Deserialize)]
struct Check {
    title: String,
    state: String,
    detail: String,
    remedy: Option<String>,
}

#[derive(Deserialize)]
struct Alerts {
    alerts: Vec<Alert>,
}

#[derive(Deserialize)]
struct Alert {
    kind: String,
    count: u64,
    since: Option<Timestamp>,
    detail: String,
}

pub async fn run(sale: &SaleId, admin: &Admin, output: Output) -> Result<()> {
    let call = admin.get(&["sales", sale.as_str(), "checklist"]);
    let answer = call.send().await?;
    let Checklist { ready, checks } = answer.read()?;
    let mut lines: Vec<_> = checks.iter().flat_map(lines_of).collect();
    if ready {
        lines.push(format!("\n{sale} is ready."));
    }
    output.either(&answer, &lines.join("\n"))?;
    ensure!(ready, Failure::CheckFailed(format!("{sale} is not ready")));
    Ok(())
}

fn lines_of(check: &Check) -> Vec<String> {
    let line = |label: &str, text: &str| printable(&format!("{label:<8} {text}")).into_owned();
    let finding = format!("{}: {}", check.title, check.detail);
    let mut lines = vec![line(&check.state, &finding)];
    lines.extend(check.remedy.iter().map(|remedy| line("", remedy)));
    lines
}

pub async fn alerts(admin: &Admin, output: Output) -> Result<()> {
    let answer = admin.get(&["alerts"]).send().await?;
    output.answer(&answer, |Alerts { alerts }| {
        if alerts.is_empty() {
            return "No alerts.".into();
        }
        let row = |alert: Alert| {
            let since = or_blank(alert.since.map(time));
            [alert.kind, alert.count.to_string(), since, alert.detail]
        };
        let header = ["KIND", ">COUNT", "?SINCE", "DETAIL"];
        output::table(header, alerts.into_iter().map(row))
    })
}
