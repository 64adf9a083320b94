//! Shows that each kind of finding can fire. A run with no faults must be clean. Then its ledger,
//! its journal or the running system is spoiled in one way for each kind, and the drill must find
//! that kind.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use clap::ValueEnum;
use futures_util::future::join_all;
use harness::until;
use harness::world::run_sql;
use serde_json::json;

use crate::checker::{Tables, of_sale};
use crate::checks;
use crate::faults::Fault;
use crate::findings::{Finding, Finding::*, Findings};
use crate::journal::{Journal, Told};
use crate::rig::Rig;
use crate::run::{Limits, Run};
use crate::sale::Sale;
use crate::surge::Surge;
use crate::timeline::Service;
use crate::watch::{PROBE, Watch};

/// What is broken for good is not worth a longer wait.
pub const SHORT_LIMIT: Duration = Duration::from_secs(4);

/// The kinds that have fired, and those that a sabotage should have fired and did not.
#[derive(Default)]
pub struct Tally {
    fired: BTreeSet<Finding>,
    missed: Vec<Finding>,
}

impl Tally {
    pub fn expect(&mut self, kinds: &[Finding], findings: &Findings) {
        for &kind in kinds {
            if findings.has(kind) && findings.count(kind.count()) > 0 {
                self.fired.insert(kind);
            } else {
                self.missed.push(kind);
            }
        }
    }
}

/// `tally` has the kinds that were tried before. It leaves the rig broken.
pub async fn run(rig: &Rig, limits: Limits, mut tally: Tally) -> bool {
    let mut run = Run::open(rig, 0, limits, None, false).await;
    let queue = Sale::create(&rig.world, &[("a", 1)], json!({"waitlist": true})).await;
    let has_all_to_spoil = async || !run.sale.journal.borrow().payments.is_empty();
    run.under_load(until("a winner has paid", has_all_to_spoil))
        .await;
    serve_two_entries(rig, &queue).await;
    let mut untouched = run.check().await;
    untouched.merge(&crate::run::check_sale(rig, &queue).await);
    println!("A run with no faults: {untouched}");

    spoil_the_ledger(rig, &run.sale, &queue, &mut tally).await;
    spoil_the_journal(rig, &run.sale, &mut tally).await;
    run.watch = Watch::new(&rig.world, SHORT_LIMIT);
    spoil_the_system(&mut run, &mut tally).await;

    let kinds = Finding::value_variants();
    let unfired: Vec<_> = kinds
        .iter()
        .filter(|kind| !tally.fired.contains(kind) || tally.missed.contains(kind))
        .collect();
    println!(
        "Sabotage fired {} of {} kinds of finding. Not fired: {unfired:?}\n",
        kinds.len() - unfired.len(),
        kinds.len()
    );
    untouched.is_clean() && unfired.is_empty()
}

/// The run's own waitlist may have no entries on a slow machine, where holds lapse as fast as
/// buyers come.
async fn serve_two_entries(rig: &Rig, queue: &Sale) {
    let world = &rig.world;
    let edit = format!("PATCH /admin/sales/{}", queue.id);
    let first = json!({"id": queue.win(world, "a").await.order_id});
    for shopper in world.shoppers(2) {
        let id = harness::eventually("a buyer waits", async || {
            shopper.join(&queue.id, "a:1").await.body["id"]
                .as_str()
                .map(String::from)
        })
        .await;
        queue.journal.borrow_mut().issued(&id, shopper.id(), "a:1");
    }
    let shorten = async || {
        world
            .admin_with(&edit, json!({"pay_within_seconds": 1}))
            .await
            .status
            == 200
    };
    until("new holds are short ones", shorten).await;
    until("the first hold is cancelled", async || {
        world.act(&first, "cancel", json!({})).await.status == 200
    })
    .await;
}

