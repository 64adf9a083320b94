//! Finding the header of a file of items, and telling from it which program wrote the file.

use super::{FileFormat, columns, shopify, woocommerce};
use crate::import::numbers::quoted;
use crate::import::rows::{Column, HEADER_WITHIN_ROWS, MAX_COLUMNS, Row, same, too_many};
use crate::import::{Contents, delimited, workbook};

/// Far more than a sale takes, since products can be picked from a whole shop's export.
const MAX_ROWS: usize = 100_000;

pub struct Table {
    pub format: FileFormat,
    pub header: Row,
    /// Those below the header that are not blank.
    pub rows: Vec<Row>,
    /// Of a CSV.
    pub delimiter: Option<u8>,
    pub note: Option<String>,
}

/// The better of two is the greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Header {
    format: FileFormat,
    known_columns: usize,
    at: std::cmp::Reverse<usize>,
}

pub fn find(contents: Contents) -> Result<Table, String> {
    let ends_in_mid_line = matches!(&contents, Contents::Text(text) if !text.ends_with('\n'));
    let (mut above, delimiter, note) = match contents {
        Contents::Text(text) => {
            let candidates = delimited::delimiters(&text).filter_map(|delimiter| {
                let header = find_header(&delimited::first_rows(&text, delimiter))?;
                Some((header, delimiter))
            });
            let (_, delimiter) = candidates.max().ok_or_else(no_header)?;
            let rows = delimited::all_rows(&text, delimiter, MAX_ROWS)?;
            (rows, Some(delimiter), None)
        }
        Contents::Sheets(sheets) => {
            let (rows, note) = workbook::choose(sheets, |rows| find_header(rows).is_some())?;
            (rows, None, note)
        }
    };
    if above.len() > MAX_ROWS {
        return Err(too_many("rows", MAX_ROWS));
    }
    let Header { format, at, .. } = find_header(&above).ok_or_else(no_header)?;
    let rows = above.split_off(at.0 + 1);
    let header = above.remove(at.0);
    let width = header.cells.iter().rposition(|cell| !cell.is_empty());
    if width >= Some(MAX_COLUMNS) {
        let cause = too_many("columns", MAX_COLUMNS);
        return Err(format!("row {}: {cause}", header.number));
    }
    if let Some(row) = above.iter().find(|row| looks_like_an_item(row)) {
        return Err(format!(
            "row {} looks like an item, but is above the header in row {}",
            row.number, header.number
        ));
    }
    // An export's rows all have the header's width, so a download that broke off shows in its last.
    let is_short = |row: &Row| row.cells.len() < header.cells.len();
    if let [others @ .., last] = &rows[..]
        && format != FileFormat::Plain
        && ends_in_mid_line
        && is_short(last)
        && !others.is_empty()
        && !others.iter().any(is_short)
    {
        return Err(format!(
            "breaks off in row {}; export it again",
            last.number
        ));
    }
    Ok(Table {
        format,
        header,
        rows,
        delimiter,
        note,
    })
}

fn find_header(rows: &[Row]) -> Option<Header> {
    let candidates = rows.iter().take(HEADER_WITHIN_ROWS).enumerate();
    let headers = candidates.filter_map(|(at, row)| {
        let headings = &row.cells[..row.cells.len().min(MAX_COLUMNS)];
        let known_columns = columns::count_known(headings);
        let format = if columns::is_complete(headings) {
            FileFormat::Plain
        } else if shopify::is_header(row) {
            FileFormat::Shopify
        } else if woocommerce::is_header(row) {
            FileFormat::WooCommerce
        } else if known_columns >= 2 {
            FileFormat::Plain
        } else {
            return None;
        };
        Some(Header {
            format,
            known_columns,
            at: std::cmp::Reverse(at),
        })
    });
    headers.max()
}

fn no_header() -> String {
    format!(
        "none of the first {HEADER_WITHIN_ROWS} rows is a header with the columns sku, name, price \
         and stock, or the header of a product export from Shopify or, in English, from WooCommerce"
    )
}

fn looks_like_an_item(row: &Row) -> bool {
    let is_number = |cell: &str| cell.bytes().all(|c| c.is_ascii_digit());
    row.filled().count() >= columns::REQUIRED.len() && row.filled().any(is_number)
}

impl Table {
    /// Of an export: the column with the first of `headings` that there is, unless it is `ignored`.
    pub fn column<'a>(&'a self, headings: &[&'a str], ignored: &[String]) -> Column<'a> {
        let mut column = self.header.column(headings);
        if ignored.iter().any(|it| same(it, column.heading)) {
            column.at = None;
        }
        column
    }

    /// Refuses a header that has no rows below it, or lacks one of the `required` columns.
    pub fn check_has(&self, required: &[Column<'_>]) -> Result<(), String> {
        let number = self.header.number;
        if let Some(missing) = required.iter().find(|column| column.at.is_none()) {
            let heading = quoted(missing.heading);
            return Err(format!("row {number}: there is no column {heading}"));
        }
        if self.rows.is_empty() {
            return Err(format!(
                "there are no items below the header in row {number}"
            ));
        }
        Ok(())
    }

    /// Refuses a value that has no heading. A delimiter inside an unquoted cell, as in `12,50`,
    /// moves every later value one column to the right.
    pub fn check_shape(&self, row: &Row, ends_in_optional_column: bool) -> Result<(), String> {
        let headings = &self.header.cells;
        let hint = self.delimiter.map_or(String::new(), |delimiter| {
            let delimiter = char::from(delimiter);
            format!("; a cell that holds {delimiter:?} needs double quotes around it")
        });
        for (at, cell) in row.cells.iter().enumerate() {
            if !cell.is_empty() && headings.get(at).is_none_or(String::is_empty) {
                return Err(format!(
                    "{} is in column {}, which has no heading{hint}",
                    quoted(cell),
                    at + 1
                ));
            }
        }
        // What was pushed off the end may be an optional column's blank, so a spare blank cell is
        // no proof of a good row. In an export, the last columns are mostly blank.
        if row.cells.len() > headings.len() && ends_in_optional_column {
            let last = headings.iter().rposition(|cell| !cell.is_empty());
            let has_last = !row.cells[last.unwrap_or_default()].is_empty();
            let is_like_the_others = || {
                let mut widths = [self.rows.first(), self.rows.last()].into_iter().flatten();
                widths.all(|other| other.cells.len() == row.cells.len())
            };
            if has_last || (self.format != FileFormat::Plain && !is_like_the_others()) {
                return Err(format!(
                    "it has {} cells and the header has {}{hint}",
                    row.cells.len(),
                    headings.len()
                ));
            }
        }
        Ok(())
    }
}
