//! From a CSV's text to rows of cells.

use super::rows::{HEADER_WITHIN_ROWS, MAX_CELLS, Row, tidy, too_many};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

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

/// The rows among which the header must be.
pub fn first_rows(text: &str, delimiter: u8) -> Vec<Row> {
    let scanned = scan_quotes(text, delimiter.into());
    split(&scanned.text, delimiter, HEADER_WITHIN_ROWS).unwrap_or_default()
}

/// All rows that are not blank, unless there are more than `limit`.
pub fn all_rows(text: &str, delimiter: u8, limit: usize) -> Result<Vec<Row>, String> {
    let scanned = scan_quotes(text, delimiter.into());
    let rows = split(&scanned.text, delimiter, limit + 1)?;
    if rows.len() > limit {
        return Err(too_many("rows", limit));
    }
    // After an open quote the reader takes the rest of the file for one cell, which in a skipped
    // column would lose rows unseen.
    match rows.last().filter(|_| scanned.is_open) {
        Some(row) => Err(format!("row {}: a quote is never closed", row.number)),
        None => Ok(rows),
    }
}

/// The first `limit` rows that are not blank.
fn split(text: &str, delimiter: u8, limit: usize) -> Result<Vec<Row>, String> {
    let bytes = text.as_bytes();
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes);
    let mut rows = Vec::new();
    let mut number = 1;
    let mut counted = 0;
    let mut cell_count = 0;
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

        if record.iter().all(|cell| tidy(cell).is_empty()) {
            continue;
        }
        cell_count += record.len();
        if cell_count > MAX_CELLS {
            return Err(too_many("cells", MAX_CELLS));
        }
        rows.push(Row {
            number,
            cells: record.iter().map(tidy).collect(),
            kinds: Vec::new(),
        });
    }
    Ok(rows)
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
