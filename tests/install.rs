//! `cargo install` gives a binary that serves a sale with the checkout out of reach.
//!
//! This is a test binary of its own, so that its builds do not compete with the system tests.

use std::fs;
use std::path::{Path, PathBuf};

use harness::{World, sale};
use serde_json::json;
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

/// Installs from what `prepare` leaves in a scratch folder, removes that folder, and sells a unit.
async fn install_and_sell(prepare: &str, arguments: impl Fn(&Path) -> Vec<String>) {
    let mut world = World::with_stores().await;
    let scratch =
        Scratch(std::env::temp_dir().join(format!("doorbuster-install-{:x}", fastrand::u64(..))));
    fs::create_dir_all(&scratch.0).unwrap();
    sh(&scratch.0, prepare);
    let mut install = command("cargo");
    install
        .current_dir(&scratch.0)
        .arg("install")
        .args(arguments(&scratch.0))
        .args(["--locked", "--debug", "--quiet"]);
    // With one profile and one target folder, the dependencies are built once for both tests.
    install
        .env("CARGO_INCREMENTAL", "0")
        .arg("--target-dir")
        .arg(target().join("install"));
    run(install.arg("--root").arg(&world.folder)).unwrap();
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
    // A package's files all have one old time. Without `-m`, cargo would take an earlier run's
    // build for theirs.
    let prepare = r#"
        cargo package --manifest-path "$CHECKOUT/Cargo.toml" -p doorbuster-shared -p doorbuster \
            --no-verify --allow-dirty --quiet --target-dir built
        mkdir shared origin
        tar -xzmf built/package/doorbuster-shared-*.crate --strip-components=1 -C shared
        tar -xzmf built/package/doorbuster-[0-9]*.crate --strip-components=1 -C origin
        echo '[patch.crates-io]' >> origin/Cargo.toml
        echo 'doorbuster-shared = { path = "../shared" }' >> origin/Cargo.toml
        sed -n '/^\[profile/,$p' "$CHECKOUT/Cargo.toml" >> origin/Cargo.toml
        cargo update --manifest-path origin/Cargo.toml --offline --workspace --quiet"#;
    install_and_sell(prepare, |_| vec!["--path".into(), "origin".into()]).await;
}
