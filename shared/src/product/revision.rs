//! The request that adds and changes many of a sale's items at once.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Options;
use crate::ids::{ProductId, Sku};
use crate::input::sent;
use crate::limits;
use crate::sale::Item;
use crate::sale_input::{NewItem, SentProducts};
use crate::values::{Limit, Metadata, Name, Price, Stock, WebUrl};

/// It applies as a whole or not at all. What it does not name stays as it is.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({"change": [{"sku": "boot-40", "price": 9_900}]}))]
pub struct ItemRevision {
    /// Products to add at the end. One whose id the sale has is passed over.
    pub products: Option<SentProducts>,
    /// Items to add at the end. Each sku must be new to the sale.
    #[serde(default)]
    #[schemars(length(max = limits::ITEMS))]
    pub add: Vec<NewItem>,
    /// Changes to items that the sale has.
    #[serde(default)]
    #[schemars(length(max = limits::ITEMS))]
    pub change: Vec<ItemEdit>,
}

/// A field that is left out stays as it is. Null clears an optional one.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ItemEdit {
    pub sku: Sku,
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Name>,
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
    /// Null is unlimited.
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<Option<Stock>>,
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list_price: Option<Option<Price>>,
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit_per_buyer: Option<Option<Limit>>,
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Option<Metadata>>,
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<Option<ProductId>>,
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Options>,
    #[serde(default, deserialize_with = "sent")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_url: Option<Option<WebUrl>>,
}

impl ItemEdit {
    /// Only for an item of which nothing is held or sold, since all of a new stock is available.
    pub fn write_to(&self, item: &mut Item) {
        set(&mut item.name, self.name.as_ref());
        set(&mut item.price, self.price.as_ref());
        set(&mut item.list_price, self.list_price.as_ref());
        set(&mut item.limit_per_buyer, self.limit_per_buyer.as_ref());
        set(&mut item.metadata, self.metadata.as_ref());
        set(&mut item.product, self.product.as_ref());
        set(&mut item.options, self.options.as_ref());
        set(&mut item.image_url, self.image_url.as_ref());
        if let Some(stock) = self.stock {
            item.total = stock.map(|stock| stock.get().into());
            item.available = item.total;
        }
    }
}

fn set<T: Clone>(field: &mut T, sent: Option<&T>) {
    if let Some(value) = sent {
        field.clone_from(value);
    }
}
