//! An order that is paid at Stripe: authorise, pin, capture, and only then `paid`.
//!
//! The ledger never goes by a report's own words. It is told what Stripe says when asked, and
//! [`owed_call`] then follows from the order alone. So reports may be lost, doubled or out of
//! order, and any origin can go on where another died.

mod calls;
mod money;
mod pinning;

use doorbuster_shared::checkout::CheckoutKind;
use doorbuster_shared::event::EventType;
use doorbuster_shared::order_state::{OrderState, Step};
use doorbuster_shared::problem::Problem;
use doorbuster_shared::sale::Terms;
use doorbuster_shared::timestamp::Timestamp;

use super::order::{staying, take_step};
use crate::model::{
    Call, Change, ChargeNews, ChargeRow, History, OrderRow, Seen, Session, Stage, Stop,
};
pub use calls::{is_news, keeps_until, owed_at, owed_call, retry_in_ms, sweep_in_ms};
pub use money::{ask_again, ask_for_part, ask_for_refund};

/// The most time that a shopper is given for Stripe's page, however little of the hold is left.
const PAYING_SECONDS: u32 = 900;
/// While Stripe gives no page, each try keeps this much of the hold, for an hour at most.
const OUTAGE_SECONDS: u32 = 120;
const LONGEST_OUTAGE_SECONDS: u32 = 3_600;

/// Whether the order's buyer may be sent to Stripe.
pub fn check_payable(terms: &Terms, row: &OrderRow) -> Result<(), Problem> {
    if row.state != OrderState::Held {
        let detail = format!("an order that is {} cannot be paid", row.state);
        return Err(Problem::wrong_state(detail));
    }
    if terms.checkout != CheckoutKind::Stripe {
        let detail = "this sale is paid at the shop: go to the order's checkout_url";
        return Err(Problem::wrong_state(detail));
    }
    Ok(())
}

/// Nothing else may happen to an order whose money may be being captured.
pub fn check_not_pinned(row: &OrderRow) -> Result<(), Problem> {
    if row.stage() == Some(Stage::Authorised) {
        return Err(Problem::wrong_state("the order's payment is being taken"));
    }
    Ok(())
}

/// Changes the order by the news, unless that is old. A refusal changes nothing.
pub fn hear(
    change: &mut Change,
    row: &mut OrderRow,
    history: &mut History,
    news: &ChargeNews,
) -> Result<(), Stop> {
    let current = |id: &String| row.charge.clone().filter(|it| it.session.id == *id);
    match news {
        ChargeNews::Opened(session) => open(change, row, session),
        ChargeNews::Unavailable => match pay_by_in_outage(&change.sale().terms, row, change.now) {
            Some(pay_by) => extend(change, row, pay_by),
            None => Ok(()),
        },
        ChargeNews::Seen { session_id, seen } => match current(session_id) {
            Some(charge) if is_news(&charge, seen) => see(change, row, history, *charge, seen),
            _ => Ok(()),
        },
        ChargeNews::Refused {
            session_id,
            call,
            cause,
        } => match (current(session_id), owed_call(row, change.now)) {
            (Some(charge), Some(Call::Capture)) if *call == Call::Capture => {
                pinning::unpin(change, row, *charge, Stage::Releasing, cause)
            }
            (Some(charge), Some(owed @ (Call::Refund | Call::RefundPart(_)))) if *call == owed => {
                money::refund_failed(change, row, *charge, cause)
            }
            _ => Ok(()),
        },
    }
}

/// Of two pages that were opened at once, the first stays. Nobody learns the other's address.
fn open(change: &mut Change, row: &mut OrderRow, session: &Session) -> Result<(), Stop> {
    let terms = &change.sale().terms;
    check_payable(terms, row)?;
    let is_first = match &row.charge {
        None => true,
        Some(last) if last.is_closed() && session.number > last.session.number => false,
        Some(_) => return Ok(()),
    };
    let seconds = terms.pay_within_seconds.get().min(PAYING_SECONDS);
    let pay_by = change.now.plus_seconds(seconds);
    let charge = ChargeRow::new(session.clone(), change.now);
    if is_first && row.pay_by < Some(pay_by) {
        row.charge = Some(charge.into());
        return extend(change, row, pay_by);
    }
    record(change, row, charge)
}

/// The later `pay_by` for a shopper who cannot get a page, once theirs is near.
pub fn pay_by_in_outage(terms: &Terms, row: &OrderRow, now: Timestamp) -> Option<Timestamp> {
    let hold_seconds = terms.pay_within_seconds.get();
    let seconds = hold_seconds.min(OUTAGE_SECONDS);
    let latest = row
        .created_at
        .plus_seconds(hold_seconds + LONGEST_OUTAGE_SECONDS);
    let later = now.plus_seconds(seconds).min(latest);
    let pay_by = row.pay_by.filter(|_| row.state == OrderState::Held)?;
    let is_near = pay_by.ms_since(now) < i64::from(seconds) * 750;
    (is_near && later > pay_by).then_some(later)
}

fn see(
    change: &mut Change,
    row: &mut OrderRow,
    history: &mut History,
    mut charge: ChargeRow,
    seen: &Seen,
) -> Result<(), Stop> {
    match (seen, charge.stage) {
        (Seen::Open, _) => Ok(()),
        (Seen::Authorised(paid), _) => pinning::authorised(change, row, history, charge, paid),
        (Seen::Captured(_, refunds), Stage::Captured) => {
            money::refunds_seen(change, row, charge, *refunds)
        }
        (Seen::Captured(paid, refunds), _) => {
            money::captured(change, row, history, charge, paid, *refunds)
        }
        (Seen::Expired, _) => {
            charge.stage = Stage::Expired;
            record(change, row, charge)
        }
        (Seen::Cancelled, Stage::Releasing) => {
            charge.stage = Stage::Released;
            record(change, row, charge)
        }
        (Seen::Cancelled, _) => {
            let cause = "the authorisation had gone before it was captured";
            pinning::unpin(change, row, charge, Stage::Released, cause)
        }
    }
}

fn extend(change: &mut Change, row: &mut OrderRow, pay_by: Timestamp) -> Result<(), Stop> {
    row.pay_by = Some(pay_by);
    take_step(change, row, staying(row, EventType::OrderExtended))
}

/// Gives the order its new charge, and leaves its state as it is.
fn record(change: &mut Change, row: &mut OrderRow, charge: ChargeRow) -> Result<(), Stop> {
    let step = staying(row, EventType::OrderChargeChanged);
    record_with(change, row, charge, step)
}

fn record_with(
    change: &mut Change,
    row: &mut OrderRow,
    charge: ChargeRow,
    step: Step,
) -> Result<(), Stop> {
    row.charge = Some(charge.into());
    take_step(change, row, step)
}

#[cfg(test)]
mod tests;
