//! Finding the header of a file of tracking numbers, and the columns that matter.

use doorbuster_shared::ids::OrderId;

use crate::import::rows::{Column, HEADER_WITHIN_ROWS, MAX_COLUMNS, Row, same, too_many};
use crate::import::{Contents, delimited, workbook};

/// More than one upload ships: an export has a row for each line, and few may be filled in.
const MAX_ROWS: usize = 100_000;

/// The likeliest first. Shops use the later ones for numbers of their own too.
const ORDER: &[&str] = &[
    "order_id",
    "order uuid",
    "order",
    "order number",
    "order no",
    "order nr",
    "order reference",
    "order ref",
    "reference",
    "reference number",
    "customer reference",
    "id",
    "Bestellnummer",
    "订单号",
    "订单编号",
    "订单ID",
];
const NUMBER: &[&str] = &[
    "tracking_number",
    "tracking",
    "tracking numbers",
    "tracking no",
    "tracking nr",
    "tracking num",
    "tracking code",
    "tracking id",
    "tracking reference",
    "shipment tracking number",
    "parcel number",
    "consignment number",
    "waybill",
    "waybill number",
    "awb",
    "awb number",
    "Sendungsnummer",
    "快递单号",
    "物流单号",
    "运单号",
];
const CARRIER: &[&str] = &[
    "carrier",
    "carrier name",
    "courier",
    "courier name",
    "shipping carrier",
    "shipping company",
    "shipping provider",
    "tracking company",
    "tracking provider",
    "Versanddienstleister",
    "快递公司",
    "物流公司",
];
const URL: &[&str] = &["tracking_url", "tracking urls", "tracking link", "物流链接"];

pub struct Table {
    pub header: Row,
    /// Those below the header that are not blank.
    pub rows: Vec<Row>,
    /// Of a CSV.
    pub delimiter: Option<u8>,
    pub note: Option<String>,
}

/// A detail may have several, since people add a column of their own to an export that has one.
pub struct Columns<'a> {
    pub order: Column<'a>,
    pub numbers: Vec<Column<'a>>,
    pub carriers: Vec<Column<'a>>,
    pub urls: Vec<Column<'a>>,
}

pub fn find(contents: Contents) -> Result<Table, String> {
    let (mut above, delimiter, note) = match contents {
        Contents::Text(text) => {
            let has_header =
                |delimiter: &u8| position(&delimited::first_rows(&text, *delimiter)).is_some();
            let delimiter = delimited::delimiters(&text).find(has_header);
            let delimiter = delimiter.ok_or_else(no_header)?;
            let rows = delimited::all_rows(&text, delimiter, MAX_ROWS)?;
            (rows, Some(delimiter), None)
        }
        Contents::Sheets(sheets) => {
            let (rows, note) = workbook::choose(sheets, |rows| position(rows).is_some())?;
            (rows, None, note)
        }
    };
    let at = position(&above).ok_or_else(no_header)?;
    let rows = above.split_off(at + 1);
    let header = above.remove(at);
    if header.cells.iter().rposition(|cell| !cell.is_empty()) >= Some(MAX_COLUMNS) {
        let cause = too_many("columns", MAX_COLUMNS);
        return Err(format!("row {}: {cause}", header.number));
    }
    if let Some(row) = above.iter().find(|row| row.filled().any(is_order_id)) {
        return Err(format!(
            "row {} has an order, but is above the header in row {}",
            row.number, header.number
        ));
    }
    Ok(Table {
        header,
        rows,
        delimiter,
        note,
    })
}

fn position(rows: &[Row]) -> Option<usize> {
    let has = |row, headings| !columns(row, headings).is_empty();
    let mut candidates = rows.iter().take(HEADER_WITHIN_ROWS);
    candidates.position(|row| has(row, ORDER) && (has(row, NUMBER) || has(row, URL)))
}

fn no_header() -> String {
    format!(
        "none of the first {HEADER_WITHIN_ROWS} rows is a header with the columns order_id and \
         tracking_number; add one, or give your columns those headings"
    )
}

/// All that have one of the `headings`, in the order of those. A remark in brackets is no part of a
/// heading.
fn columns<'a>(header: &'a Row, headings: &[&str]) -> Vec<Column<'a>> {
    let mut found = Vec::new();
    for known in headings {
        for (at, heading) in header.cells.iter().enumerate().take(MAX_COLUMNS) {
            let name = heading.split(['(', '（', '[']).next();
            if name.is_some_and(|name| same(name, known)) {
                let at = Some(at);
                found.push(Column { heading, at });
            }
        }
    }
    found
}

fn is_order_id(cell: &str) -> bool {
    super::as_meant(cell).parse::<OrderId>().is_ok()
}

impl Table {
    pub fn columns(&self) -> Columns<'_> {
        let has_ids = |column: &Column<'_>| {
            let mut cells = self.rows.iter().map(|row| row.cell(*column));
            cells.any(|cell| is_order_id(cell.text))
        };
        let candidates = columns(&self.header, ORDER);
        let likeliest = candidates.first().copied();
        let order = candidates.into_iter().find(has_ids).or(likeliest);
        Columns {
            order: order.unwrap_or_else(|| self.header.column(ORDER)),
            numbers: columns(&self.header, NUMBER),
            carriers: columns(&self.header, CARRIER),
            urls: columns(&self.header, URL),
        }
    }
}
