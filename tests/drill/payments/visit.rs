//! A winner's way through the checkout, by their habit.

use fastrand::Rng;
use futures_util::future::join_all;
use harness::stripe::DECLINED_CARD;
use harness::{Answer, Shopper, now, sleep_ms};
use serde_json::{Value, json};

use super::journal::Payer;
use super::run::{PRICE, RATES, Run};
use super::shoppers::Habit::{self, *};
use super::shoppers::POLL_MS;
use super::staff;

/// The number of the card and of the house that are shared. The others have their shopper's.
const SHARED: usize = 999;

/// A step gives `None` when the shopper cannot go on.
pub struct Visit<'a> {
    run: &'a Run<'a>,
    shopper: Shopper,
    order: &'a str,
    number: usize,
    habit: Habit,
    random: Rng,
}

impl<'a> Visit<'a> {
    pub fn new(
        run: &'a Run<'a>,
        shopper: Shopper,
        order: &'a str,
        number: usize,
        habit: Habit,
        random: Rng,
    ) -> Self {
        Self {
            run,
            shopper,
            order,
            number,
            habit,
            random,
        }
    }

    pub async fn ask_for_pages(&self) -> Vec<String> {
        let taps = if self.habit == TapsAgain { 3 } else { 1 };
        let pages = join_all((0..taps).map(|_| self.tap())).await;
        pages.into_iter().flatten().collect()
    }

    /// Says whether the shopper has paid on any.
    pub async fn use_pages(&mut self, pages: &[String]) -> bool {
        let mut has_paid = false;
        for page in pages {
            has_paid |= self.use_page(page).await.is_some();
        }
        has_paid
    }

    async fn use_page(&mut self, page: &str) -> Option<()> {
        match self.habit {
            LeavesPageOpen => return None,
            PaysJustBeforeTheEnd => self.wait_for_end(-300..0).await?,
            PaysJustAfterTheEnd => self.wait_for_end(0..200).await?,
            PaysLongAfterTheEnd => self.wait_for_end(4_200..5_500).await?,
            TriesBadCardFirst => {
                let stripe = self.run.rig.world.stripe();
                stripe.pay(page, json!({"card": DECLINED_CARD})).await;
            }
            CancelsAndPays => {
                sleep_ms(self.random.u64(..2_500)).await;
                self.call("POST", "/cancel").await;
            }
            PaysAsStaffCancel => {
                let run = self.run;
                let order = self.order;
                let delay_ms = self.random.u64(..60);
                let paying = async {
                    sleep_ms(delay_ms).await;
                    self.pay(page).await
                };
                let cancelling = staff::act(run, order, "cancel", json!({}));
                return tokio::join!(cancelling, paying).1.map(drop);
            }
            // A hold is so short that a declined capture would leave no time to pay again.
            PaysAtOnce | LosesAuthorisation => {
                let later = json!({"pay_by": harness::in_seconds(12)});
                staff::act(self.run, self.order, "extend", later).await;
            }
            _ => sleep_ms(self.random.u64(..1_000)).await,
        }
        let payment = self.pay(page).await?;
        if self.habit == LosesAuthorisation {
            sleep_ms(self.random.u64(..100)).await;
            let line = format!("POST payments/{payment}/cancel");
            let stripe = self.run.rig.world.stripe();
            stripe.control(&line, Value::Null).await;
        }
        Some(())
    }

    /// Waits on the order's page for the outcome, and pays anew after a capture is declined.
    pub async fn watch(&mut self) -> Option<()> {
        while self.habit != PaysAndLeaves && self.run.is_playing() {
            let order = self.call("GET", "").await.body;
            match (order["state"].as_str(), order["charge"]["state"].as_str()) {
                (Some("held"), Some("declined")) => {
                    let page = self.tap().await?;
                    self.pay(&page).await;
                }
                (None | Some("held"), _) | (_, Some("open")) => {}
                _ => break,
            }
            sleep_ms(POLL_MS).await;
        }
        Some(())
    }

    /// Presses Pay until there is a page, and gives its session's id.
    pub async fn tap(&self) -> Option<String> {
        loop {
            let answer = self.call("POST", "/checkout").await;
            if let Some(url) = answer.body["url"].as_str() {
                let page = url.rsplit('/').next()?.to_owned();
                self.run.journal.borrow_mut().pages.insert(page.clone());
                return Some(page);
            }
            if !answer.asks_for_retry() || !self.run.is_playing() {
                return None;
            }
            sleep_ms(POLL_MS).await;
        }
    }

    /// Fills in Stripe's page, and gives the payment's id.
    pub async fn pay(&mut self, page: &str) -> Option<String> {
        let shared_if = |habit| {
            if self.habit == habit {
                SHARED
            } else {
                self.number
            }
        };
        let card = format!("5555555555550{:03}", shared_if(SharesCard));
        let house = shared_if(SharesAddress);
        let street = self.random.choice(["Harbour Street", "HARBOUR  STREET"])?;
        let rate = self.random.usize(..RATES.len());
        let form = json!({
            "card": card,
            "address": {"line1": format!("{house} {street}")},
            "shipping_option": rate,
        });
        let answer = self.run.rig.world.stripe().pay(page, form).await;
        let payment = answer.body["payment_intent"].as_str()?.to_owned();
        let total = PRICE + RATES[rate];
        let payers = &mut self.run.journal.borrow_mut().payers;
        payers.insert(payment.clone(), Payer { card, house, total });
        Some(payment)
    }

    /// Until some milliseconds in this range after the order's `pay_by`.
    async fn wait_for_end(&mut self, range: std::ops::Range<i64>) -> Option<()> {
        let order = self.call("GET", "").await.body;
        let end = harness::time(order.get("pay_by")?);
        let left_ms = end.ms_since(now()) + self.random.i64(range);
        sleep_ms(left_ms.try_into().unwrap_or(0)).await;
        Some(())
    }

    /// A call about the order, through the edge.
    pub async fn call(&self, method: &str, action: &str) -> Answer {
        let line = format!("{method} /api/orders/{}{action}", self.order);
        let answer = self.shopper.call(&line).await;
        if matches!(answer.outcome(), "paid" | "shipped") {
            let told = &mut self.run.journal.borrow_mut().told_paid_at_ms;
            told.entry(self.order.into()).or_insert(now().ms());
        }
        answer
    }
}
