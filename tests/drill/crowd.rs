//! The people in a drill's main sale: shoppers who buy, repeat, pay, cancel and walk away, and an
//! operator who restocks.

use futures_util::future::join_all;
use harness::api::insist;
use harness::{Answer, Shopper, sleep_ms};

use crate::sale::Sale;
use crate::watch::Watch;

const SHOPPERS_AT_ONCE: u64 = 16;
const BUYERS: usize = 120;
const WISHES: [&str; 4] = ["a:1", "a:1", "a:2", "a:1 b:1"];

/// Runs until the watch is over.
pub async fn run(sale: &Sale, watch: &Watch, seed: u64) {
    let buyers = watch.origins[0].shoppers(BUYERS);
    let shop = async |index: u64| {
        let mut random = fastrand::Rng::with_seed(seed.wrapping_mul(1_000) + index);
        while !watch.is_over.get() {
            let origin = random.usize(..watch.origins.len());
            if index == 0 {
                sale.restock(&watch.origins[origin], 3).await;
                sleep_ms(1_500).await;
            } else {
                visit(
                    sale,
                    watch,
                    &buyers[random.usize(..BUYERS)],
                    origin,
                    random.fork(),
                )
                .await;
                sleep_ms(random.u64(100..600)).await;
            }
        }
    };
    join_all((0..=SHOPPERS_AT_ONCE).map(shop)).await;
}

async fn visit(
    sale: &Sale,
    watch: &Watch,
    shopper: &Shopper,
    origin: usize,
    mut random: fastrand::Rng,
) {
    let wish = WISHES[random.usize(..WISHES.len())];
    // Some come with a link from before the sell-out, so that the gate and the ledger are asked
    // even then.
    let link = if random.bool() {
        sale.ask(shopper, wish).await
    } else {
        Ok(sale.sign(shopper, wish, random.i64(1_000..20_000)))
    };
    let Ok(link) = link else { return };
    // Whoever still has no answer when the run ends walks away. They may be waiting out their
    // throttle.
    let keep_sending = async || {
        tokio::select! {
            answer = insist(|| sale.send(&link)) => answer,
            () = watch.until_over() => Answer::default(),
        }
    };
    let order = match random.u8(..10) {
        0 => return,
        // Walks away after one try, whatever it said.
        1 => return drop(sale.send(&link).await),
        2 | 3 => join_all([(); 3].map(|()| keep_sending())).await.remove(0),
        _ => keep_sending().await,
    };
    match random.u8(..10) {
        _ if order.outcome() != "held" => {}
        0 | 1 => watch.pay(sale, origin, &link).await,
        2 => {
            sleep_ms(random.u64(1_500..3_500)).await;
            watch.pay(sale, origin, &link).await;
        }
        3 | 4 => drop(shopper.cancel(&order.body).await),
        _ => {}
    }
}
