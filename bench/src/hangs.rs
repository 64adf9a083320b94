//! What a shop that hangs on a few webhooks does to the others.

use std::time::Duration;

use crate::checks::Expected;
use crate::contender::{Contender, Setup};
use crate::lineup::Lineup;
use crate::report::{Report, median};
use crate::requests;
use crate::shop::{Manner, Shop};
use crate::stand::Stand;

const EVENTS: usize = 2_000;
const HANGS_ON_ONE_IN: usize = 50;
const ANSWER_TAKES: Duration = Duration::from_millis(50);
const CONNECTIONS: usize = 256;
/// Three of an origin's time-outs.
const GIVE_UP_AFTER: Duration = Duration::from_secs(30);

/// Of the events that the shop does not hang on.
struct Arrival {
    /// From the first until the last, or until the benchmark gave up.
    seconds: f64,
    /// Below 1 if it gave up.
    share: f64,
}

pub async fn run(stand: &mut Stand, report: &mut Report, lineup: Lineup) {
    for contender in lineup.contenders(&[]) {
        let mut usual = Vec::new();
        let mut with_hangs = Vec::new();
        let mut share = 1.0;
        for _ in 0..stand.rounds {
            let arrival = round(stand, contender, None).await;
            assert_eq!(arrival.share, 1.0, "webhooks were late with no hang");
            usual.push(arrival.seconds);
            let arrival = round(stand, contender, Some(HANGS_ON_ONE_IN)).await;
            with_hangs.push(arrival.seconds);
            if arrival.share < 1.0 {
                // No median may hide this round, and more like it would tell nothing new.
                with_hangs = vec![arrival.seconds];
                share = arrival.share;
                xtask::step("Gave up: `webhooks_with_hangs` is only a lower bound");
                break;
            }
        }
        let usual = median(usual);
        let with_hangs = median(with_hangs);
        for (key, value) in [
            ("webhooks_with_hangs", with_hangs / usual),
            ("webhooks_with_hangs_arrived", share),
            ("webhooks_with_hangs_seconds", with_hangs),
            ("webhooks_without_hangs_seconds", usual),
        ] {
            report.figure(contender.key(key), value);
        }
    }
}

async fn round(stand: &mut Stand, contender: Contender, hangs_on_one_in: Option<usize>) -> Arrival {
    let manner = Manner {
        delay: ANSWER_TAKES,
        hangs_on_one_in,
    };
    let shop = Shop::open(&stand.world.env, manner);
    let setup = Setup {
        webhook_url: Some(shop.url.clone()),
        ..Setup::default()
    };
    let running = contender.start(stand, &setup).await;
    let buyers = running.patient_buyers(stand, CONNECTIONS);
    let purchases = requests::purchases(&stand.world.env, &running.sales, EVENTS);
    buyers.run(purchases).await.expect_only(&[200, 201]);

    let hanging = hangs_on_one_in.map_or(0, |one_in| EVENTS / one_in);
    let others = EVENTS - hanging;
    let heard = shop.until_heard(others, GIVE_UP_AFTER).await;
    let first_at = heard.first_at.expect("no webhook came");
    let mut taken = first_at.elapsed();
    if heard.count == others {
        taken = heard.last_at.unwrap() - first_at;
        // Those that hang must not have been dropped, or counted as delivered.
        running.until_pending_webhooks(hanging).await;
    }
    let seconds = taken.as_secs_f64();
    xtask::step(&format!(
        "Webhooks with {hanging} that hang, {}: {} of {others} in {seconds:.2} s",
        contender.title(),
        heard.count
    ));
    let expected = Expected {
        held: EVENTS,
        paid: 0,
    };
    running.check_and_stop(stand, expected).await;
    Arrival {
        seconds,
        share: heard.count as f64 / others as f64,
    }
}
