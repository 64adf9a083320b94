//! Orders and refusals a second at the origin, and a lone buyer's latency, beside the baselines.

use clap::ValueEnum;

use crate::baselines::Kind;
use crate::checks::Expected;
use crate::contender::Contender::{self, Baseline, Nginx, Product, WithoutRedis};
use crate::contender::{BUYERS, Setup};
use crate::lineup::Lineup;
use crate::report::{Field, MYSQL_CPU, ORDERS, RATE, Report, Sample, WITH_FEED};
use crate::requests;
use crate::stand::Stand;

const LONE_PURCHASES: usize = 500;
/// Baseline 6 answers far faster than it stores. It gets a short burst, so that its consumer has
/// the machine to itself.
const BURST_PURCHASES: usize = 1_000;
/// Each does more for an order than baseline 1, 5 or 7 does, so more rounds would only cost time.
const ONE_ROUND_ONLY: [Contender; 4] = [
    Baseline(Kind::Optimistic),
    Baseline(Kind::Watch),
    Baseline(Kind::RedisLock),
    Baseline(Kind::Tokens),
];

const REFUSALS: &str = "Sold-out refusals";
const LONE: &str = "A lone buyer";

/// How a server is loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Traffic {
    /// Every connection, for a whole round.
    Crowd,
    /// One connection, for [`LONE_PURCHASES`].
    Lone,
}

/// One contender's turn. With no stock it counts refusals, and otherwise orders.
pub async fn round(
    stand: &mut Stand,
    contender: Contender,
    setup: &Setup,
    traffic: Traffic,
) -> Sample {
    let running = contender.start(stand, setup).await;
    let (connections, count) = match traffic {
        Traffic::Lone => (1, LONE_PURCHASES),
        Traffic::Crowd if contender == Baseline(Kind::Tokens) => (BUYERS, BURST_PURCHASES),
        Traffic::Crowd => (BUYERS, contender.requests_for(stand.duration)),
    };
    let requests = requests::purchases(&stand.world.env, &running.sales, count);
    let is_sold_out = setup.stock == 0;
    let status = if is_sold_out { 409 } else { 201 };
    let load = running.buyers(stand, connections);
    let (sample, answers) = running.time(stand, load, requests, status).await;

    let held = if is_sold_out { 0 } else { answers };
    let expected = Expected { held, paid: 0 };
    running.check_and_stop(stand, expected).await;
    sample
}

pub async fn on_one_hot_item(stand: &mut Stand, report: &mut Report, lineup: Lineup) {
    let kinds = Kind::value_variants().iter().copied();
    let mut rivals = vec![WithoutRedis];
    rivals.extend(kinds.clone().map(Baseline));
    rivals.push(Nginx);
    let mut turns = lineup.turns(stand.rounds, &rivals);
    let later_turns = turns.split_off(lineup.contenders(&rivals).len());
    turns.extend(
        later_turns
            .into_iter()
            .filter(|who| !ONE_ROUND_ONLY.contains(who)),
    );
    for contender in turns {
        let sample = round(stand, contender, &Setup::default(), Traffic::Crowd).await;
        report.add(ORDERS, contender.title(), sample);
    }
    lineup.compare_binaries(report, "vs_other", ORDERS, RATE);
    lineup.compare_binaries(report, "vs_other_with_feed", ORDERS, WITH_FEED);
    if lineup != Lineup::Rivals {
        return;
    }

    let median = |who: Contender, field: Field| report.median(ORDERS, who.title(), field);
    let stored = median(Product, RATE);
    let with_feed = median(Product, WITH_FEED);
    let best_durable = kinds
        .filter(|kind| kind.is_durable())
        .map(|kind| median(Baseline(kind), RATE))
        .fold(0.0, f64::max);
    let row_lock = median(Baseline(Kind::RowLock), RATE);
    let batched_queue = median(Baseline(Kind::BatchedQueue), RATE);
    let nginx = median(Nginx, RATE);
    let figures = [
        ("vs_best_durable", with_feed / best_durable),
        ("vs_best_durable_drained", with_feed / best_durable),
        ("vs_best_durable_without_feed", stored / best_durable),
        ("vs_row_lock", with_feed / row_lock),
        ("vs_batched_queue", stored / batched_queue),
        ("vs_batched_queue_with_feed", with_feed / batched_queue),
        ("vs_nginx_lua", stored / nginx),
        ("vs_nginx_lua_with_feed", with_feed / nginx),
        ("vs_no_redis", with_feed / median(WithoutRedis, WITH_FEED)),
        ("order_mysql_us", median(Product, MYSQL_CPU)),
        ("order_mysql_us_no_redis", median(WithoutRedis, MYSQL_CPU)),
    ];
    report.figures(figures);
}

pub async fn refusals(stand: &mut Stand, report: &mut Report, lineup: Lineup) {
    let sold_out = Setup {
        stock: 0,
        ..Setup::default()
    };
    for contender in lineup.turns(stand.rounds, &[WithoutRedis, Nginx]) {
        let sample = round(stand, contender, &sold_out, Traffic::Crowd).await;
        report.add(REFUSALS, contender.title(), sample);
    }
    lineup.compare_binaries(report, "vs_other_refusals", REFUSALS, RATE);
    if lineup != Lineup::Rivals {
        return;
    }

    let median = |who: Contender, field: Field| report.median(REFUSALS, who.title(), field);
    let rate = median(Product, RATE);
    let figures = [
        ("refusals", rate / median(Nginx, RATE)),
        ("refusals_vs_no_redis", rate / median(WithoutRedis, RATE)),
        ("refusal_mysql_us", median(Product, MYSQL_CPU)),
        ("refusal_mysql_us_no_redis", median(WithoutRedis, MYSQL_CPU)),
    ];
    report.figures(figures);
}

pub async fn lone_buyer(stand: &mut Stand, report: &mut Report, lineup: Lineup) {
    let row_lock = Baseline(Kind::RowLock);
    for contender in lineup.turns(stand.rounds, &[row_lock]) {
        let sample = round(stand, contender, &Setup::default(), Traffic::Lone).await;
        report.add(LONE, contender.title(), sample);
    }
    lineup.compare_binaries(report, "vs_other_lone", LONE, RATE);
    if lineup == Lineup::Rivals {
        let latency = |who: Contender| report.median(LONE, who.title(), |sample| sample.p50_ms);
        let ratio = latency(Product) / latency(row_lock);
        report.figure("lone_latency", ratio);
    }
}