/// Each change is made in a transaction that the checker reads in, and that is then rolled back.
async fn spoil_the_ledger(rig: &Rig, sale: &Sale, queue: &Sale, tally: &mut Tally) {
    let main = of_sale(&sale.id);
    let paid_id = sale
        .journal
        .borrow()
        .payments
        .keys()
        .next()
        .unwrap()
        .clone();
    let paid = format!("id = UUID_TO_BIN('{paid_id}')");
    let its_events = format!("{main} AND order_no = (SELECT order_no FROM orders WHERE {paid})");
    let huge = r#"'[{"sku": "a", "quantity": 1000000}]'"#;
    let changes = [
        (
            PastStock,
            format!("UPDATE orders SET order_lines = {huge} WHERE {main} AND state = 'paid'"),
        ),
        (
            PastStockEarlier,
            format!("UPDATE orders SET order_lines = {huge} WHERE {main} AND state = 'expired'"),
        ),
        (
            PastBuyersLimit,
            format!(
                "UPDATE orders SET buyer_key = (SELECT MIN(buyer_key) FROM buyers) WHERE {main}"
            ),
        ),
        (WinNotStored, format!("DELETE FROM orders WHERE {paid}")),
        (
            WinNotStored,
            format!("UPDATE orders SET state = 'rejected' WHERE {paid}"),
        ),
        (
            PaymentNotStored,
            format!("UPDATE orders SET payments = NULL WHERE {paid}"),
        ),
        (
            PaymentNotStored,
            format!("UPDATE orders SET state = 'expired' WHERE {paid}"),
        ),
        (
            PaymentStoredTwice,
            format!(
                "UPDATE orders SET payments = JSON_MERGE_PRESERVE(payments, payments) WHERE {paid}"
            ),
        ),
        (
            RestockNotStored,
            format!("UPDATE items SET total = total - 3 WHERE {main} AND sku = '{PROBE}'"),
        ),
        (
            RestockAppliedTwice,
            format!("UPDATE items SET total = total + 3 WHERE {main} AND sku = 'a'"),
        ),
        (
            OrderNotAskedFor,
            format!("UPDATE orders SET id = RANDOM_BYTES(16) WHERE {paid}"),
        ),
        (
            OtherBuyerStored,
            format!(
                "UPDATE orders o SET buyer_key = (SELECT MIN(b.buyer_key) FROM buyers b WHERE \
                 b.buyer_key <> o.buyer_key) WHERE {paid}"
            ),
        ),
        (
            OtherLinesStored,
            format!(
                "UPDATE orders SET order_lines = JSON_SET(order_lines, '$[0].quantity', 3) WHERE \
                 {paid}"
            ),
        ),
        (
            EventMissing,
            format!("DELETE FROM events WHERE {its_events} ORDER BY position LIMIT 1"),
        ),
        (
            EventMissing,
            format!("DELETE FROM events WHERE {its_events} ORDER BY position DESC LIMIT 1"),
        ),
        (EventMissing, format!("DELETE FROM events WHERE {main}")),
        (
            EventOutOfDate,
            format!("UPDATE orders SET state = 'shipped' WHERE {paid}"),
        ),
        (
            EventTwice,
            format!(
                "INSERT INTO events (position, sale_no, order_no, at_ms, note, delivery, \
                 due_at_ms) \
                 SELECT position + 1e12, sale_no, order_no, at_ms, note, delivery, due_at_ms FROM \
                 events WHERE {its_events}"
            ),
        ),
    ];
    let waitlist = of_sale(&queue.id);
    let changes_to_queue = [
        (
            EntryOutOfTurn,
            format!("UPDATE entries SET entry_no = 1000 WHERE {waitlist} AND entry_no = 1"),
        ),
        (
            EntryNotServed,
            format!("DELETE FROM orders WHERE {waitlist} ORDER BY order_no DESC LIMIT 1"),
        ),
    ];

    let mut mysql = rig.world.mysql().await;
    for (sale, changes) in [(sale, &changes[..]), (queue, &changes_to_queue[..])] {
        for (kind, change) in changes {
            run_sql(&mut mysql, &format!("BEGIN; {change}")).await;
            let tables = Tables::read(&mut mysql, &sale.id).await;
            run_sql(&mut mysql, "ROLLBACK").await;
            tally.expect(
                &[*kind],
                &tables.check(&sale.journal.borrow(), sale.limit_per_buyer),
            );
        }
    }
}

