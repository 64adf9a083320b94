//! Payments that Doorbuster takes itself, through Stripe Checkout.
//!
//! `opening` gives a shopper a page. From then on `rounds` finds the charges that need attention,
//! and `attending` brings each in line with Stripe. A report only makes that happen sooner.

mod attending;
mod opening;
mod rounds;

use std::sync::Arc;

use doorbuster_shared::checkout::ChargeState;
use doorbuster_shared::order::Order;
use doorbuster_shared::problem::Problem;
use reqwest::Client;
use tokio::sync::Notify;

use super::orders::Orders;
use super::stores::Stores;
use crate::error::Result;
use crate::metrics::Metrics;
use crate::providers::stripe::{self, Stripe, StripeError, StripeSettings};
use crate::{clock, ledger};
use opening::Openings;
pub use opening::check_sale;
pub use rounds::MAX_OPEN_CALLS;

pub struct Payments {
    stores: Stores,
    orders: Arc<Orders>,
    client: Client,
    settings: Option<StripeSettings>,
    metrics: Arc<Metrics>,
    openings: Openings,
    /// Starts the next round early.
    has_news: Notify,
}

impl Payments {
    pub fn new(
        stores: Stores,
        orders: Arc<Orders>,
        client: Client,
        settings: Option<StripeSettings>,
        metrics: Arc<Metrics>,
    ) -> Self {
        Self {
            stores,
            orders,
            client,
            settings,
            metrics,
            openings: Openings::default(),
            has_news: Notify::new(),
        }
    }

    /// Takes one of Stripe's reports. Once this has succeeded, some origin will look into it. One
    /// about a payment that is not Doorbuster's is taken too, and changes nothing.
    pub async fn take_report(&self, signature: &str, body: &[u8]) -> Result<()> {
        let keys = self.settings.as_ref().map(|it| it.report_keys.as_slice());
        if !stripe::is_signed(signature, body, keys.unwrap_or_default(), clock::now()) {
            self.metrics.count_stripe_report("bad_signature");
            let detail = "Stripe-Signature: is missing, old, or not by this shop's webhook secret";
            return Err(Problem::invalid(detail).into());
        }
        if let Some(id) = stripe::subject_of(body) {
            ledger::charges::wake(&self.stores.ledger, &id).await?;
            self.has_news.notify_one();
        }
        self.metrics.count_stripe_report("taken");
        Ok(())
    }

    /// Call when a shopper looks at their order. They may have just paid, and its report be lost.
    pub async fn hasten(&self, order: &Order) {
        let is_open = order
            .charge
            .as_ref()
            .is_some_and(|it| it.state == ChargeState::Open);
        if is_open {
            // If this fails, the sweep still comes.
            let _ = ledger::charges::hasten(&self.stores.ledger, order.id).await;
        }
    }

    pub async fn count_troubles(&self) -> Result<()> {
        let troubles = ledger::charges::troubles(&self.stores.ledger, None).await?;
        self.metrics
            .failed_refunds
            .set(troubles.failed_refunds.count as i64);
        self.metrics
            .overdue_stripe_calls
            .set(troubles.overdue_calls.count as i64);
        Ok(())
    }

    fn account(&self, is_live: bool) -> Option<Stripe<'_>> {
        self.settings.as_ref()?.account(&self.client, is_live)
    }

    fn counted<T>(&self, outcome: Result<T, StripeError>) -> Result<T, StripeError> {
        self.metrics.count_stripe_call(match &outcome {
            Ok(_) => "ok",
            Err(StripeError::Refused(_)) => "refused",
            Err(StripeError::RateLimited) => "rate_limited",
            Err(StripeError::Unavailable(_) | StripeError::Failed(_)) => "unavailable",
        });
        outcome
    }
}
