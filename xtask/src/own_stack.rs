//! A stack for one file of browser tests, with the services and the settings that it asks for.
//! `useOwnStack` in `tests/browser/stack.js` runs this.

use std::path::Path;
use std::{fs, io, thread};

use anyhow::{Context, Result};
use xtask::env::{Env, PREFIX};
use xtask::services::Service;
use xtask::stack::{Part, Stack};
use xtask::{builds, ports, process, root};

/// All that ties a stack to the example shop.
const SHOP_SETTINGS: [&str; 5] = [
    "SHOP_URL",
    "LOGIN_URL",
    "LOGOUT_URL",
    "WEBHOOK_URL",
    "ALLOWED_ORIGINS",
];

#[derive(clap::Args)]
pub struct Options {
    /// Also run this
    #[arg(long)]
    with: Vec<Service>,
    /// Leave out the example shop, and every setting that names it
    #[arg(long)]
    no_shop: bool,
    /// A setting, as NAME=value without DOORBUSTER_
    #[arg(long)]
    set: Vec<String>,
}

/// Prints the stack's settings as a line of JSON once it is ready. Stops it when standard input
/// closes, so that even a test that crashes leaves nothing running. The logs stay.
pub fn run(options: &Options) -> Result<()> {
    let name = format!("browser-{}", std::process::id());
    // Under `./dev test`, it is in the folder that the next run empties.
    let parent = match Env::inherited().get("TEST_STACK") {
        "" => root().join(".dev"),
        shared => shared.into(),
    };
    let folder = parent.join("own-stacks").join(name);
    let _ = fs::remove_dir_all(&folder);
    let outcome = start(&folder, options).and_then(|stack| {
        println!("{}", serde_json::to_string(&stack.env.0)?);
        Ok(io::copy(&mut io::stdin(), &mut io::sink()).map(drop)?)
    });
    process::kill_all_under(&folder)?;
    for large in ["mysql", "bin"] {
        let _ = fs::remove_dir_all(folder.join(large));
    }
    outcome
}

fn start(folder: &Path, options: &Options) -> Result<Stack> {
    let mut stack = Stack::set_up(folder, |_| Ok(Some(ports::free()?.to_string())))?;
    let mut parts = Part::WITHOUT_SERVICES.to_vec();
    if options.no_shop {
        parts.retain(|&part| part != Part::Shop);
        for name in SHOP_SETTINGS {
            stack.env.0.remove(&format!("{PREFIX}{name}"));
        }
    }
    for setting in &options.set {
        let (name, value) = setting.split_once('=').context("expected NAME=value")?;
        stack.env.set(name, value);
    }
    for service in &options.with {
        service.set_up_on_free_ports(&mut stack.env)?;
    }
    stack.save()?;

    // `./dev test` has built everything already.
    match Env::inherited().get("BINARY") {
        "" => drop(builds::all(false, &stack.origin_binary())?),
        built => {
            fs::create_dir_all(folder.join("bin"))?;
            std::os::unix::fs::symlink(root().join(built), stack.origin_binary())?;
        }
    }
    thread::scope(|scope| {
        let services = scope.spawn(|| {
            let start = |service: &Service| service.server(folder, &stack.env)?.start();
            options.with.iter().try_for_each(start)
        });
        for part in parts {
            stack.server(part)?.start()?;
        }
        services.join().expect("starting does not panic")
    })?;
    Ok(stack)
}
