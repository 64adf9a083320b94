//! Collects what a file gives: its products and items, the rows left out, the notes and the faults.
//! The rules that hold for every format are here.

use std::collections::HashMap;

use doorbuster_shared::ids::{ProductId, Sku};
use doorbuster_shared::product::Product;
use doorbuster_shared::values::{Description, Metadata, Price, Stock, WebUrl};
use doorbuster_shared::{limits, sale_input::NewItem};

use super::listing::{self, Listing};
use super::values::{metadata, parse};
use super::{Choices, FileFormat, ImportedItems, LeftOutRow};
use crate::import::numbers::{self, Money, quoted};
use crate::import::rows::{Cell, Row, too_many};
use crate::import::{row_list, some_of};

const FAULTS_SHOWN: usize = 20;

pub struct Builder<'a> {
    pub money: Money<'a>,
    pub choices: &'a Choices,
    pub notes: Vec<String>,
    products: Vec<Product>,
    items: Vec<NewItem>,
    left_out: Vec<LeftOutRow>,
    /// Notes that hold for several rows, with those rows.
    remarks: Vec<(&'static str, Vec<usize>)>,
    faults: Vec<(usize, String)>,
    rows_without_stock: Vec<usize>,
    rows_by_sku: HashMap<Sku, usize>,
    rows_by_variant: HashMap<(ProductId, String), usize>,
}

impl<'a> Builder<'a> {
    pub fn new(money: Money<'a>, choices: &'a Choices) -> Self {
        Self {
            money,
            choices,
            notes: Vec::new(),
            products: Vec::new(),
            items: Vec::new(),
            left_out: Vec::new(),
            remarks: Vec::new(),
            faults: Vec::new(),
            rows_without_stock: Vec::new(),
            rows_by_sku: HashMap::new(),
            rows_by_variant: HashMap::new(),
        }
    }

    /// Calls `add` for each listing that is picked. Its fault is laid at the listing's first row.
    pub fn add_each<'t>(
        &mut self,
        mut listings: Vec<Listing<'t>>,
        mut add: impl FnMut(&mut Self, &Listing<'t>) -> Result<(), String>,
    ) -> Result<(), String> {
        if self.has_picks() {
            let all = listings.len();
            listings = listing::pick(listings, &self.choices.picks)?;
            let picked = listings.len();
            self.notes
                .push(format!("Picked {picked} of {all} products."));
        }
        for listing in &listings {
            let items_before = self.items.len();
            let faults_before = self.faults.len();
            let left_out_before = self.left_out.len();
            let outcome = add(self, listing);
            self.check(listing.rows[0], outcome);

            let gave_nothing =
                self.items.len() == items_before && self.faults.len() == faults_before;
            if gave_nothing && self.has_picks() {
                let left_out = self.left_out.get(left_out_before);
                let reason = left_out.map_or("it has no items", |row| &row.reason);
                let id = quoted(&listing.id);
                return Err(format!("{id} was picked, but {reason}"));
            }
            // No more is learnt from reading on, and one row can stand for many items.
            if self.faults.len() > limits::ITEMS {
                return self.check_faults();
            }
            if self.is_full() || self.products.len() > limits::PRODUCTS {
                let excess = if self.is_full() {
                    too_many("items", limits::ITEMS)
                } else {
                    too_many("products", limits::PRODUCTS)
                };
                return Err(format!("{excess}; choose products with --pick"));
            }
        }
        Ok(())
    }

    pub fn has_picks(&self) -> bool {
        !self.choices.picks.is_empty()
    }

    /// Once it is, the file will be refused, and further items are wasted work.
    pub fn is_full(&self) -> bool {
        self.items.len() > limits::ITEMS
    }

    /// Keeps a row's fault for the end, so that all are listed together.
    pub fn check<T>(&mut self, row: &Row, outcome: Result<T, String>) -> Option<T> {
        let keep = |cause| self.faults.push((row.number, cause));
        outcome.map_err(keep).ok()
    }

