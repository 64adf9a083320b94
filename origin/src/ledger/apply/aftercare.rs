//! Writes the references, shipments and part refunds of edited orders.

use doorbuster_shared::order::{self, BareLines};

use crate::ledger::literal::Json;
use crate::ledger::sql::{Sql, insert, new_row, sql};
use crate::model::{EditedOrder, OrderRow};

pub fn statements(orders: &[EditedOrder]) -> Vec<Sql> {
    let rows = orders.iter().map(|order| &order.row);
    let new_rows = rows.clone().filter_map(|row| {
        let aftercare = row.aftercare.as_ref()?;
        Some(new_row!(
            sale_no = row.sale_no,
            order_no = row.order_no,
            aftercare = Json(aftercare),
            reference = aftercare.reference().map(|it| it.as_str()),
            refunded = order::total(row.ordered()) - order::total(&row.lines),
        ))
    });
    let or_update = |insert| {
        sql!(
            "{insert} ON DUPLICATE KEY UPDATE \
                aftercare = JSON_MERGE_PATCH(aftercare, VALUES(aftercare)), \
                reference = VALUES(reference), refunded = VALUES(refunded)",
            insert,
        )
    };
    let upserts = insert("aftercare", new_rows).into_iter().map(or_update);
    let shrunk = rows.filter(|row| row.ordered() != row.lines);
    upserts.chain(shrunk.map(keep_units)).collect()
}

/// The order's own lines hold only the units that it has left. So limits and the audit count them
/// rightly, even on an origin that knows nothing of part refunds.
fn keep_units(row: &OrderRow) -> Sql {
    sql!(
        "UPDATE orders SET order_lines = {lines} \
          WHERE sale_no = {sale_no} AND order_no = {order_no}",
        lines = Json(BareLines(&row.lines)),
        sale_no = row.sale_no,
        order_no = row.order_no,
    )
}
