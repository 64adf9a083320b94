//! A draw as callers see it: its progress, its source of chance, its receipts and its proof.
//! `docs/draws.md` specifies the formats. Bytes are lower-case hex.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{ProductId, SaleId, Sku};
use crate::order::Lines;
use crate::order_state::named_enum;
use crate::timestamp::Timestamp;
use crate::values::{Limit, PageSize};

named_enum!(
    /// How a sale picks its buyers.
    Mode {
        FirstCome = "first_come",
        Draw = "draw",
        WaitingRoom = "waiting_room",
    }
);

#[allow(clippy::derivable_impls, reason = "the enum comes from a macro")]
impl Default for Mode {
    fn default() -> Self {
        Self::FirstCome
    }
}

named_enum!(
    /// `open` until the close, `closed` until the list's hash is published, `frozen` until the
    /// beacon has spoken, and `drawing` while the result is written.
    Phase {
        Open = "open",
        Closed = "closed",
        Frozen = "frozen",
        Drawing = "drawing",
        Decided = "decided",
    }
);

/// Where a draw's chance comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Beacon {
    /// A round of the drand network that lies after the close.
    Drand { chain: String, round: u64 },
    /// A seed that the operator holds. `commitment` is its SHA-256.
    Seed { commitment: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Draw {
    pub phase: Phase,
    pub beacon: Beacon,
    /// The earliest that the result can be known.
    pub draws_at: Timestamp,
    /// The Ed25519 key that signs this draw's receipts and its list.
    pub public_key: String,
    pub list_hash: Option<String>,
    pub frozen_at: Option<Timestamp>,
    /// The list was frozen after the drand round, so the operator could have known the result by
    /// then.
    pub frozen_late: bool,
    /// The round's signature, or the seed.
    pub reveal: Option<String>,
    /// How many entries have their rank so far.
    pub ranked: u64,
    pub winners: u64,
    pub decided_at: Option<Timestamp>,
    /// The operator has stopped freed units from going down the ranking.
    pub waitlist_closed: bool,
}

impl Draw {
    /// From the close until the result is written, nothing that the result depends on may change.
    pub const fn is_under_way(&self) -> bool {
        !matches!(self.phase, Phase::Open | Phase::Decided)
    }
}

/// The payload of the JWS that an entrant is given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub sale: SaleId,
    pub pseudonym: String,
    pub lines: Lines,
    pub entered_at: Timestamp,
    pub closes_at: Timestamp,
    pub beacon: Beacon,
}

/// What was to be drawn for, as it stood at the close.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Prizes {
    pub sale: SaleId,
    pub closes_at: Timestamp,
    pub limit_per_buyer: Limit,
    pub items: Vec<Prize>,
    /// Those that have a limit, by id. It is left out if none has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub products: Vec<ProductLimit>,
}

/// How many units of these items together one entry may win.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProductLimit {
    pub id: ProductId,
    pub limit_per_buyer: Limit,
    pub skus: Vec<Sku>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Prize {
    pub sku: Sku,
    /// Null if unlimited.
    pub stock: Option<u64>,
    pub limit_per_buyer: Option<Limit>,
}

/// One page of what anyone needs to recompute a draw. Pages differ only in `entries` and
/// `next_cursor`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    #[serde(flatten)]
    pub prizes: Prizes,
    pub draw: Draw,
    pub entry_count: u64,
    /// The draw's key's signature on the list's hash.
    pub signature: String,
    /// In the order that they were made.
    pub entries: Vec<ProofEntry>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ProofEntry {
    pub pseudonym: String,
    pub lines: Lines,
    pub excluded: bool,
    /// From 1. Null until the draw is decided, and for an excluded entry.
    pub rank: Option<u64>,
    /// Whether the draw itself gave it its units. Null until the draw is decided.
    pub won: Option<bool>,
}

/// Like any list's query, but a page is as large as can be unless `limit` says otherwise.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ProofQuery {
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
    #[serde(default = "whole_page")]
    pub limit: PageSize,
}

const fn whole_page() -> PageSize {
    PageSize::MAX
}
