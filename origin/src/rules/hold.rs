//! Making an order. A purchase, a draw and an offer to the queue all end here.

use doorbuster_shared::checkout::CheckoutKind;
use doorbuster_shared::event::EventType;
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::link::Link;
use doorbuster_shared::order;
use doorbuster_shared::order_state::{OrderState, Step};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::Terms;

use super::order::take_step;
use crate::model::{Change, EntryRow, Note, OrderRow, Purchase, Stop, Units};

/// Makes a `held` order, takes its units, and tells the shop. One that nobody takes money for goes
/// on to `paid`. The caller has checked that the buyer may have the units.
pub fn hold(change: &mut Change, purchase: &Purchase) -> Result<OrderRow, Stop> {
    let mut row = next_order(change, purchase, OrderState::Held);
    let seconds = change.sale().terms.pay_within_seconds.get();
    row.pay_by = Some(change.now.plus_seconds(seconds));
    for line in &row.lines {
        let units = line.quantity.get().into();
        change.move_units(&line.sku, units, Units::Free, Units::Held)?;
    }
    let note = Note::of_order(EventType::OrderHeld, &row);
    change.notes.push(note);
    if needs_no_checkout(&change.sale().terms, &row) {
        take_step(change, &mut row, PAID)?;
    }
    change.new_orders.push(row.clone());
    Ok(row)
}

const PAID: Step = Step {
    state: OrderState::Paid,
    reason: None,
    event: EventType::OrderPaid,
};

fn needs_no_checkout(terms: &Terms, row: &OrderRow) -> bool {
    match terms.checkout {
        CheckoutKind::None => true,
        // Stripe's page would have nothing to ask for.
        CheckoutKind::Stripe => terms.shipping.is_none() && order::total(&row.lines) == 0,
        _ => false,
    }
}

/// Makes a `rejected` order, which has no units and only remembers the refusal.
pub fn reject(change: &mut Change, purchase: &Purchase, refusal: Problem) -> OrderRow {
    let mut row = next_order(change, purchase, OrderState::Rejected);
    row.reason = refusal.code.as_str().parse().ok();
    row.refusal = Some(refusal);
    change.new_orders.push(row.clone());
    row
}

/// Holds an entry's units. `cause` is the event that tells the shop how it won.
pub fn award(change: &mut Change, entry: &EntryRow, cause: EventType) -> Result<OrderRow, Stop> {
    // A buyer cannot be erased while their sale can still sell.
    let Some(id) = entry.buyer.clone() else {
        return Err(Stop::Broken(format!("entry {} has no buyer", entry.id)));
    };
    let link = Link {
        order_id: entry.id,
        expires_at: entry.created_at,
        sale: change.sale().id.clone(),
        lines: entry.lines.clone(),
        metadata: entry.metadata.clone(),
    };
    let row = hold(change, &Purchase::new(link, Buyer::new(id)))?;
    change.notes.push(Note::of_order(cause, &row));
    Ok(row)
}

fn next_order(change: &mut Change, purchase: &Purchase, state: OrderState) -> OrderRow {
    change.stored.sale.order_count += 1;
    OrderRow {
        order_no: change.sale().order_count,
        version: 1,
        ..purchase.order(&change.stored, state, change.now)
    }
}
