//! How a waiting room's census gets from the isolate that counted a ticket to the origin.
//!
//! It rides on the requests for the snapshot. But only one of a data centre's isolates makes each
//! of those, so they pool their counts in its cache, where whichever asks next finds them all.

use std::{rc::Rc, time::Duration};

use doorbuster_shared::{ids::SaleId, room::census::Census};
use worker::Delay;

use super::{cache, call::Call, host, later, snapshots};
use crate::rules::{copies::Fetched, store::SaleMemory};

const POOL_PREFIX: &str = "/census/";
const POOL_SECONDS: u32 = 120;
/// As often as a snapshot is refreshed anyway.
const PASS_ON_AFTER: Duration = Duration::from_secs(1);

/// Merges the isolate's census and the data centre's, both ways. Two isolates can overwrite each
/// other's, and the one that lost makes that good the next time.
pub async fn pool(key: String, memory: Rc<SaleMemory>) {
    let cached = cache::get(&key).await.and_then(|cached| cached.json);
    let mut pooled: Census = cached.and_then(|it| it.parse().ok()).unwrap_or_default();
    let has_news = {
        let mut crowd = memory.crowd.borrow_mut();
        crowd.merge(&pooled);
        crowd.report().is_some_and(|own| pooled.merge(own))
    };
    if has_news {
        let copy = Fetched {
            json: Some(pooled.to_string()),
            asked_at: host::now(),
            stale_ms: 0,
        };
        cache::put(key, copy, POOL_SECONDS).await;
    }
}

pub fn pool_key(call: &Call<'_>, id: &SaleId, memory: &SaleMemory) -> String {
    call.cache_key(&memory.path(POOL_PREFIX, id))
}

/// Call after counting a ticket. An isolate refreshes a snapshot only for a request, and this may
/// have been its last for a while. So while it has news, it goes on reading the sale by itself.
pub fn pass_on_soon(call: &Call<'_>, id: &SaleId, memory: &SaleMemory) {
    let now = host::now();
    let is_planned = now < memory.passes_on_at.get();
    if !memory.crowd.borrow().has_news() || is_planned {
        return;
    }
    let planned_for = now.plus_ms(PASS_ON_AFTER.as_millis() as i64);
    memory.passes_on_at.set(planned_for);

    let id = id.clone();
    later::run(call, async move |later| {
        Delay::from(PASS_ON_AFTER).await;
        // Another request may have refreshed it just before the latest ticket came. So this goes on,
        // unless a later plan has taken over.
        if let Ok(view) = snapshots::sale(later, &id).await
            && view.memory.passes_on_at.get() == planned_for
        {
            view.memory.passes_on_at.take();
            pass_on_soon(later, &id, &view.memory);
        }
    });
}
