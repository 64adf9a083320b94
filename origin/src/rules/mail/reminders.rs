//! When a sale's reminders go out, and the token that ends an address's reminders.

use doorbuster_shared::email::Email;
use doorbuster_shared::sale::Terms;
use doorbuster_shared::timestamp::Timestamp;
use subtle::ConstantTimeEq;

use crate::model::Salt;
use crate::model::mail::{Tag, tag};

/// A reminder that is late, as after the start was brought forward, is still sent for this long.
const LATE_MS: i64 = 300_000;

/// The time that reminders are now about, if there is one: the start, and after it the end of any
/// early access. An origin does not know who is invited, so both are for everybody.
pub fn opening(terms: &Terms, now: Timestamp) -> Option<Timestamp> {
    if now >= terms.ends_at {
        return None;
    }
    let openings = [Some(terms.starts_at), terms.public_from]
        .into_iter()
        .flatten();
    let to_come = openings.clone().find(|at| *at > now);
    to_come.or_else(|| openings.rev().find(|at| now.ms_since(*at) < LATE_MS))
}

/// Whether the sale has yet to start for some buyers.
pub fn is_upcoming(terms: &Terms, now: Timestamp) -> bool {
    opening(terms, now).is_some_and(|at| at > now)
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub lead_seconds: u32,
    pub per_second: u32,
}

impl Timing {
    /// When to begin, so that the last of `count` mails leaves the lead before the opening.
    pub fn begins_at(self, opening: Timestamp, count: u64) -> Timestamp {
        let seconds = u64::from(self.lead_seconds) + count / u64::from(self.per_second);
        opening.plus_ms(-1_000 * seconds as i64)
    }

    /// A mail for a time before this does not do for the opening, and another is sent. So a start
    /// that slips by a minute does not mail everybody again.
    pub fn outdated_before(self, opening: Timestamp) -> Timestamp {
        opening.plus_ms(-1_000 * i64::from(self.lead_seconds))
    }
}

pub fn subscriber(salt: &Salt, email: &Email) -> Tag {
    tag(salt, "subscriber", email.as_str().as_bytes())
}

/// The same for one address and one opening, so that setting a reminder again brings no second mail.
pub fn mail_id(salt: &Salt, sale_no: u32, opening: Timestamp, subscriber: &Tag) -> Tag {
    let parts = [
        &sale_no.to_be_bytes()[..],
        &opening.ms().to_be_bytes(),
        subscriber,
    ];
    tag(salt, "reminder", &parts.concat())
}

/// It never expires, and does not show the address.
pub fn unsubscribe_token(salt: &Salt, subscriber: &Tag) -> String {
    const_hex::encode([*subscriber, tag(salt, "unsubscribe", subscriber)].concat())
}

/// The subscriber, if the token is authentic.
pub fn read_token(salt: &Salt, token: &str) -> Option<Tag> {
    let subscriber = const_hex::decode_to_array(token.get(..32)?).ok()?;
    let expected = unsubscribe_token(salt, &subscriber);
    bool::from(expected.as_bytes().ct_eq(token.as_bytes())).then_some(subscriber)
}
