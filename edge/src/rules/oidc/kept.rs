//! An isolate's copy of what the provider publishes, fetched by one request at a time.
//!
//! As with a [`crate::rules::slot::Slot`], requests share only this plain data, and a claim runs out
//! by itself if its request is cancelled.

use std::rc::Rc;

use doorbuster_shared::timestamp::Timestamp;

use super::{discovery::Metadata, keys::KeySet};
use crate::rules::slot::Next;

/// Older than this, a copy is fetched again.
const FRESH_MS: i64 = 10 * 60_000;
/// Older than this, it is not used even while no other can be had: a key may have been withdrawn.
const USABLE_MS: i64 = 60 * 60_000;
/// From the end of one fetch to the start of the next, whatever the cause.
const LEAST_GAP_MS: i64 = 2_000;
/// For the document and the keys together.
pub const FETCH_TIMEOUT_MS: u32 = 4_000;

#[derive(Default)]
pub struct Provider {
    pub metadata: Metadata,
    pub keys: KeySet,
}

#[derive(Default)]
pub struct Kept {
    provider: Option<Rc<Provider>>,
    fetched_at: Timestamp,
    /// When the last fetch ended, well or not.
    ended_at: Timestamp,
    claimed_until: Timestamp,
}

/// What a request needs of the copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Any,
    /// The copy lacks a token's key, so the provider may have changed its keys.
    Newer,
}

impl Kept {
    /// `Refresh` claims the fetch for this request, until it calls [`Self::end_fetch`].
    pub fn next(&mut self, need: Need, now: Timestamp) -> Next {
        let will_do = need == Need::Any && self.provider(now).is_some();
        let is_fresh = will_do && now.ms_since(self.fetched_at) < FRESH_MS;
        if is_fresh || now.ms_since(self.ended_at) < LEAST_GAP_MS {
            Next::Serve
        } else if now >= self.claimed_until {
            self.claimed_until = now.plus_ms(FETCH_TIMEOUT_MS.into());
            Next::Refresh
        } else if will_do {
            Next::Serve
        } else {
            Next::Wait
        }
    }

    /// A fetch that failed leaves the old copy.
    pub fn end_fetch(&mut self, fetched: Option<Provider>, now: Timestamp) {
        if let Some(provider) = fetched {
            self.provider = Some(Rc::new(provider));
            self.fetched_at = now;
        }
        self.ended_at = now;
        self.claimed_until = now;
    }

    pub fn provider(&self, now: Timestamp) -> Option<Rc<Provider>> {
        let is_usable = now.ms_since(self.fetched_at) < USABLE_MS;
        self.provider.clone().filter(|_| is_usable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(ms: i64) -> Timestamp {
        Timestamp::from_ms(1_000_000_000 + ms)
    }

    #[test]
    fn one_request_fetches_and_new_keys_are_sought_only_now_and_then() {
        let mut kept = Kept::default();
        assert_eq!(kept.next(Need::Any, at(0)), Next::Refresh);
        assert_eq!(kept.next(Need::Any, at(1)), Next::Wait);
        kept.end_fetch(Some(Provider::default()), at(10));
        assert_eq!(kept.next(Need::Newer, at(11)), Next::Serve);
        assert_eq!(kept.next(Need::Any, at(5_000)), Next::Serve);
        assert_eq!(kept.next(Need::Newer, at(5_000)), Next::Refresh);
        assert_eq!(kept.next(Need::Newer, at(5_001)), Next::Wait);
        assert_eq!(kept.next(Need::Any, at(5_001)), Next::Serve);
        // That request was cancelled.
        assert_eq!(kept.next(Need::Newer, at(9_000)), Next::Refresh);
    }

    #[test]
    fn an_old_copy_outlasts_a_failed_fetch_but_not_for_good() {
        let mut kept = Kept::default();
        kept.end_fetch(Some(Provider::default()), at(0));
        assert_eq!(kept.next(Need::Any, at(FRESH_MS)), Next::Refresh);
        kept.end_fetch(None, at(FRESH_MS));
        assert_eq!(kept.next(Need::Any, at(FRESH_MS + 1)), Next::Serve);
        assert!(kept.provider(at(FRESH_MS + 1)).is_some());
        assert!(kept.provider(at(USABLE_MS)).is_none());
    }
}
