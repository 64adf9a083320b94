//! Turns the edge's wasm into the Worker's two files: `index.js` and `index_bg.wasm`.
//!
//! These are the steps that Cloudflare's `worker-build` would take. That tool, and wasm-bindgen's
//! own command, take minutes to compile, mostly for downloads and test runners that are of no use
//! here.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;

use crate::{command, root, run, tools};

/// What rustc and wasm-bindgen use. With all features, wasm-opt could use one that workerd lacks.
const WASM_FEATURES: [&str; 7] = [
    "bulk-memory",
    "exception-handling",
    "multivalue",
    "mutable-globals",
    "nontrapping-float-to-int",
    "reference-types",
    "sign-ext",
];

/// Writes the bundle into `destination`. Each file appears whole, and `index.js` last.
pub fn write(compiled: &Path, destination: &Path) -> Result<()> {
    // wrangler may run this beside a `./dev` command that does.
    let work = destination.join(format!("partial-{}", std::process::id()));
    fs::create_dir_all(&work)?;
    let written = write_through(compiled, &work, destination);
    fs::remove_dir_all(&work)?;
    written
}

fn write_through(compiled: &Path, work: &Path, destination: &Path) -> Result<()> {
    Bindgen::new()
        .input_path(compiled)
        .out_name("index")
        .module(true)?
        // These two let `entry.js` begin anew after a panic.
        .reset_state_function(true)
        .force_enable_abort_handler(true)
        .generate(work)
        .context("wasm-bindgen failed; xtask and the edge must name the same version of it")?;

    let wasm = work.join("optimised.wasm");
    run(command("wasm-opt")
        .arg(work.join("index_bg.wasm"))
        // The functions' names make a panic's trace readable.
        .args(["-O", "--debuginfo"])
        .args(WASM_FEATURES.map(|feature| format!("--enable-{feature}")))
        .arg("--output")
        .arg(&wasm))?;

    // workerd gives a plain import of a wasm file what the glue asks for as `import source`.
    let glue = work.join("index.js");
    let text = fs::read_to_string(&glue)?;
    fs::write(&glue, text.replace("import source ", "import "))?;

    let script = work.join("bundled.js");
    run(command(tools::esbuild())
        .arg(root().join("edge/entry.js"))
        .args([
            "--bundle",
            "--format=esm",
            "--minify",
            "--log-level=warning",
        ])
        .args(["--external:cloudflare:*", "--external:*.wasm"])
        .arg(format!("--alias:edge-wasm={}", glue.display()))
        .arg(format!("--outfile={}", script.display())))?;

    fs::rename(wasm, destination.join("index_bg.wasm"))?;
    fs::rename(script, destination.join("index.js"))?;
    Ok(())
}
