//! What open sales cost while nobody buys.

use std::time::Instant;

use doorbuster_shared::limits::UNSETTLED_SALES;
use harness::sleep_ms;

use crate::checks::Expected;
use crate::contender::{Contender, Setup};
use crate::lineup::Lineup;
use crate::report::{Report, median};
use crate::requests;
use crate::stand::Stand;
use crate::timing;

/// One sale in this many has holds.
const HOLDS_IN_ONE_OF: usize = 10;
const HOLDS_IN_EACH: usize = 5;
const CONNECTIONS: usize = 16;
/// An origin takes a sale for idle about five seconds after its last change.
const SETTLE_MS: u64 = 6_000;

pub async fn run(stand: &mut Stand, report: &mut Report, lineup: Lineup) {
    for contender in lineup.contenders(&[]) {
        for (key, sales) in [
            ("no_sales_core_share", 0),
            ("idle_sales_core_share", UNSETTLED_SALES as usize),
        ] {
            let share = core_share(stand, contender, sales).await;
            let title = contender.title();
            xtask::step(&format!(
                "{sales} idle sales, {title}: {share:.3} of a core"
            ));
            report.figure(contender.key(key), share);
        }
    }
}

/// Of the origin and both stores. It is the median of as many spells as there are rounds.
async fn core_share(stand: &mut Stand, contender: Contender, sales: usize) -> f64 {
    let setup = Setup {
        sales,
        ..Setup::default()
    };
    let running = contender.start(stand, &setup).await;
    let buy = async |sales: &[String], each: usize| {
        let buyers = running.patient_buyers(stand, CONNECTIONS);
        let purchases = requests::purchases(&stand.world.env, sales, each * sales.len());
        buyers.run(purchases).await.expect_only(&[200, 201]);
        each * sales.len()
    };
    let (with_holds, untouched) = running.sales.split_at(sales / HOLDS_IN_ONE_OF);
    let mut held = buy(with_holds, HOLDS_IN_EACH).await;
    timing::until_outbox_is_empty(stand).await;
    sleep_ms(SETTLE_MS).await;

    let mut shares = Vec::new();
    for _ in 0..stand.rounds {
        let before = running.cpu(stand);
        let started = Instant::now();
        tokio::time::sleep(stand.duration).await;
        let used = running.cpu(stand).all - before.all;
        shares.push(used / started.elapsed().as_secs_f64());
    }

    // Sales that were left alone all this time must still sell.
    held += buy(&untouched[..with_holds.len()], 1).await;
    running
        .check_and_stop(stand, Expected { held, paid: 0 })
        .await;
    median(shares)
}
