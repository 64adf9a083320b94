//! A draw's own secret, from which its seed and its signing key follow. It lives in the sale's row,
//! so that every origin signs alike and no setting has to outlast the draw.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use doorbuster_shared::{draw::Receipt, input::to_json, secret::Key};
use ring::rand::{SecureRandom, SystemRandom};
use ring::signature::{Ed25519KeyPair, KeyPair};

#[derive(Clone)]
pub struct DrawSecret(pub [u8; 32]);

impl std::fmt::Debug for DrawSecret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("DrawSecret")
    }
}

pub fn random_secret() -> [u8; 32] {
    let mut bytes = [0; 32];
    SystemRandom::new()
        .fill(&mut bytes)
        .expect("the system has a source of randomness");
    bytes
}

impl DrawSecret {
    pub fn generate() -> Self {
        Self(random_secret())
    }

    /// Revealing it gives away nothing of the signing key.
    pub fn seed(&self) -> [u8; 32] {
        Key::new(&self.0).sign(&[b"doorbuster draw seed"])
    }

    pub fn signer(&self) -> Signer {
        let seed = Key::new(&self.0).sign(&[b"doorbuster draw key"]);
        Signer(
            Ed25519KeyPair::from_seed_unchecked(&seed).expect("any 32 bytes are an Ed25519 seed"),
        )
    }
}

pub struct Signer(Ed25519KeyPair);

impl Signer {
    /// In hex.
    pub fn public_key(&self) -> String {
        const_hex::encode(self.0.public_key())
    }

    /// A JWS. Ed25519 is deterministic, so an entry has the same receipt whenever it is shown.
    pub fn receipt(&self, receipt: &Receipt) -> String {
        let signed = format!(
            "{}.{}",
            BASE64.encode(r#"{"alg":"EdDSA"}"#),
            BASE64.encode(to_json(receipt))
        );
        format!("{signed}.{}", BASE64.encode(self.0.sign(signed.as_bytes())))
    }

    /// In hex.
    pub fn sign_list(&self, list_hash: &str) -> String {
        const_hex::encode(self.0.sign(list_message(list_hash).as_bytes()))
    }
}

/// No JWS begins like this, so neither kind of signature can pass for the other.
pub fn list_message(list_hash: &str) -> String {
    format!("doorbuster-list-1\t{list_hash}")
}
