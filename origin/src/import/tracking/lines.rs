//! What each row of a file of tracking numbers says, taken alone.

use std::fmt::Display;
use std::str::FromStr;

use doorbuster_shared::ids::OrderId;
use doorbuster_shared::{order::Carrier, values::WebUrl};

use super::as_meant;
use super::header::{Columns, Table};
use super::number::{self, Number};
use crate::import::numbers::quoted;
use crate::import::rows::{Cell, Column, Row};
use crate::model::fulfilment::RefusedRow;

/// A row that names an order.
pub struct Line {
    pub row: usize,
    pub order: OrderId,
    pub numbers: Vec<Number>,
    pub carriers: Vec<Carrier>,
    pub urls: Vec<WebUrl>,
}

#[derive(Default)]
pub struct Lines {
    pub read: Vec<Line>,
    pub refused: Vec<RefusedRow>,
    /// Rows with neither an order nor a number: a sum, a remark.
    pub remarks: Vec<usize>,
}

impl Line {
    /// A carrier alone is not enough, since people fill that column down before they begin.
    pub fn is_filled_in(&self) -> bool {
        !self.numbers.is_empty() || !self.urls.is_empty()
    }
}

impl Lines {
    pub fn read(table: &Table) -> Self {
        let columns = table.columns();
        let mut lines = Self::default();
        for row in &table.rows {
            let order_cell = row.cell(columns.order);
            // A long listing repeats its header, and our own exports can end with a count.
            let is_end_line = row.cells[0].starts_with("EXPORT COMPLETE");
            if order_cell.text == columns.order.heading || is_end_line || row.is_rule() {
                continue;
            }
            let order = order_cell.required(order_id);
            if order.is_err() && is_remark(row, &columns) {
                lines.remarks.push(row.number);
                continue;
            }
            let named = order.as_ref().ok().copied();
            let line = check_width(row, table).and_then(|()| read_line(row, order?, &columns));
            match line {
                Ok(line) => lines.read.push(line),
                Err(why) => lines.refused.push(RefusedRow {
                    row: row.number,
                    order: named,
                    why,
                }),
            }
        }
        lines
    }
}

fn order_id(text: &str) -> Result<OrderId, String> {
    as_meant(text).parse().map_err(|_| {
        format!(
            "{} is not an order's id, which has 36 characters, as in the packing list",
            quoted(text)
        )
    })
}

/// A row whose cells have slipped, or are set apart by something else, is none: it has an id
/// somewhere.
fn is_remark(row: &Row, columns: &Columns<'_>) -> bool {
    let mut details = columns.numbers.iter().chain(&columns.urls);
    let is_part_of_id = |c: char| c.is_ascii_hexdigit() || c == '-';
    let mut words = row.filled().flat_map(|it| it.split(|c| !is_part_of_id(c)));
    details.all(|column| row.cell(*column).is_blank())
        && !words.any(|word| word.parse::<OrderId>().is_ok())
}

/// A delimiter inside an unquoted cell moves every later value one column to the right.
fn check_width(row: &Row, table: &Table) -> Result<(), String> {
    let mut beyond = row.cells.iter().skip(table.header.cells.len());
    match table.delimiter.map(char::from) {
        Some(delimiter) if beyond.any(|cell| !cell.is_empty()) => Err(format!(
            "it has more cells than the header; a cell that holds {delimiter:?} needs double \
             quotes around it"
        )),
        _ => Ok(()),
    }
}

fn read_line(row: &Row, order: OrderId, columns: &Columns<'_>) -> Result<Line, String> {
    Ok(Line {
        row: row.number,
        order,
        numbers: values(row, &columns.numbers, number::read)?,
        carriers: values(row, &columns.carriers, parsed)?,
        urls: values(row, &columns.urls, parsed)?,
    })
}

/// Of the cells that are not blank.
fn values<T>(
    row: &Row,
    columns: &[Column<'_>],
    read: fn(Cell<'_>) -> Result<Option<T>, String>,
) -> Result<Vec<T>, String> {
    let cells = columns.iter().map(|column| row.cell(*column));
    cells.filter_map(|cell| read(cell).transpose()).collect()
}

fn parsed<T: FromStr<Err: Display>>(cell: Cell<'_>) -> Result<Option<T>, String> {
    cell.optional(|text| as_meant(text).parse().map_err(|cause| format!("{cause}")))
}