    pub fn remark(&mut self, row: &Row, text: &'static str) {
        match self.remarks.iter_mut().find(|(known, _)| *known == text) {
            Some((_, rows)) => rows.push(row.number),
            None => self.remarks.push((text, vec![row.number])),
        }
    }

    pub fn leave_out(&mut self, row: &Row, name: &str, reason: &str) {
        self.left_out.push(LeftOutRow {
            row: row.number,
            name: name.chars().take(limits::NAME_CHARS).collect(),
            reason: reason.into(),
        });
    }

    pub fn leave_out_all(&mut self, listing: &Listing<'_>, reason: &str) {
        for row in &listing.rows {
            self.leave_out(row, listing.name, reason);
        }
    }

    /// For a product that the shop does not sell now, as `state` says. A drop's products are often
    /// drafts until it starts, so one that is picked is taken. Any other is left out.
    pub fn takes_despite(&mut self, listing: &Listing<'_>, state: &str) -> bool {
        if self.has_picks() {
            let id = quoted(&listing.id);
            self.notes.push(format!(
                "{id} is {state}, and is taken since it was picked."
            ));
        } else {
            self.leave_out_all(
                listing,
                &format!("it is {state}; --pick takes it all the same"),
            );
        }
        self.has_picks()
    }

    pub fn price(&self, cell: Cell<'_>) -> Result<Option<Price>, String> {
        let money = Money {
            mark: cell.decimal_mark(self.money.mark),
            ..self.money
        };
        cell.optional(|text| money.price(text))
    }

    /// An export's count of units, which is below zero if the shop has sold more than it has.
    pub fn count(&mut self, row: &Row, cell: Cell<'_>) -> Result<Option<Stock>, String> {
        let mark = cell.decimal_mark(self.money.mark);
        cell.optional(|text| {
            let text = text.strip_prefix('\'').unwrap_or(text);
            let Some(debt) = text.strip_prefix(['-', '−']) else {
                return numbers::count(text, mark, "100");
            };
            numbers::count::<Stock>(debt, mark, "100")?;
            self.remark(row, "The stock is below zero, and is taken as 0");
            Ok(Stock::MIN)
        })
    }

    /// For a row that gives no stock. With no default, the file is refused at the end.
    pub fn default_stock(&mut self, row: &Row) -> Option<Stock> {
        self.rows_without_stock.push(row.number);
        self.choices.default_stock.and_then(|stock| stock.0)
    }

    /// An export's picture. A bad address is not worth refusing the file for.
    pub fn picture(&mut self, row: &Row, address: &str) -> Option<WebUrl> {
        let url = address.replace(' ', "%20").parse().ok();
        if url.is_none() && !address.is_empty() {
            self.remark(row, "A picture is skipped, since it has no http(s) address");
        }
        url
    }

    pub fn description(&mut self, row: &Row, text: &str) -> Result<Option<Description>, String> {
        if text.is_empty() {
            return Ok(None);
        }
        let mut text = text.to_owned();
        if text.chars().count() > limits::DESCRIPTION_CHARS {
            self.remark(row, "The description is cut to the limit");
            text = text.chars().take(limits::DESCRIPTION_CHARS - 1).collect();
            text.push('…');
        }
        let description = parse(&text).map_err(|cause| format!("description: {cause}"))?;
        Ok(Some(description))
    }

    /// What the shop needs to find an export's item again. Blank values are left out.
    pub fn references(
        &mut self,
        row: &Row,
        ids: &[(&str, &str)],
        barcode: Cell<'_>,
    ) -> Result<Option<Metadata>, String> {
        let is_intact = barcode.read(numbers::unrounded).is_ok();
        if !is_intact {
            self.remark(
                row,
                "The barcode is skipped, since a spreadsheet has spoilt it",
            );
        }
        let barcode = is_intact.then(|| ("barcode", barcode.code()));
        let pairs = ids.iter().copied().chain(barcode);
        metadata(pairs.map(|(key, value)| (key, value.to_owned())))
    }

