//! The commands of `./dev`.

mod imports;
mod layers;
mod lint;
mod own_stack;
mod released;
mod suite;
mod up;

use std::os::unix::process::CommandExt;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use xtask::stack::Part;
use xtask::{builds, step};

#[derive(Parser)]
#[command(
    name = "./dev",
    bin_name = "./dev",
    about = "Runs and tests Doorbuster on this machine"
)]
struct Cli {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Build and start everything on loopback, with demo sales. Data is kept in .dev/
    Up {
        /// Run an optimised origin, which takes longer to build
        #[arg(long)]
        release: bool,
    },
    /// Stop what `up` started
    Down,
    /// Start one server, and return once it is ready
    Start { name: Part },
    /// Stop one server
    Stop { name: Part },
    /// Run every test, on stores and ports of its own
    Test {
        /// Run only this suite
        #[arg(long)]
        only: Option<suite::Suite>,
        /// Run only the Rust tests, or with `--only browser` the files, whose names hold one of these
        filters: Vec<String>,
    },
    /// Break a running sale at random, and check that every promise held
    #[command(disable_help_flag = true)]
    Drill {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Measure Doorbuster beside the usual ways to run a flash sale
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Build a released commit, and try an upgrade from it to this checkout, and the way back
    UpgradeCheck {
        /// The version to upgrade from: a commit, a tag or a branch
        #[arg(long, default_value = released::LATEST)]
        commit: String,
    },
    /// Build a released commit, and record its data and its interfaces for the tests to guard
    RecordRelease {
        /// The release: a commit, a tag or a branch
        commit: String,
    },
    /// Check the direction of imports, formatting, lints and types
    Lint,
    /// Run the doorbuster command against what `up` started
    #[command(disable_help_flag = true)]
    Doorbuster {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Build the Worker into edge/build, and its pages into edge/public/static. wrangler runs this
    BuildEdge,
    /// Run a stack for a file of browser tests, until standard input closes
    #[command(hide = true)]
    OwnStack(own_stack::Options),
    /// Run a command with the pinned toolchain on PATH
    Exec {
        #[arg(required = true)]
        command: Vec<String>,
    },
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Up { release } => up::up(release),
        Task::Down => up::down(),
        Task::Start { name } => {
            let stack = up::stack()?;
            stack.check_ports(&[name])?;
            stack
                .server(name)?
                .start()
                .map(|()| step(&format!("{} is ready", name.name())))
        }
        Task::Stop { name } => up::stack()?.process(name).stop(),
        Task::Test { only, filters } => suite::run(only, &filters),
        Task::Drill { arguments } => run_tool("drill", false, &arguments),
        Task::Bench { arguments } => run_tool("bench", true, &arguments),
        Task::UpgradeCheck { commit } => released::run_tool("check", &commit),
        Task::RecordRelease { commit } => released::run_tool("record", &commit),
        Task::Lint => lint::run(),
        Task::Doorbuster { arguments } => {
            let stack = up::stack()?;
            let mut command = std::process::Command::new(stack.origin_binary());
            // `dev` has moved to the checkout, but the arguments' paths are the caller's.
            command.current_dir(std::env::var_os("OLDPWD").unwrap_or_else(|| ".".into()));
            Err(stack.env.apply(command.args(arguments)).exec().into())
        }
        Task::BuildEdge => builds::edge(),
        Task::OwnStack(options) => own_stack::run(&options),
        Task::Exec { command } => Err(xtask::command(&command[0])
            .args(&command[1..])
            .exec()
            .into()),
    }
}

fn run_tool(name: &str, is_release: bool, arguments: &[String]) -> Result<()> {
    let folder = xtask::root().join(".dev").join(name);
    suite::in_scratch_folder(&folder, |_| {
        suite::run_tool(name, &folder, is_release, arguments)
    })
}

fn main() -> ExitCode {
    match run(Cli::parse().task) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
