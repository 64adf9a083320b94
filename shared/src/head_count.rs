//! Counts distinct buyers in a fixed 256 bytes, in a form that any number of counters can merge.
//!
//! It is a HyperLogLog. Adding a buyer again, or merging a count again, changes nothing, so no
//! request and no report needs to be told from its repeats. The registers pass between releases of
//! the edge and the origin, so their number, the hash and the text are fixed here, and not left to
//! a library's version.

use std::{fmt, str::FromStr};

use crate::ids::{BuyerId, SaleId};
use crate::{input::Invalid, secret::Key};

/// This many give a standard error of 6.5%.
const REGISTERS: usize = 256;
/// A rank is the position of the first one among 32 bits of the hash, or 33 if there is none.
const HIGHEST_RANK: u8 = 33;
/// In text, a register is the character this far past `0`, which is safe in a header.
const RANK_ZERO: u8 = b'0';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HeadCount(Box<[u8; REGISTERS]>);

impl Default for HeadCount {
    fn default() -> Self {
        Self(Box::new([0; REGISTERS]))
    }
}

impl HeadCount {
    /// Counts that are to be merged need the same key. It keeps anyone from choosing a few ids that
    /// look like a crowd.
    pub fn add(&mut self, key: &Key, sale: &SaleId, buyer: &BuyerId) {
        let [register, a, b, c, d, ..] = key.sign(&[
            b"doorbuster head\0",
            sale.as_str().as_bytes(),
            b"\0",
            buyer.as_str().as_bytes(),
        ]);
        let rank = u32::from_be_bytes([a, b, c, d]).leading_zeros() as u8 + 1;
        let kept = &mut self.0[usize::from(register)];
        *kept = rank.max(*kept);
    }

    /// Makes this the count of everyone who is in either.
    pub fn merge(&mut self, other: &Self) {
        for (kept, &rank) in self.0.iter_mut().zip(other.0.iter()) {
            *kept = rank.max(*kept);
        }
    }

    /// About how many distinct buyers have been added.
    pub fn buyers(&self) -> f64 {
        let size = REGISTERS as f64;
        let weights = self.0.iter().map(|&rank| 1.0 / (1_u64 << rank) as f64);
        let bias = 0.7213 / (1.0 + 1.079 / size);
        let by_ranks = bias * size * size / weights.sum::<f64>();

        // While some registers are unused, their number is the better measure.
        let unused = self.0.iter().filter(|&&rank| rank == 0).count();
        if unused > 0 && by_ranks <= 2.5 * size {
            size * (size / unused as f64).ln()
        } else {
            by_ranks
        }
    }
}

impl fmt::Display for HeadCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let characters = self.0.iter().map(|rank| char::from(RANK_ZERO + rank));
        f.write_str(&characters.collect::<String>())
    }
}

impl FromStr for HeadCount {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let invalid = || Invalid(format!("must be {REGISTERS} characters from 0 to Q"));
        let characters = <[u8; REGISTERS]>::try_from(text.as_bytes()).map_err(|_| invalid())?;
        let ranks = characters.map(|character| character.wrapping_sub(RANK_ZERO));
        if ranks.iter().any(|&rank| rank > HIGHEST_RANK) {
            return Err(invalid());
        }
        Ok(Self(Box::new(ranks)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(buyers: impl Iterator<Item = u32>) -> HeadCount {
        let key = Key::new(b"k");
        let sale = "s".parse().unwrap();
        let mut count = HeadCount::default();
        for buyer in buyers {
            count.add(&key, &sale, &buyer.to_string().parse().unwrap());
        }
        count
    }

    #[test]
    fn a_count_is_within_a_fifth_of_the_truth() {
        assert_eq!(HeadCount::default().buyers(), 0.0);
        for truth in [1, 10, 200, 700, 5_000, 50_000] {
            let ratio = count(0..truth).buyers() / f64::from(truth);
            assert!((0.8..1.2).contains(&ratio), "{truth}: {ratio}");
        }
    }

    #[test]
    fn repeats_and_overlaps_count_once() {
        let mut merged = count((0..600).chain(0..600));
        merged.merge(&count(400..1_000));
        merged.merge(&count(400..1_000));
        assert_eq!(merged, count(0..1_000));
    }

    #[test]
    fn only_a_whole_count_is_read_back() {
        let count = count(0..1_000);
        assert_eq!(count.to_string().parse(), Ok(count));
        for bad in ["".into(), "0".repeat(257), "R".repeat(256), "/".repeat(256)] {
            assert!(bad.parse::<HeadCount>().is_err(), "{bad}");
        }
    }
}
