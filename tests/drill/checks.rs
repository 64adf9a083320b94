//! What is asked of the running system, beyond selling and paying. Each notes a finding if it is
//! not so in time.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use harness::world::run_sql;
use harness::{Answer, Api, World, sleep_ms, until};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::checker::{Tables, of_sale};
use crate::findings::Finding;
use crate::rig::Rig;
use crate::sale::Sale;
use crate::watch::{PROBE, Watch};

/// The sale's tables, all as of now.
pub async fn tables(world: &World, sale: &Sale) -> Tables {
    let mut mysql = world.mysql().await;
    run_sql(&mut mysql, "BEGIN").await;
    Tables::read(&mut mysql, &sale.id).await
}

/// `/readyz` comes to say that the origin is ready and has its gate, or that it is not ready.
pub async fn readiness(watch: &Watch, index: usize, is_able: bool) {
    let is_true = async || {
        let answer = watch.origins[index].admin("GET /readyz").await;
        if is_able {
            answer.status == 200 && answer.body["gate"] == true
        } else {
            answer.status == 503
        }
    };
    let what = format!(
        "origin {index} never said that it is{} ready",
        if is_able { "" } else { " not" }
    );
    watch
        .within_limit(Finding::ReadinessUntrue, what, is_true)
        .await;
}

/// The operator pauses or resumes `sale` at one origin, and both come to tell the edge so. Returns
/// how long that took.
pub async fn pause(watch: &Watch, index: usize, sale: &Sale, is_paused: bool) -> Duration {
    let line = format!(
        "POST /admin/sales/{}/{}",
        sale.id,
        if is_paused { "pause" } else { "resume" }
    );
    let shows_it = async |origin: &Api| origin.snapshot(&sale.id).await.body["paused"] == is_paused;
    let mut is_acknowledged = false;
    let is_done = async || {
        if !is_acknowledged {
            is_acknowledged = Answer::of(
                watch.origins[index]
                    .admin_request(&line)
                    .timeout(watch.timeline.try_for),
            )
            .await
            .status
                == 200;
        }
        is_acknowledged && shows_it(&watch.origins[0]).await && shows_it(&watch.origins[1]).await
    };
    watch
        .within_limit(
            Finding::PauseNotBack,
            format!("{line} at origin {index}"),
            is_done,
        )
        .await
}

/// The gate is in use: at both origins, a purchase in each of these shards leaves its id in Redis,
/// `rounds` times running. The ledger alone would sell as well, so nothing else shows this.
pub async fn gate(rig: &Rig, watch: &Watch, sale: &Sale, shards: &[u32], rounds: usize) {
    let buy = async |origin: &Api, shard: u32| {
        let shard_of = |id: &str| {
            u32::from_be_bytes(Sha256::digest(id)[..4].try_into().unwrap()) % rig.topology.shards()
        };
        let shopper = std::iter::repeat_with(|| origin.shopper())
            .find(|shopper| shard_of(shopper.id()) == shard);
        let link = sale.sign(&shopper.unwrap(), &format!("{PROBE}:1"), 60_000);
        sale.send_to(origin, &link).await;
        link.order_id
    };
    let mut good_rounds = 0;
    let is_in_use = async || {
        let purchases = watch
            .origins
            .iter()
            .flat_map(|origin| shards.iter().map(|&shard| buy(origin, shard)));
        let ids = join_all(purchases).await;
        let mut seen = HashSet::<String>::new();
        for node in rig.masters().await {
            for key in rig.keys(node, &sale.id, "seen").await {
                seen.extend(
                    rig.world
                        .redis_at::<Vec<String>>(node, &["ZRANGE", &key, "0", "-1"])
                        .await
                        .unwrap_or_default(),
                );
            }
        }
        good_rounds = if ids.iter().all(|id| seen.contains(id)) {
            good_rounds + 1
        } else {
            0
        };
        if good_rounds < rounds {
            sleep_ms(200).await;
        }
        good_rounds == rounds
    };
    watch
        .within_limit(
            Finding::GateNotBack,
            format!("purchases in the shards {shards:?} go round Redis"),
            is_in_use,
        )
        .await;
}

/// Makes new holds long ones, and waits until the short ones have lapsed.
pub async fn lengthen_holds(world: &World, sale: &Sale) {
    let edit = format!("PATCH /admin/sales/{}", sale.id);
    let lengthen = async || {
        let terms = json!({"pay_within_seconds": 900});
        world.admin_with(&edit, terms).await.status == 200
    };
    until("new holds are long ones", lengthen).await;
    let count_short = format!(
        "SELECT COUNT(*) FROM orders \
          WHERE {} AND state = 'held' AND pay_by_ms < created_at_ms + 900000",
        of_sale(&sale.id)
    );
    let have_lapsed = async || world.sql_number(&count_short).await == 0;
    until("the short holds have lapsed", have_lapsed).await;
}

/// Sends a new buyer through the edge for each free unit, again and again, until none is left.
pub async fn sell_to_newcomers(world: &World, watch: &Watch, sale: &Sale, within: Duration) {
    let buy = async |sku: &str| drop(sale.try_once(sku).await);
    sell_the_rest(world, watch, sale, within, buy).await;
}

/// `buy` tries once for a unit of an item.
pub async fn sell_the_rest(
    world: &World,
    watch: &Watch,
    sale: &Sale,
    within: Duration,
    buy: impl AsyncFn(&str),
) {
    let deadline = Instant::now() + within;
    loop {
        let tables = tables(world, sale).await;
        let mut free = tables.free(&sale.journal.borrow());
        free.remove(PROBE);
        let units: Vec<&String> = free
            .iter()
            .flat_map(|(sku, &units)| (0..units).map(move |_| sku))
            .collect();
        if units.is_empty() || Instant::now() > deadline {
            return units
                .iter()
                .for_each(|sku| watch.note(Finding::UnitNotOnOffer, sku));
        }
        join_all(units.iter().map(|sku| buy(sku))).await;
        sleep_ms(200).await;
    }
}

/// A new buyer comes to win a unit of a restocked item.
pub async fn restock_on_offer(watch: &Watch, sale: &Sale) {
    let win = async || sale.try_once("a").await.is_ok();
    watch
        .within_limit(Finding::UnitNotOnOffer, "nobody could buy a restock", win)
        .await;
}

/// No new buyer hears `sold_out`, over several of the edge's refreshes of its snapshot.
pub async fn stays_on_offer(watch: &Watch, sale: &Sale) {
    let try_once = async |turn: u64| {
        sleep_ms(turn * 250).await;
        if sale
            .try_once("a")
            .await
            .is_err_and(|answer| answer.outcome() == "sold_out")
        {
            watch.note(Finding::StaleSellOut, "after a restock");
        }
    };
    join_all((0..12).map(try_once)).await;
}

pub async fn listing(world: &World, watch: &Watch) {
    let is_served = async || world.edge("GET /api/sales").await.status == 200;
    watch
        .within_limit(Finding::ListingDown, "/api/sales is not served", is_served)
        .await;
}
