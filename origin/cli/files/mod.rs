//! The files that a sale is made from, and lists of buyers. All of them are read and checked before
//! anything is sent. What has rows is read by [`doorbuster::import`], as the admin API reads it.

mod document;
mod sale_file;
#[cfg(test)]
mod tests;
pub mod text;

use std::path::{Path, PathBuf};

use anyhow::Result;
use doorbuster::import::buyers::{self, ImportedBuyers};
use doorbuster::import::items::{self, Choices, DefaultStock, ImportedItems};
use doorbuster::import::{File, numbers::DecimalMark, row_list, text::encoding};
use doorbuster_shared::sale_input::{NewSale, SalePatch};
use doorbuster_shared::values::{Currency, Limit};
use encoding_rs::Encoding;
use serde_json::{Map, Value};

use super::failure::Failure;

/// A file of items, and how to read it.
#[derive(clap::Args)]
pub struct ItemFile {
    /// Take the items from Shopify's or WooCommerce's product export, or from a sheet of your own
    /// with prices in major units (99.00). A CSV or an .xlsx workbook
    #[arg(long, value_name = "FILE")]
    items: Option<PathBuf>,
    /// Take only this product, by its handle, id or name, even if it is a draft. Can be repeated
    #[arg(long, requires = "items", value_name = "PRODUCT")]
    pick: Vec<String>,
    /// The stock of the items that the file gives none for: a number, or `unlimited`
    #[arg(long, requires = "items", value_name = "UNITS")]
    default_stock: Option<DefaultStock>,
    /// How many of each product one buyer may have
    #[arg(long, requires = "items", value_name = "UNITS")]
    limit_per_product: Option<Limit>,
    /// The workbook's sheet, if several have items
    #[arg(long, requires = "items", value_name = "NAME")]
    sheet: Option<String>,
    /// The CSV's encoding if it is neither UTF-8 nor UTF-16, such as windows-1252 or gbk
    #[arg(long, requires = "items", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The CSV's decimal mark, which settles numbers such as 1,234
    #[arg(long, requires = "items", value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
    /// Skip a column. Can be repeated
    #[arg(long, requires = "items", value_name = "HEADING")]
    ignore_column: Vec<String>,
}

#[derive(clap::Args)]
pub struct BuyerFile {
    /// Take ids from this file: one on each line, a CSV or workbook with a `buyer` column, or JSON.
    /// `-` is standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// The heading of the column of ids
    #[arg(long, requires = "file", value_name = "HEADING")]
    column: Option<String>,
    /// The workbook's sheet, if it has several
    #[arg(long, requires = "file", value_name = "NAME")]
    sheet: Option<String>,
    /// The file's encoding if it is neither UTF-8 nor UTF-16, such as windows-1252 or gbk
    #[arg(long, requires = "file", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
}

pub struct SaleFile {
    pub sale: NewSale,
    /// Lines for the operator: the rows left out, and how the files were understood.
    pub notes: Vec<String>,
}

impl ItemFile {
    /// `None` if no file was named.
    pub fn read(&self, currency: &Currency) -> Result<Option<ImportedItems>> {
        let read = |path: &PathBuf| self.read_at(path, currency).map_err(|it| fault(path, it));
        self.items.as_ref().map(read).transpose()
    }

    fn read_at(&self, path: &Path, currency: &Currency) -> Result<ImportedItems, String> {
        let file = File {
            bytes: &text::read(path)?,
            encoding: self.encoding,
            sheet: self.sheet.as_deref(),
        };
        let choices = Choices {
            decimal_mark: self.decimal_mark,
            ignored_columns: self.ignore_column.clone(),
            picks: self.pick.clone(),
            default_stock: self.default_stock,
            limit_per_product: self.limit_per_product,
        };
        items::read(file, currency, &choices)
    }
}

impl BuyerFile {
    pub fn read(&self) -> Result<ImportedBuyers> {
        let Some(path) = &self.file else {
            return Ok(ImportedBuyers::default());
        };
        let file = File {
            bytes: &text::read(path).map_err(|cause| fault(path, cause))?,
            encoding: self.encoding,
            sheet: self.sheet.as_deref(),
        };
        buyers::read(file, self.column.as_deref()).map_err(|cause| fault(path, cause))
    }
}

/// Lines for the operator: the rows left out, and how the file was understood.
pub fn notes_of(imported: &ImportedItems) -> Vec<String> {
    let mut notes = Vec::new();
    let left_out = &imported.left_out;
    for alike in left_out.chunk_by(|a, b| a.name == b.name && a.reason == b.reason) {
        let rows: Vec<_> = alike.iter().map(|left_out| left_out.row).collect();
        let first = &alike[0];
        let rows = row_list(&rows);
        notes.push(format!(
            "Left out {rows}, \"{}\": {}.",
            first.name, first.reason
        ));
    }
    notes.extend_from_slice(&imported.notes);
    notes
}

pub fn fault(path: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    Failure::bad_input(format!("{}: {cause}", path.display()))
}

pub fn read_sale(path: &Path, item_file: &ItemFile) -> Result<SaleFile> {
    let in_sale_file = |cause| fault(path, cause);
    let fields = read_document(path).map_err(in_sale_file)?;
    let Some(items_path) = &item_file.items else {
        return sale_file::with_own_items(fields).map_err(in_sale_file);
    };
    let frame = sale_file::Frame::read(fields).map_err(in_sale_file)?;
    let imported = item_file.read_at(items_path, frame.currency());
    let imported = imported.map_err(|cause| fault(items_path, cause))?;
    frame.fill(imported).map_err(in_sale_file)
}

pub fn read_changes(path: &Path) -> Result<Map<String, Value>> {
    let changes = read_document(path).and_then(|fields| {
        fields.read::<SalePatch>()?;
        fields.read()
    });
    changes.map_err(|cause| fault(path, cause))
}

fn read_document(path: &Path) -> Result<document::Fields, String> {
    let extension = path.extension().unwrap_or_default();
    let extension = extension.to_string_lossy().to_lowercase();
    let kind = match extension.as_str() {
        "csv" | "tsv" => "CSV",
        "xlsx" => "workbook",
        _ => return document::parse(&text::decode(&text::read(path)?, None)?, &extension),
    };
    Err(format!(
        "a {kind} holds items only: give a TOML or JSON file, and the {kind} with --items"
    ))
}
