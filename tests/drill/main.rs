//! The fault drill: a crowd buys, retries, pays and walks away while a seeded schedule breaks things.
//! Then a checker compares what every client was told with the ledger. `./dev drill` runs it.

mod checker;
mod control;
mod crowd;
mod faults;
mod journal;
mod queues;
mod rig;
mod run;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use futures_util::future::join_all;

use rig::{Rig, Topology};
use run::Report;

#[derive(Parser)]
#[command(name = "./dev drill", about = "Breaks a running sale at random, and checks that every promise held")]
struct Options {
    /// How many runs to make
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u64).range(0..=1_000))]
    runs: u64,
    /// The first run's seed. A seed fixes the run's Redis topology, its faults and its crowd's choices
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(..1 << 62))]
    seed: u64,
    /// Fail if selling takes longer than this many seconds to resume after a fault's end
    #[arg(long, default_value_t = 5)]
    recover_within: u64,
    /// Also show that the checker can fail, on a copy of the origin with the ledger's second check taken out
    #[arg(long)]
    control: bool,
    #[arg(long, env = "DOORBUSTER_SCRATCH_FOLDER", hide = true)]
    folder: PathBuf,
}

/// Each topology has a system of its own, so the three run side by side.
async fn run_on(topology: Topology, options: &Options) -> Vec<Report> {
    let seeds: Vec<u64> =
        (options.seed..options.seed + options.runs).filter(|&seed| Topology::of(seed) == topology).collect();
    let mut reports = Vec::new();
    if !seeds.is_empty() {
        let rig =
            Rig::start(&options.folder.join(topology.name()), &options.folder.join("bin/doorbuster"), topology).await;
        for seed in seeds {
            let report = run::run(&rig, seed).await;
            println!("{report}");
            reports.push(report);
        }
        rig.keep_logs(&options.folder);
    }
    reports
}

#[tokio::main]
async fn main() -> ExitCode {
    let options = Options::parse();
    let reports: Vec<Report> =
        join_all(Topology::ALL.map(|topology| run_on(topology, &options))).await.into_iter().flatten().collect();
    let limit = Duration::from_secs(options.recover_within);
    let mut failed =
        reports.iter().filter(|report| !report.findings.is_clean() || report.slowest_recovery() > limit).count();
    let mut total = reports.len();
    if total > 0 {
        run::summarise(&reports);
    }
    if options.control {
        total += 1;
        failed += usize::from(!control::run(&options.folder).await);
    }
    println!("drill: {} passed, {failed} failed", total - failed);
    if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
