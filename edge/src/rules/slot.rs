//! One cached document from the origin, refreshed by one request at a time.
//!
//! A Worker's request may not await a future that another request made. So requests share only
//! this plain data, with a claim that runs out by itself if the refreshing request is cancelled.

use std::rc::Rc;

use doorbuster_shared::timestamp::Timestamp;

/// Older than this, a document is refreshed.
const FRESH_MS: i64 = 1_000;
/// A data centre's isolates share one copy through its cache, which does not merge their misses.
/// So each refreshes early by a random time with this mean, exponentially spread: one is well
/// ahead of the rest, and they find its copy.
const MEAN_HEAD_START_MS: f64 = 150.0;
/// Older than this, it is not served while a refresh is under way. The origin's own copy may be
/// half a second old, and the contract allows two in all.
const USABLE_MS: i64 = 1_400;
/// However much evidence there is that a document has changed, it is fetched no more often.
const LEAST_GAP_MS: i64 = 200;
pub const FETCH_TIMEOUT_MS: u32 = 1_300;
const PAUSE_AFTER_FAILURE_MS: i64 = 500;

pub struct Slot<T> {
    value: Option<Rc<T>>,
    fetched_at: Timestamp,
    /// Long after `fetched_at` if the isolate stalled during the fetch.
    answered_at: Timestamp,
    refresh_at: Timestamp,
    is_failing: bool,
    /// Until then, no other request starts a refresh.
    claimed_until: Timestamp,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Next {
    /// Use [`Slot::value`]. If the origin is failing it may be old, or missing.
    Serve,
    /// Fetch, then call [`Slot::fill`], [`Slot::keep`] or [`Slot::fail`].
    Refresh,
    /// Sleep a moment and ask again.
    Wait,
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        let never = Timestamp::default();
        Self {
            value: None,
            fetched_at: never,
            answered_at: never,
            refresh_at: never,
            is_failing: false,
            claimed_until: never,
        }
    }
}

impl<T> Slot<T> {
    /// What a request does for the document. `Refresh` claims the slot for that request, until it
    /// reports back or [`FETCH_TIMEOUT_MS`] has passed.
    pub fn next(&mut self, now: Timestamp) -> Next {
        if now < self.refresh_at {
            Next::Serve
        } else if now >= self.claimed_until {
            self.claimed_until = now.plus_ms(FETCH_TIMEOUT_MS.into());
            Next::Refresh
        } else if self.is_failing || self.age_ms(now) < USABLE_MS {
            Next::Serve
        } else {
            Next::Wait
        }
    }

    pub fn value(&self) -> Option<Rc<T>> {
        self.value.clone()
    }

    pub const fn fetched_at(&self) -> Timestamp {
        self.fetched_at
    }

    pub fn age_ms(&self, now: Timestamp) -> i64 {
        now.ms_since(self.fetched_at)
    }

    /// How long ago an origin last answered for the document, to this isolate or to one whose copy
    /// it took.
    pub fn silence_ms(&self, now: Timestamp) -> i64 {
        now.ms_since(self.answered_at.max(self.fetched_at))
    }

    /// Call when this isolate's own fetch is answered.
    pub fn answered(&mut self, now: Timestamp) {
        self.answered_at = now;
    }

    /// Whether another isolate's copy, fetched at `asked_at`, saves this one a fetch.
    pub fn would_take(&self, asked_at: Timestamp, now: Timestamp) -> bool {
        asked_at > self.fetched_at && now.ms_since(asked_at).abs() < FRESH_MS
    }

    /// `asked_at` is when the fetch began, which keeps a slow answer from replacing a newer one.
    pub fn fill(&mut self, value: T, asked_at: Timestamp, jitter: u8) {
        if asked_at >= self.fetched_at {
            self.value = Some(Rc::new(value));
            self.keep(asked_at, jitter);
        }
    }

