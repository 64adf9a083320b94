//! Shows that the checker can fail. One scripted failover to a stale replica is played twice: on the
//! product, and on a patched copy whose ledger believes the gate. The copy is built here, and never ships.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use futures_util::future::join_all;
use harness::{blocking, sale, sleep_ms, until};
use serde_json::json;

use crate::checker::{Checker, Findings};
use crate::crowd::Crowd;
use crate::journal::Journal;
use crate::rig::{Rig, Topology};

const STOCK: i64 = 20;
/// A sync may reach the stale replica before any purchase does, and mend it.
const TRIES: usize = 4;

pub async fn run(folder: &Path) -> bool {
    let copy = folder.join("patched");
    let patched = blocking(move || build_without_second_check(&copy)).await;
    let product = folder.join("bin/doorbuster");
    let (product, patched) = tokio::join!(
        play(folder.join("control"), &product, false),
        play(folder.join("control-patched"), &patched, true)
    );
    println!("\nFailover to a stale replica, on the product:\n    {product}");
    println!("The same, with the ledger's second check taken out:\n    {patched}\n");
    product.is_clean() && product.rejected > 0 && patched.oversold > 0
}

fn build_without_second_check(copy: &Path) -> Result<PathBuf> {
    fs::create_dir_all(copy)?;
    let members = ["Cargo.toml", "Cargo.lock", "migrations", "shared", "origin", "edge", "tests", "xtask", "bench"];
    xtask::run(xtask::command("cp").arg("-Rp").args(members).arg(copy))?;
    let patch = |file: &str, old: &str, new: &str| {
        let text = fs::read_to_string(copy.join(file))?;
        ensure!(text.matches(old).count() == 1, "{file} no longer has exactly one `{old}`");
        Ok(fs::write(copy.join(file), text.replace(old, new))?)
    };
    // Under another name, it cannot take the product's place in the shared target folder.
    patch("origin/Cargo.toml", r#"name = "doorbuster""#, r#"name = "doorbuster-patched""#)?;
    patch(
        "origin/src/ledger/purchases.rs",
        "Review::WouldRefuse(refusal) if is_stored => Some(refusal),",
        "Review::WouldRefuse(_) if is_stored => None,",
    )?;
    patch("migrations/0002_items.sql", "held + sold <= total", "TRUE")?;
    xtask::step("Building a copy of the origin without the ledger's second check");
    let mut build = xtask::command("cargo");
    build.current_dir(copy).env("CARGO_TARGET_DIR", xtask::target());
    xtask::run(build.args(["build", "--offline", "--workspace", "--bin", "doorbuster-patched"]))?;
    let binary = copy.join("doorbuster-patched");
    fs::copy(xtask::target().join("debug/doorbuster-patched"), &binary)?;
    Ok(binary)
}

async fn play(folder: PathBuf, binary: &Path, is_patched: bool) -> Findings {
    let rig = Rig::start(&folder, binary, Topology::Sentinel).await;
    let mut findings = Findings::default();
    for _ in 0..TRIES {
        findings = fail_over_after_the_sell_out(&rig).await;
        let gate_was_fooled = if is_patched { findings.oversold > 0 } else { findings.rejected > 0 };
        if gate_was_fooled || !findings.is_clean() {
            break;
        }
    }
    findings
}

async fn fail_over_after_the_sell_out(rig: &Rig) -> Findings {
    let world = &rig.world;
    let (sale, journal) = (&world.create(sale(STOCK, json!({}))).await, &Journal::default());
    journal.stock.borrow_mut().insert("a".into(), STOCK);
    let (crowd, checker) =
        (Crowd { world, sale, journal, is_over: false.into() }, Checker { world, sale, limit_per_buyer: 1 });
    let master = rig.masters().await[0];
    let replica = rig.replica_of(master).await;
    let has_sale = async || {
        world.redis_at::<Vec<String>>(replica, &["KEYS", &format!("*{sale}*")]).await.is_ok_and(|keys| !keys.is_empty())
    };
    until("the replica has the sale, with all its stock", has_sale).await;
    world.hold_back(replica).await;
    until("it is sold out", async || !crowd.try_once("a").await && checker.free(journal).await["a"] == 0).await;

    let press = async |_| {
        while !crowd.is_over.get() {
            let shopper = world.shopper();
            crowd.send(&shopper, &crowd.sign(&shopper, "a:1", 60_000)).await;
            sleep_ms(10).await;
        }
    };
    let fail_over = async {
        world.fail_over(master, replica).await;
        sleep_ms(3_000).await;
        crowd.is_over.set(true);
    };
    tokio::join!(fail_over, join_all((0..4).map(press)));
    rig.rejoin(master, replica).await;
    checker.check(journal).await
}
