//! The people in a drill's waiting room: shoppers who wait as a page does, some who leave or push
//! in, and an operator who restocks.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use harness::{Answer, Waiter, sleep_ms};

use super::{RETRY_MS, Room, wait_as_told};
use crate::sale::Link;
use crate::watch::Watch;

/// They are there before the start, and stay to the end.
const SHUFFLED: u64 = 24;
/// They come one by one for as long as the run lasts, and give up after a while.
const MOST_LATECOMERS: u64 = 600;
const ARRIVAL_GAP_MS: u64 = 500;
const RESTOCK_GAP_MS: u64 = 4_000;

/// Runs until the watch is over.
pub async fn run(room: &Room, watch: &Watch, seed: u64) {
    let arrive = async |index: u64| {
        let mut random = fastrand::Rng::with_seed(!seed.wrapping_mul(1_000).wrapping_add(index));
        let mut leaves_at = None;
        if let Some(late) = index.checked_sub(SHUFFLED) {
            tokio::select! {
                () = sleep_ms((late + 1) * ARRIVAL_GAP_MS) => {}
                () = watch.until_over() => return,
            }
            leaves_at = Some(Instant::now() + Duration::from_secs(random.u64(..30)));
        }
        let visit = Visit {
            room,
            watch,
            sku: if random.u8(..3) == 0 { "b" } else { "a" },
            leaves_at,
            random,
        };
        visit.run().await;
    };
    let restock = async {
        while !watch.is_over.get() {
            tokio::select! {
                () = sleep_ms(RESTOCK_GAP_MS) => room.sale.restock(&watch.origins[0], 1).await,
                () = watch.until_over() => {}
            }
        }
    };
    let arrivals = join_all((0..SHUFFLED + MOST_LATECOMERS).map(arrive));
    tokio::join!(arrivals, restock, room.keep_looking(watch));
}

struct Visit<'a> {
    room: &'a Room,
    watch: &'a Watch,
    sku: &'static str,
    leaves_at: Option<Instant>,
    random: fastrand::Rng,
}

impl Visit<'_> {
    fn is_here(&self) -> bool {
        !self.watch.is_over.get() && self.leaves_at.is_none_or(|at| Instant::now() < at)
    }

    /// Whoever has had their turn keeps polling, so that a call that is taken back has a witness.
    async fn run(mut self) {
        let Some(waiter) = self.join().await else {
            return;
        };
        let is_pushy = self.random.u8(..5) == 0;
        // One in ten leaves the tab open, and never buys.
        let mut is_done = self.random.u8(..10) == 0;
        while self.is_here() {
            let turn = self.room.poll(&waiter, self.sku).await;
            match turn.outcome() {
                _ if is_done => {}
                "called" => is_done = self.buy(&waiter).await,
                "sold_out" if turn.body["waitlist"] == true => {
                    let answer = self.room.apply(&waiter, self.sku).await;
                    // An application with no answer may have made an entry.
                    is_done = answer.status != 409;
                }
                "before_start" | "waiting" if is_pushy => {
                    self.push_in(&waiter).await;
                }
                _ => {}
            }
            wait_as_told(&turn).await;
        }
    }

    async fn join(&self) -> Option<Waiter> {
        let shopper = self.watch.origins[0].shopper();
        while !self.watch.is_over.get() {
            if let Some(waiter) = self.room.join(&shopper).await {
                return Some(waiter);
            }
            sleep_ms(RETRY_MS).await;
        }
        None
    }

    /// Asks for a link out of turn, and once more how the ticket stands if one comes.
    async fn push_in(&self, waiter: &Waiter) {
        if self.room.ask(waiter, self.sku).await.is_some() {
            self.room.poll(waiter, self.sku).await;
        }
        let stranger = self.watch.origins[0].shopper();
        self.room.push_in(&stranger, self.sku, None).await;
    }

    /// Gives whether they have won. A friend tries the called ticket first.
    async fn buy(&mut self, waiter: &Waiter) -> bool {
        let Self { room, watch, .. } = *self;
        let friend = watch.origins[0].shopper();
        room.push_in(&friend, self.sku, Some(waiter)).await;
        let Some(link) = room.ask(waiter, self.sku).await else {
            return false;
        };
        let order = self.keep_sending(&link).await;
        if !matches!(order.status, 200 | 201) {
            return false;
        }
        match self.random.u8(..10) {
            // Only `a` is restocked, and the waitlist needs units that come back.
            0..=2 if self.sku == "a" => watch.pay(&room.sale, self.random.usize(..2), &link).await,
            3..=5 => drop(waiter.shopper.cancel(&order.body).await),
            _ => {}
        }
        true
    }

    /// Until the answer is final, since an entry is passed over if its buyer has a hold.
    async fn keep_sending(&self, link: &Link) -> Answer {
        loop {
            let answer = self.room.buy(link).await;
            let is_final = answer.status != 0 && !answer.asks_for_retry();
            if is_final || self.watch.is_over.get() {
                return answer;
            }
            wait_as_told(&answer).await;
        }
    }
}