/// Has a winner hear something else.
async fn spoil_the_journal(rig: &Rig, sale: &Sale, tally: &mut Tally) {
    type Change = fn(&mut Told);
    let changes: [(Finding, Change); 6] = [
        (WonTwice, |told| told.first_times = 2),
        (WonTwice, |told| {
            told.shown.push(told.shown[0].clone());
            told.shown[0].created_at = "2000-01-01T00:00:00.000Z".into();
        }),
        (WonAfterFinalRefusal, |told| told.was_final_refusal = true),
        (OtherOrderShown, |told| told.shown[0].id = "another".into()),
        (OtherOrderShown, |told| {
            told.shown[0].buyer = "another".into()
        }),
        (OtherOrderShown, |told| told.shown[0].units.clear()),
    ];
    let tables = checks::tables(&rig.world, sale).await;
    for (kind, change) in changes {
        let mut journal: Journal = sale.journal.borrow().clone();
        change(
            journal
                .links
                .values_mut()
                .find(|told| !told.shown.is_empty())
                .unwrap(),
        );
        tally.expect(&[kind], &tables.check(&journal, sale.limit_per_buyer));
    }
}

/// These are found while a run goes on, so the faults are real ones that are never mended.
async fn spoil_the_system(run: &mut Run<'_>, tally: &mut Tally) {
    let rig = run.rig;
    let world = &rig.world;

    // A crowd that is too small to make a large batch.
    run.surge = Some(Surge::new(rig, 16).await);
    run.strike(&[Fault::FlushAll]).await;
    let Run {
        watch,
        sale,
        switches,
        ..
    } = &*run;
    tally.expect(&[NoOverlap], &watch.findings.take());

    // The main sale has sold out, and the second switch has a free unit and is paused.
    checks::stays_on_offer(watch, sale).await;
    tally.expect(&[StaleSellOut], &watch.findings.take());
    until("the sale is paused", async || {
        world
            .admin(&format!("POST /admin/sales/{}/pause", switches[1].id))
            .await
            .status
            == 200
    })
    .await;
    checks::sell_to_newcomers(world, watch, &switches[1], SHORT_LIMIT).await;
    tally.expect(&[UnitNotOnOffer], &watch.findings.take());
    checks::restock_on_offer(watch, sale).await;
    tally.expect(&[UnitNotOnOffer], &watch.findings.take());

    // A win that the ledger forgets.
    let forgotten = sale.win(world, PROBE).await;
    world
        .sql(&format!(
            "DELETE FROM orders WHERE id = UUID_TO_BIN('{}')",
            forgotten.order_id
        ))
        .await;
    watch.pay(sale, 0, &forgotten).await;
    tally.expect(
        &[OrderPageNotFound, PaymentNotFound],
        &watch.findings.take(),
    );

    // An origin that says it is ready, when the drill takes it to be cut off.
    checks::readiness(watch, 0, false).await;
    tally.expect(&[ReadinessUntrue], &watch.findings.take());

    // Redis is dead for good, and all sells without it.
    join_all(rig.topology.nodes().iter().map(|node| world.kill(node))).await;
    checks::gate(rig, watch, sale, &[0], 1).await;
    tally.expect(&[GateNotBack], &watch.findings.take());

    // One origin never recovers, while the other sells and takes payments.
    watch.gather_winners(sale).await;
    rig.mysql_proxies[1].cut();
    watch.fault_begins(&[]);
    let measure = async {
        let now = Instant::now();
        tokio::join!(
            watch.until_back(Service::Selling, now),
            watch.until_back(Service::Paying, now),
            checks::pause(watch, 1, &switches[1], false)
        );
        watch.is_over.set(true);
    };
    tokio::join!(measure, watch.probe(sale));
    tally.expect(
        &[SellingNotBack, PayingNotBack, PaymentLate, PauseNotBack],
        &watch.findings.take(),
    );

    world.kill("edge").await;
    checks::listing(world, watch).await;
    tally.expect(&[ListingDown], &watch.findings.take());
}
