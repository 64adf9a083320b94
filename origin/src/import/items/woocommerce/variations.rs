//! The items of one of WooCommerce's variable products.
//!
//! A variation that leaves an attribute blank stands for "any" of the parent's values. The shopper
//! must still choose one, so it gives an item for each. Items that draw on one count, the parent's
//! or such a variation's, divide it among them: a sale's items cannot share units, and giving each
//! the whole would oversell.

use std::collections::{HashMap, HashSet};

use doorbuster_shared::values::{Name, Price, Stock};
use doorbuster_shared::{limits, product::Product, sale_input::NewItem};

use super::{Columns, list, plain};
use crate::import::items::builder::Builder;
use crate::import::items::values::{self, parse};
use crate::import::numbers::quoted;
use crate::import::rows::{Row, too_many};

/// One of the parent's attributes, with its values in the shop's order.
struct Attribute {
    name: Name,
    values: Vec<Name>,
}

/// A variation that is for sale.
struct Variation<'a> {
    row: &'a Row,
    price: Price,
    list_price: Option<Price>,
    /// Its own count of units, if it has one.
    count: Option<Stock>,
    /// For each attribute that it lists: the attribute's place, and its value unless it is "any".
    choices: Vec<(usize, Option<usize>)>,
}

/// An item to be: for each attribute, its place and the place of its value.
type Combination = Vec<(usize, usize)>;

pub fn add(
    columns: &Columns<'_>,
    parent: &Row,
    rows: &[&Row],
    product: &Product,
    builder: &mut Builder<'_>,
) -> Result<(), String> {
    if rows.len() > limits::ITEMS {
        return Err(too_many("variations", limits::ITEMS));
    }
    let mut attributes = attributes_of(columns, parent)?;
    let mut variations = Vec::new();
    for row in rows {
        let variation = read_variation(columns, row, &mut attributes, builder);
        variations.extend(builder.check(row, variation).flatten());
    }
    let offers = offers(&mut variations, &attributes)?;

    // Which row's count each item draws on, and how many items draw on each.
    let parent_count = builder.count(parent, parent.cell(columns.stock))?;
    let pool_of = |variation: &Variation<'_>| match variation.count {
        Some(count) => Some((variation.row.number, count)),
        None => parent_count.map(|count| (parent.number, count)),
    };
    let mut shares = HashMap::<_, Shares>::new();
    for (pool, count) in offers
        .iter()
        .filter_map(|(_, at)| pool_of(&variations[*at]))
    {
        let shares = shares.entry(pool).or_insert(Shares::of(count));
        shares.takers += 1;
    }

    for (combination, at) in &offers {
        let variation = &variations[*at];
        let row = variation.row;
        let pool = pool_of(variation).and_then(|(pool, _)| shares.get_mut(&pool));
        let stock = match pool {
            Some(shares) => {
                if shares.is_divided() {
                    builder.remark(
                        row,
                        "Several items have one stock, which is divided evenly among them",
                    );
                }
                Some(shares.take())
            }
            None => columns.uncounted_stock(row, builder),
        };
        let pairs = combination.iter().map(|&(attribute, value)| {
            let Attribute { name, values } = &attributes[attribute];
            (name.clone(), values[value].clone())
        });
        let item = item(
            columns,
            parent,
            product,
            variation,
            pairs.collect(),
            builder,
        );
        let added = item.and_then(|item| builder.add_item(row, NewItem { stock, ..item }));
        builder.check(row, added);
    }

    let offered: HashSet<_> = offers.iter().map(|(_, at)| *at).collect();
    for (at, Variation { row, .. }) in variations.iter().enumerate() {
        if !offered.contains(&at) {
            let reason = "other variations have all of its options";
            builder.leave_out(row, row.cell(columns.name).text, reason);
        }
    }
    Ok(())
}

fn attributes_of(columns: &Columns<'_>, parent: &Row) -> Result<Vec<Attribute>, String> {
    let mut attributes = Vec::new();
    for &(name, values) in &columns.attributes {
        let Some(name) = parent.cell(name).optional(|name| parse(&plain(name)))? else {
            continue;
        };
        // One that only describes the product may hold anything, and no variation will use it.
        let values = list(parent.cell(values).text);
        let values = values.iter().filter_map(|value| parse(value).ok());
        attributes.push(Attribute {
            name,
            values: values.take(limits::ITEMS + 1).collect(),
        });
    }
    Ok(attributes)
}

