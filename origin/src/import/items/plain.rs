//! A sheet that a merchant has typed, with one item in each row.
//!
//! Rows make a product if they have the same `product`, or else if they have options and the same
//! name. Any other row is an item by itself.

use std::collections::HashMap;

use doorbuster_shared::product::{Options, Product};
use doorbuster_shared::sale_input::NewItem;
use doorbuster_shared::values::{Name, Stock};

use super::builder::Builder;
use super::columns::{self, Field};
use super::listing::{self, Listing, loosely};
use super::table::Table;
use super::values::{self, parse};
use crate::import::numbers;
use crate::import::rows::{Cell, Column, MAX_COLUMNS, Row};
use crate::spreadsheet::{from_cell, id_from_cell};

/// What each column holds.
struct Fields(Vec<Field>);

/// What the rows of one listing have in common.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Product(String),
    Row(usize),
}

pub fn read(table: &Table, builder: &mut Builder<'_>) -> Result<(), String> {
    let header = &table.header;
    let choices = builder.choices;
    let fields = columns::parse(
        &header.cells[..header.cells.len().min(MAX_COLUMNS)],
        builder.money,
        &choices.ignored_columns,
        choices.default_stock.is_some(),
    );
    let fields = Fields(fields.map_err(|cause| format!("row {}: {cause}", header.number))?);
    table.check_has(&[])?;

    let last = fields.0.iter().rfind(|field| **field != Field::Unnamed);
    let ends_in_optional_column = last.is_some_and(|last| !columns::REQUIRED.contains(last));
    let mut rows = Vec::new();
    for row in &table.rows {
        let shape = table.check_shape(row, ends_in_optional_column);
        if builder.check(row, shape).is_some() {
            rows.push(row);
        }
    }
    let groups = listing::group(rows, |row| match fields.product_of(row) {
        Some(product) => Key::Product(loosely(&from_cell(product.text))),
        None => Key::Row(row.number),
    });
    let listings = groups.into_iter().map(|rows| {
        let sku = fields.cell(rows[0], &Field::Sku);
        Listing {
            id: id_from_cell(fields.product_of(rows[0]).unwrap_or(sku).text),
            alias: "",
            name: fields.cell(rows[0], &Field::Name).text,
            rows,
        }
    });
    builder.add_each(listings.collect(), |builder, listing| {
        fields.add_listing(listing, builder)
    })
}

fn name(text: &str) -> Result<Name, String> {
    parse(&from_cell(text))
}

