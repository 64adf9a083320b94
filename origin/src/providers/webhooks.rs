//! Sends an event to the shop as a Standard Webhook.

use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use doorbuster_shared::event::Event;
use doorbuster_shared::input::to_json;
use doorbuster_shared::secret::Key;
use reqwest::Client;
use reqwest::header::{CONTENT_TYPE, DATE, HeaderMap, RETRY_AFTER};
use url::Url;

use crate::clock;
use crate::model::{DeliveryTerms, Failure, LONGEST_RETRY_MS};

#[derive(Clone)]
pub struct WebhookSettings {
    pub url: Url,
    /// Each signs every webhook, so a shop can change over at its own pace.
    pub keys: Vec<Key>,
    pub terms: DeliveryTerms,
}

/// One attempt. Only a 2xx within the time-out is a delivery.
pub async fn send(
    client: &Client,
    settings: &WebhookSettings,
    event: &Event,
) -> Result<(), Failure> {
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
    let signatures: Vec<String> = settings.keys.iter().map(sign).collect();
    let timeout_seconds = settings.terms.timeout_seconds;
    let request = client
        .post(settings.url.clone())
        .timeout(Duration::from_secs(timeout_seconds.into()))
        .header(CONTENT_TYPE, "application/json")
        .header("webhook-id", &event.id)
        .header("webhook-timestamp", &timestamp)
        .header("webhook-signature", signatures.join(" "))
        .body(body);

    match request.send().await {
        Ok(response) if response.status().is_success() => Ok(()),
        Ok(response) => Err(Failure {
            cause: format!("the shop answered {}", response.status()),
            retry_after_ms: retry_after_ms(response.headers(), SystemTime::now()),
        }),
        Err(error) if error.is_timeout() => Err(Failure {
            cause: format!("the shop did not answer in {timeout_seconds} s"),
            retry_after_ms: 0,
        }),
        Err(error) => Err(Failure {
            // The address may hold a password.
            cause: format!("{:#}", anyhow::Error::from(error.without_url())),
            retry_after_ms: 0,
        }),
    }
}

/// What an answer's `Retry-After` asks for, up to a limit. One that cannot be read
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

#[cfg(test)]
mod tests {
    use super::*;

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
