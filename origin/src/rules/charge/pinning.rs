//! Whether an authorised payment is taken. One that is pins its order, which then cannot lapse.

use doorbuster_shared::checkout::LimitBy;
use doorbuster_shared::event::EventType;
use doorbuster_shared::order::OrderLine;
use doorbuster_shared::order_state::{OrderState, Reason, Step};

use super::{record, record_with, staying};
use crate::model::{Change, ChargeRow, Edit, History, LimitKey, OrderRow, Paid, Stage, Stop};
use crate::rules::{limits, order};

/// Pins the order, taking its units again if it has lapsed and may. Otherwise the authorisation is
/// to be released, and a held order is cancelled.
pub(super) fn authorised(
    change: &mut Change,
    row: &mut OrderRow,
    history: &mut History,
    mut charge: ChargeRow,
    paid: &Paid,
) -> Result<(), Stop> {
    charge.payment_id = Some(paid.payment_id.clone());
    charge.sums = paid.sums;
    let is_held = row.state == OrderState::Held;
    let event = EventType::OrderChargeChanged;
    let step = if admit(change, row, history, &mut charge, paid) {
        charge.stage = Stage::Authorised;
        if is_held { staying(row, event) } else { HELD }
    } else {
        charge.stage = Stage::Releasing;
        if is_held {
            PAST_LIMIT
        } else {
            staying(row, event)
        }
    };
    record_with(change, row, charge, step)
}

const HELD: Step = Step {
    state: OrderState::Held,
    reason: None,
    event: EventType::OrderHeld,
};

/// A held order has its units, so only a limit can stand in its way.
pub(super) const PAST_LIMIT: Step = Step {
    state: OrderState::Cancelled,
    reason: Some(Reason::LimitReached),
    event: EventType::OrderCancelled,
};

/// Whether the order can be filled for this payment. If so, its card and address count from now on.
/// If not, `charge` says why.
pub(super) fn admit(
    change: &mut Change,
    row: &mut OrderRow,
    history: &mut History,
    charge: &mut ChargeRow,
    paid: &Paid,
) -> bool {
    charge.limit_by = None;
    charge.reason = match (row.state, row.reason) {
        (OrderState::Held, _) => None,
        (OrderState::Cancelled, Some(Reason::CancelledByOperator)) => row.reason,
        (OrderState::Expired | OrderState::Cancelled, _) => {
            order::obstacle(change.sale(), row, history)
        }
        _ => {
            charge.is_surplus = true;
            return false;
        }
    };
    if charge.reason.is_some() {
        return false;
    }

    let keys = LimitKey::of_payment(&change.stored, paid);
    let lines: Vec<_> = row.lines.iter().map(OrderLine::unpriced).collect();
    let checked = limits::check_keys(change.sale(), &history.shares, row.id, &lines, &keys);
    if let Err(refusal) = checked {
        charge.reason = Some(Reason::LimitReached);
        charge.limit_by = refusal.extra.limit_by;
        return false;
    }
    limits::keep(change, &mut history.shares, row.id, &keys);
    let unchecked = keys.iter().filter(|key| key.digest.is_none());
    row.unchecked.extend(unchecked.map(|key| key.by));
    true
}

/// The money cannot be captured. The order is an ordinary hold again, and can be paid anew.
pub(super) fn unpin(
    change: &mut Change,
    row: &mut OrderRow,
    mut charge: ChargeRow,
    stage: Stage,
    cause: &str,
) -> Result<(), Stop> {
    if charge.stage == Stage::Authorised {
        change.edits.push(Edit::PaymentKeysDropped(row.id));
        row.unchecked.retain(|by| *by == LimitBy::Email);
    }
    charge.stage = stage;
    charge.failure = Some(cause.into());
    record(change, row, charge)
}
