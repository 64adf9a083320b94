//! The edge's small requests and answers: the login, the clock, the shop's look and the winners
//! board.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::email::Email;
use crate::sign_in::SignInWays;
use crate::{ids::BuyerId, timestamp::Timestamp, values::Name, values::WebUrl};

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
    pub email: Option<Email>,
    pub expires_at: Timestamp,
    pub groups: Vec<String>,
    /// Where the login can be renewed.
    pub login_url: Option<String>,
    /// Where the shop's own login ends. The pages go there after `DELETE /session`.
    pub logout_url: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Clock {
    pub now_ms: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Shop {
    pub name: Option<Name>,
    pub logo_url: Option<WebUrl>,
    /// `#rrggbb`.
    pub color: Option<String>,
    /// Null if the edge has no Turnstile keys.
    pub turnstile: Option<TurnstileWidget>,
    #[serde(default)]
    pub sign_in: SignInWays,
}

/// The shop's look, which the edge passes on for the mails.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    pub name: Option<Name>,
    pub logo_url: Option<WebUrl>,
    /// `#rrggbb`.
    pub color: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TurnstileWidget {
    pub site_key: String,
    pub script_url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Winners {
    pub winners: Vec<Winner>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Winner {
    pub rank: u32,
    /// The name's first character, and three asterisks.
    pub name: String,
    /// The name of the order's first item.
    pub item: Name,
}

impl Winner {
    pub fn masked(rank: u32, name: Option<&Name>, item: Name) -> Self {
        let mut letters = name.map_or("", Name::as_str).trim().chars();
        // A name of one character would be given away whole.
        let initial = letters.next().filter(|_| letters.next().is_some());
        Self {
            rank,
            name: initial.into_iter().chain("***".chars()).collect(),
            item,
        }
    }
}
