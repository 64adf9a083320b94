//! Who works in the back office.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a key may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The admin key.
    Owner,
    Manager,
    Support,
    Warehouse,
    Viewer,
    /// The shop's key.
    Shop,
}

/// Whoever makes a call at the admin listener.
#[derive(Clone, Debug)]
pub struct Actor {
    pub name: String,
    pub role: Role,
}
