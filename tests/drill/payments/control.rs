//! Shows that the payment drill can fail. A small sale ends clean, and is then spoilt once for each
//! kind of finding. A kind that does not fire fails the drill.

use std::collections::BTreeSet;
use std::path::Path;

use clap::ValueEnum;
use fastrand::Rng;
use harness::{eventually, until};
use serde_json::{Value, json};

use super::checker;
use super::evidence::Evidence;
use super::findings::Finding::{self, *};
use super::journal::Journal;
use super::rig::Rig;
use super::run::Run;
use super::shoppers::Habit::{self, PaysAtOnce, SharesCard};
use super::visit::Visit;
use crate::rig::ORIGINS;

/// Nothing lapses, however slow the machine is.
const HOLD_SECONDS: u64 = 3_600;

type Forgery = fn(&mut Evidence, &mut Journal);

/// These change only what the checker is shown. The third page and payment are the released ones.
const FORGERIES: [(Finding, Forgery); 13] = [
    (PaidTooSoon, |_, journal| {
        journal.told_paid_at_ms.values_mut().for_each(|at| *at = 0);
    }),
    (PaidTooSoon, |evidence, _| {
        evidence.events.iter_mut().for_each(|event| event.at_ms = 0);
    }),
    (ChargeDiffers, |evidence, _| {
        evidence
            .orders
            .iter_mut()
            .for_each(|it| it.charged = Some(1));
    }),
    (RefundDiffers, |evidence, _| {
        evidence.payments[0].refunded = 1
    }),
    (StaffNotTold, |evidence, _| {
        evidence.orders[0].charge.as_mut().unwrap().state = "refund_failed".into();
    }),
    (AuthorisationLeft, |evidence, _| {
        evidence.payments[2].status = "requires_capture".into();
    }),
    (PageLeftOpen, |evidence, _| {
        evidence.pages[2].status = "open".into()
    }),
    (PastCardLimit, |_, journal| {
        journal.payers.values_mut().for_each(|it| it.card.clear());
    }),
    (PastAddressLimit, |_, journal| {
        journal.payers.values_mut().for_each(|it| it.house = 0);
    }),
    (Oversold, |evidence, _| evidence.stock = 2),
    (PaidEventsNotOne, |evidence, _| {
        evidence.events.extend_from_within(..)
    }),
    (PaidEventsNotOne, |evidence, _| {
        evidence
            .events
            .iter_mut()
            .for_each(|event| event.kind.clear());
    }),
    (AuditFailed, |evidence, _| evidence.audit.ok = false),
];

pub async fn run(folder: &Path) -> bool {
    let rig = Rig::start(folder, "control").await;
    let run = Run::open(&rig, 0, 4, HOLD_SECONDS).await;
    let paid_page = buy(&run, 0, PaysAtOnce, "paid").await;
    buy(&run, 1, SharesCard, "paid").await;
    let released_page = buy(&run, 2, SharesCard, "cancelled").await;
    let (evidence, findings) = run.come_to_rest().await;
    if !findings.is_clean() {
        println!("The control FAILED before anything was spoilt:{findings}");
        return false;
    }

    let mut verdicts = Vec::new();
    for (finding, forge) in FORGERIES {
        let mut evidence = evidence.clone();
        let mut journal = run.journal.borrow().clone();
        forge(&mut evidence, &mut journal);
        let is_found = checker::check(&evidence, &journal).count(finding) > 0;
        verdicts.push((finding, is_found));
    }

    // The rest is done to the real books and the real ledger.
    let is_found = async |finding| (finding, run.check().await.1.count(finding) > 0);
    for (finding, page) in [
        (ChargedWithoutUnit, released_page),
        (ChargedTwice, paid_page),
    ] {
        let line = format!("POST sessions/{page}/charge-again");
        rig.world.stripe().control(&line, Value::Null).await.is(200);
        verdicts.push(is_found(finding).await);
    }
    let order = rig.world.shopper().win(&run.sale.id).await;
    verdicts.push(is_found(NotAtRest).await);
    let line = format!("POST /admin/orders/{}/pay", order["id"].as_str().unwrap());
    rig.admin(&line, json!({"payment_id": "by-hand"}))
        .await
        .is(200);
    verdicts.push(is_found(PaidWithoutCharge).await);
    rig.world.kill(ORIGINS[1]).await;
    verdicts.push((OriginStopped, !rig.cease_fire().await));

    let is_shown = |finding: &&Finding| {
        verdicts.contains(&(**finding, true)) && !verdicts.contains(&(**finding, false))
    };
    let (shown, missed): (BTreeSet<&Finding>, _) =
        Finding::value_variants().iter().partition(is_shown);
    println!("The control's spoilt books and ledgers were caught as {shown:?}");
    if !missed.is_empty() {
        println!("FAILED: these did not fire: {missed:?}");
    }
    missed.is_empty()
}

/// A new shopper wins, pays, and sees their order come to `state`. Gives their page.
async fn buy(run: &Run<'_>, number: usize, habit: Habit, state: &str) -> String {
    let shopper = run.rig.world.shopper();
    let order = shopper.win(&run.sale.id).await;
    let id = order["id"].as_str().unwrap();
    let mut visit = Visit::new(run, shopper, id, number, habit, Rng::with_seed(0));
    let page = eventually("there is a page", async || visit.tap().await).await;
    visit.pay(&page).await.expect("the page takes a payment");
    run.rig.world.until_state(&order, state).await;
    until("the shopper is told", async || {
        visit.call("GET", "").await.outcome() == state
    })
    .await;
    page
}
