//! Which origin to try: each in turn, going round those that fail and those that are stale.
//!
//! An origin is stale while it says that it has no writable ledger. It still has its old copies,
//! and can still put a purchase in the stream, so it is used when there is no better one.

use doorbuster_shared::timestamp::Timestamp;

use super::copies::OUT_OF_DATE_MS;

/// One failure may be no more than a connection that had been closed.
const FAILURES_TO_REST: u32 = 3;
const REST_MS: i64 = 500;
const PROBE_MS: i64 = 1_000;

pub struct Origins {
    health: Vec<Health>,
    turn: usize,
}

#[derive(Clone, Copy, Default)]
struct Health {
    failures: u32,
    rests_until: Timestamp,
    /// If it is stale, when the ledger last confirmed its copies.
    stale_since: Option<Timestamp>,
    probe_at: Timestamp,
}

/// The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Fresh,
    Stale,
    /// It lost the ledger well before another stale origin did.
    Staler,
}

impl Origins {
    /// Isolates start at different turns, or each one's first request would go to the same origin.
    pub fn new(count: usize, first_turn: usize) -> Self {
        Self {
            health: vec![Health::default(); count],
            turn: first_turn,
        }
    }

    /// The next of the best origins, and `failed` only if there is no other. One that rests after
    /// failures gets one request for each rest. `None` if all are resting.
    pub fn pick(&mut self, now: Timestamp, failed: Option<usize>) -> Option<usize> {
        self.pick_at_least(Standing::Staler, now, failed)
    }

    /// The same, among those that are not known to be stale.
    pub fn pick_fresh(&mut self, now: Timestamp, failed: Option<usize>) -> Option<usize> {
        self.pick_at_least(Standing::Fresh, now, failed)
    }

    fn pick_at_least(
        &mut self,
        worst: Standing,
        now: Timestamp,
        failed: Option<usize>,
    ) -> Option<usize> {
        let count = self.health.len();
        let start = failed.unwrap_or(self.turn % count);
        let least_stale = self
            .health
            .iter()
            .filter_map(|health| health.stale_since)
            .max()
            .unwrap_or_default();
        let standing = |at: usize| match self.health[at].stale_since {
            None => Standing::Fresh,
            Some(since) if least_stale.ms_since(since) <= OUT_OF_DATE_MS => Standing::Stale,
            Some(_) => Standing::Staler,
        };
        let index = (1..=count)
            .map(|step| (start + step) % count)
            .filter(|&at| now >= self.health[at].rests_until && standing(at) <= worst)
            .min_by_key(|&at| (Some(at) == failed, standing(at)))?;
        self.turn = index;
        if self.health[index].failures >= FAILURES_TO_REST {
            self.health[index].rests_until = now.plus_ms(REST_MS);
        }
        Some(index)
    }

    /// A stale origin that has not been heard from lately. The caller asks it something that no
    /// shopper waits for.
    pub fn pick_to_probe(&mut self, now: Timestamp) -> Option<usize> {
        // A lone origin gets every request anyway.
        if self.health.len() == 1 {
            return None;
        }
        let due = self
            .health
            .iter_mut()
            .enumerate()
            .filter(|(_, health)| health.stale_since.is_some() && now >= health.probe_at);
        let (index, health) = due.min_by_key(|(_, health)| health.probe_at)?;
        health.probe_at = now.plus_ms(PROBE_MS);
        Some(index)
    }

    /// `stale_ms` is the age that the origin gave its copies, if it said that it is stale.
    pub fn answered(&mut self, index: usize, now: Timestamp, stale_ms: Option<u64>) {
        let stale_since = stale_ms.map(|ms| now.plus_ms(-i64::try_from(ms).unwrap_or(i64::MAX)));
        self.health[index] = Health {
            stale_since,
            probe_at: now.plus_ms(PROBE_MS),
            ..Health::default()
        };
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
        (0..count)
            .filter_map(|_| origins.pick(Timestamp::from_ms(ms), None))
            .collect()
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
        for _ in 0..3 {
            origins.failed(0, Timestamp::default(), 0);
        }
        assert_eq!(picks(&mut origins, 499, 3), [1, 1, 1]);
        assert_eq!(picks(&mut origins, 500, 4), [0, 1, 1, 1]);
        origins.answered(0, Timestamp::from_ms(500), None);
        assert_eq!(picks(&mut origins, 501, 3), [0, 1, 0]);
    }

    #[test]
    fn a_stale_origin_gets_only_probes_until_it_has_recovered() {
        let at = Timestamp::from_ms;
        let mut origins = Origins::new(2, 0);
        origins.answered(0, at(5_000), Some(2_000));
        assert_eq!(picks(&mut origins, 9_000, 3), [1, 1, 1]);
        assert_eq!(
            [5_999, 6_000, 6_001].map(|ms| origins.pick_to_probe(at(ms))),
            [None, Some(0), None]
        );
        assert_eq!(origins.pick(at(9_000), Some(1)), Some(0));
        origins.answered(0, at(9_000), None);
        assert_eq!(picks(&mut origins, 9_000, 2), [1, 0]);
        assert_eq!(origins.pick_to_probe(at(20_000)), None);
    }

    #[test]
    fn when_all_are_stale_the_least_so_are_used() {
        let now = Timestamp::from_ms(100_000);
        let mut origins = Origins::new(3, 0);
        for (index, stale_ms) in [2_000, 60_000, 2_400].into_iter().enumerate() {
            origins.answered(index, now, Some(stale_ms));
        }
        assert_eq!(picks(&mut origins, now.ms(), 4), [2, 0, 2, 0]);
        assert_eq!(origins.pick_fresh(now, None), None);
    }

    #[test]
    fn with_every_origin_resting_there_is_none_to_try() {
        let mut origins = Origins::new(1, 0);
        for _ in 0..3 {
            origins.failed(0, Timestamp::default(), 0);
        }
        assert_eq!(origins.pick(Timestamp::from_ms(1), None), None);
    }
}
