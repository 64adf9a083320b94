//! Secrets: their least strength, their rotation, and the MACs made with them.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Sha256, Sha384, Sha512};

pub const MIN_BYTES: usize = 32;
const MIN_DISTINCT_BYTES: usize = 8;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{variable} {fault}")]
pub struct BadSetting {
    pub variable: String,
    pub fault: String,
}

impl BadSetting {
    pub fn new(variable: &str, fault: impl ToString) -> Self {
        Self {
            variable: variable.into(),
            fault: fault.to_string(),
        }
    }
}

/// The hashes with which a shop may sign.
#[derive(Clone, Copy)]
pub(crate) enum Hash {
    Sha256,
    Sha384,
    Sha512,
}

/// An HMAC-SHA256 key. It has no `Debug`, so it cannot end up in a log.
#[derive(Clone)]
pub struct Key {
    mac: Hmac<Sha256>,
    id: [u8; 4],
    /// The MAC of the secret itself: comparing MACs hides both its length and its bytes.
    own_tag: [u8; 32],
    /// For the other hashes, which are too rare to be kept ready.
    secret: Box<[u8]>,
}

impl Key {
    pub fn new(secret: &[u8]) -> Self {
        let mac = Hmac::new_from_slice(secret).expect("HMAC takes a key of any length");
        let mut key = Self {
            mac,
            id: [0; 4],
            own_tag: [0; 32],
            secret: secret.into(),
        };
        let [a, b, c, d, ..] = key.sign(&[b"doorbuster key id"]);
        key.id = [a, b, c, d];
        key.own_tag = key.sign(&[secret]);
        key
    }

    /// Names the key without giving it away.
    pub const fn id(&self) -> [u8; 4] {
        self.id
    }

    /// The MAC of the parts, joined with nothing between them.
    pub fn sign(&self, parts: &[&[u8]]) -> [u8; 32] {
        self.mac_of(parts).finalize().into_bytes().into()
    }

    /// Compares in constant time.
    pub fn verifies(&self, parts: &[&[u8]], tag: &[u8]) -> bool {
        self.mac_of(parts).verify_slice(tag).is_ok()
    }

    /// The same for an HMAC with any of the hashes.
    pub(crate) fn verifies_with(&self, hash: Hash, message: &[u8], tag: &[u8]) -> bool {
        fn verifies<M: Mac + KeyInit>(secret: &[u8], message: &[u8], tag: &[u8]) -> bool {
            M::new_from_slice(secret)
                .is_ok_and(|mac| mac.chain_update(message).verify_slice(tag).is_ok())
        }
        match hash {
            Hash::Sha256 => self.verifies(&[message], tag),
            Hash::Sha384 => verifies::<Hmac<Sha384>>(&self.secret, message, tag),
            Hash::Sha512 => verifies::<Hmac<Sha512>>(&self.secret, message, tag),
        }
    }

    fn mac_of(&self, parts: &[&[u8]]) -> Hmac<Sha256> {
        let mut mac = self.mac.clone();
        for part in parts {
            mac.update(part);
        }
        mac
    }
}

/// The key in use, and during a rotation one more that is accepted too.
#[derive(Clone)]
pub struct Keyring {
    current: Key,
    alternate: Option<Key>,
}

impl Keyring {
    pub fn new(current: &str, alternate: Option<&str>) -> Self {
        Self {
            current: Key::new(current.as_bytes()),
            alternate: alternate.map(|secret| Key::new(secret.as_bytes())),
        }
    }

    /// Reads `variable`, which is required, and `{variable}_ALT`, which is not.
    pub fn from_settings(
        variable: &str,
        lookup: &impl Fn(&str) -> Option<String>,
    ) -> Result<Self, BadSetting> {
        let alternate = optional(&format!("{variable}_ALT"), lookup)?;
        let current = required(variable, lookup)?;
        Ok(Self::new(&current, alternate.as_deref()))
    }

    pub const fn current(&self) -> &Key {
        &self.current
    }

    pub fn all(&self) -> impl Iterator<Item = &Key> {
        std::iter::once(&self.current).chain(&self.alternate)
    }

    /// Each key's id, in hex.
    pub fn ids(&self) -> Vec<String> {
        self.all().map(|key| const_hex::encode(key.id)).collect()
    }

    /// Whether `presented` is one of the secrets themselves, compared in constant time.
    pub fn is_secret(&self, presented: &[u8]) -> bool {
        self.all()
            .any(|key| key.verifies(&[presented], &key.own_tag))
    }
}

/// Reads a secret that must be set.
pub fn required(
    variable: &str,
    lookup: &impl Fn(&str) -> Option<String>,
) -> Result<String, BadSetting> {
    optional(variable, lookup)?.ok_or_else(|| {
        BadSetting::new(variable, "is not set; make one with `openssl rand -hex 32`")
    })
}

/// Reads a secret that may be unset or empty, but not weak.
pub fn optional(
    variable: &str,
    lookup: &impl Fn(&str) -> Option<String>,
) -> Result<Option<String>, BadSetting> {
    let Some(secret) = lookup(variable).filter(|secret| !secret.is_empty()) else {
        return Ok(None);
    };
    if is_weak(secret.as_bytes()) {
        let fault = format!(
            "is too weak: it needs {MIN_BYTES} or more random characters, \
             as from `openssl rand -hex 32`"
        );
        return Err(BadSetting::new(variable, fault));
    }
    Ok(Some(secret))
}

fn is_weak(secret: &[u8]) -> bool {
    let distinct: std::collections::BTreeSet<_> = secret.iter().collect();
    secret.len() < MIN_BYTES || distinct.len() < MIN_DISTINCT_BYTES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_or_weak_secret_is_refused_by_name() {
        for value in [
            None,
            Some(""),
            Some("changeme"),
            Some("abababababababababababababababababababab"),
        ] {
            let error = required("SOME_SECRET", &|_| value.map(String::from)).unwrap_err();
            assert!(error.to_string().starts_with("SOME_SECRET is "), "{error}");
        }
    }

    #[test]
    fn either_secret_of_a_ring_is_accepted_and_nothing_else() {
        let ring = Keyring::new("new", Some("old"));
        assert!(ring.is_secret(b"new") && ring.is_secret(b"old"));
        assert!(!ring.is_secret(b"ne") && !ring.is_secret(b"new\0") && !ring.is_secret(b""));
    }
}
