//! Keeps a slot's copy fresh, from the data centre's cache or from the origin.

use std::{rc::Rc, time::Duration};

use doorbuster_shared::{problem::Problem, timestamp::Timestamp};
use worker::{Delay, console_warn};

use super::{cache, call::Call, exchange::Answer, host, upstream};
use crate::rules::copies::{Dated, Document, Fetched, Reading};
use crate::rules::slot::{FETCH_TIMEOUT_MS, Next};
use crate::rules::store::CopySlot;

const CACHE_SECONDS: u32 = 2;
const FINAL_CACHE_SECONDS: u32 = 3_600;
/// How often a request looks whether another request's refresh has ended.
const POLL: Duration = Duration::from_millis(15);
const MAX_POLLS: u128 = FETCH_TIMEOUT_MS as u128 / POLL.as_millis();

/// How to ask an origin for a document.
pub struct Source {
    pub path: String,
    /// A header that rides along, if the origin is asked and not the cache.
    pub report: Option<(&'static str, String)>,
}

impl Source {
    pub fn at(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            report: None,
        }
    }

    fn header(&self) -> Option<(&str, &str)> {
        let (name, text) = self.report.as_ref()?;
        Some((name, text))
    }
}

/// What an origin made of some news.
pub struct NewsAnswer {
    /// There is no such document.
    pub is_missing: bool,
    pub receipt: Option<String>,
}

/// The slot's copy, refreshed from `source` if that is due. A refresh that fails leaves the old copy,
/// so the refusal, `busy`, comes only if there has never been one.
pub async fn load<T: Document>(
    call: &Call<'_>,
    slot: &CopySlot<T>,
    source: impl FnOnce() -> Source,
) -> Result<Rc<Dated<T>>, Problem> {
    for _ in 0..MAX_POLLS {
        let now = host::now();
        let next = slot.borrow_mut().next(now);
        match next {
            Next::Serve => break,
            Next::Wait => Delay::from(POLL).await,
            Next::Refresh => {
                refresh(call, slot, &source()).await;
                break;
            }
        }
    }
    slot.borrow()
        .value()
        .ok_or_else(|| Problem::busy("the origin cannot be reached"))
}

async fn refresh<T: Document>(call: &Call<'_>, slot: &CopySlot<T>, source: &Source) {
    let path = &source.path;
    let [jitter] = host::random();

    // Another isolate may just have fetched something no older.
    let key = call.cache_key(path);
    let is_fresh = |cached: &Fetched| slot.borrow().would_take(cached.asked_at, host::now());
    if let Some(cached) = from_cache::<T>(&key).await.filter(is_fresh)
        && let Some(copy) = read_if_newer(slot, &cached, path)
    {
        slot.borrow_mut().fill(copy, cached.asked_at, jitter);
        return;
    }

    let Some(fetched) = fetch(call, source).await else {
        slot.borrow_mut().fail(host::now(), jitter);
        return;
    };
    take(call, slot, path, fetched);
}

/// Refreshes the slot from an origin, due or not, with `news` riding along. `None` if none answered.
///
/// The answer may be slow, so this makes no claim on the slot, and its failure is not the slot's.
pub async fn with_news<T: Document>(
    call: &Call<'_>,
    slot: &CopySlot<T>,
    source: &Source,
    news: &str,
) -> Option<NewsAnswer> {
    let asked_at = host::now();
    let asking = upstream::get_with_news(call, &source.path, source.header(), news);
    let mut answer = asking.await.ok()?;
    let receipt = answer.receipt.take();
    let fetched = to_fetched(answer, asked_at)?;
    let is_missing = fetched.json.is_none();
    let is_overtaken = asked_at < slot.borrow().fetched_at();
    if !is_overtaken {
        take(call, slot, &source.path, fetched);
    }
    Some(NewsAnswer {
        is_missing,
        receipt,
    })
}

/// Puts an origin's answer in the slot and the cache, unless the slot has something newer.
fn take<T: Document>(call: &Call<'_>, slot: &CopySlot<T>, path: &str, fetched: Fetched) {
    let [jitter] = host::random();
    slot.borrow_mut().answered(host::now());
    let Some(copy) = read_if_newer(slot, &fetched, path) else {
        slot.borrow_mut().keep(fetched.asked_at, jitter);
        return;
    };
    slot.borrow_mut().fill(copy, fetched.asked_at, jitter);
    let seconds = if is_final::<T>(&fetched) {
        FINAL_CACHE_SECONDS
    } else {
        CACHE_SECONDS
    };
    let key = call.cache_key(path);
    call.context.wait_until(cache::put(key, fetched, seconds));
}

/// A final document is as good as just fetched, however long the cache has had it.
async fn from_cache<T: Document>(key: &str) -> Option<Fetched> {
    let mut cached = cache::get(key).await?;
    if is_final::<T>(&cached) {
        cached.asked_at = host::now();
    }
    Some(cached)
}

/// A 404 never is.
fn is_final<T: Document>(fetched: &Fetched) -> bool {
    T::IS_FINAL && fetched.json.is_some()
}

/// The copy that `fetched` makes, unless the slot has a newer one. What cannot be read is logged.
fn read_if_newer<T: Document>(
    slot: &CopySlot<T>,
    fetched: &Fetched,
    path: &str,
) -> Option<Dated<T>> {
    let warn = |error| console_warn!("{path} has something unreadable: {error}");
    let copy = Dated::read(&Reading {
        fetched,
        now: host::now(),
        warn: &warn,
    });
    let kept = slot.borrow().value();
    copy.replacing(kept.as_deref())
}

/// `None` unless an origin answered with the document or a 404.
async fn fetch(call: &Call<'_>, source: &Source) -> Option<Fetched> {
    let asked_at = host::now();
    let answer = upstream::get(call, &source.path, source.header(), FETCH_TIMEOUT_MS).await;
    to_fetched(answer.ok()?, asked_at)
}

fn to_fetched(answer: Answer, asked_at: Timestamp) -> Option<Fetched> {
    let json = match answer.reply.status {
        200 => answer.reply.body.map(|(_, json)| json),
        404 => None,
        _ => return None,
    };
    Some(Fetched {
        json,
        asked_at,
        stale_ms: answer.stale_ms.unwrap_or(0),
    })
}
