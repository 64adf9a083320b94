//! How many attempts one destination may have under way.
//!
//! Each attempt takes a slot, and the next begins as soon as a slot is free. One that seems to hang
//! gives up its slot and goes on beside the window, so that it holds up no other. A destination
//! that is slow for all earns no such room, and is not pressed harder.

use std::time::{Duration, Instant};

use crate::model::{Ending, Failure};

/// With those beside the window. Each is a connection.
pub const MAX_OPEN: usize = 1_024;
/// Deliveries that hung together come due together, with nothing to overtake them. So a retry gives
/// up its slot after this long, while fewer than [`WINDOWS_OF_RETRIES`] windows are open.
const RETRY_KEEPS_SLOT: Duration = Duration::from_millis(500);
const WINDOWS_OF_RETRIES: usize = 4;
/// A destination that has refused a whole window in a row is left alone for as long as all those
/// answers asked, within these bounds.
const SHORTEST_REST: Duration = Duration::from_millis(200);
const LONGEST_REST: Duration = Duration::from_secs(10);

pub struct Window {
    size: usize,
    /// Oldest first.
    slots: Vec<Slot>,
    open: usize,
    begun: u64,
    /// What each of the latest failures in a row asked for, in milliseconds.
    refusals: Vec<i64>,
    rests_until: Option<Instant>,
}

/// Names an attempt that is under way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(u64);

struct Slot {
    number: Number,
    /// When a retry began. `None` for a first attempt.
    retried_at: Option<Instant>,
    /// How many attempts began after it, and have been delivered.
    overtaken_by: usize,
}

impl Window {
    pub fn new(size: usize) -> Self {
        Self {
            size,
            slots: Vec::new(),
            open: 0,
            begun: 0,
            refusals: Vec::new(),
            rests_until: None,
        }
    }

    pub fn is_resting(&self, now: Instant) -> bool {
        self.rests_until.is_some_and(|until| now < until)
    }

    /// How many more attempts may begin now.
    pub fn room(&mut self, now: Instant) -> usize {
        if self.is_resting(now) {
            return 0;
        }
        if self.open < self.size * WINDOWS_OF_RETRIES {
            let is_slow = |began_at| now - began_at >= RETRY_KEEPS_SLOT;
            self.slots.retain(|it| !it.retried_at.is_some_and(is_slow));
        }
        (self.size - self.slots.len()).min(MAX_OPEN - self.open)
    }

    /// Call only if there is room.
    pub fn begin(&mut self, is_retry: bool, now: Instant) -> Number {
        self.begun += 1;
        self.open += 1;
        let number = Number(self.begun);
        self.slots.push(Slot {
            number,
            retried_at: is_retry.then_some(now),
            overtaken_by: 0,
        });
        number
    }

    pub fn end(&mut self, number: Number, ending: &Ending, now: Instant) {
        self.open -= 1;
        self.slots.retain(|slot| slot.number != number);
        match ending {
            // A rejection is of the one delivery. The destination itself works.
            Ending::Delivered | Ending::Rejected(_) => self.note_delivery(number),
            Ending::Failed(failure) => self.note_failure(failure, now),
        }
    }

    /// An attempt seems to hang once a whole window of later ones has been delivered.
    fn note_delivery(&mut self, number: Number) {
        self.refusals.clear();
        for earlier in self.slots.iter_mut().take_while(|it| it.number < number) {
            earlier.overtaken_by += 1;
        }
        self.slots.retain(|slot| slot.overtaken_by < self.size);
    }

    fn note_failure(&mut self, failure: &Failure, now: Instant) {
        self.refusals.push(failure.retry_after_ms);
        if self.refusals.len() >= self.size {
            let asked_ms = self.refusals.drain(..).min().unwrap_or(0);
            let asked = Duration::from_millis(asked_ms.unsigned_abs());
            self.rests_until = Some(now + asked.clamp(SHORTEST_REST, LONGEST_REST));
        }
    }
}
