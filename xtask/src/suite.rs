//! `./dev test`: starts a stack in `.dev/test`, runs each suite against it, and stops it.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use signal_hook::consts::{SIGINT, SIGTERM};
use xtask::stack::{Part, Stack};
use xtask::{builds, command, ports, process, root, servers, step, tools};

/// The system tests mostly wait on timers, so more of them run at once than there are cores.
const TEST_THREADS: &str = "4";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// Unit, property, system and installation tests
    Rust,
    /// The pages and the example shop, in Chromium and Firefox
    Browser,
    /// A short fault drill, of sales and of payments
    Drill,
}

/// Runs `work` in an emptied folder, and stops every server under it afterwards, even after Ctrl-C.
pub fn in_scratch_folder(
    folder: &Path,
    work: impl FnOnce(&AtomicBool) -> Result<()>,
) -> Result<()> {
    fs::create_dir_all(root().join(".dev"))?;
    let lock = fs::File::create(folder.with_extension("lock"))?;
    ensure!(
        lock.try_lock().is_ok(),
        "another run is using {}",
        folder.display()
    );
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, is_interrupted.clone())?;
    }
    process::kill_all_under(folder)?;
    let _ = fs::remove_dir_all(folder);
    let outcome = work(&is_interrupted);
    process::kill_all_under(folder).and(outcome)
}

pub fn run(only: Option<Suite>, filters: &[String]) -> Result<()> {
    let only = only.or((!filters.is_empty()).then_some(Suite::Rust));
    let folder = root().join(".dev/test");
    in_scratch_folder(&folder, |is_interrupted| {
        let stack = start(&folder)?;
        let mut failed = Vec::new();
        for &suite in Suite::value_variants()
            .iter()
            .filter(|&&suite| only.is_none_or(|only| only == suite))
        {
            ensure!(!is_interrupted.load(Ordering::Relaxed), "interrupted");
            step(&format!("Testing: {suite:?}"));
            if let Err(error) = run_suite(suite, &stack, filters) {
                eprintln!("error: {error:#}");
                failed.push(suite);
            }
        }
        if !failed.is_empty() {
            bail!(
                "these suites failed: {failed:?}. The servers' logs are under {}",
                folder.display()
            );
        }
        step("All tests passed");
        Ok(())
    })
}

fn start(folder: &Path) -> Result<Stack> {
    let mut stack = Stack::set_up(folder, |_| Ok(Some(ports::free()?.to_string())))?;
    // The browser tests run a stand-in for Turnstile there.
    stack
        .env
        .set("TURNSTILE_URL", servers::loopback(ports::free()?));
    stack.env.set("TURNSTILE_SITE_KEY", "stand-in-site-key");
    stack
        .env
        .set("TURNSTILE_SECRET", "stand-in-secret-for-the-browser-tests");
    stack.save()?;
    builds::all(false, &stack.origin_binary())?;
    step("Starting servers for the tests");
    for part in Part::WITHOUT_SERVICES {
        // Far from UTC, so that every test would show a time that went through MySQL's zone.
        stack
            .server(part)?
            .arguments((part == Part::Mysql).then_some("--default-time-zone=+10:00"))
            .start()?;
    }
    Ok(stack)
}

fn run_suite(suite: Suite, stack: &Stack, filters: &[String]) -> Result<()> {
    match suite {
        Suite::Rust => {
            let mut cargo = command("cargo");
            cargo
                .args([
                    "test",
                    "--workspace",
                    "--no-fail-fast",
                    "--",
                    "--test-threads",
                    TEST_THREADS,
                ])
                .args(filters);
            xtask::run(cargo.env("DOORBUSTER_TEST_STACK", &stack.folder))
        }
        Suite::Browser => {
            let env = stack
                .env
                .clone()
                .with("CHROMIUM", tools::chromium()?.display())
                .with("TASK_RUNNER", xtask::target().join("debug/xtask").display())
                .with("TEST_STACK", stack.folder.display())
                .with("BINARY", stack.origin_binary().display());
            let files = match filters {
                [] => vec!["tests/browser/*.test.js".to_owned()],
                names => names
                    .iter()
                    .map(|name| format!("tests/browser/*{name}*.test.js"))
                    .collect(),
            };
            xtask::run(env.apply(command("npm").args(["test", "--"]).args(files)))
        }
        // The first three seeds have every kind of fault among them, and one has a large crowd. A
        // test may run on a busy machine, so it checks that all comes back, and not how soon.
        Suite::Drill => {
            let arguments = [
                "--runs=3",
                "--one-at-a-time",
                "--recover-within=45",
                "--on-offer-within=45",
                "--control",
            ];
            let of_sales = run_tool("drill", &stack.folder.join("drill"), false, &arguments);
            // One of these two seeds has an outage.
            let arguments = ["--payments", "--runs=2", "--control"];
            let folder = stack.folder.join("payment-drill");
            of_sales.and(run_tool("drill", &folder, false, &arguments))
        }
    }
}

/// Runs the drill or the benchmark, with an origin binary of its own in `folder`.
pub fn run_tool(
    name: &str,
    folder: &Path,
    is_release: bool,
    arguments: &[impl AsRef<OsStr>],
) -> Result<()> {
    builds::all(is_release, &folder.join("bin/doorbuster"))?;
    let tool = builds::binary(name, name, is_release)?;
    xtask::run(
        command(tool)
            .args(arguments)
            .env("DOORBUSTER_SCRATCH_FOLDER", folder),
    )
}
