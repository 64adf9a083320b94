//! What Stripe is owed for an order, and when it is asked about it.

use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::sale::Terms;
use doorbuster_shared::timestamp::Timestamp;

use crate::model::{Call, ChargeRow, OrderRow, Refund, Seen, Stage};

/// How long past its time a hold waits for Stripe to say whether its open page was paid. It is no
/// longer than the hold itself.
const LONGEST_DOUBT_SECONDS: u32 = 600;
const FIRST_SWEEP_MS: i64 = 5_000;
const LONGEST_OPEN_SWEEP_MS: i64 = 300_000;
/// A refund takes up to 30 days to fail. After this only a report has a payment looked at.
const SWEPT_FOR_MS: i64 = 90 * 86_400_000;
const FIRST_RETRY_MS: f64 = 500.0;
const LONGEST_RETRY_MS: f64 = 60_000.0;

/// Whether the ledger has yet to learn this. An answer that a later one has overtaken is no news.
pub fn is_news(charge: &ChargeRow, seen: &Seen) -> bool {
    match (seen, charge.stage) {
        (Seen::Captured(_, refunds), Stage::Captured) => {
            let known = charge.refunds;
            // Only a failure lowers the amount.
            (refunds.failed, refunds.amount) > (known.failed, known.amount)
        }
        (Seen::Captured(..), _) => true,
        (Seen::Expired | Seen::Authorised(_), stage) => stage == Stage::Open,
        (Seen::Cancelled, stage) => {
            matches!(stage, Stage::Open | Stage::Authorised | Stage::Releasing)
        }
        (Seen::Open, _) => false,
    }
}

pub fn owed_call(row: &OrderRow, now: Timestamp) -> Option<Call> {
    let charge = row.charge.as_ref()?;
    match charge.stage {
        Stage::Open => {
            let is_over = row.state != OrderState::Held || row.pay_by <= Some(now);
            is_over.then_some(Call::Expire)
        }
        Stage::Authorised => Some(Call::Capture),
        Stage::Releasing => Some(Call::Release),
        Stage::Captured => match charge.refund {
            Some(Refund::Due) => Some(Call::Refund),
            Some(Refund::Failed) => None,
            None => charge.part_due().map(Call::RefundPart),
        },
        Stage::Expired | Stage::Released => None,
    }
}

/// From when a call is owed, if the order stays as it is.
pub fn owed_at(row: &OrderRow, now: Timestamp) -> Option<Timestamp> {
    match owed_call(row, now) {
        Some(_) => Some(now),
        None => row.pay_by.filter(|_| row.stage() == Some(Stage::Open)),
    }
}

/// The time before which the order does not lapse. A shopper may have paid on an open page, so that
/// is closed first.
pub fn keeps_until(terms: &Terms, row: &OrderRow) -> Option<Timestamp> {
    let doubt_seconds = terms.pay_within_seconds.get().min(LONGEST_DOUBT_SECONDS);
    match row.stage()? {
        Stage::Authorised => Some(Timestamp::from_ms(i64::MAX)),
        Stage::Open => Some(row.pay_by?.plus_seconds(doubt_seconds)),
        _ => None,
    }
}

/// How long until Stripe is asked again, in case a report is lost. The older a charge, the longer.
pub fn sweep_in_ms(charge: &ChargeRow, now: Timestamp) -> Option<i64> {
    let age_ms = now.ms_since(charge.opened_at);
    match charge.stage {
        Stage::Open => Some((age_ms / 4).clamp(FIRST_SWEEP_MS, LONGEST_OPEN_SWEEP_MS)),
        Stage::Captured if age_ms < SWEPT_FOR_MS => Some(age_ms.max(FIRST_SWEEP_MS)),
        _ => None,
    }
}

/// After `failures` in a row. `jitter` is from 0 to 1. Money is at stake, so the tries never end.
pub fn retry_in_ms(failures: u32, jitter: f64) -> i64 {
    let grown = FIRST_RETRY_MS * 1.5_f64.powi(failures.min(64) as i32);
    (grown.min(LONGEST_RETRY_MS) * (0.5 + jitter / 2.0)) as i64
}
