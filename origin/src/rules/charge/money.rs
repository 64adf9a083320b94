//! Money that Stripe has captured, and its way back.

use doorbuster_shared::event::EventType;
use doorbuster_shared::order::{self, Payment};
use doorbuster_shared::order_state::{Action, OrderState, Step};
use doorbuster_shared::problem::Problem;

use super::pinning::{self, PAST_LIMIT};
use super::{record, record_with};
use crate::model::{Change, ChargeRow, History, OrderRow, Paid, Refund, Refunds, Stage, Stop};
use crate::rules::order::take_step;

/// Makes the order `paid`. Money that was captured with no pin, as from Stripe's dashboard, passes
/// the same checks first, and goes back if it fails them.
pub(super) fn captured(
    change: &mut Change,
    row: &mut OrderRow,
    history: &mut History,
    mut charge: ChargeRow,
    paid: &Paid,
    refunds: Refunds,
) -> Result<(), Stop> {
    // The staff may have recorded this very payment by hand.
    if row
        .payments
        .iter()
        .any(|it| it.payment_id == paid.payment_id)
    {
        note_capture(row, &mut charge, paid);
        charge.is_surplus = false;
        return record(change, row, charge);
    }
    let is_admitted = charge.stage == Stage::Authorised
        || pinning::admit(change, row, history, &mut charge, paid);
    if !is_admitted {
        charge.refund = Some(Refund::Due);
        if row.state == OrderState::Held {
            take_step(change, row, PAST_LIMIT)?;
        }
    }
    note_capture(row, &mut charge, paid);
    if !is_admitted && charge.is_wholly_refunded() {
        charge.refund = None;
    }
    row.payments.push(Payment {
        payment_id: paid.payment_id.clone(),
        amount: paid.sums.total.try_into().ok(),
        received_at: change.now,
    });
    let obstacle = charge.reason;
    if let Some(step) = row.state.after(row.reason, Action::Pay { obstacle })? {
        record_with(change, row, charge.clone(), step)?;
    }

    let is_owed_nothing = row.state == OrderState::RefundDue && charge.is_wholly_refunded();
    if refunds != charge.refunds || is_owed_nothing {
        refunds_seen(change, row, charge, refunds)?;
    }
    Ok(())
}

fn note_capture(row: &mut OrderRow, charge: &mut ChargeRow, paid: &Paid) {
    charge.stage = Stage::Captured;
    charge.payment_id = Some(paid.payment_id.clone());
    charge.sums = paid.sums;
    charge.failure = None;
    if row.buyer_key.is_some() {
        row.payer = Some(paid.payer.clone().into());
    }
}

/// Call when the staff have refunded the order, so that its money follows.
pub fn ask_for_refund(row: &mut OrderRow) {
    if let Some(charge) = &mut row.charge
        && charge.stage == Stage::Captured
        && !charge.is_wholly_refunded()
    {
        charge.refund = Some(Refund::Due);
        charge.failure = None;
    }
}

/// Call when the staff have refunded units that cost this much, and the order has others left. Tax
/// that was added to the prices goes back in proportion, and shipping does not.
pub fn ask_for_part(row: &mut OrderRow, price: u64) {
    let items = order::total(row.ordered());
    let Some(charge) = &mut row.charge else {
        return;
    };
    if charge.stage != Stage::Captured || charge.is_surplus || price == 0 {
        return;
    }
    let before_tax = items + charge.sums.shipping;
    let added_tax = charge.sums.total.saturating_sub(before_tax);
    let its_tax = u128::from(added_tax) * u128::from(price) / u128::from(before_tax);
    let earlier = charge.parts.last().copied().unwrap_or(0);
    // A part that has failed is tried again first.
    if charge.refund == Some(Refund::Failed) {
        forget_failure(charge);
    }
    charge.parts.push(earlier + price + its_tax as u64);
}

/// For a refund that has failed and has left the order's state as it was.
pub fn ask_again(row: &mut OrderRow) -> Result<(), Problem> {
    match &mut row.charge {
        Some(charge) if charge.is_surplus => ask_for_refund(row),
        Some(charge) if charge.part_due().is_some() => forget_failure(charge),
        _ => {
            let detail = "the refund that failed was made in Stripe's dashboard; repeat it there";
            return Err(Problem::wrong_state(detail));
        }
    }
    Ok(())
}

fn forget_failure(charge: &mut ChargeRow) {
    charge.refund = None;
    charge.failure = None;
    charge.retries += 1;
}

/// After a failure, what the staff refund in Stripe's dashboard counts against the parts that are
/// due, so that the shopper does not get them twice.
fn make_good(charge: &mut ChargeRow, earlier: Refunds) {
    let by_hand = |refunds: Refunds| refunds.amount - refunds.by_line;
    let made_good = by_hand(charge.refunds).saturating_sub(by_hand(earlier));
    let done = charge.refunds.by_line;
    for sum in charge.parts.iter_mut().filter(|sum| **sum > done) {
        *sum = done.max(sum.saturating_sub(made_good));
    }
    if charge.part_due().is_none() {
        forget_failure(charge);
    }
}

/// A refund of everything refunds the order too, whoever made it. Nobody has said that its units
/// came back, so they are written off. A part refund moves money only.
pub(super) fn refunds_seen(
    change: &mut Change,
    row: &mut OrderRow,
    mut charge: ChargeRow,
    refunds: Refunds,
) -> Result<(), Stop> {
    let earlier = std::mem::replace(&mut charge.refunds, refunds);
    if charge.is_wholly_refunded() {
        charge.refund = None;
        charge.failure = None;
        // The staff's part refunds can use up the money and leave free units, which stay.
        if refunds.by_line == refunds.amount && refunds.by_line > 0 {
            return record(change, row, charge);
        }
        let refunding = row
            .state
            .after(row.reason, Action::Refund { restock: false });
        return match refunding {
            Ok(Some(step)) if !charge.is_surplus => record_with(change, row, charge, step),
            _ => record(change, row, charge),
        };
    }
    if refunds.failed > earlier.failed {
        let cause = "a refund failed after Stripe had accepted it; its dashboard says why";
        return refund_failed(change, row, charge, cause);
    }
    if charge.refund == Some(Refund::Failed) && row.state.is_sold() && !charge.is_surplus {
        make_good(&mut charge, earlier);
    }
    record(change, row, charge)
}

/// Puts the order before the staff. It is not `refunded` while the shopper lacks their money.
pub(super) fn refund_failed(
    change: &mut Change,
    row: &mut OrderRow,
    mut charge: ChargeRow,
    cause: &str,
) -> Result<(), Stop> {
    charge.refund = Some(Refund::Failed);
    charge.failure = Some(cause.into());
    if row.state != OrderState::Refunded || charge.is_surplus {
        return record(change, row, charge);
    }
    let step = Step {
        state: OrderState::RefundDue,
        reason: row.reason,
        event: EventType::OrderRefundDue,
    };
    record_with(change, row, charge, step)
}
