//! The data centre's cache, through which its isolates share what one of them has fetched.
//!
//! It is only a saving. Where it fails or does not exist, as in workerd alone, each isolate asks the origin.

use doorbuster_shared::timestamp::Timestamp;
use worker::{Cache, Response};

use crate::settings::Settings;

/// The time travels with the copy, so that passing through the cache makes it no fresher.
const ASKED_AT: &str = "doorbuster-asked-at";

/// The Worker answers every path on the site itself, so no shopper can read this one. The link
/// key's id keeps two deployments that share an address, or a saved local cache, apart.
pub fn key(site: &str, settings: &Settings, path: &str) -> String {
    format!("{site}/.cache/{:x}{path}", u32::from_be_bytes(settings.link_keys.current().id()))
}

pub async fn get(key: &str) -> Option<(String, Timestamp)> {
    let mut copy = Cache::default().get(key, true).await.ok()??;
    let asked_at = copy.headers().get(ASKED_AT).ok()??.parse().ok()?;
    Some((copy.text().await.ok()?, Timestamp::from_ms(asked_at)))
}

pub async fn put(key: String, json: String, asked_at: Timestamp, seconds: u32) {
    let copy = Response::builder().with_header("cache-control", &format!("max-age={seconds}"));
    if let Ok(copy) = copy.and_then(|copy| copy.with_header(ASKED_AT, &asked_at.ms().to_string())?.ok(json)) {
        let _ = Cache::default().put(key, copy).await;
    }
}
