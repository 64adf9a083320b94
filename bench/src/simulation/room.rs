//! The waiting room, in simulated time.
//!
//! The deciding code is the product's own: the edge's `Visit`, `Crowd`, `links::issue` and `Slot`,
//! the census, and the origin's `steer`, `Room::reopen` and `Estimate`. The shoppers and their
//! pages, the network, the data centres' caches, and the ledger's stock and waitlist are modelled.

mod buying;
mod edge;
mod figures;
mod forecasts;
mod oracle;
mod origin;
mod play;
mod scenario;
mod shopper;
mod tables;
mod waiting;

use std::thread;

use serde::Serialize;

use figures::Figures;
use play::Play;
use scenario::{NO_SHOWS, ROOM, Scenario};

/// Each play of the whole crowd takes half a minute and half a gigabyte.
const FULL_SEEDS: u64 = 3;
const TENTH_SEEDS: u64 = 6;
const SMALL_SEEDS: u64 = 20;
const MOST_THREADS: usize = 4;
const ADMIT_PER_MINUTE: u32 = 300;

#[derive(Serialize)]
pub struct Results {
    /// At each level of no-shows.
    full: Vec<Trial>,
    /// The room beside its alternatives, each at each level.
    compared: Vec<Trial>,
    small: Vec<Trial>,
    others: Vec<Trial>,
}

/// A scenario, with its figures for each seed from 1.
#[derive(Serialize)]
struct Trial {
    scenario: Scenario,
    seeds: Vec<Figures>,
}

pub fn run() -> Results {
    let levels = |scenario| {
        NO_SHOWS.map(|no_shows| Scenario {
            no_shows,
            ..scenario
        })
    };
    let tenth = ROOM.at_a_tenth();
    let alternatives = [
        tenth,
        tenth.first_come(),
        tenth.with_any_size(),
        tenth.without_waitlist(),
    ];
    let small = [150, 900].map(|shoppers| ROOM.with_small_crowd(shoppers));
    let others = [
        tenth.with_late_crowd("All come from the start on", 0),
        tenth.with_late_crowd("All come from 5 s after the start", 5_000),
        tenth.paced(ADMIT_PER_MINUTE),
    ];
    Results {
        full: try_all(&levels(ROOM), FULL_SEEDS),
        compared: try_all(alternatives.map(levels).as_flattened(), TENTH_SEEDS),
        small: try_all(&small, SMALL_SEEDS),
        others: try_all(&others, 1),
    }
}

/// A play depends on nothing but its scenario and its seed, so the cores can share them.
fn try_all(scenarios: &[Scenario], seeds: u64) -> Vec<Trial> {
    let plays: Vec<_> = (scenarios.iter())
        .flat_map(|&scenario| (1..=seeds).map(move |seed| (scenario, seed)))
        .collect();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut figures = Vec::new();
    for batch in plays.chunks(cores.min(MOST_THREADS)) {
        thread::scope(|scope| {
            let start = |&(scenario, seed)| scope.spawn(move || measure(scenario, seed));
            let threads: Vec<_> = batch.iter().map(start).collect();
            figures.extend(threads.into_iter().map(|thread| thread.join().unwrap()));
        });
    }
    let trial = |(&scenario, seeds): (_, &[Figures])| Trial {
        scenario,
        seeds: seeds.to_vec(),
    };
    let of_each = figures.chunks(seeds as usize);
    scenarios.iter().zip(of_each).map(trial).collect()
}

fn measure(scenario: Scenario, seed: u64) -> Figures {
    let Scenario { name, shoppers, .. } = scenario;
    let no_shows = scenario.no_shows * 100.0;
    xtask::step(&format!(
        "Simulating: {name}, {shoppers} shoppers, {no_shows}% no-shows, seed {seed}"
    ));
    Figures::of(&Play::to_the_end(scenario, seed))
}

#[cfg(test)]
mod tests;
