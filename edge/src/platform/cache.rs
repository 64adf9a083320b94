//! The data centre's cache, through which its isolates share what one of them has fetched.
//!
//! It is only a saving. Where it fails or does not exist, as in workerd alone, each isolate asks
//! the origin.

use doorbuster_shared::{secret::Key, timestamp::Timestamp};
use worker::{Cache, Response};

use super::host;
use crate::rules::{copies::Fetched, settings::Settings};

/// Not the default cache, which is the zone's own: that one answers shoppers whenever the Worker is
/// bypassed.
const NAME: &str = "doorbuster";
/// These travel with the copy, so that passing through the cache makes it no fresher.
const ASKED_AT: &str = "doorbuster-asked-at";
const STALE_MS: &str = "doorbuster-stale-ms";
/// Stands for the origin's 404.
const MISSING: &str = "null";
const TIMEOUT_MS: u32 = 300;

/// One deployment's part of the cache. Other origins, or other secrets, have another.
pub struct CacheSpace(u128);

impl CacheSpace {
    pub fn new(settings: &Settings) -> Self {
        let origins = settings.origin_urls.join(",");
        let parts: [&[u8]; 3] = [
            b"doorbuster cache\0",
            &settings.link_keys.current().id(),
            origins.as_bytes(),
        ];
        let tag = Key::new(settings.edge_secret.as_bytes()).sign(&parts);
        let first_half = std::array::from_fn(|index| tag[index]);
        Self(u128::from_be_bytes(first_half))
    }

    pub fn key(&self, site: &str, path: &str) -> String {
        format!("{site}/.cache/{:x}{path}", self.0)
    }
}

/// `None` if the cache has no such copy, fails, or is slow.
pub async fn get(key: &str) -> Option<Fetched> {
    let read = async {
        let cache = Cache::open(NAME.into()).await;
        let Some(mut response) = cache.get(key, true).await? else {
            return Ok(None);
        };
        let json = response.text().await?;
        Ok(to_fetched(&response, json))
    };
    host::within(TIMEOUT_MS, read).await.unwrap_or(None)
}

fn to_fetched(response: &Response, json: String) -> Option<Fetched> {
    let header = |name: &str| response.headers().get(name).ok().flatten();
    let asked_at_ms = header(ASKED_AT)?.parse().ok()?;
    let stale_ms = header(STALE_MS)?.parse().ok()?;
    Some(Fetched {
        json: (json != MISSING).then_some(json),
        asked_at: Timestamp::from_ms(asked_at_ms),
        stale_ms,
    })
}

/// Keeps a copy for `seconds`. A failure is ignored: it costs another isolate one fetch.
pub async fn put(key: String, fetched: Fetched, seconds: u32) {
    let write = async {
        let copy = Response::builder()
            .with_header("cache-control", &format!("max-age={seconds}"))?
            .with_header(ASKED_AT, &fetched.asked_at.ms().to_string())?
            .with_header(STALE_MS, &fetched.stale_ms.to_string())?
            .ok(fetched.json.unwrap_or_else(|| MISSING.into()))?;
        Cache::open(NAME.into()).await.put(key, copy).await
    };
    let _ = write.await;
}
