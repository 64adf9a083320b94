//! What tells that two accounts are one person: an e-mail, a card or an address that they share.

use doorbuster_shared::checkout::{LimitBy, ShipTo};
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::secret::Key;
use unicode_normalization::UnicodeNormalization;

use super::charge::Paid;
use super::sale::StoredSale;

/// Words that people write out or shorten as they please. The empty ones say nothing of the place.
const SHORT_FORMS: [(&str, &str); 21] = [
    ("street", "st"),
    ("avenue", "ave"),
    ("road", "rd"),
    ("boulevard", "blvd"),
    ("drive", "dr"),
    ("lane", "ln"),
    ("court", "ct"),
    ("place", "pl"),
    ("square", "sq"),
    ("north", "n"),
    ("south", "s"),
    ("east", "e"),
    ("west", "w"),
    ("apartment", ""),
    ("apt", ""),
    ("flat", ""),
    ("unit", ""),
    ("suite", ""),
    ("ste", ""),
    ("no", ""),
    ("nr", ""),
];

/// A hash under a key of the sale's own, so that it says nothing in another sale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub [u8; 16]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LimitKey {
    pub by: LimitBy,
    /// `None` if there was no value.
    pub digest: Option<Digest>,
}

impl LimitKey {
    /// Those that the sale counts over, of what is known at a purchase or an entry.
    pub fn of_buyer(stored: &StoredSale, buyer: &Buyer) -> Vec<Self> {
        let canonical = || buyer.email.as_ref().map(|email| email.canonical());
        Vec::from_iter(Self::new(stored, LimitBy::Email, canonical))
    }

    /// Those that it counts over, of what only a payment shows.
    pub fn of_payment(stored: &StoredSale, paid: &Paid) -> Vec<Self> {
        let address = paid.payer.ship_to.as_ref().or(paid.billed_to.as_ref());
        let card = Self::new(stored, LimitBy::Card, || paid.card.clone());
        let address = Self::new(stored, LimitBy::Address, || normalised(address?));
        card.into_iter().chain(address).collect()
    }

    fn new(
        stored: &StoredSale,
        by: LimitBy,
        value: impl FnOnce() -> Option<String>,
    ) -> Option<Self> {
        if !stored.sale.terms.limit_by.contains(&by) {
            return None;
        }
        let digest = |value: String| {
            let key = Key::new(&stored.gate_id.to_be_bytes());
            let hash = key.sign(&[by.as_str().as_bytes(), b"\0", value.as_bytes()]);
            Digest(std::array::from_fn(|index| hash[index]))
        };
        let digest = value().map(digest);
        Some(Self { by, digest })
    }
}

/// The same however an address is cased, accented, spaced, shortened or split over its two lines.
/// The name is no part of it, and the city only where there is no postal code. `None` with no street.
fn normalised(address: &ShipTo) -> Option<String> {
    let plain = |part: &Option<String>| words(part.as_deref().unwrap_or_default()).concat();
    let lines = [&address.line1, &address.line2].into_iter().flatten();
    let street: String = lines.flat_map(|line| words(line)).map(shortened).collect();
    if street.is_empty() {
        return None;
    }
    let country = plain(&address.country);
    let mut area = plain(&address.postal_code);
    if country == "us" {
        // The four further digits of ZIP+4 are optional.
        area = area.chars().take(5).collect();
    }
    if area.is_empty() {
        area = plain(&address.city);
    }
    Some(format!("{country} {area} {street}"))
}

/// In lower case, without accents, and with full-width letters and digits as plain ones.
fn words(text: &str) -> Vec<String> {
    let is_accent = |c: &char| unicode_normalization::char::is_combining_mark(*c);
    let letters: String = text.nfkd().filter(|c| !is_accent(c)).collect();
    let folded = letters.to_lowercase().replace('ß', "ss");
    let words = folded.split(|c: char| !c.is_alphanumeric());
    words.map(str::to_owned).collect()
}

fn shortened(word: String) -> String {
    match SHORT_FORMS.iter().find(|(long, _)| *long == word) {
        Some((_, short)) => (*short).into(),
        // German joins it to the name.
        None => word.replace("strasse", "str"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Country, postal code, and the two lines, with bars between.
    fn form(address: &str) -> Option<String> {
        let mut parts = address.split('|').map(str::to_owned);
        normalised(&ShipTo {
            country: parts.next(),
            postal_code: parts.next(),
            line1: parts.next(),
            line2: parts.next(),
            ..ShipTo::default()
        })
    }

    #[test]
    fn one_place_has_one_form() {
        for (one, other) in [
            (
                "US|10001|12 Main Street|Apt. 4",
                "US|10001-2345|12  MAIN ST, #4",
            ),
            ("US|10001|1 North Road", "US|10001|1 N. Rd."),
            ("GB|SW1A 1AA|Flat 2|3 Mill Lane", "GB|sw1a1aa|2, 3 Mill Ln"),
            ("DE|10115|Goethestraße 5", "DE|10115|Goethe-Str. Nr. 5"),
            ("FR|75001|4 allée Émile", "FR|75001|4 ALLEE EMILE"),
            ("JP|100-0001|千代田１－１", "JP|1000001|千代田1-1"),
        ] {
            assert!(form(one).is_some());
            assert_eq!(form(one), form(other), "{one}");
        }
    }

    #[test]
    fn neighbours_differ_and_a_postal_code_alone_is_no_address() {
        let home = form("US|10001|12 Main St|Apt 4");
        for other in [
            "US|10001|12 Main St|Apt 5",
            "US|10001|14 Main St|Apt 4",
            "US|10002|12 Main St|Apt 4",
            "DE|10001|12 Main St|Apt 4",
        ] {
            assert_ne!(home, form(other), "{other}");
        }
        assert_eq!(form("US|10001"), None);
        assert_eq!(form("US|10001| - "), None);
    }
}
