//! Buyers' ids from a file: one on each line, a column of a CSV or a workbook, or JSON.
//!
//! An id can be any text, so a heading or a sentence that is taken for one would block nobody, and
//! nothing would fail. What is doubtful is therefore refused. An apostrophe before an id says that
//! it is meant as it stands.

#[cfg(test)]
mod tests;

use std::collections::HashSet;

use doorbuster_shared::{ids::BuyerId, input::Invalid, limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::numbers::{self, EXACT_DIGITS, quoted, without_zero_decimals};
use super::rows::{Column, HEADER_WITHIN_ROWS, Row, same};
use super::{Contents, File, delimited, row_list, workbook};
use crate::spreadsheet::{printed_id, text_cell, unguarded};

const HEADINGS: [&str; 7] = [
    "buyer",
    "buyers",
    "buyer id",
    "customer id",
    "user id",
    "买家",
    "用户ID",
];
/// These head the ids only where there is no other column. In a wider table, `id` could as well be
/// an order's.
const LONE_HEADINGS: [&str; 22] = [
    "id",
    "ids",
    "uid",
    "sub",
    "buyer ids",
    "customer",
    "customers",
    "customer ids",
    "user ids",
    "users",
    "username",
    "account",
    "account id",
    "member id",
    "email",
    "emails",
    "email address",
    "customer email",
    "phone",
    "phone number",
    "邮箱",
    "手机号",
];
/// Rows, not ids: an export of orders names a buyer many times.
const MAX_ROWS: usize = 1_000_000;
/// What people put between ids, beside spaces and a CSV's delimiters.
const SEPARATORS: [char; 3] = ['，', '、', '；'];

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ImportedBuyers {
    /// In the file's order, each once.
    pub buyers: Vec<BuyerId>,
    /// What the operator should know about how the file was read.
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Json {
    List(Vec<String>),
    Page { buyers: Vec<String> },
}

#[derive(Default)]
struct List {
    found: ImportedBuyers,
    rows_with_decimals: Vec<usize>,
}

/// `heading` names the column, in place of the usual headings.
pub fn read(file: File<'_>, heading: Option<&str>) -> Result<ImportedBuyers, String> {
    let mut list = List::default();
    match file.open()? {
        Contents::Text(text) => list.add_text(&without_fences(&text), heading)?,
        Contents::Sheets(sheets) => {
            let (rows, note) =
                workbook::choose(sheets, |rows| find_header(rows, heading).is_some())?;
            list.found.notes.extend(note);
            list.add_rows(&rows, heading, |_| false)?;
        }
    }

    let List {
        mut found,
        rows_with_decimals,
    } = list;
    if !rows_with_decimals.is_empty() {
        let rows = row_list(&rows_with_decimals);
        found.notes.push(format!(
            "The .0 that a spreadsheet adds to a number is dropped: {rows}."
        ));
    }
    let mut seen = HashSet::new();
    found.buyers.retain(|buyer| seen.insert(buyer.clone()));
    check_count(found.buyers.len())?;
    Ok(found)
}

pub fn check_count(count: usize) -> Result<(), String> {
    let limit = limits::BLOCKED;
    match count as u64 {
        0 => Err("holds no id".into()),
        count if count > limit => Err(format!(
            "these are {count} buyers, and a sale blocks {limit} at most"
        )),
        _ => Ok(()),
    }
}

/// Blanks the lines that fence a list in Markdown, as chat programs give it.
fn without_fences(text: &str) -> String {
    let is_fence = |line: &str| {
        ["```", "~~~"]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    };
    let lines = text
        .lines()
        .map(|line| if is_fence(line) { "" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

fn from_json(text: &str) -> Result<Vec<BuyerId>, String> {
    let (Json::List(ids) | Json::Page { buyers: ids }) = serde_json::from_str(text).map_err(
        |_| r#"is not JSON of the form ["id", …] or {"buyers": ["id", …]}, with each id in quotes"#,
    )?;
    let read = |(id, number): (&String, usize)| {
        id.parse()
            .map_err(|Invalid(cause)| format!("id {number} {cause}"))
    };
    ids.iter().zip(1..).map(read).collect()
}

fn is_heading(cell: &str, heading: Option<&str>) -> bool {
    match heading {
        _ if cell.starts_with('\'') => false,
        Some(heading) => same(cell, heading),
        None => HEADINGS.iter().any(|known| same(cell, known)),
    }
}

fn find_header(rows: &[Row], heading: Option<&str>) -> Option<usize> {
    let mut candidates = rows.iter().take(HEADER_WITHIN_ROWS);
    candidates.position(|row| row.filled().any(|cell| is_heading(cell, heading)))
}

fn is_comment(row: &Row) -> bool {
    row.cells[0].starts_with("# ")
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit())
}

fn words(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
    words.filter(|word| !word.is_empty()).collect()
}

/// Whether all are numbers, or all are e-mail addresses.
fn are_of_one_kind<'a>(mut ids: impl Iterator<Item = &'a str> + Clone) -> bool {
    ids.clone().all(is_number) || ids.all(|id| id.contains('@'))
}

impl List {
    fn add_text(&mut self, text: &str, heading: Option<&str>) -> Result<(), String> {
        if text.trim_start().starts_with(['[', '{']) {
            self.found.buyers = from_json(text)?;
            return Ok(());
        }
        let headers = delimited::delimiters(text).filter_map(|delimiter| {
            let rows = delimited::first_rows(text, delimiter);
            Some((rows[find_header(&rows, heading)?].cells.len(), delimiter))
        });
        // Of those that fit equally, the first: an id such as `auth0|42` is not two cells.
        let widest = headers.rev().max_by_key(|&(cells, _)| cells);
        let delimiter = widest.map(|(_, delimiter)| delimiter).or_else(|| {
            [b'\t', b';']
                .into_iter()
                .find(|byte| text.as_bytes().contains(byte))
        });
        let rows = delimited::all_rows(text, delimiter.unwrap_or(b','), MAX_ROWS)?;
        let lines = text.lines().zip(1..);
        let quoted = lines.filter(|(line, _)| line.trim_start().starts_with('"'));
        let quoted: HashSet<usize> = quoted.map(|(_, number)| number).collect();
        self.add_rows(&rows, heading, |row| quoted.contains(&row.number))
    }

    fn add_rows(
        &mut self,
        rows: &[Row],
        heading: Option<&str>,
        is_quoted: impl Fn(&Row) -> bool,
    ) -> Result<(), String> {
        match (find_header(rows, heading), heading) {
            (Some(at), _) => self.add_column(rows, at, heading),
            (None, Some(heading)) => Err(format!("no column is headed {}", quoted(heading))),
            (None, None) => self.add_lines(rows, is_quoted),
        }
    }

    fn add_lines(&mut self, rows: &[Row], is_quoted: impl Fn(&Row) -> bool) -> Result<(), String> {
        let mut lines = Vec::new();
        for row in rows.iter().filter(|row| !is_comment(row) && !row.is_rule()) {
            if row.filled().count() > 1 {
                return Err(format!(
                    "row {} has several cells. Put one id on each line, in double quotes if it \
                     holds a comma, a semicolon or a tab, or name the ids' heading with --column",
                    row.number,
                ));
            }
            let at = row.cells.iter().position(|cell| !cell.is_empty());
            lines.extend(at.map(|at| (row, at, row.cells[at].as_str())));
        }

        let mut lines = lines.as_slice();
        if let [(row, _, first), rest @ ..] = lines
            && !first.starts_with('\'')
        {
            let is_word = !first.contains(|c: char| c.is_ascii_digit() || c == '@');
            if LONE_HEADINGS.iter().any(|known| same(first, known)) {
                let heading = quoted(first);
                self.found
                    .notes
                    .push(format!("The ids are those under the heading {heading}."));
                lines = rest;
            } else if is_word && !rest.is_empty() && are_of_one_kind(rest.iter().map(|line| line.2))
            {
                return Err(format!(
                    "row {}: {} looks like a heading. If it is one, name it with --column. If it \
                     is an id, put an apostrophe before it",
                    row.number,
                    quoted(first)
                ));
            }
        }
        for &(row, at, text) in lines {
            if words(text).len() > 1 && !text.starts_with('\'') && !is_quoted(row) {
                return Err(several_ids(row, text));
            }
            self.add(row, at)?;
        }
        Ok(())
    }

    fn add_column(&mut self, rows: &[Row], at: usize, heading: Option<&str>) -> Result<(), String> {
        let header = &rows[at];
        let headings = header.cells.iter().enumerate();
        let found: Vec<_> = headings
            .filter(|(_, cell)| is_heading(cell, heading))
            .collect();
        let [(column, heading)] = found[..] else {
            return Err(format!(
                "row {}: several columns could hold the ids; name one with --column",
                header.number
            ));
        };
        // In a single column, nothing else tells a title from an id that comes before one which
        // reads like a heading.
        let is_single = header.filled().count() == 1;
        let is_like_an_id = |row: &&Row| {
            row.filled().count() == 1 && !row.filled().any(|cell| cell.contains([' ', '=']))
        };
        if let Some(row) = rows[..at].iter().find(is_like_an_id).filter(|_| is_single) {
            return Err(format!(
                "row {} looks like an id, but is above the heading in row {}",
                row.number, header.number
            ));
        }

        for row in &rows[at + 1..] {
            if row.is_rule() || (header.cells.len() == 1 && is_comment(row)) {
                continue;
            }
            let mut beyond = row.cells.iter().skip(header.cells.len());
            if beyond.any(|cell| !cell.is_empty()) {
                return Err(format!(
                    "row {} has more cells than the header; one may need double quotes",
                    row.number
                ));
            }
            // An erased buyer's cell is blank, and a long listing repeats its heading.
            let text = row.cells.get(column).map_or("", String::as_str);
            if text.is_empty() || text == heading {
                continue;
            }
            // A sentence below a table, or a list in one cell.
            let words = words(text);
            let is_alone = !is_single && row.cells.len() == 1;
            let is_doubtful = is_alone || are_of_one_kind(words.iter().copied());
            if words.len() > 1 && is_doubtful && !text.starts_with('\'') {
                return Err(several_ids(row, text));
            }
            self.add(row, column)?;
        }
        Ok(())
    }

    fn add(&mut self, row: &Row, at: usize) -> Result<(), String> {
        let column = Column {
            heading: "the id",
            at: Some(at),
        };
        let in_row = |cause| format!("row {}: {cause}", row.number);
        let text = row.cell(column).read(Ok).map_err(in_row)?;
        let text = numbers::unrounded(text).map_err(in_row)?;
        if ["total", "totals", "合计"]
            .iter()
            .any(|label| same(text, label))
            && !text.starts_with('\'')
        {
            return Err(in_row("a row of totals is no buyer; delete it".into()));
        }
        let id = match without_zero_decimals(text) {
            Some(digits) if digits.len() > EXACT_DIGITS => {
                let text = quoted(text);
                return Err(in_row(format!(
                    "{text} is a long number that a spreadsheet may have rounded; format the \
                     column as text"
                )));
            }
            Some(digits) => {
                self.rows_with_decimals.push(row.number);
                digits.into()
            }
            None => unguarded(text),
        };
        let id = id
            .parse()
            .map_err(|Invalid(cause)| in_row(format!("the id {cause}")))?;
        self.found.buyers.push(id);
        Ok(())
    }
}

fn several_ids(row: &Row, text: &str) -> String {
    format!(
        "row {}: {} has spaces or commas, so it may be several ids or none. Put one id on each \
         line. If this is one id, put an apostrophe before it",
        row.number,
        quoted(text)
    )
}

/// An id for a table on the terminal: with an apostrophe before it if it would not be read back as
/// it is, from a file or from an argument.
pub fn printed(id: &str) -> String {
    let is_misread = id.starts_with('\'')
        || without_zero_decimals(id).is_some()
        || numbers::unrounded(id).is_err()
        || (id.contains(' ') && words(id).into_iter().all(is_number));
    if is_misread {
        text_cell(id, ';')
    } else {
        printed_id(id)
    }
}
