//! Rows and cells, whether they came from a CSV or from a workbook.

use super::numbers::{DecimalMark, quoted, without_zero_decimals};

/// How many rows that are not blank are searched for the header.
pub const HEADER_WITHIN_ROWS: usize = 20;
pub const MAX_COLUMNS: usize = 1_000;
/// In one file, with the blank ones between them.
pub const MAX_CELLS: usize = 4_000_000;
/// Spaces of no width, marks of direction and byte order, and the Ctrl-Z that ends a DOS file.
const INVISIBLE: [char; 5] = ['\u{200b}', '\u{200e}', '\u{200f}', '\u{feff}', '\u{1a}'];

pub struct Row {
    /// Counted from 1 with blank rows included, as an editor shows it.
    pub number: usize,
    pub cells: Vec<String>,
    /// One for each cell of a workbook. A CSV has none, since all of it is text.
    pub kinds: Vec<Kind>,
}

/// What a workbook says that a cell holds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Text,
    /// Its text has a decimal point, and no thousands mark.
    Number,
    /// A number with more digits than a spreadsheet keeps.
    LongNumber,
    Date,
    /// A formula that failed, such as `#N/A`.
    Error,
}

/// A column that a header may lack. All of its cells are then blank.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub heading: &'a str,
    pub at: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub heading: &'a str,
    pub text: &'a str,
    kind: Kind,
}

impl Row {
    /// In a header: the column of the first of `headings` that it has.
    pub fn column<'a>(&'a self, headings: &[&'a str]) -> Column<'a> {
        let at = headings.iter().find_map(|heading| self.position(heading));
        let heading = at.map_or(headings[0], |at| &self.cells[at]);
        Column { heading, at }
    }

    pub fn position(&self, heading: &str) -> Option<usize> {
        let mut cells = self.cells.iter().take(MAX_COLUMNS);
        cells.position(|cell| same(cell, heading))
    }

    pub fn cell<'a>(&'a self, Column { heading, at }: Column<'a>) -> Cell<'a> {
        let text = at.and_then(|at| self.cells.get(at));
        let kind = at.and_then(|at| self.kinds.get(at));
        Cell {
            heading,
            text: text.map_or("", String::as_str),
            kind: kind.copied().unwrap_or_default(),
        }
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        let cells = self.cells.iter().map(String::as_str);
        cells.filter(|cell| !cell.is_empty())
    }

    /// The line under the header of a table in Markdown or from a database's shell.
    pub fn is_rule(&self) -> bool {
        let is_dashes =
            |cell: &str| cell.contains("--") && cell.chars().all(|c| "-:+ ".contains(c));
        self.filled().all(is_dashes)
    }
}

impl<'a> Cell<'a> {
    pub fn is_blank(self) -> bool {
        self.text.is_empty()
    }

    /// Whether a workbook holds it as a number, which has no zeros at its start.
    pub fn is_number(self) -> bool {
        self.kind == Kind::Number
    }

    /// Whether a workbook holds it as a number, and has rounded it.
    pub fn is_rounded(self) -> bool {
        self.kind == Kind::LongNumber
    }

    /// The text of an export's flag or numeric id, with no apostrophe before it or `.0` after it.
    pub fn code(self) -> &'a str {
        let text = self.text.strip_prefix('\'').unwrap_or(self.text);
        without_zero_decimals(text).unwrap_or(text)
    }

    /// Whether it holds one of these codes, in any case.
    pub fn is_any(self, codes: &[&str]) -> bool {
        codes.iter().any(|it| it.eq_ignore_ascii_case(self.code()))
    }

    /// A workbook's numbers need no `stated` mark, and are not held to one.
    pub fn decimal_mark(self, stated: Option<DecimalMark>) -> Option<DecimalMark> {
        match self.kind {
            Kind::Number => Some(DecimalMark::Point),
            _ => stated,
        }
    }

    /// Refuses what a spreadsheet has spoilt.
    pub fn intact(self) -> Result<&'a str, String> {
        let cause = match self.kind {
            Kind::Text | Kind::Number => return Ok(self.text),
            Kind::LongNumber => format!(
                "{} is a long number that a spreadsheet has rounded; format the column as text",
                quoted(self.text)
            ),
            Kind::Date => "is a date or a time, as a spreadsheet makes of 3-4 or 1/2; format the \
                column as text, and enter it again"
                .into(),
            Kind::Error => format!("is the error {} of a formula", quoted(self.text)),
        };
        Err(format!("{}: {cause}", self.heading))
    }

    /// Reads one line of text. A fault starts with the heading.
    pub fn read<T>(self, parse: impl FnOnce(&'a str) -> Result<T, String>) -> Result<T, String> {
        let text = self.intact()?;
        let value = if text.contains('\n') {
            Err("holds a line break, or lacks its closing quote".into())
        } else {
            parse(text)
        };
        value.map_err(|cause| format!("{}: {cause}", self.heading))
    }

    pub fn optional<T>(
        self,
        parse: impl FnOnce(&'a str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        (!self.is_blank()).then(|| self.read(parse)).transpose()
    }

    pub fn required<T>(
        self,
        parse: impl FnOnce(&'a str) -> Result<T, String>,
    ) -> Result<T, String> {
        let value = self.optional(parse)?;
        value.ok_or_else(|| format!("{}: is blank", self.heading))
    }
}

/// Case, spaces and punctuation make no difference to a heading.
pub fn same(heading: &str, other: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(heading).eq(letters(other))
}

/// Takes off what cannot be seen, and the `="007"` with which exports keep Excel from dropping
/// zeros.
pub fn tidy(cell: &str) -> String {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || INVISIBLE.contains(&c));
    let wrapped = cell
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|inner| !inner.contains('"'));
    wrapped.unwrap_or(cell).into()
}

pub fn too_many(things: &str, limit: usize) -> String {
    format!("there are more than {limit} {things}, which is the limit")
}
