//! A sale's roster: who has an order or an entry in it, in a form that names nobody. The edge keeps
//! it, so that only those buyers need ask the origin what they have.
//!
//! Orders and entries are each numbered in commit order, so the roster only grows at its ends. Each
//! run of [`PART_ROWS`] is a full part, which never changes and is fetched once. The rest travels
//! with the [`Roster`] itself.

use std::fmt;

use base64::{Engine, prelude::BASE64_STANDARD as BASE64};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::ids::{BuyerId, OrderId};
use crate::timestamp::Timestamp;

/// The orders or entries in a full part, whose marks take 64 KiB.
pub const PART_ROWS: u64 = 16_384;
/// Enough for the largest draw.
pub const MAX_PARTS: usize = 384;
/// A sale with more orders and entries than this has no roster.
pub const MAX_ROWS: u64 = PART_ROWS * MAX_PARTS as u64;
const _: () = assert!(MAX_ROWS > crate::limits::ENTRIES);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Roster {
    /// The sale's, to tell it from a deleted one that had the same id.
    pub created_at: Timestamp,
    /// The version of the sale that this is true of.
    pub version: u64,
    /// As a snapshot's.
    pub age_ms: u64,
    pub salt: Salt,
    pub full_parts: Vec<PartName>,
    /// The buyers of the orders and entries that are in no full part yet.
    pub rest: Marks,
}

/// Names one content for good, in any sale and any ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PartName {
    pub list: List,
    /// From 0.
    pub number: u16,
    /// That of the part's last row.
    pub seal: Seal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    Orders,
    Entries,
}

/// Stands for one order or entry, and so for all before it. Where a ledger has been restored, and
/// has given a number out again, the row with that number has another seal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Seal(u64);

/// The key of one sale's marks. Only origins and edges know it, so nobody can choose an id whose
/// mark is in the roster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Salt(u64);

/// Stands for a buyer. A stranger has the mark of one of a million buyers with a chance of 1 in
/// 4,300, and of one of a thousand with a chance of 1 in 4,300,000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u32);

/// A set of marks. It is sent as base64, with four bytes for each, big-endian.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Marks(Vec<Mark>);

impl PartName {
    /// The number of the order or entry before the part's first.
    pub fn after(&self) -> u64 {
        u64::from(self.number) * PART_ROWS
    }
}

/// As the query of a request for the part.
impl fmt::Display for PartName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&serde_urlencoded::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Salt {
    /// `secret` is random, and the sale's own.
    pub fn new(secret: u64) -> Self {
        Self(u64::from_be_bytes(Self(secret).hash(&[b"salt"])))
    }

    pub fn mark(self, buyer: &BuyerId) -> Mark {
        let digest = Sha256::digest(buyer.as_str());
        self.mark_of_key(&std::array::from_fn(|index| digest[index]))
    }

    /// `key` is what the ledger knows a buyer by: the first half of their id's SHA-256.
    pub fn mark_of_key(self, key: &[u8; 16]) -> Mark {
        Mark(u32::from_be_bytes(self.hash(&[b"mark", key])))
    }

    pub fn seal(self, id: OrderId, created_at: Timestamp) -> Seal {
        let created_ms = created_at.ms().to_be_bytes();
        let hash = self.hash(&[b"seal", id.as_bytes(), &created_ms]);
        Seal(u64::from_be_bytes(hash))
    }

    fn hash<const N: usize>(self, parts: &[&[u8]]) -> [u8; N] {
        let mut hasher = Sha256::new_with_prefix(self.0.to_be_bytes());
        for part in parts {
            hasher.update(part);
        }
        let digest = hasher.finalize();
        std::array::from_fn(|index| digest[index])
    }
}

impl Marks {
    pub fn has(&self, mark: Mark) -> bool {
        self.0.binary_search(&mark).is_ok()
    }

    pub fn add(&mut self, more: &Self) {
        self.0.extend(&more.0);
        self.tidy();
    }

    fn tidy(&mut self) {
        // This sort merges runs that are sorted already.
        self.0.sort();
        self.0.dedup();
        self.0.shrink_to_fit();
    }
}

impl FromIterator<Mark> for Marks {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        let mut marks = Self(marks.into_iter().collect());
        marks.tidy();
        marks
    }
}

impl From<Marks> for String {
    fn from(marks: Marks) -> Self {
        let bytes = marks.0.iter().flat_map(|mark| mark.0.to_be_bytes());
        BASE64.encode(bytes.collect::<Vec<_>>())
    }
}

impl TryFrom<String> for Marks {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = BASE64.decode(text).map_err(|_| "marks must be base64")?;
        let (marks, []) = bytes.as_chunks() else {
            return Err("a mark must be four bytes");
        };
        let marks = marks.iter().map(|&mark| Mark(u32::from_be_bytes(mark)));
        Ok(marks.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::{from_query, to_json};

    fn marks_of(salt: Salt, buyers: std::ops::Range<u32>) -> impl Iterator<Item = Mark> {
        buyers.map(move |buyer| salt.mark(&buyer.to_string().parse().unwrap()))
    }

    #[test]
    fn marks_that_were_sent_have_every_buyer_and_next_to_no_stranger() {
        let salt = Salt::new(1);
        let mut marks: Marks = marks_of(salt, 0..10_000).collect();
        marks.add(&marks_of(salt, 5_000..20_000).collect());
        let sent: Marks = serde_json::from_str(&to_json(&marks)).unwrap();

        let hits = |salt, buyers| marks_of(salt, buyers).filter(|&it| sent.has(it)).count();
        assert_eq!(hits(salt, 0..20_000), 20_000);
        assert!(hits(salt, 20_000..40_000) <= 2);
        assert!(hits(Salt::new(2), 0..20_000) <= 2, "another sale's buyers");
    }

    #[test]
    fn marks_that_are_cut_short_are_refused() {
        for text in ["AAAA", "not base64"] {
            assert!(Marks::try_from(text.to_owned()).is_err(), "{text}");
        }
    }

    #[test]
    fn a_parts_name_is_its_query() {
        let name = PartName {
            list: List::Entries,
            number: 7,
            seal: Seal(u64::MAX),
        };
        assert_eq!(from_query(name.to_string().as_bytes()), Ok(name));
    }

    #[test]
    fn an_order_that_is_committed_again_after_a_restore_has_another_seal() {
        let id = OrderId::from_bytes([7; 16]);
        let seal = |ms| Salt::new(1).seal(id, Timestamp::from_ms(ms));
        assert_ne!(seal(1), seal(2));
    }
}
