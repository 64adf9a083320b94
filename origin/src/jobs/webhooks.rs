//! Sends events to the shop as Standard Webhooks. No lock or connection is held while it answers.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use base64::{Engine, prelude::BASE64_STANDARD};
use doorbuster_shared::event::{DeliveryState, Event};
use doorbuster_shared::{input::to_json, secret::Key};
use futures_util::future::join_all;
use reqwest::header::{CONTENT_TYPE, DATE, HeaderMap, RETRY_AFTER};
use reqwest::{Client, redirect::Policy};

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
    Client::builder()
        .redirect(Policy::none())
        .user_agent(concat!("doorbuster/", env!("CARGO_PKG_VERSION")))
        .build()
}

pub async fn tick(app: Arc<App>, client: Client) -> Result<()> {
    let Some(settings) = &app.settings.webhooks else {
        return Ok(());
    };
    loop {
        let claimed = app
            .ledger
            .claim_webhooks(
                AT_ONCE,
                i64::from(settings.timeout_seconds) * 1_000 + LEASE_MARGIN_MS,
            )
            .await?;
        if claimed.is_empty() {
            return Ok(());
        }
        let attempts = join_all(
            claimed
                .iter()
                .map(|claimed| attempt(&client, settings, claimed)),
        )
        .await;
        app.ledger.record_attempts(&attempts).await?;
        attempts
            .iter()
            .for_each(|attempt| app.metrics.count_webhook(attempt.state.as_str()));
        // A shop that refuses everything at once would otherwise be asked as fast as the ledger can
        // claim.
        if attempts.iter().all(|attempt| attempt.error.is_some()) {
            return Ok(());
        }
    }
}

/// Why an attempt delivered nothing.
struct Failure {
    cause: String,
    /// How long the shop asked to be left alone. 0 if it did not.
    retry_after_ms: i64,
}

async fn attempt(client: &Client, settings: &WebhookSettings, claimed: &Claimed) -> Attempt {
    let failure = send(client, settings, &claimed.webhook.event).await.err();
    let left_ms = i64::from(settings.retry_seconds) * 1_000 - claimed.trying_for_ms;
    let (state, retry_in_ms) = match &failure {
        None => (DeliveryState::Delivered, 0),
        Some(failure) if left_ms > 0 => {
            let usual_ms = back_off_ms(claimed.webhook.attempts, fastrand::f64()).min(left_ms);
            // The shop's wish may put the last attempt past the end of the retries. Made any
            // sooner, it would be wasted.
            (DeliveryState::Pending, usual_ms.max(failure.retry_after_ms))
        }
        Some(failure) => {
            tracing::error!(
                id = claimed.webhook.id,
                error = failure.cause,
                "a webhook ran out of retries"
            );
            (DeliveryState::Dead, 0)
        }
    };
    Attempt {
        position: claimed.position,
        state,
        retry_in_ms,
        error: failure.map(|failure| failure.cause.chars().take(ERROR_CHARS).collect()),
    }
}

/// What an answer's `Retry-After` asks for, up to the longest back-off. One that cannot be read
/// asks for nothing.
///
/// A date is by the shop's clock, so it counts from the answer's own `Date`, and only without one
/// from `now`.
fn retry_after_ms(headers: &HeaderMap, now: SystemTime) -> i64 {
    let text = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    let is_seconds = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit());
    let seconds = match text(RETRY_AFTER).filter(is_seconds) {
        // As a float, a number of any length can be read.
        Some(digits) => digits.parse().unwrap_or(0.0),
        None => {
            let wait =
                date(RETRY_AFTER).and_then(|at| at.duration_since(date(DATE).unwrap_or(now)).ok());
            wait.unwrap_or_default().as_secs_f64()
        }
    };
    (seconds * 1_000.0).min(LONGEST_RETRY_MS).ceil() as i64
}

/// Doubles with each failure. `jitter`, from 0 to 1, takes off up to a quarter.
fn back_off_ms(earlier_failures: u32, jitter: f64) -> i64 {
    ((FIRST_RETRY_MS * f64::from(earlier_failures).exp2()).min(LONGEST_RETRY_MS)
        * (1.0 - jitter / 4.0)) as i64
}

async fn send(client: &Client, settings: &WebhookSettings, event: &Event) -> Result<(), Failure> {
    // A shop refuses a time that is minutes off, which this machine's own may be.
    let timestamp = clock::now().seconds().to_string();
    let body = to_json(event);
    let signed = [
        event.id.as_bytes(),
        b".",
        timestamp.as_bytes(),
        b".",
        body.as_bytes(),
    ];
    let sign = |key: &Key| format!("v1,{}", BASE64_STANDARD.encode(key.sign(&signed)));
    let request = client
        .post(settings.url.clone())
        .timeout(Duration::from_secs(settings.timeout_seconds.into()))
        .header(CONTENT_TYPE, "application/json")
        .header("webhook-id", &event.id)
        .header("webhook-timestamp", &timestamp)
        .header(
            "webhook-signature",
            settings.keys.iter().map(sign).collect::<Vec<_>>().join(" "),
        );
    let cause = match request.body(body).send().await {
        Ok(response) if response.status().is_success() => return Ok(()),
        Ok(response) => {
            let retry_after_ms = retry_after_ms(response.headers(), SystemTime::now());
            return Err(Failure {
                cause: format!("the shop answered {}", response.status()),
                retry_after_ms,
            });
        }
        Err(error) if error.is_timeout() => {
            format!("the shop did not answer in {} s", settings.timeout_seconds)
        }
        // The address may hold a password.
        Err(error) => format!("{:#}", anyhow::Error::from(error.without_url())),
    };
    Err(Failure {
        cause,
        retry_after_ms: 0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_start_soon_and_level_off() {
        assert_eq!(
            [0, 1, 2, 30, u32::MAX].map(|n| back_off_ms(n, 0.0)),
            [2_000, 4_000, 8_000, 14_400_000, 14_400_000]
        );
        assert_eq!(back_off_ms(0, 1.0), 1_500);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_and_is_bounded() {
        let now = httpdate::parse_http_date("Tue, 01 Jan 2030 12:00:00 GMT").unwrap();
        for (retry_after, date, expected_ms) in [
            ("120", None, 120_000),
            ("99999999999999999999999999", None, 14_400_000),
            ("Tue, 01 Jan 2030 12:01:00 GMT", None, 60_000),
            ("Tuesday, 01-Jan-30 12:01:00 GMT", None, 60_000),
            (
                "Tue, 01 Jan 2030 11:01:00 GMT",
                Some("Tue, 01 Jan 2030 11:00:00 GMT"),
                60_000,
            ),
            ("Tue, 01 Jan 2030 11:01:00 GMT", None, 0),
            (
                "Wed, 01 Jan 2031 12:00:00 GMT",
                Some("nonsense"),
                14_400_000,
            ),
            ("-5", None, 0),
            ("inf", None, 0),
            ("", None, 0),
        ] {
            let mut headers = HeaderMap::from_iter([(RETRY_AFTER, retry_after.parse().unwrap())]);
            headers.extend(date.map(|date| (DATE, date.parse().unwrap())));
            assert_eq!(retry_after_ms(&headers, now), expected_ms, "{retry_after}");
        }
    }
}
