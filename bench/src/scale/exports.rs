//! The memory that an export takes, in the origin and in the command line.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use harness::Api;

use super::ledger::{Ledger, SALE};
use crate::report::Report;
use crate::stand::Stand;
use crate::usage;

/// A guard against a hang, for a whole download.
const LONGEST_EXPORT: Duration = Duration::from_secs(1_800);

pub async fn run(stand: &mut Stand, report: &mut Report, small: Ledger, large: Ledger) {
    let orders = format!("/admin/exports/orders?sale={SALE}");
    let packing = format!("/admin/sales/{SALE}/packing");
    for (key, path, small_rows, large_rows) in [
        ("orders", orders, small.orders, large.orders),
        ("packing", packing, small.paid(), large.paid()),
    ] {
        let small_mb = at_origin(stand, small, &path, small_rows).await;
        let large_mb = at_origin(stand, large, &path, large_rows).await;
        report.figure(format!("export_{key}_origin_mb"), large_mb);
        report.figure(format!("export_{key}_origin"), large_mb / small_mb);
    }
    let origin = stand.origin(large.database, &[]).await;
    for format in ["csv", "jsonl"] {
        let peak_mb = at_command_line(stand, &origin, large, format).await;
        report.figure(format!("export_{format}_peak_mb"), peak_mb);
    }
}

/// The peak memory of a new origin that serves this one CSV.
async fn at_origin(stand: &mut Stand, ledger: Ledger, path: &str, rows: u32) -> f64 {
    xtask::step(&format!("Exporting {rows} rows from {path}"));
    let origin = stand.origin(ledger.database, &[]).await;
    let request = origin.admin_request(&format!("GET {path}"));
    let mut response = request.timeout(LONGEST_EXPORT).send().await.unwrap();
    assert_eq!(response.status(), 200, "{path}");

    let mut lines = 0;
    let mut last_line = Vec::new();
    let mut open_line = Vec::new();
    while let Some(chunk) = response.chunk().await.unwrap() {
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            open_line.extend(piece);
            if piece.ends_with(b"\n") {
                lines += 1;
                last_line = std::mem::take(&mut open_line);
            }
        }
    }
    assert_eq!(lines, 1 + rows, "the lines of {path}, with its heading");
    let last_line = String::from_utf8_lossy(&last_line);
    let last_id = ledger.order_id(ledger.orders);
    assert!(last_line.contains(&last_id), "{path} ends with {last_line}");

    let pid = stand.world.server("origin-0").process().pid().unwrap();
    usage::megabytes(pid, "VmHWM").unwrap()
}

/// The peak memory of `doorbuster order export`.
async fn at_command_line(stand: &Stand, origin: &Api, ledger: Ledger, format: &str) -> f64 {
    let file = stand.world.folder.join("export");
    let mut command = xtask::command(&stand.world.binary);
    origin
        .env
        .apply(command.args(["order", "export", SALE, "--format", format]));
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
    let expected = ledger.orders as usize + usize::from(format == "csv");
    assert!(
        child.wait().unwrap().success() && lines == expected,
        "{lines} lines"
    );
    peak
}
