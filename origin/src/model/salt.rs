//! The ledger's own secret. Unlike the settings' secrets it is never rotated, so what is made with
//! it lasts.

use doorbuster_shared::email::Email;
use doorbuster_shared::ids::BuyerId;
use doorbuster_shared::secret::Key;

pub struct Salt(Key);

impl Salt {
    pub fn new(bytes: [u8; 32]) -> Self {
        Self(Key::new(&bytes))
    }

    /// A keyed hash. No two purposes give the same.
    pub fn hash(&self, purpose: &'static str, value: &[u8]) -> [u8; 32] {
        self.0.sign(&[purpose.as_bytes(), b"\0", value])
    }

    /// Who signs in with this address. A shop may use any id, so only a hash that it cannot work
    /// out keeps the two apart.
    pub fn email_buyer(&self, email: &Email) -> BuyerId {
        let hash = self.hash("email buyer", email.as_str().as_bytes());
        let id = format!("email_{}", const_hex::encode(&hash[..16]));
        id.parse().expect("38 ASCII characters are an id")
    }
}
