//! Prices and counts as people write them. No float is involved, and nothing is rounded or guessed.
//!
//! What is decided here is which mark a merchant meant for decimals, and which signs belong to the
//! currency. The arithmetic is `rust_decimal`'s.

use doorbuster_shared::limits;
use doorbuster_shared::values::{Amount, Currency, Price, Stock};
use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::export::major_units;

/// The digits that a spreadsheet keeps of a number.
pub const EXACT_DIGITS: usize = 15;
/// Marks that can only set thousands apart.
const GROUP_MARKS: [char; 3] = [' ', '\'', '’'];
/// Common signs beside the one that `iso_currency` has for each currency.
const OTHER_SIGNS: [(&str, &[&str]); 13] = [
    ("AUD", &["A$", "AU$"]),
    ("CAD", &["C$", "CA$"]),
    ("CHF", &["Fr.", "SFr."]),
    ("CNY", &["元", "RMB", "CN¥"]),
    ("DKK", &["kr."]),
    ("EUR", &["Euro"]),
    ("HKD", &["HK$"]),
    ("INR", &["Rs.", "Rs"]),
    ("JPY", &["円", "JP¥"]),
    ("KRW", &["원"]),
    ("SGD", &["S$"]),
    ("TWD", &["NT$", "元"]),
    ("USD", &["US$"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    /// 1,234.50
    #[value(alias = ".")]
    Point,
    /// 1.234,50
    #[value(alias = ",")]
    Comma,
}

/// Reads sums in a currency's major unit.
#[derive(Clone, Copy)]
pub struct Money<'a> {
    pub currency: &'a Currency,
    pub exponent: u8,
    pub mark: Option<DecimalMark>,
}

impl Money<'_> {
    pub fn price(&self, text: &str) -> Result<Price, String> {
        self.minor_units(text)?
            .try_into()
            .map_err(|_| self.too_large(text, limits::PRICE))
    }

    pub fn amount(&self, text: &str) -> Result<Amount, String> {
        self.minor_units(text)?
            .try_into()
            .map_err(|_| self.too_large(text, limits::TOTAL))
    }

    pub fn is_sign(&self, text: &str) -> bool {
        let code = self.currency.as_str();
        let text = plain_characters(text);
        let symbol = iso_currency::Currency::from_code(code).map(|known| known.symbol().symbol);
        let others = OTHER_SIGNS
            .iter()
            .filter(|(of, _)| *of == code)
            .flat_map(|(_, signs)| signs.iter().copied());
        others
            .chain([code])
            .chain(symbol.as_deref())
            .any(|sign| sign.eq_ignore_ascii_case(text.trim()))
    }

    fn too_large(&self, text: &str, limit: u64) -> String {
        format!(
            "{} is over the limit of {}",
            quoted(text),
            major_units(limit, self.exponent)
        )
    }

    fn minor_units(&self, text: &str) -> Result<u64, String> {
        let plain = plain_characters(text);
        let is_digit = |c: char| c.is_ascii_digit();
        let (Some(first), Some(last)) = (plain.find(is_digit), plain.rfind(is_digit)) else {
            return Err(format!(
                "{} is not a sum of money, such as {}",
                quoted(text),
                self.example()
            ));
        };
        let has_bare_fraction =
            plain[..first].ends_with(['.', ',']) && !self.is_sign(&plain[..first]);
        let start = if has_bare_fraction { first - 1 } else { first };
        let before = &plain[..start];
        let number = &plain[start..=last];
        let after = &plain[last + 1..];
        // "99,-" is how a round price is written in much of Europe.
        let after = [",-", ".-", ",–", ".–"]
            .iter()
            .find_map(|dash| after.strip_prefix(dash))
            .unwrap_or(after);
        if before.contains(['-', '−', '(']) {
            return Err(format!("{} must not be negative", quoted(text)));
        }
        for sign in [before.trim(), after.trim()] {
            if !sign.is_empty() && !self.is_sign(sign) {
                return Err(format!(
                    "{} is not a sum in {}, because of the {}",
                    quoted(text),
                    self.currency,
                    quoted(sign)
                ));
            }
        }
        // Nobody writes three decimals on a currency that has none, so there "1,980" has one
        // reading.
        let mark = self
            .mark
            .or_else(|| match (self.exponent, ambiguous_mark(number)) {
                (0, Some(',')) => Some(DecimalMark::Point),
                (0, Some(_)) => Some(DecimalMark::Comma),
                _ => None,
            });
        scaled(number, self.exponent, mark).map_err(|fault| match fault {
            Fault::TooPrecise => {
                format!(
                    "{} has more decimals than the {} of {}",
                    quoted(text),
                    self.exponent,
                    self.currency
                )
            }
            _ => fault.describe(text, &self.example()),
        })
    }

    fn example(&self) -> String {
        major_units(99 * 10_u64.pow(self.exponent.min(4).into()), self.exponent)
    }
}

