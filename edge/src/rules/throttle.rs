//! Counts requests for each address or buyer over a sliding 10 seconds, in bounded memory.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;

use doorbuster_shared::timestamp::Timestamp;

pub const WINDOW_MS: u32 = 10_000;

/// How many milliseconds of silence will end a refusal.
pub type WaitMs = u32;

/// Keys in one generation. Two generations take about 3 MB.
const GENERATION_KEYS: usize = 50_000;

/// Once the young generation is full it becomes the old one, and the old one is dropped. Whoever
/// keeps asking is carried over, so a flood of new keys pushes out only the quiet.
pub struct Throttle {
    limit: NonZeroU32,
    /// Keys are stored as hashes. The seed keeps anyone from crafting one that collides with a
    /// rival's.
    seed: u64,
    young: HashMap<u64, Counts>,
    old: HashMap<u64, Counts>,
}

/// Two back-to-back windows. The earlier one counts for the share of it that is still within reach.
#[derive(Clone, Copy)]
struct Counts {
    since: Timestamp,
    current: u32,
    previous: u32,
}

impl Throttle {
    pub fn new(limit: NonZeroU32, seed: u64) -> Self {
        Self {
            limit,
            seed,
            young: HashMap::new(),
            old: HashMap::new(),
        }
    }

    /// Counts a request, refused or not. It is refused if the key was already at its limit.
    pub fn count(&mut self, key: &str, now: Timestamp) -> Result<(), WaitMs> {
        let key = self.hash(key);
        let mut counts = self.counts(key, now);
        let is_refused = counts.wait_ms(self.limit, now) > 0;
        counts.current = counts.current.saturating_add(1);
        if self.young.len() >= GENERATION_KEYS && !self.young.contains_key(&key) {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.insert(key, counts);
        if is_refused {
            Err(counts.wait_ms(self.limit, now))
        } else {
            Ok(())
        }
    }

    /// Whether the key is under its limit. It counts nothing.
    pub fn check(&self, key: &str, now: Timestamp) -> Result<(), WaitMs> {
        match self.counts(self.hash(key), now).wait_ms(self.limit, now) {
            0 => Ok(()),
            wait_ms => Err(wait_ms),
        }
    }

    fn hash(&self, key: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write_u64(self.seed);
        hasher.write(key.as_bytes());
        hasher.finish()
    }

    fn counts(&self, key: u64, now: Timestamp) -> Counts {
        let fresh = Counts {
            since: now,
            current: 0,
            previous: 0,
        };
        let Some(&counts) = self.young.get(&key).or_else(|| self.old.get(&key)) else {
            return fresh;
        };
        match now.ms_since(counts.since) / i64::from(WINDOW_MS) {
            0 => counts,
            1 => Counts {
                since: counts.since.plus_ms(WINDOW_MS.into()),
                current: 0,
                previous: counts.current,
            },
            _ => fresh,
        }
    }
}

impl Counts {
    /// How long until the count is under the limit.
    fn wait_ms(self, limit: NonZeroU32, now: Timestamp) -> WaitMs {
        let limit = i64::from(limit.get());
        let window = i64::from(WINDOW_MS);
        let current = i64::from(self.current);
        let previous = i64::from(self.previous);
        // In milliseconds after `since`.
        let clear_at = if current >= limit {
            // This window must become the earlier one, and then partly pass out of reach.
            2 * window - window * limit / current + 1
        } else if previous > 0 {
            window - window * (limit - current) / previous + 1
        } else {
            return 0;
        };
        (clear_at - now.ms_since(self.since)).clamp(0, 2 * window) as u32
    }
}

/// What an address is counted under: IPv6 by its /64, and IPv4-mapped as IPv4. Requests with no
/// usable address share one count, so a proxy that sets none is noticed, not trusted.
pub fn address_key(header: Option<&str>) -> String {
    let address = header.and_then(|text| text.trim().parse::<IpAddr>().ok());
    match address.map(|address| address.to_canonical()) {
        Some(IpAddr::V4(address)) => address.to_string(),
        Some(IpAddr::V6(address)) => {
            let network = address.to_bits() >> 64 << 64;
            Ipv6Addr::from_bits(network).to_string()
        }
        None => "unknown".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn throttle() -> Throttle {
        Throttle::new(NonZeroU32::new(20).unwrap(), 7)
    }

    fn passed(throttle: &mut Throttle, key: &str, ms: i64, tries: usize) -> usize {
        (0..tries)
            .filter(|_| throttle.count(key, Timestamp::from_ms(ms)).is_ok())
            .count()
    }

    #[test]
    fn the_limit_passes_and_no_more_and_others_are_untouched() {
        let mut throttle = throttle();
        assert_eq!(passed(&mut throttle, "a", 0, 30), 20);
        assert_eq!(passed(&mut throttle, "b", 0, 1), 1);
    }

    #[test]
    fn refused_requests_count_so_a_flood_stays_out() {
        let mut throttle = throttle();
        let total: usize = (0..60)
            .map(|second| passed(&mut throttle, "a", second * 1_000, 10))
            .sum();
        assert_eq!(total, 20);
    }

    #[test]
    fn a_steady_pace_under_the_limit_always_passes() {
        let mut throttle = throttle();
        assert_eq!(
            (0..200)
                .map(|step| passed(&mut throttle, "a", step * 550, 1))
                .sum::<usize>(),
            200
        );
    }

    #[test]
    fn the_stated_wait_is_exact() {
        for flood in [20, 21, 50, 5_000] {
            let mut throttle = throttle();
            passed(&mut throttle, "a", 0, flood);
            let until = 100 + i64::from(throttle.count("a", Timestamp::from_ms(100)).unwrap_err());
            let wait_at = |ms| {
                let now = Timestamp::from_ms(ms);
                throttle
                    .counts(throttle.hash("a"), now)
                    .wait_ms(throttle.limit, now)
            };
            assert_eq!([wait_at(until - 1), wait_at(until)], [1, 0], "{flood}");
        }
    }

    #[test]
    fn memory_is_bounded_and_a_flood_of_new_keys_frees_nobody() {
        let mut throttle = throttle();
        passed(&mut throttle, "flooder", 0, 21);
        for n in 0..3 * GENERATION_KEYS {
            passed(&mut throttle, &n.to_string(), 1, 1);
            if n % 10_000 == 0 {
                assert_eq!(passed(&mut throttle, "flooder", 1, 1), 0);
            }
        }
        assert!(throttle.young.len() + throttle.old.len() <= 2 * GENERATION_KEYS);
    }

    #[test]
    fn addresses_are_grouped() {
        let key = |text| address_key(Some(text));
        assert_eq!(key("2001:db8:1:2:aaaa::1"), key("2001:DB8:1:2::ffff"));
        assert_ne!(key("2001:db8:1:2::1"), key("2001:db8:1:3::1"));
        assert_eq!(key("::ffff:192.0.2.1"), key("192.0.2.1"));
        assert_eq!(key("nonsense"), address_key(None));
    }
}
