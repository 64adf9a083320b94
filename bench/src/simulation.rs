//! Admission across many isolates, in simulated time.
//!
//! The deciding code is the product's own: the edge's `links::issue` and `Slot`, and the origin's
//! `Estimate`. The shoppers, the network, the data centres' caches and the stock are modelled.

use std::collections::BTreeMap;
use std::rc::Rc;

use doorbuster_edge::rules::admission::Arrivals;
use doorbuster_edge::rules::links::{self, Age, Ask};
use doorbuster_edge::rules::slot::{Next, Slot};
use doorbuster_shared::admission::{Estimate, SLOT_MS};
use doorbuster_shared::{
    link::LinkRequest, sale::Sale, secret::Keyring, snapshot::Snapshot, timestamp::Timestamp,
};
use doorbuster_shared::{problem::Code, sale_input::NewSale};
use serde::Serialize;
use serde_json::json;

use crate::report::Report;

const SHOPPERS: u32 = 1_000_000;
const UNITS: u64 = 1_000;
const ISOLATES: usize = 2_000;
const DATA_CENTRES: usize = 100;
const SEEDS: u64 = 3;
const START_MS: i64 = 1_000_000;
/// Everyone clicks within this long of the start.
const RUSH_MS: i64 = 2_000;
/// From a data centre to the origin and back.
const ROUND_TRIP_MS: i64 = 60;
const GIVE_UP_MS: i64 = 120_000;

#[derive(Clone, Copy, Serialize)]
pub struct Scenario {
    expected_buyers: Option<u32>,
    /// Buyers who ask for links as fast as the throttle lets them, and never use one.
    hoarders: u32,
}

/// The worst of the seeds, figure by figure.
#[derive(Clone, Copy, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    scenario: Scenario,
    share_at_origin: f64,
    peak_purchases_a_second: u32,
    peak_snapshots_a_second: u32,
    seconds_to_sell_out: f64,
    units_left: u64,
}

enum Event {
    Ask {
        buyer: u32,
    },
    Purchase {
        isolate: usize,
    },
    SoldOutHeard {
        isolate: usize,
    },
    /// Some shopper's page asks the isolate for the sale.
    Poll {
        isolate: usize,
    },
    Fetched {
        isolate: usize,
        snapshot: Rc<Snapshot>,
        asked_at: Timestamp,
    },
    Steer,
}

#[derive(Default)]
struct Isolate {
    slot: Slot<Rc<Snapshot>>,
    arrivals: Arrivals,
}

/// What a data centre's cache has.
#[derive(Clone)]
struct Cached {
    snapshot: Rc<Snapshot>,
    asked_at: Timestamp,
}

/// What reached the origin in a tenth of a second.
#[derive(Default)]
struct OriginLoad {
    purchases: u32,
    snapshot_reads: u32,
}

struct Simulation {
    random: fastrand::Rng,
    agenda: BTreeMap<i64, Vec<Event>>,
    keys: Keyring,
    request: LinkRequest,
    isolates: Vec<Isolate>,
    caches: Vec<Option<Cached>>,
    sale: Sale,
    estimate: Estimate,
    arrivals: u32,
    /// By tenth of a second.
    load: BTreeMap<i64, OriginLoad>,
    sold_out_at: Option<i64>,
}

impl Simulation {
    fn new(scenario: Scenario, seed: u64) -> Self {
        let at = Timestamp::from_ms;
        let fields = json!({
            "id": "s",
            "starts_at": at(START_MS),
            "ends_at": at(2 * START_MS),
            "expected_buyers": scenario.expected_buyers,
        });
        let new_sale: NewSale = serde_json::from_value(harness::sale(UNITS, fields)).unwrap();
        let (id, terms, items) = new_sale.into_parts(2).unwrap();
        let sale = Sale::new(id, terms, items, at(0));
        Self {
            random: fastrand::Rng::with_seed(seed),
            agenda: BTreeMap::new(),
            keys: Keyring::new(&seed.to_string(), None),
            request: serde_json::from_value(json!({"lines": harness::shopper::lines("a:1")}))
                .unwrap(),
            isolates: (0..ISOLATES).map(|_| Default::default()).collect(),
            caches: vec![None; DATA_CENTRES],
            estimate: Estimate::guess(&sale),
            sale,
            arrivals: 0,
            load: BTreeMap::new(),
            sold_out_at: None,
        }
    }

