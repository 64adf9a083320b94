//! Counts of what happens, over time.

use std::collections::BTreeMap;

/// By tenth of a second.
#[derive(Default)]
pub struct Tally(BTreeMap<i64, u32>);

impl Tally {
    pub fn count(&mut self, ms: i64) {
        *self.0.entry(ms / 100).or_default() += 1;
    }

    pub fn total(&self) -> u32 {
        self.0.values().sum()
    }

    /// The most in any span of this length.
    pub fn peak(&self, seconds: i64) -> u32 {
        let in_span = |&from: &i64| {
            let tenths = self.0.range(from..from + 10 * seconds);
            tenths.map(|(_, count)| count).sum()
        };
        self.0.keys().map(in_span).max().unwrap_or(0)
    }
}
