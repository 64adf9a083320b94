//! Writes the charges of edited orders, with what follows from each for the couriers and for expiry.

use crate::ledger::literal::Json;
use crate::ledger::sql::{NewRow, Sql, insert, new_row, sql};
use crate::model::{Change, ChargeRow, EditedOrder, OrderRow, Refund};
use crate::rules::charge::{keeps_until, owed_at, sweep_in_ms};

pub fn statements(change: &Change, orders: &[EditedOrder]) -> Vec<Sql> {
    let rows = orders.iter().filter_map(|order| {
        let charge = order.row.charge.as_ref()?;
        Some(new_charge(change, &order.row, charge))
    });
    let or_update = |insert| {
        sql!(
            "{insert} ON DUPLICATE KEY UPDATE \
                charge = JSON_MERGE_PATCH(charge, VALUES(charge)), \
                payer = COALESCE(payer, VALUES(payer)), \
                session_id = VALUES(session_id), payment_id = VALUES(payment_id), \
                refund_failed = VALUES(refund_failed), keeps_until_ms = VALUES(keeps_until_ms), \
                owed_at_ms = VALUES(owed_at_ms), sweep_at_ms = VALUES(sweep_at_ms)",
            insert,
        )
    };
    insert("charges", rows).into_iter().map(or_update).collect()
}

fn new_charge(change: &Change, row: &OrderRow, charge: &ChargeRow) -> NewRow {
    let now = change.now;
    new_row!(
        order_id = row.id,
        sale_no = row.sale_no,
        charge = Json(charge),
        payer = row.payer.as_ref().map(Json),
        session_id = charge.session.id,
        payment_id = charge.payment_id,
        refund_failed = charge.refund == Some(Refund::Failed),
        keeps_until_ms = keeps_until(&change.sale().terms, row),
        owed_at_ms = owed_at(row, now),
        sweep_at_ms = sweep_in_ms(charge, now).map(|ms| now.plus_ms(ms)),
        looked_at_ms = now,
    )
}
