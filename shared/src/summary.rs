//! A sale without its items, for lists. Its size does not depend on how many items there are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::draw::{Draw, Mode};
use crate::ids::SaleId;
use crate::product::{self, Products};
use crate::sale::{Item, Offer, Sale, Status};
use crate::snapshot::{PublicItem, Snapshot};
use crate::timestamp::Timestamp;
use crate::values::{Currency, Group, Name, Price, WebUrl};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SaleSummary {
    pub id: SaleId,
    /// Tells the sale from a deleted one that had the same id.
    pub created_at: Option<Timestamp>,
    pub title: Name,
    /// The sale's own picture, or else the first of a product, or else of an item.
    pub image_url: Option<WebUrl>,
    pub currency: Currency,
    pub currency_exponent: u8,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    pub test: bool,
    pub invited_group: Option<Group>,
    pub public_from: Option<Timestamp>,
    pub mode: Mode,
    /// Null unless the sale is a draw.
    pub draw: Option<Draw>,
    pub status: Status,
    pub goods: Goods,
}

/// What a sale's items come to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Goods {
    pub item_count: u32,
    /// How many of the items have a limited stock.
    pub limited_count: u32,
    /// The name of the limited item, if there is exactly one.
    pub limited_name: Option<Name>,
    /// Of the limited items together.
    pub total: u64,
    /// Of the limited items together.
    pub available: u64,
    /// Whether some units are held but unpaid, and so could come back.
    pub may_return: bool,
    pub lowest_price: u64,
    /// That of the first item with the lowest price.
    pub list_price: Option<Price>,
    pub highest_price: u64,
}

/// What the edge keeps of a listed sale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LightSnapshot {
    /// It has no items, products, links, crowd or description. Its `image_url` is the summary's.
    pub snapshot: Snapshot,
    pub goods: Goods,
}

/// The sales that shoppers see in the list, sorted by id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LightListing {
    pub sales: Vec<LightSnapshot>,
}

/// An item, from the ledger or from a snapshot.
struct Good<'a> {
    name: &'a Name,
    price: Price,
    list_price: Option<Price>,
    total: Option<u64>,
    offer: Offer,
}

impl<'a> From<&'a Item> for Good<'a> {
    fn from(item: &'a Item) -> Self {
        Self {
            name: &item.name,
            price: item.price,
            list_price: item.list_price,
            total: item.total,
            offer: item.offer(),
        }
    }
}

impl<'a> From<&'a PublicItem> for Good<'a> {
    fn from(item: &'a PublicItem) -> Self {
        Self {
            name: &item.name,
            price: item.price,
            list_price: item.list_price,
            total: item.total,
            offer: item.offer(),
        }
    }
}

impl Goods {
    fn of<'a>(items: impl Iterator<Item = Good<'a>>) -> Self {
        let mut goods = Self::default();
        for item in items {
            let price = item.price.get();
            if goods.item_count == 0 || price < goods.lowest_price {
                goods.lowest_price = price;
                goods.list_price = item.list_price;
            }
            goods.highest_price = goods.highest_price.max(price);
            goods.item_count += 1;
            goods.may_return |= item.offer.may_return;
            if let Some(available) = item.offer.available {
                goods.limited_count += 1;
                goods.limited_name = (goods.limited_count == 1).then(|| item.name.clone());
                goods.total += item.total.unwrap_or(available);
                goods.available += available;
            }
        }
        goods
    }

    const fn has_units(&self) -> bool {
        self.available > 0 || self.limited_count < self.item_count
    }
}

impl LightSnapshot {
    /// It copies no item.
    pub fn new(sale: &Sale) -> Self {
        let mut snapshot = Snapshot::without_items(sale);
        let products = sale.terms.products.with_items(&sale.items);
        let of_items = sale.items.iter().flat_map(|item| &item.image_url);
        let picture = product::picture(sale.terms.image_url.as_ref(), &products, of_items);
        snapshot.sale.image_url = picture.cloned();
        snapshot.sale.description = None;
        snapshot.sale.links = Vec::new();
        Self {
            snapshot,
            goods: Goods::of(sale.items.iter().map(Good::from)),
        }
    }

    /// The summary with its status by the caller's clock.
    pub fn summary_at(&self, now: Timestamp) -> SaleSummary {
        SaleSummary::new(&self.snapshot, self.goods.clone(), now)
    }
}

impl From<Snapshot> for LightSnapshot {
    fn from(mut snapshot: Snapshot) -> Self {
        snapshot.sale.image_url = snapshot.sale.picture().cloned();
        let items = std::mem::take(&mut snapshot.sale.items);
        snapshot.sale.products = Products::default();
        snapshot.sale.links = Vec::new();
        snapshot.sale.description = None;
        snapshot.crowd = Vec::new();
        Self {
            snapshot,
            goods: Goods::of(items.iter().map(Good::from)),
        }
    }
}

impl SaleSummary {
    /// The summary of a whole snapshot, with its status by the caller's clock.
    pub fn of(snapshot: &Snapshot, now: Timestamp) -> Self {
        let goods = Goods::of(snapshot.sale.items.iter().map(Good::from));
        Self::new(snapshot, goods, now)
    }

    fn new(snapshot: &Snapshot, goods: Goods, now: Timestamp) -> Self {
        let sale = &snapshot.sale;
        let status = snapshot.window().status(now, goods.has_units());
        Self {
            id: sale.id.clone(),
            created_at: sale.created_at,
            title: sale.title.clone(),
            image_url: sale.picture().cloned(),
            currency: sale.currency.clone(),
            currency_exponent: sale.currency_exponent,
            starts_at: sale.starts_at,
            ends_at: sale.ends_at,
            test: sale.test,
            invited_group: sale.invited_group.clone(),
            public_from: sale.public_from,
            mode: sale.mode,
            draw: snapshot.draw_when(status),
            status,
            goods,
        }
    }
}
