//! How far another machine's clock is from this one's.

use doorbuster_shared::timestamp::Timestamp;

use crate::clock;

pub const TOLERATED_MS: i64 = 1_000;

/// How far the other clock is ahead, or if negative, behind. It was read at some moment of a round
/// trip, so this is a range, and a slow answer never makes a clock look wrong.
#[derive(Clone, Copy)]
pub struct Skew {
    least_ms: i64,
    most_ms: i64,
}

impl Skew {
    /// For an answer that has just come, and that says the time was `theirs`. `asked_at` is by
    /// [`clock::machine`].
    pub fn since(asked_at: Timestamp, theirs: Timestamp) -> Self {
        Self::between(asked_at, clock::machine(), theirs)
    }

    fn between(asked_at: Timestamp, answered_at: Timestamp, theirs: Timestamp) -> Self {
        Self {
            least_ms: theirs.ms_since(answered_at),
            most_ms: theirs.ms_since(asked_at),
        }
    }

    /// Words to follow the clock's name, if it is too far from this machine's.
    pub fn fault(self) -> Option<String> {
        self.fault_against(
            Self {
                least_ms: 0,
                most_ms: 0,
            },
            "this machine's",
        )
    }

    /// The same against a third clock, in which this machine's own plays no part.
    pub fn fault_against(self, other: Self, whose: &str) -> Option<String> {
        let ahead_ms = self.least_ms - other.most_ms;
        let behind_ms = other.least_ms - self.most_ms;
        if ahead_ms > TOLERATED_MS {
            return Some(format!("is {ahead_ms} ms ahead of {whose}"));
        }
        (behind_ms > TOLERATED_MS).then(|| format!("is {behind_ms} ms behind {whose}"))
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

    #[test]
    fn two_clocks_that_are_each_near_this_one_can_be_too_far_from_each_other() {
        let at = Timestamp::from_ms;
        let fast = Skew::between(at(10_000), at(10_010), at(10_900));
        let slow = Skew::between(at(10_000), at(10_010), at(9_100));
        assert_eq!([fast.fault(), slow.fault()], [None, None]);
        assert_eq!(
            fast.fault_against(slow, "the other").unwrap(),
            "is 1790 ms ahead of the other"
        );
    }
}
