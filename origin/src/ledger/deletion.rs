//! Deleting a sale. After a large rehearsal that is a long transaction, so it must hold little that
//! other sales need.

use std::time::Duration;

use doorbuster_shared::{ids::SaleId, problem::Problem};

use super::lock::{Changed, Locked};
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{Ledger, StoredSale, buyers, forgetting};
use crate::error::Result;

/// A rehearsal can leave a million orders to delete.
const DELETE_TIMEOUT: Duration = Duration::from_secs(600);
/// An outbox row can hold hundreds of events.
const OUTBOX_ROWS_AT_ONCE: u64 = 200;
const EVENTS_AT_ONCE: u64 = 5_000;

impl Ledger {
    /// Deletes the sale with all that it has, and lists its buyers for [`Self::forget_buyers`].
    ///
    /// After an error, a test sale may still be there without its events.
    pub async fn delete_sale(&self, id: &SaleId) -> Result<Changed<()>> {
        let StoredSale { sale_no, sale, .. } = self.sale(id).await?;
        let its_own = sql!("sale_no = {}", sale_no);
        // The relay and the webhooks take all sales' rows together, and would wait for these as
        // long as they were locked.
        if sale.terms.test {
            while self
                .delete_batch(sql!("outbox"), &its_own, OUTBOX_ROWS_AT_ONCE)
                .await?
            {}
            while self
                .delete_batch(sql!("events"), &its_own, EVENTS_AT_ONCE)
                .await?
            {}
        }

        let delete = |locked: &mut Locked, _: &mut _| {
            let sale = &locked.stored.sale;
            if !sale.terms.test && sale.order_count + sale.entries > 0 {
                let detail =
                    "only a test sale, or one with no orders and no entries, can be deleted";
                return Err(Problem::wrong_state(detail).into());
            }
            locked.write_all(
                buyers::referrers().map(|(table, _)| forgetting::list_buyers_of(&table, &its_own)),
            );
            // The outbox and the events come last, so that what has been added to them is locked
            // only for a moment.
            locked.write(sql!(
                "DELETE FROM entries WHERE {0}; DELETE FROM places WHERE {0}; DELETE FROM blocked_buyers WHERE {0}; \
                 DELETE FROM orders WHERE {0}; DELETE FROM payment_ids WHERE {0}; \
                 DELETE FROM stock_changes WHERE {0}; DELETE FROM items WHERE {0}; \
                 DELETE FROM outbox WHERE {0}; DELETE FROM events WHERE {0}; DELETE FROM sales WHERE {0}",
                its_own
            ));
            Ok(())
        };
        self.change_within(
            DELETE_TIMEOUT,
            Side::Operator,
            sale_no,
            Sql::default(),
            delete,
        )
        .await
    }
}
