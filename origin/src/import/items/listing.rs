//! The rows that make up one product, and picking some products from a file.

use std::collections::HashMap;

use crate::import::numbers::quoted;
use crate::import::rows::{Cell, Column, Row};
use crate::import::some_of;

/// A product as the file has it, before any of its values is checked.
pub struct Listing<'a> {
    pub id: String,
    /// Another id that it can be picked by. It may be blank.
    pub alias: &'a str,
    pub name: &'a str,
    /// Never none.
    pub rows: Vec<&'a Row>,
}

impl<'a> Listing<'a> {
    /// The first of the column's cells that is not blank, if one is not.
    pub fn first(&self, column: Column<'a>) -> Cell<'a> {
        let mut cells = self.rows.iter().map(|row| row.cell(column));
        let filled = cells.find(|cell| !cell.is_blank());
        filled.unwrap_or(self.rows[0].cell(column))
    }
}

/// Gathers the rows that have the same key, in the order that the keys first appear.
pub fn group<'a, K: Eq + std::hash::Hash>(
    rows: impl IntoIterator<Item = &'a Row>,
    key_of: impl Fn(&'a Row) -> K,
) -> Vec<Vec<&'a Row>> {
    let mut groups: Vec<Vec<_>> = Vec::new();
    let mut places = HashMap::new();
    for row in rows {
        let place = *places.entry(key_of(row)).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(row);
    }
    groups
}

/// The listings that `picks` name, in the order of the picks.
pub fn pick<'a>(listings: Vec<Listing<'a>>, picks: &[String]) -> Result<Vec<Listing<'a>>, String> {
    // An id outranks an alias, and an alias a name.
    let mut index = HashMap::<_, Vec<usize>>::new();
    for (at, listing) in listings.iter().enumerate() {
        let keys = [
            listing.id.clone(),
            listing.alias.into(),
            loosely(&listing.id),
            loosely(listing.name),
        ];
        for (rank, key) in keys.into_iter().enumerate() {
            if !key.is_empty() {
                index.entry((rank, key)).or_default().push(at);
            }
        }
    }

    let mut places = Vec::new();
    for pick in picks {
        let keys = [pick.clone(), pick.clone(), loosely(pick), loosely(pick)];
        let found = keys.into_iter().enumerate().find_map(|key| index.get(&key));
        match found.map(Vec::as_slice) {
            Some([at]) => places.push(*at),
            Some(several) => {
                let ids = some_of(several.iter().map(|&at| quoted(&listings[at].id)));
                let pick = quoted(pick);
                return Err(format!("--pick {pick} could be {ids}; pick by id"));
            }
            None => return Err(unknown(pick, &listings)),
        }
    }
    let mut listings: Vec<_> = listings.into_iter().map(Some).collect();
    let picked = places.into_iter().filter_map(|at| listings[at].take());
    Ok(picked.collect())
}

/// For comparing what people type, whose case and spaces vary.
pub fn loosely(text: &str) -> String {
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").to_lowercase()
}

/// Offers the products that have the start of one of the pick's words, or else all.
fn unknown(pick: &str, listings: &[Listing<'_>]) -> String {
    let lowercase = pick.to_lowercase();
    let words = lowercase.split(|c: char| !c.is_alphanumeric());
    let starts: Vec<String> = words
        .filter(|word| !word.is_empty())
        .map(|word| word.chars().take(3).collect())
        .take(5)
        .collect();
    let is_similar = |listing: &&Listing<'_>| {
        let names = format!("{} {}", listing.id, listing.name).to_lowercase();
        starts.iter().any(|start| names.contains(start))
    };
    let mut offered: Vec<_> = listings.iter().filter(is_similar).collect();
    let mut lead = "Like it are";
    if offered.is_empty() {
        offered = listings.iter().collect();
        lead = "It has";
    }
    let shown =
        |listing: &&Listing<'_>| format!("{} ({})", quoted(&listing.id), quoted(listing.name));
    let hint = if pick.contains(',') {
        ". Give --pick once for each product"
    } else {
        ""
    };
    format!(
        "has no product {}. {lead} {}{hint}",
        quoted(pick),
        some_of(offered.iter().map(shown))
    )
}
