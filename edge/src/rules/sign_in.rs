//! The sessions that the edge itself begins, after a code by e-mail or OpenID Connect.

use std::num::NonZeroU32;

use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::{ids::BuyerId, limits, problem::Problem, timestamp::Timestamp};

use super::{cookies::DAY_SECONDS, session, settings::Settings, throttle::Throttle};

/// How many requests for a code one isolate passes on in 10 seconds.
const CODE_REQUESTS: NonZeroU32 = NonZeroU32::new(1_000).unwrap();

/// A new session, and the `Set-Cookie` that keeps it.
pub struct Begun {
    pub session: Session,
    pub cookie: String,
}

/// Signs an ordinary buyer token. It has as many of the groups, from the first, as fit a cookie.
pub fn begin(
    buyer: Buyer,
    groups: Vec<String>,
    settings: &Settings,
    site: &str,
    now: Timestamp,
) -> Begun {
    let end_seconds = now.seconds() + i64::from(settings.sign_in.session_days) * DAY_SECONDS;
    let mut session = Session {
        buyer,
        expires_at: Timestamp::from_ms(end_seconds * 1_000),
        groups: Vec::new(),
    };
    let key = settings.buyer_keys.current();
    let mut token = session.sign(key);
    for group in groups {
        session.groups.push(group);
        let longer = session.sign(key);
        if longer.len() > limits::TOKEN_BYTES {
            session.groups.pop();
            break;
        }
        token = longer;
    }
    Begun {
        cookie: session::cookie_for(&token, &session, site, now),
        session,
    }
}

/// Whether an id has the form of those that Doorbuster makes. Any other is the shop's.
pub fn is_own_id(id: &BuyerId) -> bool {
    let Some(("email" | "oidc", hash)) = id.as_str().split_once('_') else {
        return false;
    };
    hash.len() >= 32 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Keeps a crowd that asks for codes from many addresses away from the origin. Only what is passed
/// on counts, so some get through however large the crowd is.
pub struct CodeRequests(Throttle);

impl Default for CodeRequests {
    fn default() -> Self {
        Self(Throttle::new(CODE_REQUESTS, 0))
    }
}

impl CodeRequests {
    /// The refusal is `busy`.
    pub fn check_room(&self, now: Timestamp) -> Result<(), Problem> {
        let room = self.0.check("", now);
        room.map_err(|_| Problem::busy("too many shoppers are asking for a code"))
    }

    pub fn count(&mut self, now: Timestamp) {
        let _ = self.0.count("", now);
    }
}
