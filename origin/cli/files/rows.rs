//! From a CSV's text to rows of cells: finding the delimiter and the header.

use encoding_rs::Encoding;

use super::{columns, text};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How `.xlsx` and `.xls` files start.
const WORKBOOK_STARTS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];
/// Spaces of no width, marks of direction and byte order, and the Ctrl-Z that ends a DOS file.
const INVISIBLE: [char; 5] = ['\u{200b}', '\u{200e}', '\u{200f}', '\u{feff}', '\u{1a}'];
/// How many rows that are not blank are searched for the header.
pub const HEADER_WITHIN_ROWS: usize = 20;

pub struct Row {
    /// Counted from 1 with blank rows included, as an editor shows it.
    pub number: usize,
    pub cells: Vec<String>,
}

pub struct Table {
    pub delimiter: u8,
    pub header: Row,
    pub rows: Vec<Row>,
}

/// The text of what a spreadsheet saved, with `\n` after each line: the rest of this file counts
/// rows by that. Merchants often hand in the workbook itself, so that has a message of its own.
pub fn text_of(bytes: &[u8], stated: Option<&'static Encoding>) -> Result<String, String> {
    if WORKBOOK_STARTS.iter().any(|start| bytes.starts_with(start)) {
        let fix = "in the spreadsheet, save it as \"CSV UTF-8\"";
        return Err(format!("is a workbook or an archive; {fix}"));
    }
    let text = text::decode(bytes, stated)?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Reads at most `limit` rows below the header, leaving out blank ones.
pub fn parse(text: &str, limit: usize) -> Result<Table, String> {
    let candidates = delimiters(text).filter_map(|delimiter| {
        let rows = split(text, delimiter, HEADER_WITHIN_ROWS);
        let (at, known) = rows
            .iter()
            .map(|row| columns::count_known(&row.cells))
            .enumerate()
            .rev()
            .max_by_key(|&(_, known)| known)?;
        (known >= 2).then_some((known, delimiter, at))
    });
    let (_, delimiter, at) = candidates.max().ok_or_else(|| {
        format!(
            "none of the first {HEADER_WITHIN_ROWS} rows is a header with the columns sku, name, \
             price and stock"
        )
    })?;
    let mut above = split(text, delimiter, at + 1 + limit);
    let rows = above.split_off(at + 1);
    let header = above.remove(at);
    if rows.len() < limit {
        check_closed(text, delimiter, &rows)?;
    }
    let looks_like_an_item = |row: &&Row| {
        let filled = row.cells.iter().filter(|cell| !cell.is_empty());
        filled.clone().count() >= columns::REQUIRED.len()
            && filled
                .into_iter()
                .any(|cell| cell.bytes().all(|c| c.is_ascii_digit()))
    };
    match above.iter().find(looks_like_an_item) {
        Some(row) => Err(format!(
            "row {} looks like an item, but is above the header in row {}",
            row.number, header.number
        )),
        None => Ok(Table {
            delimiter,
            header,
            rows,
        }),
    }
}

/// Those that the text may have. Excel's `sep=;` line names one, and is then skipped like a title.
pub fn delimiters(text: &str) -> impl DoubleEndedIterator<Item = u8> {
    let first_line = text
        .lines()
        .next()
        .unwrap_or_default()
        .trim_matches('"')
        .to_ascii_lowercase();
    let stated = first_line
        .strip_prefix("sep=")
        .and_then(|rest| rest.bytes().next())
        .filter(u8::is_ascii);
    stated.into_iter().chain(DELIMITERS)
}

/// After an open quote the reader takes the rest of the file for one cell, which in a skipped
/// column would lose rows unseen.
pub fn check_closed(text: &str, delimiter: u8, rows: &[Row]) -> Result<(), String> {
    match rows
        .last()
        .filter(|_| scan_quotes(text, delimiter.into()).is_open)
    {
        Some(row) => Err(format!("row {}: a quote is never closed", row.number)),
        None => Ok(()),
    }
}

/// The first `limit` rows that are not blank.
pub fn split(text: &str, delimiter: u8, limit: usize) -> Vec<Row> {
    let text = scan_quotes(text, delimiter.into()).text;
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let bytes = text.as_bytes();
    let mut rows = Vec::new();
    let mut number = 1;
    let mut counted = 0;
    // Valid text, read from memory with rows of any length, gives the reader nothing to fail on.
    for record in reader.into_records().map_while(Result::ok) {
        if rows.len() == limit {
            break;
        }
        // The reader's own line numbers leave out the empty lines just before a record.
        let mut start = record.position().map_or(counted, |at| at.byte() as usize);
        while bytes.get(start) == Some(&b'\n') {
            start += 1;
        }
        let skipped = &bytes[counted..start];
        number += skipped.iter().filter(|&&byte| byte == b'\n').count();
        counted = start;

        let cells: Vec<_> = record.iter().map(tidy).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            rows.push(Row { number, cells });
        }
    }
    rows
}

struct Scanned {
    /// With no spaces at the start of a cell. People type `a, "b, c"`, where a CSV reader would not
    /// see the quote.
    text: String,
    /// Whether the text ends inside quotes.
    is_open: bool,
}

fn scan_quotes(text: &str, delimiter: char) -> Scanned {
    let mut tidied = String::with_capacity(text.len());
    let mut is_at_start = true;
    let mut is_quoted_cell = false;
    let mut is_in_quotes = false;
    for c in text.chars() {
        if is_at_start && c == ' ' && delimiter != ' ' {
            continue;
        }
        if is_at_start {
            is_quoted_cell = c == '"';
        }
        if is_quoted_cell && c == '"' {
            is_in_quotes = !is_in_quotes;
        }
        is_at_start = !is_in_quotes && (c == delimiter || c == '\n');
        tidied.push(c);
    }
    Scanned {
        text: tidied,
        is_open: is_in_quotes,
    }
}

/// Takes off what cannot be seen, and the `="007"` with which exports keep Excel from dropping
/// zeros.
fn tidy(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || INVISIBLE.contains(&c));
    let wrapped = cell
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|inner| !inner.contains('"'));
    wrapped.unwrap_or(cell).into()
}
