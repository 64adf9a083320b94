//! The key that the stores know a buyer by.

use doorbuster_shared::ids::BuyerId;
use sha2::{Digest, Sha256};

/// Stands for a buyer in the ledger and in the gate: the start of their id's SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BuyerKey(pub [u8; 16]);

impl BuyerKey {
    pub fn of(buyer: &BuyerId) -> Self {
        let digest = Sha256::digest(buyer.as_str());
        Self(std::array::from_fn(|index| digest[index]))
    }
}

impl std::fmt::Display for BuyerKey {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(const_hex::Buffer::<16>::new().format(&self.0))
    }
}

impl std::str::FromStr for BuyerKey {
    type Err = const_hex::FromHexError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        const_hex::decode_to_array(hex).map(Self)
    }
}
