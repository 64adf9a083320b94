//! Texts and numbers with their limits built in.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::checked::{
    NO_CONTROLS_PATTERN, bytes_within, chars_within, checked_number, checked_string, inline_schema,
    no_controls,
};
use crate::{input::Invalid, limits};

checked_number!(Quantity(u32), 1, limits::QUANTITY);
checked_number!(
    /// Money in the currency's minor unit.
    Price(u64), 0, limits::PRICE
);
checked_number!(
    /// A sum of prices.
    Amount(u64), 0, limits::TOTAL
);
checked_number!(Stock(u32), 0, limits::STOCK);
checked_number!(
    /// How many units one buyer may have.
    Limit(u32), 1, limits::STOCK
);
checked_number!(ExpectedBuyers(u32), 0, 1_000_000_000);
checked_number!(HoldSeconds(u32), 1, limits::HOLD_SECONDS);
checked_number!(CooldownSeconds(u32), 0, limits::COOLDOWN_SECONDS);
checked_number!(Shards(u32), 1, limits::SHARDS);
checked_number!(WaitlistSize(u32), 1, limits::WAITLIST);
checked_number!(AdmitPerMinute(u32), 1, limits::ADMIT_PER_MINUTE);
checked_number!(PageSize(u32), 1, limits::PAGE);

impl Default for Limit {
    fn default() -> Self {
        Self::MIN
    }
}

impl Default for HoldSeconds {
    fn default() -> Self {
        Self(900)
    }
}

impl Default for Shards {
    fn default() -> Self {
        Self::MIN
    }
}

impl Default for WaitlistSize {
    fn default() -> Self {
        Self(1_000)
    }
}

impl Default for PageSize {
    fn default() -> Self {
        Self(100)
    }
}

checked_string!(
    /// One line of text: a sale's title or an item's name.
    Name,
    |text| {
        if text.trim().is_empty() {
            return Err("must not be blank".into());
        }
        chars_within(text, limits::NAME_CHARS).and(no_controls(text, &[]))
    },
    {
        "type": "string", "minLength": 1, "maxLength": limits::NAME_CHARS,
        "pattern": NO_CONTROLS_PATTERN
    }
);

impl Name {
    /// Makes what it can of a buyer's name: an odd one is no reason to turn a shopper away.
    pub fn lenient(text: &str) -> Option<Self> {
        let tidy = text
            .chars()
            .map(|c| if c.is_control() { ' ' } else { c })
            .take(limits::NAME_CHARS);
        tidy.collect::<String>().try_into().ok()
    }
}

checked_string!(
    /// One of the names in a buyer token's `groups` claim, compared byte for byte.
    Group,
    |text| bytes_within(text, limits::GROUP_BYTES).and(no_controls(text, &[])),
    {
        "type": "string", "minLength": 1, "maxLength": limits::GROUP_BYTES,
        "pattern": NO_CONTROLS_PATTERN
    }
);

checked_string!(
    /// What Turnstile's widget gives a shopper who passes.
    TurnstileToken,
    |text| bytes_within(text, limits::TURNSTILE_TOKEN_BYTES),
    { "type": "string", "minLength": 1, "maxLength": limits::TURNSTILE_TOKEN_BYTES }
);

checked_string!(
    Description,
    |text| {
        chars_within(text, limits::DESCRIPTION_CHARS)?;
        no_controls(text, &['\n', '\r', '\t'])
    },
    { "type": "string", "maxLength": limits::DESCRIPTION_CHARS }
);

checked_string!(
    /// An address that is safe to put in a page's `href` or `src`.
    WebUrl,
    |text| {
        bytes_within(text, limits::URL_BYTES)?;
        let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"));
        let rest = rest.unwrap_or_default();
        let has_host = !rest.is_empty() && !rest.starts_with(['/', '?', '#', ':']);
        if has_host && !text.contains(|c: char| c.is_whitespace() || c.is_control()) {
            Ok(())
        } else {
            Err("must be an http:// or https:// address with no spaces".into())
        }
    },
    { "type": "string", "maxLength": limits::URL_BYTES, "pattern": "^https?://[^\\s/?#:]\\S*$" }
);