    /// Call it after the product's items. One that got none is dropped.
    pub fn add_product(&mut self, row: &Row, mut product: Product) {
        let is_ours = |item: &&NewItem| item.product.as_ref() == Some(&product.id);
        let items: Vec<_> = self.items.iter().rev().take_while(is_ours).collect();
        if items.is_empty() {
            return;
        }
        let mut pictures = std::mem::take(&mut product.images);
        if pictures.is_empty() {
            pictures.extend(items.iter().rev().filter_map(|item| item.image_url.clone()));
        }
        for picture in pictures {
            if product.images.contains(&picture) {
                continue;
            }
            if product.images.len() == limits::IMAGES {
                self.remark(
                    row,
                    "The product has more pictures than the limit, and keeps the first",
                );
                break;
            }
            product.images.push(picture);
        }
        if self.products.iter().any(|other| other.id == product.id) {
            let cause = format!("another product has the id {}", quoted(product.id.as_str()));
            self.faults.push((row.number, cause));
        }
        product.limit_per_buyer = self.choices.limit_per_product.or(product.limit_per_buyer);
        self.products.push(product);
    }

    /// Refuses an item that has another's sku, or another's options in the same product.
    pub fn add_item(&mut self, row: &Row, mut item: NewItem) -> Result<(), String> {
        if let Some(first) = self.rows_by_sku.get(&item.sku) {
            let sku = quoted(item.sku.as_str());
            return Err(format!("sku: {sku} is in row {first} too"));
        }
        self.rows_by_sku.insert(item.sku.clone(), row.number);
        match &item.product {
            Some(product) if !item.options.is_empty() => {
                let options = item.options.to_string();
                let variant = (product.clone(), options.to_lowercase());
                if let Some(first) = self.rows_by_variant.insert(variant, row.number) {
                    let options = quoted(&options);
                    return Err(format!(
                        "{options} is in row {first} of the same product too"
                    ));
                }
            }
            Some(_) => {}
            // It is a product in all but name.
            None => item.limit_per_buyer = item.limit_per_buyer.or(self.choices.limit_per_product),
        }
        self.items.push(item);
        Ok(())
    }

    pub fn finish(mut self, format: FileFormat) -> Result<ImportedItems, String> {
        self.check_faults()?;
        self.left_out.sort_by_key(|left_out| left_out.row);
        let left_out = some_of(
            self.left_out
                .iter()
                .map(|LeftOutRow { row, name, reason }| {
                    format!("row {row}, {} ({reason})", quoted(name))
                }),
        );
        if self.items.is_empty() {
            return Err(format!("has nothing to sell: {left_out}"));
        }
        if !self.rows_without_stock.is_empty() {
            let rows = row_list(&self.rows_without_stock);
            if self.choices.default_stock.is_none() {
                let mut fault = format!(
                    "the stock is blank in {rows}. Fill it in, or give those items the same with \
                     --default-stock: a number, or \"unlimited\""
                );
                if !left_out.is_empty() {
                    fault = format!("{fault}. These will be left out: {left_out}");
                }
                return Err(fault);
            }
            self.notes
                .push(format!("The default stock is used: {rows}."));
        }
        for (text, rows) in self.remarks {
            self.notes.push(format!("{text}: {}.", row_list(&rows)));
        }
        Ok(ImportedItems {
            format,
            products: self.products,
            items: self.items,
            left_out: self.left_out,
            notes: self.notes,
        })
    }

    fn check_faults(&mut self) -> Result<(), String> {
        self.faults.sort_by_key(|(row, _)| *row);
        self.faults.dedup_by_key(|(row, _)| *row);
        let shown = self.faults.iter().take(FAULTS_SHOWN);
        let shown: Vec<_> = shown
            .map(|(row, cause)| format!("row {row}: {cause}"))
            .collect();
        let shown = shown.join("\n  ");
        match self.faults.len() {
            0 => Ok(()),
            1 => Err(shown),
            count @ ..=FAULTS_SHOWN => Err(format!("{count} rows are wrong:\n  {shown}")),
            count => Err(format!(
                "{count} rows are wrong, of which the first {FAULTS_SHOWN} are:\n  {shown}"
            )),
        }
    }
}
