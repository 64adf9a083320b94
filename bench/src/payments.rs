//! Payments beside purchases on one sale: each by itself, and both at once.

use crate::checks::Expected;
use crate::contender::{BUYERS, Contender, Running, Setup};
use crate::lineup::Lineup;
use crate::load::{Load, Outcome};
use crate::report::{Field, RATE, Report, Sample, WITH_FEED};
use crate::requests;
use crate::stand::Stand;
use crate::timing;

const TABLE: &str = "Payments and purchases on one sale";
const PURCHASES: &str = "Purchases alone";
const PAYMENTS: &str = "Payments alone";
const MIXED_PURCHASES: &str = "Purchases during payments";
const MIXED_PAYMENTS: &str = "Payments during purchases";

/// What follows the purchases that a round begins with.
#[derive(Clone, Copy)]
pub struct Phases {
    pub mixed: bool,
    pub payments_alone: bool,
}

/// What was answered while purchases and payments ran at once.
struct Mixed {
    purchases: Sample,
    payments: Sample,
    bought: usize,
    paid: usize,
}

pub async fn run(stand: &mut Stand, report: &mut Report, lineup: Lineup, phases: Phases) {
    for contender in lineup.turns(stand.rounds, &[]) {
        round(stand, report, contender, phases).await;
    }
    for contender in lineup.contenders(&[]) {
        let median = |row, field: Field| report.median(TABLE, &contender.row(row), field);
        let share = |row, field| median(row, field) / median(PURCHASES, field);
        let mut figures = Vec::new();
        if phases.payments_alone {
            figures.push(("payments", share(PAYMENTS, RATE)));
            figures.push(("payments_with_feed", share(PAYMENTS, WITH_FEED)));
        }
        if phases.mixed {
            figures.push(("purchases_kept_in_payments", share(MIXED_PURCHASES, RATE)));
            figures.push((
                "payments_a_second_in_purchases",
                median(MIXED_PAYMENTS, RATE),
            ));
        }
        for (key, value) in figures {
            report.figure(contender.key(key), value);
        }
    }
    if lineup == Lineup::OtherBinary && phases.payments_alone {
        let rate = |who: Contender| report.median(TABLE, &who.row(PAYMENTS), RATE);
        let ratio = rate(Contender::Product) / rate(Contender::OtherBinary);
        report.figure("vs_other_payments", ratio);
    }
}

/// Each phase starts with the feed complete, so none pays for the one before.
async fn round(stand: &mut Stand, report: &mut Report, contender: Contender, phases: Phases) {
    let running = contender.start(stand, &Setup::default()).await;
    let count = contender.requests_for(stand.duration);
    let purchases = requests::purchases(&stand.world.env, &running.sales, count);
    let buyers = running.buyers(stand, BUYERS);
    let (sample, mut bought) = running.time(stand, buyers, purchases, 201).await;
    report.add(TABLE, &contender.row(PURCHASES), sample);

    let mut paid = 0;
    if phases.mixed {
        let mixed = both_at_once(stand, &running, bought).await;
        report.add(TABLE, &contender.row(MIXED_PURCHASES), mixed.purchases);
        report.add(TABLE, &contender.row(MIXED_PAYMENTS), mixed.payments);
        bought += mixed.bought;
        paid += mixed.paid;
    }
    if phases.payments_alone {
        let payments = payments_for_holds(stand, &running).await;
        let payers = running.payers(stand);
        let (sample, count) = running.time(stand, payers, payments, 200).await;
        report.add(TABLE, &contender.row(PAYMENTS), sample);
        paid += count;
    }
    let held = bought - paid;
    running.check_and_stop(stand, Expected { held, paid }).await;
}

/// In no order, as buyers do not pay in the order in which they bought.
async fn payments_for_holds(stand: &Stand, running: &Running) -> Vec<Vec<u8>> {
    let mut held = running.order_ids(stand, "held").await;
    fastrand::shuffle(&mut held);
    requests::payments(&stand.world.env, &held)
}

/// The rates count only what was answered while both sides were still sending. The CPU time and the
/// feed's time are left out, as the two sides' cannot be told apart.
async fn both_at_once(stand: &Stand, running: &Running, bought_alone: usize) -> Mixed {
    let purchases = requests::purchases(&stand.world.env, &running.sales, 2 * bought_alone);
    let payments = payments_for_holds(stand, running).await;
    let (purchases, payments) = Load::run_both([
        (running.buyers(stand, BUYERS), purchases),
        (running.payers(stand), payments),
    ])
    .await;
    purchases.expect_only(&[200, 201]);
    payments.expect_only(&[200]);
    timing::until_outbox_is_empty(stand).await;

    let end = purchases.sending_ended.min(payments.sending_ended).unwrap();
    let sample = |outcome: &Outcome, status| Sample {
        rate: outcome.rate_until(end),
        drained_rate: f64::NAN,
        ..Sample::new(outcome.answers(), outcome, status, f64::NAN)
    };
    Mixed {
        purchases: sample(&purchases, 201),
        payments: sample(&payments, 200),
        bought: purchases.answers(),
        paid: payments.answers(),
    }
}
