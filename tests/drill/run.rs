//! One seeded run, and its report.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use harness::{item, sale, sleep_ms, until};
use serde_json::json;

use crate::checker::{Checker, Findings};
use crate::crowd::{Crowd, PROBE};
use crate::faults::{self, Fault};
use crate::journal::Journal;
use crate::queues;
use crate::rig::{Rig, Topology};

const STOCK: [(&str, i64); 3] = [("a", 25), ("b", 8), (PROBE, 1_000_000)];
const LIMIT_PER_BUYER: i64 = 3;
/// A free unit that cannot be bought within this long is stranded.
const ON_OFFER_WITHIN: Duration = Duration::from_secs(5);

pub struct Report {
    seed: u64,
    recoveries: Vec<(Fault, Duration)>,
    pub findings: Findings,
}

pub async fn run(rig: &Rig, seed: u64) -> Report {
    let (world, mut random) = (&rig.world, fastrand::Rng::with_seed(seed));
    let shards = if rig.topology == Topology::Cluster { 8 } else { 1 };
    let items = STOCK.map(|(sku, stock)| item(sku, stock));
    let changes =
        json!({"items": items, "limit_per_buyer": LIMIT_PER_BUYER, "pay_within_seconds": 2, "shards": shards});
    let (sale, journal) = (&world.create(sale(0, changes)).await, &Journal::default());
    journal.stock.borrow_mut().extend(STOCK.map(|(sku, stock)| (sku.into(), stock)));
    let crowd = Crowd { world, sale, journal, is_over: false.into() };
    // With generators of their own, so that they do not change a seed's faults.
    let (draw, waitlist) = tokio::join!(
        queues::draw(world, fastrand::Rng::with_seed(!seed)),
        queues::waitlist(world, fastrand::Rng::with_seed(!seed - 1))
    );

    let break_things = async {
        let mut recoveries = Vec::new();
        for fault in faults::schedule(rig.topology, &mut random) {
            sleep_ms(random.u64(500..1_500)).await;
            let failover = faults::inject(fault, rig, sale, &mut random).await;
            recoveries.push((fault, crowd.time_to_recover().await));
            if let Some((old, new)) = failover {
                rig.rejoin(old, new).await;
            }
        }
        crowd.is_over.set(true);
        recoveries
    };
    let (recoveries, ..) = tokio::join!(break_things, crowd.run(seed), draw.run(world), waitlist.run(world));
    let (of_draw, of_waitlist) = tokio::join!(draw.check(world), waitlist.check(world));

    let checker = Checker { world, sale, limit_per_buyer: LIMIT_PER_BUYER };
    let stranded = sell_the_rest(&crowd, &checker).await;
    let findings = [Findings { stranded, ..checker.check(journal).await }, of_draw, of_waitlist].iter().sum();
    world.admin(&format!("POST /admin/sales/{sale}/close")).await.is(200);
    Report { seed, recoveries, findings }
}

/// Lets every hold lapse, then sends a new buyer for each free unit. Returns how many are left.
async fn sell_the_rest(crowd: &Crowd<'_>, checker: &Checker<'_>) -> i64 {
    let Crowd { world, sale, journal, .. } = *crowd;
    let edit = async || {
        world.admin_with(&format!("PATCH /admin/sales/{sale}"), json!({"pay_within_seconds": 900})).await.status == 200
    };
    until("new holds are long ones", edit).await;
    let short = "SELECT COUNT(*) FROM orders WHERE state = 'held' AND pay_by_ms < created_at_ms + 900000";
    until("the short holds have lapsed", async || world.sql_number(short).await == 0).await;

    let deadline = Instant::now() + ON_OFFER_WITHIN;
    loop {
        let free = checker.free(journal).await;
        let left: Vec<&String> = free
            .iter()
            .filter(|(sku, _)| *sku != PROBE)
            .flat_map(|(sku, &units)| (0..units).map(move |_| sku))
            .collect();
        if left.is_empty() || Instant::now() > deadline {
            return left.len() as i64;
        }
        join_all(left.iter().map(|sku| crowd.try_once(sku))).await;
        sleep_ms(200).await;
    }
}

impl Report {
    pub fn slowest_recovery(&self) -> Duration {
        self.recoveries.iter().map(|(_, time)| *time).max().unwrap_or_default()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { oversold, lost, doubled, stranded, wins, rejected, from_entries } = self;
        write!(
            f,
            "oversold {oversold}, lost {lost}, doubled {doubled}, stranded {stranded} \
             ({wins} wins, {from_entries} of them by entry, {rejected} rejected)"
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let faults: Vec<_> =
            self.recoveries.iter().map(|(fault, time)| format!("{fault:?} {:.1} s", time.as_secs_f64())).collect();
        write!(
            f,
            "seed {}, {}: {}\n    {}",
            self.seed,
            Topology::of(self.seed).name(),
            self.findings,
            faults.join(", ")
        )
    }
}

pub fn summarise(reports: &[Report]) {
    let mut by_fault: BTreeMap<Fault, Vec<f64>> = BTreeMap::new();
    let sum: Findings = reports.iter().map(|report| &report.findings).sum();
    for Report { recoveries, .. } in reports {
        recoveries.iter().for_each(|(fault, time)| by_fault.entry(*fault).or_default().push(time.as_secs_f64()));
    }
    println!("\n{:<22} {:>5}   Selling resumed after (median, slowest)", "Fault", "Times");
    for (fault, mut times) in by_fault {
        times.sort_by(f64::total_cmp);
        println!(
            "{:<22} {:>5}   {:.1} s, {:.1} s",
            format!("{fault:?}"),
            times.len(),
            times[times.len() / 2],
            times[times.len() - 1]
        );
    }
    println!("\n{} runs: {sum}", reports.len());
}
