//! The figures that the promises put a time or a share on.

use std::time::{Duration, Instant};

use harness::{sale, sleep_ms, until};
use serde_json::json;
use xtask::process::Signal;

use crate::load::Load;
use crate::report::{Report, Sample, median};
use crate::requests;
use crate::stand::{self, Stand};

const OVERLOAD: &str = "Overload, with DOORBUSTER_MAX_PURCHASES=8";
/// Low enough that two cores can offer ten times what the origin takes.
const BOUND: usize = 8;
const HOLDS: usize = 50_000;

/// Two waits that a shopper sees at the edge.
struct EdgeWaits {
    /// Until another buyer has a cancelled unit.
    freed_unit_seconds: f64,
    /// Until a shopper hears `busy` while the origin is frozen.
    busy_seconds: f64,
}

pub async fn run(stand: &mut Stand, report: &mut Report) {
    overload(stand, report).await;
    let mut expiry = Vec::new();
    let mut freed_unit = Vec::new();
    let mut busy = Vec::new();
    for _ in 0..stand.rounds {
        expiry.push(mass_expiry(stand).await);
        let waits = through_the_edge(stand).await;
        freed_unit.push(waits.freed_unit_seconds);
        busy.push(waits.busy_seconds);
    }
    report.figures([
        ("expire_50000_seconds", median(expiry)),
        ("freed_unit_seconds", median(freed_unit)),
        ("busy_when_origin_hangs_seconds", median(busy)),
    ]);
}

async fn overload(stand: &mut Stand, report: &mut Report) {
    let rows = ["As many buyers as the bound", "Ten times that rate"];
    let mut offered = Vec::new();
    let mut busy_ms = Vec::new();
    for _ in 0..stand.rounds {
        let mut pace = None;
        for row in rows {
            let origin = stand
                .origin("empty", &[("MAX_PURCHASES", &BOUND.to_string())])
                .await;
            let id = stand::create(&origin, sale(None::<u32>, json!({}))).await;
            let a_second: f64 = pace.unwrap_or(10_000.0);
            let count = (a_second * stand.duration.as_secs_f64()) as usize;
            let requests = requests::purchases(&origin.env, std::slice::from_ref(&id), count);
            let connections = if pace.is_some() { 10 * BOUND } else { BOUND };
            let before = stand.cpu_seconds("origin-0");
            let outcome = Load {
                pace,
                ..Load::new(stand.port("origin-0"), connections, stand.duration)
            }
            .run(requests)
            .await;
            outcome.expect_only(&[201, 503]);
            assert_eq!(
                stand.world.sql_number("SELECT COUNT(*) FROM orders").await as usize,
                outcome.count(201)
            );
            let sample = Sample::new(
                outcome.count(201),
                &outcome,
                201,
                stand.cpu_seconds("origin-0") - before,
            );
            if let Some(pace) = pace {
                offered.push(10.0 * outcome.answers() as f64 / outcome.seconds / pace);
                busy_ms.push(outcome.latency_ms(503, 0.99));
            }
            pace = Some(10.0 * sample.rate);
            report.add(OVERLOAD, row, sample);
            origin.assert_clean_audit(&id).await;
        }
    }
    let [peak, overloaded] = rows.map(|row| report.median(OVERLOAD, row, |sample| sample.rate));
    report.figures([
        ("overload_kept", overloaded / peak),
        ("overload_offered", median(offered)),
        ("overload_busy_p99_ms", median(busy_ms)),
    ]);
}

/// Seconds from the moment that all the holds lapse until the last unit is free.
async fn mass_expiry(stand: &mut Stand) -> f64 {
    let origin = stand.origin("empty", &[]).await;
    let id = stand::create(&origin, sale(HOLDS, json!({}))).await;
    let requests = requests::purchases(&origin.env, std::slice::from_ref(&id), HOLDS);
    Load::new(stand.port("origin-0"), 256, Duration::from_secs(120))
        .run(requests)
        .await;
    until("all are held", async || {
        origin.counts(&id).await[1] == HOLDS as u64
    })
    .await;
    let due = harness::now().plus_seconds(4);
    stand
        .world
        .sql(&format!("UPDATE orders SET pay_by_ms = {}", due.ms()))
        .await;
    until("all are free", async || origin.counts(&id).await[1] == 0).await;
    let seconds = harness::now().ms_since(due) as f64 / 1e3;
    origin.assert_clean_audit(&id).await;
    seconds
}

async fn through_the_edge(stand: &mut Stand) -> EdgeWaits {
    let origin = stand.origin("empty", &[]).await;
    let edge = stand.edge("edge", &origin, None).await;
    let id = edge.create(sale(1, json!({}))).await;
    let owner = edge.shopper();
    let order = owner.win(&id).await;
    edge.until_status(&id, "sold_out").await;
    origin.act(&order, "cancel", json!({})).await.is(200);
    let cancelled = Instant::now();
    until("another buyer has it", async || {
        edge.shopper().buy(&id, "a:1").await.outcome() == "held"
    })
    .await;
    let freed_unit_seconds = cancelled.elapsed().as_secs_f64();

    stand.world.signal("origin-0", Signal::STOP);
    sleep_ms(50).await;
    let frozen = Instant::now();
    owner
        .send(&owner.sign(&id, "a:1", 60_000))
        .await
        .refused(503, "busy");
    let busy_seconds = frozen.elapsed().as_secs_f64();
    stand.world.kill("edge").await;
    EdgeWaits {
        freed_unit_seconds,
        busy_seconds,
    }
}