    fn plan(&mut self, at_ms: i64, event: Event) {
        self.agenda.entry(at_ms).or_default().push(event);
    }

    fn plan_within(&mut self, from_ms: i64, to_ms: i64, event: Event) {
        let at_ms = self.random.i64(from_ms..to_ms);
        self.plan(at_ms, event);
    }

    /// Says whether the isolate has a snapshot to answer from now.
    fn refresh(&mut self, isolate: usize, now: Timestamp) -> bool {
        let slot = &mut self.isolates[isolate].slot;
        match slot.next(now) {
            Next::Serve => return true,
            Next::Wait => return false,
            Next::Refresh => {}
        }
        if let Some(cached) = &self.caches[isolate % DATA_CENTRES]
            && slot.would_take(cached.asked_at, now)
        {
            slot.fill(cached.snapshot.clone(), cached.asked_at, self.random.u8(..));
            return true;
        }
        self.load.entry(now.ms() / 100).or_default().snapshot_reads += 1;
        let fetched = Event::Fetched {
            isolate,
            snapshot: Snapshot::new(&self.sale, self.estimate.crowd().to_vec()).into(),
            asked_at: now,
        };
        self.plan(now.ms() + ROUND_TRIP_MS, fetched);
        false
    }

    fn ask(&mut self, buyer: u32, now: Timestamp) {
        let isolate = self.random.usize(..ISOLATES);
        let ms = now.ms();
        if !self.refresh(isolate, now) {
            return self.plan(ms + ROUND_TRIP_MS, Event::Ask { buyer });
        }
        let Isolate { slot, arrivals } = &mut self.isolates[isolate];
        let ask = Ask {
            buyer: &buyer.to_string().parse().unwrap(),
            groups: &[],
            purpose: links::Purpose::Buy,
            request: self.request.clone(),
            now,
            random: [0; 10],
        };
        let age = Age {
            at_edge_ms: slot.silence_ms(now),
            at_origin_ms: 0,
        };
        match links::issue(ask, &slot.value().unwrap(), age, arrivals, &self.keys)
            .map_err(|problem| problem.code)
        {
            Err(Code::SoldOut) => {}
            _ if buyer >= SHOPPERS => self.plan(ms + 500, Event::Ask { buyer }),
            Ok(_) => self.plan_within(ms + 50, ms + 300, Event::Purchase { isolate }),
            Err(_) => self.plan_within(ms + 1_000, ms + 2_000, Event::Ask { buyer }),
        }
    }

    fn happen(&mut self, event: Event, now: Timestamp) {
        let ms = now.ms();
        let goes_on = self
            .sold_out_at
            .is_none_or(|sold_out_at| ms < sold_out_at + 3_000);
        match event {
            Event::Ask { buyer } => self.ask(buyer, now),
            Event::Purchase { isolate } => {
                self.arrivals += 1;
                self.load.entry(ms / 100).or_default().purchases += 1;
                let item = &mut self.sale.items[0];
                if item.held == UNITS {
                    return self.plan(ms + ROUND_TRIP_MS, Event::SoldOutHeard { isolate });
                }
                item.held += 1;
                item.recount();
                self.sold_out_at = (item.held == UNITS).then_some(ms);
            }
            Event::SoldOutHeard { isolate } => self.isolates[isolate].slot.hasten_refresh(),
            Event::Poll { isolate } if goes_on => {
                self.refresh(isolate, now);
                self.plan_within(ms + 1, ms + 100, Event::Poll { isolate });
            }
            Event::Fetched {
                isolate,
                snapshot,
                asked_at,
            } => {
                self.caches[isolate % DATA_CENTRES] = Some(Cached {
                    snapshot: snapshot.clone(),
                    asked_at,
                });
                self.isolates[isolate]
                    .slot
                    .fill(snapshot, asked_at, self.random.u8(..));
            }
            Event::Steer if goes_on => {
                let arrivals = std::mem::take(&mut self.arrivals);
                self.estimate.end_slot(&self.sale, now, |_| arrivals);
                self.plan(ms + SLOT_MS, Event::Steer);
            }
            Event::Poll { .. } | Event::Steer => {}
        }
    }

