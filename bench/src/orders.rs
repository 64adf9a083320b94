//! Orders and refusals a second at the origin, beside the baselines and at scale.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use harness::{Api, sale};
use serde_json::json;
use xtask::server::{Probe, Server};

use crate::baselines::{Kind, STOCK, nginx};
use crate::load::{Load, Outcome};
use crate::report::{ORDERS, Report, Sample};
use crate::stand::{self, Stand};
use crate::{requests, usage};

pub const CONNECTIONS: usize = 1_024;
/// Requests prepared for each second of a round: more than any contender answers.
const PREPARED_A_SECOND: usize = 120_000;
const LONE_PURCHASES: usize = 500;
/// Baseline 5 answers before it stores. It gets a short burst, so that its consumer has the machine
/// to itself.
const BURST_PURCHASES: usize = 2_000;
const STORED: u32 = 1_000_000;

const PRODUCT: &str = "Doorbuster";
const NGINX: &str = "6 nginx + Lua, no SQL";
const REFUSALS: &str = "Sold-out refusals";
const LONE: &str = "A lone buyer";
const MANY_SALES: &str = "100 sales at once";
const SCALE: &str = "Orders at scale";

/// How a server is loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Traffic {
    /// Every connection, for a whole round.
    Crowd,
    /// One connection, for [`LONE_PURCHASES`].
    Lone,
    /// Every connection, for [`BURST_PURCHASES`].
    Burst,
}

struct Loaded {
    outcome: Outcome,
    /// The CPU time that the server and the stores had used before.
    cpu_before: f64,
}

async fn load(stand: &Stand, name: &str, sales: &[String], traffic: Traffic) -> Loaded {
    let connections = match traffic {
        Traffic::Lone => 1,
        Traffic::Crowd | Traffic::Burst => CONNECTIONS,
    };
    let count = match traffic {
        Traffic::Crowd => PREPARED_A_SECOND * stand.duration.as_secs() as usize,
        Traffic::Lone => LONE_PURCHASES,
        Traffic::Burst => BURST_PURCHASES,
    };
    let requests = requests::purchases(&stand.world.env, sales, count);
    let cpu_before = stand.cpu_seconds(name);
    let outcome = Load::new(stand.port(name), connections, stand.duration)
        .run(requests)
        .await;
    assert!(
        traffic != Traffic::Crowd || !outcome.used_every_request,
        "{name} outran the prepared requests"
    );
    Loaded {
        outcome,
        cpu_before,
    }
}

async fn product(
    stand: &mut Stand,
    database: &str,
    sale_count: usize,
    stock: u32,
    traffic: Traffic,
) -> Sample {
    let origin = stand.origin(database, &[]).await;
    let mut sales = Vec::new();
    for _ in 0..sale_count {
        sales.push(stand::create(&origin, sale(stock, json!({}))).await);
    }
    let Loaded {
        outcome,
        cpu_before,
    } = load(stand, "origin-0", &sales, traffic).await;
    let answered = Instant::now();
    let of_these_sales = format!(
        "sale_no IN (SELECT sale_no FROM sales WHERE id IN ('{}'))",
        sales.join("','")
    );
    let stored = stand
        .world
        .sql_number(&format!(
            "SELECT COUNT(*) FROM orders WHERE state = 'held' AND {of_these_sales}"
        ))
        .await as usize;
    stand.until_relayed().await;
    let drained_seconds = outcome.seconds + answered.elapsed().as_secs_f64();
    let cpu = stand.cpu_seconds("origin-0") - cpu_before;

    let status = if stock == 0 { 409 } else { 201 };
    outcome.expect_only(&[status, 202, 503]);
    assert!(
        (outcome.count(201)..=outcome.count(201) + outcome.busy.len()).contains(&stored),
        "{stored} orders are stored"
    );
    for sale in &sales {
        origin.assert_clean_audit(sale).await;
    }
    let count = if stock == 0 {
        outcome.count(409)
    } else {
        stored
    };
    Sample {
        drained_rate: count as f64 / drained_seconds,
        ..Sample::new(count, &outcome, status, cpu)
    }
}

