//! Collects the samples, and writes the table, the chart and the JSON.

use std::collections::BTreeMap;
use std::{fs, path::Path};

use serde::Serialize;
use serde_json::{Value, json};

use crate::load::Outcome;
use crate::{chart, usage};

pub const ORDERS: &str = "Orders on one hot item";

/// Picks one number from a sample.
pub type Field = fn(&Sample) -> f64;
pub const RATE: Field = |sample| sample.rate;
pub const WITH_FEED: Field = |sample| sample.drained_rate;
pub const MYSQL_CPU: Field = |sample| sample.mysql_cpu_us;

/// One contender's round. A number that was not taken is NaN.
#[derive(Clone, Copy, Serialize)]
pub struct Sample {
    /// For orders and payments, until the last is stored.
    pub rate: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    /// Of the server, Redis and MySQL together, for each order, refusal or link.
    pub cpu_us: f64,
    /// MySQL's part of that.
    pub mysql_cpu_us: f64,
    /// The rate if the clock runs on until the event feed is complete too.
    pub drained_rate: f64,
}

impl Sample {
    pub fn new(count: usize, outcome: &Outcome, status: u16, cpu_seconds: f64) -> Self {
        let rate = count as f64 / outcome.seconds;
        Self {
            rate,
            p50_ms: outcome.latency_ms(status, 0.5),
            p99_ms: outcome.latency_ms(status, 0.99),
            cpu_us: cpu_seconds * 1e6 / count as f64,
            mysql_cpu_us: f64::NAN,
            drained_rate: rate,
        }
    }
}

#[derive(Serialize)]
struct Row {
    table: &'static str,
    contender: String,
    rounds: Vec<Sample>,
}

#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
    figures: BTreeMap<String, f64>,
    pub simulation: Vec<crate::simulation::Summary>,
    pub room: Option<crate::simulation::room::Results>,
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Row {
    fn median(&self, field: Field) -> f64 {
        median(self.rounds.iter().map(field).collect())
    }
}

impl Report {
    pub fn add(&mut self, table: &'static str, contender: &str, sample: Sample) {
        let mut line = format!("{table}, {contender}: {:.0}/s", sample.rate);
        if sample.drained_rate < sample.rate {
            line += &format!(" ({:.0} with the feed)", sample.drained_rate);
        }
        line += &format!(", p50 {:.2} ms", sample.p50_ms);
        if !sample.cpu_us.is_nan() {
            line += &format!(", {:.0} µs of CPU each", sample.cpu_us);
        }
        xtask::step(&line);
        match self
            .rows
            .iter_mut()
            .find(|row| (row.table, row.contender.as_str()) == (table, contender))
        {
            Some(row) => row.rounds.push(sample),
            None => self.rows.push(Row {
                table,
                contender: contender.into(),
                rounds: vec![sample],
            }),
        }
    }

    pub fn median(&self, table: &str, contender: &str, field: Field) -> f64 {
        self.rows
            .iter()
            .find(|row| (row.table, row.contender.as_str()) == (table, contender))
            .unwrap()
            .median(field)
    }

    pub fn figures(&mut self, figures: impl IntoIterator<Item = (&'static str, f64)>) {
        for (key, value) in figures {
            self.figure(key, value);
        }
    }

    pub fn figure(&mut self, key: impl Into<String>, value: f64) {
        self.figures.insert(key.into(), value);
    }

    pub fn write(&self, folder: &Path) -> anyhow::Result<()> {
        let mut document = json!({
            "machine": usage::machine(),
            "samples": self.rows,
            "simulation": self.simulation,
            "room": self.room,
        });
        for (key, value) in &self.figures {
            document[key] = Value::from(*value);
        }
        let table = self.markdown();
        fs::write(folder.join("bench.json"), format!("{document:#}\n"))?;
        fs::write(folder.join("bench.md"), &table)?;
        fs::write(folder.join("bench.svg"), chart::draw(&self.bars()))?;
        println!(
            "\n{table}\nWrote bench.md, bench.svg and bench.json in {}",
            folder.display()
        );
        Ok(())
    }

    fn markdown(&self) -> String {
        let mut text = format!("{}\n", usage::machine());
        let mut titles = Vec::new();
        for row in &self.rows {
            if !titles.contains(&row.table) {
                titles.push(row.table);
            }
        }
        for title in titles {
            text += &self.table(title);
        }
        text += &crate::simulation::markdown(&self.simulation);
        if let Some(room) = &self.room {
            text += &room.markdown();
        }
        text += "\n| Figure | Value |\n|---|--:|\n";
        for (key, value) in &self.figures {
            text += &format!("| `{key}` | {value:.4} |\n");
        }
        text
    }

    /// The columns for the feed and for MySQL are there only if some row has something to put in.
    fn table(&self, title: &str) -> String {
        let rows = || self.rows.iter().filter(|row| row.table == title);
        let samples = || rows().flat_map(|row| &row.rounds);
        let has_feed = samples().any(|sample| sample.drained_rate < sample.rate);
        let has_mysql = samples().any(|sample| !sample.mysql_cpu_us.is_nan());

        let mut heads = vec!["A second", "Range"];
        heads.extend(has_feed.then_some("With the feed"));
        heads.extend(["p50 ms", "p99 ms", "CPU µs each"]);
        heads.extend(has_mysql.then_some("MySQL's part"));
        let rule = "--:|".repeat(heads.len());
        let mut text = format!("\n| {title} | {} |\n|---|{rule}\n", heads.join(" | "));
        for row in rows() {
            let rates = || row.rounds.iter().map(|sample| sample.rate);
            let least = rates().fold(f64::MAX, f64::min);
            let most = rates().fold(0.0, f64::max);
            let cell = |decimals: usize, field| match row.median(field) {
                value if value.is_nan() => String::new(),
                value => format!("{value:.decimals$}"),
            };
            let mut cells = vec![cell(0, RATE), format!("{least:.0} to {most:.0}")];
            cells.extend(has_feed.then(|| cell(0, WITH_FEED)));
            cells.push(cell(1, |sample| sample.p50_ms));
            cells.push(cell(1, |sample| sample.p99_ms));
            cells.push(cell(0, |sample| sample.cpu_us));
            cells.extend(has_mysql.then(|| cell(0, MYSQL_CPU)));
            text += &format!("| {} | {} |\n", row.contender, cells.join(" | "));
        }
        text
    }

    fn bars(&self) -> Vec<(&str, f64)> {
        let rows = self.rows.iter().filter(|row| row.table == ORDERS);
        rows.map(|row| (row.contender.as_str(), row.median(WITH_FEED)))
            .collect()
    }
}
