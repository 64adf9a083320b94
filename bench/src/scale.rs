//! Orders a second with many orders stored and with many sales at once, and a large export.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use harness::{Api, sale};
use serde_json::json;

use crate::contender::{Contender, Setup};
use crate::lineup::Lineup;
use crate::orders::{self, Traffic};
use crate::report::{RATE, Report};
use crate::stand::{self, Stand};
use crate::usage;

const STORED: u32 = 1_000_000;
const SCALE: &str = "Orders at scale";
const PLAIN: &str = "One sale, nothing stored";
const FULL: &str = "1,000,000 orders stored";
const MANY_SALES: &str = "100 sales at once";

/// The ways to be large that a run measures.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub stored: bool,
    pub many_sales: bool,
}

pub async fn run(stand: &mut Stand, report: &mut Report, lineup: Lineup, sizes: Sizes) {
    let many = Setup {
        sales: 100,
        ..Setup::default()
    };
    if lineup == Lineup::OtherBinary {
        for contender in lineup.turns(stand.rounds, &[]) {
            let sample = orders::round(stand, contender, &many, Traffic::Crowd).await;
            report.add(MANY_SALES, contender.title(), sample);
        }
        lineup.compare_binaries(report, "vs_other_100_sales", MANY_SALES, RATE);
        return;
    }

    let mut larger = Vec::new();
    if sizes.stored {
        fill_and_export(stand, report).await;
        let full = Setup {
            database: "full",
            ..Setup::default()
        };
        larger.push((FULL, "at_scale_stored", full));
    }
    if sizes.many_sales {
        larger.push((MANY_SALES, "at_scale_sales", many));
    }
    let plain = Setup::default();
    for _ in 0..stand.rounds {
        let rows = larger.iter().map(|(row, _, setup)| (*row, setup));
        for (row, setup) in [(PLAIN, &plain)].into_iter().chain(rows) {
            let sample = orders::round(stand, Contender::Product, setup, Traffic::Crowd).await;
            report.add(SCALE, row, sample);
        }
    }
    let mut lowest = f64::MAX;
    for (row, key, _) in larger {
        let ratio = report.median(SCALE, row, RATE) / report.median(SCALE, PLAIN, RATE);
        report.figure(key, ratio);
        lowest = lowest.min(ratio);
    }
    if sizes.stored && sizes.many_sales {
        report.figure("at_scale", lowest);
    }
}

async fn fill_and_export(stand: &mut Stand, report: &mut Report) {
    let origin = stand.origin("full", &[]).await;
    let full = stand::create(&origin, sale(STORED, json!({}))).await;
    store_orders(stand).await;
    origin.assert_clean_audit(&full).await;
    for (format, key) in [
        ("csv", "export_csv_peak_mb"),
        ("jsonl", "export_jsonl_peak_mb"),
    ] {
        report.figure(key, export(stand, &origin, &full, format).await);
    }
}

/// Fills sale 1 with paid orders, their buyers and their events.
async fn store_orders(stand: &Stand) {
    xtask::step("Storing 1,000,000 orders");
    let world = &stand.world;
    let at = harness::now().ms() - 86_400_000;
    let key = stand::FILLED_KEY;
    let id = stand::filled_id(at);
    let lines = r#"[{"sku":"a","quantity":1,"price":1000}]"#;
    let note = r#"CONCAT('{"type":"order.paid","order":{"no":', i,
                         ',"version":1,"state":"paid","payments":0}}')"#;
    let inserts = format!(
        "INSERT INTO orders (sale_no, order_no, id, buyer_key, state, version,
                             created_at_ms, pay_by_ms, order_lines)
           SELECT 1, i, {id}, {key}, 'paid', 1, {at} + i, {at} + i + 900000, '{lines}' FROM numbers;
         INSERT INTO events (position, sale_no, order_no, at_ms, note, delivery, due_at_ms)
           SELECT i, 1, i, {at} + i, {note}, 'delivered', {at} + i FROM numbers"
    );
    stand.fill(STORED, &inserts).await;
    let counters = format!(
        "UPDATE items SET sold = {STORED}; UPDATE sales SET order_count = {STORED}, version = 2"
    );
    world
        .sql(&format!(
            "BEGIN; {counters}; UPDATE event_counter SET last_position = {STORED}; COMMIT"
        ))
        .await;
    // Writes the pages out now, and not during some contender's round.
    world
        .sql("FLUSH TABLES buyers, orders, events FOR EXPORT; UNLOCK TABLES")
        .await;
}

/// The peak memory of `doorbuster order export`.
async fn export(stand: &Stand, origin: &Api, sale: &str, format: &str) -> f64 {
    let file = stand.world.folder.join("export");
    let mut command = xtask::command(&stand.world.binary);
    origin
        .env
        .apply(command.args(["order", "export", sale, "--format", format]));
    let mut child = command
        .stdout(std::fs::File::create(&file).unwrap())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak = 0.0;
    while child.try_wait().unwrap().is_none() {
        peak = usage::megabytes(child.id() as i32, "VmHWM").unwrap_or(peak);
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    let exported = BufReader::new(std::fs::File::open(file).unwrap());
    let lines = exported.lines().count();
    assert!(
        child.wait().unwrap().success() && lines == STORED as usize + usize::from(format == "csv"),
        "{lines} lines"
    );
    peak
}
