//! The payment drill: shoppers pay at the Stripe stand-in while its reports and answers go wrong,
//! and origins are killed between the steps of a payment. Then its books must agree with the
//! ledger.
//!
//! `run` plays one seed, with `shoppers`, `staff` and `faults`. Every call and report passes a
//! `checkpoint`, which kills at the run's `points`. `checker` judges the `evidence` that is left.

mod checker;
mod checkpoint;
mod control;
mod evidence;
mod faults;
mod findings;
mod journal;
mod origins;
mod points;
mod relay;
mod report;
mod rig;
mod run;
mod shoppers;
mod staff;
mod steps;
mod visit;

use std::panic::AssertUnwindSafe;
use std::sync::Mutex;

use futures_util::FutureExt;
use tokio::runtime::Runtime;

use crate::Options;
use report::Report;
use rig::Rig;

/// A run mostly waits for holds and leases, so this many systems work side by side.
const LANES: u64 = 3;
/// A drill of this many runs fails unless it has killed at every point, and has every tally.
const RUNS_FOR_EVERYTHING: u64 = 50;

/// Gives how many of its parts passed, and how many there are.
pub fn drill(options: &Options, runtime: &Runtime) -> (usize, usize) {
    let seeds = Mutex::new(options.seed..options.seed + options.runs);
    let next_seed = &|| seeds.lock().unwrap().next();
    let lanes = if options.one_at_a_time { 1 } else { LANES };
    let reports: Vec<Report> = std::thread::scope(|scope| {
        let start =
            |lane| scope.spawn(move || runtime.block_on(run_lane(lane, options, next_seed)));
        let threads: Vec<_> = (0..lanes).map(start).collect();
        let finished = threads
            .into_iter()
            .map(|it| it.join().expect("a rig starts"));
        finished.flatten().collect()
    });

    let mut total = options.runs as usize;
    let mut passed = reports.iter().filter(|it| it.findings.is_clean()).count();
    if !reports.is_empty() {
        report::summarise(&reports);
    }
    if options.runs >= RUNS_FOR_EVERYTHING {
        total += 1;
        match report::untried(&reports).as_slice() {
            [] => passed += 1,
            missed => println!("FAILED: never tried: {}", missed.join(", ")),
        }
    }
    if options.control {
        total += 1;
        if runtime.block_on(control::run(&options.folder)) {
            passed += 1;
        }
    }
    (passed, total)
}

/// Gives no report for a run that could not go on. After any failure the next run has a new rig.
async fn run_lane(
    lane: u64,
    options: &Options,
    next_seed: impl Fn() -> Option<u64>,
) -> Vec<Report> {
    let folder = &options.folder;
    let mut reports = Vec::new();
    let mut sound_rig = None;
    while let Some(seed) = next_seed() {
        let rig = match sound_rig.take() {
            Some(rig) => rig,
            None => Rig::start(folder, &format!("lane-{lane}")).await,
        };
        let playing = AssertUnwindSafe(run::play(&rig, seed));
        let report = playing.catch_unwind().await.ok();
        match &report {
            Some(report) => println!("{report}"),
            None => println!("seed {seed}: FAILED, on the panic above"),
        }
        if report.as_ref().is_some_and(|it| it.findings.is_clean()) {
            sound_rig = Some(rig);
        } else {
            let logs = folder.join(format!("logs-seed-{seed}"));
            rig.give_up(&logs).await;
            println!("    The logs and the books are in {}", logs.display());
        }
        reports.extend(report);
    }
    reports
}
