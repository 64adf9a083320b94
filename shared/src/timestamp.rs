//! Moments in time.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use time::{OffsetDateTime, format_description::well_known::Rfc3339};

use crate::{checked::inline_schema, input::Invalid};

/// Milliseconds since 1970, up to the end of the year 9999. RFC 3339 on the wire: any offset in,
/// UTC out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Timestamp(i64);

const LAST_MS: i64 = 253_402_300_799_999;

impl Timestamp {
    pub fn from_ms(ms: i64) -> Self {
        Self(ms.clamp(0, LAST_MS))
    }

    pub const fn ms(self) -> i64 {
        self.0
    }

    pub const fn seconds(self) -> i64 {
        self.0 / 1_000
    }

    pub fn plus_ms(self, ms: i64) -> Self {
        Self::from_ms(self.0.saturating_add(ms))
    }

    pub fn plus_seconds(self, seconds: u32) -> Self {
        self.plus_ms(i64::from(seconds) * 1_000)
    }

    /// Negative if `earlier` is in fact later.
    pub const fn ms_since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }
}

impl FromStr for Timestamp {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let moment = OffsetDateTime::parse(text, &Rfc3339).map_err(|_| {
            Invalid(
                "must be an RFC 3339 time with an offset, such as 2027-03-01T10:00:00+01:00".into(),
            )
        })?;
        match moment.unix_timestamp() * 1_000 + i64::from(moment.millisecond()) {
            ms @ 0..=LAST_MS => Ok(Self(ms)),
            _ => Err(Invalid("must lie in the years 1970 to 9999".into())),
        }
    }
}

impl TryFrom<String> for Timestamp {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let moment = OffsetDateTime::UNIX_EPOCH + time::Duration::milliseconds(self.0);
        let (year, month, day) = moment.to_calendar_date();
        let (hour, minute, second, ms) = moment.to_hms_milli();
        write!(
            f,
            "{year}-{:02}-{day:02}T{hour:02}:{minute:02}:{second:02}",
            u8::from(month)
        )?;
        // Three digits or none: some parsers take no other fraction.
        if ms == 0 {
            f.write_str("Z")
        } else {
            write!(f, ".{ms:03}Z")
        }
    }
}

impl Serialize for Timestamp {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

inline_schema!(Timestamp, { "type": "string", "format": "date-time" });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_offset_comes_in_and_utc_goes_out() {
        let round_trip = |text: &str| text.parse::<Timestamp>().unwrap().to_string();
        assert_eq!(
            round_trip("2027-03-01T10:00:00+01:00"),
            "2027-03-01T09:00:00Z"
        );
        assert_eq!(
            round_trip("2027-03-01T10:00:00.120456-05:30"),
            "2027-03-01T15:30:00.120Z"
        );
    }

    #[test]
    fn a_time_with_no_offset_or_out_of_range_is_refused() {
        for bad in [
            "2027-03-01T10:00:00",
            "2027-03-01",
            "1969-12-31T23:59:59Z",
            "9999-12-31T23:59:59-01:00",
        ] {
            assert!(bad.parse::<Timestamp>().is_err(), "{bad}");
        }
    }
}
