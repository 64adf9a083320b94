//! Why an order stands or ended as it did.

use doorbuster_shared::checkout::{Charge, ChargeState, CheckoutKind, LimitBy};
use doorbuster_shared::event::EventType;
use doorbuster_shared::order::Order;
use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::problem::Problem;

use super::{counted, moment};
use crate::model::support::{OrderPast, PastEvent};

pub fn why_order(order: &Order, past: &OrderPast) -> String {
    let mut sentences = vec![of_state(order, past)];
    sentences.extend(of_part_refunds(order));
    sentences.extend(order.charge.as_deref().and_then(of_charge));
    if order.payments.len() > 1 {
        let payments = counted(order.payments.len() as u64, "payment", "payments");
        sentences.push(format!("It has {payments}, and needed only one."));
    }
    sentences.join(" ")
}

fn of_state(order: &Order, past: &OrderPast) -> String {
    let done = |kind| by_and_when(latest(past, kind));
    let due = order.pay_by.map(moment).unwrap_or_else(|| "later".into());
    match order.state {
        OrderState::Rejected => rejected(order, past.refusal.as_ref()),
        OrderState::Held => format!("Its units are held, and payment is due {due}."),
        OrderState::Paid => paid(order, past),
        OrderState::Shipped => {
            format!("It was marked as shipped{}.", done(EventType::OrderShipped))
        }
        OrderState::Expired => format!("The hold lapsed: payment was due {due}, and none came."),
        OrderState::Cancelled => cancelled(order, latest(past, EventType::OrderCancelled)),
        OrderState::RefundDue => format!(
            "A payment came after the hold had ended, and the order could not be filled: {}. \
             The money is owed back.",
            obstacle(order.reason, None)
        ),
        OrderState::Refunded => {
            let units = match order.reason {
                // Each refund had its own choice, and the reason is only the last one's.
                _ if !order.refunds.is_empty() => "That left it no units.",
                Some(Reason::Restocked) => "Its units were put back in stock.",
                Some(Reason::WrittenOff) => "Its units were written off.",
                _ => "Its payment had come too late for it to be filled.",
            };
            format!("It was refunded{}. {units}", done(EventType::OrderRefunded))
        }
        _ => "The purchase is still being confirmed.".into(),
    }
}

fn of_part_refunds(order: &Order) -> Option<String> {
    let last = order.refunds.last().filter(|_| order.state.is_sold())?;
    let refunded: u32 = order.lines.iter().map(|line| line.refunded).sum();
    let ordered: u32 = order.lines.iter().map(|line| line.quantity.get()).sum();
    let when = moment(last.at);
    Some(match refunded {
        1 => format!("1 of its {ordered} units was refunded {when}."),
        _ => format!("{refunded} of its {ordered} units were refunded, the last {when}."),
    })
}

fn latest(past: &OrderPast, kind: EventType) -> Option<&PastEvent> {
    past.events.iter().find(|event| event.kind == kind.as_str())
}

/// It begins with a space, or is empty if the event has been pruned.
fn by_and_when(event: Option<&PastEvent>) -> String {
    let Some(event) = event else {
        return String::new();
    };
    let by = match event.who.as_deref() {
        Some("owner") => " by the owner".into(),
        Some("shop") => " by the shop's system".into(),
        Some(name) => format!(" by {name}"),
        None => String::new(),
    };
    format!("{by} {}", moment(event.at))
}

fn rejected(order: &Order, refusal: Option<&Problem>) -> String {
    let cause = match (order.reason, refusal) {
        (Some(Reason::InvalidRequest) | None, Some(refusal)) => refusal.detail.clone(),
        (reason, _) => obstacle(reason, refusal.and_then(|it| it.extra.limit_by)),
    };
    let when = moment(order.created_at);
    format!("The purchase was refused {when}: {cause}.")
}

fn paid(order: &Order, past: &OrderPast) -> String {
    let Some(payment) = order.payments.first() else {
        return "It counted as paid at once, with no payment to take here.".into();
    };
    let when = moment(payment.received_at);
    let recorded = latest(past, EventType::OrderPaid).filter(|event| event.who.is_some());
    match recorded {
        Some(_) => format!("Its payment was recorded{}.", by_and_when(recorded)),
        None if order.checkout == CheckoutKind::Stripe && order.charged.is_some() => {
            format!("It was paid {when}.")
        }
        None => format!("Its payment was recorded {when}."),
    }
}

fn cancelled(order: &Order, event: Option<&PastEvent>) -> String {
    let when = event.map(|event| format!(" {}", moment(event.at)));
    let when = when.unwrap_or_default();
    match order.reason {
        Some(Reason::CancelledByBuyer) => format!("The buyer cancelled it{when}."),
        Some(Reason::CancelledByOperator) if event.is_some_and(|it| it.who.is_some()) => {
            format!("It was cancelled{}.", by_and_when(event))
        }
        Some(Reason::CancelledByOperator) => format!("The shop cancelled it{when}."),
        reason => {
            let limit_by = order.charge.as_ref().and_then(|charge| charge.limit_by);
            format!("It was cancelled{when}: {}.", obstacle(reason, limit_by))
        }
    }
}

/// What kept a purchase, or a late payment, from its units.
fn obstacle(reason: Option<Reason>, limit_by: Option<LimitBy>) -> String {
    let clause = match (reason, limit_by) {
        (Some(Reason::LimitReached), Some(shared)) => {
            let shared = match shared {
                LimitBy::Email => "e-mail",
                other => other.as_str(),
            };
            return format!("another account with the same {shared} counted toward the limit");
        }
        (Some(Reason::LimitReached), None) => "it would have taken the buyer past a limit",
        (Some(Reason::NotStarted), _) => "the sale had not started",
        (Some(Reason::Ended), _) => "the sale had ended",
        (Some(Reason::Paused), _) => "the sale was paused",
        (Some(Reason::SoldOut), _) => "too few units were free",
        (Some(Reason::LinkExpired), _) => "its link had expired",
        (Some(Reason::Forbidden), _) => "the buyer was blocked",
        (Some(Reason::Settled), _) => "the sale was over for good",
        (Some(Reason::CancelledByOperator), _) => "the shop had cancelled it",
        _ => "the sale could not take it",
    };
    clause.into()
}

/// Where the money stands, if the order's state does not say so.
fn of_charge(charge: &Charge) -> Option<String> {
    let words = match &charge.failure {
        Some(words) => format!(" Stripe said: “{words}”."),
        None => String::new(),
    };
    Some(match charge.state {
        ChargeState::Open => "The buyer was sent to Stripe's page, and has not paid there.".into(),
        ChargeState::Expired => "Stripe's page closed unpaid.".into(),
        ChargeState::Authorised => "Stripe has authorised the payment, and is taking it.".into(),
        ChargeState::Declined => format!("The charge failed, so Stripe took nothing.{words}"),
        ChargeState::Released if charge.reason.is_some() => format!(
            "The buyer filled in Stripe's page, but was not charged: {}.",
            obstacle(charge.reason, charge.limit_by)
        ),
        ChargeState::Released => "The buyer filled in Stripe's page, but was not charged.".into(),
        ChargeState::Refunding => "Stripe is being asked to send money back.".into(),
        ChargeState::Refunded => "Stripe has sent the money back.".into(),
        ChargeState::RefundFailed => {
            format!("The refund failed at Stripe, so the money has not gone back.{words}")
        }
        _ if charge.refunded > 0 => "Stripe has sent part of the money back.".into(),
        _ => return None,
    })
}
