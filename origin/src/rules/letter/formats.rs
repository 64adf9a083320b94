//! Money, times and other people's text, as a letter has them.

use doorbuster_shared::sale::Terms;
use doorbuster_shared::timestamp::Timestamp;
use jiff::tz::TimeZone;

use super::words::Words;

/// A nearer time is also given in minutes, which need no zone.
const NEAR_MINUTES: i64 = 120;

/// With a space for each run of line breaks and other controls, so that it stays in its place in a
/// header or a text.
pub fn one_line(text: &str) -> String {
    let pieces = text.split(|it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}'));
    let pieces: Vec<_> = pieces.map(str::trim).filter(|it| !it.is_empty()).collect();
    pieces.join(" ")
}

/// Puts each value in place of its `{name}`. Braces in a value stay as they are.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for (name, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
        text.extend(values.iter().filter(|it| it.0 == name).map(|it| it.1));
        text.push_str(rest);
    }
    text
}

/// With the currency's code, since many share a sign.
pub fn money(minor_units: u64, terms: &Terms, words: &Words) -> String {
    let places = usize::from(terms.currency_exponent);
    let digits = format!("{minor_units:0width$}", width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    let mut text = String::new();
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index).is_multiple_of(3) {
            text.push(words.thousands);
        }
        text.push(digit);
    }
    if places > 0 {
        text.push(words.decimal);
    }
    format!("{text}{fraction} {}", terms.currency)
}

/// To the nearest, and never none.
pub fn minutes(ms: i64) -> i64 {
    ((ms + 30_000) / 60_000).max(1)
}

/// As one line, or two.
pub fn time(at: Timestamp, now: Timestamp, zone: &TimeZone, words: &Words) -> Vec<String> {
    let Ok(instant) = jiff::Timestamp::from_millisecond(at.ms()) else {
        return vec![at.to_string()];
    };
    let clock = instant.to_zoned_datetime(zone.clone()).strftime(words.time);
    let time = format!("{clock} ({})", zone.iana_name().unwrap_or("UTC"));
    let minutes = minutes(at.ms_since(now));
    if at <= now || minutes > NEAR_MINUTES {
        return vec![time];
    }
    let soon = fill(words.time_soon, &[("minutes", &minutes.to_string())]);
    vec![time, soon]
}
