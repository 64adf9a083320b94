//! The data centre's cache, through which its isolates share what one of them has fetched.
//!
//! It is only a saving. Where it fails or does not exist, as in workerd alone, each isolate asks
//! the origin.

use doorbuster_shared::{secret::Key, timestamp::Timestamp};
use worker::{Cache, Response};

use super::host;
use crate::{copies::Fetched, settings::Settings};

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
pub struct SharedCache {
    space: u128,
}

impl SharedCache {
    pub fn new(settings: &Settings) -> Self {
        let origins = settings.origin_urls.join(",");
        let parts: [&[u8]; 3] = [
            b"doorbuster cache\0",
            &settings.link_keys.current().id(),
            origins.as_bytes(),
        ];
        let tag = Key::new(settings.edge_secret.as_bytes()).sign(&parts);
        Self {
            space: u128::from_be_bytes(std::array::from_fn(|index| tag[index])),
        }
    }

    pub fn key(&self, site: &str, path: &str) -> String {
        format!("{site}/.cache/{:x}{path}", self.space)
    }
}

pub async fn get(key: &str) -> Option<Fetched> {
    let read = async {
        let Some(mut copy) = Cache::open(NAME.into()).await.get(key, true).await? else {
            return Ok(None);
        };
        let json = copy.text().await?;
        Ok(Some((copy, json)))
    };
    let (copy, json) = host::within(TIMEOUT_MS, read).await.ok()??;
    let header = |name: &str| copy.headers().get(name).ok().flatten();
    Some(Fetched {
        json: Some(json).filter(|json| json != MISSING),
        asked_at: Timestamp::from_ms(header(ASKED_AT)?.parse().ok()?),
        stale_ms: header(STALE_MS)?.parse().ok()?,
    })
}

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