async fn baseline(stand: &mut Stand, kind: Kind, traffic: Traffic) -> Sample {
    // The origin makes the tables and the item's row, and then gets out of the way.
    let sale = stand::create(&stand.origin("empty", &[]).await, sale(STOCK, json!({}))).await;
    stand.stop_origin().await;
    stand
        .world
        .sql("SET GLOBAL transaction_isolation = 'READ-COMMITTED'")
        .await;
    let port = xtask::ports::free().unwrap();
    let name = kind.to_possible_value().unwrap();
    let program = std::env::current_exe().unwrap();
    let server = Server::new(
        "baseline",
        &stand.world.folder,
        program,
        port,
        Probe::Accepts,
    );
    let mut server = server
        .arguments(["--serve-baseline", name.get_name(), "--folder"])
        .arguments([&stand.world.folder]);
    server.env = stand.world.env.clone().with("BASELINE_PORT", port);
    stand.world.add(server).await;

    let traffic = if kind == Kind::Tokens {
        Traffic::Burst
    } else {
        traffic
    };
    let Loaded {
        mut outcome,
        cpu_before,
    } = load(stand, "baseline", &[sale], traffic).await;
    let answered = Instant::now();
    let has_stored_all = async || {
        stand.world.sql_number("SELECT COUNT(*) FROM orders").await as usize >= outcome.count(201)
    };
    harness::until("all that was promised is stored", has_stored_all).await;
    if kind == Kind::Tokens {
        outcome.seconds += answered.elapsed().as_secs_f64();
    }
    let counts = stand
        .world
        .sql("SELECT COUNT(*), COUNT(DISTINCT buyer_key) FROM orders")
        .await
        .concat();
    let stored = counts[0].parse().unwrap();
    let cpu = stand.cpu_seconds("baseline") - cpu_before;
    stand.world.kill("baseline").await;

    outcome.expect_only(&[201]);
    let taken: usize = match kind {
        Kind::RowLock | Kind::Optimistic => {
            stand.world.sql_number("SELECT held FROM items").await as usize
        }
        Kind::Watch | Kind::RedisLock => {
            STOCK as usize - stand.world.redis::<usize>(&["GET", "stock"]).await
        }
        Kind::Tokens => STOCK as usize - stand.world.redis::<usize>(&["LLEN", "tokens"]).await,
    };
    let is_consistent = taken == outcome.count(201) && stored == taken;
    assert!(
        is_consistent && counts[0] == counts[1],
        "{}: {stored} orders for {taken} units",
        kind.title()
    );
    Sample::new(stored, &outcome, 201, cpu)
}

async fn nginx_lua(stand: &mut Stand, stock: u32) -> Sample {
    stand.stop_origin().await;
    stand.world.redis::<()>(&["FLUSHALL"]).await;
    nginx::start(&mut stand.world, stock).await;
    let Loaded {
        outcome,
        cpu_before,
    } = load(stand, "nginx", &["any".into()], Traffic::Crowd).await;
    let cpu = stand.cpu_seconds("nginx") - cpu_before;
    let status = if stock == 0 { 409 } else { 201 };
    stand.world.kill("nginx").await;
    outcome.expect_only(&[status]);
    assert_eq!(
        stand.world.redis::<usize>(&["SCARD", "buyers"]).await,
        outcome.count(201)
    );
    Sample::new(outcome.count(status), &outcome, status, cpu)
}

