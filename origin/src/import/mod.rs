//! Reading what merchants have: a shop's product export, a sheet of items, a list of buyers, a
//! warehouse's tracking numbers.
//!
//! Bytes go in, and values or a message come out. Nothing here touches a file or a store, so the
//! command line and the admin API read a file alike. A message is worded to follow the file's name.

pub mod buyers;
pub mod items;
pub mod numbers;
pub mod text;
pub mod tracking;

mod archive;
mod delimited;
mod rows;
#[cfg(test)]
mod sample_workbooks;
mod workbook;

use encoding_rs::Encoding;

/// Room for the largest sale that the API takes, even in UTF-16.
pub const MAX_FILE_BYTES: usize = 8 * 1024 * 1024;

/// A file of rows, and what its owner has said about it.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub bytes: &'a [u8],
    /// Of a CSV that is neither UTF-8 nor UTF-16.
    pub encoding: Option<&'static Encoding>,
    /// The name of the sheet to read, in a workbook.
    pub sheet: Option<&'a str>,
}

enum Contents {
    /// With `\n` after each line.
    Text(String),
    /// Never none, and each has a row.
    Sheets(Vec<workbook::Sheet>),
}

impl<'a> File<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            encoding: None,
            sheet: None,
        }
    }

    /// Goes by the first bytes: a file's name often lies, and standard input has none.
    fn open(self) -> Result<Contents, String> {
        check_size(self.bytes)?;
        if self.bytes.starts_with(b"PK\x03\x04") {
            return workbook::read(self.bytes, self.sheet).map(Contents::Sheets);
        }
        if self.bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            let fix = "save it as .xlsx with no password, or as \"CSV UTF-8\"";
            return Err(format!(
                "is a workbook in the old .xls format, or has a password; {fix}"
            ));
        }
        if self.sheet.is_some() {
            return Err("is not an .xlsx workbook, so --sheet names nothing in it".into());
        }
        let text = text::decode(self.bytes, self.encoding)?;
        Ok(Contents::Text(
            text.replace("\r\n", "\n").replace('\r', "\n"),
        ))
    }
}

pub fn check_size(bytes: &[u8]) -> Result<(), String> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
    }
    Ok(())
}

/// The first few of `all`, and how many more there are.
fn some_of(all: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 10;
    let count = all.len();
    let shown = all.take(SHOWN).collect::<Vec<_>>().join(", ");
    if count > SHOWN {
        format!("{shown} and {} more", count - SHOWN)
    } else {
        shown
    }
}

/// Such as `row 2`, or `rows 2-5, 9`.
pub fn row_list(rows: &[usize]) -> String {
    let mut rows = rows.to_vec();
    rows.sort_unstable();
    rows.dedup();
    let runs: Vec<_> = rows.chunk_by(|row, next| row + 1 == *next).collect();
    let runs = runs.iter().map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let noun = if rows.len() == 1 { "row" } else { "rows" };
    format!("{noun} {}", some_of(runs))
}
