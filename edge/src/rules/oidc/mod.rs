//! Signing in at an OpenID Connect provider, by the code flow with PKCE. The origin has no part in
//! it, so it carries a crowd.
//!
//! | Step | File |
//! |---|---|
//! | Learn the provider's endpoints and keys, and keep them | `discovery`, `keys`, `kept` |
//! | Send the shopper there, with a cookie that ties the way back to their browser | `flow` |
//! | Trade the code that they bring back for an ID token | `grant` |
//! | Check that token | `id_token`, `keys` |
//! | Make a buyer of its claims | `profile` |

pub mod discovery;
pub mod flow;
pub mod grant;
pub mod id_token;
pub mod kept;
pub mod keys;
pub mod profile;

use doorbuster_shared::secret::Key;

/// The edge's registration at its provider.
pub struct Client {
    /// With no slash at the end, whether or not the provider's own spelling has one.
    pub issuer: String,
    pub id: String,
    pub secret: String,
    /// With spaces between.
    pub scopes: String,
    /// `None` if `DOORBUSTER_ID_SALT` is not set.
    pub salt: Option<Key>,
}

/// Why a sign-in ended with no session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The shopper or the provider said no.
    Denied,
    /// This browser did not begin it, it took too long, or its code is spent.
    Expired,
    /// Too many have come back from this address.
    Throttled,
    /// The provider is down, or it or the edge is set up wrongly. The words are for the operator.
    Unavailable(String),
}

impl Failure {
    /// For an `error` that the provider sent back with the shopper.
    pub fn of_callback(error: &str) -> Self {
        match error {
            "access_denied" | "login_required" | "consent_required" | "interaction_required" => {
                Self::Denied
            }
            _ => Self::Unavailable(format!("it sent a shopper back with {}", quote(error))),
        }
    }

    /// The sign-in page, which words the failure and offers another try.
    pub fn page(&self, next: &str) -> String {
        let failed = match self {
            Self::Denied => "denied",
            Self::Expired => "expired",
            Self::Throttled | Self::Unavailable(_) => "unavailable",
        };
        format!("/login?{}", form(&[("next", next), ("failed", failed)]))
    }
}

impl From<String> for Failure {
    fn from(fault: String) -> Self {
        Self::Unavailable(fault)
    }
}

/// Where the provider sends shoppers back to.
pub fn redirect_uri(site: &str) -> String {
    format!("{site}{}/callback", flow::PATH)
}

fn form(fields: &[(&str, &str)]) -> String {
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(fields).finish()
}

/// Another's text, short and on one line, for a log or for the doctor.
fn quote(text: &str) -> String {
    let beginning: String = text.chars().take(200).collect();
    format!("{beginning:?}")
}

#[cfg(test)]
fn client(issuer: &str) -> Client {
    Client {
        issuer: issuer.into(),
        id: "shop".into(),
        secret: "a+b:c".into(),
        scopes: "openid".into(),
        salt: None,
    }
}
