//! A purchase by a buyer who has thousands of orders in the sale, beside one by a new buyer.

use serde_json::json;

use crate::checks::Expected;
use crate::contender::{Contender, Setup};
use crate::lineup::Lineup;
use crate::report::Report;
use crate::requests::{self, new_buyer};
use crate::stand::Stand;
use crate::timing;

const TABLE: &str = "A lone buyer in a large sale";
const NEW: &str = "A new buyer";
const REGULAR: &str = "A buyer with 4,000 orders";

const LIMIT_PER_BUYER: usize = 10_000;
/// More than the limit, so that the sale's own counts cannot show that a buyer is within it.
const OTHERS_ORDERS: usize = 12_000;
const REGULARS_ORDERS: usize = 4_000;
const FILLING_CONNECTIONS: usize = 256;
const PURCHASES_A_TURN: usize = 50;

pub async fn run(stand: &mut Stand, report: &mut Report, lineup: Lineup) {
    for contender in lineup.contenders(&[]) {
        take_turns(stand, report, contender).await;
        let latency = |row| report.median(TABLE, &contender.row(row), |sample| sample.p50_ms);
        let ratio = latency(REGULAR) / latency(NEW);
        report.figure(contender.key("regular_buyer_latency"), ratio);
    }
}

async fn take_turns(stand: &mut Stand, report: &mut Report, contender: Contender) {
    let setup = Setup {
        terms: json!({"limit_per_buyer": LIMIT_PER_BUYER}),
        ..Setup::default()
    };
    let running = contender.start(stand, &setup).await;
    let env = &stand.world.env;
    let regular = new_buyer();
    let by_regular =
        |count| requests::purchases_by(env, &running.sales, count, || regular.clone()).requests;
    let by_new_buyers = |count| requests::purchases(env, &running.sales, count);
    let buyers = |connections| running.patient_buyers(stand, connections);

    for purchases in [by_new_buyers(OTHERS_ORDERS), by_regular(REGULARS_ORDERS)] {
        let outcome = buyers(FILLING_CONNECTIONS).run(purchases).await;
        outcome.expect_only(&[200, 201]);
    }
    timing::until_outbox_is_empty(stand).await;

    let mut held = OTHERS_ORDERS + REGULARS_ORDERS;
    for _ in 0..stand.rounds {
        for (row, purchases) in [
            (NEW, by_new_buyers(PURCHASES_A_TURN)),
            (REGULAR, by_regular(PURCHASES_A_TURN)),
        ] {
            let (sample, count) = running.time(stand, buyers(1), purchases, 201).await;
            report.add(TABLE, &contender.row(row), sample);
            held += count;
        }
    }
    running
        .check_and_stop(stand, Expected { held, paid: 0 })
        .await;
}
