//! Finds the charges that need attention, and attends to several at once, each with its own retries.
//! No lock or connection to the ledger is held while Stripe answers.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::Payments;
use super::attending::Setback;
use super::opening::MAX_OPENINGS;
use crate::clock;
use crate::ledger::charges::{self, Leased, Room};
use crate::providers::stripe::StripeError;
use crate::rules::charge::{retry_in_ms, sweep_in_ms};
use crate::services::JobLog;

const AT_ONCE: usize = 32;
/// The connections to Stripe that one origin may have.
pub const MAX_OPEN_CALLS: usize = AT_ONCE + MAX_OPENINGS;
const ROUND_EVERY: Duration = Duration::from_millis(200);
/// That is up to 20 calls a second, of the 100 that Stripe allows a live account.
const SWEEPS_IN_ROUND: usize = 2;
/// Short, so that another origin soon goes on where one has died.
const LEASE_MS: i64 = 4_000;
const RENEW_EVERY: Duration = Duration::from_millis(1_500);
/// Once Stripe limits the rate, the room that is left goes to the shoppers who press Pay.
const REST_WHEN_LIMITED: Duration = Duration::from_secs(1);

enum Pace {
    GoOn,
    Rest,
}

impl Payments {
    /// It may be dropped at any moment: the leases then run out.
    pub async fn keep_in_line(self: Arc<Self>) {
        if self.settings.is_none() {
            return;
        }
        let mut log = JobLog::new("payments");
        let mut attending = JoinSet::new();
        let mut next_round = Instant::now();
        loop {
            let mut for_sweeps = 0;
            if Instant::now() >= next_round {
                next_round = Instant::now() + ROUND_EVERY;
                for_sweeps = SWEEPS_IN_ROUND;
            }
            let in_all = AT_ONCE - attending.len();
            if in_all > 0 {
                let room = Room {
                    in_all,
                    for_sweeps,
                    lease_ms: LEASE_MS,
                };
                let leased = charges::lease(&self.stores.ledger, room).await;
                log.note(&leased);
                for leased in leased.unwrap_or_default() {
                    attending.spawn(self.clone().work_on(leased));
                }
            }
            tokio::select! {
                () = sleep_until(next_round) => {}
                () = self.has_news.notified() => {}
                Some(Ok(Pace::Rest)) = attending.join_next() => sleep(REST_WHEN_LIMITED).await,
            }
            while attending.try_join_next().is_some() {}
        }
    }

    async fn work_on(self: Arc<Self>, leased: Leased) -> Pace {
        let ledger = &self.stores.ledger;
        let order = leased.order_id;
        let outcome = tokio::select! {
            outcome = self.attend(order) => outcome,
            never = self.keep_leased(leased) => match never {},
        };
        // If the ledger takes neither of these, the lease runs out and the work is done again.
        match outcome {
            Ok(None) => {}
            Ok(Some(charge)) => {
                let sweep_in_ms = sweep_in_ms(&charge, clock::now());
                let _ = charges::finish(ledger, leased, &charge.session.id, sweep_in_ms).await;
            }
            Err(setback) => {
                let cause = setback.to_string();
                if leased.failures == 0 {
                    tracing::warn!(%order, cause, "a payment has to wait, and will be tried again");
                }
                let retry_in_ms = retry_in_ms(leased.failures, fastrand::f64());
                let _ = charges::fail(ledger, leased, &cause, retry_in_ms).await;
                if let Setback::Stripe(StripeError::RateLimited) = setback {
                    return Pace::Rest;
                }
            }
        }
        Pace::GoOn
    }

    /// A lease only saves calls. Two origins that attend to one charge do no harm.
    async fn keep_leased(&self, leased: Leased) -> Infallible {
        loop {
            sleep(RENEW_EVERY).await;
            let _ = charges::renew(&self.stores.ledger, leased.order_id, LEASE_MS).await;
        }
    }
}
