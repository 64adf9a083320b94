//! One trip to the provider and back, of which the edge stores nothing.
//!
//! Its `state` is a random id and the page to end on, so that page is known even when all else has
//! expired. Its secrets are in a signed cookie that is named by the id, so each tab has its own.

use std::cmp::Reverse;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use doorbuster_shared::{input::to_json, secret::Keyring, timestamp::Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Client, discovery::Metadata, form, redirect_uri};
use crate::rules::{cookies, session};

/// Where a flow begins. No other address is sent its cookies.
pub const PATH: &str = "/login/oidc";
const COOKIE_PREFIX: &str = "doorbuster_flow_";
/// From Log out until the next sign-in at the provider.
const LOGGED_OUT_COOKIE: &str = "doorbuster_logged_out";
/// Time to make an account at the provider, and to confirm it by mail.
const LIFETIME_SECONDS: i64 = 30 * 60;
/// In one browser. More cookies could outgrow a request's head.
const MAX_FLOWS: usize = 8;
/// Providers limit a `state`, each in its own way.
const NEXT_BYTES: usize = 512;

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Flow {
    #[serde(skip)]
    state: String,
    pub nonce: String,
    /// PKCE's `code_verifier`.
    pub verifier: String,
    expires_at: Timestamp,
    /// Whether it began after a Log out, and so has the provider ask who is there.
    is_after_log_out: bool,
}

impl Flow {
    /// `next` is a local path. One that is too long loses its query, or else gives way to `/`.
    pub fn begin(next: &str, cookie_header: &str, random: [u8; 64], now: Timestamp) -> Self {
        let path = next.split(['?', '#']).next().unwrap_or_default();
        let next = [next, path].into_iter().find(|it| it.len() <= NEXT_BYTES);
        let next = BASE64.encode(next.unwrap_or("/"));
        Self {
            state: format!("{}.{next}", BASE64.encode(&random[..16])),
            nonce: BASE64.encode(&random[16..32]),
            verifier: BASE64.encode(&random[32..]),
            expires_at: now.plus_ms(LIFETIME_SECONDS * 1_000),
            is_after_log_out: has_logged_out(cookie_header),
        }
    }

    /// The flow that this browser began with this `state`, if it is still good. One from before a
    /// Log out is not, since the provider would finish it as whoever left.
    pub fn resume(
        state: &str,
        cookie_header: &str,
        keys: &Keyring,
        now: Timestamp,
    ) -> Option<Self> {
        let cookie = cookies::find(cookie_header, &cookie_name(state))?;
        let (payload, tag) = cookie.split_once('.')?;
        let tag = BASE64.decode(tag).ok()?;
        let signed = signed_parts(state, payload);
        if !keys.all().any(|key| key.verifies(&signed, &tag)) {
            return None;
        }
        let flow = Self {
            state: state.into(),
            ..Self::read(payload)?
        };
        let is_left_over = has_logged_out(cookie_header) && !flow.is_after_log_out;
        (now < flow.expires_at && !is_left_over).then_some(flow)
    }

    fn read(payload: &str) -> Option<Self> {
        serde_json::from_slice(&BASE64.decode(payload).ok()?).ok()
    }

    /// Where the shopper is sent.
    pub fn authorization_url(&self, client: &Client, metadata: &Metadata, site: &str) -> String {
        let challenge = BASE64.encode(Sha256::digest(&self.verifier));
        let redirect_uri = redirect_uri(site);
        let mut fields = vec![
            ("response_type", "code"),
            ("client_id", &client.id),
            ("redirect_uri", &redirect_uri),
            ("scope", &client.scopes),
            ("state", &self.state),
            ("nonce", &self.nonce),
            ("code_challenge", &challenge),
            ("code_challenge_method", "S256"),
        ];
        if self.is_after_log_out {
            fields.push(("prompt", metadata.prompt_after_log_out()));
        }
        let endpoint = &metadata.authorization_endpoint;
        let joint = if endpoint.contains('?') { '&' } else { '?' };
        format!("{endpoint}{joint}{}", form(&fields))
    }

    /// The `Set-Cookie` that keeps it.
    pub fn keeping(&self, keys: &Keyring, site: &str) -> String {
        let payload = BASE64.encode(to_json(self));
        let tag = keys.current().sign(&signed_parts(&self.state, &payload));
        let value = format!("{payload}.{}", BASE64.encode(tag));
        cookies::set(
            &cookie_name(&self.state),
            &value,
            PATH,
            LIFETIME_SECONDS,
            site,
        )
    }

    /// The `Set-Cookie` that ends it.
    pub fn ending(&self, site: &str) -> String {
        cookies::clear(&cookie_name(&self.state), PATH, site)
    }
}

