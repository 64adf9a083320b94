//! How far another machine's clock is from this one's.

use doorbuster_shared::timestamp::Timestamp;

use crate::clock;

pub const TOLERATED_MS: i64 = 1_000;

/// The least that the other clock can be ahead, or if negative, behind. A slow answer adds nothing to it.
#[derive(Clone, Copy)]
pub struct Skew(i64);

impl Skew {
    /// For an answer that has just come, and that says the time was `theirs`.
    pub fn since(asked_at: Timestamp, theirs: Timestamp) -> Self {
        Self::between(asked_at, clock::now(), theirs)
    }

    fn between(asked_at: Timestamp, answered_at: Timestamp, theirs: Timestamp) -> Self {
        Self(theirs.ms_since(answered_at).max(0) + theirs.ms_since(asked_at).min(0))
    }

    /// Words to follow the clock's name, if it is too far off.
    pub fn fault(self) -> Option<String> {
        let side = if self.0 > 0 { "ahead of" } else { "behind" };
        (self.0.abs() > TOLERATED_MS).then(|| format!("is {} ms {side} this machine's", self.0.abs()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_round_trip_cannot_explain_counts() {
        let at = Timestamp::from_ms;
        let fault = |theirs| Skew::between(at(10_000), at(15_000), at(theirs)).fault();
        assert_eq!([9_000, 12_000, 16_000].map(fault), [None, None, None]);
        assert_eq!(fault(8_999).unwrap(), "is 1001 ms behind this machine's");
        assert_eq!(fault(16_001).unwrap(), "is 1001 ms ahead of this machine's");
    }
}
