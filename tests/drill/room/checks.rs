//! What is asked of a waiting room after each fault, and once its crowd has gone.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use harness::api::insist;
use harness::{PATIENCE, World, sleep_ms};

use super::log::Source;
use super::{RETRY_MS, Room, wait_as_told};
use crate::checks::{lengthen_holds, sell_the_rest, tables};
use crate::findings::{Finding, Findings};
use crate::watch::{PROBE, Watch};

/// On top of the limit for a recovery. A round is 4 s, and begins again after a `busy`. After a
/// return, it first waits for those who were called before.
const TWO_ROUNDS: Duration = Duration::from_secs(8);

/// A newcomer waits for an item that has free units. The edge must come to call them, or someone
/// whom the ledger had not called when they came. Returns how long that took.
pub async fn line_moves(room: &Room, watch: &Watch, sku: &str) -> Duration {
    let api = &watch.origins[0];
    let threshold_at = async |source: Source| {
        let read = tokio::time::timeout(watch.timeline.try_for, room.look(api, source));
        let status = read.await.ok()?.body;
        let mut items = status["items"].as_array()?.iter();
        items.find(|item| item["sku"] == sku)?["threshold"].as_u64()
    };
    let wait = async {
        let shopper = api.shopper();
        let waiter = loop {
            match room.join(&shopper).await {
                Some(waiter) => break waiter,
                None => sleep_ms(RETRY_MS).await,
            }
        };
        loop {
            let turn = room.poll(&waiter, sku).await;
            if turn.outcome() == "called" {
                return;
            }
            wait_as_told(&turn).await;
        }
    };
    let rise = async {
        let mut before = None;
        while before.is_none() || threshold_at(Source::Edge).await <= before {
            if before.is_none() {
                before = threshold_at(Source::Ledger).await;
            }
            sleep_ms(250).await;
        }
    };

    let began = Instant::now();
    let limit = watch.limit + TWO_ROUNDS;
    tokio::select! {
        () = wait => {}
        () = rise => {}
        () = tokio::time::sleep(limit) => {
            watch.note(Finding::LineStalled, format!("no call for {sku} in {limit:?}"));
        }
    }
    began.elapsed()
}

/// Once the crowd has gone: lets the waitlist run out, sees each item's line move, and sells what
/// is left.
pub async fn wind_up(world: &World, room: &Room, watch: &Watch, on_offer_within: Duration) {
    let sale = &room.sale;
    // Every unit of it may have been paid for.
    sale.restock(world, 1).await;
    let deadline = Instant::now() + PATIENCE;
    while tables(world, sale).await.unserved_entries() > 0 && Instant::now() < deadline {
        sleep_ms(200).await;
    }
    lengthen_holds(world, sale).await;
    learn_of_entries(room).await;

    let mut free = tables(world, sale).await.free(&sale.journal.borrow());
    free.retain(|sku, units| sku != PROBE && *units > 0);
    join_all(free.keys().map(|sku| line_moves(room, watch, sku))).await;

    // The line would take many rounds to get past those who have left, so these buyers go round it.
    let buy = async |sku: &str| {
        let link = sale.sign(&world.shopper(), &format!("{sku}:1"), 60_000);
        sale.send(&link).await;
    };
    sell_the_rest(world, watch, sale, on_offer_within, buy).await;
}

/// An application whose reply was lost has made an entry too, and the buyer's own list is where
/// they learn of it.
async fn learn_of_entries(room: &Room) {
    let mut applicants = room.applicants.take();
    applicants.sort_by(|(one, _), (other, _)| one.id().cmp(other.id()));
    applicants.dedup_by(|(one, _), (other, _)| one.id() == other.id());
    for (shopper, sku) in applicants {
        let own = insist(|| shopper.call("GET /api/entries")).await.is(200);
        let mut journal = room.sale.journal.borrow_mut();
        for entry in own["entries"].as_array().unwrap() {
            let id = entry["id"].as_str().unwrap();
            journal.issued(id, shopper.id(), &format!("{sku}:1"));
        }
    }
}

/// What the log has found so far. A room in which no call led to an order has shown nothing.
pub fn take_findings(room: &Room) -> Findings {
    let mut findings = room.log.findings.take();
    if findings.from_calls == 0 {
        findings.add(
            Finding::NoWinFromCall,
            "nobody bought when they were called",
        );
    }
    findings
}
