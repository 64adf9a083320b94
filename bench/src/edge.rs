//! The edge in workerd: links a second, how much of a crowd it lets through, the size of its list of
//! sales, and its memory.

use std::time::Duration;

use doorbuster_shared::limits;
use harness::{Api, item, sale};
use serde_json::json;

use crate::load::Load;
use crate::report::{Report, Sample};
use crate::stand::Stand;
use crate::{requests, usage};

const LINKS: &str = "Links at the edge";
const CONNECTIONS: usize = 64;
const PREPARED_A_SECOND: usize = 40_000;
const CROWD: usize = 100_000;
const UNITS: u64 = 100;
const LISTED_SALES: usize = 20;
/// Longer than any pass over a crowd.
const PASS_LIMIT: Duration = Duration::from_secs(300);

pub async fn links_and_share(stand: &mut Stand, report: &mut Report) {
    let origin = stand.origin("empty", &[]).await;
    let script = xtask::root().join("bench/baselines/worker.js");
    let wasm = stand.edge("edge", &origin, None).await;
    let js = stand.edge("js", &origin, Some(&script)).await;
    let unlimited = wasm.create(sale(None::<u32>, json!({}))).await;
    let shopper = js.shopper();
    assert_eq!(
        shopper
            .send_to_origin(&shopper.link(&unlimited, "a:1").await)
            .await
            .outcome(),
        "held"
    );

    let rows = [("edge", "Doorbuster (wasm)"), ("js", "Plain JavaScript")];
    // The first round only warms the two compilers up.
    for round in 0..=stand.rounds {
        for (name, row) in rows {
            let asks = requests::asks(
                &origin.env,
                &unlimited,
                PREPARED_A_SECOND * stand.duration.as_secs() as usize,
            );
            let before = stand.cpu_seconds(name);
            let outcome = Load::new(stand.port(name), CONNECTIONS, stand.duration)
                .run(asks)
                .await;
            outcome.expect_only(&[201, 503]);
            assert!(
                !outcome.used_every_request,
                "{name} outran the prepared requests"
            );
            if round > 0 {
                let cpu = stand.cpu_seconds(name) - before;
                let sample = Sample::new(outcome.count(201), &outcome, 201, cpu);
                report.add(LINKS, row, sample);
            }
        }
    }
    stand.world.kill("js").await;
    let [wasm_rate, js_rate] = rows.map(|(_, row)| report.median(LINKS, row, |sample| sample.rate));

    let mut shares = Vec::new();
    for _ in 0..stand.rounds {
        let id = wasm.create(sale(UNITS, json!({}))).await;
        let mut waiting = requests::asks(&origin.env, &id, CROWD);
        let before = origin.metric("edge_requests_total").await;
        let mut sent = 0;
        for _ in 0..20 {
            let load = Load {
                follow_up: requests::purchase_after,
                ..Load::new(stand.port("edge"), CONNECTIONS, PASS_LIMIT)
            };
            let outcome = load.run(waiting).await;
            sent += outcome.answers();
            waiting = outcome.busy;
        }
        shares.push((origin.metric("edge_requests_total").await - before) / sent as f64);
        assert_eq!(
            (waiting.len(), origin.counts(&id).await),
            (0, [UNITS, UNITS, 0, 0])
        );
        origin.assert_clean_audit(&id).await;
    }
    listing_bytes(&wasm, report).await;
    stand.world.kill("edge").await;
    report.figures([
        ("edge_vs_js", wasm_rate / js_rate),
        ("origin_share", crate::report::median(shares)),
    ]);
}

/// The size of a list of large sales, before compression: as the page asks for it, and in full.
async fn listing_bytes(edge: &Api, report: &mut Report) {
    let items: Vec<_> = (0..limits::ITEMS)
        .map(|number| item(&format!("sku-{number}"), 10))
        .collect();
    for _ in 0..LISTED_SALES {
        let changes = json!({"listed": true, "items": items});
        edge.create(sale(1, changes)).await;
    }
    for (key, path) in [
        ("listing_light_bytes", "/api/sale-summaries"),
        ("listing_full_bytes", "/api/sales"),
    ] {
        let page = edge.edge(&format!("GET {path}?limit=1000")).await.is(200);
        assert_eq!(page["sales"].as_array().unwrap().len(), LISTED_SALES);
        report.figures([(key, page.to_string().len() as f64)]);
    }
}

pub async fn memory(stand: &mut Stand, report: &mut Report) {
    let origin = stand.origin("empty", &[]).await;
    let id = stand
        .edge("edge", &origin, None)
        .await
        .create(sale(None::<u32>, json!({})))
        .await;
    let mut sizes = Vec::new();
    for _ in 0..10 {
        let outcome = Load::new(stand.port("edge"), CONNECTIONS, PASS_LIMIT)
            .run(requests::asks(&origin.env, &id, CROWD))
            .await;
        outcome.expect_only(&[201, 503]);
        let pid = stand.world.server("edge").process().pid().unwrap();
        let size = usage::megabytes(pid, "VmRSS").unwrap();
        sizes.push(size);
        let sent = sizes.len() * CROWD;
        xtask::step(&format!("workerd has {size:.0} MB after {sent} requests"));
    }
    stand.world.kill("edge").await;
    // The garbage collector makes any one reading jump, so the two halves' peaks are compared.
    let peak = |half: &[f64]| half.iter().copied().fold(0.0, f64::max);
    let early = peak(&sizes[..5]);
    let late = peak(&sizes[5..]);
    report.figures([
        ("edge_peak_mb", early.max(late)),
        ("edge_memory_growth", late / early),
    ]);
}
