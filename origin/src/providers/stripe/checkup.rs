//! What `doorbuster doctor` asks of Stripe. It changes nothing there.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::answers::List;
use super::{Stripe, StripeError};

/// The events that an endpoint should be sent. Without one, only the sweep finds the news.
const REPORTS: [&str; 6] = [
    "checkout.session.completed",
    "checkout.session.expired",
    "payment_intent.canceled",
    "payment_intent.succeeded",
    "charge.refunded",
    "refund.failed",
];

/// An address to which Stripe sends reports.
#[derive(Deserialize)]
pub struct Endpoint {
    pub url: String,
    pub status: String,
    pub enabled_events: Vec<String>,
}

impl Endpoint {
    pub fn missing_reports(&self) -> Vec<&'static str> {
        let is_sent = |name| self.enabled_events.iter().any(|it| it == "*" || it == name);
        REPORTS.into_iter().filter(|name| !is_sent(*name)).collect()
    }
}

impl Stripe<'_> {
    /// Whether the key is good, and may read Checkout's sessions.
    pub async fn try_key(&self) -> Result<(), StripeError> {
        let listing = self.get::<IgnoredAny>("checkout/sessions", &[("limit", "1")]);
        listing.await.map(drop)
    }

    pub async fn endpoints(&self) -> Result<Vec<Endpoint>, StripeError> {
        let list: List<Endpoint> = self.get("webhook_endpoints", &[("limit", "100")]).await?;
        Ok(list.data)
    }
}
