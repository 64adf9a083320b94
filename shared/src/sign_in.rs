//! Signing in with a code by e-mail: what a shopper sends to the edge, and the edge to the origin.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checked::{bytes_within, checked_string};
use crate::order_state::named_enum;
use crate::values::TurnstileToken;
use crate::{email::Email, jwt::Buyer, limits, visit::Visit};

/// At the origin. It takes a [`CodeOrder`], and answers 202.
pub const SEND_PATH: &str = "/login/email";
/// At the origin. It takes a [`CodeAttempt`], and answers with [`SignedIn`] or `forbidden`.
pub const CHECK_PATH: &str = "/login/code";

checked_string!(
    /// The digits in the mail's subject, or the `code` of the mail's link.
    LoginCode,
    |text| bytes_within(text, limits::LOGIN_CODE_BYTES),
    { "type": "string", "minLength": 1, "maxLength": limits::LOGIN_CODE_BYTES }
);

named_enum!(
    /// Whose codes are past their limit.
    CodeLimit {
        Network = "network",
        Recipient = "recipient",
        Shop = "shop",
    }
);

/// `POST /api/login/email`
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CodeRequest {
    pub email: Email,
    /// The path on this site to which the mail's link leads on. The default is `/`.
    pub next: Option<String>,
    /// Needed if the shop's `sign_in.turnstile` is set.
    pub turnstile_token: Option<TurnstileToken>,
}

/// `POST /api/login/code`
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CodeAnswer {
    pub email: Email,
    pub code: LoginCode,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeOrder {
    /// Random. The edge may send one request to several origins, and it then counts once.
    pub id: [u8; 16],
    pub email: Email,
    /// The edge has checked that it is a path on its site.
    pub next: String,
    pub visit: Visit,
    /// The caller's network address, in the form by which the edge throttles it.
    pub address: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CodeAttempt {
    /// As in a [`CodeOrder`].
    pub id: [u8; 16],
    pub email: Email,
    pub code: LoginCode,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignedIn {
    pub buyer: Buyer,
}

/// The ways to sign in that a shop offers.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct SignInWays {
    /// The shop's own login, if it has one.
    pub login_url: Option<String>,
    /// With a code by e-mail. The shop then also sends reminders.
    pub email: bool,
    /// Whether asking for a code needs a passed Turnstile challenge.
    pub turnstile: bool,
    /// What to call the OpenID Connect provider at `/login/oidc`, if there is one.
    pub provider: Option<String>,
}

/// Whether a buyer will be reminded of a sale's start.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reminder {
    pub is_set: bool,
}
