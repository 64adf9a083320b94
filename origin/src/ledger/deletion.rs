//! Deleting a sale. After a large rehearsal that is a long transaction, so it must hold little that
//! other sales need.

use std::time::Duration;

use doorbuster_shared::ids::SaleId;

use super::lock::Lock;
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{Ledger, sales};
use crate::error::Result;
use crate::model::Changed;
use crate::rules;

/// A rehearsal can leave a million orders to delete.
const DELETE_TIMEOUT: Duration = Duration::from_secs(600);
/// An outbox row can hold hundreds of events.
const OUTBOX_ROWS_AT_ONCE: u64 = 200;
const EVENTS_AT_ONCE: u64 = 5_000;

/// Deletes the sale with all that it has, and lists its buyers for `forgetting`.
///
/// After an error, a test sale may still be there without its events and mails.
pub async fn delete_sale(ledger: &Ledger, id: &SaleId) -> Result<Changed<()>> {
    let stored = sales::by_id(ledger, id).await?;
    // The relay and the couriers take all sales' rows together, and would wait for these as long as
    // they were locked.
    if stored.sale.terms.test {
        let its_own = Sql::assignment("sale_no", &stored.sale_no);
        ledger
            .delete_in_batches(sql!("outbox"), &its_own, OUTBOX_ROWS_AT_ONCE)
            .await?;
        ledger
            .delete_in_batches(sql!("events"), &its_own, EVENTS_AT_ONCE)
            .await?;
        ledger
            .delete_in_batches(sql!("mails"), &its_own, EVENTS_AT_ONCE)
            .await?;
    }
    Lock::new(Side::Operator, stored.sale_no)
        .within(DELETE_TIMEOUT)
        .change(ledger, |stored, _, now| {
            Ok(rules::sale::delete(stored, now)?)
        })
        .await
}
