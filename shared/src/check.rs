//! What the edge tells `doorbuster doctor` of itself.

use serde::{Deserialize, Serialize};

/// On the edge. It takes the edge's secret as a bearer token.
pub const PATH: &str = "/api/check";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EdgeCheck {
    pub now_ms: i64,
    /// In hex, the key in use first. An id names a key without giving it away.
    pub link_key_ids: Vec<String>,
    pub buyer_key_ids: Vec<String>,
    pub origins: Vec<OriginCheck>,
    /// Whether it has Turnstile's keys.
    pub turnstile: bool,
    /// Null if it has no keys, or is of a release that does not try them.
    #[serde(default)]
    pub siteverify: Option<SiteverifyCheck>,
    pub rate_limit_bindings: bool,
    /// Whether this request came with `CF-Connecting-IP`.
    pub sees_address: bool,
    /// Null if it has no OpenID Connect provider.
    #[serde(default)]
    pub oidc: Option<OidcCheck>,
    /// Whether it refuses to send codes until it has a `DOORBUSTER_EDGE_URL`.
    #[serde(default)]
    pub needs_edge_url: bool,
}

/// What the edge has found of its OpenID Connect provider.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct OidcCheck {
    pub issuer: String,
    /// The address that the provider must allow.
    pub redirect_uri: String,
    /// Why nobody can sign in there, if that is so.
    pub error: Option<String>,
    /// Whether `DOORBUSTER_ID_SALT` is set.
    pub has_salt: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OriginCheck {
    pub url: String,
    /// Null if it answered, and accepted the edge's secret.
    pub error: Option<String>,
}

/// What Turnstile's `siteverify` said to the edge's secret, with a token that no real secret
/// accepts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SiteverifyCheck {
    /// Why there is no verdict, if there is none.
    pub error: Option<String>,
    pub success: bool,
    pub error_codes: Vec<String>,
}
