//! Shows that the drill can fail. One scripted failover to a stale replica is played twice: on the
//! product, and on a patched copy whose ledger believes the gate. The copy is built here, and never
//! ships. A waiting room is spoiled meanwhile, and then comes [`sabotage`], for every other kind of
//! finding.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use harness::{blocking, sleep_ms, until};
use serde_json::json;

use crate::findings::Findings;
use crate::rig::{Rig, Topology};
use crate::run::{Limits, check_sale};
use crate::sabotage::{self, Tally};
use crate::sale::Sale;
use crate::{checks, room};

const STOCK: i64 = 20;
/// A sync may reach the stale replica before any purchase does, and mend it.
const TRIES: usize = 4;

pub async fn run(folder: &Path, limits: Limits) -> bool {
    let copy = folder.join("patched");
    let mut tally = Tally::default();
    // A room mostly waits for its rounds, so it can share the machine with a build.
    let in_room = async {
        let binary = folder.join("bin/doorbuster");
        let rig = Rig::start(&folder.join("control"), &binary, Topology::Sentinel).await;
        (room::control::run(&rig, limits, &mut tally).await, rig)
    };
    let build = blocking(move || build_without_second_check(&copy));
    let (patched, (room, rig)) = tokio::join!(build, in_room);
    println!("\nA waiting room with no faults: {room}");

    let on_patched = async {
        play(
            &Rig::start(
                &folder.join("control-patched"),
                &patched,
                Topology::Sentinel,
            )
            .await,
            true,
        )
        .await
    };
    let (product, patched) = tokio::join!(play(&rig, false), on_patched);
    println!("\nFailover to a stale replica, on the product: {product}");
    println!("The same with the ledger's second check taken out, which must fail: {patched}\n");
    let is_all_found = sabotage::run(&rig, limits, tally).await;
    room.is_clean()
        && product.is_clean()
        && product.rejected > 0
        && patched.count("oversold") > 0
        && is_all_found
}

fn build_without_second_check(copy: &Path) -> Result<PathBuf> {
    fs::create_dir_all(copy)?;
    let members = [
        "Cargo.toml",
        "Cargo.lock",
        "migrations",
        "shared",
        "origin",
        "edge",
        "tests",
        "xtask",
        "bench",
    ];
    xtask::run(xtask::command("cp").arg("-Rp").args(members).arg(copy))?;
    let patch = |file: &str, old: &str, new: &str| {
        let text = fs::read_to_string(copy.join(file))?;
        ensure!(
            text.matches(old).count() == 1,
            "{file} no longer has exactly one `{old}`"
        );
        Ok(fs::write(copy.join(file), text.replace(old, new))?)
    };
    // Under another name, it cannot take the product's place in the shared target folder.
    let manifest = "origin/Cargo.toml";
    for table in ["[package]", "[[bin]]"] {
        let named = |name| format!("{table}\nname = \"{name}\"");
        patch(manifest, &named("doorbuster"), &named("doorbuster-patched"))?;
    }
    patch(manifest, "[lib]", "[lib]\nname = \"doorbuster\"")?;
    // The rule, the invariant behind it, and the constraint behind that.
    let rule = "origin/src/rules/purchase.rs";
    patch(rule, "(refusal) => {", "(refusal) if false => {")?;
    patch(rule, "Review::WouldAccept => {", "_ => {")?;
    patch(
        "origin/src/model/change.rs",
        "|total| taken > total",
        "|total| taken > total + 1_000_000",
    )?;
    patch("migrations/0002_items.sql", "held + sold <= total", "TRUE")?;
    xtask::step("Building a copy of the origin without the ledger's second check");
    let mut build = xtask::command("cargo");
    build
        .current_dir(copy)
        .env("CARGO_TARGET_DIR", xtask::target());
    xtask::run(build.args([
        "build",
        "--offline",
        "--workspace",
        "--bin",
        "doorbuster-patched",
    ]))?;
    let binary = copy.join("doorbuster-patched");
    fs::copy(xtask::target().join("debug/doorbuster-patched"), &binary)?;
    Ok(binary)
}

async fn play(rig: &Rig, is_patched: bool) -> Findings {
    let mut findings = Findings::default();
    for _ in 0..TRIES {
        findings = fail_over_after_the_sell_out(rig).await;
        let gate_was_fooled = if is_patched {
            findings.count("oversold") > 0
        } else {
            findings.rejected > 0
        };
        if gate_was_fooled || !findings.is_clean() {
            break;
        }
    }
    findings
}

async fn fail_over_after_the_sell_out(rig: &Rig) -> Findings {
    let world = &rig.world;
    let sale = Sale::create(world, &[("a", STOCK)], json!({})).await;
    let master = rig.masters().await[0];
    let replica = rig.replica_of(master).await;
    let has_sale = async || !rig.shards_on(replica, &sale.id).await.is_empty();
    until("the replica has the sale, with all its stock", has_sale).await;
    world.hold_back(replica).await;
    let is_sold_out = async || {
        sale.try_once("a").await.is_err()
            && checks::tables(world, &sale)
                .await
                .free(&sale.journal.borrow())["a"]
                == 0
    };
    until("it is sold out", is_sold_out).await;

    let is_over = Cell::new(false);
    let press = async |_| {
        while !is_over.get() {
            sale.send(&sale.sign(&world.shopper(), "a:1", 60_000)).await;
            sleep_ms(10).await;
        }
    };
    let fail_over = async {
        world.fail_over(master, replica).await;
        sleep_ms(3_000).await;
        is_over.set(true);
    };
    tokio::join!(fail_over, join_all((0..4).map(press)));
    rig.rejoin(master, replica).await;
    check_sale(rig, &sale).await
}
