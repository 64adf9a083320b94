//! Installs the tools that conda-forge does not have. Each is installed once, and found again
//! after.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::{cache, command, debian, on_path, root, run, step};

const SCHEMATHESIS_VERSION: &str = "4.32.5";
const OPENAPI_PYTHON_CLIENT_VERSION: &str = "0.29.1";

pub fn node_modules() -> Result<()> {
    let lock = fs::read(root().join("package-lock.json"))?;
    let stamp = root().join("node_modules/.installed-lock");
    if fs::read(&stamp).ok().as_ref() != Some(&lock) {
        step("Installing wrangler and the other npm packages");
        run(command("npm").args(["ci", "--no-audit", "--no-fund", "--no-update-notifier"]))?;
        fs::write(stamp, lock)?;
    }
    Ok(())
}

/// What Node prints for an expression, evaluated in the checkout.
pub fn node_output(expression: &str) -> Result<String> {
    let output = command("node")
        .args(["--input-type=commonjs", "--print", expression])
        .output()
        .context("cannot run node")?;
    ensure!(
        output.status.success(),
        "node failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

pub fn schemathesis() -> Result<PathBuf> {
    python_tool("schemathesis", SCHEMATHESIS_VERSION)
}

/// Beside it are `ruff`, which it needs on `PATH`, and a `python` that has all that a generated
/// client imports.
pub fn openapi_python_client() -> Result<PathBuf> {
    python_tool("openapi-python-client", OPENAPI_PYTHON_CLIENT_VERSION)
}

/// The command that has its package's name, in a virtual environment of its own.
fn python_tool(package: &str, version: &str) -> Result<PathBuf> {
    static INSTALLING: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _one_at_a_time = INSTALLING.lock();
    let folder = cache()?.join(format!("{package}-{version}"));
    let path = folder.join("bin").join(package);
    // A virtual environment breaks when its Python goes away.
    if !command(&path)
        .arg("--version")
        .output()
        .is_ok_and(|output| output.status.success())
    {
        step(&format!("Installing {package}"));
        run(command("python3")
            .args(["-m", "venv", "--clear"])
            .arg(&folder))?;
        run(command(folder.join("bin/pip")).args([
            "install",
            "--quiet",
            &format!("{package}=={version}"),
        ]))?;
    }
    Ok(path)
}

pub fn chromium() -> Result<PathBuf> {
    let installed = || {
        ["chromium", "chromium-browser", "google-chrome"]
            .into_iter()
            .find_map(on_path)
    };
    if let Some(path) = env::var_os("DOORBUSTER_CHROMIUM")
        .map(PathBuf::from)
        .or_else(installed)
    {
        return Ok(path);
    }
    if crate::is_root() && on_path("apt-get").is_some() {
        step("Installing the system's chromium package");
        run(command("apt-get").args(["update", "-qq"]))?;
        run(command("apt-get")
            .args(["install", "-qq", "--yes", "chromium"])
            .env("DEBIAN_FRONTEND", "noninteractive"))?;
        return installed().context("the chromium package has no chromium");
    }
    let downloaded = PathBuf::from(node_output(
        "require('playwright-core').chromium.executablePath()",
    )?);
    if !downloaded.exists() {
        step("Downloading Playwright's Chromium");
        if run(command("npx").args(["playwright-core", "install", "chromium", "--no-shell"]))
            .is_err()
        {
            bail!(
                "Chromium is missing and cannot be downloaded. \
                 Install it, or set DOORBUSTER_CHROMIUM to its path"
            );
        }
    }
    Ok(downloaded)
}

/// wrangler with no telemetry, and without the banner, for which it would look up its newest
/// version.
pub fn wrangler() -> Command {
    let mut wrangler = command(root().join("node_modules/.bin/wrangler"));
    wrangler.envs([
        ("WRANGLER_SEND_METRICS", "false"),
        ("WRANGLER_SEND_ERROR_REPORTS", "false"),
        ("WRANGLER_WRITE_LOGS", "false"),
        ("WRANGLER_HIDE_BANNER", "true"),
    ]);
    wrangler
}

/// conda-forge's Prometheus comes without it.
pub fn promtool() -> Result<PathBuf> {
    if let Some(path) = on_path("promtool") {
        return Ok(path);
    }
    Ok(debian::unpack(&["prometheus"])
        .context("put Prometheus's promtool on PATH")?
        .join("usr/bin/promtool"))
}

/// The native esbuild that came with wrangler.
pub fn esbuild() -> PathBuf {
    root().join("node_modules/.bin/esbuild")
}
