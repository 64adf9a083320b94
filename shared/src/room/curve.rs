//! How many tickets stand before any key, as far as a census can say.

use super::census::{Census, KEPT};
use super::key::{LineKey, Pool, STAGE_KEYS};

/// The gap between two neighbouring samples says little, so the curve goes by this many at a time.
const SAMPLES_IN_SPAN: usize = 8;

/// Points of a key and the tickets before it, both rising, with straight lines between.
#[derive(Clone, Debug)]
pub struct Curve(Vec<(LineKey, f64)>);

impl Default for Curve {
    fn default() -> Self {
        Self(vec![(LineKey::FRONT, 0.0)])
    }
}

impl Curve {
    pub fn new(census: &Census) -> Self {
        let mut curve = Self::default();
        for pool in Pool::ALL {
            curve.add_shuffle(census, pool);
            curve.add_late(census, pool);
        }
        curve
    }

    /// Every ticket, called or not, whether or not its owner is still there.
    pub fn people(&self) -> f64 {
        self.end().1
    }

    pub fn before(&self, key: LineKey) -> f64 {
        let after = self.0.partition_point(|&(at, _)| at <= key);
        let (from, count) = self.0[after - 1];
        let Some(&(to, next_count)) = self.0.get(after) else {
            return count;
        };
        let share = f64::from(key.0 - from.0) / f64::from(to.0 - from.0);
        count + (next_count - count) * share
    }

    /// The tickets that a threshold calls as it rises from one key to the other.
    pub fn between(&self, from: LineKey, to: LineKey) -> f64 {
        (self.before(to) - self.before(from)).max(0.0)
    }

    /// The lowest threshold that calls this many tickets, or all that there are.
    pub fn key_after(&self, tickets: f64) -> LineKey {
        let tickets = tickets.min(self.people());
        let reached = self.0.partition_point(|&(_, count)| count < tickets);
        let (to, next_count) = self.0[reached];
        let Some(&(from, count)) = self.0[..reached].last() else {
            return to;
        };
        let share = (tickets - count) / (next_count - count);
        LineKey(from.0 + (f64::from(to.0 - from.0) * share).ceil() as u32)
    }

    fn end(&self) -> (LineKey, f64) {
        self.0[self.0.len() - 1]
    }

    /// Adds tickets that are spread evenly from the curve's end up to `key`.
    fn extend(&mut self, key: LineKey, tickets: f64) {
        let (end, count) = self.end();
        self.0.push((key.max(end), count + tickets));
    }

    fn add_one(&mut self, key: LineKey) {
        self.extend(key, 0.0);
        self.extend(key.next(), 1.0);
    }

    fn add_shuffle(&mut self, census: &Census, pool: Pool) {
        let keys = &census.shuffled[pool as usize];
        for &key in keys {
            self.add_one(key);
        }
        if keys.len() == KEPT {
            let covered = f64::from(self.end().0.0 - pool.front().0) / f64::from(STAGE_KEYS);
            self.extend(pool.first_late(), beyond_kept(covered));
        }
    }

    fn add_late(&mut self, census: &Census, pool: Pool) {
        let is_own = |key: &LineKey| key.pool() == pool;
        let mut keys: Vec<_> = census.late.values().copied().filter(is_own).collect();
        keys.sort_unstable();

        match census.late.last_key_value() {
            Some((&highest, _)) if census.late.len() == KEPT => {
                let covered = (f64::from(highest) + 1.0) / (f64::from(u32::MAX) + 1.0);
                let tickets_for_each = 1.0 + beyond_kept(covered) / KEPT as f64;
                self.extend(pool.first_late(), 0.0);
                for key in census.earliest.iter().copied().filter(is_own) {
                    self.add_one(key);
                }
                keys.retain(|&key| key >= self.end().0);
                for span in keys.chunks(SAMPLES_IN_SPAN) {
                    let tickets = tickets_for_each * span.len() as f64;
                    self.extend(span[span.len() - 1].next(), tickets);
                }
            }
            _ => keys.into_iter().for_each(|key| self.add_one(key)),
        }
        if let Some(last) = census.last.filter(is_own)
            && last >= self.end().0
        {
            self.add_one(last);
        }
    }
}

/// How many values there are besides the lowest [`KEPT`], if those cover this share of the range.
fn beyond_kept(covered: f64) -> f64 {
    (KEPT - 1) as f64 * (1.0 - covered) / covered
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::room::samples::{census_of, early, late};

    #[test]
    fn a_small_line_is_known_exactly() {
        let line = [
            early(Pool::First, 200),
            late(200, 3),
            early(Pool::Public, 200),
        ]
        .concat();
        let curve = Curve::new(&census_of(&line));
        assert_eq!(curve.people(), 600.0);
        for (ahead, &(key, _)) in line.iter().enumerate() {
            assert_eq!(curve.before(key), ahead as f64);
            assert_eq!(curve.key_after(ahead as f64 + 1.0), key.next());
        }
        assert_eq!(curve.key_after(0.0), LineKey::FRONT);
        assert_eq!(curve.key_after(1e9), line[599].0.next());
    }

    #[test]
    fn nine_places_in_ten_of_a_long_line_are_within_a_fifth() {
        for (shuffled, arriving) in [(50_000, 0), (20_000, 30_000), (300, 5_000)] {
            let line = [early(Pool::First, shuffled), late(arriving, 2)].concat();
            let curve = Curve::new(&census_of(&line));
            let is_near = |&ahead: &usize| {
                let ratio = (curve.before(line[ahead].0) + 1.0) / (ahead as f64 + 1.0);
                (0.8..1.2).contains(&ratio)
            };
            let near = (0..line.len()).filter(is_near).count();
            assert!(
                near * 10 >= line.len() * 9,
                "{shuffled}, {arriving}: {near}"
            );
        }
    }

    #[test]
    fn a_late_buyer_whom_the_sample_misses_is_still_in_line() {
        let mut line = late(5_000, 1);
        let (last, mut lot) = line[4_999];
        lot.sample = u32::MAX;
        line.push((LineKey(last.0 + 60_000), lot));
        let curve = Curve::new(&census_of(&line));
        assert_eq!(curve.between(last.next(), LineKey::END).round(), 1.0);
    }
}
