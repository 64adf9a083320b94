//! The fault drill: a crowd buys, retries, pays and walks away while a seeded schedule breaks
//! things. Then a checker compares what every client was told with the ledger. `./dev drill` runs
//! it, and `docs/drill.md` describes it.

mod checker;
mod checks;
mod control;
mod crowd;
mod faults;
mod findings;
mod journal;
mod payments;
mod queues;
mod report;
mod rig;
mod room;
mod run;
mod sabotage;
mod sale;
mod surge;
mod timeline;
mod watch;

use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::Parser;
use futures_util::FutureExt;
use tokio::runtime::Runtime;

use report::Report;
use rig::{Rig, Topology};
use run::{Limits, Run};

#[derive(Parser)]
#[command(
    name = "./dev drill",
    about = "Breaks a running sale at random, and checks that every promise held"
)]
struct Options {
    /// Break payments at the Stripe stand-in instead, and compare its books with the ledger
    #[arg(long, conflicts_with_all = ["recover_within", "on_offer_within", "rooms"])]
    payments: bool,
    /// How many runs to make
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u64).range(0..=1_000))]
    runs: u64,
    /// The first run's seed. A seed fixes the run's Redis topology, its faults and its crowd's size
    /// and choices
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(..1 << 62))]
    seed: u64,
    /// Fail if an origin that can reach a writable MySQL takes more seconds than this to sell, take
    /// payments or pause
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=120))]
    recover_within: u64,
    /// Fail if new buyers take more seconds than this to get the free units, once the crowd has
    /// gone
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=120))]
    on_offer_within: u64,
    /// Make one run after the other, and not several side by side. It takes longer, and less of
    /// the CPU
    #[arg(long)]
    one_at_a_time: bool,
    /// Give every run a waiting room, and not every fourth
    #[arg(long)]
    rooms: bool,
    /// Also show that the drill can fail: by sabotage for each kind of finding, and, without
    /// --payments, on an origin that trusts its gate
    #[arg(long)]
    control: bool,
    #[arg(long, env = "DOORBUSTER_SCRATCH_FOLDER", hide = true)]
    folder: PathBuf,
}

impl Options {
    fn limits(&self) -> Limits {
        Limits {
            recover_within: Duration::from_secs(self.recover_within),
            on_offer_within: Duration::from_secs(self.on_offer_within),
        }
    }

    /// By default no run has both a waiting room and a large crowd.
    fn has_room(&self, seed: u64) -> bool {
        self.rooms || seed % 4 == 1
    }
}

async fn run_seed(rig: &Rig, seed: u64, options: &Options) -> Report {
    let began = Instant::now();
    // Every fourth, which comes to each topology in turn.
    let surge = (seed % 4 == 2).then_some(surge::BUYERS);
    let has_room = options.has_room(seed);
    let run = Run::open(rig, seed, options.limits(), surge, has_room).await;
    let faults = faults::schedule(seed, has_room);
    let recoveries = run.under_load(run.strike(&faults)).await;
    let findings = run.check().await;
    run.clear_up().await;
    Report {
        seed,
        took: began.elapsed(),
        recoveries,
        findings,
    }
}

/// Gives no report for a run that could not go on. After any failure the next run has a new rig.
async fn run_on(topology: Topology, options: &Options) -> Vec<Report> {
    let Options {
        folder,
        seed: first,
        runs,
        ..
    } = options;
    let mut reports = Vec::new();
    let mut sound_rig = None;
    for seed in (*first..first + runs).filter(|&seed| Topology::of(seed) == topology) {
        let rig = match sound_rig.take() {
            Some(rig) => rig,
            None => {
                Rig::start(
                    &folder.join(topology.name()),
                    &folder.join("bin/doorbuster"),
                    topology,
                )
                .await
            }
        };
        let report = AssertUnwindSafe(run_seed(&rig, seed, options))
            .catch_unwind()
            .await
            .ok();
        match &report {
            Some(report) => println!("{report}"),
            None => println!(
                "seed {seed}, {}: FAILED, on the panic above. Faults: {:?}",
                topology.name(),
                faults::schedule(seed, options.has_room(seed))
            ),
        }
        if report
            .as_ref()
            .is_some_and(|report| report.findings.is_clean())
        {
            sound_rig = Some(rig);
        } else {
            let logs = folder.join(format!("logs-seed-{seed}"));
            rig.keep_logs(&logs);
            println!("    The logs are in {}", logs.display());
        }
        reports.extend(report);
    }
    if let Some(rig) = sound_rig {
        rig.keep_logs(&folder.join(format!("logs-{}", topology.name())));
    }
    reports
}

fn main() -> anyhow::Result<ExitCode> {
    let options = &Options::parse();
    rlimit::increase_nofile_limit(16_384)?;
    let runtime = &Runtime::new()?;
    let (passed, total) = if options.payments {
        payments::drill(options, runtime)
    } else {
        drill(options, runtime)
    };
    println!("drill: {passed} passed, {} failed", total - passed);
    Ok(if passed == total {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Gives how many of its parts passed, and how many there are.
fn drill(options: &Options, runtime: &Runtime) -> (usize, usize) {
    // Each topology has a system and a thread of its own, so that one's checker holds up no other's
    // probes.
    let mut reports = Vec::new();
    for topologies in Topology::ALL.chunks(if options.one_at_a_time {
        1
    } else {
        Topology::ALL.len()
    }) {
        std::thread::scope(|scope| {
            let start =
                |&topology| scope.spawn(move || runtime.block_on(run_on(topology, options)));
            let threads: Vec<_> = topologies.iter().map(start).collect();
            for thread in threads {
                reports.extend(thread.join().expect("a rig starts"));
            }
        });
    }
    let mut total = options.runs as usize;
    let mut passed = reports
        .iter()
        .filter(|report| report.findings.is_clean())
        .count();
    if !reports.is_empty() {
        report::summarise(&reports);
    }
    if options.control {
        total += 1;
        if runtime.block_on(control::run(&options.folder, options.limits())) {
            passed += 1;
        }
    }
    (passed, total)
}