    /// Ends a refresh in which the origin answered, with nothing newer than the value that is here.
    pub fn keep(&mut self, asked_at: Timestamp, jitter: u8) {
        if asked_at >= self.fetched_at {
            let head_start_ms = (256.0 / (f64::from(jitter) + 1.0)).ln() * MEAN_HEAD_START_MS;
            self.fetched_at = asked_at;
            self.refresh_at = asked_at.plus_ms(FRESH_MS - head_start_ms as i64);
            self.is_failing = false;
            self.claimed_until = Timestamp::default();
        }
    }

    /// The jitter keeps isolates from coming back to a recovering origin in step.
    pub fn fail(&mut self, now: Timestamp, jitter: u8) {
        self.is_failing = true;
        self.refresh_at = now.plus_ms(PAUSE_AFTER_FAILURE_MS + 2 * i64::from(jitter));
        self.claimed_until = now;
    }

    /// Brings the next refresh forward, because something suggests that the document has changed.
    pub fn hasten_refresh(&mut self) {
        if !self.is_failing {
            self.refresh_at = self.refresh_at.min(self.fetched_at.plus_ms(LEAST_GAP_MS));
        }
    }

    #[deprecated = "use `hasten_refresh`"]
    pub fn doubt(&mut self) {
        self.hasten_refresh();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(ms: i64) -> Timestamp {
        Timestamp::from_ms(1_000_000 + ms)
    }

    fn filled() -> Slot<u8> {
        let mut slot = Slot::default();
        slot.fill(1, at(0), u8::MAX);
        slot
    }

    #[test]
    fn one_request_refreshes_while_the_others_serve_or_wait() {
        let mut slot = filled();
        let steps = [999, 1_000, 1_001, 1_399, 1_400].map(|ms| slot.next(at(ms)));
        assert_eq!(
            steps,
            [
                Next::Serve,
                Next::Refresh,
                Next::Serve,
                Next::Serve,
                Next::Wait
            ]
        );
    }

    #[test]
    fn a_cancelled_refresh_is_taken_over() {
        let mut slot = Slot::<u8>::default();
        assert_eq!(
            [0, 1, 1_300].map(|ms| slot.next(at(ms))),
            [Next::Refresh, Next::Wait, Next::Refresh]
        );
    }

    #[test]
    fn while_the_origin_fails_nobody_waits_and_the_old_value_stays() {
        let mut slot = filled();
        slot.fail(at(5_000), 0);
        slot.hasten_refresh();
        assert_eq!(
            [5_499, 5_500, 5_501].map(|ms| slot.next(at(ms))),
            [Next::Serve, Next::Refresh, Next::Serve]
        );
        assert_eq!(slot.value().as_deref(), Some(&1));
    }

    #[test]
    fn a_late_answer_ends_the_silence_but_is_no_fresher_for_it() {
        let mut slot = filled();
        assert_eq!(slot.silence_ms(at(9_000)), 9_000);
        slot.answered(at(9_000));
        slot.fill(2, at(1_000), 0);
        assert_eq!(
            (slot.silence_ms(at(9_100)), slot.age_ms(at(9_100))),
            (100, 8_100)
        );
        assert_eq!(slot.next(at(9_100)), Next::Refresh);
    }

    #[test]
    fn a_refresh_can_be_hastened_but_only_so_far() {
        let mut slot = filled();
        slot.hasten_refresh();
        assert_eq!(
            [199, 200].map(|ms| slot.next(at(ms))),
            [Next::Serve, Next::Refresh]
        );
    }

    #[test]
    fn another_isolates_copy_is_taken_only_if_it_is_newer_and_fresh() {
        let takes = |asked_ms, ms| filled().would_take(at(asked_ms), at(ms));
        assert_eq!(
            [takes(1, 1_000), takes(0, 500), takes(1, 1_001)],
            [true, false, false]
        );
    }

    #[test]
    fn a_slow_answer_does_not_replace_a_newer_one() {
        let mut slot = filled();
        slot.fill(2, at(-1), 0);
        assert_eq!(slot.value().as_deref(), Some(&1));
    }
}
