//! Which events are mailed.

use std::collections::HashSet;

use doorbuster_shared::checkout::ChargeState;
use doorbuster_shared::event::EventType;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::timestamp::Timestamp;

use crate::model::mail::{MailCursor, MailKind};
use crate::model::{EventRow, OrderThen};

/// Most first-come winners pay at once, and need no mail to say that they should.
const UNPAID_FOR_MS: i64 = 60_000;
/// How often an origin with mail notes that it runs, and how long a silence means that none did.
const ALIVE_EVERY_MS: i64 = 10_000;
const OFF_AFTER_MS: i64 = 60_000;

/// A mail that an event calls for, if the order has an address.
#[derive(Debug, PartialEq, Eq)]
pub struct OrderMail {
    pub kind: MailKind,
    pub sale_no: u32,
    pub order_no: u64,
    pub due_at: Timestamp,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Wanted {
    pub mails: Vec<OrderMail>,
    /// The sales whose losers are to be told.
    pub decided_draws: Vec<u32>,
}

/// The cursor as an origin that has run since `started_at` leaves it, before any event.
pub fn keep_alive(mut cursor: MailCursor, started_at: Timestamp, now: Timestamp) -> MailCursor {
    if started_at.ms_since(cursor.alive_at) > OFF_AFTER_MS {
        cursor.off_from = cursor.alive_at.plus_ms(OFF_AFTER_MS);
        cursor.off_until = started_at;
    }
    if now.ms_since(cursor.alive_at).abs() >= ALIVE_EVERY_MS {
        cursor.alive_at = now;
    }
    cursor
}

/// A full page may end amid the events that made one order, which [`wanted`] must see together.
pub fn without_last_order(page: &[EventRow]) -> &[EventRow] {
    let last = page.last().and_then(order_of);
    let other = page
        .iter()
        .rposition(|it| last.is_none() || order_of(it) != last);
    other.map_or(page, |index| &page[..=index])
}

pub fn wanted(events: &[EventRow], cursor: &MailCursor, kinds_off: &[MailKind]) -> Wanted {
    let mut wanted = Wanted::default();
    // Their `order.held` is no news: another mail says more.
    let mut won_or_paid = HashSet::new();
    for event in events {
        let was_off = (cursor.off_from..cursor.off_until).contains(&event.at);
        let Some(note) = event.note.as_ref().ok().filter(|_| !was_off) else {
            continue;
        };
        let Ok(kind) = note.kind.parse() else {
            continue;
        };
        if kind == EventType::DrawDecided && !kinds_off.contains(&MailKind::Lost) {
            wanted.decided_draws.push(event.sale_no);
        }
        if let Some(order) = &note.order
            && let Some(kind) = kind_of(kind, order)
        {
            if kind != MailKind::Held {
                won_or_paid.insert((event.sale_no, order.no));
            }
            wanted.mails.push(OrderMail {
                kind,
                sale_no: event.sale_no,
                order_no: order.no,
                due_at: due_at(kind, order, event.at),
            });
        }
    }
    wanted.mails.retain(|mail| {
        let is_outdone =
            mail.kind == MailKind::Held && won_or_paid.contains(&(mail.sale_no, mail.order_no));
        !is_outdone && !kinds_off.contains(&mail.kind)
    });
    wanted
}

fn order_of(event: &EventRow) -> Option<(u32, u64)> {
    Some((event.sale_no, event.note.as_ref().ok()?.order.as_ref()?.no))
}

fn kind_of(event: EventType, order: &OrderThen) -> Option<MailKind> {
    match event {
        // With a charge, it is a lapsed order that a payment has brought back.
        EventType::OrderHeld if order.charge.is_none() => Some(MailKind::Held),
        EventType::DrawWon => Some(MailKind::Won),
        EventType::WaitlistOffered => Some(MailKind::Turn),
        EventType::OrderPaid => Some(MailKind::Paid),
        EventType::OrderShipped => Some(MailKind::Shipped),
        EventType::OrderRefunded | EventType::OrderChargeChanged => {
            let charge = order.charge.as_ref().filter(|it| it.charged().is_some());
            let is_back = charge.is_none_or(|it| it.present(None).state == ChargeState::Refunded);
            (order.state == OrderState::Refunded && is_back).then_some(MailKind::Refunded)
        }
        _ => None,
    }
}

/// The mail about a short hold leaves its buyer half of the time.
fn due_at(kind: MailKind, order: &OrderThen, at: Timestamp) -> Timestamp {
    match (kind, order.pay_by_ms) {
        (MailKind::Held, Some(pay_by_ms)) => {
            at.plus_ms(UNPAID_FOR_MS.min((pay_by_ms - at.ms()) / 2))
        }
        _ => at,
    }
}
