//! From a CSV's rows to items. One bad row refuses the file, and the bad rows are listed together.

use std::collections::HashMap;

use doorbuster_shared::{ids::Sku, input::Invalid, limits, sale_input::NewItem};
use serde_json::{Map, Value};

use super::columns::{self, Column};
use super::rows::{self, Row, Table};
use crate::numbers::{self, Money, quoted};

const MAX_COLUMNS: usize = 200;
const FAULTS_SHOWN: usize = 20;

pub fn parse(text: &str, money: Money<'_>, ignored: &[String]) -> Result<Vec<NewItem>, String> {
    let Table {
        delimiter,
        header,
        rows,
    } = rows::parse(text, limits::ITEMS + 1)?;
    if header
        .cells
        .iter()
        .skip(MAX_COLUMNS)
        .any(|heading| !heading.is_empty())
    {
        return Err(format!(
            "row {}: there are more than {MAX_COLUMNS} columns, which is the limit",
            header.number
        ));
    }
    let headings = &header.cells[..header.cells.len().min(MAX_COLUMNS)];
    let columns = columns::parse(headings, money, ignored)
        .map_err(|cause| format!("row {}: {cause}", header.number))?;
    if rows.is_empty() {
        return Err(format!(
            "there are no items below the header in row {}",
            header.number
        ));
    }
    if rows.len() > limits::ITEMS {
        return Err(format!(
            "there are more than {} items, which is the limit",
            limits::ITEMS
        ));
    }
    let mut items = Vec::new();
    let mut faults = Vec::new();
    let mut rows_by_sku = HashMap::new();
    for row in &rows {
        let number = row.number;
        let shape = check_shape(row, &columns, header.cells.len(), delimiter);
        let item = match shape.and_then(|()| item(row, &columns, money)) {
            Ok(item) => item,
            Err(cause) => {
                faults.push(format!("row {number}: {cause}"));
                continue;
            }
        };
        if let Some(first) = rows_by_sku.get(&item.sku) {
            let sku = quoted(item.sku.as_str());
            faults.push(format!("row {number}: sku: {sku} is in row {first} too"));
        } else {
            rows_by_sku.insert(item.sku.clone(), number);
            items.push(item);
        }
    }
    match faults.len() {
        0 => Ok(items),
        1 => Err(faults.concat()),
        count => {
            let shown = if count > FAULTS_SHOWN {
                format!(", of which the first {FAULTS_SHOWN} are")
            } else {
                String::new()
            };
            Err(format!(
                "{count} rows are wrong{shown}:\n  {}",
                faults[..count.min(FAULTS_SHOWN)].join("\n  ")
            ))
        }
    }
}

/// A delimiter inside an unquoted cell, as in `12,50`, moves every later value one column to the
/// right.
fn check_shape(
    row: &Row,
    columns: &[Column],
    header_cells: usize,
    delimiter: u8,
) -> Result<(), String> {
    let hint = format!(
        "a cell that holds {:?} needs double quotes around it",
        char::from(delimiter)
    );
    for (at, cell) in row.cells.iter().enumerate() {
        let is_unnamed = matches!(columns.get(at), None | Some(Column::Unnamed));
        if is_unnamed && !cell.is_empty() {
            return Err(format!(
                "{} is in column {}, which has no heading; {hint}",
                quoted(cell),
                at + 1
            ));
        }
    }
    // What was pushed off the end may be an optional column's blank, so a spare blank cell is no
    // proof of a good row.
    let last = columns
        .iter()
        .rposition(|column| *column != Column::Unnamed)
        .unwrap_or_default();
    let may_have_moved = !columns::REQUIRED.contains(&columns[last])
        && row.cells.get(last).is_some_and(|cell| !cell.is_empty());
    if row.cells.len() > header_cells && may_have_moved {
        return Err(format!(
            "it has {} cells and the header has {header_cells}; {hint}",
            row.cells.len()
        ));
    }
    Ok(())
}

fn item(row: &Row, columns: &[Column], money: Money<'_>) -> Result<NewItem, String> {
    let cells = Cells { row, columns };
    let mut metadata = Map::<String, Value>::new();
    for (column, cell) in columns.iter().zip(&row.cells) {
        if let Column::Metadata(key) = column
            && !cell.is_empty()
        {
            metadata.insert(key.clone(), cell.as_str().into());
        }
    }
    let metadata = (!metadata.is_empty())
        .then(|| metadata.try_into())
        .transpose();
    Ok(NewItem {
        sku: cells.required(Column::Sku, sku)?,
        name: cells.required(Column::Name, |text| {
            text.parse().map_err(|Invalid(cause)| cause)
        })?,
        price: cells.required(Column::Price, |text| money.price(text))?,
        stock: cells.read(Column::Stock, |text| numbers::stock(text, money.mark))?,
        list_price: cells.optional(Column::ListPrice, |text| money.price(text))?,
        limit_per_buyer: cells
            .optional(Column::Limit, |text| numbers::count(text, money.mark, "2"))?,
        metadata: metadata.map_err(|Invalid(cause)| format!("metadata: {cause}"))?,
        product: None,
        options: Default::default(),
        image_url: None,
    })
}

fn sku(text: &str) -> Result<Sku, String> {
    numbers::unrounded(text)?
        .parse()
        .map_err(|Invalid(cause)| cause)
}

struct Cells<'a> {
    row: &'a Row,
    columns: &'a [Column],
}

impl Cells<'_> {
    fn read<T>(
        &self,
        column: Column,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, String> {
        let cell = self
            .columns
            .iter()
            .zip(&self.row.cells)
            .find(|(found, _)| **found == column);
        let value = match cell.map_or("", |(_, cell)| cell) {
            text if text.contains('\n') => {
                Err("holds a line break, or lacks its closing quote".into())
            }
            text => parse(text),
        };
        value.map_err(|cause| format!("{}: {cause}", column.name()))
    }

    fn required<T>(
        &self,
        column: Column,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<T, String> {
        self.read(column, |text| {
            if text.is_empty() {
                Err("is blank".into())
            } else {
                parse(text)
            }
        })
    }

    fn optional<T>(
        &self,
        column: Column,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        self.read(column, |text| {
            (!text.is_empty()).then(|| parse(text)).transpose()
        })
    }
}
