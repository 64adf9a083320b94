//! The requests that create and change a sale.
//!
//! What is empty of a catalogue, and a checkout's defaults, are not written. So an origin that
//! knows neither takes a sale that uses neither.

mod copy;
mod strict;

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::checkout::{CheckoutKind, LimitBy, Shipping};
use crate::draw::Mode;
use crate::ids::{ProductId, SaleId, Sku};
use crate::input::{nullable, sent};
use crate::product::{Options, Product, Products, SaleLink, check_catalogue};
use crate::sale::{Item, Terms, preview};
use crate::values::{
    AdmitPerMinute, CooldownSeconds, Currency, Description, ExpectedBuyers, Group, HoldSeconds,
    Limit, Metadata, Name, Price, Shards, Stock, WaitlistSize, WebUrl,
};
use crate::{limits, problem::Problem, timestamp::Timestamp};
pub use copy::SaleCopy;
pub use strict::{SentLinks, SentProducts, SentShipping};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(example = serde_json::json!({
    "id": "autumn-boots", "title": "Autumn boots", "currency": "EUR",
    "starts_at": "2030-10-01T09:00:00+02:00", "ends_at": "2030-10-01T12:00:00+02:00",
    "items": [{"sku": "boot-40", "name": "Boot, size 40", "price": 12_000, "stock": 50}],
}))]
pub struct NewSale {
    pub id: SaleId,
    pub title: Name,
    pub description: Option<Description>,
    pub image_url: Option<WebUrl>,
    /// The shop's checkout. A held order's `checkout_url` is this, with a signed token.
    pub checkout_url: Option<WebUrl>,
    pub currency: Currency,
    pub starts_at: Timestamp,
    pub ends_at: Timestamp,
    /// Units, over all of a buyer's live orders in the sale.
    #[serde(default)]
    pub limit_per_buyer: Limit,
    #[serde(default)]
    pub pay_within_seconds: HoldSeconds,
    /// The least time between one buyer's purchase attempts with different links.
    pub cooldown_seconds: Option<CooldownSeconds>,
    /// A hint of how many buyers may be present at the start, for those who wait on no page.
    pub expected_buyers: Option<ExpectedBuyers>,
    /// How many parts the gate is split into, to spread over a Redis Cluster. Fixed at creation.
    #[serde(default)]
    pub shards: Shards,
    #[serde(default)]
    pub show_winners: bool,
    /// Whether `GET /api/sales` shows it.
    #[serde(default = "listed_by_default")]
    pub listed: bool,
    /// Shoppers cannot see a draft or take part in it, until a patch sets this to false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub draft: bool,
    /// A rehearsal. Fixed at creation, and marked on its orders and events.
    #[serde(default)]
    pub test: bool,
    /// Fixed at creation.
    #[serde(default)]
    pub mode: Mode,
    /// Whether buyers who hear `sold_out` can queue for freed units. Not for a draw, whose ranking
    /// is its queue.
    #[serde(default)]
    pub waitlist: bool,
    #[serde(default)]
    pub waitlist_size: WaitlistSize,
    /// Whether a link needs a passed Turnstile challenge.
    #[serde(default)]
    pub turnstile: bool,
    /// If set, only buyers whose token has it among its `groups` take part.
    pub invited_group: Option<Group>,
    /// With `invited_group`: when the sale opens to everyone else.
    pub public_from: Option<Timestamp>,
    /// Each must have at least one item.
    #[serde(default, deserialize_with = "strict::products")]
    #[schemars(with = "SentProducts")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub products: Vec<Product>,
    /// Shown at the foot of the sale's page: the terms, the privacy notice, a size guide.
    #[serde(default, deserialize_with = "strict::links")]
    #[schemars(with = "SentLinks")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<SaleLink>,
    /// Shown beside the price, such as "Incl. VAT, plus shipping".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price_note: Option<Name>,
    /// It cannot change once the sale has an order.
    #[serde(default, skip_serializing_if = "CheckoutKind::is_shop")]
    pub checkout: CheckoutKind,
    /// With the checkout `stripe`. Without it, nobody is asked for an address to ship to.
    #[serde(default, deserialize_with = "strict::shipping")]
    #[schemars(with = "SentShipping")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shipping: Option<Shipping>,
    /// With the checkout `stripe`: whether Stripe Tax works out the tax.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub automatic_tax: bool,
    /// Orders that share one of these count as one buyer's, for every limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub limit_by: Vec<LimitBy>,
    /// With the mode `waiting_room`: from when shoppers can join. By default that is 30 minutes
    /// before the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub room_opens_at: Option<Timestamp>,
    /// With the mode `waiting_room`: about the most shoppers a minute who are sent on to pay.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub admit_per_minute: Option<AdmitPerMinute>,
    #[schemars(length(min = 1, max = limits::ITEMS))]
    pub items: Vec<NewItem>,
}

