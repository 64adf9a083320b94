//! One-time links. A link's path is `/buy/` and the unpadded base64url of:
//!
//! | Bytes | Field |
//! |---|---|
//! | 1 | format, now 1 |
//! | 4 | the signing key's id |
//! | 16 | order id |
//! | 8 | expiry in milliseconds, big-endian |
//! | 1 + n | sale id, after its length |
//! | 1 | number of lines; then for each, the sku after its length, and a 2-byte quantity |
//! | rest | metadata as JSON, or nothing |
//! | 32 | HMAC-SHA256 of a label, the buyer's id after its length, and all of the above |
//!
//! The buyer is under the MAC but not in the path, so a logged address gives nobody away.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{BuyerId, OrderId, SaleId};
use crate::order::{Line, Lines};
use crate::problem::{Code, Problem};
use crate::room::ticket::SignedTicket;
use crate::secret::Keyring;
use crate::values::{Metadata, TurnstileToken};
use crate::{limits, timestamp::Timestamp};

pub const PATH_PREFIX: &str = "/buy/";
pub const LIFETIME_MS: i64 = 60_000;

const FORMAT: u8 = 1;
const LABEL: &[u8] = b"doorbuster link\0";
const TAG_BYTES: usize = 32;
const MAX_PATH_BYTES: usize = 12_000;
const _: () =
    assert!(limits::SKU_BYTES < 256 && limits::BUYER_ID_BYTES < 256 && limits::LINES < 256);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkRequest {
    pub lines: Lines,
    pub metadata: Option<Metadata>,
    /// Needed if the sale has `turnstile`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turnstile_token: Option<TurnstileToken>,
    /// Needed in a waiting room, where it stands for `turnstile_token` too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket: Option<SignedTicket>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct IssuedLink {
    /// A path on the edge. POST to it to buy.
    pub url: String,
    pub order_id: OrderId,
    pub expires_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub order_id: OrderId,
    pub expires_at: Timestamp,
    pub sale: SaleId,
    pub lines: Lines,
    pub metadata: Option<Metadata>,
}

impl Link {
    pub fn is_expired(&self, now: Timestamp) -> bool {
        now >= self.expires_at
    }

    /// When the edge issued it, by the edge's clock, but never before the creation of the sale that
    /// the edge meant.
    pub fn issued_at(&self) -> Timestamp {
        self.order_id
            .time()
            .max(self.expires_at.plus_ms(-LIFETIME_MS))
    }

    /// The path that lets this buyer, and no other, use the link.
    pub fn sign(&self, buyer: &BuyerId, keys: &Keyring) -> String {
        let key = keys.current();
        let mut bytes = Vec::with_capacity(128);
        bytes.push(FORMAT);
        bytes.extend(key.id());
        bytes.extend(self.order_id.as_bytes());
        bytes.extend(self.expires_at.ms().to_be_bytes());
        push_text(&mut bytes, self.sale.as_str());
        bytes.push(self.lines.len() as u8);
        for line in self.lines.iter() {
            push_text(&mut bytes, line.sku.as_str());
            bytes.extend((line.quantity.get() as u16).to_be_bytes());
        }
        if let Some(metadata) = &self.metadata {
            bytes.extend(metadata.to_json().as_bytes());
        }
        let buyer = buyer.as_str().as_bytes();
        bytes.extend(key.sign(&[LABEL, &[buyer.len() as u8], buyer, &bytes]));
        let mut path = PATH_PREFIX.to_owned();
        BASE64.encode_string(bytes, &mut path);
        path
    }

    /// Checks that the link is authentic and this buyer's. An expired link still verifies,
    /// because it may have bought something. Every fault is the same `invalid_link`.
    pub fn verify(path: &str, buyer: &BuyerId, keys: &Keyring) -> Result<Self, Problem> {
        Self::open(path, buyer, keys).ok_or_else(|| {
            Problem::new(
                Code::InvalidLink,
                "the link was altered, or is another buyer's",
            )
        })
    }

    fn open(path: &str, buyer: &BuyerId, keys: &Keyring) -> Option<Self> {
        if path.len() > MAX_PATH_BYTES {
            return None;
        }
        let bytes = BASE64.decode(path.strip_prefix(PATH_PREFIX)?).ok()?;
        let (signed, tag) = bytes.split_last_chunk::<TAG_BYTES>()?;
        let mut reader = Reader(signed);
        let [format] = reader.take()?;
        if format != FORMAT {
            return None;
        }

        // Nothing after the key's id is read until the MAC is known to be good.
        let key_id = reader.take()?;
        let buyer = buyer.as_str().as_bytes();
        let parts = [LABEL, &[buyer.len() as u8], buyer, signed];
        let is_authentic = keys
            .all()
            .any(|key| key.id() == key_id && key.verifies(&parts, tag));
        if !is_authentic {
            return None;
        }

        let order_id = OrderId::from_bytes(reader.take()?);
        let expires_at = Timestamp::from_ms(i64::from_be_bytes(reader.take()?));
        let sale = reader.text()?;
        let [count] = reader.take()?;
        let lines = (0..count)
            .map(|_| reader.line())
            .collect::<Option<Vec<_>>>()?;
        let lines = Lines::try_from(lines).ok()?;
        let metadata = if reader.0.is_empty() {
            None
        } else {
            Some(serde_json::from_slice(reader.0).ok()?)
        };
        Some(Self {
            order_id,
            expires_at,
            sale,
            lines,
            metadata,
        })
    }
}

fn push_text(bytes: &mut Vec<u8>, text: &str) {
    bytes.push(text.len() as u8);
    bytes.extend(text.as_bytes());
}

/// The bytes of a link that are yet to be read. Each read is `None` if they run out or are invalid.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn text<T: std::str::FromStr>(&mut self) -> Option<T> {
        let [length] = self.take()?;
        let bytes = self.0.split_off(..usize::from(length))?;
        str::from_utf8(bytes).ok()?.parse().ok()
    }

    fn line(&mut self) -> Option<Line> {
        let sku = self.text()?;
        let units = u16::from_be_bytes(self.take()?);
        let quantity = u32::from(units).try_into().ok()?;
        Some(Line { sku, quantity })
    }
}
