//! Builds the origin and the edge.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, thread};

use anyhow::{Context, Result};

use crate::{bundle, command, mysql, pages, progress, root, step, target, tools};

const WASM: &str = "wasm32-unknown-unknown";
const EDGE_SOURCES: [&str; 8] = [
    "edge/src",
    "edge/entry.js",
    "edge/Cargo.toml",
    "shared/src",
    "shared/Cargo.toml",
    "xtask/src/bundle.rs",
    "Cargo.toml",
    "Cargo.lock",
];

/// Whether a build changed the origin's binary, so that a running origin is out of date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Same,
    Replaced,
}

/// Makes all that a stack needs: the origin at `destination`, the edge, and MySQL's empty data.
///
/// They are made side by side, because each has long stretches that keep only one core busy.
pub fn all(is_release: bool, destination: &Path) -> Result<Origin> {
    thread::scope(|scope| {
        let others = [
            scope.spawn(edge),
            scope.spawn(|| mysql::template().map(drop)),
        ];
        let origin = origin(is_release, destination);
        for other in others {
            other.join().expect("a build does not panic")?;
        }
        origin
    })
}

/// Builds one of the workspace's programs. `what` names it to the user.
pub fn binary(name: &str, what: &str, is_release: bool) -> Result<PathBuf> {
    // With the whole workspace, cargo picks the same features as for the tests, and builds each
    // crate once.
    let mut cargo = command("cargo");
    cargo.args(["build", "--workspace", "--bin", name]);
    cargo.args(is_release.then_some("--release"));
    progress::build(what, &mut cargo)?;
    let profile = if is_release { "release" } else { "debug" };
    Ok(target().join(profile).join(name))
}

fn origin(is_release: bool, destination: &Path) -> Result<Origin> {
    let built = binary("doorbuster", "the origin", is_release)?;
    if fs::read(destination).ok() == Some(fs::read(&built)?) {
        return Ok(Origin::Same);
    }
    fs::create_dir_all(destination.parent().context("a file has a folder")?)?;
    let _ = fs::remove_file(destination);
    fs::copy(built, destination)?;
    Ok(Origin::Replaced)
}

/// Builds the Worker and its pages, as a deploy would send them.
pub fn edge() -> Result<()> {
    tools::node_modules()?;
    pages::write()?;
    worker()
}

/// Builds `edge/build`, unless it is newer than its sources.
fn worker() -> Result<()> {
    let started = SystemTime::now();
    let folder = root().join("edge/build");
    let stamp = folder.join("index.js");
    let sources = EDGE_SOURCES.map(|source| modified(&root().join(source)));
    if sources.iter().all(|source| *source < modified(&stamp)) {
        return Ok(());
    }

    let mut cargo = command("cargo");
    cargo.args(["build", "--release", "--package", "doorbuster-edge"]);
    cargo.args(["--target", WASM]);
    // wasm-bindgen's macro then takes its futures from js-sys, which the `worker` crate expects.
    cargo.env("WASM_BINDGEN_USE_JS_SYS", "1");
    progress::build("the edge", &mut cargo)?;

    step("Bundling the edge");
    let compiled = target().join(WASM).join("release/doorbuster_edge.wasm");
    bundle::write(&compiled, &folder)?;
    // An edit made during the build must count as newer than the build.
    Ok(fs::File::open(stamp)?.set_modified(started)?)
}

/// The newest change to a file, or to anything in a folder.
fn modified(path: &Path) -> Option<SystemTime> {
    let children = fs::read_dir(path).into_iter().flatten().flatten();
    let own = path.metadata().and_then(|metadata| metadata.modified());
    children
        .filter_map(|child| modified(&child.path()))
        .chain(own.ok())
        .max()
}
