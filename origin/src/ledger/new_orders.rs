//! Making an order's row, under its sale's lock.

use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::{event::EventType, problem::Problem};

use super::entries::EntryRow;
use super::lock::{self, Locked};
use super::orders::OrderRow;
use super::outbox::Note;
use super::sql::{Json, Sql, sql};
use crate::error::Result;
use crate::purchase::Purchase;

/// Numbers the order and, unless it is refused, holds its units.
pub(super) fn new_order(
    locked: &mut Locked,
    purchase: &Purchase,
    refusal: Option<Problem>,
) -> Result<OrderRow> {
    let order_no = locked.next_order_no();
    let sale = &locked.stored.sale;
    let row = OrderRow {
        sale_no: locked.stored.sale_no,
        order_no,
        id: purchase.link.order_id,
        buyer_key: Some(purchase.buyer_key),
        buyer: Some(purchase.buyer.id.clone()),
        state: if refusal.is_some() {
            OrderState::Rejected
        } else {
            OrderState::Held
        },
        reason: refusal
            .as_ref()
            .and_then(|refusal| refusal.code.as_str().parse::<Reason>().ok()),
        version: 1,
        created_at: locked.now,
        pay_by: refusal
            .is_none()
            .then(|| locked.now.plus_seconds(sale.terms.pay_within_seconds.get())),
        lines: purchase.priced_lines(sale),
        metadata: purchase.link.metadata.clone(),
        payments: Vec::new(),
        refusal,
    };
    if row.state == OrderState::Held {
        for line in &row.lines {
            locked.count(&line.sku, |item| {
                item.held += u64::from(line.quantity.get())
            })?;
        }
        locked.announce(Note::of_order(EventType::OrderHeld, &row));
    }
    Ok(row)
}

pub(super) fn values(row: &OrderRow) -> Sql {
    sql!(
        "({},{},{},{},{},{},{},{},{},{},{},{})",
        row.sale_no,
        row.order_no,
        row.id,
        row.buyer_key,
        row.state,
        row.reason,
        row.version,
        row.created_at,
        row.pay_by,
        Json(&row.lines),
        row.metadata,
        row.refusal.as_ref().map(Json)
    )
}

/// Holds an entry's units, and gives its order's [`values`]. `cause` is the event that tells the
/// shop how it won.
pub(super) fn award(locked: &mut Locked, entry: &EntryRow, cause: EventType) -> Result<Sql> {
    let row = new_order(locked, &entry.purchase(&locked.stored.sale.id)?, None)?;
    locked.announce(Note::of_order(cause, &row));
    Ok(values(&row))
}

pub(super) fn inserts(values: &[Sql]) -> impl Iterator<Item = Sql> {
    let head = sql!(
        "INSERT INTO orders (sale_no, order_no, id, buyer_key, state, reason, version, created_at_ms, \
                             pay_by_ms, order_lines, metadata, refusal)"
    );
    lock::inserts(head, values, Sql::default())
}
