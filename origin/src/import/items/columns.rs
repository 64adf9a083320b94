//! What each column of a plain sheet of items means.

use crate::import::numbers::{Money, quoted};
use crate::import::rows::same;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Field {
    Sku,
    Name,
    Price,
    Stock,
    ListPrice,
    Limit,
    Product,
    Description,
    Image,
    /// The option of this name, such as `Size`.
    Option(String),
    /// One key of the item's metadata.
    Metadata(String),
    Ignored,
    /// It has no heading, so it must have no values.
    Unnamed,
}

pub const REQUIRED: [Field; 4] = [Field::Sku, Field::Name, Field::Price, Field::Stock];

/// The first heading of each is the API's name.
const HEADINGS: [(Field, &[&str]); 9] = [
    (Field::Sku, &["sku", "货号"]),
    (
        Field::Name,
        &["name", "item name", "product name", "名称", "商品名称"],
    ),
    (Field::Price, &["price", "价格"]),
    (Field::Stock, &["stock", "quantity", "qty", "库存"]),
    (Field::ListPrice, &["list_price", "原价"]),
    (Field::Limit, &["limit_per_buyer", "limit", "限购"]),
    (Field::Product, &["product", "product id", "商品"]),
    (Field::Description, &["description", "描述"]),
    (
        Field::Image,
        &["image_url", "image", "picture", "photo", "图片"],
    ),
];
/// The options that need no `option.` before their name.
const OPTIONS: [&str; 6] = ["Colour", "Color", "Size", "颜色", "尺码", "尺寸"];

impl Field {
    pub fn name(&self) -> &str {
        if let Self::Option(name) = self {
            return name;
        }
        HEADINGS
            .iter()
            .find(|(column, _)| column == self)
            .map_or("metadata", |(_, headings)| headings[0])
    }
}

/// The column, and what the heading has in brackets after its name, as in `Price (EUR)`.
fn known(heading: &str) -> Option<(Field, &str)> {
    let (name, unit) = heading
        .split_once(['(', '（', '['])
        .unwrap_or((heading, ""));
    if let Some(option) = OPTIONS.iter().find(|option| same(name, option)) {
        // As in `Size (EU)`, what is in brackets tells the shopper something.
        let name = if unit.is_empty() { option } else { heading };
        return Some((Field::Option(name.into()), ""));
    }
    let (column, _) = HEADINGS
        .into_iter()
        .find(|(_, headings)| headings.iter().any(|known| same(name, known)))?;
    Some((column, unit.trim_end_matches([')', '）', ']'])))
}

/// A column such as `metadata.variant` or `option.Fit`.
fn keyed(heading: &str) -> Option<Field> {
    let (start, key) = heading.split_once('.')?;
    let key = Some(key.trim()).filter(|key| !key.is_empty())?;
    match start {
        // A key's case matters to the shop, so it is kept unless the whole heading is set in
        // capitals.
        "METADATA" => Some(Field::Metadata(key.to_lowercase())),
        _ if same(start, "metadata") => Some(Field::Metadata(key.into())),
        _ if same(start, "option") => Some(Field::Option(key.into())),
        _ => None,
    }
}

/// Whether it has a column for each of [`REQUIRED`].
pub fn is_complete(header: &[String]) -> bool {
    let found: Vec<_> = header.iter().filter_map(|cell| known(cell)).collect();
    let has = |field: &Field| found.iter().any(|(known, _)| known == field);
    REQUIRED.iter().all(has)
}

pub fn count_known(cells: &[String]) -> usize {
    cells.iter().filter(|cell| known(cell).is_some()).count()
}

pub fn parse(
    header: &[String],
    money: Money<'_>,
    ignored: &[String],
    has_default_stock: bool,
) -> Result<Vec<Field>, String> {
    let mut columns = Vec::new();
    let mut unknown = Vec::new();
    for heading in header {
        let column = match (keyed(heading), known(heading)) {
            _ if ignored.iter().any(|ignored| same(heading, ignored)) => Field::Ignored,
            _ if heading.is_empty() => Field::Unnamed,
            (Some(column), _) => column,
            (_, Some((Field::Price | Field::ListPrice, unit)))
                if !unit.is_empty() && !money.is_sign(unit) =>
            {
                return Err(format!(
                    "the column {} is not in the sale's currency, {}",
                    quoted(heading),
                    money.currency
                ));
            }
            (_, Some((column, _))) => column,
            (None, None) => {
                unknown.push(quoted(heading));
                Field::Ignored
            }
        };
        let earlier = columns.iter().position(|earlier| *earlier == column);
        if let Some(at) = earlier.filter(|_| !matches!(column, Field::Ignored | Field::Unnamed)) {
            return Err(format!(
                "the column {} repeats the column {}",
                quoted(heading),
                quoted(&header[at])
            ));
        }
        columns.push(column);
    }
    // With no column of names, `Product` is the merchant's word for it.
    let product = columns.iter().position(|column| *column == Field::Product);
    if let Some(at) = product.filter(|_| !columns.contains(&Field::Name)) {
        columns[at] = Field::Name;
    }
    let missing: Vec<_> = REQUIRED
        .iter()
        .filter(|column| !(has_default_stock && **column == Field::Stock))
        .filter(|column| !columns.contains(column))
        .map(Field::name)
        .collect();
    let mut faults = Vec::new();
    if !missing.is_empty() {
        faults.push(format!("there is no column for {}", missing.join(", ")));
    }
    if missing.contains(&Field::Stock.name()) {
        faults.push("--default-stock gives all items the same".into());
    }
    if !unknown.is_empty() {
        faults.push(format!(
            "unknown column {}. The columns are {}, colour, size, option.NAME and metadata.KEY; \
             skip another with --ignore-column",
            unknown.join(", "),
            HEADINGS.map(|(_, headings)| headings[0]).join(", ")
        ));
    }
    if faults.is_empty() {
        Ok(columns)
    } else {
        Err(faults.join("; "))
    }
}
