//! Stripe's webhooks. Only the id of what one is about is read: the rest may be out of date, so
//! Stripe is asked for it.

use doorbuster_shared::secret::Key;
use doorbuster_shared::timestamp::Timestamp;
use serde::Deserialize;

/// As in Stripe's own libraries. Each attempt is signed anew.
const TOLERANCE_SECONDS: u64 = 300;

/// Whether a `Stripe-Signature` header is recent, and has one of the keys' signature of the body.
pub fn is_signed(header: &str, body: &[u8], keys: &[Key], now: Timestamp) -> bool {
    let values = |name: &'static str| {
        let pairs = header.split(',').filter_map(|pair| pair.split_once('='));
        pairs.filter(move |pair| pair.0 == name).map(|pair| pair.1)
    };
    let Some(time) = values("t").next() else {
        return false;
    };
    let is_recent = |seconds: i64| seconds.abs_diff(now.seconds()) <= TOLERANCE_SECONDS;
    let signed = [time.as_bytes(), b".", body];
    let mut tags = values("v1").flat_map(const_hex::decode);
    time.parse().is_ok_and(is_recent)
        && tags.any(|tag| keys.iter().any(|key| key.verifies(&signed, &tag)))
}

/// The id of the session, or else of the payment, that a report is about.
pub fn subject_of(body: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Report {
        data: Data,
    }
    #[derive(Deserialize)]
    struct Data {
        object: Object,
    }
    #[derive(Deserialize)]
    struct Object {
        id: String,
        #[serde(rename = "object")]
        kind: Option<String>,
        payment_intent: Option<String>,
    }
    let Report { data } = serde_json::from_slice(body).ok()?;
    match data.object.kind.as_deref() {
        Some("charge" | "refund") => data.object.payment_intent,
        _ => Some(data.object.id),
    }
}
