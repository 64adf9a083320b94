//! A sale's catalogue, which the ledger keeps apart from its terms and its items.

use std::collections::BTreeMap;
use std::sync::Arc;

use doorbuster_shared::ids::{ProductId, Sku};
use doorbuster_shared::product::{Options, Products, SaleLink};
use doorbuster_shared::sale::Item;
use doorbuster_shared::values::{Limit, Name, WebUrl};

use super::sale::StoredSale;

/// For each product that has had a limit ever since the sale's first order, the highest one.
pub type HighestLimits = Arc<BTreeMap<ProductId, Limit>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Catalogue {
    pub products: Products,
    pub highest_limits: HighestLimits,
    pub links: Vec<SaleLink>,
    pub price_note: Option<Name>,
    /// Of the items that have any of it.
    pub variants: BTreeMap<Sku, Variant>,
}

/// An item's part in the catalogue.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    pub product: Option<ProductId>,
    pub options: Options,
    pub image_url: Option<WebUrl>,
}

impl Catalogue {
    pub fn of(stored: &StoredSale) -> Self {
        let sale = &stored.sale;
        let variant_of = |item: &Item| {
            let variant = Variant {
                product: item.product.clone(),
                options: item.options.clone(),
                image_url: item.image_url.clone(),
            };
            (variant != Variant::default()).then(|| (item.sku.clone(), variant))
        };
        Self {
            products: sale.terms.products.clone(),
            highest_limits: stored.highest_product_limits.clone(),
            links: sale.terms.links.clone(),
            price_note: sale.terms.price_note.clone(),
            variants: sale.items.iter().filter_map(variant_of).collect(),
        }
    }

    /// Completes a sale that was read without it.
    pub fn add_to(&self, stored: &mut StoredSale) {
        stored.highest_product_limits = self.highest_limits.clone();
        let sale = &mut stored.sale;
        sale.terms.products = self.products.clone();
        sale.terms.links.clone_from(&self.links);
        sale.terms.price_note.clone_from(&self.price_note);
        for item in &mut sale.items {
            if let Some(variant) = self.variants.get(&item.sku) {
                item.product.clone_from(&variant.product);
                item.options.clone_from(&variant.options);
                item.image_url.clone_from(&variant.image_url);
            }
        }
    }
}
