//! What the edge knows of a shopper's visit, and the origin needs in order to write to them or to
//! send them back.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::order_state::named_enum;
use crate::values::WebUrl;

named_enum!(
    /// Those that the pages and the mails speak.
    Language {
        English = "en",
        German = "de",
        Spanish = "es",
        French = "fr",
        Japanese = "ja",
        Chinese = "zh-Hans",
    }
);

impl Language {
    /// The first of an `Accept-Language` header's that is spoken here, as the pages choose it.
    /// Browsers list them by preference.
    pub fn preferred(accept_language: &str) -> Self {
        let spoken = |range: &str| {
            let wanted = range.trim().split(['-', ';']).next()?;
            let is_it = |language: &&Self| language.as_str()[..2].eq_ignore_ascii_case(wanted);
            Self::ALL.iter().find(is_it).copied()
        };
        let first = accept_language.split(',').find_map(spoken);
        first.unwrap_or(Self::English)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    pub language: Language,
    /// The edge's scheme and host, as the shopper reached it.
    pub site: WebUrl,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_language_that_is_spoken_wins() {
        for (header, language) in [
            ("de-CH,de;q=0.9,en;q=0.8", "de"),
            ("nl, FR;q=0.5", "fr"),
            ("zh-TW", "zh-Hans"),
            ("*", "en"),
            ("", "en"),
        ] {
            assert_eq!(Language::preferred(header).as_str(), language, "{header}");
        }
    }
}
