//! An ID token, checked as OpenID Connect Core 1.0 says in 3.1.3.7.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use doorbuster_shared::timestamp::Timestamp;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{keys::Algorithm, profile::Profile, quote};

/// The provider's clock may differ a little from the edge's.
const LEEWAY_SECONDS: f64 = 60.0;
/// The standard's own limit.
const SUBJECT_BYTES: usize = 255;

/// A token in its parts, of which nothing is yet believed.
pub struct IdToken<'a> {
    pub header: Header,
    pub algorithm: Algorithm,
    /// What the signature covers.
    pub signed: &'a str,
    pub signature: Vec<u8>,
    payload: &'a str,
}

#[derive(Deserialize)]
pub struct Header {
    pub alg: String,
    pub kid: Option<String>,
    /// Extensions that a reader must understand. The edge knows none.
    crit: Option<Value>,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    aud: Value,
    azp: Option<String>,
    exp: f64,
    nbf: Option<f64>,
    nonce: Option<String>,
}

/// What a token must say.
pub struct Expected<'a> {
    /// As the provider spells it.
    pub issuer: &'a str,
    pub client_id: &'a str,
    pub nonce: &'a str,
}

impl<'a> IdToken<'a> {
    pub fn split(token: &'a str) -> Result<Self, String> {
        let malformed = || "its ID token is not a signed JWT".to_owned();
        let (signed, signature) = token.rsplit_once('.').ok_or_else(malformed)?;
        let (header, payload) = signed.split_once('.').ok_or_else(malformed)?;
        let header: Header = decode(header).ok_or_else(malformed)?;
        if header.crit.is_some() {
            return Err("its ID token needs an extension (crit)".into());
        }
        let Some(algorithm) = Algorithm::named(&header.alg) else {
            let alg = quote(&header.alg);
            return Err(format!("its ID token has the alg {alg}: have it use RS256"));
        };
        Ok(Self {
            header,
            algorithm,
            signed,
            signature: BASE64.decode(signature).map_err(|_| malformed())?,
            payload,
        })
    }

    /// Who it is about. Call once the signature is known to be good. It fails on the first claim
    /// that is wrong, and names it.
    pub fn check(&self, expected: &Expected<'_>, now: Timestamp) -> Result<Profile, String> {
        let unreadable = || "its ID token lacks a good iss, sub, aud or exp".to_owned();
        let claims: Claims = decode(self.payload).ok_or_else(unreadable)?;
        let profile: Profile = decode(self.payload).ok_or_else(unreadable)?;

        let audiences = match &claims.aud {
            Value::Array(list) => list,
            one => std::slice::from_ref(one),
        };
        let is_for_us = audiences.iter().any(|it| it == expected.client_id);
        // A token for several parties must say that it was issued to this one.
        let is_issued_to_us = match &claims.azp {
            Some(party) => party == expected.client_id,
            None => audiences.len() == 1,
        };
        let now_seconds = now.seconds() as f64;
        let checks = [
            ("iss", claims.iss == expected.issuer),
            ("aud", is_for_us),
            ("azp", is_issued_to_us),
            ("exp", now_seconds < claims.exp + LEEWAY_SECONDS),
            (
                "nbf",
                claims
                    .nbf
                    .is_none_or(|from| from <= now_seconds + LEEWAY_SECONDS),
            ),
            ("nonce", claims.nonce.as_deref() == Some(expected.nonce)),
            ("sub", (1..=SUBJECT_BYTES).contains(&profile.sub.len())),
        ];
        match checks.into_iter().find(|(_, is_right)| !is_right) {
            Some((claim, _)) => Err(format!("its ID token has a wrong {claim}")),
            None => Ok(profile),
        }
    }
}

fn decode<T: DeserializeOwned>(part: &str) -> Option<T> {
    serde_json::from_slice(&BASE64.decode(part).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(header: Value, claim: &str, value: Value) -> Result<Profile, String> {
        let mut claims = json!({"iss": "i", "aud": "c", "exp": 1_000, "nonce": "n", "sub": "s"});
        claims[claim] = value;
        let [header, claims] = [header, claims].map(|part| BASE64.encode(part.to_string()));
        let expected = Expected {
            issuer: "i",
            client_id: "c",
            nonce: "n",
        };
        IdToken::split(&format!("{header}.{claims}.AAAA"))?
            .check(&expected, Timestamp::from_ms(900_000))
    }

    #[test]
    fn each_claim_is_checked() {
        for (claim, value, is_good) in [
            ("aud", json!(["c"]), true),
            ("aud", json!(["c", "d"]), false),
            ("aud", json!("d"), false),
            ("azp", json!("c"), true),
            ("azp", json!("d"), false),
            ("iss", json!("i/"), false),
            ("exp", json!(841), true),
            ("exp", json!(840), false),
            ("exp", Value::Null, false),
            ("nbf", json!(960), true),
            ("nbf", json!(961), false),
            ("nonce", Value::Null, false),
            ("sub", json!(""), false),
            ("sub", json!("s".repeat(256)), false),
        ] {
            let outcome = check(json!({"alg": "RS256"}), claim, value.clone());
            assert_eq!(outcome.is_ok(), is_good, "{claim}: {value}");
        }
    }

    #[test]
    fn only_a_public_keys_signature_will_do() {
        for header in [
            json!({"alg": "none"}),
            json!({"alg": "HS256"}),
            json!({"alg": "RS256", "crit": ["b64"]}),
        ] {
            assert!(check(header, "name", Value::Null).is_err());
        }
    }
}