impl Fields {
    fn column<'a>(&self, field: &'a Field) -> Column<'a> {
        Column {
            heading: field.name(),
            at: self.0.iter().position(|found| found == field),
        }
    }

    fn cell<'a>(&self, row: &'a Row, field: &'a Field) -> Cell<'a> {
        row.cell(self.column(field))
    }

    /// The row's cells that are not blank.
    fn filled<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = (&'a Field, Cell<'a>)> {
        let fields = self.0.iter().take(row.cells.len()).enumerate();
        let cells = fields.map(|(at, field)| {
            let heading = field.name();
            let at = Some(at);
            (field, row.cell(Column { heading, at }))
        });
        cells.filter(|(_, cell)| !cell.is_blank())
    }

    /// The cell that says which product the row belongs to, if it belongs to one.
    fn product_of<'a>(&self, row: &'a Row) -> Option<Cell<'a>> {
        let mut filled = self.filled(row);
        let needs_product =
            filled.any(|(field, _)| matches!(field, Field::Option(_) | Field::Description));
        let by_name = needs_product.then(|| self.cell(row, &Field::Name));
        let cells = [Some(self.cell(row, &Field::Product)), by_name];
        cells.into_iter().flatten().find(|cell| !cell.is_blank())
    }

    fn add_listing(&self, listing: &Listing<'_>, builder: &mut Builder<'_>) -> Result<(), String> {
        let first_row = listing.rows[0];
        let Some(product_cell) = self.product_of(first_row) else {
            let item = self.item(first_row, builder)?;
            return builder.add_item(first_row, item);
        };

        // Rows with names of their own, such as "Hoodie in black", leave it to `product` to name
        // what they have in common.
        let first_name = loosely(listing.name);
        let has_one_name = listing
            .rows
            .iter()
            .all(|row| loosely(self.cell(row, &Field::Name).text) == first_name);
        let name_cell = if has_one_name {
            self.cell(first_row, &Field::Name)
        } else {
            product_cell
        };
        let description = listing.first(self.column(&Field::Description)).intact()?;
        let product = Product {
            name: name_cell.required(name)?,
            id: product_cell.required(|_| parse(&listing.id))?,
            description: builder.description(first_row, &from_cell(description))?,
            images: Vec::new(),
            limit_per_buyer: None,
        };
        let mut spellings = HashMap::new();
        for row in &listing.rows {
            if builder.is_full() {
                break;
            }
            let added = self.item(row, builder).and_then(|mut item| {
                item.product = Some(product.id.clone());
                item.options = as_first_spelt(&item.options, &mut spellings)?;
                if has_one_name {
                    item.name = product.name.clone();
                }
                let is_told_apart = !has_one_name || listing.rows.len() == 1;
                if !(is_told_apart && names_its_options(&item)) {
                    item.name = values::item_name(&item.name, &item.options)?;
                }
                builder.add_item(row, item)
            });
            builder.check(row, added);
        }
        builder.add_product(first_row, product);
        Ok(())
    }

    /// With no product yet.
    fn item(&self, row: &Row, builder: &mut Builder<'_>) -> Result<NewItem, String> {
        let mut metadata = Vec::new();
        for (field, cell) in self.filled(row) {
            if let Field::Metadata(key) = field {
                metadata.push((key.as_str(), from_cell(cell.intact()?)));
            }
        }
        let sku = self.cell(row, &Field::Sku);
        let limit = self.cell(row, &Field::Limit);
        let limit_mark = limit.decimal_mark(builder.money.mark);
        Ok(NewItem {
            sku: sku.required(|text| parse(&id_from_cell(numbers::unrounded(text)?)))?,
            name: self.cell(row, &Field::Name).required(name)?,
            price: builder
                .price(self.cell(row, &Field::Price))?
                .ok_or("price: is blank")?,
            stock: self.stock(row, builder)?,
            list_price: builder.price(self.cell(row, &Field::ListPrice))?,
            limit_per_buyer: limit.optional(|text| numbers::count(text, limit_mark, "2"))?,
            metadata: values::metadata(metadata)?,
            product: None,
            options: self.options(row)?,
            image_url: self.cell(row, &Field::Image).optional(parse)?,
        })
    }

    fn options(&self, row: &Row) -> Result<Options, String> {
        let mut pairs = Vec::new();
        for (field, cell) in self.filled(row) {
            if let Field::Option(option) = field {
                pairs.push((cell.read(|_| parse(option))?, cell.read(name)?));
            }
        }
        values::options(pairs)
    }

    fn stock(&self, row: &Row, builder: &mut Builder<'_>) -> Result<Option<Stock>, String> {
        let cell = self.cell(row, &Field::Stock);
        if cell.is_blank() && builder.choices.default_stock.is_some() {
            return Ok(builder.default_stock(row));
        }
        let mark = cell.decimal_mark(builder.money.mark);
        let stock = cell.read(|text| numbers::stock(text, mark));
        let hint = if cell.is_blank() {
            ", or give --default-stock"
        } else {
            ""
        };
        stock.map_err(|cause| cause + hint)
    }
}

/// So that `Black` and `black` in one product are one colour.
fn as_first_spelt(
    options: &Options,
    spellings: &mut HashMap<(Name, String), Name>,
) -> Result<Options, String> {
    let mut pairs = Vec::new();
    for (name, value) in options.iter() {
        let key = (name.clone(), loosely(value.as_str()));
        let first = spellings.entry(key).or_insert_with(|| value.clone());
        pairs.push((name.clone(), first.clone()));
    }
    values::options(pairs)
}

/// As "Hoodie, Black, M" does.
fn names_its_options(item: &NewItem) -> bool {
    let words = |text: &Name| {
        let spaced = text
            .as_str()
            .replace(|c: char| !c.is_alphanumeric() && c != '\'', " ");
        format!(" {} ", spaced.to_lowercase())
    };
    let name = words(&item.name);
    item.options
        .iter()
        .all(|(_, value)| name.contains(&words(value)))
}
