//! A file of tracking numbers: a carrier's, a warehouse's, or one of our own exports filled in.
//!
//! A fault in a row refuses that row and not the file, so that one answer can name them all.

mod header;
mod lines;
mod number;
mod parcels;
#[cfg(test)]
mod tests;

use doorbuster_shared::{limits, order::Carrier};

use super::File;
use super::{numbers::plain_characters, rows::too_many};
use crate::model::fulfilment::TrackingFile;
use crate::spreadsheet::unguarded;
use lines::Lines;

/// `carrier` is for the orders that the file names none for. It fails only if the file as a whole
/// is of no use.
pub fn read(file: File<'_>, carrier: Option<&Carrier>) -> Result<TrackingFile, String> {
    let table = header::find(file.open()?)?;
    let mut found = parcels::gather(Lines::read(&table), carrier);
    found.warnings.extend(table.note);
    found.refused.sort_by_key(|refused| refused.row);

    let limit = limits::SHIPMENTS;
    if found.parcels.len() > limit {
        return Err(format!(
            "has numbers for {} orders, and one upload takes {limit} at most; split the file",
            found.parcels.len()
        ));
    }
    match &found.refused[..] {
        [] if found.parcels.is_empty() => Err(format!(
            "has no tracking number below the header in row {}; fill in that column, and save it",
            table.header.number
        )),
        [first, ..] if found.refused.len() > limit => Err(format!(
            "{}. The first is row {}: {}",
            too_many("refused rows", limit),
            first.row,
            first.why
        )),
        _ => Ok(found),
    }
}

/// A cell with no guarding apostrophe, and none of the full-width letters and digits of an East
/// Asian keyboard, which no carrier's site would find.
fn as_meant(cell: &str) -> String {
    unguarded(&plain_characters(cell))
}