/// `None` is unlimited, which has to be said: a blank might as well mean none or forgotten.
pub fn stock(text: &str, mark: Option<DecimalMark>) -> Result<Option<Stock>, String> {
    match text.trim().to_lowercase().as_str() {
        "" => Err("is blank; write a number, or \"unlimited\"".into()),
        "unlimited" | "∞" | "不限" | "无限" => Ok(None),
        _ => count(text, mark, "100, or \"unlimited\"").map(Some),
    }
}

pub fn count<T>(text: &str, mark: Option<DecimalMark>, example: &str) -> Result<T, String>
where
    T: std::str::FromStr<Err: ToString>,
{
    let number = scaled(plain_characters(text).trim(), 0, mark)
        .map_err(|fault| fault.describe(text, example))?;
    number
        .to_string()
        .parse()
        .map_err(|invalid: T::Err| invalid.to_string())
}

/// Quotes the start of a cell for a message.
pub fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 40;
    let cut = text.char_indices().nth(SHOWN_CHARS);
    format!(
        "{:?}",
        cut.map_or(text.into(), |(at, _)| format!("{}…", &text[..at]))
    )
}

/// Refuses an id that a spreadsheet took for a number and wrote as `4.00638E+12`.
pub fn unrounded(text: &str) -> Result<&str, String> {
    let is_number = |part: &str| {
        !part.is_empty()
            && part
                .bytes()
                .all(|c| c.is_ascii_digit() || b".,".contains(&c))
    };
    if text
        .split_once("E+")
        .or_else(|| text.split_once("e+"))
        .is_some_and(|(digits, power)| is_number(digits) && is_number(power))
    {
        return Err(format!(
            "{} is a long number that a spreadsheet has rounded; format the column as text",
            quoted(text)
        ));
    }
    Ok(text)
}

/// The `7003` of `7003.0`, which is how some programs write back a whole number.
pub fn without_zero_decimals(text: &str) -> Option<&str> {
    let (whole, decimals) = text.split_once(['.', ','])?;
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    let is_whole = !digits.is_empty() && digits.bytes().all(|c| c.is_ascii_digit());
    (is_whole && matches!(decimals, "0" | "00")).then_some(whole)
}

/// Turns full-width forms, and spaces of every width, into the usual ones.
pub(super) fn plain_characters(text: &str) -> String {
    let plain = |c: char| match c {
        '！'..='～' => char::from((u32::from(c) - 0xfee0) as u8),
        '￥' => '¥',
        _ if c.is_whitespace() => ' ',
        _ => c,
    };
    text.chars().map(plain).collect()
}

#[derive(Clone, Copy)]
enum Fault {
    NotANumber,
    Ambiguous,
    Scientific,
    TooPrecise,
    TooLarge,
}

impl Fault {
    fn describe(self, text: &str, example: &str) -> String {
        let cause = match self {
            Self::NotANumber => format!("is not a number such as {example}"),
            Self::Ambiguous => String::from(
                "is ambiguous: the mark may set off thousands or decimals. Write it with no \
                 thousands mark, or for a CSV give --decimal-mark point or comma",
            ),
            Self::Scientific => {
                "is in scientific notation, which a spreadsheet rounds; write it out".into()
            }
            Self::TooPrecise => "is not a whole number".into(),
            Self::TooLarge => "is too large".into(),
        };
        format!("{} {cause}", quoted(text))
    }
}

/// The mark of a number like `1,234`, which is a thousand times larger in one country than in the
/// next.
fn ambiguous_mark(number: &str) -> Option<char> {
    let (whole, rest) = number.split_once(['.', ','])?;
    let are_digits = whole
        .bytes()
        .chain(rest.bytes())
        .all(|c| c.is_ascii_digit());
    let could_be_thousands =
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3;
    number[whole.len()..]
        .chars()
        .next()
        .filter(|_| are_digits && could_be_thousands)
}

/// The number times ten to the power of `exponent`, which must come out whole.
fn scaled(number: &str, exponent: u8, mark: Option<DecimalMark>) -> Result<u64, Fault> {
    let mut number = decimal(number, mark)?;
    if number.scale() > exponent.into() {
        return Err(Fault::TooPrecise);
    }
    number.rescale(exponent.into());
    number.mantissa().try_into().map_err(|_| Fault::TooLarge)
}

/// With no `mark`, the last point or comma is the decimal one, unless it comes more than once.
fn decimal(number: &str, mark: Option<DecimalMark>) -> Result<Decimal, Fault> {
    if number.contains("E+") || number.contains("e+") {
        return Err(Fault::Scientific);
    }
    let decimal_mark = match mark {
        Some(DecimalMark::Point) => Some('.'),
        Some(DecimalMark::Comma) => Some(','),
        None if ambiguous_mark(number).is_some() => return Err(Fault::Ambiguous),
        None => number
            .chars()
            .rfind(|c| ['.', ','].contains(c))
            .filter(|&last| number.matches(last).count() == 1),
    };
    let (whole, fraction) = decimal_mark
        .and_then(|mark| number.split_once(mark))
        .unwrap_or((number, ""));
    let whole = ungrouped(whole).ok_or(Fault::NotANumber)?;
    let digits = format!("{whole}{fraction}");
    if digits.is_empty() || !digits.bytes().all(|c| c.is_ascii_digit()) {
        return Err(Fault::NotANumber);
    }
    // Zeros that say nothing would count against the 28 digits that a `Decimal` has.
    let whole = whole.trim_start_matches('0');
    let fraction = fraction.trim_end_matches('0');
    Decimal::from_str_exact(&format!("0{whole}.{fraction}")).map_err(|error| match error {
        rust_decimal::Error::Underflow => Fault::TooPrecise,
        _ => Fault::TooLarge,
    })
}

