//! Who works in the back office, and what they have done.

use doorbuster_shared::ids::{OrderId, SaleId};
use doorbuster_shared::named_enum;
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::Name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::draw_secret::random_secret;

pub const MAX_STAFF: u64 = 500;
const KEY_PREFIX: &str = "staff_";

named_enum!(
    /// What a key may do. `owner` is the admin key, and `shop` the shop's.
    Role {
        Owner = "owner",
        Manager = "manager",
        Support = "support",
        Warehouse = "warehouse",
        Viewer = "viewer",
        Shop = "shop",
    }
);

impl Role {
    /// Those that a member of the staff can have. The others' keys are settings.
    pub const OF_STAFF: [Self; 4] = [Self::Manager, Self::Support, Self::Warehouse, Self::Viewer];
}

/// Whoever makes a call at the admin listener.
#[derive(Clone, Debug)]
pub struct Actor {
    pub name: String,
    pub role: Role,
}

impl Actor {
    /// The owner or the shop, who go by their role's name.
    pub fn unnamed(role: Role) -> Self {
        Self {
            name: role.to_string(),
            role,
        }
    }
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Member {
    pub id: u32,
    pub name: Name,
    pub role: Role,
    pub created_at: Timestamp,
}

/// All that is stored of a member's key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KeyHash(pub [u8; 32]);

impl KeyHash {
    pub fn of(key: &[u8]) -> Self {
        Self(Sha256::digest(key).into())
    }
}

pub fn new_key() -> String {
    format!("{KEY_PREFIX}{}", const_hex::encode(random_secret()))
}

pub fn may_be_key(sent: &[u8]) -> bool {
    sent.starts_with(KEY_PREFIX.as_bytes())
}

/// One change, and who made it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Activity {
    pub at: Timestamp,
    /// A member's name, or `owner`.
    pub who: String,
    /// Theirs at the time.
    pub role: String,
    /// The id of the operation in this document, such as `pause_sale`.
    pub action: String,
    pub sale: Option<SaleId>,
    pub order: Option<OrderId>,
    /// The item, product, member of the staff, webhook or mail, or the sale that was copied.
    pub subject: Option<String>,
}

impl Activity {
    pub fn new(actor: &Actor, action: &str, at: Timestamp) -> Self {
        Self {
            at,
            who: actor.name.clone(),
            role: actor.role.to_string(),
            action: action.into(),
            sale: None,
            order: None,
            subject: None,
        }
    }
}

pub struct ActivityFilter {
    pub who: Option<Name>,
    pub sale: Option<SaleId>,
    pub order: Option<OrderId>,
}

#[derive(Serialize, JsonSchema)]
pub struct ActivityPage {
    /// Newest first.
    pub activity: Vec<Activity>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}
