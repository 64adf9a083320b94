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
use doorbuster_shared::problem::Code;
use doorbuster_shared::{
    link::LinkRequest, sale::Sale, secret::Keyring, snapshot::Snapshot, timestamp::Timestamp,
};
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

struct Simulation {
    random: fastrand::Rng,
    agenda: BTreeMap<i64, Vec<Event>>,
    keys: Keyring,
    request: LinkRequest,
    isolates: Vec<(Slot<Rc<Snapshot>>, Arrivals)>,
    caches: Vec<Option<(Rc<Snapshot>, Timestamp)>>,
    sale: Sale,
    estimate: Estimate,
    arrivals: u32,
    /// Purchases and snapshot reads at the origin, by tenth of a second.
    load: BTreeMap<i64, [u32; 2]>,
    sold_out_at: Option<i64>,
}

impl Simulation {
    fn new(scenario: Scenario, seed: u64) -> Self {
        let at = Timestamp::from_ms;
        let sale = harness::sale(
            UNITS,
            json!({"id": "s", "starts_at": at(START_MS), "ends_at": at(2 * START_MS), "expected_buyers": scenario.expected_buyers}),
        );
        let (id, terms, items) =
            serde_json::from_value::<doorbuster_shared::sale_input::NewSale>(sale)
                .unwrap()
                .into_parts(2)
                .unwrap();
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
        let slot = &mut self.isolates[isolate].0;
        match slot.next(now) {
            Next::Serve => true,
            Next::Wait => false,
            Next::Refresh => match self.caches[isolate % DATA_CENTRES]
                .clone()
                .filter(|(_, asked_at)| slot.would_take(*asked_at, now))
            {
                Some((snapshot, asked_at)) => {
                    slot.fill(snapshot, asked_at, self.random.u8(..));
                    true
                }
                None => {
                    self.load.entry(now.ms() / 100).or_default()[1] += 1;
                    let snapshot = Snapshot::new(&self.sale, self.estimate.crowd().to_vec()).into();
                    self.plan(
                        now.ms() + ROUND_TRIP_MS,
                        Event::Fetched {
                            isolate,
                            snapshot,
                            asked_at: now,
                        },
                    );
                    false
                }
            },
        }
    }

    fn ask(&mut self, buyer: u32, now: Timestamp) {
        let isolate = self.random.usize(..ISOLATES);
        let ms = now.ms();
        if !self.refresh(isolate, now) {
            return self.plan(ms + ROUND_TRIP_MS, Event::Ask { buyer });
        }
        let (slot, arrivals) = &mut self.isolates[isolate];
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
                self.load.entry(ms / 100).or_default()[0] += 1;
                let item = &mut self.sale.items[0];
                if item.held == UNITS {
                    return self.plan(ms + ROUND_TRIP_MS, Event::SoldOutHeard { isolate });
                }
                item.held += 1;
                item.recount();
                self.sold_out_at = (item.held == UNITS).then_some(ms);
            }
            Event::SoldOutHeard { isolate } => self.isolates[isolate].0.hasten_refresh(),
            Event::Poll { isolate } if goes_on => {
                self.refresh(isolate, now);
                self.plan_within(ms + 1, ms + 100, Event::Poll { isolate });
            }
            Event::Fetched {
                isolate,
                snapshot,
                asked_at,
            } => {
                self.caches[isolate % DATA_CENTRES] = Some((snapshot.clone(), asked_at));
                self.isolates[isolate]
                    .0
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
        (0..ISOLATES).for_each(|isolate| {
            this.plan_within(START_MS - 5_000, START_MS - 4_000, Event::Poll { isolate })
        });
        (0..SHOPPERS + scenario.hoarders)
            .for_each(|buyer| this.plan_within(START_MS, START_MS + RUSH_MS, Event::Ask { buyer }));
        while let Some((ms, events)) = this
            .agenda
            .pop_first()
            .filter(|(ms, _)| *ms < START_MS + GIVE_UP_MS)
        {
            events
                .into_iter()
                .for_each(|event| this.happen(event, Timestamp::from_ms(ms)));
        }
        let in_second = |from: i64, kind: usize| {
            this.load
                .range(from..from + 10)
                .map(|(_, counts)| counts[kind])
                .sum::<u32>()
        };
        let [peak_purchases_a_second, peak_snapshots_a_second] = [0, 1].map(|kind| {
            this.load
                .keys()
                .map(|&from| in_second(from, kind))
                .max()
                .unwrap_or(0)
        });
        Summary {
            scenario,
            share_at_origin: f64::from(this.load.values().map(|counts| counts[0]).sum::<u32>())
                / f64::from(SHOPPERS),
            peak_purchases_a_second,
            peak_snapshots_a_second,
            seconds_to_sell_out: this
                .sold_out_at
                .map_or(f64::INFINITY, |ms| (ms - START_MS) as f64 / 1e3),
            units_left: UNITS - this.sale.items[0].held,
        }
    }
}

pub fn run(report: &mut Report) {
    let guesses =
        [Some(SHOPPERS), Some(SHOPPERS / 3), Some(SHOPPERS * 3), None].map(|expected_buyers| {
            Scenario {
                expected_buyers,
                hoarders: 0,
            }
        });
    for scenario in guesses.into_iter().chain([
        Scenario {
            hoarders: 200,
            ..guesses[0]
        },
        Scenario {
            hoarders: 200,
            ..guesses[3]
        },
    ]) {
        xtask::step(&format!(
            "Simulating {}",
            serde_json::to_string(&scenario).unwrap()
        ));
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
    let head = "\n| `expected_buyers` | Hoarders | Reach the origin | Peak purchases/s | Peak snapshot reads/s | Sold out after | Units left |\n\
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
            "| {expected} | {} | {share:.2}% | {purchases} | {snapshots} | {seconds:.1} s | {units_left} |\n",
            scenario.hoarders
        )
    };
    summaries
        .first()
        .map(|_| head.to_owned() + &summaries.iter().map(row).collect::<String>())
        .unwrap_or_default()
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
