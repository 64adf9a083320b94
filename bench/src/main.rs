//! The benchmark. Everything runs side by side, on one machine and the same stores, and is reported
//! as ratios. `./dev bench` runs it, and `docs/performance.md` explains each figure.

mod baselines;
mod draw;
mod edge;
mod load;
mod operations;
mod orders;
mod report;
mod requests;
mod simulation;
mod stand;
mod usage;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use report::Report;
use stand::Stand;

#[derive(Parser)]
#[command(
    name = "./dev bench",
    about = "Measures Doorbuster beside the usual ways to run a flash sale"
)]
struct Options {
    /// Run only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// How many rounds to take, in turn
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=15))]
    rounds: u8,
    /// How long each contender is loaded in each round
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=20))]
    seconds: u8,
    /// Only compare orders a second with this other `doorbuster` binary's, in turns
    #[arg(long, value_name = "BINARY", conflicts_with = "only")]
    against: Option<PathBuf>,
    #[arg(
        long,
        env = "DOORBUSTER_SCRATCH_FOLDER",
        hide = true,
        default_value = "."
    )]
    folder: PathBuf,
    /// The benchmark starts itself with this, to serve a baseline from a process of its own.
    #[arg(long, hide = true)]
    serve_baseline: Option<baselines::Kind>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// Orders and refusals a second, and a lone buyer's latency, against the six baselines
    Orders,
    /// With 1,000,000 orders stored, and with 100 sales at once; and exporting those orders
    Scale,
    /// Entries a second, and deciding and verifying a draw of 1,000,000
    Draw,
    /// Links a second against a JavaScript Worker, and the share of a crowd that reaches the origin
    Edge,
    /// The edge's memory over 1,000,000 requests
    Memory,
    /// Overload, mass expiry, and how soon an outage or a freed unit shows
    Operations,
    /// Admission across 2,000 simulated isolates
    Simulation,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    rlimit::increase_nofile_limit(16_384)?;
    if let Some(kind) = options.serve_baseline {
        return baselines::serve(kind).await;
    }
    let mut stand = Stand::start(&options.folder, options.rounds, options.seconds).await;
    let mut report = Report::default();
    if let Some(other) = &options.against {
        orders::against_binary(&mut stand, &mut report, other).await;
        return report.write(&xtask::root().join(".dev"));
    }
    for part in Part::value_variants()
        .iter()
        .filter(|part| options.only.is_empty() || options.only.contains(part))
    {
        match part {
            Part::Orders => orders::against_baselines(&mut stand, &mut report).await,
            Part::Scale => orders::at_scale(&mut stand, &mut report).await,
            Part::Draw => draw::run(&mut stand, &mut report).await,
            Part::Edge => edge::links_and_share(&mut stand, &mut report).await,
            Part::Memory => edge::memory(&mut stand, &mut report).await,
            Part::Operations => operations::run(&mut stand, &mut report).await,
            Part::Simulation => simulation::run(&mut report),
        }
    }
    report.write(&xtask::root().join(".dev"))
}
