//! Builds a released commit from git, and runs the tool in `tests/release` with it.
//!
//! The commit is built by its own `./dev`, in a folder of the cache and with a target folder of its
//! own. Cargo cannot tell two versions of this workspace apart, so neither may ever write where the
//! other does.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use xtask::{cache, command, root, run, step, target};

use crate::suite;

/// The commit of the latest release.
pub const LATEST: &str = "f30bb37";
/// The first release builds its edge with two tools. It installs them only without their lock
/// files, which can fail, but it uses them if they are in the cache.
const FIRST: &str = "f30bb37";
const FIRST_RELEASES_TOOLS: [Tool; 2] = [
    Tool {
        package: "worker-build",
        version: "0.8.7",
        binary: "worker-build",
    },
    Tool {
        package: "wasm-bindgen-cli",
        version: "0.2.130",
        binary: "wasm-bindgen",
    },
];
/// A release's record is named by this much of its hash.
const SHORT_HASH_CHARS: usize = 7;

/// The folders of a target folder that the origin's and the edge's builds use.
const PROFILES: [&str; 3] = ["debug", "release", "wasm32-unknown-unknown/release"];

struct Tool {
    package: &'static str,
    version: &'static str,
    binary: &'static str,
}

/// Runs one of the tool's commands in `.dev/upgrade`, with both versions built.
pub fn run_tool(action: &str, revision: &str) -> Result<()> {
    let commit = resolve(revision)?;
    let built = build(&commit)?;
    let folder = root().join(".dev/upgrade");
    suite::in_scratch_folder(&folder, |_| {
        // A server is known as this checkout's by the path of its program.
        fs::create_dir_all(&folder)?;
        run(command("cp")
            .arg("-R")
            .arg(&built)
            .arg(folder.join("released")))?;
        suite::run_tool(
            "upgrade",
            &folder,
            false,
            &[action, &commit[..SHORT_HASH_CHARS]],
        )
    })
}

/// The commit's full hash.
fn resolve(revision: &str) -> Result<String> {
    let Some(is_shallow) = git(&["rev-parse", "--is-shallow-repository"])? else {
        bail!(
            "{} is not a git checkout, so there is no released commit to build",
            root().display()
        );
    };
    match git(&[
        "rev-parse",
        "--verify",
        "--quiet",
        "--end-of-options",
        &format!("{revision}^{{commit}}"),
    ])? {
        Some(commit) => Ok(commit),
        None if is_shallow == "true" => {
            bail!("this shallow clone lacks {revision}: run `git fetch --unshallow`")
        }
        None => bail!(
            "this repository has no commit {revision}: check the name, or run `git fetch --tags`"
        ),
    }
}

/// What git prints, or `None` if it fails.
fn git(arguments: &[&str]) -> Result<Option<String>> {
    let output = command("git")
        .args(arguments)
        .output()
        .context("cannot run git")?;
    Ok(output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
}

/// A folder in the cache with the commit's `doorbuster`, its edge bundle in `edge` and its sale
/// files in `sales`.
///
/// The folder appears only when it is whole. A build that fails or is interrupted is begun anew
/// next time.
fn build(commit: &str) -> Result<PathBuf> {
    let releases = cache()?.join("releases");
    fs::create_dir_all(&releases)?;
    let turn = fs::File::create(releases.join("lock"))?;
    turn.lock()?;
    let built = releases.join(commit);
    if built.exists() {
        return Ok(built);
    }

    let work = releases.join("building");
    let source = work.join("source");
    let own_target = work.join("target");
    if work.exists() {
        fs::remove_dir_all(&work)?;
    }
    fs::create_dir_all(&source)?;
    let archive = work.join("source.tar");
    run(command("git")
        .args(["archive", "--output"])
        .arg(&archive)
        .arg(commit))?;
    run(command("tar")
        .arg("-xf")
        .arg(&archive)
        .arg("-C")
        .arg(&source))?;
    ensure!(
        source.join("dev").exists(),
        "{commit} has no ./dev to build it with"
    );

    if commit.starts_with(FIRST) {
        for tool in FIRST_RELEASES_TOOLS {
            install(&tool)?;
        }
    }
    step(&format!("Building {commit} (once, a few minutes)"));
    copy_dependencies(&own_target)?;
    let dev = |arguments: &str| {
        let mut dev = command(source.join("dev"));
        run(dev
            .args(arguments.split(' '))
            .env("CARGO_TARGET_DIR", &own_target)
            .env("CARGO_INCREMENTAL", "0"))
    };
    dev("exec cargo build --locked --workspace --bin doorbuster")?;
    dev("build-edge")?;

    let partial = work.join("built");
    fs::create_dir(&partial)?;
    fs::copy(
        own_target.join("debug/doorbuster"),
        partial.join("doorbuster"),
    )?;
    fs::rename(source.join("edge/build"), partial.join("edge"))?;
    fs::rename(source.join("examples/sales"), partial.join("sales"))?;
    fs::rename(partial, &built)?;
    fs::remove_dir_all(work)?;
    Ok(built)
}

/// Puts the tool where the first release looks for it.
fn install(tool: &Tool) -> Result<()> {
    let folder = cache()?.join(format!("{}-{}", tool.package, tool.version));
    if folder.join("bin").join(tool.binary).exists() {
        return Ok(());
    }
    let installing = || {
        let mut cargo = command("cargo");
        cargo.args(["install", tool.package, "--version", tool.version]);
        cargo.args(["--bin", tool.binary, "--debug", "--root"]);
        cargo.arg(&folder);
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo.env_remove("CARGO_TARGET_DIR");
        cargo
    };
    // Today's newest dependencies may need a newer Rust than the pinned one, so the tool's own
    // lock file comes first. But a registry's mirror may lack a version that it names.
    step(&format!("Building {} (once, a few minutes)", tool.package));
    let locked = installing().arg("--locked").status()?;
    if locked.success() {
        return Ok(());
    }
    ensure!(locked.code().is_some(), "interrupted");
    step(&format!("Building {} without its lock file", tool.package));
    run(&mut installing())
}

/// Copies what this checkout has compiled, so that only the commit's own crates have to be.
fn copy_dependencies(own_target: &Path) -> Result<()> {
    for profile in PROFILES {
        let from = target().join(profile);
        let to = own_target.join(profile);
        if !from.join(".fingerprint").exists() {
            continue;
        }
        fs::create_dir_all(&to)?;
        let parts = [".fingerprint", "build", "deps"].map(|part| from.join(part));
        // Cargo goes by modification times, which `-p` keeps.
        run(command("cp").arg("-Rp").args(parts).arg(&to))?;
        // Without its fingerprint a crate is compiled again, whatever the times say.
        for entry in fs::read_dir(to.join(".fingerprint"))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with("doorbuster") || name.starts_with("xtask") {
                fs::remove_dir_all(entry.path())?;
            }
        }
    }
    Ok(())
}
