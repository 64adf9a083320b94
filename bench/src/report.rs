//! Collects the samples, and writes the table, the chart and the JSON.

use std::collections::BTreeMap;
use std::{fs, path::Path};

use serde::Serialize;
use serde_json::{Value, json};

use crate::load::Outcome;
use crate::usage;

pub const ORDERS: &str = "Orders on one hot item";

/// One contender's round.
#[derive(Clone, Copy, Serialize)]
pub struct Sample {
    pub rate: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    /// Of the server, Redis and MySQL together, for each order, refusal or link.
    pub cpu_us: f64,
    /// The rate if the clock runs on until the background work that the load left is done too.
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
            drained_rate: rate,
        }
    }
}

#[derive(Serialize)]
struct Row {
    table: &'static str,
    contender: &'static str,
    rounds: Vec<Sample>,
}

#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
    figures: BTreeMap<&'static str, f64>,
    pub simulation: Vec<crate::simulation::Summary>,
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Row {
    fn median(&self, field: fn(&Sample) -> f64) -> f64 {
        median(self.rounds.iter().map(field).collect())
    }
}

impl Report {
    pub fn add(&mut self, table: &'static str, contender: &'static str, sample: Sample) {
        let Sample {
            rate,
            p50_ms,
            cpu_us,
            ..
        } = sample;
        xtask::step(&format!(
            "{table}, {contender}: {rate:.0}/s, p50 {p50_ms:.2} ms, {cpu_us:.0} µs of CPU each"
        ));
        match self
            .rows
            .iter_mut()
            .find(|row| (row.table, row.contender) == (table, contender))
        {
            Some(row) => row.rounds.push(sample),
            None => self.rows.push(Row {
                table,
                contender,
                rounds: vec![sample],
            }),
        }
    }

    pub fn median(&self, table: &str, contender: &str, field: fn(&Sample) -> f64) -> f64 {
        self.rows
            .iter()
            .find(|row| (row.table, row.contender) == (table, contender))
            .unwrap()
            .median(field)
    }

    pub fn figures(&mut self, figures: impl IntoIterator<Item = (&'static str, f64)>) {
        self.figures.extend(figures);
    }

    pub fn write(&self, folder: &Path) -> anyhow::Result<()> {
        let mut document = json!({
            "machine": usage::machine(),
            "samples": self.rows,
            "simulation": self.simulation,
        });
        for (key, value) in &self.figures {
            document[key] = Value::from(*value);
        }
        let table = self.markdown();
        fs::write(folder.join("bench.json"), format!("{document:#}\n"))?;
        fs::write(folder.join("bench.md"), &table)?;
        fs::write(folder.join("bench.svg"), self.chart())?;
        println!(
            "\n{table}\nWrote bench.md, bench.svg and bench.json in {}",
            folder.display()
        );
        Ok(())
    }

    fn markdown(&self) -> String {
        let mut text = format!("{}\n", usage::machine());
        for table in self.rows.chunk_by(|one, next| one.table == next.table) {
            text += &format!(
                "\n| {} | A second | Range | p50 ms | p99 ms | CPU µs each |\n\
                 |---|--:|--:|--:|--:|--:|\n",
                table[0].table
            );
            for row in table {
                let rates = || row.rounds.iter().map(|sample| sample.rate);
                let least = rates().fold(f64::MAX, f64::min);
                let most = rates().fold(0.0, f64::max);
                let rate = row.median(|sample| sample.rate);
                let p50 = row.median(|sample| sample.p50_ms);
                let p99 = row.median(|sample| sample.p99_ms);
                let cpu = row.median(|sample| sample.cpu_us);
                text += &format!(
                    "| {} | {rate:.0} | {least:.0} to {most:.0} \
                     | {p50:.1} | {p99:.1} | {cpu:.0} |\n",
                    row.contender
                );
            }
        }
        text += &crate::simulation::markdown(&self.simulation);
        text += "\n| Figure | Value |\n|---|--:|\n";
        for (key, value) in &self.figures {
            text += &format!("| `{key}` | {value:.4} |\n");
        }
        text
    }

    fn chart(&self) -> String {
        let rows: Vec<_> = self.rows.iter().filter(|row| row.table == ORDERS).collect();
        let rate_of = |row: &Row| row.median(|sample| sample.rate);
        let longest = rows.iter().map(|row| rate_of(row)).fold(1.0, f64::max);
        let mut bars = String::new();
        for (index, row) in rows.iter().enumerate() {
            let name = row.contender;
            let rate = rate_of(row);
            let y = 44 + 28 * index;
            let width = rate / longest * 400.0;
            let label_x = width + 6.0;
            let colour = if index == 0 { "#c92f12" } else { "#9a948c" };
            bars += &format!(
                "<g transform=\"translate(200 {y})\">\
                 <text x=\"-8\" y=\"15\" text-anchor=\"end\">{name}</text>\
                 <rect width=\"{width:.0}\" height=\"20\" fill=\"{colour}\"/>\
                 <text x=\"{label_x:.0}\" y=\"15\">{rate:.0}</text></g>\n"
            );
        }
        let height = 52 + 28 * rows.len();
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 670 {height}\" \
             font-family=\"sans-serif\" font-size=\"13\">\n\
             <rect width=\"670\" height=\"{height}\" fill=\"#fff\"/>\n\
             <text x=\"12\" y=\"26\" font-weight=\"bold\">\
             Orders a second on one hot item, counted in MySQL for all but 6</text>\n\
             {bars}</svg>\n"
        )
    }
}
