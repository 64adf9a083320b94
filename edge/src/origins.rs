//! Which origin to try: each in turn, going round those that fail.

use doorbuster_shared::timestamp::Timestamp;

/// One failure may be no more than a connection that had gone stale.
const FAILURES_TO_REST: u32 = 3;
const REST_MS: i64 = 500;

pub struct Origins {
    health: Vec<Health>,
    turn: usize,
}

#[derive(Clone, Copy, Default)]
struct Health {
    failures: u32,
    rests_until: Timestamp,
}

impl Origins {
    /// Isolates start at different turns, or each one's first request would go to the same origin.
    pub fn new(count: usize, first_turn: usize) -> Self {
        Self { health: vec![Health::default(); count], turn: first_turn }
    }

    /// The next origin, and `failed` only if there is no other. A resting origin gets one probe for each rest.
    pub fn pick(&mut self, now: Timestamp, failed: Option<usize>) -> Option<usize> {
        let count = self.health.len();
        let start = failed.unwrap_or_else(|| {
            self.turn %= count;
            self.turn
        });
        let index = (1..=count).map(|step| (start + step) % count).find(|&at| now >= self.health[at].rests_until)?;
        self.turn = index;
        if self.health[index].failures >= FAILURES_TO_REST {
            self.health[index].rests_until = now.plus_ms(REST_MS);
        }
        Some(index)
    }

    pub fn succeeded(&mut self, index: usize) {
        self.health[index] = Health::default();
    }

    pub fn failed(&mut self, index: usize, now: Timestamp, jitter: u8) {
        let health = &mut self.health[index];
        health.failures = health.failures.saturating_add(1);
        if health.failures >= FAILURES_TO_REST {
            health.rests_until = now.plus_ms(REST_MS + 2 * i64::from(jitter));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picks(origins: &mut Origins, ms: i64, count: usize) -> Vec<usize> {
        (0..count).filter_map(|_| origins.pick(Timestamp::from_ms(ms), None)).collect()
    }

    #[test]
    fn load_is_spread_and_a_retry_goes_elsewhere() {
        let mut origins = Origins::new(3, 2);
        assert_eq!(picks(&mut origins, 0, 4), [0, 1, 2, 0]);
        assert_eq!(origins.pick(Timestamp::default(), Some(1)), Some(2));
    }

    #[test]
    fn a_dead_origin_is_left_alone_then_probed_once_then_used_again() {
        let mut origins = Origins::new(2, 0);
        (0..3).for_each(|_| origins.failed(0, Timestamp::default(), 0));
        assert_eq!(picks(&mut origins, 499, 3), [1, 1, 1]);
        assert_eq!(picks(&mut origins, 500, 4), [0, 1, 1, 1]);
        origins.succeeded(0);
        assert_eq!(picks(&mut origins, 501, 3), [0, 1, 0]);
    }

    #[test]
    fn with_every_origin_resting_there_is_none_to_try() {
        let mut origins = Origins::new(1, 0);
        (0..3).for_each(|_| origins.failed(0, Timestamp::default(), 0));
        assert_eq!(origins.pick(Timestamp::from_ms(1), None), None);
    }
}
