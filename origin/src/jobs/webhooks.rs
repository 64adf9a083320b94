//! Sends events to the shop as Standard Webhooks. No lock or connection is held while it answers.

use std::sync::Arc;
use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use doorbuster_shared::event::{DeliveryState, Event};
use doorbuster_shared::{input::to_json, secret::Key};
use futures_util::future::join_all;
use reqwest::{Client, header::CONTENT_TYPE, redirect::Policy};

use crate::error::Result;
use crate::ledger::{Attempt, Claimed};
use crate::settings::WebhookSettings;
use crate::{app::App, clock};

/// How many requests one origin has open to the shop.
const AT_ONCE: usize = 32;
/// How long a claim outlasts the request's time-out.
const LEASE_MARGIN_MS: i64 = 5_000;
const FIRST_RETRY_MS: f64 = 2_000.0;
const LONGEST_RETRY_MS: f64 = 4.0 * 3_600_000.0;
const ERROR_CHARS: usize = 255;

pub fn client() -> reqwest::Result<Client> {
    Client::builder().redirect(Policy::none()).user_agent(concat!("doorbuster/", env!("CARGO_PKG_VERSION"))).build()
}

pub async fn tick(app: Arc<App>, client: Client) -> Result<()> {
    let Some(settings) = &app.settings.webhooks else { return Ok(()) };
    loop {
        let claimed =
            app.ledger.claim_webhooks(AT_ONCE, i64::from(settings.timeout_seconds) * 1_000 + LEASE_MARGIN_MS).await?;
        if claimed.is_empty() {
            return Ok(());
        }
        let attempts = join_all(claimed.iter().map(|claimed| attempt(&client, settings, claimed))).await;
        app.ledger.record_attempts(&attempts).await?;
        attempts.iter().for_each(|attempt| app.metrics.count_webhook(attempt.state.as_str()));
        // A shop that refuses everything at once would otherwise be asked as fast as the ledger can claim.
        if attempts.iter().all(|attempt| attempt.error.is_some()) {
            return Ok(());
        }
    }
}

async fn attempt(client: &Client, settings: &WebhookSettings, claimed: &Claimed) -> Attempt {
    let error = send(client, settings, &claimed.webhook.event).await.err();
    let left_ms = i64::from(settings.retry_seconds) * 1_000 - claimed.trying_for_ms;
    let (state, retry_in_ms) = match &error {
        None => (DeliveryState::Delivered, 0),
        Some(_) if left_ms > 0 => {
            (DeliveryState::Pending, back_off_ms(claimed.webhook.attempts, fastrand::f64()).min(left_ms))
        }
        Some(error) => {
            tracing::error!(id = claimed.webhook.id, error, "a webhook ran out of retries");
            (DeliveryState::Dead, 0)
        }
    };
    Attempt {
        position: claimed.position,
        state,
        retry_in_ms,
        error: error.map(|error| error.chars().take(ERROR_CHARS).collect()),
    }
}

/// Doubles with each failure. `jitter`, from 0 to 1, takes off up to a quarter.
fn back_off_ms(earlier_failures: u32, jitter: f64) -> i64 {
    ((FIRST_RETRY_MS * f64::from(earlier_failures).exp2()).min(LONGEST_RETRY_MS) * (1.0 - jitter / 4.0)) as i64
}

async fn send(client: &Client, settings: &WebhookSettings, event: &Event) -> Result<(), String> {
    let (timestamp, body) = (clock::now().seconds().to_string(), to_json(event));
    let signed = [event.id.as_bytes(), b".", timestamp.as_bytes(), b".", body.as_bytes()];
    let sign = |key: &Key| format!("v1,{}", BASE64_STANDARD.encode(key.sign(&signed)));
    let request = client
        .post(settings.url.clone())
        .timeout(Duration::from_secs(settings.timeout_seconds.into()))
        .header(CONTENT_TYPE, "application/json")
        .header("webhook-id", &event.id)
        .header("webhook-timestamp", &timestamp)
        .header("webhook-signature", settings.keys.iter().map(sign).collect::<Vec<_>>().join(" "));
    match request.body(body).send().await {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(format!("the shop answered {}", response.status())),
        Err(error) if error.is_timeout() => Err(format!("the shop did not answer in {} s", settings.timeout_seconds)),
        // The address may hold a password.
        Err(error) => Err(format!("{:#}", anyhow::Error::from(error.without_url()))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_start_soon_and_level_off() {
        assert_eq!([0, 1, 2, 30, u32::MAX].map(|n| back_off_ms(n, 0.0)), [2_000, 4_000, 8_000, 14_400_000, 14_400_000]);
        assert_eq!(back_off_ms(0, 1.0), 1_500);
    }
}
