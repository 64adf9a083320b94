//! A tracking number in a cell, and what spreadsheets do to one that is all digits.

use doorbuster_shared::order::TrackingNumber;

use crate::import::numbers::{EXACT_DIGITS, quoted, unrounded, without_zero_decimals};
use crate::import::rows::Cell;

/// By chance, one file in a million has this many zeros just where a spreadsheet would put them.
const TELLING_ZEROS: usize = 6;

#[derive(Clone)]
pub struct Number {
    pub value: TrackingNumber,
    /// A spreadsheet has held it as a number, so it has lost any zeros at its start.
    pub may_lack_zeros: bool,
}

pub fn read(cell: Cell<'_>) -> Result<Option<Number>, String> {
    if cell.is_rounded() {
        return Err(format!("{}: {}", cell.heading, spoilt(cell.text)));
    }
    cell.optional(|text| {
        let text = super::as_meant(text);
        let whole = without_zero_decimals(&text);
        let is_too_long = whole.is_some_and(|digits| digits.len() > EXACT_DIGITS);
        if unrounded(&text).is_err() || is_too_long || has_thousands_marks(whole.unwrap_or(&text)) {
            return Err(spoilt(&text));
        }
        // What people and formulas put where there is nothing: n/a, -, pending, 0.
        if !text.contains(|c: char| c.is_numeric() && c != '0') {
            return Err(format!(
                "{} is not a tracking number; leave the cell blank until there is one",
                quoted(&text)
            ));
        }
        let was_a_number = cell.is_number() || whole.is_some();
        let value = whole.unwrap_or(&text).parse();
        Ok(Number {
            value: value.map_err(|cause| format!("{cause}"))?,
            may_lack_zeros: was_a_number && !text.starts_with('0'),
        })
    })
}

pub fn spoilt(text: &str) -> String {
    format!(
        "{} is what a spreadsheet has made of a long number, and digits may be lost. Format the \
         column as text, and then enter the numbers again from the carrier's own list",
        quoted(text)
    )
}

/// Spaces are no such mark here: carriers print their numbers in groups.
fn has_thousands_marks(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|c| c.is_ascii_digit());
    [',', '.', '\'', '’'].into_iter().any(|mark| {
        text.split_once(mark).is_some_and(|(first, rest)| {
            let mut groups = rest.split(mark);
            (1..=3).contains(&first.len())
                && is_digits(first)
                && groups.all(|group| group.len() == 3 && is_digits(group))
        })
    })
}

/// The digits past those that a spreadsheet keeps, of a number that one could have written.
pub fn surplus_digits(number: &TrackingNumber) -> Option<&str> {
    let text = number.as_str();
    let is_number = !text.starts_with('0') && text.bytes().all(|c| c.is_ascii_digit());
    let surplus = text.get(EXACT_DIGITS..).filter(|_| is_number);
    surplus.filter(|digits| !digits.is_empty())
}

/// A spreadsheet that is told to show every digit writes zeros for those that it has lost. Any one
/// such number could be real, so this goes by all of a file's different numbers.
pub fn are_rounded<'a>(numbers: impl Iterator<Item = &'a TrackingNumber>) -> bool {
    let surplus: String = numbers.filter_map(surplus_digits).collect();
    surplus.len() >= TELLING_ZEROS && surplus.bytes().all(|digit| digit == b'0')
}
