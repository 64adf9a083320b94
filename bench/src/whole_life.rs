//! Orders a second that are bought, paid, and announced to the shop by webhook.

use std::collections::HashSet;
use std::time::Duration;

use doorbuster_shared::event::EventType;

use crate::baselines::Kind;
use crate::checks::Expected;
use crate::contender::Contender::{self, Baseline, Product};
use crate::contender::{PAYERS, Setup};
use crate::lineup::Lineup;
use crate::load::Sequels;
use crate::report::{RATE, Report, Sample};
use crate::requests;
use crate::shop::{Manner, Shop};
use crate::stand::Stand;

const TABLE: &str = "Orders bought, paid and announced";
const RIVALS: [Contender; 2] = [Baseline(Kind::RowLock), Baseline(Kind::Lua)];
/// How long the webhooks may take after the last payment.
const GIVE_UP_AFTER: Duration = Duration::from_secs(180);

pub async fn run(stand: &mut Stand, report: &mut Report, lineup: Lineup) {
    for contender in lineup.turns(stand.rounds, &RIVALS) {
        let sample = round(stand, contender).await;
        report.add(TABLE, contender.title(), sample);
    }
    lineup.compare_binaries(report, "vs_other_whole_life", TABLE, RATE);
    if lineup == Lineup::Rivals {
        let rate = |contender: Contender| report.median(TABLE, contender.title(), RATE);
        let best = RIVALS.map(rate).into_iter().fold(0.0, f64::max);
        let ratio = rate(Product) / best;
        report.figure("whole_life", ratio);
    }
}

/// Each caller buys, pays for that order, and starts again as a new buyer. The clock stops when the
/// shop has heard both events of every order. Latencies are those of a purchase and its payment.
async fn round(stand: &mut Stand, contender: Contender) -> Sample {
    let shop = Shop::open(&stand.world.env, Manner::default());
    let setup = Setup {
        webhook_url: Some(shop.url.clone()),
        ..Setup::default()
    };
    let running = contender.start(stand, &setup).await;
    let env = &stand.world.env;
    let count = contender.requests_for(stand.duration) / 2;
    let purchases = requests::purchases_by(env, &running.sales, count, requests::new_buyer);
    let payments = Sequels {
        port: running.payers(stand).port,
        requests: requests::payments(env, &purchases.order_ids),
    };

    let before = running.cpu(stand);
    let buyers = running.buyers(stand, PAYERS);
    let mut outcome = buyers.run_with_sequels(purchases.requests, payments).await;
    outcome.expect_only(&[200]);
    let paid = outcome.answers();
    let heard = shop.until_heard(2 * paid, GIVE_UP_AFTER).await;
    assert_eq!(heard.count, 2 * paid, "{}: events heard", contender.title());
    let announced = heard.last_at.unwrap() - outcome.started;
    outcome.seconds = outcome.seconds.max(announced.as_secs_f64());
    let sample = running.sample(stand, before, &outcome, 200);

    let stored = HashSet::from_iter(running.order_ids(stand, "paid").await);
    for kind in [EventType::OrderHeld, EventType::OrderPaid] {
        let is_same = shop.orders_heard(kind) == stored;
        assert!(is_same, "the shop heard {kind:?} of other orders");
    }
    if running.origin.is_some() {
        running.until_pending_webhooks(0).await;
    }
    let expected = Expected { held: 0, paid };
    running.check_and_stop(stand, expected).await;
    sample
}
