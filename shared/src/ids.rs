//! The names of things.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::checked::{
    NO_CONTROLS_PATTERN, bytes_within, checked_string, inline_schema, no_controls,
};
use crate::{input::Invalid, limits, timestamp::Timestamp};

checked_string!(
    SaleId,
    |text| {
        let allowed = |c: u8| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'-';
        if (1..=limits::SALE_ID_BYTES).contains(&text.len()) && text.bytes().all(allowed) {
            Ok(())
        } else {
            Err(format!("must be 1 to {} of a-z, 0-9 and -", limits::SALE_ID_BYTES))
        }
    },
    { "type": "string", "pattern": "^[a-z0-9-]{1,64}$" }
);

checked_string!(
    /// An item's name in the shop's own catalogue, compared byte for byte.
    Sku,
    |text| bytes_within(text, limits::SKU_BYTES).and(no_controls(text, &[])),
    {
        "type": "string", "minLength": 1, "maxLength": limits::SKU_BYTES,
        "pattern": NO_CONTROLS_PATTERN
    }
);

checked_string!(
    /// A product's name in the shop's own catalogue, compared byte for byte.
    ProductId,
    |text| bytes_within(text, limits::PRODUCT_ID_BYTES).and(no_controls(text, &[])),
    {
        "type": "string", "minLength": 1, "maxLength": limits::PRODUCT_ID_BYTES,
        "pattern": NO_CONTROLS_PATTERN
    }
);

checked_string!(
    /// The `sub` of the shop's buyer token, compared byte for byte.
    BuyerId,
    |text| bytes_within(text, limits::BUYER_ID_BYTES),
    { "type": "string", "minLength": 1, "maxLength": limits::BUYER_ID_BYTES }
);

checked_string!(
    /// The payment provider's name for a payment.
    PaymentId,
    |text| bytes_within(text, limits::PAYMENT_ID_BYTES).and(no_controls(text, &[])),
    {
        "type": "string", "minLength": 1, "maxLength": limits::PAYMENT_ID_BYTES,
        "pattern": NO_CONTROLS_PATTERN
    }
);

checked_string!(
    IdempotencyKey,
    |text| bytes_within(text, limits::IDEMPOTENCY_KEY_BYTES),
    {
        "type": "string", "minLength": 1, "maxLength": limits::IDEMPOTENCY_KEY_BYTES,
        "pattern": "^[!-~]+$"
    }
);

/// A UUIDv7 that the edge picks when it issues a link. It makes the link one-time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct OrderId(Uuid);

impl OrderId {
    pub fn new(now: Timestamp, random: [u8; 10]) -> Self {
        let builder = uuid::Builder::from_unix_timestamp_millis(now.ms().unsigned_abs(), &random);
        Self(builder.into_uuid())
    }

    /// The time that it was made with.
    pub fn time(&self) -> Timestamp {
        Timestamp::from_ms((self.0.as_u128() >> 80) as i64)
    }

    pub const fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(Uuid::from_bytes(bytes))
    }

    pub const fn as_bytes(&self) -> &[u8; 16] {
        self.0.as_bytes()
    }
}

impl FromStr for OrderId {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Uuid::try_parse(text)
            .map(Self)
            .map_err(|_| Invalid("must be an order id, which is a UUID".into()))
    }
}

impl TryFrom<String> for OrderId {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl fmt::Display for OrderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for OrderId {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.0.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
    }
}

inline_schema!(OrderId, { "type": "string", "format": "uuid" });