const fn listed_by_default() -> bool {
    true
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["sku", "name", "price", "stock"]))]
pub struct NewItem {
    pub sku: Sku,
    pub name: Name,
    pub price: Price,
    /// Null is unlimited. Leaving it out is an error.
    #[serde(deserialize_with = "nullable")]
    pub stock: Option<Stock>,
    pub list_price: Option<Price>,
    pub limit_per_buyer: Option<Limit>,
    pub metadata: Option<Metadata>,
    /// The id of one of the sale's `products`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<ProductId>,
    #[serde(default, skip_serializing_if = "Options::is_empty")]
    pub options: Options,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_url: Option<WebUrl>,
}

/// An item whose sku is in the path. Of `product`, `options` and `image_url`, one that is left out
/// stays as it is.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["name", "price", "stock"]))]
pub struct ItemPut {
    /// If given, it must be the path's.
    pub sku: Option<Sku>,
    pub name: Name,
    pub price: Price,
    /// Null is unlimited. Leaving it out is an error.
    #[serde(deserialize_with = "nullable")]
    pub stock: Option<Stock>,
    pub list_price: Option<Price>,
    pub limit_per_buyer: Option<Limit>,
    pub metadata: Option<Metadata>,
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StockChange {
    pub sku: Sku,
    /// Units to add, or if negative, free units to take away.
    #[schemars(range(min = -1_000_000_000, max = 1_000_000_000))]
    pub delta: i64,
}

macro_rules! patch {
    ($name:ident for $target:ty; $($(#[$attribute:meta])* $field:ident: $type:ty,)*) => {
        /// A field that is left out stays as it is. Null clears an optional one.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $(
                #[serde(default, deserialize_with = "sent")]
                #[serde(skip_serializing_if = "Option::is_none")]
                $(#[$attribute])*
                pub $field: Option<$type>,
            )*
        }

        impl $name {
            /// Sets the fields that were sent, and checks nothing.
            pub fn write_to(&self, target: &mut $target) {
                $(if let Some(value) = &self.$field {
                    target.$field = value.clone().into();
                })*
            }
        }
    };
}

patch! {
    ItemPatch for Item;
    name: Name,
    image_url: Option<WebUrl>,
    options: Options,
}

patch! {
    ProductPatch for Product;
    name: Name,
    description: Option<Description>,
    #[schemars(length(max = limits::IMAGES))]
    images: Vec<WebUrl>,
    limit_per_buyer: Option<Limit>,
}

patch! {
    SalePatch for Terms;
    title: Name,
    description: Option<Description>,
    image_url: Option<WebUrl>,
    checkout_url: Option<WebUrl>,
    starts_at: Timestamp,
    ends_at: Timestamp,
    limit_per_buyer: Limit,
    pay_within_seconds: HoldSeconds,
    cooldown_seconds: Option<CooldownSeconds>,
    expected_buyers: Option<ExpectedBuyers>,
    show_winners: bool,
    listed: bool,
    /// False publishes a draft. A sale can become one again until anyone has taken part in it.
    draft: bool,
    waitlist: bool,
    waitlist_size: WaitlistSize,
    turnstile: bool,
    invited_group: Option<Group>,
    public_from: Option<Timestamp>,
    /// All of them, in place of those that the sale has.
    products: SentProducts,
    links: SentLinks,
    price_note: Option<Name>,
    checkout: CheckoutKind,
    shipping: SentShipping,
    automatic_tax: bool,
    limit_by: Vec<LimitBy>,
    room_opens_at: Option<Timestamp>,
    admit_per_minute: Option<AdmitPerMinute>,
}

impl SalePatch {
    /// It fails if the fields then contradict each other. `terms` has been changed all the same, so
    /// the caller must discard it.
    pub fn apply(&self, terms: &mut Terms) -> Result<(), Problem> {
        self.write_to(terms);
        check_terms_agree(terms)
    }
}

/// Refuses fields that are each valid, and contradict each other.
fn check_terms_agree(terms: &Terms) -> Result<(), Problem> {
    let starts_at = terms.starts_at;
    if terms.ends_at <= starts_at {
        return Err(Problem::invalid(format!(
            "ends_at: must be after starts_at ({starts_at})"
        )));
    }
    if terms.public_from.is_some() && terms.invited_group.is_none() {
        return Err(Problem::invalid(
            "public_from: needs an invited_group, whose members buy before then",
        ));
    }
    if terms.public_from.is_some_and(|from| from <= starts_at) {
        return Err(Problem::invalid(format!(
            "public_from: must be after starts_at ({starts_at})"
        )));
    }
    if terms.waitlist && terms.mode == Mode::Draw {
        return Err(Problem::invalid(
            "waitlist: is for first-come sales and waiting rooms; a draw's ranking is its waitlist",
        ));
    }
    check_room(terms)?;
    check_checkout(terms)
}

fn check_room(terms: &Terms) -> Result<(), Problem> {
    let for_room = [
        ("room_opens_at", terms.room_opens_at.is_some()),
        ("admit_per_minute", terms.admit_per_minute.is_some()),
    ];
    check_needs(
        for_room,
        terms.mode == Mode::WaitingRoom,
        "the mode \"waiting_room\"",
    )?;
    let starts_at = terms.starts_at;
    if terms.room_opens_at.is_some_and(|at| at > starts_at) {
        let detail = format!("room_opens_at: must not be after starts_at ({starts_at})");
        return Err(Problem::invalid(detail));
    }
    Ok(())
}

/// Refuses the first of the fields that is set, unless the sale has what they need.
fn check_needs(fields: [(&str, bool); 2], has_it: bool, needed: &str) -> Result<(), Problem> {
    match fields.into_iter().find(|&(_, is_set)| is_set && !has_it) {
        Some((field, _)) => Err(Problem::invalid(format!("{field}: needs {needed}"))),
        None => Ok(()),
    }
}

fn check_checkout(terms: &Terms) -> Result<(), Problem> {
    let for_stripe = [
        ("shipping", terms.shipping.is_some()),
        ("automatic_tax", terms.automatic_tax),
    ];
    let has_stripe = terms.checkout == CheckoutKind::Stripe;
    check_needs(for_stripe, has_stripe, "the checkout \"stripe\"")?;
    for (index, kind) in terms.limit_by.iter().enumerate() {
        if terms.limit_by[..index].contains(kind) {
            return Err(Problem::invalid(format!("limit_by: {kind} appears twice")));
        }
    }
    terms.shipping.as_ref().map_or(Ok(()), Shipping::check)
}

impl NewSale {
    /// Checks what no single field can, and gives the sale's parts.
    pub fn into_parts(self, currency_exponent: u8) -> Result<(SaleId, Terms, Vec<Item>), Problem> {
        if preview::is_preview(&self.id) {
            return Err(Problem::invalid("id: has the shape of a preview's id"));
        }
        if !(1..=limits::ITEMS).contains(&self.items.len()) {
            let count = self.items.len();
            return Err(Problem::invalid(format!(
                "items: must hold 1 to {} items, not {count}",
                limits::ITEMS
            )));
        }
        let mut seen = HashSet::new();
        for (index, item) in self.items.iter().enumerate() {
            let sku = item.sku.as_str();
            if !seen.insert(sku) {
                return Err(Problem::invalid(format!(
                    "items[{index}].sku: {sku:?} appears twice"
                )));
            }
        }
        let terms = Terms {
            title: self.title,
            description: self.description,
            image_url: self.image_url,
            checkout_url: self.checkout_url,
            currency: self.currency,
            currency_exponent,
            starts_at: self.starts_at,
            ends_at: self.ends_at,
            limit_per_buyer: self.limit_per_buyer,
            pay_within_seconds: self.pay_within_seconds,
            cooldown_seconds: self.cooldown_seconds,
            expected_buyers: self.expected_buyers,
            shards: self.shards,
            show_winners: self.show_winners,
            listed: self.listed,
            draft: self.draft,
            test: self.test,
            mode: self.mode,
            waitlist: self.waitlist,
            waitlist_size: self.waitlist_size,
            turnstile: self.turnstile,
            invited_group: self.invited_group,
            public_from: self.public_from,
            products: self.products.into(),
            links: self.links,
            price_note: self.price_note,
            checkout: self.checkout,
            shipping: self.shipping,
            automatic_tax: self.automatic_tax,
            limit_by: self.limit_by,
            room_opens_at: self.room_opens_at,
            admit_per_minute: self.admit_per_minute,
        };
        check_terms_agree(&terms)?;
        let items: Vec<Item> = self.items.into_iter().map(Item::from).collect();
        check_catalogue(&terms, &items)?;
        check_products_have_items(&terms.products, &items)?;
        Ok((self.id, terms, items))
    }
}

/// In a new sale such a product is a slip, which would leave its items without their limit.
fn check_products_have_items(products: &Products, items: &[Item]) -> Result<(), Problem> {
    let used: HashSet<_> = items.iter().flat_map(|item| &item.product).collect();
    for (index, Product { id, .. }) in products.iter().enumerate() {
        if !used.contains(id) {
            return Err(Problem::invalid(format!(
                "products[{index}]: no item has {:?} as its product",
                id.as_str()
            )));
        }
    }
    Ok(())
}

impl From<NewItem> for Item {
    fn from(item: NewItem) -> Self {
        let NewItem {
            sku,
            name,
            price,
            stock,
            list_price,
            limit_per_buyer,
            metadata,
            product,
            options,
            image_url,
        } = item;
        let total = stock.map(|stock| stock.get().into());
        Self {
            sku,
            name,
            price,
            list_price,
            limit_per_buyer,
            metadata,
            product,
            options,
            image_url,
            total,
            held: 0,
            sold: 0,
            available: total,
            for_waitlist: 0,
        }
    }
}

impl ItemPut {
    /// Takes what the request leaves out from the item that it replaces. So a client that knows
    /// nothing of products does not take an item out of its own.
    pub fn over(mut self, earlier: &Item) -> Self {
        self.product.get_or_insert_with(|| earlier.product.clone());
        self.options.get_or_insert_with(|| earlier.options.clone());
        self.image_url
            .get_or_insert_with(|| earlier.image_url.clone());
        self
    }

    pub fn into_item(self, sku: Sku) -> Result<Item, Problem> {
        let Self {
            sku: in_body,
            name,
            price,
            stock,
            list_price,
            limit_per_buyer,
            metadata,
            product,
            options,
            image_url,
        } = self;
        if in_body.is_some_and(|in_body| in_body != sku) {
            return Err(Problem::invalid("sku: must be the same as in the path"));
        }
        Ok(NewItem {
            sku,
            name,
            price,
            stock,
            list_price,
            limit_per_buyer,
            metadata,
            product: product.flatten(),
            options: options.unwrap_or_default(),
            image_url: image_url.flatten(),
        }
        .into())
    }
}
