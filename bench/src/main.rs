//! The benchmark. Everything runs side by side, on one machine and the same stores, and is reported
//! as ratios. `./dev bench` runs it, and `docs/performance.md` explains each figure.

mod baselines;
mod chart;
mod checks;
mod contender;
mod draw;
mod edge;
mod hangs;
mod idle;
mod lineup;
mod load;
mod operations;
mod orders;
mod parts;
mod payments;
mod regular;
mod report;
mod requests;
mod scale;
mod shop;
mod simulation;
mod stand;
mod timing;
mod usage;
mod whole_life;

use std::path::PathBuf;

use clap::Parser;

use lineup::Lineup;
use parts::Part;
use report::Report;
use stand::Stand;

/// The origin's allocator, so that no baseline is slower for want of it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
    /// How many orders the part `stored` stores
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(i64::from(scale::FEWEST_STORED)..=10_000_000))]
    stored: u32,
    /// Compare with this other `doorbuster` binary, in turns, in place of the baselines
    #[arg(long, value_name = "BINARY")]
    against: Option<PathBuf>,
    /// Leave out the origin's baselines, to profile it
    #[arg(long, conflicts_with = "against")]
    alone: bool,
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

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    rlimit::increase_nofile_limit(16_384)?;
    if let Some(kind) = options.serve_baseline {
        return baselines::serve(kind).await;
    }
    let lineup = match options.against {
        Some(_) => Lineup::OtherBinary,
        None if options.alone => Lineup::Alone,
        None => Lineup::Rivals,
    };
    let parts = parts::choose(&options.only, lineup)?;
    let mut stand = Stand::start(&options.folder, options.rounds, options.seconds).await;
    if let Some(other) = &options.against {
        stand.copy_other_binary(other);
    }
    let mut report = Report::default();
    measure_selling(&mut stand, &mut report, &parts, lineup, options.stored).await;
    measure_the_rest(&mut stand, &mut report, &parts).await;
    report.write(&xtask::root().join(".dev"))
}

/// The parts whose origins count toward `origin_peak_mb`.
async fn measure_selling(
    stand: &mut Stand,
    report: &mut Report,
    parts: &[Part],
    lineup: Lineup,
    stored: u32,
) {
    let has = |part| parts.contains(&part);
    if has(Part::HotItem) {
        orders::on_one_hot_item(stand, report, lineup).await;
    }
    if has(Part::Refusals) {
        orders::refusals(stand, report, lineup).await;
    }
    if has(Part::Lone) {
        orders::lone_buyer(stand, report, lineup).await;
    }
    if has(Part::Payments) || has(Part::Mixed) {
        let phases = payments::Phases {
            mixed: has(Part::Mixed),
            payments_alone: has(Part::Payments),
        };
        payments::run(stand, report, lineup, phases).await;
    }
    if has(Part::WholeLife) {
        whole_life::run(stand, report, lineup).await;
    }
    if has(Part::Hangs) {
        hangs::run(stand, report, lineup).await;
    }
    if has(Part::Idle) {
        idle::run(stand, report, lineup).await;
    }
    if has(Part::Regular) {
        regular::run(stand, report, lineup).await;
    }
    if has(Part::Stored) || has(Part::ManySales) {
        let sizes = scale::Sizes {
            stored: has(Part::Stored).then_some(stored),
            many_sales: has(Part::ManySales),
        };
        scale::run(stand, report, lineup, sizes).await;
    }
    if stand.origin_peak_mb > 0.0 {
        report.figure("origin_peak_mb", stand.origin_peak_mb);
    }
}

async fn measure_the_rest(stand: &mut Stand, report: &mut Report, parts: &[Part]) {
    let has = |part| parts.contains(&part);
    if has(Part::Draw) {
        draw::run(stand, report).await;
    }
    if has(Part::Edge) {
        edge::links_and_share(stand, report).await;
    }
    if has(Part::Memory) {
        edge::memory(stand, report).await;
    }
    if has(Part::Operations) {
        operations::run(stand, report).await;
    }
    if has(Part::Simulation) {
        simulation::run(report);
    }
    if has(Part::Room) {
        let results = simulation::room::run();
        report.figure("room_targets_missed", results.missed_targets() as f64);
        report.room = Some(results);
    }
}
