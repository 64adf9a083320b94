//! The shoppers of a run. Each has one habit, and goes through the edge as the pages do.

use std::pin::pin;
use std::time::Duration;

use fastrand::Rng;
use futures_util::future::join_all;
use harness::{Shopper, sleep_ms};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::journal::Tally;
use super::run::Run;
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

/// A run has a shopper with each of these, and some more who have any.
const HABITS: [Habit; 18] = [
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
const MORE_SHOPPERS: usize = 10;
/// Within the edge's throttle for a buyer.
pub const POLL_MS: u64 = 700;
/// So many are between their first try and their page at once. On a slow machine the crowd then
/// comes more slowly, where all at once they would only hear `busy` until their holds had lapsed.
const AT_THE_DOOR: usize = 3;
/// One who has no page by then makes room, and goes on tapping.
const LONGEST_AT_THE_DOOR: Duration = Duration::from_secs(2);

pub async fn crowd(run: &Run<'_>, mut random: Rng) {
    let mut habits = HABITS.to_vec();
    random.shuffle(&mut habits);
    for _ in 0..MORE_SHOPPERS {
        habits.extend(random.choice(HABITS));
    }
    let door = Semaphore::new(AT_THE_DOOR);
    let come = |(number, habit)| shop(run, &door, number, habit, random.fork());
    join_all(habits.into_iter().enumerate().map(come)).await;
}

/// A shopper whose hold lapses before they have a page starts again.
async fn shop(run: &Run<'_>, door: &Semaphore, number: usize, habit: Habit, mut random: Rng) {
    let shopper = run.rig.world.shopper();
    // The latecomers wait for freed units, and so stand in the way of late payments.
    if number >= run.stock {
        run.until_wins(run.stock).await;
        sleep_ms(random.u64(..3_000)).await;
    }
    while run.is_playing() {
        let place = door.acquire().await;
        let Some(order) = try_to_win(run, &shopper).await else {
            drop(place);
            sleep_ms(POLL_MS).await;
            continue;
        };
        run.count(Tally::Wins);
        if habit == NeverTaps {
            return;
        }
        let mut visit = Visit::new(run, shopper.clone(), &order, number, habit, random.fork());
        let pages = {
            let mut asking = pin!(visit.ask_for_pages());
            let early = timeout(LONGEST_AT_THE_DOOR, &mut asking).await;
            drop(place);
            match early {
                Ok(pages) => pages,
                Err(_) => asking.await,
            }
        };
        if !pages.is_empty() {
            if visit.use_pages(&pages).await {
                tokio::join!(visit.watch(), staff::look_after(run, &order, random));
            }
            return;
        }
    }
}

/// Sends one link until the answer is definite. Gives the order's id if it has won.
async fn try_to_win(run: &Run<'_>, shopper: &Shopper) -> Option<String> {
    let link = run.sale.ask(shopper, "a:1").await.ok()?;
    while run.is_playing() {
        let answer = run.sale.send(&link).await;
        if !answer.asks_for_retry() {
            return matches!(answer.status, 200 | 201).then_some(link.order_id);
        }
        sleep_ms(POLL_MS).await;
    }
    None
}