impl WebUrl {
    /// The address with one more query parameter, whose name and value need no escaping.
    pub fn with_parameter(&self, name: &str, value: &str) -> String {
        let fragment_start = self.0.find('#').unwrap_or(self.0.len());
        let (base, fragment) = self.0.split_at(fragment_start);
        let joint = if base.contains('?') { '&' } else { '?' };
        format!("{base}{joint}{name}={value}{fragment}")
    }
}

checked_string!(
    /// An ISO 4217 code.
    Currency,
    |text| {
        if text.len() == 3 && text.bytes().all(|c| c.is_ascii_uppercase()) {
            Ok(())
        } else {
            Err("must be an ISO 4217 code in capitals, such as EUR".into())
        }
    },
    { "type": "string", "pattern": "^[A-Z]{3}$", "examples": ["EUR"] }
);

/// A small JSON object that Doorbuster carries for the shop and never reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Metadata(Map<String, Value>);

impl Metadata {
    pub fn to_json(&self) -> String {
        crate::input::to_json(&self.0)
    }
}

impl TryFrom<Map<String, Value>> for Metadata {
    type Error = Invalid;

    fn try_from(fields: Map<String, Value>) -> Result<Self, Invalid> {
        // It travels inside other documents, which must stay under every parser's depth limit.
        if fields
            .values()
            .any(|value| depth(value) >= limits::METADATA_DEPTH)
        {
            return Err(Invalid(format!(
                "must nest at most {} deep",
                limits::METADATA_DEPTH
            )));
        }
        let metadata = Self(fields);
        match metadata.to_json().len() {
            0..=limits::METADATA_BYTES => Ok(metadata),
            size => Err(Invalid(format!(
                "must be at most {} bytes of JSON, not {size}",
                limits::METADATA_BYTES
            ))),
        }
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(values) => 1 + values.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

inline_schema!(Metadata, {
    "type": "object",
    "description": "The shop's own data: at most 2,048 bytes of JSON."
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_must_be_a_web_address() {
        for bad in [
            "javascript:alert(1)",
            "https://",
            "//shop.example",
            "https:///x",
            "https://a b",
        ] {
            assert!(bad.parse::<WebUrl>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_parameter_joins_the_query_and_stays_before_the_fragment() {
        let add = |url: &str| url.parse::<WebUrl>().unwrap().with_parameter("k", "v");
        assert_eq!(add("https://s.example/pay"), "https://s.example/pay?k=v");
        assert_eq!(
            add("https://s.example/pay?a=1#top"),
            "https://s.example/pay?a=1&k=v#top"
        );
        assert_eq!(
            add("https://s.example/#/pay?a=1"),
            "https://s.example/?k=v#/pay?a=1"
        );
    }

    #[test]
    fn a_buyers_odd_name_is_tidied_not_refused() {
        assert_eq!(Name::lenient("a\nb").unwrap().as_str(), "a b");
        assert_eq!(
            Name::lenient(&"é".repeat(999))
                .unwrap()
                .as_str()
                .chars()
                .count(),
            limits::NAME_CHARS
        );
        assert_eq!(Name::lenient(" "), None);
    }

    #[test]
    fn metadata_is_bounded_in_size_and_depth() {
        let parse = |json: String| serde_json::from_str::<Metadata>(&json);
        let nested =
            |levels: usize| format!("{{\"a\":{}{}}}", "[".repeat(levels), "]".repeat(levels));
        assert!(parse(nested(15)).is_ok());
        assert!(parse(nested(16)).is_err());
        assert!(parse(format!("{{\"a\":\"{}\"}}", "x".repeat(2040))).is_ok());
        assert!(parse(format!("{{\"a\":\"{}\"}}", "x".repeat(2041))).is_err());
    }
}
