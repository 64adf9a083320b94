//! The shoppers of a run. Each has one habit, and goes through the edge as the pages do.

use fastrand::Rng;
use futures_util::future::join_all;
use harness::{Shopper, sleep_ms};

use super::run::{PLAY_MS, Run};
use super::staff;
use super::visit::Visit;
use Habit::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Habit {
    PaysAtOnce,
    /// Never comes back from Stripe, so only a report or the sweep finds the payment.
    PaysAndLeaves,
    /// Taps three times at once, and pays on every page that this gives.
    TapsAgain,
    PaysJustBeforeTheEnd,
    PaysJustAfterTheEnd,
    /// Can pay only if Stripe could not be told to close the page.
    PaysLongAfterTheEnd,
    CancelsAndPays,
    PaysAsStaffCancel,
    TriesBadCardFirst,
    /// The bank takes the authorisation back, unless it is captured first.
    LosesAuthorisation,
    SharesCard,
    SharesAddress,
    LeavesPageOpen,
    NeverTaps,
}

/// They come at the start, and there is a unit for each.
pub const FIRST_WAVE: [Habit; 18] = [
    PaysAtOnce,
    PaysAtOnce,
    PaysAndLeaves,
    TapsAgain,
    PaysJustBeforeTheEnd,
    PaysJustAfterTheEnd,
    PaysLongAfterTheEnd,
    CancelsAndPays,
    CancelsAndPays,
    PaysAsStaffCancel,
    TriesBadCardFirst,
    LosesAuthorisation,
    SharesCard,
    SharesCard,
    SharesAddress,
    SharesAddress,
    LeavesPageOpen,
    NeverTaps,
];
/// They wait for freed units, and so stand in the way of late payments.
const LATECOMERS: usize = 10;
/// Within the edge's throttle for a buyer.
pub const POLL_MS: u64 = 700;

pub async fn crowd(run: &Run<'_>, mut random: Rng) {
    let mut arrivals = Vec::new();
    for habit in FIRST_WAVE {
        arrivals.push((habit, random.u64(..1_200)));
    }
    for _ in 0..LATECOMERS {
        let habit = random.choice(FIRST_WAVE).unwrap();
        arrivals.push((habit, random.u64(1_500..PLAY_MS / 2)));
    }
    let mut visits = Vec::new();
    for (number, (habit, after_ms)) in arrivals.into_iter().enumerate() {
        let random = random.fork();
        visits.push(async move {
            sleep_ms(after_ms).await;
            shop(run, number, habit, random).await
        });
    }
    join_all(visits).await;
}

/// A shopper whose hold lapses before they have a page starts again.
async fn shop(run: &Run<'_>, number: usize, habit: Habit, mut random: Rng) -> Option<()> {
    let shopper = run.rig.world.shopper();
    loop {
        let order = win(run, &shopper).await.filter(|_| habit != NeverTaps)?;
        let mut visit = Visit::new(run, shopper.clone(), &order, number, habit, random.fork());
        let pages = visit.ask_for_pages().await;
        if !pages.is_empty() {
            return tokio::join!(visit.play(&pages), staff::look_after(run, &order, random)).0;
        }
    }
}

/// Gives the order's id, unless the play ends first.
async fn win(run: &Run<'_>, shopper: &Shopper) -> Option<String> {
    let mut link = None;
    while run.is_playing() {
        if link.is_none() {
            link = run.sale.ask(shopper, "a:1").await.ok();
        }
        if let Some(sent) = &link {
            let answer = run.sale.send(sent).await;
            if matches!(answer.status, 200 | 201) {
                return Some(sent.order_id.clone());
            }
            link = link.filter(|_| answer.asks_for_retry());
        }
        sleep_ms(POLL_MS).await;
    }
    None
}
