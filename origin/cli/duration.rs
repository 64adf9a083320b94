//! Lengths of time, as they are typed in an option.

use std::{ops::RangeInclusive, time::Duration};

use fundu::DurationParser;
use fundu::TimeUnit::{Day, Hour, Minute, Second};

const ALLOWED: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_hours(365 * 24);

/// A whole number with `s`, `m`, `h` or `d`. A bare number is seconds.
pub fn parse(text: &str) -> Result<Duration, String> {
    let parser = DurationParser::builder()
        .time_units(&[Second, Minute, Hour, Day])
        .disable_fraction()
        .disable_exponent()
        .disable_infinity()
        .build();
    match parser.parse(text).map(Duration::try_from) {
        Ok(Ok(duration)) if ALLOWED.contains(&duration) => Ok(duration),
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
            ["+90", "+15m", "007s", "365d"].map(seconds),
            [90, 900, 7, 31_536_000].map(Some)
        );
        assert_eq!(["5M", "1e3", "inf", "1h30m", "h"].map(seconds), [None; 5]);
        assert_eq!(
            ["0", "", "1.5h", "-1", "5ms", "366d", "999999999999999999d"].map(seconds),
            [None; 7]
        );
    }
}
