//! The signed reference that a refused shopper can quote to support. It says all that there is to
//! say by itself, so no refusal is ever stored.
//!
//! It is 20 characters of Crockford's base 32, such as `3R7K-Q0ZD-8M2W-XH5T-91CB`. They hold:
//!
//! | Bits | Field |
//! |---|---|
//! | 31 | seconds since the start of 2020 |
//! | 5 | the [`Action`] |
//! | 6 | the [`Cause`] |
//! | 20 | the [`Mark`] of the sale or the order, or 0 |
//! | 8 | a keyed hash of the buyer and all of the above, or 0 if nobody was logged in |
//! | 30 | HMAC-SHA256 of all of the above |
//!
//! The keys are those of links, under labels of their own. A reference opens nothing and only staff
//! can have one checked, so its MAC can be short.

mod cause;
mod text;

use sha2::{Digest, Sha256};

use crate::ids::{BuyerId, OrderId, SaleId};
use crate::secret::{Key, Keyring};
use crate::timestamp::Timestamp;
pub use cause::{Action, Cause};

const LABEL: &[u8] = b"doorbuster reference\0";
const BUYER_LABEL: &[u8] = b"doorbuster reference's buyer\0";
const EPOCH_SECONDS: i64 = 1_577_836_800;

const TIME_BITS: u32 = 31;
const ACTION_BITS: u32 = 5;
const CAUSE_BITS: u32 = 6;
const MARK_BITS: u32 = 20;
const BUYER_BITS: u32 = 8;
const TAG_BITS: u32 = 30;

/// What a reference tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// A reference keeps whole seconds.
    pub at: Timestamp,
    pub action: Action,
    pub cause: Cause,
    /// An order's if [`Action::is_about_an_order`], and else a sale's.
    pub mark: Option<Mark>,
}

/// Enough of an id to pick it out from the shop's sales, or from one buyer's orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(u32);

impl Mark {
    pub fn of_sale(id: &SaleId) -> Self {
        let hash = Sha256::digest(id.as_str());
        Self::of_last([hash[0], hash[1], hash[2], hash[3]])
    }

    pub fn of_order(id: OrderId) -> Self {
        let [.., a, b, c, d] = *id.as_bytes();
        Self::of_last([a, b, c, d])
    }

    /// Never 0, which stands for no mark.
    fn of_last(bytes: [u8; 4]) -> Self {
        Self((u32::from_be_bytes(bytes) % (1 << MARK_BITS)).max(1))
    }

    /// Of an order's mark: how its id ends.
    pub fn ending(self) -> String {
        format!("{:05x}", self.0)
    }
}

impl Refusal {
    /// The reference, for `buyer` if anyone was logged in.
    pub fn sign(&self, buyer: Option<&BuyerId>, keys: &Keyring) -> String {
        let key = keys.current();
        let seconds = (self.at.seconds() - EPOCH_SECONDS).clamp(0, (1 << TIME_BITS) - 1);
        let facts = Bits::default()
            .with(TIME_BITS, seconds as u32)
            .with(ACTION_BITS, self.action.number())
            .with(CAUSE_BITS, self.cause.number())
            .with(MARK_BITS, self.mark.map_or(0, |mark| mark.0));
        let buyer_hash = buyer.map_or(0, |buyer| hash_buyer(key, facts, buyer));
        let signed = facts.with(BUYER_BITS, buyer_hash);
        text::write(signed.with(TAG_BITS, tag(key, signed)).0)
    }
}

/// A reference that one of the keys has signed.
pub struct Verified<'a> {
    /// As the edge wrote it, however it was typed.
    pub text: String,
    pub refusal: Refusal,
    key: &'a Key,
    facts: Bits,
    buyer_hash: u32,
}

impl<'a> Verified<'a> {
    /// Case, spaces and dashes do not matter, and O may stand for 0, and I or L for 1.
    pub fn read(typed: &str, keys: &'a Keyring) -> Option<Self> {
        let whole = text::read(typed)?;
        let (signed, given_tag) = Bits(whole).split(TAG_BITS);
        let key = keys.all().find(|key| tag(key, signed) == given_tag)?;

        let (facts, buyer_hash) = signed.split(BUYER_BITS);
        let (rest, mark) = facts.split(MARK_BITS);
        let (rest, cause) = rest.split(CAUSE_BITS);
        let (rest, action) = rest.split(ACTION_BITS);
        let (_, seconds) = rest.split(TIME_BITS);
        let refusal = Refusal {
            at: Timestamp::from_ms((EPOCH_SECONDS + i64::from(seconds)) * 1_000),
            action: Action::numbered(action),
            cause: Cause::numbered(cause),
            mark: (mark != 0).then_some(Mark(mark)),
        };
        Some(Self {
            text: text::write(whole),
            refusal,
            key,
            facts,
            buyer_hash,
        })
    }

    /// `None` if nobody was logged in. A no is certain, and another buyer gets a yes one time in 255.
    pub fn was_for(&self, buyer: &BuyerId) -> Option<bool> {
        let is_same = hash_buyer(self.key, self.facts, buyer) == self.buyer_hash;
        (self.buyer_hash != 0).then_some(is_same)
    }
}

/// From 1 to 255. It covers the facts too, so that two references do not show one buyer.
fn hash_buyer(key: &Key, facts: Bits, buyer: &BuyerId) -> u32 {
    let buyer = buyer.as_str().as_bytes();
    let [a, b, c, d, ..] = key.sign(&[BUYER_LABEL, &facts.0.to_be_bytes(), buyer]);
    1 + u32::from_be_bytes([a, b, c, d]) % ((1 << BUYER_BITS) - 1)
}

fn tag(key: &Key, signed: Bits) -> u32 {
    let [a, b, c, d, ..] = key.sign(&[LABEL, &signed.0.to_be_bytes()]);
    u32::from_be_bytes([a, b, c, d]) % (1 << TAG_BITS)
}

/// Fields in a row, the last in the lowest bits.
#[derive(Clone, Copy, Default)]
struct Bits(u128);

impl Bits {
    fn with(self, width: u32, field: u32) -> Self {
        Self(self.0 << width | u128::from(field))
    }

    /// Those before the last field, and that field.
    fn split(self, width: u32) -> (Self, u32) {
        (Self(self.0 >> width), (self.0 % (1 << width)) as u32)
    }
}

#[cfg(test)]
mod tests;
