//! Builds the origin and the edge.

use std::path::{Path, PathBuf};
use std::{fs, time::SystemTime};

use anyhow::{Context, Result};

use crate::{command, on_path, root, run, step, target, tools};

const EDGE_SOURCES: [&str; 6] = [
    "edge/src",
    "edge/Cargo.toml",
    "shared/src",
    "shared/Cargo.toml",
    "Cargo.toml",
    "Cargo.lock",
];

pub fn binary(name: &str, is_release: bool) -> Result<PathBuf> {
    step(&format!("Building {name}"));
    // With the whole workspace, cargo picks the same features as for the tests, and builds each
    // crate once.
    run(command("cargo")
        .args(["build", "--workspace", "--bin", name])
        .args(is_release.then_some("--release")))?;
    Ok(target()
        .join(if is_release { "release" } else { "debug" })
        .join(name))
}

/// Builds the origin, and puts it at `destination`. Says whether that changed it.
pub fn origin(is_release: bool, destination: &Path) -> Result<bool> {
    let built = binary("doorbuster", is_release)?;
    if fs::read(destination).ok() == Some(fs::read(&built)?) {
        return Ok(false);
    }
    fs::create_dir_all(destination.parent().context("a file has a folder")?)?;
    let _ = fs::remove_file(destination);
    fs::copy(built, destination)?;
    Ok(true)
}

/// Builds `edge/build`, unless it is newer than its sources.
pub fn edge() -> Result<()> {
    tools::node_modules()?;
    let started = SystemTime::now();
    let stamp = root().join("edge/build/index.js");
    if modified(&stamp)
        > EDGE_SOURCES
            .iter()
            .filter_map(|source| modified(&root().join(source)))
            .max()
    {
        return Ok(());
    }
    let worker_build = tools::worker_build()?;
    let wasm_bindgen = tools::wasm_bindgen()?;
    step("Building the edge");
    // Told where its helpers are, worker-build downloads nothing.
    run(command(worker_build)
        .args(["--release", "edge"])
        .env("WASM_BINDGEN_BIN", wasm_bindgen)
        .env(
            "WASM_OPT_BIN",
            on_path("wasm-opt").context("wasm-opt (binaryen) is not on PATH")?,
        )
        .env("ESBUILD_BIN", tools::esbuild()))?;
    // An edit made during the build must count as newer than the build.
    Ok(fs::File::open(stamp)?.set_modified(started)?)
}

/// The newest change to a file, or to anything in a folder.
fn modified(path: &Path) -> Option<SystemTime> {
    let inside = fs::read_dir(path)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| modified(&entry.path()));
    inside
        .chain(
            path.metadata()
                .and_then(|metadata| metadata.modified())
                .ok(),
        )
        .max()
}
