//! Who has asked for a sale and for each of its items, as the edge counts them.
//!
//! A buyer's [`Mark`] is a keyed hash of their id. A [`Sketch`] keeps the lowest marks that it has
//! met, so it is all of a small crowd and a fair sample of a large one. An isolate sends the marks
//! that are [`News`] to it, and the origin's [`Receipt`] says which are no longer worth sending.
//!
//! Marks are stored, and pass between releases, so the hash and the texts are fixed here.

mod sketch;
mod wire;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::ids::{BuyerId, Sku};
pub use sketch::Sketch;
pub use wire::{NEWS_BYTES, News, RECEIPT_BYTES, Receipt};

/// Stands for a buyer in one sale. About one in 4,300 of a million buyers shares theirs.
pub type Mark = u32;

/// What a buyer can ask for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Sale,
    Item(Sku),
}

impl Subject {
    /// How many marks its sketch keeps. A count beyond that has a standard error of 0.55% for the
    /// sale, and of 2.2% for an item. The sale's is so large because those who missed out may be a
    /// small part of it.
    pub const fn capacity(&self) -> usize {
        match self {
            Self::Sale => 32_768,
            Self::Item(_) => 2_048,
        }
    }

    /// The sku, or nothing for the sale. No sku is empty.
    pub fn name(&self) -> &str {
        match self {
            Self::Sale => "",
            Self::Item(sku) => sku.as_str(),
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "" => Some(Self::Sale),
            sku => sku.parse().ok().map(Self::Item),
        }
    }
}

/// The key of one sale's marks. Only origins and edges know it, so nobody can choose a few ids that
/// look like a crowd. It is never rotated, and a new sale under an old id has another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MarkKey(pub u64);

impl MarkKey {
    pub fn mark(self, buyer: &BuyerId) -> Mark {
        let digest = Sha256::digest(buyer.as_str());
        self.mark_of_digest(&std::array::from_fn(|index| digest[index]))
    }

    /// The same mark, from the start of the id's SHA-256, which is what an order keeps.
    pub fn mark_of_digest(self, digest: &[u8; 16]) -> Mark {
        let hash = Sha256::new()
            .chain_update(b"doorbuster interest\0")
            .chain_update(self.0.to_be_bytes())
            .chain_update(digest)
            .finalize();
        Mark::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
    }
}

fn to_bytes(marks: &[Mark]) -> Vec<u8> {
    marks.iter().flat_map(|mark| mark.to_be_bytes()).collect()
}

fn from_bytes(bytes: &[u8]) -> Option<Vec<Mark>> {
    let (marks, rest) = bytes.as_chunks();
    let marks = marks.iter().copied().map(Mark::from_be_bytes);
    rest.is_empty().then(|| marks.collect())
}