pub async fn against_baselines(stand: &mut Stand, report: &mut Report) {
    for _ in 0..stand.rounds {
        let sample = product(stand, "empty", 1, STOCK, Traffic::Crowd).await;
        report.add(ORDERS, PRODUCT, sample);
        for &kind in Kind::value_variants() {
            let sample = baseline(stand, kind, Traffic::Crowd).await;
            report.add(ORDERS, kind.title(), sample);
        }
        let sample = nginx_lua(stand, STOCK).await;
        report.add(ORDERS, NGINX, sample);
        let sample = product(stand, "empty", 1, 0, Traffic::Crowd).await;
        report.add(REFUSALS, PRODUCT, sample);
        let sample = nginx_lua(stand, 0).await;
        report.add(REFUSALS, NGINX, sample);
        let sample = product(stand, "empty", 1, STOCK, Traffic::Lone).await;
        report.add(LONE, PRODUCT, sample);
        let sample = baseline(stand, Kind::RowLock, Traffic::Lone).await;
        report.add(LONE, Kind::RowLock.title(), sample);
    }
    let rate = |table, row| report.median(table, row, |sample| sample.rate);
    let best_durable = Kind::value_variants()
        .iter()
        .map(|kind| rate(ORDERS, kind.title()))
        .fold(0.0, f64::max);
    let latency = |row| report.median(LONE, row, |sample| sample.p50_ms);
    let figures = [
        ("vs_best_durable", rate(ORDERS, PRODUCT) / best_durable),
        (
            "vs_best_durable_drained",
            report.median(ORDERS, PRODUCT, |sample| sample.drained_rate) / best_durable,
        ),
        (
            "vs_row_lock",
            rate(ORDERS, PRODUCT) / rate(ORDERS, Kind::RowLock.title()),
        ),
        ("vs_nginx_lua", rate(ORDERS, PRODUCT) / rate(ORDERS, NGINX)),
        ("refusals", rate(REFUSALS, PRODUCT) / rate(REFUSALS, NGINX)),
        (
            "lone_latency",
            latency(PRODUCT) / latency(Kind::RowLock.title()),
        ),
        ("origin_peak_mb", stand.origin_peak_mb),
    ];
    report.figures(figures);
}

/// This checkout's origin and another build of it, in turns. Each goes first in every other round.
pub async fn against_binary(stand: &mut Stand, report: &mut Report, other: &Path) {
    const OTHER: &str = "The other binary";
    // Only a server whose program lies in this checkout is known as its own, and stopped.
    let copy = stand.world.binary.with_file_name("other-doorbuster");
    if let Err(error) = std::fs::copy(other, &copy) {
        panic!("cannot copy {}: {error}", other.display());
    }
    let mut contenders = [(PRODUCT, stand.world.binary.clone()), (OTHER, copy)];
    for (table, key, sales, traffic) in [
        (ORDERS, "vs_other", 1, Traffic::Crowd),
        (MANY_SALES, "vs_other_100_sales", 100, Traffic::Crowd),
        (LONE, "vs_other_lone", 1, Traffic::Lone),
    ] {
        for _ in 0..stand.rounds {
            for (name, binary) in &contenders {
                stand.world.binary.clone_from(binary);
                let sample = product(stand, "empty", sales, STOCK, traffic).await;
                report.add(table, name, sample);
            }
            contenders.reverse();
        }
        let rate = |name| report.median(table, name, |sample| sample.rate);
        report.figures([(key, rate(PRODUCT) / rate(OTHER))]);
    }
    stand.stop_origin().await;
}

pub async fn at_scale(stand: &mut Stand, report: &mut Report) {
    let origin = stand.origin("full", &[]).await;
    let full = stand::create(&origin, sale(STORED, json!({}))).await;
    store_orders(stand).await;
    origin.assert_clean_audit(&full).await;
    for (format, key) in [
        ("csv", "export_csv_peak_mb"),
        ("jsonl", "export_jsonl_peak_mb"),
    ] {
        report.figures([(key, export(stand, &origin, &full, format).await)]);
    }

    let rows = [
        "One sale, nothing stored",
        "1,000,000 orders stored",
        MANY_SALES,
    ];
    for _ in 0..stand.rounds {
        for (row, (database, sales)) in
            rows.into_iter()
                .zip([("empty", 1), ("full", 1), ("empty", 100)])
        {
            let sample = product(stand, database, sales, STOCK, Traffic::Crowd).await;
            report.add(SCALE, row, sample);
        }
    }
    stand.stop_origin().await;
    let [plain, stored, many] = rows.map(|row| report.median(SCALE, row, |sample| sample.rate));
    report.figures([
        ("at_scale", stored.min(many) / plain),
        ("at_scale_stored", stored / plain),
        ("at_scale_sales", many / plain),
        ("origin_peak_mb", stand.origin_peak_mb),
    ]);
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
