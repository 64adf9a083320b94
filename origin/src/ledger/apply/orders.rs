//! Writes many edited orders of one sale in few statements.

use crate::ledger::literal::Json;
use crate::ledger::sql::{Sql, appended_to, insert, new_row, set, sql};
use crate::model::EditedOrder;

/// A `CASE` is searched from its start for every row, so it is kept short.
const ROWS_IN_UPDATE: usize = 64;

pub fn statements(sale_no: u32, orders: &[EditedOrder]) -> Vec<Sql> {
    let payment_ids = orders.iter().flat_map(|order| {
        let order_no = order.row.order_no;
        let payments = order.new_payments().iter();
        payments.map(move |payment| new_row!(sale_no, order_no, payment_id = payment.payment_id))
    });
    let mut statements = insert("payment_ids", payment_ids);
    let updates = orders.chunks(ROWS_IN_UPDATE);
    statements.extend(updates.map(|orders| update(sale_no, orders)));
    statements
}

fn update(sale_no: u32, orders: &[EditedOrder]) -> Sql {
    let assignments = set!(
        state = for_each(orders, |order| Sql::value(order.row.state)),
        reason = for_each(orders, |order| Sql::value(order.row.reason)),
        version = for_each(orders, |order| Sql::value(order.row.version)),
        pay_by_ms = for_each(orders, |order| Sql::value(order.row.pay_by)),
        payments = for_each(orders, payments),
    );
    sql!(
        "UPDATE orders FORCE INDEX (PRIMARY) SET {assignments} \
          WHERE sale_no = {sale_no} AND order_no IN ({order_nos})",
        assignments,
        sale_no,
        order_nos = Sql::list(orders.iter().map(|order| order.row.order_no)),
    )
}

fn payments(order: &EditedOrder) -> Sql {
    match order.new_payments() {
        // There is nothing to keep, so MySQL need not parse any JSON.
        first @ [_, ..] if order.earlier_payments == 0 => Sql::value(Json(first)),
        later => appended_to("payments", later),
    }
}

/// An expression that gives each order's row its own value.
fn for_each(orders: &[EditedOrder], value_of: impl Fn(&EditedOrder) -> Sql) -> Sql {
    let values: Vec<Sql> = orders.iter().map(value_of).collect();
    if let [first, others @ ..] = &values[..]
        && others.iter().all(|value| value == first)
    {
        return first.clone();
    }
    let cases = orders.iter().zip(values).map(|(order, value)| {
        sql!(
            "WHEN {order_no} THEN {value}",
            order_no = order.row.order_no,
            value
        )
    });
    sql!("CASE order_no {cases} END", cases = Sql::joined(" ", cases))
}
