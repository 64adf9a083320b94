//! Reading waiting rooms, and moving their lines.
//!
//! A room has a table of its own, which is read in a further round trip. So a sale in another mode
//! pays nothing for it.

use std::collections::HashMap;

use doorbuster_shared::room::Room;
use doorbuster_shared::room::census::Census;
use doorbuster_shared::room::steering::Contact;

use super::Ledger;
use super::lock::Lock;
use super::rows::{Results, Row};
use super::sales::Found;
use super::sql::{Sql, sql};
use super::turns::Side;
use crate::error::Result;
use crate::model::Changed;
use crate::rules;

/// Takes whatever rounds are due, by the ledger's census together with `heard`.
pub async fn steer(
    ledger: &Ledger,
    sale_no: u32,
    heard: &Census,
    contact: Contact,
) -> Result<Changed<()>> {
    Lock::new(Side::Upkeep, sale_no)
        .change(ledger, |stored, _, now| {
            Ok(rules::room::steer(stored, heard, contact, now))
        })
        .await
}

/// The query for the rooms among these sales, if there are any. Its results are for [`add`].
pub(super) fn select(found: &Found) -> Option<Sql> {
    let rooms = found.sales.iter().filter(|stored| stored.room.is_some());
    let sale_nos: Vec<u32> = rooms.map(|stored| stored.sale_no).collect();
    (!sale_nos.is_empty()).then(|| {
        sql!(
            "SELECT sale_no, state, census FROM rooms WHERE sale_no IN ({sale_nos})",
            sale_nos = Sql::list(sale_nos),
        )
    })
}

/// A sale whose room cannot be read is set apart, and fails no other.
///
/// Without the sale's lock, a room may be newer than its sale. That does no harm: it shows a round
/// or a sweep a moment early, and never a unit without its sweep.
pub(super) fn add(found: &mut Found, results: &mut Results) -> Result<()> {
    let rows = results.all(|row| Ok((row.get("sale_no")?, read(row))))?;
    let mut rows: HashMap<u32, _> = rows.into_iter().collect();
    found.sales.retain_mut(|stored| {
        let Some(own) = &mut stored.room else {
            return true;
        };
        match rows.remove(&stored.sale_no) {
            Some(Ok((room, census))) => {
                own.room = room;
                own.census = census;
                true
            }
            Some(Err(cause)) => {
                found.unreadable.insert(stored.sale_no, cause.to_string());
                false
            }
            // It was deleted between the two reads.
            None => false,
        }
    });
    Ok(())
}

fn read(row: Row<'_>) -> Result<(Room, Census)> {
    let census = row.optional("census")?.unwrap_or_default();
    Ok((row.json("state")?, census))
}
