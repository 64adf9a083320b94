//! Bundles the shopper pages from `edge/pages` into `edge/public/static`, which the edge serves.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::{command, root, run, tools};

/// A visit fetches the first two, and at most one language.
const ENTRY_POINTS: [&str; 4] = ["main.js", "style.css", "icon.svg", "languages/*.js"];

/// The oldest browsers that the pages are written for.
const BROWSERS: &str = "chrome111,firefox121,safari16.4";

/// Each file appears whole, since an edge may be serving the folder.
pub fn write() -> Result<()> {
    let work = root().join(format!("edge/build/pages-{}", std::process::id()));
    run(command(tools::esbuild())
        .current_dir(root().join("edge/pages"))
        .args(ENTRY_POINTS)
        .args(["--bundle", "--format=esm", "--minify", "--charset=utf8"])
        .args(["--sourcemap", "--loader:.svg=copy", "--log-level=warning"])
        .arg(format!("--target={BROWSERS}"))
        .arg(format!("--outdir={}", work.display())))?;
    move_changed(&work, &root().join("edge/public/static"))?;
    Ok(fs::remove_dir_all(work)?)
}

/// Leaves a file that is the same alone, because wrangler restarts when it sees one change.
fn move_changed(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let destination = to.join(entry.file_name());
        if entry.file_type()?.is_dir() {
            move_changed(&entry.path(), &destination)?;
        } else if fs::read(&destination).ok() != Some(fs::read(entry.path())?) {
            fs::rename(entry.path(), destination)?;
        }
    }
    Ok(())
}
