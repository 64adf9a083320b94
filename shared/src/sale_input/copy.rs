//! The request that copies a sale.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NewItem, NewSale};
use crate::ids::SaleId;
use crate::problem::Problem;
use crate::sale::{Item, Sale};
use crate::timestamp::Timestamp;
use crate::values::{Name, Stock};

/// A new sale with the terms, products and items of another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaleCopy {
    pub id: SaleId,
    pub starts_at: Timestamp,
    /// By default the copy lasts as long as the original.
    pub ends_at: Option<Timestamp>,
    pub title: Option<Name>,
    pub test: Option<bool>,
    pub listed: Option<bool>,
    /// By default the copy is a draft if the original is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub draft: Option<bool>,
}

impl SaleCopy {
    /// A copy that differs only in what it must.
    pub const fn new(id: SaleId, starts_at: Timestamp) -> Self {
        Self {
            id,
            starts_at,
            ends_at: None,
            title: None,
            test: None,
            listed: None,
            draft: None,
        }
    }

    /// The request that makes the copy. Each item has its whole `total` again, and a product that
    /// has no item is left out.
    pub fn of(self, original: Sale) -> Result<NewSale, Problem> {
        let Sale { terms, items, .. } = original;
        let later_ms = self.starts_at.ms_since(terms.starts_at);
        Ok(NewSale {
            id: self.id,
            title: self.title.unwrap_or(terms.title),
            description: terms.description,
            image_url: terms.image_url,
            checkout_url: terms.checkout_url,
            currency: terms.currency,
            starts_at: self.starts_at,
            ends_at: self.ends_at.unwrap_or(terms.ends_at.plus_ms(later_ms)),
            limit_per_buyer: terms.limit_per_buyer,
            pay_within_seconds: terms.pay_within_seconds,
            cooldown_seconds: terms.cooldown_seconds,
            expected_buyers: terms.expected_buyers,
            shards: terms.shards,
            show_winners: terms.show_winners,
            listed: self.listed.unwrap_or(terms.listed),
            draft: self.draft.unwrap_or(terms.draft),
            test: self.test.unwrap_or(terms.test),
            mode: terms.mode,
            waitlist: terms.waitlist,
            waitlist_size: terms.waitlist_size,
            turnstile: terms.turnstile,
            invited_group: terms.invited_group,
            public_from: terms.public_from.map(|from| from.plus_ms(later_ms)),
            products: terms.products.with_items(&items).to_vec(),
            links: terms.links,
            price_note: terms.price_note,
            checkout: terms.checkout,
            shipping: terms.shipping,
            automatic_tax: terms.automatic_tax,
            limit_by: terms.limit_by,
            room_opens_at: terms.room_opens_at.map(|at| at.plus_ms(later_ms)),
            admit_per_minute: terms.admit_per_minute,
            items: items.into_iter().map(as_new).collect::<Result<_, _>>()?,
        })
    }
}

fn as_new(item: Item) -> Result<NewItem, Problem> {
    let stock = |total: u64| {
        let stock = u32::try_from(total)
            .ok()
            .and_then(|it| Stock::try_from(it).ok());
        stock.ok_or_else(|| Problem::wrong_state(format!("{} has too many units", item.sku)))
    };
    Ok(NewItem {
        stock: item.total.map(stock).transpose()?,
        sku: item.sku,
        name: item.name,
        price: item.price,
        list_price: item.list_price,
        limit_per_buyer: item.limit_per_buyer,
        metadata: item.metadata,
        product: item.product,
        options: item.options,
        image_url: item.image_url,
    })
}
