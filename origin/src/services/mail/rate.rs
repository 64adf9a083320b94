//! How many mails may leave now. It has no clock.

use std::time::Instant;

/// A token bucket that holds one second's worth.
pub struct Rate {
    per_second: f64,
    tokens: f64,
    filled_at: Instant,
}

impl Rate {
    pub fn new(per_second: u32, now: Instant) -> Self {
        Self {
            per_second: per_second.into(),
            tokens: per_second.into(),
            filled_at: now,
        }
    }

    pub fn room(&mut self, now: Instant) -> usize {
        let earned = (now - self.filled_at).as_secs_f64() * self.per_second;
        self.tokens = self.per_second.min(self.tokens + earned);
        self.filled_at = now;
        self.tokens as usize
    }

    pub fn spend(&mut self, mails: usize) {
        self.tokens -= mails as f64;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn room_comes_back_at_the_rate_and_does_not_pile_up() {
        let start = Instant::now();
        let mut rate = Rate::new(10, start);
        for (at_ms, room, spent) in [(0, 10, 10), (50, 0, 0), (350, 3, 2), (60_000, 10, 0)] {
            assert_eq!(rate.room(start + Duration::from_millis(at_ms)), room);
            rate.spend(spent);
        }
    }
}
