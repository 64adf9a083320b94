//! Simulated time.

use std::ops::Range;

/// What is to happen in each millisecond of a span.
pub struct Agenda<Event> {
    first_ms: i64,
    events: Vec<Vec<Event>>,
}

impl<Event> Agenda<Event> {
    pub fn new(span_ms: Range<i64>) -> Self {
        Self {
            first_ms: span_ms.start,
            events: span_ms.map(|_| Vec::new()).collect(),
        }
    }

    /// What falls outside the span, or in a millisecond that has been taken, never happens.
    pub fn plan(&mut self, at_ms: i64, event: Event) {
        if let Some(events) = self.events.get_mut((at_ms - self.first_ms) as usize) {
            events.push(event);
        }
    }

    pub fn take(&mut self, ms: i64) -> Vec<Event> {
        std::mem::take(&mut self.events[(ms - self.first_ms) as usize])
    }
}
