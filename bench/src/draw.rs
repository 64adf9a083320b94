//! A draw of a million entries: how long it takes to decide, in how much memory, and how fast
//! entries come in.

use std::time::{Duration, Instant};

use harness::{sale, sleep_ms, time};
use serde_json::json;

use crate::contender::{BUYERS, Contender};
use crate::load::Load;
use crate::report::{Report, Sample};
use crate::stand::{self, Stand};
use crate::{requests, usage};

const ENTRIES: u32 = 1_000_000;
const UNITS: u32 = 10_000;
const GIVE_UP_AFTER: Duration = Duration::from_secs(600);

pub async fn run(stand: &mut Stand, report: &mut Report) {
    for _ in 0..stand.rounds {
        report.add("Entries in a draw", "Doorbuster", entering(stand).await);
    }
    let origin = stand.origin("draw", &[]).await;
    let id = stand::create(&origin, sale(UNITS, json!({"mode": "draw"}))).await;
    store_entries(stand).await;
    let closed_at = harness::now();
    let started = Instant::now();
    stand.world.close_draw_at(&id, closed_at).await;
    while origin.sale(&id).await["draw"]["phase"] != "decided" {
        assert!(
            started.elapsed() < GIVE_UP_AFTER,
            "the draw was not decided"
        );
        sleep_ms(250).await;
    }
    let draw = origin.sale(&id).await["draw"].take();
    let seconds_to = |field: &str| time(&draw[field]).ms_since(closed_at) as f64 / 1e3;
    let peak_mb = usage::megabytes(
        stand.world.server("origin-0").process().pid().unwrap(),
        "VmHWM",
    )
    .unwrap();
    assert_eq!(origin.counts(&id).await[1], u64::from(UNITS));
    origin.assert_clean_audit(&id).await;

    let edge = stand.edge("edge", &origin, None).await;
    let mut verify = xtask::command(&stand.world.binary);
    verify.args([
        "verify",
        &format!("{}/sales/{id}", edge.env.get("EDGE_URL")),
    ]);
    let started = Instant::now();
    harness::blocking(move || xtask::run(&mut verify)).await;
    report.figures([
        ("draw_freeze_seconds", seconds_to("frozen_at")),
        ("draw_seconds", seconds_to("decided_at")),
        ("draw_peak_mb", peak_mb),
        ("draw_verify_seconds", started.elapsed().as_secs_f64()),
    ]);
    stand.world.kill("edge").await;
    // Not `stop_origin`, which would count this peak as that of selling.
    stand.world.kill("origin-0").await;
}

async fn entering(stand: &mut Stand) -> Sample {
    let origin = stand.origin("empty", &[]).await;
    let id = stand::create(&origin, sale(UNITS, json!({"mode": "draw"}))).await;
    let count = Contender::Product.requests_for(stand.duration);
    let requests = requests::purchases(&origin.env, std::slice::from_ref(&id), count);
    let before = stand.cpu_seconds("origin-0");
    let outcome = Load::new(stand.port("origin-0"), BUYERS, stand.duration)
        .run(requests)
        .await;
    outcome.expect_only(&[201, 503]);
    let stored = stand.world.sql_number("SELECT COUNT(*) FROM entries").await as usize;
    assert!(stored >= outcome.count(201), "{stored} entries are stored");
    Sample::new(
        stored,
        &outcome,
        201,
        stand.cpu_seconds("origin-0") - before,
    )
}

/// Fills sale 1 with entries and their buyers.
async fn store_entries(stand: &Stand) {
    xtask::step("Storing 1,000,000 entries");
    let at = harness::now().ms() - 3_600_000;
    let lines = r#"[{"sku":"a","quantity":1}]"#;
    let key = stand::FILLED_KEY;
    let id = stand::filled_id(at);
    let entries = format!(
        "INSERT INTO entries (sale_no, entry_no, id, buyer_key, created_at_ms, entry_lines)
           SELECT 1, i, {id}, {key}, {at} + i, '{lines}' FROM numbers"
    );
    stand.fill(ENTRIES, &entries).await;
    stand
        .world
        .sql(&format!(
            "UPDATE sales SET entry_count = {ENTRIES}, version = 2"
        ))
        .await;
    stand
        .world
        .sql("FLUSH TABLES buyers, entries FOR EXPORT; UNLOCK TABLES")
        .await;
}
