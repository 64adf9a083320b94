//! A sale's blocked buyers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::problem::{Code, Problem};
use crate::{ids::BuyerId, limits, timestamp::Timestamp};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BlockRequest {
    #[schemars(length(min = 1, max = limits::BUYERS_IN_CALL))]
    pub buyers: Vec<BuyerId>,
}

impl BlockRequest {
    pub fn checked(&self) -> Result<&[BuyerId], Problem> {
        match self.buyers.len() {
            1..=limits::BUYERS_IN_CALL => Ok(&self.buyers),
            count => Err(Problem::invalid(format!(
                "buyers: must hold 1 to {} ids, not {count}",
                limits::BUYERS_IN_CALL
            ))),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BlockedCount {
    /// How many buyers the sale blocks now.
    pub count: u64,
    /// Only after blocking: how many of the call's ids have no order and no entry in any sale. Such
    /// an id is a new customer's, or a slip. It is blocked all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown: Option<u64>,
}

/// The edge's copy, which names nobody.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BlockList {
    /// The same as the snapshot's `blocked_at`, unless one of the two is out of date.
    pub as_of: Option<Timestamp>,
    /// Sorted. Each is the first eight bytes of an id's SHA-256, big-endian.
    pub keys: Vec<u64>,
}

impl BlockList {
    pub fn has(&self, buyer: &BuyerId) -> bool {
        let digest = Sha256::digest(buyer.as_str());
        let key = u64::from_be_bytes(std::array::from_fn(|index| digest[index]));
        self.keys.binary_search(&key).is_ok()
    }
}

pub fn refusal() -> Problem {
    Problem::new(
        Code::Forbidden,
        "this account cannot take part in this sale",
    )
}
