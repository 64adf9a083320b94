//! Keeps faith with what has been released.
//!
//! `./dev record-release` has a release write a [`fixture`] and show its [`surface`], into
//! `recorded/`. The tests in `guards` hold today's system to that record. `./dev upgrade-check`
//! runs the two versions side by side ([`upgrade`]).

mod clock;
mod fixture;
#[cfg(test)]
mod guards;
mod rig;
mod surface;
mod upgrade;

use std::fs;
use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use xtask::step;

use rig::Version;

#[derive(Parser)]
struct Options {
    action: Action,
    /// The released commit
    commit: String,
    /// Has today's origin in `bin`, and the release in `released`
    #[arg(long, env = "DOORBUSTER_SCRATCH_FOLDER")]
    folder: PathBuf,
}

#[derive(Clone, ValueEnum)]
enum Action {
    Check,
    Record,
}

/// Has a folder for each release.
fn records() -> PathBuf {
    xtask::root().join("tests/release/recorded")
}

/// Replaces the commit's record, unless a step fails.
async fn record(commit: &str, scratch: &Path, released: &Version) {
    let partial = scratch.join("record");
    fs::create_dir_all(partial.join("sales")).unwrap();
    for file in fs::read_dir(scratch.join("released/sales")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), partial.join("sales").join(file.file_name())).unwrap();
    }
    step("Recording the interfaces");
    surface::record(&scratch.join("surface"), released, &partial).await;
    step("Recording the data");
    fixture::record(&scratch.join("fixture"), released, &partial).await;

    let destination = records().join(commit);
    fs::create_dir_all(records()).unwrap();
    if destination.exists() {
        fs::remove_dir_all(&destination).unwrap();
    }
    fs::rename(partial, &destination).unwrap();
    println!("Recorded {commit} in {}", destination.display());
}

#[tokio::main]
async fn main() {
    let Options {
        action,
        commit,
        folder,
    } = Options::parse();
    let released = Version {
        origin: folder.join("released/doorbuster"),
        edge: folder.join("released/edge"),
    };
    match action {
        Action::Check => {
            let today = Version::today(&folder.join("bin/doorbuster"));
            upgrade::check(&folder.join("system"), &released, &today).await;
            println!("The upgrade from {commit}, and the way back, passed every check");
        }
        Action::Record => record(&commit, &folder, &released).await,
    }
}
