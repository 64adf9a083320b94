//! `cargo install` gives a binary that serves a sale with the checkout out of reach.
//!
//! This is a test binary of its own, so that its builds do not compete with the system tests.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use harness::{World, sale};
use serde_json::{Value, json};
use xtask::{command, root, run, target};

/// A folder outside the checkout, removed when dropped.
struct Scratch(PathBuf);

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

fn sh(folder: &Path, script: &str) {
    run(command("sh")
        .args(["-ec", script])
        .current_dir(folder)
        .env("CHECKOUT", root()))
    .unwrap();
}

/// Runs `cargo install` in `folder`. The binary goes into `destination/bin`.
///
/// Every run has the same profile and target folder, so the dependencies are built only once.
fn install(folder: &Path, arguments: &[String], destination: &Path) {
    let builds = target().join("install");
    // One at a time, or a test could remove or install what the other has built.
    let turn = fs::File::create(target().join("install.lock")).unwrap();
    turn.lock().unwrap();
    // Cargo takes the files of a git checkout as never changing, so it would reuse any earlier
    // commit's build of our crates.
    run(command("cargo")
        .args(["clean", "--quiet", "--target-dir"])
        .arg(&builds)
        .args(["-p", "doorbuster", "-p", "doorbuster-shared"]))
    .unwrap();

    let output = command("cargo")
        .current_dir(folder)
        .arg("install")
        .args(arguments)
        .args(["--locked", "--debug", "--quiet"])
        .args(["--message-format", "json-render-diagnostics"])
        .arg("--target-dir")
        .arg(&builds)
        .arg("--root")
        .arg(destination)
        .env("CARGO_INCREMENTAL", "0")
        .stderr(Stdio::inherit())
        .output()
        .unwrap();
    assert!(output.status.success(), "`cargo install` failed");

    let compiled = compiled_targets(&output.stdout);
    for own in ["doorbuster", "doorbuster_shared"] {
        assert!(
            compiled.iter().any(|name| name == own),
            "{own} was taken from an earlier build, not compiled from this source"
        );
    }
}

/// What cargo's JSON messages say that it compiled, as against found already built.
fn compiled_targets(messages: &[u8]) -> Vec<String> {
    serde_json::Deserializer::from_slice(messages)
        .into_iter::<Value>()
        .map(Result::unwrap)
        .filter(|message| message["fresh"] == false)
        .map(|message| message["target"]["name"].as_str().unwrap().to_owned())
        .collect()
}

/// Installs from what `prepare` leaves in a scratch folder, removes that folder, and sells a unit.
async fn install_and_sell(prepare: &str, arguments: impl Fn(&Path) -> Vec<String>) {
    let mut world = World::with_stores().await;
    let scratch =
        Scratch(std::env::temp_dir().join(format!("doorbuster-install-{:x}", fastrand::u64(..))));
    fs::create_dir_all(&scratch.0).unwrap();
    sh(&scratch.0, prepare);
    install(&scratch.0, &arguments(&scratch.0), &world.folder);
    drop(scratch);

    world.binary = world.folder.join("bin/doorbuster");
    let world = world.serving(1).await;
    let id = world.create(sale(1, json!({}))).await;
    assert_eq!(
        world
            .pay(&world.shopper().win(&id).await, "p")
            .await
            .outcome(),
        "paid"
    );
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn from_a_git_url() {
    // A repository made of the working tree, so that what is not yet committed is tested too.
    let prepare = r#"
        (cd "$CHECKOUT" && tar -cf - Cargo.toml Cargo.lock migrations shared origin \
            edge/Cargo.toml edge/src tests xtask bench) | tar -xf -
        git init --quiet && git add .
        git -c user.name=test -c user.email=test@example.com commit --quiet --no-gpg-sign -m test"#;
    install_and_sell(prepare, |folder| {
        vec![
            "--git".into(),
            format!("file://{}", folder.display()),
            "doorbuster".into(),
        ]
    })
    .await;
}

#[tokio::test]
async fn from_packages() {
    let prepare = r#"
        cargo package --manifest-path "$CHECKOUT/Cargo.toml" -p doorbuster-shared -p doorbuster \
            --no-verify --allow-dirty --quiet --target-dir built
        mkdir shared origin
        tar -xzf built/package/doorbuster-shared-*.crate --strip-components=1 -C shared
        tar -xzf built/package/doorbuster-[0-9]*.crate --strip-components=1 -C origin
        echo '[patch.crates-io]' >> origin/Cargo.toml
        echo 'doorbuster-shared = { path = "../shared" }' >> origin/Cargo.toml
        sed -n '/^\[profile/,$p' "$CHECKOUT/Cargo.toml" >> origin/Cargo.toml
        cargo update --manifest-path origin/Cargo.toml --offline --workspace --quiet"#;
    install_and_sell(prepare, |_| vec!["--path".into(), "origin".into()]).await;
}
