//! Lengths of time, as they are typed in an option.

use std::time::Duration;

const LONGEST_SECONDS: u64 = 365 * 86_400;

/// A whole number with `s`, `m`, `h` or `d`. A bare number is seconds.
pub fn parse(text: &str) -> Result<Duration, String> {
    let units = [('s', 1), ('m', 60), ('h', 3_600), ('d', 86_400)];
    let with_unit = units
        .into_iter()
        .find_map(|(suffix, seconds)| Some((text.strip_suffix(suffix)?, seconds)));
    let (count, unit) = with_unit.unwrap_or((text, 1));
    match count
        .parse::<u64>()
        .ok()
        .and_then(|count| count.checked_mul(unit))
    {
        Some(seconds @ 1..=LONGEST_SECONDS) => Ok(Duration::from_secs(seconds)),
        _ => Err("must be from 1s to 365d, such as 90s, 15m or 2h".into()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_duration_has_a_unit_and_bounds() {
        let seconds = |text| super::parse(text).ok().map(|duration| duration.as_secs());
        assert_eq!(
            ["90", "90s", "15m", "2h", "1d"].map(seconds),
            [90, 90, 900, 7_200, 86_400].map(Some)
        );
        assert_eq!(
            ["0", "", "1.5h", "-1", "5ms", "366d", "999999999999999999d"].map(seconds),
            [None; 7]
        );
    }
}
