//! Tickets. One is the unpadded base64url of:
//!
//! | Bytes | Field |
//! |---|---|
//! | 1 | format, now 1 |
//! | 1 | 1 if the buyer has passed Turnstile, and else 0 |
//! | 8 | when they joined, by the edge's clock, in milliseconds, big-endian |
//! | 32 | HMAC-SHA256, under the sale's secret, of a label, the above, and the buyer's id |
//!
//! It does not hold the key, so it tells its owner nothing of their place.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Deserialize, Serialize};

use super::key::Lot;
use crate::checked::{bytes_within, checked_string};
use crate::problem::{Code, Problem};
use crate::{ids::BuyerId, jwt::Buyer, limits, secret::Key, timestamp::Timestamp};

const FORMAT: u8 = 1;
const LABEL: &[u8] = b"doorbuster ticket\0";
const TAG_BYTES: usize = 32;

checked_string!(
    /// A buyer's place in a waiting room, as the edge gave it.
    SignedTicket,
    |text| bytes_within(text, limits::TICKET_BYTES),
    { "type": "string", "minLength": 1, "maxLength": limits::TICKET_BYTES }
);

/// A sale's own, from the ledger. So tickets and places outlast a rotation of the settings'
/// secrets, and mean nothing in another sale, even one with the same id.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomSecret(pub [u8; 32]);

impl std::fmt::Debug for RoomSecret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("RoomSecret")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket {
    pub joined_at: Timestamp,
    pub has_passed_challenge: bool,
}

/// Signs and checks one sale's tickets, and draws its lots.
pub struct Doorkeeper(Key);

impl Doorkeeper {
    pub fn new(secret: &RoomSecret) -> Self {
        Self(Key::new(&secret.0))
    }

    pub fn sign(&self, ticket: Ticket, buyer: &BuyerId) -> SignedTicket {
        let mut bytes = vec![FORMAT, ticket.has_passed_challenge.into()];
        bytes.extend(ticket.joined_at.ms().to_be_bytes());
        bytes.extend(self.0.sign(&[LABEL, &bytes, buyer.as_str().as_bytes()]));
        SignedTicket(BASE64.encode(bytes))
    }

    /// Every fault is the same `invalid_ticket`.
    pub fn verify(&self, signed: &SignedTicket, buyer: &BuyerId) -> Result<Ticket, Problem> {
        self.open(signed, buyer).ok_or_else(|| {
            let detail = "the ticket was altered, or is another buyer's or another sale's";
            Problem::new(Code::InvalidTicket, detail)
        })
    }

    fn open(&self, signed: &SignedTicket, buyer: &BuyerId) -> Option<Ticket> {
        let bytes = BASE64.decode(signed.as_str()).ok()?;
        let (fields, tag) = bytes.split_last_chunk::<TAG_BYTES>()?;
        let [FORMAT, challenge, time @ ..] = <[u8; 10]>::try_from(fields).ok()? else {
            return None;
        };
        let parts = [LABEL, fields, buyer.as_str().as_bytes()];
        self.0.verifies(&parts, tag).then(|| Ticket {
            joined_at: Timestamp::from_ms(i64::from_be_bytes(time)),
            has_passed_challenge: challenge == 1,
        })
    }

    /// With `by_email`, all the aliases of a mailbox share a lot.
    pub fn lot(&self, buyer: &Buyer, by_email: bool) -> Lot {
        let hash = match &buyer.email {
            Some(email) if by_email => {
                let mailbox = email.canonical();
                self.0
                    .sign(&[b"doorbuster lot of a mailbox\0", mailbox.as_bytes()])
            }
            _ => self
                .0
                .sign(&[b"doorbuster lot\0", buyer.id.as_str().as_bytes()]),
        };
        let [a, b, c, d, e, f, g, h, ..] = hash;
        Lot {
            shuffle: u32::from_be_bytes([a, b, c, d]),
            sample: u32::from_be_bytes([e, f, g, h]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn buyer(id: &str, email: &str) -> Buyer {
        Buyer {
            email: email.parse().ok(),
            ..Buyer::new(id.parse().unwrap())
        }
    }

    #[test]
    fn a_ticket_is_one_buyers_for_one_sale_and_no_bit_of_it_can_change() {
        let door = Doorkeeper::new(&RoomSecret([1; 32]));
        let ada = buyer("ada", "").id;
        let ticket = Ticket {
            joined_at: Timestamp::from_ms(1_800_000_000_000),
            has_passed_challenge: true,
        };
        let signed = door.sign(ticket, &ada);
        assert_eq!(door.verify(&signed, &ada), Ok(ticket));
        assert!(door.verify(&signed, &buyer("bo", "").id).is_err());
        let other_sale = Doorkeeper::new(&RoomSecret([2; 32]));
        assert!(other_sale.verify(&signed, &ada).is_err());

        let bytes = BASE64.decode(signed.as_str()).unwrap();
        for bit in 0..bytes.len() * 8 {
            let mut altered = bytes.clone();
            altered[bit / 8] ^= 1 << (bit % 8);
            let altered = SignedTicket(BASE64.encode(altered));
            let refusal = door.verify(&altered, &ada).unwrap_err();
            assert_eq!(refusal.code, Code::InvalidTicket);
        }
    }

    #[test]
    fn aliases_share_a_lot_only_where_limits_go_by_email() {
        let door = Doorkeeper::new(&RoomSecret([1; 32]));
        let ada = buyer("1", "ada@gmail.com");
        let alias = buyer("2", "a.da+2@googlemail.com");
        assert_eq!(door.lot(&ada, true), door.lot(&alias, true));
        assert_ne!(door.lot(&ada, false), door.lot(&alias, false));
        assert_ne!(
            door.lot(&buyer("1", ""), true),
            door.lot(&buyer("2", ""), true)
        );
    }
}
