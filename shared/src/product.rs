//! A sale's catalogue: products, the options that tell a product's items apart, and the shop's
//! links.

pub mod revision;

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::{Error as _, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::checked::inline_schema;
use crate::ids::ProductId;
use crate::input::{Invalid, to_json};
use crate::sale::{Item, Terms};
use crate::values::{Description, Limit, Name, WebUrl};
use crate::{limits, problem::Problem};

/// What a shopper thinks of as one thing. Its items are its colours and sizes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Product {
    pub id: ProductId,
    pub name: Name,
    pub description: Option<Description>,
    #[serde(default)]
    #[schemars(length(max = limits::IMAGES))]
    pub images: Vec<WebUrl>,
    /// Units, over all of the product's items.
    pub limit_per_buyer: Option<Limit>,
}

/// A sale's products, in the order that they are shown. Copies share their texts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Products(Arc<Vec<Product>>);

/// A page of the shop's own, such as its terms or a size guide.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SaleLink {
    pub label: Name,
    pub url: WebUrl,
}

/// What tells an item from the others of its product, such as `Colour: Black, Size: M`. It is a
/// JSON object that keeps its order, so do not pass it through `serde_json::Value`, which sorts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options(Vec<(Name, Name)>);

impl Products {
    pub fn find(&self, id: &ProductId) -> Option<&Product> {
        self.iter().find(|product| product.id == *id)
    }

    /// Those that one of `items` belongs to.
    pub fn with_items(&self, items: &[Item]) -> Self {
        let used: HashSet<_> = items.iter().flat_map(|item| &item.product).collect();
        let is_used = |product: &&Product| used.contains(&product.id);
        if self.iter().all(|product| is_used(&product)) {
            return self.clone();
        }
        let products: Vec<Product> = self.iter().filter(is_used).cloned().collect();
        products.into()
    }
}

impl From<Vec<Product>> for Products {
    fn from(products: Vec<Product>) -> Self {
        Self(Arc::new(products))
    }
}

impl std::ops::Deref for Products {
    type Target = [Product];

    fn deref(&self) -> &[Product] {
        &self.0
    }
}

impl Serialize for Products {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Products {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Vec::deserialize(input).map(Self::from)
    }
}

impl JsonSchema for Products {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Products".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Vec::<Product>::json_schema(generator)
    }
}

impl Options {
    /// Each option's name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Name)> {
        self.0.iter().map(|(name, value)| (name, value))
    }

    pub const fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl TryFrom<Vec<(Name, Name)>> for Options {
    type Error = Invalid;

    fn try_from(pairs: Vec<(Name, Name)>) -> Result<Self, Invalid> {
        if pairs.len() > limits::OPTIONS {
            let count = pairs.len();
            let most = limits::OPTIONS;
            return Err(Invalid(format!(
                "must hold at most {most} options, not {count}"
            )));
        }
        for (index, (name, _)) in pairs.iter().enumerate() {
            if pairs[..index].iter().any(|(earlier, _)| earlier == name) {
                let name = name.as_str();
                return Err(Invalid(format!("the option {name:?} appears twice")));
            }
        }
        Ok(Self(pairs))
    }
}

/// As a person reads them: `Colour: Black, Size: M`.
impl fmt::Display for Options {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, value)) in self.iter().enumerate() {
            let separator = if index == 0 { "" } else { ", " };
            write!(out, "{separator}{name}: {value}")?;
        }
        Ok(())
    }
}

impl Serialize for Options {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Options {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(InOrder)
    }
}

struct InOrder;

impl<'de> Visitor<'de> for InOrder {
    type Value = Options;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object of texts, such as {"Size": "M"}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Options, A::Error> {
        let mut pairs = Vec::new();
        while let Some(pair) = map.next_entry()? {
            pairs.push(pair);
        }
        pairs.try_into().map_err(A::Error::custom)
    }
}

inline_schema!(Options, {
    "type": "object",
    "maxProperties": limits::OPTIONS,
    "additionalProperties": { "type": "string", "minLength": 1, "maxLength": limits::NAME_CHARS }
});

/// Refuses a catalogue that is too large, or whose items and products do not fit together. A
/// product may be without items.
pub fn check_catalogue(terms: &Terms, items: &[Item]) -> Result<(), Problem> {
    check_count("links", terms.links.len(), limits::LINKS)?;
    check_count("products", terms.products.len(), limits::PRODUCTS)?;
    let mut ids = HashSet::new();
    for (index, product) in terms.products.iter().enumerate() {
        if !ids.insert(&product.id) {
            let id = product.id.as_str();
            let detail = format!("products[{index}].id: {id:?} appears twice");
            return Err(Problem::invalid(detail));
        }
        let field = format!("products[{index}].images");
        check_count(&field, product.images.len(), limits::IMAGES)?;
    }
    check_variants(&ids, items)?;
    check_size(terms, items)
}

fn check_count(field: &str, count: usize, most: usize) -> Result<(), Problem> {
    if count > most {
        let detail = format!("{field}: must hold at most {most}, not {count}");
        return Err(Problem::invalid(detail));
    }
    Ok(())
}

fn check_variants(products: &HashSet<&ProductId>, items: &[Item]) -> Result<(), Problem> {
    let mut seen = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        let Some(product) = &item.product else {
            continue;
        };
        let sku = item.sku.as_str();
        if !products.contains(product) {
            return Err(Problem::invalid(format!(
                "items[{index}].product: {sku:?} belongs to {:?}, which is not in products",
                product.as_str()
            )));
        }
        // The same choice is the same in any order.
        let mut choice: Vec<_> = item.options.iter().collect();
        choice.sort_unstable();
        if !choice.is_empty()
            && let Some(twin) = seen.insert((product, choice), sku)
        {
            return Err(Problem::invalid(format!(
                "items[{index}].options: {sku:?} has the same as {twin:?}, in the product {:?}",
                product.as_str()
            )));
        }
    }
    Ok(())
}

/// Every shopper's page and every snapshot carries all of this.
fn check_size(terms: &Terms, items: &[Item]) -> Result<(), Problem> {
    let item_bytes = |item: &Item| {
        let options = item.options.iter();
        let texts = options.flat_map(|(name, value)| [name.as_str(), value.as_str()]);
        let texts = texts
            .chain(item.product.as_ref().map(ProductId::as_str))
            .chain(item.image_url.as_ref().map(WebUrl::as_str));
        texts.map(str::len).sum::<usize>()
    };
    let size = to_json(&terms.products).len() + items.iter().map(item_bytes).sum::<usize>();
    if size > limits::CATALOGUE_BYTES {
        return Err(Problem::invalid(format!(
            "products: with the items' options and pictures, must be at most {} bytes, not {size}",
            limits::CATALOGUE_BYTES
        )));
    }
    Ok(())
}

/// The picture that stands for a sale: its own, or else the first of a product, or else of an item.
pub(crate) fn picture<'a>(
    own: Option<&'a WebUrl>,
    products: &'a [Product],
    mut of_items: impl Iterator<Item = &'a WebUrl>,
) -> Option<&'a WebUrl> {
    own.or_else(|| products.iter().find_map(|product| product.images.first()))
        .or_else(|| of_items.next())
}
