//! Shopify's product export, with its classic headings or today's.
//!
//! The rows of a product share its handle. The first has the title and the names of the options,
//! and each holds a variant, a picture, or both.

use doorbuster_shared::values::{Name, Stock, WebUrl};
use doorbuster_shared::{
    product::{Options, Product},
    sale_input::NewItem,
};

use super::builder::Builder;
use super::html;
use super::listing::{self, Listing};
use super::table::Table;
use super::values::{self, parse};
use crate::import::numbers::{self, quoted};
use crate::import::rows::{Column, Row};
use crate::spreadsheet::id_from_cell;

const HANDLE: [&str; 2] = ["Handle", "URL handle"];

struct Columns<'a> {
    handle: Column<'a>,
    title: Column<'a>,
    body: Column<'a>,
    published: Column<'a>,
    status: Column<'a>,
    gift_card: Column<'a>,
    /// Each option's name and value.
    options: [(Column<'a>, Column<'a>); 3],
    sku: Column<'a>,
    barcode: Column<'a>,
    tracker: Column<'a>,
    quantity: Column<'a>,
    price: Column<'a>,
    compare_at_price: Column<'a>,
    image: Column<'a>,
    image_position: Column<'a>,
    variant_image: Column<'a>,
}

pub fn is_header(row: &Row) -> bool {
    row.column(&HANDLE).at.is_some() && row.column(&["Title", "Option1 Value"]).at.is_some()
}

pub fn read(table: &Table, builder: &mut Builder<'_>) -> Result<(), String> {
    let columns = Columns::of(table, &builder.choices.ignored_columns);
    table.check_has(&[columns.handle, columns.title, columns.price])?;
    if columns.quantity.at.is_none() && builder.choices.default_stock.is_none() {
        return Err(format!(
            "has no stock: there is no column {}, which Shopify leaves out for a shop with several \
             locations. Add it, or give all items the same with --default-stock",
            quoted(columns.quantity.heading)
        ));
    }

    let mut rows = Vec::new();
    for row in &table.rows {
        let shape = table.check_shape(row, true);
        let handle = shape.and_then(|()| row.cell(columns.handle).required(Ok));
        if builder.check(row, handle).is_some() {
            rows.push(row);
        }
    }
    let groups = listing::group(rows, |row| unguarded(row.cell(columns.handle).text));
    let listings = groups.into_iter().map(|rows| {
        let id = unguarded(rows[0].cell(columns.handle).text).to_owned();
        let mut listing = Listing {
            id,
            alias: "",
            name: "",
            rows,
        };
        listing.name = listing.first(columns.title).text;
        listing
    });
    builder.add_each(listings.collect(), |builder, listing| {
        columns.add_product(listing, builder)
    })
}

/// Shopify puts an apostrophe before what a spreadsheet would take for a number.
fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').unwrap_or(text)
}