/// The page that a `state` leads on to. Anyone can make one up, so it is checked again.
pub fn next_of(state: &str) -> String {
    let read = || {
        let (_id, next) = state.split_once('.')?;
        let next = String::from_utf8(BASE64.decode(next).ok()?).ok()?;
        session::local_path(&next)
            .ok()
            .filter(|next| next.len() <= NEXT_BYTES)
    };
    read().unwrap_or_else(|| "/".into())
}

/// The `Set-Cookie`s that end a browser's oldest flows, so that there is room for one more.
pub fn making_room(cookie_header: &str, site: &str) -> Vec<String> {
    let mut flows = Vec::new();
    for (name, value) in cookies::all(cookie_header) {
        let payload = value.split('.').next().unwrap_or_default();
        if name.starts_with(COOKIE_PREFIX)
            && name.bytes().all(|byte| byte.is_ascii_graphic())
            && let Some(flow) = Flow::read(payload)
        {
            flows.push((Reverse(flow.expires_at), name));
        }
    }
    flows.sort();
    let oldest = flows.iter().skip(MAX_FLOWS - 1);
    oldest
        .map(|(_, name)| cookies::clear(name, PATH, site))
        .collect()
}

/// The `Set-Cookie` for a Log out. The provider's own session outlives that, and would let the next
/// person at this browser straight in.
pub fn noting_log_out(site: &str) -> String {
    cookies::set(LOGGED_OUT_COOKIE, "1", PATH, cookies::MAX_SECONDS, site)
}

/// The `Set-Cookie` that undoes [`noting_log_out`].
pub fn forgetting_log_out(site: &str) -> String {
    cookies::clear(LOGGED_OUT_COOKIE, PATH, site)
}

fn has_logged_out(cookie_header: &str) -> bool {
    cookies::find(cookie_header, LOGGED_OUT_COOKIE).is_some()
}

fn cookie_name(state: &str) -> String {
    let id = state.split('.').next().unwrap_or_default();
    format!("{COOKIE_PREFIX}{id}")
}

/// The first part keeps this MAC apart from a buyer token's. A payload has no dot.
fn signed_parts<'a>(state: &'a str, payload: &'a str) -> [&'a [u8]; 4] {
    [
        b"doorbuster flow\0",
        payload.as_bytes(),
        b".",
        state.as_bytes(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    const SITE: &str = "https://a.example";

    fn begin(next: &str, number: u8) -> (Flow, String) {
        let flow = Flow::begin(next, "", [number; 64], Timestamp::from_ms(number.into()));
        let cookie = flow.keeping(&Keyring::new("k", None), SITE);
        (flow, cookie.split(';').next().unwrap().into())
    }

    #[test]
    fn a_flow_is_resumed_only_with_its_own_state_and_cookie_and_in_time() {
        let (flow, cookie) = begin("/sales/a", 0);
        let (other, other_cookie) = begin("/sales/b", 1);
        let keys = Keyring::new("new", Some("k"));
        let resume = |state: &str, header: &str, ms| {
            Flow::resume(state, header, &keys, Timestamp::from_ms(ms))
        };
        let both = format!("{other_cookie}; {cookie}");
        assert_eq!(resume(&flow.state, &both, 5).as_ref(), Some(&flow));
        assert_eq!(resume(&other.state, &both, 5).as_ref(), Some(&other));

        assert_eq!(resume(&flow.state, &other_cookie, 5), None);
        assert_eq!(resume(&format!("{}A", flow.state), &cookie, 5), None);
        assert_eq!(resume(&flow.state, &cookie, LIFETIME_SECONDS * 1_000), None);
        let logged_out = format!("{cookie}; {LOGGED_OUT_COOKIE}=1");
        assert_eq!(resume(&flow.state, &logged_out, 5), None);
        let strange_keys = Keyring::new("other", None);
        assert_eq!(
            Flow::resume(&flow.state, &cookie, &strange_keys, Timestamp::default()),
            None
        );
    }

    #[test]
    fn a_state_leads_only_to_this_site() {
        let long = "a".repeat(NEXT_BYTES);
        for (next, expected) in [
            ("/sales/a?size=41", "/sales/a?size=41"),
            (&format!("/sales/a?{long}"), "/sales/a"),
            (&format!("/{long}"), "/"),
            ("//b.example", "/"),
            ("https://b.example", "/"),
        ] {
            assert_eq!(next_of(&begin(next, 0).0.state), expected);
        }
        assert_eq!(next_of("nonsense"), "/");
    }

    #[test]
    fn the_oldest_flow_makes_room() {
        let cookies: Vec<_> = (0..MAX_FLOWS as u8).map(|it| begin("/", it).1).collect();
        assert_eq!(making_room(&cookies[1..].join("; "), SITE), [""; 0]);
        let oldest = begin("/", 0).0.ending(SITE);
        assert_eq!(making_room(&cookies.join("; "), SITE), [oldest]);
    }
}
