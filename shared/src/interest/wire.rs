//! The two texts of [`crate::forward::INTEREST_HEADER`].
//!
//! Each is a list of `subject=marks` with commas between, both in base64url. News has its key and a
//! colon before that.

use std::{fmt, str::FromStr};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};

use super::{Mark, MarkKey, Subject, from_bytes, to_bytes};
use crate::input::Invalid;

/// About 1,100 marks. nginx and Apache take 8 KiB in one header of a request.
pub const NEWS_BYTES: usize = 6_000;
/// nginx takes 4 KiB in all the headers of an answer.
pub const RECEIPT_BYTES: usize = 2_000;
/// Sixteen hex digits and the colon.
const KEY_BYTES: usize = 17;

/// Marks that an isolate has met, and that the ledger may not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct News {
    pub key: MarkKey,
    pub parts: Vec<(Subject, Vec<Mark>)>,
}

/// The origin's word that the ledger has some news, with the ceilings of those of its subjects whose
/// sketches are full.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Receipt(pub Vec<(Subject, Mark)>);

impl News {
    /// As many of the marks, in the order given, as fit in [`NEWS_BYTES`].
    pub fn first_of<'a>(
        key: MarkKey,
        waiting: impl IntoIterator<Item = (&'a Subject, impl IntoIterator<Item = &'a Mark>)>,
    ) -> Self {
        let mut room = NEWS_BYTES - KEY_BYTES;
        let mut parts = Vec::new();
        for (subject, marks) in waiting {
            let fitting = room.saturating_sub(part_bytes(subject, 0)) * 3 / 16;
            let marks: Vec<Mark> = marks.into_iter().take(fitting).copied().collect();
            if !marks.is_empty() {
                room -= part_bytes(subject, marks.len());
                parts.push((subject.clone(), marks));
            }
        }
        Self { key, parts }
    }
}

impl fmt::Display for News {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts.iter();
        let parts: Vec<_> = parts.map(|(it, marks)| write_part(it, marks)).collect();
        write!(f, "{:016x}:{}", self.key.0, parts.join(","))
    }
}

impl FromStr for News {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.len() > NEWS_BYTES {
            return Err(Invalid(format!("must be at most {NEWS_BYTES} bytes")));
        }
        let read = || {
            let (key, parts) = text.split_once(':')?;
            Some(Self {
                key: MarkKey(u64::from_str_radix(key, 16).ok()?),
                parts: parts.split(',').map(read_part).collect::<Option<_>>()?,
            })
        };
        read().ok_or_else(|| Invalid("must be a key, a colon, and marks by subject".into()))
    }
}

impl Receipt {
    /// A part that cannot be read is left out: a ceiling only saves work.
    pub fn read(text: &str) -> Self {
        let parts = text.split(',').filter_map(read_part);
        let ceilings = parts.filter_map(|(subject, marks)| Some((subject, *marks.first()?)));
        Self(ceilings.collect())
    }
}

/// As many ceilings as fit in [`RECEIPT_BYTES`]. It is never empty, since a proxy may drop a header
/// that is.
impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::from("stored");
        for (subject, ceiling) in &self.0 {
            if text.len() + part_bytes(subject, 1) <= RECEIPT_BYTES {
                text.push(',');
                text.push_str(&write_part(subject, &[*ceiling]));
            }
        }
        f.write_str(&text)
    }
}

/// With its comma.
fn part_bytes(subject: &Subject, marks: usize) -> usize {
    let encoded = |bytes: usize| (4 * bytes).div_ceil(3);
    encoded(subject.name().len()) + encoded(4 * marks) + 2
}

fn write_part(subject: &Subject, marks: &[Mark]) -> String {
    let name = BASE64.encode(subject.name());
    format!("{name}={}", BASE64.encode(to_bytes(marks)))
}

fn read_part(part: &str) -> Option<(Subject, Vec<Mark>)> {
    let (name, marks) = part.split_once('=')?;
    let name = String::from_utf8(BASE64.decode(name).ok()?).ok()?;
    let marks = from_bytes(&BASE64.decode(marks).ok()?)?;
    Some((Subject::named(&name)?, marks))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits;

    /// The sale, and the most items allowed, with skus of this many bytes.
    fn subjects(sku_bytes: usize) -> Vec<Subject> {
        let item = |number| Subject::named(&format!("é,={number:0>0$}", sku_bytes - 4));
        let items = (0..limits::ITEMS).map(|number| item(number).unwrap());
        [Subject::Sale].into_iter().chain(items).collect()
    }

    #[test]
    fn news_fills_its_header_and_no_more_and_is_read_back() {
        for sku_bytes in [8, 9, 10, limits::SKU_BYTES] {
            for marks_each in [1, 2, 3, 100, 5_000] {
                let marks: Vec<Mark> = (0..marks_each).map(|n| Mark::MAX - n).collect();
                let subjects = subjects(sku_bytes);
                let waiting = subjects.iter().map(|subject| (subject, &marks));
                let news = News::first_of(MarkKey(7), waiting);
                let text = news.to_string();
                assert!((NEWS_BYTES - 200..=NEWS_BYTES).contains(&text.len()));
                assert_eq!(text.parse(), Ok(news));
            }
        }
    }

    #[test]
    fn nonsense_is_no_news() {
        let too_long = format!("7:={}", "A".repeat(NEWS_BYTES));
        for bad in ["", "7", "7:", "x:=AAAAAA", "7:=AAAA", "7:!=", &too_long] {
            assert!(bad.parse::<News>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_receipt_keeps_the_first_ceilings_that_fit() {
        let all: Vec<_> = subjects(20).into_iter().zip(1..).collect();
        let text = Receipt(all.clone()).to_string();
        assert!(text.len() <= RECEIPT_BYTES);
        assert_eq!(Receipt::read(&text).0, all[..57]);
        assert_eq!(Receipt::read("stored"), Receipt::default());
    }
}