impl<'a> Columns<'a> {
    fn of(table: &'a Table, ignored: &[String]) -> Self {
        let column = |headings: &[&'a str]| table.column(headings, ignored);
        Self {
            handle: column(&HANDLE),
            title: column(&["Title"]),
            body: column(&["Body (HTML)", "Description"]),
            published: column(&["Published", "Published on online store"]),
            status: column(&["Status"]),
            gift_card: column(&["Gift Card"]),
            options: [
                (column(&["Option1 Name"]), column(&["Option1 Value"])),
                (column(&["Option2 Name"]), column(&["Option2 Value"])),
                (column(&["Option3 Name"]), column(&["Option3 Value"])),
            ],
            sku: column(&["Variant SKU", "SKU"]),
            barcode: column(&["Variant Barcode", "Variant Barcodes", "Barcode", "Barcodes"]),
            tracker: column(&["Variant Inventory Tracker", "Inventory tracker"]),
            quantity: column(&["Variant Inventory Qty", "Inventory quantity"]),
            price: column(&["Variant Price", "Price"]),
            compare_at_price: column(&["Variant Compare At Price", "Compare-at price"]),
            image: column(&["Image Src", "Product image URL"]),
            image_position: column(&["Image Position"]),
            variant_image: column(&["Variant Image", "Variant image URL"]),
        }
    }

    fn add_product(&self, listing: &Listing<'a>, builder: &mut Builder<'_>) -> Result<(), String> {
        if let Some(state) = self.why_not_for_sale(listing)
            && !builder.takes_despite(listing, state)
        {
            return Ok(());
        }
        let variants = listing.rows.iter().filter(|row| self.is_variant(row));
        let variants: Vec<_> = variants.collect();
        if variants.is_empty() {
            builder.leave_out_all(listing, "it has no variant with a price");
            return Ok(());
        }
        for row in &listing.rows {
            let title = row.cell(self.title);
            if !title.is_blank() && title.text != listing.name {
                let cause = format!("its handle is also that of {}", quoted(listing.name));
                builder.check(row, Err::<(), _>(cause));
            }
        }

        let first_row = listing.rows[0];
        let body = listing.first(self.body).intact()?;
        let body = html::to_text(body, !body.contains('<'));
        let product = Product {
            id: parse(&listing.id).map_err(|cause| format!("the handle {cause}"))?,
            name: listing.first(self.title).required(parse)?,
            description: builder.description(first_row, &body)?,
            images: self.pictures(listing, builder),
            limit_per_buyer: None,
        };
        let mut option_names = Vec::new();
        for (name, _) in self.options {
            option_names.push(listing.first(name).optional(parse)?);
        }
        for row in variants {
            if builder.is_full() {
                break;
            }
            let item = self.item(row, &product, &option_names, builder);
            let added = item.and_then(|item| builder.add_item(row, item));
            builder.check(row, added);
        }
        builder.add_product(first_row, product);
        Ok(())
    }

    fn why_not_for_sale(&self, listing: &Listing<'a>) -> Option<&'static str> {
        let status = listing.first(self.status);
        if listing.first(self.gift_card).is_any(&["true", "1", "yes"]) {
            Some("a gift card")
        } else if status.is_any(&["draft"]) {
            Some("a draft")
        } else if status.is_any(&["archived"]) {
            Some("archived")
        } else if listing.first(self.published).is_any(&["false", "0", "no"]) {
            Some("not published")
        } else {
            None
        }
    }

    /// Any other row holds only a picture.
    fn is_variant(&self, row: &Row) -> bool {
        let values = self.options.map(|(_, value)| value);
        let mut columns = values.into_iter().chain([self.sku, self.price]);
        columns.any(|column| !row.cell(column).is_blank())
    }

    fn pictures(&self, listing: &Listing<'a>, builder: &mut Builder<'_>) -> Vec<WebUrl> {
        let mut rows = listing.rows.clone();
        rows.sort_by_cached_key(|row| {
            let position = row.cell(self.image_position).text;
            numbers::count(position, None, "1").unwrap_or(u64::MAX)
        });
        let picture = |row: &Row| builder.picture(row, row.cell(self.image).text);
        rows.into_iter().filter_map(picture).collect()
    }

    fn item(
        &self,
        row: &Row,
        product: &Product,
        option_names: &[Option<Name>],
        builder: &mut Builder<'_>,
    ) -> Result<NewItem, String> {
        let options = self.options(row, option_names)?;
        let handle = product.id.as_str();
        let own_sku = row.cell(self.sku);
        let sku = match own_sku.optional(|text| parse(numbers::unrounded(unguarded(text))?))? {
            Some(sku) => sku,
            None => {
                builder.remark(
                    row,
                    "The sku is blank, so one is made from the handle and options",
                );
                values::made_sku(handle, options.iter().map(|(_, value)| value))?
            }
        };
        let price = builder.price(row.cell(self.price))?;
        let price = price.ok_or_else(|| format!("{}: is blank", self.price.heading))?;
        let compare_at_price = builder.price(row.cell(self.compare_at_price))?;
        Ok(NewItem {
            sku,
            name: values::item_name(&product.name, &options)?,
            price,
            stock: self.stock(row, builder)?,
            // Shops leave 0.00 there, or the price itself, to mean that there is no reduction.
            list_price: compare_at_price.filter(|usual| *usual > price),
            limit_per_buyer: None,
            metadata: builder.references(row, &[("handle", handle)], row.cell(self.barcode))?,
            product: Some(product.id.clone()),
            options,
            image_url: builder.picture(row, row.cell(self.variant_image).text),
        })
    }

    fn options(&self, row: &Row, names: &[Option<Name>]) -> Result<Options, String> {
        let mut pairs = Vec::new();
        for ((name_column, value_column), name) in self.options.into_iter().zip(names) {
            let value = row.cell(value_column);
            // How Shopify writes a product that has no options.
            if value.is_any(&["Default Title"]) {
                continue;
            }
            match name {
                Some(name) if name.as_str() == "Title" && value.is_blank() => {}
                Some(name) => {
                    let value = value.required(|text| parse(&id_from_cell(text)))?;
                    pairs.push((name.clone(), value));
                }
                None if value.is_blank() => {}
                None => {
                    return Err(format!(
                        "{}: is blank in all rows of the product",
                        name_column.heading
                    ));
                }
            }
        }
        values::options(pairs)
    }

    fn stock(&self, row: &Row, builder: &mut Builder<'_>) -> Result<Option<Stock>, String> {
        let Some(count) = builder.count(row, row.cell(self.quantity))? else {
            return Ok(builder.default_stock(row));
        };
        let is_tracked = self.tracker.at.is_none() || !row.cell(self.tracker).is_blank();
        if is_tracked {
            return Ok(Some(count));
        }
        // Shopify sells these without end, so their 0 is no count.
        if count != Stock::MIN {
            builder.remark(
                row,
                "Shopify does not track the stock, and the file's quantity is taken",
            );
        } else if builder.choices.default_stock.is_some() {
            return Ok(builder.default_stock(row));
        } else {
            builder.remark(
                row,
                "Shopify does not track the stock, so it is 0 without --default-stock",
            );
        }
        Ok(Some(count))
    }
}
