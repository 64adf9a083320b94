//! Starts and stops real servers on loopback, for `./dev`, the tests, the drill and the benchmark.

pub mod builds;
mod bundle;
pub mod debian;
pub mod env;
pub mod mariadb;
pub mod mysql;
mod pages;
pub mod ports;
pub mod process;
mod progress;
pub mod server;
pub mod servers;
pub mod services;
pub mod stack;
pub mod tools;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is a folder in the checkout")
}

/// Where tools are kept, outside the checkout.
pub fn cache() -> Result<PathBuf> {
    std::env::var_os("DOORBUSTER_CACHE_DIR")
        .map(PathBuf::from)
        .context("run this through ./dev, which finds the tools")
}

pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A command that runs in the checkout's root.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

/// Runs a command with its output shown, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let shown = words
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ");
    let status = command
        .status()
        .with_context(|| format!("cannot run `{shown}`"))?;
    ensure!(status.success(), "`{shown}` failed ({status})");
    Ok(())
}

pub fn step(what: &str) {
    eprintln!("==> {what}");
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_file())
}
