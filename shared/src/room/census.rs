//! A sketch of the tickets in a room, of at most 5.7 KB as text, which any number of counters can
//! merge.
//!
//! Each part keeps only its lowest values. A shuffle's keys are spread evenly, so its lowest 256 are
//! the exact front of the line, and how close they lie gives the size of the rest. The late are
//! not spread evenly, so they are sampled by another part of their lot, with their keys. Counting a
//! buyer again, or merging a census again, changes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Deserialize, Serialize};

use super::key::{LineKey, Lot, Pool};
use crate::input::Invalid;

/// This many give a standard error of 6.3%.
pub(super) const KEPT: usize = 256;
const EARLIEST_KEPT: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Census {
    /// The lowest keys of each pool's shuffle.
    pub(super) shuffled: [BTreeSet<LineKey>; 2],
    /// The first key of each late buyer whose `sample` is among the lowest.
    pub(super) late: BTreeMap<u32, LineKey>,
    /// The lowest keys of the late. They show when a rush began, which a sample would not.
    pub(super) earliest: BTreeSet<LineKey>,
    /// The highest key of the late, so that a newcomer who is not sampled is still called.
    pub(super) last: Option<LineKey>,
}

impl Census {
    /// True if the census has changed.
    pub fn add(&mut self, key: LineKey, lot: Lot) -> bool {
        if key.is_shuffled() {
            return keep_lowest(&mut self.shuffled[key.pool() as usize], key, KEPT);
        }
        self.sample(lot.sample, key) | self.note_arrival(key)
    }

    /// Makes this the census of everyone who is in either. True if it has changed.
    pub fn merge(&mut self, other: &Self) -> bool {
        let mut has_changed = false;
        for (own, theirs) in self.shuffled.iter_mut().zip(&other.shuffled) {
            // Most merges bring nothing new, and this walks both sets once.
            for key in Vec::from_iter(theirs.difference(own).copied()) {
                has_changed |= keep_lowest(own, key, KEPT);
            }
        }
        for (&sample, &key) in &other.late {
            has_changed |= self.sample(sample, key);
        }
        for &key in other.earliest.iter().chain(&other.last) {
            has_changed |= self.note_arrival(key);
        }
        has_changed
    }

    pub fn is_empty(&self) -> bool {
        self.last.is_none() && self.shuffled.iter().all(BTreeSet::is_empty)
    }

    fn sample(&mut self, sample: u32, key: LineKey) -> bool {
        if self.late.get(&sample).is_some_and(|&known| known <= key) {
            return false;
        }
        self.late.insert(sample, key);
        let dropped = (self.late.len() > KEPT).then(|| self.late.pop_last());
        dropped.flatten() != Some((sample, key))
    }

    fn note_arrival(&mut self, key: LineKey) -> bool {
        let is_last = Some(key) > self.last;
        self.last = self.last.max(Some(key));
        keep_lowest(&mut self.earliest, key, EARLIEST_KEPT) || is_last
    }
}

fn keep_lowest(kept: &mut BTreeSet<LineKey>, key: LineKey, most: usize) -> bool {
    if kept.len() == most && kept.last() <= Some(&key) {
        return false;
    }
    let is_new = kept.insert(key);
    if kept.len() > most {
        kept.pop_last();
    }
    is_new
}

/// Four lists of 32-bit numbers, as base64url with dots between: each pool's keys, the samples with
/// their keys, and the earliest and last of the late.
impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn encode(numbers: impl Iterator<Item = u32>) -> String {
            BASE64.encode(numbers.flat_map(u32::to_be_bytes).collect::<Vec<_>>())
        }
        let [first, public] =
            (self.shuffled.each_ref()).map(|it| encode(it.iter().map(|key| key.0)));
        let late = encode(self.late.iter().flat_map(|(&sample, key)| [sample, key.0]));
        let ends = encode(self.earliest.iter().chain(&self.last).map(|key| key.0));
        write!(f, "{first}.{public}.{late}.{ends}")
    }
}

impl FromStr for Census {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        read(text).ok_or_else(|| Invalid("must be a census of a waiting room".into()))
    }
}

fn read(text: &str) -> Option<Census> {
    let decode = |part: &str| -> Option<Vec<u32>> {
        let bytes = BASE64.decode(part).ok()?;
        let (numbers, []) = bytes.as_chunks() else {
            return None;
        };
        Some(numbers.iter().copied().map(u32::from_be_bytes).collect())
    };
    let parts: Vec<_> = text.split('.').map(decode).collect::<Option<_>>()?;
    let [first, public, late, ends] = <[_; 4]>::try_from(parts).ok()?;
    let as_late = |key| Some(LineKey(key)).filter(|key| !key.is_shuffled() && *key < LineKey::END);

    let mut census = Census::default();
    for (pool, keys) in Pool::ALL.into_iter().zip([first, public]) {
        for key in keys.into_iter().map(LineKey) {
            if !(pool.front()..pool.first_late()).contains(&key) {
                return None;
            }
            keep_lowest(&mut census.shuffled[pool as usize], key, KEPT);
        }
    }
    let (samples, []) = late.as_chunks() else {
        return None;
    };
    for &[sample, key] in samples {
        census.sample(sample, as_late(key)?);
    }
    for key in ends {
        census.note_arrival(as_late(key)?);
    }
    Some(census)
}

impl TryFrom<String> for Census {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl From<Census> for String {
    fn from(census: Census) -> Self {
        census.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::room::samples::{census_of, early, late};

    #[test]
    fn repeats_and_overlaps_count_once_in_any_order() {
        let line = [early(Pool::First, 900), late(900, 7)].concat();
        let whole = census_of(&line);
        let mut merged = census_of(&line[500..]);
        assert!(merged.merge(&census_of(&line[..1_200])));
        assert_eq!(merged, whole);
        assert!(!merged.merge(&census_of(&line[300..1_500])));
        assert!(line.iter().all(|&(key, lot)| !merged.add(key, lot)));
    }

    #[test]
    fn the_largest_census_fits_a_header_and_only_a_whole_one_is_read_back() {
        let pools = Pool::ALL.map(|pool| early(pool, 900)).concat();
        let census = census_of(&[pools, late(900, 7)].concat());
        let text = census.to_string();
        assert!(text.len() < 5_700, "{}", text.len());
        assert_eq!(text.parse(), Ok(census));
        assert_eq!("...".parse(), Ok(Census::default()));
        for bad in [
            "",
            "..",
            "....",
            "AA...",
            "_____w...",
            ".AAAAAA..",
            "..AAAAAA.",
            "...AAAAAA",
        ] {
            assert!(bad.parse::<Census>().is_err(), "{bad}");
        }
    }
}
