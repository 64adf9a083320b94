//! The edge's small requests and answers: the login and the clock.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ids::BuyerId, timestamp::Timestamp, values::Name};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoginForm {
    /// The shop's buyer token.
    pub token: String,
    /// A path on this site. The default is `/`.
    pub next: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Me {
    pub buyer: BuyerId,
    pub name: Option<Name>,
    pub expires_at: Timestamp,
    /// Where the login can be renewed.
    pub login_url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Clock {
    pub now_ms: i64,
}
