//! The files that a sale is made from, and lists of buyers. All of them are read and checked before
//! anything is sent.

mod buyers;
mod columns;
mod document;
mod items;
mod rows;
#[cfg(test)]
mod tests;
pub mod text;

use std::path::{Path, PathBuf};

use anyhow::Result;
use doorbuster_shared::sale_input::{NewSale, SalePatch};
use doorbuster_shared::{ids::BuyerId, input, problem::Problem};
use encoding_rs::Encoding;
use serde_json::{Map, Value};

use super::failure::Failure;
use super::numbers::{DecimalMark, Money};
use doorbuster::currency;

/// A CSV of items, and how to read it.
#[derive(clap::Args)]
pub struct Sheet {
    /// Take the items from this CSV, with prices in major units (99.00)
    #[arg(long, value_name = "CSV")]
    items: Option<PathBuf>,
    /// The CSV's encoding if it is neither UTF-8 nor UTF-16, such as windows-1252 or gbk
    #[arg(long, requires = "items", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The CSV's decimal mark, which settles numbers such as 1,234
    #[arg(long, requires = "items", value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
    /// Skip a column of the CSV. Can be repeated
    #[arg(long, requires = "items", value_name = "HEADING")]
    ignore_column: Vec<String>,
}

#[derive(clap::Args)]
pub struct BuyerFile {
    /// Take ids from this file: one on each line, a CSV with a `buyer` column, or JSON. `-` is
    /// standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// The heading of the CSV's column of ids
    #[arg(long, requires = "file", value_name = "HEADING")]
    column: Option<String>,
    /// The file's encoding if it is neither UTF-8 nor UTF-16, such as windows-1252 or gbk
    #[arg(long, requires = "file", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

impl BuyerFile {
    pub fn read(&self) -> Result<Vec<BuyerId>> {
        let Some(path) = &self.file else {
            return Ok(Vec::new());
        };
        let text = text::read(path).and_then(|bytes| rows::text_of(&bytes, self.encoding));
        text.and_then(|text| buyers::parse(&text, self.column.as_deref()))
            .map_err(|cause| fault(path, cause))
    }
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("must be an encoding such as windows-1252, gbk or shift_jis")
}

pub fn fault(path: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    Failure::bad_input(format!("{}: {cause}", path.display()))
}

pub fn read_sale(path: &Path, sheet: &Sheet) -> Result<NewSale> {
    let mut sale = sale_from(read_document(path)?, sheet.items.is_some())
        .map_err(|cause| fault(path, cause))?;
    if let Some(csv) = &sheet.items {
        let exponent =
            currency::exponent(&sale.currency).map_err(|problem| fault(path, problem.detail))?;
        let money = Money {
            currency: &sale.currency,
            exponent,
            mark: sheet.decimal_mark,
        };
        let text = text::read(csv).and_then(|bytes| rows::text_of(&bytes, sheet.encoding));
        sale.items = text
            .and_then(|text| items::parse(&text, money, &sheet.ignore_column))
            .map_err(|cause| fault(csv, cause))?;
    }
    Ok(sale)
}

pub fn read_changes(path: &Path) -> Result<Map<String, Value>> {
    let fields = read_document(path)?;
    input::read::<SalePatch, _>(Value::Object(fields.clone()))
        .map_err(|problem| fault(path, problem.detail))?;
    Ok(fields)
}

fn read_document(path: &Path) -> Result<Map<String, Value>> {
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let text = text::read(path).and_then(|bytes| text::decode(&bytes, None));
    text.and_then(|text| document::parse(&text, &extension))
        .map_err(|cause| fault(path, cause))
}

fn sale_from(mut fields: Map<String, Value>, has_sheet: bool) -> Result<NewSale, String> {
    if !has_sheet && !fields.contains_key("items") {
        return Err(
            "there are no items: list them in this file, or give --items with a CSV".into(),
        );
    }
    if let Value::Array(items) = fields.entry("items").or_insert(Value::Array(Vec::new())) {
        if has_sheet && !items.is_empty() {
            return Err("there are items here and in --items; keep one of the two".into());
        }
        for stock in items.iter_mut().filter_map(|item| item.get_mut("stock")) {
            if stock
                .as_str()
                .is_some_and(|text| text.eq_ignore_ascii_case("unlimited"))
            {
                *stock = Value::Null;
            }
        }
    }
    input::read(Value::Object(fields)).map_err(with_hint)
}

fn with_hint(Problem { detail, .. }: Problem) -> String {
    if detail.contains("price: invalid type") {
        format!("{detail}; prices here are in minor units: 9900 for 99.00")
    } else if detail.contains("stock: invalid type") {
        format!("{detail}, or \"unlimited\"")
    } else {
        detail
    }
}
