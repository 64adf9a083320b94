//! What each column of a CSV of items means.

use crate::numbers::{Money, quoted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    Sku,
    Name,
    Price,
    Stock,
    ListPrice,
    Limit,
    /// One key of the item's metadata.
    Metadata(String),
    Ignored,
    /// It has no heading, so it must have no values.
    Unnamed,
}

pub const REQUIRED: [Column; 4] = [Column::Sku, Column::Name, Column::Price, Column::Stock];

/// The first heading of each is the API's name.
const HEADINGS: [(Column, &[&str]); 6] = [
    (Column::Sku, &["sku", "货号"]),
    (
        Column::Name,
        &["name", "item name", "product name", "名称", "商品名称"],
    ),
    (Column::Price, &["price", "价格"]),
    (Column::Stock, &["stock", "quantity", "qty", "库存"]),
    (Column::ListPrice, &["list_price", "原价"]),
    (Column::Limit, &["limit_per_buyer", "limit", "限购"]),
];

impl Column {
    pub fn name(&self) -> &'static str {
        HEADINGS
            .iter()
            .find(|(column, _)| column == self)
            .map_or("metadata", |(_, headings)| headings[0])
    }
}

/// Case, spaces and punctuation make no difference to a heading.
pub fn same(heading: &str, other: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_lowercase)
    }
    letters(heading).eq(letters(other))
}

/// The column, and what the heading has in brackets after its name, as in `Price (EUR)`.
fn known(heading: &str) -> Option<(Column, &str)> {
    let (name, unit) = heading
        .split_once(['(', '（', '['])
        .unwrap_or((heading, ""));
    let (column, _) = HEADINGS
        .into_iter()
        .find(|(_, headings)| headings.iter().any(|known| same(name, known)))?;
    Some((column, unit.trim_end_matches([')', '）', ']'])))
}

pub fn count_known(cells: &[String]) -> usize {
    cells.iter().filter(|cell| known(cell).is_some()).count()
}

pub fn parse(
    header: &[String],
    money: Money<'_>,
    ignored: &[String],
) -> Result<Vec<Column>, String> {
    let mut columns = Vec::new();
    let mut unknown = Vec::new();
    for heading in header {
        let key = heading
            .split_once('.')
            .filter(|(start, key)| same(start, "metadata") && !key.trim().is_empty());
        let column = match (key, known(heading)) {
            _ if ignored.iter().any(|ignored| same(heading, ignored)) => Column::Ignored,
            _ if heading.is_empty() => Column::Unnamed,
            // A key's case matters to the shop, so it is kept unless the whole heading is set in
            // capitals.
            (Some(("METADATA", key)), _) => Column::Metadata(key.trim().to_lowercase()),
            (Some((_, key)), _) => Column::Metadata(key.trim().into()),
            (_, Some((Column::Price | Column::ListPrice, unit)))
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
                Column::Ignored
            }
        };
        let earlier = columns.iter().position(|earlier| *earlier == column);
        if let Some(at) = earlier.filter(|_| !matches!(column, Column::Ignored | Column::Unnamed)) {
            return Err(format!(
                "the column {} repeats the column {}",
                quoted(heading),
                quoted(&header[at])
            ));
        }
        columns.push(column);
    }
    let missing: Vec<_> = REQUIRED
        .iter()
        .filter(|column| !columns.contains(column))
        .map(Column::name)
        .collect();
    let mut faults = Vec::new();
    if !missing.is_empty() {
        faults.push(format!("there is no column for {}", missing.join(", ")));
    }
    if !unknown.is_empty() {
        faults.push(format!(
            "unknown column {}. The columns are {} and metadata.KEY; skip another with \
             --ignore-column",
            unknown.join(", "),
            HEADINGS.map(|(column, _)| column.name()).join(", ")
        ));
    }
    if faults.is_empty() {
        Ok(columns)
    } else {
        Err(faults.join("; "))
    }
}
