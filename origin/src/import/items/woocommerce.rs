//! WooCommerce's product export.
//!
//! A `simple` row is a product with one item. A `variable` row is a product whose items are the
//! `variation` rows that name it as their parent, wherever in the file they are.

mod variations;

use std::collections::HashMap;

use doorbuster_shared::values::{Limit, Price, Stock, WebUrl};
use doorbuster_shared::{
    ids::Sku,
    product::{Options, Product},
    sale_input::NewItem,
};

use super::builder::Builder;
use super::html;
use super::listing::Listing;
use super::table::Table;
use super::values::{self, parse};
use crate::import::numbers::{self, quoted};
use crate::import::rows::{Column, Row};
use crate::spreadsheet::{from_cell, id_from_cell};

/// The most that are looked for. WooCommerce numbers them from 1.
const MAX_ATTRIBUTES: usize = 100;
const NOT_PUBLISHED: &str = "not published";

struct Columns<'a> {
    id: Column<'a>,
    kind: Column<'a>,
    sku: Column<'a>,
    barcode: Column<'a>,
    name: Column<'a>,
    published: Column<'a>,
    descriptions: [Column<'a>; 2],
    sale_dates: [Column<'a>; 2],
    in_stock: Column<'a>,
    stock: Column<'a>,
    sold_individually: Column<'a>,
    sale_price: Column<'a>,
    regular_price: Column<'a>,
    images: Column<'a>,
    parent: Column<'a>,
    /// Each attribute's name and values.
    attributes: Vec<(Column<'a>, Column<'a>)>,
}

pub fn is_header(row: &Row) -> bool {
    row.position("Regular price").is_some() && row.column(&["Type", "ID"]).at.is_some()
}

pub fn read(table: &Table, builder: &mut Builder<'_>) -> Result<(), String> {
    let columns = Columns::of(table, &builder.choices.ignored_columns);
    table.check_has(&[columns.name, columns.regular_price])?;
    let mut rows = Vec::new();
    for row in &table.rows {
        if builder.check(row, table.check_shape(row, true)).is_some() {
            rows.push(row);
        }
    }
    let listings = columns.listings(rows, builder);
    builder.add_each(listings, |builder, listing| {
        columns.add_product(listing, builder)
    })
}

/// WooCommerce guards a value such as `-A1` with an apostrophe.
fn unguarded(row: &Row, column: Column<'_>) -> String {
    id_from_cell(row.cell(column).text)
}

/// The values in a cell that holds several. A comma within one is written `\,`.
fn list(text: &str) -> Vec<String> {
    const COMMA: &str = "\0";
    let text = id_from_cell(text).replace("\\,", COMMA);
    let values = text
        .split(',')
        .map(|value| plain(value.trim()).replace(COMMA, ","));
    values.filter(|value| !value.is_empty()).collect()
}

/// WordPress keeps an ampersand in a name as HTML.
fn plain(name: &str) -> String {
    id_from_cell(name).replace("&amp;", "&")
}

/// A line break is written `\n`, and a true `\n` with two backslashes.
fn with_line_breaks(text: &str) -> String {
    let parts = text.split("\\\\n").map(|part| part.replace("\\n", "\n"));
    parts.collect::<Vec<_>>().join("\\n")
}

impl<'a> Columns<'a> {
    fn of(table: &'a Table, ignored: &[String]) -> Self {
        let column = |heading: &'a str| table.column(&[heading], ignored);
        let numbered = |heading: String| {
            let at = table.header.position(&heading)?;
            Some(column(&table.header.cells[at]))
        };
        let attribute = |number| {
            let name = numbered(format!("Attribute {number} name"))?;
            Some((name, numbered(format!("Attribute {number} value(s)"))?))
        };
        Self {
            id: column("ID"),
            kind: column("Type"),
            sku: column("SKU"),
            barcode: column("GTIN, UPC, EAN, or ISBN"),
            name: column("Name"),
            published: column("Published"),
            descriptions: ["Short description", "Description"].map(column),
            sale_dates: ["Date sale price starts", "Date sale price ends"].map(column),
            in_stock: column("In stock?"),
            stock: column("Stock"),
            sold_individually: column("Sold individually?"),
            sale_price: column("Sale price"),
            regular_price: column("Regular price"),
            images: column("Images"),
            parent: column("Parent"),
            attributes: (1..=MAX_ATTRIBUTES).filter_map(attribute).collect(),
        }
    }

    /// Such as `simple`, without the `downloadable` or `virtual` that may stand beside it.
    fn kind_of(&self, row: &Row) -> String {
        let mut kinds = list(&row.cell(self.kind).text.to_lowercase()).into_iter();
        let kind = kinds.find(|kind| !["downloadable", "virtual"].contains(&kind.as_str()));
        let has_parent = !row.cell(self.parent).is_blank();
        kind.unwrap_or_else(|| if has_parent { "variation" } else { "simple" }.into())
    }

    /// Its sku, or else one that is made from WooCommerce's id, or else its name.
    fn id_of(&self, row: &Row) -> String {
        match (unguarded(row, self.sku), row.cell(self.id).code()) {
            (sku, _) if !sku.is_empty() => sku,
            (_, id) if !id.is_empty() => format!("woo-{id}"),
            _ => plain(row.cell(self.name).text),
        }
    }

    /// A listing's first row is the product's own, and the others are its variations.
    fn listings(&self, rows: Vec<&'a Row>, builder: &mut Builder<'_>) -> Vec<Listing<'a>> {
        let is_variation = |row: &&Row| self.kind_of(row) == "variation";
        let (variations, products): (Vec<_>, Vec<_>) = rows.into_iter().partition(is_variation);
        let mut listings = Vec::new();
        let mut parents = HashMap::new();
        for row in products {
            // Without the column of types, only its variations tell that a product is variable.
            if self.kind.at.is_none() || self.kind_of(row) == "variable" {
                parents.insert(unguarded(row, self.sku), listings.len());
                parents.insert(format!("id:{}", row.cell(self.id).code()), listings.len());
            }
            listings.push(Listing {
                id: self.id_of(row),
                alias: row.cell(self.id).code(),
                name: row.cell(self.name).text,
                rows: vec![row],
            });
        }
        parents.remove("");
        for row in variations {
            let parent = unguarded(row, self.parent);
            if let Some(&at) = parents.get(&parent) {
                listings[at].rows.push(row);
            } else {
                let parent = quoted(&parent);
                let reason = format!("its parent {parent} is no variable product in this file");
                builder.leave_out(row, row.cell(self.name).text, &reason);
            }
        }
        listings
    }

    fn add_product(&self, listing: &Listing<'a>, builder: &mut Builder<'_>) -> Result<(), String> {
        let row = listing.rows[0];
        let variations = &listing.rows[1..];
        let unsellable = match self.kind_of(row).as_str() {
            "variable" if variations.is_empty() => Some("it has no variations in this file".into()),
            "simple" | "variable" => None,
            "grouped" => Some("it is a grouped product, which only lists others".into()),
            "external" => Some("it is an external product, which another site sells".into()),
            other => Some(format!("its type {} cannot be sold here", quoted(other))),
        };
        if let Some(reason) = unsellable {
            builder.leave_out_all(listing, &reason);
            return Ok(());
        }
        if let Some(state) = self.why_not_published(row)
            && !builder.takes_despite(listing, state)
        {
            return Ok(());
        }

        row.cell(self.sku).read(numbers::unrounded)?;
        let is_sold_individually = row
            .cell(self.sold_individually)
            .is_any(&["1", "true", "yes"]);
        let product = Product {
            name: row.cell(self.name).required(|name| parse(&plain(name)))?,
            id: parse(&listing.id).map_err(|cause| format!("sku: {cause}"))?,
            description: builder.description(row, &self.description(row)?)?,
            images: self.pictures(row, builder),
            limit_per_buyer: is_sold_individually.then_some(Limit::MIN),
        };
        if variations.is_empty() {
            self.add_simple(row, &product, builder)?;
        } else {
            variations::add(self, row, variations, &product, builder)?;
        }
        builder.add_product(row, product);
        Ok(())
    }

    fn why_not_published(&self, row: &Row) -> Option<&'static str> {
        let published = row.cell(self.published);
        if published.is_any(&["", "1", "true", "yes"]) {
            None
        } else if published.is_any(&["-1"]) {
            Some("a draft")
        } else {
            Some(NOT_PUBLISHED)
        }
    }

    fn description(&self, row: &Row) -> Result<String, String> {
        let mut parts = Vec::new();
        for column in self.descriptions {
            let html = with_line_breaks(&from_cell(row.cell(column).intact()?));
            parts.push(html::to_text(&html, true));
        }
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        Ok(parts.join("\n\n"))
    }

    fn pictures(&self, row: &Row, builder: &mut Builder<'_>) -> Vec<WebUrl> {
        let addresses = list(row.cell(self.images).text);
        let pictures = addresses.iter().filter_map(|it| builder.picture(row, it));
        pictures.collect()
    }

    /// A simple product's attributes describe it, and offer no choice.
    fn add_simple(
        &self,
        row: &Row,
        product: &Product,
        builder: &mut Builder<'_>,
    ) -> Result<(), String> {
        let Some((price, list_price)) = self.prices(row, builder)? else {
            return Ok(());
        };
        let stock = match builder.count(row, row.cell(self.stock))? {
            Some(count) => Some(count),
            None => self.uncounted_stock(row, builder),
        };
        let ids = [("woocommerce_id", row.cell(self.id).code())];
        let item = NewItem {
            sku: self.sku(row, product.id.as_str(), &Options::default(), builder)?,
            name: product.name.clone(),
            price,
            stock,
            list_price,
            limit_per_buyer: None,
            metadata: builder.references(row, &ids, row.cell(self.barcode))?,
            product: Some(product.id.clone()),
            options: Options::default(),
            image_url: None,
        };
        builder.add_item(row, item)
    }

    /// The row's own, or else one that is made from `stem` and the options.
    fn sku(
        &self,
        row: &Row,
        stem: &str,
        options: &Options,
        builder: &mut Builder<'_>,
    ) -> Result<Sku, String> {
        let own = row.cell(self.sku);
        if let Some(sku) = own.optional(|text| parse(&id_from_cell(numbers::unrounded(text)?)))? {
            return Ok(sku);
        }
        builder.remark(row, "The sku is blank, so one is made");
        values::made_sku(stem, options.iter().map(|(_, value)| value))
    }

    /// The price and the list price. A row that has none is left out, as WooCommerce does.
    fn prices(
        &self,
        row: &Row,
        builder: &mut Builder<'_>,
    ) -> Result<Option<(Price, Option<Price>)>, String> {
        let regular = builder.price(row.cell(self.regular_price))?;
        let reduced = builder.price(row.cell(self.sale_price))?;
        let reduced = reduced.filter(|reduced| regular.is_none_or(|regular| *reduced < regular));
        if let Some(reduced) = reduced {
            if self.sale_dates.iter().any(|it| !row.cell(*it).is_blank()) {
                builder.remark(row, "The sale price is taken, whatever its dates");
            }
            return Ok(Some((reduced, regular)));
        }
        if regular.is_none() {
            builder.leave_out(row, row.cell(self.name).text, "it has no price");
        }
        Ok(regular.map(|regular| (regular, None)))
    }

    /// A shop that does not count an item's units still says whether it has any.
    fn uncounted_stock(&self, row: &Row, builder: &mut Builder<'_>) -> Option<Stock> {
        if row.cell(self.in_stock).is_any(&["0", "false", "no"]) {
            builder.remark(row, "It is marked as out of stock, so its stock is 0");
            return Some(Stock::MIN);
        }
        builder.default_stock(row)
    }
}
