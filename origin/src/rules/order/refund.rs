//! Refunding some of an order's units, and asking again for a refund that has failed.

use doorbuster_shared::event::EventType;
use doorbuster_shared::limits;
use doorbuster_shared::order::{self, Line, OrderLine, PartRefund};
use doorbuster_shared::order_state::{Action, OrderState, Step};
use doorbuster_shared::problem::{Code, Problem};

use super::{act, since_next_step, staying};
use crate::model::{Change, KeyedRefund, LinesRefund, OrderRow, Refund, Stop, Units};
use crate::rules::charge;

/// Takes the units out of the order, which keeps its state. The last of them go as a refund of the
/// whole order does, and so take the shipping with them.
pub(super) fn by_line(
    change: &mut Change,
    row: &mut OrderRow,
    request: &LinesRefund,
) -> Result<Option<Step>, Stop> {
    if is_repeat(row, request)? {
        return Ok(None);
    }
    check_refundable(row)?;
    let Split { taken, kept } = split(&row.lines, &request.lines)?;
    let restock = request.restock;
    let amount = order::total(&taken);

    let step = if kept.is_empty() {
        act(row, Action::Refund { restock })?
    } else {
        let to = if restock {
            Units::Free
        } else {
            Units::WrittenOff
        };
        for line in &taken {
            change.move_units(&line.sku, line.quantity.get().into(), Units::Sold, to)?;
        }
        charge::ask_for_part(row, amount);
        let before = std::mem::replace(&mut row.lines, kept);
        let aftercare = row.aftercare.get_or_insert_default();
        aftercare.ordered.get_or_insert(before);
        Some(staying(row, EventType::OrderPartlyRefunded))
    };

    let refund = PartRefund {
        at: change.now,
        lines: request.lines.to_vec(),
        amount,
        restock,
    };
    let key = request.key.clone();
    let since = since_next_step(row, KeyedRefund { key, refund });
    row.aftercare.get_or_insert_default().refunds.push(since);
    Ok(step)
}

/// Whether the order has had this request under its key. Another one under that key is refused.
fn is_repeat(row: &OrderRow, request: &LinesRefund) -> Result<bool, Problem> {
    let refunds = row.aftercare.iter().flat_map(|it| &it.refunds);
    let mut keyed = refunds
        .map(|since| &since.value)
        .filter(|it| it.key.is_some());
    let Some(KeyedRefund { refund, .. }) = keyed.find(|it| it.key == request.key) else {
        return Ok(false);
    };
    let is_same = refund.restock == request.restock
        && refund.lines.len() == request.lines.len()
        && refund.lines.iter().all(|line| request.lines.contains(line));
    if !is_same {
        let detail = "Idempotency-Key: it was used for another refund of this order";
        return Err(Problem::new(Code::IdempotencyMismatch, detail));
    }
    Ok(true)
}

fn check_refundable(row: &OrderRow) -> Result<(), Problem> {
    charge::check_not_pinned(row)?;
    if !row.state.is_sold() {
        let detail = format!("an order that is {} has no units to refund", row.state);
        return Err(Problem::wrong_state(detail));
    }
    let count = row.aftercare.as_ref().map_or(0, |it| it.refunds.len());
    if count >= limits::PART_REFUNDS {
        let detail = format!("the order has had {count} part refunds; refund the rest as a whole");
        return Err(Problem::wrong_state(detail));
    }
    Ok(())
}

struct Split {
    taken: Vec<OrderLine>,
    kept: Vec<OrderLine>,
}

fn split(lines: &[OrderLine], wanted: &[Line]) -> Result<Split, Problem> {
    let mut kept = lines.to_vec();
    let mut taken = Vec::new();
    for Line { sku, quantity } in wanted {
        let position = kept.iter().position(|line| line.sku == *sku);
        let left = position.map_or(0, |position| kept[position].quantity.get());
        let (Some(position), Some(rest)) = (position, left.checked_sub(quantity.get())) else {
            let detail = format!("lines: the order has {left} of {sku} to refund, not {quantity}");
            return Err(Problem::invalid(detail));
        };
        taken.push(OrderLine::new(sku.clone(), *quantity, kept[position].price));
        match rest.try_into() {
            Ok(rest) => kept[position].quantity = rest,
            Err(_none) => drop(kept.remove(position)),
        }
    }
    Ok(Split { taken, kept })
}

/// It does nothing while no refund stands as failed, so it is safe to repeat.
pub(super) fn again(row: &mut OrderRow) -> Result<Option<Step>, Problem> {
    let Some(charge) = row.charge.as_ref().filter(|it| it.charged().is_some()) else {
        return Err(Problem::wrong_state("Stripe has no money of this order's"));
    };
    if charge.refund != Some(Refund::Failed) {
        return Ok(None);
    }
    if row.state == OrderState::RefundDue {
        return act(row, Action::Refund { restock: false });
    }
    charge::ask_again(row)?;
    Ok(Some(staying(row, EventType::OrderChargeChanged)))
}
