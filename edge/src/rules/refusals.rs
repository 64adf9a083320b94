//! Counts what this isolate refuses. The counts ride on its next call to the origin, which has the
//! metrics, so they cost no request of their own. An isolate that ends first takes its counts with
//! it.

use doorbuster_shared::problem::Code;

#[derive(Default)]
pub struct Refusals(Vec<(Code, u32)>);

impl Refusals {
    pub fn count(&mut self, code: Code) {
        match self.0.iter_mut().find(|(known, _)| *known == code) {
            Some((_, count)) => *count = count.saturating_add(1),
            None => self.0.push((code, 1)),
        }
    }

    /// The header's value, if there is anything to report. The counts start again from nothing.
    pub fn take(&mut self) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let counts: Vec<_> = self
            .0
            .drain(..)
            .map(|(code, count)| format!("{}={count}", code.as_str()))
            .collect();
        Some(counts.join(","))
    }
}
