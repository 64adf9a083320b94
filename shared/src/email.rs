//! E-mail addresses, and which of them lead to one mailbox.

use email_address::{EmailAddress, Options};
use serde::{Deserialize, Serialize};

use crate::checked::inline_schema;
use crate::{input::Invalid, limits};

/// Hosts that deliver to one mailbox, by the name that stands for them all.
const TWIN_HOSTS: [(&str, &str); 6] = [
    ("googlemail.com", "gmail.com"),
    ("me.com", "icloud.com"),
    ("mac.com", "icloud.com"),
    ("protonmail.com", "proton.me"),
    ("protonmail.ch", "proton.me"),
    ("pm.me", "proton.me"),
];

/// A bare address in lower case, which can stand in a mail's header as it is.
///
/// It is ASCII, since a host in other letters has countless spellings. Browsers send such a host
/// as Punycode.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Email(String);

impl Email {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The same for all the aliases that a mailbox has for free: without a `+tag`, and without the
    /// signs that its host ignores. It is for counting, and is never written to.
    pub fn canonical(&self) -> String {
        let (user, host) = self.0.split_once('@').unwrap_or_default();
        let twin = TWIN_HOSTS.iter().find(|(name, _)| *name == host);
        let host = twin.map_or(host, |(_, stands_for_all)| stands_for_all);
        let user = user.split_once('+').map_or(user, |(untagged, _)| untagged);
        let user = match host {
            "gmail.com" => user.replace('.', ""),
            "proton.me" => user.replace(['.', '-', '_'], ""),
            _ => user.to_owned(),
        };
        format!("{user}@{host}")
    }
}

impl std::str::FromStr for Email {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let address = text.trim().to_ascii_lowercase();
        let bare = Options::default()
            .without_display_text()
            .without_domain_literal()
            .with_required_tld();
        let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'"';
        if address.len() <= limits::EMAIL_BYTES
            && address.bytes().all(is_plain)
            && EmailAddress::parse_with_options(&address, bare).is_ok()
        {
            return Ok(Self(address));
        }
        Err(Invalid(format!(
            "must be an e-mail address such as ada@example.com, of at most {} ASCII characters",
            limits::EMAIL_BYTES
        )))
    }
}

impl TryFrom<String> for Email {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl std::fmt::Display for Email {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

inline_schema!(Email, { "type": "string", "format": "email", "maxLength": limits::EMAIL_BYTES });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_share_a_canonical_form() {
        for (typed, canonical) in [
            (" Ada@Example.COM\n", "ada@example.com"),
            ("ada+drop+2@example.com", "ada@example.com"),
            ("a.da@example.com", "a.da@example.com"),
            ("A.d.a+x@googlemail.com", "ada@gmail.com"),
            ("ada@me.com", "ada@icloud.com"),
            ("a-d_a@pm.me", "ada@proton.me"),
            ("o'brien@xn--mnchen-3ya.de", "o'brien@xn--mnchen-3ya.de"),
        ] {
            assert_eq!(typed.parse::<Email>().unwrap().canonical(), canonical);
        }
    }

    #[test]
    fn only_a_bare_address_is_one() {
        let long = format!("a@{}com", "b.".repeat(130));
        for typed in [
            "",
            "ada",
            "ada@example",
            "ada@example.com.",
            "ada@@example.com",
            "Ada <ada@example.com>",
            "<ada@example.com>",
            "ada@example.com,bo@example.com",
            "ada@example.com\r\nBcc: bo@example.com",
            "\"ada\"@example.com",
            "ada(one)@example.com",
            "ada@[127.0.0.1]",
            "ada@ｇmail.com",
            &long,
        ] {
            assert!(typed.parse::<Email>().is_err(), "{typed:?}");
        }
    }
}