/// `None` if the row is left out. What it names and the parent does not is added to `attributes`.
fn read_variation<'a>(
    columns: &Columns<'_>,
    row: &'a Row,
    attributes: &mut Vec<Attribute>,
    builder: &mut Builder<'_>,
) -> Result<Option<Variation<'a>>, String> {
    // A draft's variations are all marked as drafts, and go with their parent.
    if columns.why_not_published(row) == Some(super::NOT_PUBLISHED) {
        builder.leave_out(
            row,
            row.cell(columns.name).text,
            "it is a disabled variation",
        );
        return Ok(None);
    }
    let Some((price, list_price)) = columns.prices(row, builder)? else {
        return Ok(None);
    };
    let stock = row.cell(columns.stock);
    let count = if stock.is_any(&["parent"]) {
        None
    } else {
        builder.count(row, stock)?
    };

    let mut choices = Vec::new();
    for &(name, value) in &columns.attributes {
        let Some(name): Option<Name> = row.cell(name).optional(|name| parse(&plain(name)))? else {
            continue;
        };
        if choices.len() == limits::OPTIONS {
            return Err(too_many("attributes", limits::OPTIONS));
        }
        let known = attributes.iter().position(|it| is_alike(&it.name, &name));
        let place = known.unwrap_or(attributes.len());
        if known.is_none() {
            let values = Vec::new();
            attributes.push(Attribute { name, values });
        }
        let Attribute { name, values } = &mut attributes[place];
        let value = row
            .cell(value)
            .optional(|text| parse(&plain(text).replace("\\,", ",")))?;
        if value.is_none() && values.is_empty() {
            let name = quoted(name.as_str());
            return Err(format!(
                "{name} is blank, and the parent has no values for it"
            ));
        }
        let value = value.map(|value| {
            let known = values.iter().position(|it| is_alike(it, &value));
            known.unwrap_or_else(|| {
                values.push(value);
                values.len() - 1
            })
        });
        choices.push((place, value));
    }
    choices.sort_unstable();
    Ok(Some(Variation {
        row,
        price,
        list_price,
        count,
        choices,
    }))
}

fn is_alike(name: &Name, other: &Name) -> bool {
    name.as_str().eq_ignore_ascii_case(other.as_str())
}

/// Each item to be, in the shop's order of values, with the place of its variation. A variation
/// that names a value outranks one that takes any.
fn offers(
    variations: &mut [Variation<'_>],
    attributes: &[Attribute],
) -> Result<Vec<(Combination, usize)>, String> {
    variations.sort_by_key(|variation| variation.open_choices().count());
    let mut offers = Vec::new();
    let mut taken = HashSet::new();
    let mut tried = 0;
    for (at, variation) in variations.iter().enumerate() {
        let mut combinations = vec![Combination::new()];
        for &(attribute, value) in &variation.choices {
            let places = value.map_or(0..attributes[attribute].values.len(), |at| at..at + 1);
            if tried + combinations.len() * places.len() > limits::ITEMS {
                return Err(too_many("combinations of its attributes", limits::ITEMS));
            }
            let extended = combinations.iter().flat_map(|start| {
                let with = move |place| [start.as_slice(), &[(attribute, place)]].concat();
                places.clone().map(with)
            });
            combinations = extended.collect();
        }
        tried += combinations.len();
        // Two that name the same values are a fault, which the builder reports.
        let is_exact = variation.open_choices().next().is_none();
        for combination in combinations {
            if taken.insert(combination.clone()) || is_exact {
                offers.push((combination, at));
            }
        }
    }
    offers.sort();
    Ok(offers)
}

impl Variation<'_> {
    /// The places, among its options, of those that are "any".
    fn open_choices(&self) -> impl Iterator<Item = usize> {
        let choices = self.choices.iter().enumerate();
        choices.filter_map(|(at, (_, value))| value.is_none().then_some(at))
    }
}

/// With no stock yet.
fn item(
    columns: &Columns<'_>,
    parent: &Row,
    product: &Product,
    variation: &Variation<'_>,
    pairs: Vec<(Name, Name)>,
    builder: &mut Builder<'_>,
) -> Result<NewItem, String> {
    let row = variation.row;
    let chosen: Vec<_> = variation
        .open_choices()
        .map(|at| pairs[at].1.clone())
        .collect();
    let options = values::options(pairs)?;
    let mut sku = columns.sku(row, product.id.as_str(), &options, builder)?;
    let mut shop_sku = String::new();
    if !chosen.is_empty() {
        builder.remark(
            row,
            "An attribute is \"any\", so there is an item for each of its values",
        );
        if !row.cell(columns.sku).is_blank() {
            shop_sku = sku.to_string();
            sku = values::made_sku(&shop_sku, &chosen)?;
        }
    }
    let ids = [
        ("woocommerce_id", row.cell(columns.id).code()),
        ("woocommerce_parent_id", parent.cell(columns.id).code()),
        ("sku", &shop_sku),
    ];
    Ok(NewItem {
        sku,
        name: values::item_name(&product.name, &options)?,
        price: variation.price,
        stock: Some(Stock::MIN),
        list_price: variation.list_price,
        limit_per_buyer: None,
        metadata: builder.references(row, &ids, row.cell(columns.barcode))?,
        product: Some(product.id.clone()),
        options,
        image_url: columns.pictures(row, builder).into_iter().next(),
    })
}

/// A count of units, as it is handed out. The first takers get what does not divide.
struct Shares {
    units: u32,
    takers: u32,
    taken: u32,
}

impl Shares {
    fn of(count: Stock) -> Self {
        Self {
            units: count.get(),
            takers: 0,
            taken: 0,
        }
    }

    fn is_divided(&self) -> bool {
        self.takers > 1
    }

    fn take(&mut self) -> Stock {
        let extra = u32::from(self.taken < self.units % self.takers);
        self.taken += 1;
        let share = self.units / self.takers + extra;
        share.try_into().unwrap_or(Stock::MIN)
    }
}
