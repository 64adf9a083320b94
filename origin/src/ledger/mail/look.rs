//! The shop's look.

use doorbuster_shared::shopper::Look;

use crate::error::Result;
use crate::ledger::Ledger;
use crate::ledger::literal::Json;
use crate::ledger::sql::{Sql, new_row, sql, upsert};

/// A plain one, until an edge has sent the shop's.
pub async fn get(ledger: &Ledger) -> Result<Look> {
    let query = sql!("SELECT look FROM shop_look WHERE id = 1");
    let found = ledger.read(query).await?.first(|row| row.json("look"))?;
    Ok(found.unwrap_or_default())
}

pub async fn put(ledger: &Ledger, look: &Look) -> Result<()> {
    let statements = upsert("shop_look", [new_row!(id = 1_u32, look = Json(look))]);
    ledger.execute(Sql::joined(";", statements)).await.map(drop)
}
