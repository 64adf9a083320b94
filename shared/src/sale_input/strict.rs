//! Products, links and shipping as a request has them. There an unknown field is a slip, and is
//! refused. In an answer or a snapshot it is a newer origin's, so [`Product`], [`SaleLink`] and
//! [`Shipping`] pass over it.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::checkout::{Country, Shipping, ShippingRate};
use crate::ids::ProductId;
use crate::limits;
use crate::product::{Product, Products, SaleLink};
use crate::values::{Description, Limit, Name, Price, WebUrl};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewProduct {
    id: ProductId,
    name: Name,
    description: Option<Description>,
    #[serde(default)]
    #[schemars(length(max = limits::IMAGES))]
    images: Vec<WebUrl>,
    /// Units, over all of the product's items.
    limit_per_buyer: Option<Limit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewSaleLink {
    label: Name,
    url: WebUrl,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, extend("maxItems" = limits::PRODUCTS))]
pub struct SentProducts(Vec<NewProduct>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline, extend("maxItems" = limits::LINKS))]
pub struct SentLinks(Vec<NewSaleLink>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewShipping {
    #[schemars(length(min = 1, max = limits::COUNTRIES))]
    countries: Vec<Country>,
    /// The shopper chooses one, for the whole order. With none, shipping is free.
    #[serde(default)]
    #[schemars(length(max = limits::SHIPPING_RATES))]
    rates: Vec<NewShippingRate>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewShippingRate {
    name: Name,
    price: Price,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct SentShipping(Option<NewShipping>);

impl From<SentShipping> for Option<Shipping> {
    fn from(SentShipping(sent): SentShipping) -> Self {
        let NewShipping { countries, rates } = sent?;
        let rate = |NewShippingRate { name, price }| ShippingRate { name, price };
        let rates = rates.into_iter().map(rate).collect();
        Some(Shipping { countries, rates })
    }
}

impl From<SentProducts> for Products {
    fn from(sent: SentProducts) -> Self {
        Vec::<Product>::from(sent).into()
    }
}

impl From<SentProducts> for Vec<Product> {
    fn from(SentProducts(sent): SentProducts) -> Self {
        let product = |new: NewProduct| Product {
            id: new.id,
            name: new.name,
            description: new.description,
            images: new.images,
            limit_per_buyer: new.limit_per_buyer,
        };
        sent.into_iter().map(product).collect()
    }
}

impl From<SentLinks> for Vec<SaleLink> {
    fn from(SentLinks(sent): SentLinks) -> Self {
        let link = |NewSaleLink { label, url }| SaleLink { label, url };
        sent.into_iter().map(link).collect()
    }
}

pub fn products<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Product>, D::Error> {
    SentProducts::deserialize(input).map(Vec::from)
}

pub fn links<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<SaleLink>, D::Error> {
    SentLinks::deserialize(input).map(Vec::from)
}

pub fn shipping<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Shipping>, D::Error> {
    SentShipping::deserialize(input).map(Option::from)
}
