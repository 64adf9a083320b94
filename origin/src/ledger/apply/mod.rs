//! Turns what the rules have decided into statements. Every write under a sale's lock comes from
//! here.
//!
//! An origin names the columns that it writes, and merges into a JSON column, so that what only a
//! newer origin knows of a row stays as it is.

mod aftercare;
pub mod catalogue;
mod charges;
mod counters;
mod edits;
pub mod new_rows;
mod orders;

use super::sql::{Sql, insert, upsert};
use crate::model::Change;

/// The statements for the changes of different sales, which share as many as they can. An empty
/// change has none.
pub fn statements(changes: &[&Change]) -> Vec<Sql> {
    let changes: Vec<&Change> = changes
        .iter()
        .copied()
        .filter(|it| !it.is_empty())
        .collect();

    // Buyers first, so that nobody who erases or forgets one can slip in before the rows that refer
    // to them.
    let mut statements = new_rows::buyers(&changes);
    statements.extend(new_rows::contacts(&changes));
    for change in &changes {
        for edit in &change.edits {
            statements.extend(edits::statements(change, edit));
        }
    }

    statements.extend(new_rows::orders(&changes));
    let entries = changes.iter().flat_map(|change| &change.new_entries);
    statements.extend(insert("entries", entries.map(new_rows::entry)));
    let places = changes.iter().flat_map(|change| new_rows::places(change));
    statements.extend(insert("places", places));
    let limit_keys = changes.iter().flat_map(|it| new_rows::limit_keys(it));
    statements.extend(upsert("limit_keys", limit_keys));

    statements.extend(counters::of_items(&changes));
    statements.extend(counters::of_sales(&changes));

    let announcing = changes.iter().filter(|change| !change.notes.is_empty());
    let outbox = announcing.map(|change| new_rows::outbox(change));
    statements.extend(insert("outbox", outbox));
    statements
}
