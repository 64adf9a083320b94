//! From a sale file's fields to a new sale, with its own items or with imported ones.

use doorbuster::import::items::ImportedItems;
use doorbuster::import::numbers::{Money, quoted};
use doorbuster::{currency, export::major_units};
use doorbuster_shared::sale_input::{NewSale, ProductPatch};
use doorbuster_shared::{ids::ProductId, values::Currency};
use serde::Deserialize;
use serde_json::Value;

use super::SaleFile;
use super::document::{Fields, Node};

#[derive(Deserialize)]
struct WithCurrency {
    currency: Currency,
}

#[derive(Deserialize)]
struct WithId {
    id: ProductId,
}

pub fn with_own_items(mut fields: Fields) -> Result<SaleFile, String> {
    if fields.get_mut("items").is_none() {
        return Err(
            "there are no items: list them in this file, or give --items with a CSV".into(),
        );
    }
    let WithCurrency { currency } = fields.read()?;
    let money = money_in(&currency)?;
    spell_shipping_as_api(&mut fields, money)?;
    let mut whole_price = None;
    if let Some(Node::List(items)) = fields.get_mut("items") {
        for (index, item) in items.iter_mut().enumerate() {
            let Node::Object(item) = item else { continue };
            if let Some(Node::Scalar(price)) = item.get_mut("price") {
                whole_price = whole_price.or(price.as_u64().filter(|minor| *minor > 0));
            }
            spell_as_api(item, money).map_err(|cause| format!("items[{index}].{cause}"))?;
        }
    }

    let note = whole_price.filter(|_| money.exponent > 0).map(|minor| {
        format!(
            "A price with no quotes is in minor units: {minor} is {} {currency}. In quotes it is \
             in major ones, as in \"99.00\".",
            major_units(minor, money.exponent)
        )
    });
    Ok(SaleFile {
        sale: fields.read().map_err(with_hint)?,
        notes: note.into_iter().collect(),
    })
}

fn money_in(currency: &Currency) -> Result<Money<'_>, String> {
    Ok(Money {
        currency,
        exponent: currency::exponent(currency).map_err(|problem| problem.detail)?,
        mark: None,
    })
}

/// A rate's price is read as an item's is, and a country's code in either case.
fn spell_shipping_as_api(fields: &mut Fields, money: Money<'_>) -> Result<(), String> {
    let Some(Node::Object(shipping)) = fields.get_mut("shipping") else {
        return Ok(());
    };
    if let Some(Node::List(countries)) = shipping.get_mut("countries") {
        for country in countries {
            if let Node::Scalar(Value::String(code)) = country {
                *code = code.trim().to_ascii_uppercase();
            }
        }
    }
    if let Some(Node::List(rates)) = shipping.get_mut("rates") {
        for (index, rate) in rates.iter_mut().enumerate() {
            let Node::Object(rate) = rate else { continue };
            spell_as_api(rate, money)
                .map_err(|cause| format!("shipping.rates[{index}].{cause}"))?;
        }
    }
    Ok(())
}

/// Turns `"99.00"` into 9900, and `"unlimited"` into null.
fn spell_as_api(item: &mut Fields, money: Money<'_>) -> Result<(), String> {
    for field in ["price", "list_price"] {
        if let Some(Node::Scalar(price)) = item.get_mut(field)
            && let Some(text) = price.as_str()
        {
            let read = money
                .price(text)
                .map_err(|cause| format!("{field}: {cause}"))?;
            *price = read.get().into();
        }
    }
    if let Some(Node::Scalar(stock)) = item.get_mut("stock")
        && stock
            .as_str()
            .is_some_and(|text| text.eq_ignore_ascii_case("unlimited"))
    {
        *stock = Value::Null;
    }
    Ok(())
}

fn with_hint(detail: String) -> String {
    if detail.contains("price: invalid type") {
        format!(
            "{detail}; prices here are in minor units: 9900 for 99.00, or else \"99.00\" in quotes"
        )
    } else if detail.contains("stock: invalid type") {
        format!("{detail}, or \"unlimited\"")
    } else if detail.contains(".options.") && detail.contains("invalid type") {
        format!("{detail}; put it in quotes")
    } else {
        detail
    }
}

/// A sale whose items are in another file. Its `products` are changes to the imported ones.
pub struct Frame {
    sale: NewSale,
    changes: Vec<(ProductId, ProductPatch)>,
}

impl Frame {
    pub fn read(mut fields: Fields) -> Result<Self, String> {
        match fields.remove("items") {
            None => {}
            Some(Node::List(items)) if items.is_empty() => {}
            Some(_) => {
                return Err("there are items here and in --items; keep one of the two".into());
            }
        }
        fields.insert("items", Node::List(Vec::new()));
        let entries = match fields.remove("products") {
            None => Vec::new(),
            Some(Node::List(entries)) => entries,
            Some(_) => return Err("products: must be a list, which in TOML is [[products]]".into()),
        };
        let mut changes = Vec::new();
        for (index, entry) in entries.into_iter().enumerate() {
            let in_entry = |cause| format!("products[{index}]: {cause}");
            let Node::Object(mut entry) = entry else {
                return Err(in_entry("must be an object with an id".into()));
            };
            let WithId { id } = entry.read().map_err(in_entry)?;
            if changes.iter().any(|(earlier, _)| *earlier == id) {
                return Err(in_entry(format!("{} appears twice", quoted(id.as_str()))));
            }
            entry.remove("id");
            changes.push((id, entry.read().map_err(in_entry)?));
        }
        let WithCurrency { currency } = fields.read()?;
        spell_shipping_as_api(&mut fields, money_in(&currency)?)?;
        Ok(Self {
            sale: fields.read().map_err(with_hint)?,
            changes,
        })
    }

    pub fn currency(&self) -> &Currency {
        &self.sale.currency
    }

    pub fn fill(self, imported: ImportedItems) -> Result<SaleFile, String> {
        let Self { mut sale, changes } = self;
        let notes = super::notes_of(&imported);
        sale.products = imported.products;
        sale.items = imported.items;
        for (index, (id, patch)) in changes.iter().enumerate() {
            let Some(product) = sale.products.iter_mut().find(|it| it.id == *id) else {
                return Err(format!(
                    "products[{index}]: no product {} was taken from --items. A dry run without \
                     this entry lists the ids",
                    quoted(id.as_str())
                ));
            };
            patch.write_to(product);
        }

        Ok(SaleFile { sale, notes })
    }
}
