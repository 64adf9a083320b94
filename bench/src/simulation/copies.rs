//! How an isolate comes by a snapshot, as the edge's `refresh.rs` has it: from its own slot, from
//! its data centre's cache, or from an origin.

use doorbuster_edge::rules::slot::{Next, Slot};
use doorbuster_shared::timestamp::Timestamp;

/// From a data centre to the origin and back.
pub const ROUND_TRIP_MS: i64 = 60;

/// What a data centre's cache has.
#[derive(Clone)]
pub struct Cached<T> {
    pub value: T,
    pub asked_at: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The slot has a copy that will do.
    Slot,
    /// It has just been filled from the cache.
    Cache,
    /// The request asks an origin, and only then does one hear the isolate's report.
    Origin,
    /// The request waits for another's fetch.
    OtherRequest,
}

pub fn look_up<T: Clone>(
    slot: &mut Slot<T>,
    cache: Option<&Cached<T>>,
    now: Timestamp,
    random: &mut fastrand::Rng,
) -> Source {
    match slot.next(now) {
        Next::Serve => return Source::Slot,
        Next::Wait => return Source::OtherRequest,
        Next::Refresh => {}
    }
    match cache {
        Some(cached) if slot.would_take(cached.asked_at, now) => {
            cached.fill(slot, random);
            Source::Cache
        }
        _ => Source::Origin,
    }
}

impl<T: Clone> Cached<T> {
    pub fn fill(&self, slot: &mut Slot<T>, random: &mut fastrand::Rng) {
        slot.fill(self.value.clone(), self.asked_at, random.u8(..));
    }
}
