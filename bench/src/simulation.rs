//! Admission across many isolates, in simulated time.
//!
//! The deciding code is the product's own: the edge's `count_reader`, `links::issue` and `Slot`,
//! the reports that it sends, its `Askers`, and the origin's `Estimate`. The shoppers and their
//! pages, the network, the data centres' caches and the stock are modelled. [`room`] does the same
//! for the waiting room.

mod agenda;
mod copies;
mod interest;
mod page;
pub mod room;
mod sale;
mod scenario;
mod tally;

use serde::Serialize;

use crate::report::Report;
use interest::Errors;
use scenario::Scenario;

const SEEDS: u64 = 3;

#[derive(Clone, Copy, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    scenario: Scenario,
    /// The worst of the seeds, figure by figure.
    #[serde(flatten)]
    figures: Figures,
}

/// Shares are of the shoppers.
#[derive(Clone, Copy, Debug, Serialize)]
struct Figures {
    share_at_origin: f64,
    /// Those who heard `busy`.
    share_thinned: f64,
    peak_purchases_a_second: u32,
    peak_snapshots_a_second: u32,
    seconds_to_sell_out: f64,
    units_left: u32,
    #[serde(flatten)]
    estimates: Errors,
}

impl Figures {
    fn worst(a: Self, b: Self) -> Self {
        Self {
            share_at_origin: a.share_at_origin.max(b.share_at_origin),
            share_thinned: a.share_thinned.max(b.share_thinned),
            peak_purchases_a_second: a.peak_purchases_a_second.max(b.peak_purchases_a_second),
            peak_snapshots_a_second: a.peak_snapshots_a_second.max(b.peak_snapshots_a_second),
            seconds_to_sell_out: a.seconds_to_sell_out.max(b.seconds_to_sell_out),
            units_left: a.units_left.max(b.units_left),
            estimates: Errors::worst(a.estimates, b.estimates),
        }
    }
}

pub fn run(report: &mut Report) {
    for scenario in scenario::all() {
        let name = scenario.name;
        let hint = hint(scenario);
        xtask::step(&format!("Simulating: {name}, expected_buyers {hint}"));
        let plays = (1..=SEEDS).map(|seed| sale::play(scenario, seed));
        let figures = plays.reduce(Figures::worst).unwrap();
        if scenario == scenario::UNSIZED {
            report.figures([("origin_share_unsized", figures.share_at_origin)]);
        }
        report.simulation.push(Summary { scenario, figures });
    }
}

fn hint(scenario: Scenario) -> String {
    let buyers = scenario.expected_buyers;
    buyers.map_or("not set".into(), |buyers| buyers.to_string())
}

pub fn markdown(summaries: &[Summary]) -> String {
    if summaries.is_empty() {
        return String::new();
    }
    let head = "\n| Crowd | `expected_buyers` | Reach the origin | Hear `busy` | Peak purchases/s \
                | Peak snapshot reads/s | Sold out after | Units left \
                | `missed_out` off by | Worst `wanted_by` off by |\n\
                |---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n";
    let row = |&Summary { scenario, figures }: &Summary| {
        let name = scenario.name;
        let hint = hint(scenario);
        let reach = figures.share_at_origin * 100.0;
        let thinned = figures.share_thinned * 100.0;
        let missed_out = figures.estimates.missed_out_error * 100.0;
        let wanted_by = figures.estimates.wanted_by_error * 100.0;
        let Figures {
            peak_purchases_a_second: purchases,
            peak_snapshots_a_second: snapshots,
            seconds_to_sell_out: seconds,
            units_left,
            ..
        } = figures;
        format!(
            "| {name} | {hint} | {reach:.2}% | {thinned:.0}% | {purchases} | {snapshots} \
             | {seconds:.1} s | {units_left} | {missed_out:.1}% | {wanted_by:.1}% |\n"
        )
    };
    let rows: String = summaries.iter().map(row).collect();
    format!("{head}{rows}")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The benchmark's crowd for each unit, at a twentieth of the size.
    const CROWD: Scenario = Scenario {
        shoppers: 50_000,
        units: 50,
        isolates: 400,
        data_centres: 20,
        ..scenario::UNSIZED
    };

    #[track_caller]
    fn assert_few_reach_the_origin_and_all_sells(scenario: Scenario) -> Figures {
        let figures = sale::play(scenario, 1);
        assert!(figures.share_at_origin < 0.01, "{figures:?}");
        assert!(figures.seconds_to_sell_out < 10.0, "{figures:?}");
        assert!(figures.estimates.missed_out_error < 0.02, "{figures:?}");
        assert!(figures.estimates.wanted_by_error < 0.1, "{figures:?}");
        figures
    }

    #[test]
    fn a_crowd_on_the_page_needs_no_hint() {
        let figures = assert_few_reach_the_origin_and_all_sells(Scenario {
            hoarders: 10,
            ..CROWD
        });
        assert!(
            (figures.peak_snapshots_a_second as usize) < CROWD.isolates / 2,
            "the caches did not collapse the reads: {figures:?}"
        );
    }

    #[test]
    fn a_hint_that_is_a_hundred_times_wrong_costs_little() {
        for buyers in [CROWD.shoppers / 100, CROWD.shoppers * 100] {
            assert_few_reach_the_origin_and_all_sells(Scenario {
                expected_buyers: Some(buyers),
                ..CROWD
            });
        }
    }

    #[test]
    fn the_publics_start_is_sized_by_each_of_several_origins() {
        assert_few_reach_the_origin_and_all_sells(Scenario {
            is_second_start: true,
            origins: 3,
            ..CROWD
        });
    }

    #[test]
    fn scripts_that_open_no_page_are_thinned_only_by_a_hint() {
        let scripts = Scenario {
            on_page: 0.0,
            ..CROWD
        };
        assert!(sale::play(scripts, 1).share_at_origin > 0.03);
        assert_few_reach_the_origin_and_all_sells(Scenario {
            expected_buyers: Some(CROWD.shoppers),
            ..scripts
        });
    }

    #[test]
    fn flooders_do_not_slow_a_small_crowd() {
        let scenario = Scenario {
            flooders: 2,
            ..scenario::SMALL
        };
        let figures = sale::play(scenario, 1);
        assert_eq!((figures.share_thinned, figures.units_left), (0.0, 0));
        assert_eq!(figures.estimates, Errors::default());
    }
}
