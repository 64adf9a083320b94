//! A provider's public keys, and the algorithms that an ID token may be signed with. WebCrypto does
//! the arithmetic, so none of it is in the bundle.

use serde::{Deserialize, Serialize};
use serde_json::Value;

const MAX_KEYS: usize = 100;
/// A modulus of 2,048 bits, in base64url.
const LEAST_MODULUS_CHARS: usize = 342;

/// WebCrypto's parameters, both to import a key and to verify with it.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Algorithm {
    name: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    named_curve: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    salt_length: Option<u8>,
}

impl Algorithm {
    /// By its name in a token's header. There is no `none`, and no HMAC, whose key would not be the
    /// provider's alone.
    pub fn named(alg: &str) -> Option<Self> {
        let (name, hash, named_curve, salt_length) = match alg {
            "RS256" => ("RSASSA-PKCS1-v1_5", Some("SHA-256"), None, None),
            "RS384" => ("RSASSA-PKCS1-v1_5", Some("SHA-384"), None, None),
            "RS512" => ("RSASSA-PKCS1-v1_5", Some("SHA-512"), None, None),
            "PS256" => ("RSA-PSS", Some("SHA-256"), None, Some(32)),
            "PS384" => ("RSA-PSS", Some("SHA-384"), None, Some(48)),
            "PS512" => ("RSA-PSS", Some("SHA-512"), None, Some(64)),
            "ES256" => ("ECDSA", Some("SHA-256"), Some("P-256"), None),
            "ES384" => ("ECDSA", Some("SHA-384"), Some("P-384"), None),
            "ES512" => ("ECDSA", Some("SHA-512"), Some("P-521"), None),
            "EdDSA" | "Ed25519" => ("Ed25519", None, Some("Ed25519"), None),
            _ => return None,
        };
        Some(Self {
            name,
            hash,
            named_curve,
            salt_length,
        })
    }
}

/// A JSON Web Key. Only the key itself is written back, for WebCrypto.
#[derive(Debug, Serialize, Deserialize)]
pub struct PublicKey {
    #[serde(skip_serializing)]
    kid: Option<String>,
    #[serde(skip_serializing)]
    alg: Option<String>,
    #[serde(rename = "use", skip_serializing)]
    purpose: Option<String>,
    kty: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    n: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    e: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crv: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    x: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<String>,
}

impl PublicKey {
    fn is_for_signing(&self) -> bool {
        let is_strong = match self.kty.as_str() {
            "RSA" => self
                .n
                .as_ref()
                .is_some_and(|n| n.len() >= LEAST_MODULUS_CHARS),
            "EC" | "OKP" => self.crv.is_some(),
            _ => false,
        };
        is_strong && self.purpose.as_deref().is_none_or(|it| it == "sig")
    }
}

#[derive(Default)]
pub struct KeySet(Vec<PublicKey>);

impl KeySet {
    /// Keys of other kinds are left out. It fails if that leaves none.
    pub fn parse(json: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Published {
            keys: Vec<Value>,
        }
        let Published { keys } = serde_json::from_str(json)
            .map_err(|error| format!("its keys cannot be read: {error}"))?;
        let readable = keys
            .iter()
            .filter_map(|key| serde_json::from_str(&key.to_string()).ok());
        let usable: Vec<_> = readable
            .filter(PublicKey::is_for_signing)
            .take(MAX_KEYS)
            .collect();
        if usable.is_empty() {
            return Err(
                "it publishes no signing key that is EC, Ed25519, or RSA of 2,048 bits".into(),
            );
        }
        Ok(Self(usable))
    }

    /// The keys that may have signed a token whose header has this `alg` and `kid`.
    pub fn candidates(&self, alg: &str, kid: Option<&str>) -> impl Iterator<Item = &PublicKey> {
        let algorithm = Algorithm::named(alg);
        self.0.iter().filter(move |key| {
            algorithm.is_some_and(|algorithm| algorithm.named_curve == key.crv.as_deref())
                && key.alg.as_deref().is_none_or(|own| own == alg)
                && (kid.is_none() || kid == key.kid.as_deref())
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_key_is_tried_only_for_what_it_is_published_for() {
        let n = "A".repeat(LEAST_MODULUS_CHARS);
        let published = json!({"keys": [
            {"kid": "any", "kty": "RSA", "n": n, "e": "AQAB"},
            {"kid": "pss", "kty": "RSA", "n": n, "e": "AQAB", "alg": "PS256"},
            {"kid": "curve", "kty": "EC", "crv": "P-256", "x": "A", "y": "A", "use": "sig"},
            {"kid": "short", "kty": "RSA", "n": "AAAA", "e": "AQAB"},
            {"kid": "encrypts", "kty": "RSA", "n": n, "e": "AQAB", "use": "enc"},
            {"kid": "shared", "kty": "oct", "k": "AAAA"},
            {"kid": 7},
        ]});
        let keys = KeySet::parse(&published.to_string()).unwrap();
        for (alg, kid, expected) in [
            ("RS256", None, "any"),
            ("PS256", None, "any pss"),
            ("PS256", Some("pss"), "pss"),
            ("ES256", None, "curve"),
            ("ES384", Some("curve"), ""),
            ("RS256", Some("short"), ""),
            ("HS256", None, ""),
            ("none", None, ""),
        ] {
            let found = keys.candidates(alg, kid).flat_map(|key| key.kid.clone());
            assert_eq!(found.collect::<Vec<_>>().join(" "), expected, "{alg}");
        }
        assert!(KeySet::parse(r#"{"keys": []}"#).is_err());
    }
}
