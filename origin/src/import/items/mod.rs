//! A sale's products and items, from Shopify's export, from WooCommerce's, or from a plain sheet.
//!
//! `table` finds the header and tells the three apart. Each has a file that groups its rows into
//! listings, and hands those that were picked to the `builder`.

mod builder;
mod columns;
mod html;
mod listing;
mod plain;
mod shopify;
mod table;
#[cfg(test)]
mod tests;
mod values;
mod woocommerce;

use std::str::FromStr;

use doorbuster_shared::values::{Currency, Limit, Stock};
use doorbuster_shared::{product::Product, sale_input::NewItem};
use schemars::JsonSchema;
use serde::Serialize;

use super::File;
use super::numbers::{self, DecimalMark, Money};
use crate::model::currency;
use builder::Builder;

/// How to read a file, and what to take from it.
#[derive(Default)]
pub struct Choices {
    pub decimal_mark: Option<DecimalMark>,
    pub ignored_columns: Vec<String>,
    /// Products by id or by name. With none, it is all that are for sale.
    pub picks: Vec<String>,
    pub default_stock: Option<DefaultStock>,
    pub limit_per_product: Option<Limit>,
}

/// For the items whose stock the file does not give. `None` is unlimited.
#[derive(Clone, Copy)]
pub struct DefaultStock(pub Option<Stock>);

impl FromStr for DefaultStock {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        numbers::stock(text, None).map(Self)
    }
}

/// What a file holds. `products` and `items` can go into a new sale as they are.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ImportedItems {
    pub format: FileFormat,
    pub products: Vec<Product>,
    pub items: Vec<NewItem>,
    /// The rows that cannot be sold, or that the shop does not sell now.
    pub left_out: Vec<LeftOutRow>,
    /// What the merchant should know about how the file was read.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FileFormat {
    Plain,
    Shopify,
    WooCommerce,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LeftOutRow {
    /// Counted from 1, with the header and blank rows.
    pub row: usize,
    pub name: String,
    pub reason: String,
}

/// One wrong row among those that are taken refuses the file, and the wrong rows are listed
/// together. What the rows of other products hold does not matter.
pub fn read(
    file: File<'_>,
    currency: &Currency,
    choices: &Choices,
) -> Result<ImportedItems, String> {
    let money = Money {
        currency,
        exponent: currency::exponent(currency).map_err(|problem| problem.detail)?,
        mark: choices.decimal_mark,
    };
    let table = table::find(file.open()?)?;
    let mut builder = Builder::new(money, choices);
    builder.notes.extend(table.note.clone());
    match table.format {
        FileFormat::Plain => plain::read(&table, &mut builder)?,
        FileFormat::Shopify => shopify::read(&table, &mut builder)?,
        FileFormat::WooCommerce => woocommerce::read(&table, &mut builder)?,
    }
    builder.finish(table.format)
}