/// Takes out thousands marks, if they stand where thousands marks do: every three digits, or as in
/// India's 1,23,456.
fn ungrouped(whole: &str) -> Option<String> {
    let Some(mark) = whole
        .chars()
        .find(|c| GROUP_MARKS.contains(c) || ['.', ','].contains(c))
    else {
        return Some(whole.into());
    };
    let groups: Vec<_> = whole.split(mark).collect();
    let [first, middle @ .., last] = groups.as_slice() else {
        return None;
    };
    let all_have = |digits| middle.iter().all(|group| group.len() == digits);
    let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
    let goes_on_well = all_have(3) || (mark == ',' && all_have(2));
    (starts_well && goes_on_well && last.len() == 3).then(|| groups.concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn price(code: &str, text: &str, mark: Option<DecimalMark>) -> Result<u64, String> {
        let currency = code.parse().unwrap();
        let exponent = crate::model::currency::exponent(&currency).unwrap();
        Money {
            currency: &currency,
            exponent,
            mark,
        }
        .price(text)
        .map(Price::get)
    }

    #[test]
    fn a_price_is_read_by_its_currencys_exponent() {
        for (code, text, minor) in [
            ("EUR", "99", 9_900),
            ("EUR", "19.99", 1_999),
            ("EUR", "19,9", 1_990),
            ("EUR", ".5", 50),
            ("EUR", "0.290", 29),
            ("EUR", "19.9900", 1_999),
            ("EUR", "1.234,50 €", 123_450),
            ("EUR", "1\u{202f}234,50\u{a0}€", 123_450),
            ("EUR", "eur 1,234.50", 123_450),
            ("EUR", "1.234.567", 123_456_700),
            ("EUR", "99,- €", 9_900),
            ("USD", "US$5", 500),
            ("CHF", "Fr.1'234.50", 123_450),
            ("INR", "₹1,23,456.00", 12_345_600),
            ("CNY", "￥１２．５", 1_250),
            ("CNY", "88元", 8_800),
            ("JPY", "¥1,980", 1_980),
            ("JPY", "1980.00", 1_980),
            ("KWD", "1.25", 1_250),
            ("KWD", "0.125", 125),
        ] {
            assert_eq!(price(code, text, None), Ok(minor), "{text} in {code}");
        }
    }

    #[test]
    fn a_doubtful_price_is_refused_with_its_cause() {
        for (code, text, cause) in [
            ("EUR", "1,234", "ambiguous"),
            ("EUR", "1.000", "ambiguous"),
            ("KWD", "1.250", "ambiguous"),
            ("EUR", "19.9901", "more decimals than the 2 of EUR"),
            ("JPY", "19.5", "more decimals than the 0 of JPY"),
            ("EUR", "$5", "not a sum in EUR"),
            ("EUR", "-5", "negative"),
            ("EUR", "(5.00)", "negative"),
            ("EUR", "1,2,3", "not a number"),
            ("EUR", "12 50", "not a number"),
            ("EUR", "1.23E+03", "scientific notation"),
            ("EUR", "free", "not a sum of money"),
            ("EUR", "1000000000.01", "over the limit of 1000000000.00"),
            ("EUR", "99999999999999999999", "too large"),
        ] {
            let message = price(code, text, None).unwrap_err();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    #[test]
    fn a_stated_decimal_mark_settles_the_doubt_and_is_held_to() {
        assert_eq!(price("EUR", "1,234", Some(DecimalMark::Point)), Ok(123_400));
        assert_eq!(price("KWD", "1,234", Some(DecimalMark::Comma)), Ok(1_234));
        assert!(price("EUR", "12,50", Some(DecimalMark::Point)).is_err());
    }

    #[test]
    fn stock_is_a_whole_number_or_said_to_be_unlimited() {
        let read = |text| stock(text, None).map(|stock| stock.map(Stock::get));
        assert_eq!(
            ["0", "100.0", "1 200", "Unlimited"].map(read),
            [Some(0), Some(100), Some(1_200), None].map(Ok)
        );
        for (text, cause) in [
            ("", "blank"),
            ("1.000", "ambiguous"),
            ("2.5", "whole"),
            ("-1", "not a number"),
        ] {
            assert!(read(text).unwrap_err().contains(cause), "{text}");
        }
    }

    #[test]
    fn zeros_at_either_end_may_be_any_number() {
        let zeros = "0".repeat(10_000);
        assert_eq!(price("EUR", &format!("{zeros}1.5{zeros}"), None), Ok(150));
        let message = price("EUR", &format!("0.{zeros}1"), None).unwrap_err();
        assert!(message.contains("more decimals"), "{message}");
    }
}