    fn play(scenario: Scenario, seed: u64) -> Summary {
        let mut this = Self::new(scenario, seed);
        this.plan_within(START_MS - 5_000, START_MS - 4_000, Event::Steer);
        for isolate in 0..ISOLATES {
            this.plan_within(START_MS - 5_000, START_MS - 4_000, Event::Poll { isolate });
        }
        for buyer in 0..SHOPPERS + scenario.hoarders {
            this.plan_within(START_MS, START_MS + RUSH_MS, Event::Ask { buyer });
        }
        while let Some((ms, events)) = this.agenda.pop_first()
            && ms < START_MS + GIVE_UP_MS
        {
            for event in events {
                this.happen(event, Timestamp::from_ms(ms));
            }
        }

        let purchases: u32 = this.load.values().map(|load| load.purchases).sum();
        Summary {
            scenario,
            share_at_origin: f64::from(purchases) / f64::from(SHOPPERS),
            peak_purchases_a_second: this.peak_a_second(|load| load.purchases),
            peak_snapshots_a_second: this.peak_a_second(|load| load.snapshot_reads),
            seconds_to_sell_out: this
                .sold_out_at
                .map_or(f64::INFINITY, |ms| (ms - START_MS) as f64 / 1e3),
            units_left: UNITS - this.sale.items[0].held,
        }
    }

    /// The most that `count` adds up to in any ten tenths in a row.
    fn peak_a_second(&self, count: fn(&OriginLoad) -> u32) -> u32 {
        let in_second = |&from: &i64| {
            self.load
                .range(from..from + 10)
                .map(|(_, load)| count(load))
                .sum()
        };
        self.load.keys().map(in_second).max().unwrap_or(0)
    }
}

pub fn run(report: &mut Report) {
    for (expected_buyers, hoarders) in [
        (Some(SHOPPERS), 0),
        (Some(SHOPPERS / 3), 0),
        (Some(SHOPPERS * 3), 0),
        (None, 0),
        (Some(SHOPPERS), 200),
        (None, 200),
    ] {
        let scenario = Scenario {
            expected_buyers,
            hoarders,
        };
        let name = serde_json::to_string(&scenario).unwrap();
        xtask::step(&format!("Simulating {name}"));
        let worst = |a: Summary, b: Summary| Summary {
            scenario,
            share_at_origin: a.share_at_origin.max(b.share_at_origin),
            peak_purchases_a_second: a.peak_purchases_a_second.max(b.peak_purchases_a_second),
            peak_snapshots_a_second: a.peak_snapshots_a_second.max(b.peak_snapshots_a_second),
            seconds_to_sell_out: a.seconds_to_sell_out.max(b.seconds_to_sell_out),
            units_left: a.units_left.max(b.units_left),
        };
        report.simulation.extend(
            (1..=SEEDS)
                .map(|seed| Simulation::play(scenario, seed))
                .reduce(worst),
        );
    }
}

pub fn markdown(summaries: &[Summary]) -> String {
    if summaries.is_empty() {
        return String::new();
    }
    let head = "\n| `expected_buyers` | Hoarders | Reach the origin | Peak purchases/s \
                | Peak snapshot reads/s | Sold out after | Units left |\n\
                |--:|--:|--:|--:|--:|--:|--:|\n";
    let row = |summary: &Summary| {
        let Summary {
            scenario,
            peak_purchases_a_second: purchases,
            peak_snapshots_a_second: snapshots,
            units_left,
            ..
        } = summary;
        let expected = scenario
            .expected_buyers
            .map_or("not set".into(), |buyers| buyers.to_string());
        let share = summary.share_at_origin * 100.0;
        let seconds = summary.seconds_to_sell_out;
        format!(
            "| {expected} | {} | {share:.2}% | {purchases} | {snapshots} \
             | {seconds:.1} s | {units_left} |\n",
            scenario.hoarders
        )
    };
    let rows: String = summaries.iter().map(row).collect();
    format!("{head}{rows}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_a_guess_three_times_too_low_and_hoarders_few_reach_the_origin_and_every_unit_sells() {
        let summary = Simulation::play(
            Scenario {
                expected_buyers: Some(SHOPPERS / 3),
                hoarders: 200,
            },
            1,
        );
        assert!(
            summary.share_at_origin < 0.02 && summary.units_left == 0,
            "{}",
            markdown(&[summary])
        );
        assert!(
            (summary.peak_snapshots_a_second as usize) < ISOLATES / 2,
            "the caches did not collapse the reads"
        );
    }
}
