//! Compares the stand-in's books with the ledger, and both with what the shoppers did and heard.
//! It shares no logic with the product.

use std::collections::{HashMap, HashSet};

use super::evidence::{Evidence, Order};
use super::findings::{Finding::*, Findings};
use super::journal::Journal;

/// The audit names this many orders whose refund has failed, and counts the rest.
const NAMED_BY_AUDIT: usize = 5;

pub fn check(evidence: &Evidence, journal: &Journal) -> Findings {
    let mut found = Findings::default();
    check_books(evidence, journal, &mut found);
    for order in &evidence.orders {
        check_money(evidence, order, &mut found);
        check_announcement(evidence, journal, order, &mut found);
    }
    check_audit(evidence, &mut found);
    replay(evidence, journal, &mut found);
    for unrest in &evidence.unrest {
        found.add(NotAtRest, unrest);
    }
    found
}

/// Stripe keeps no money, and can take none, but for a unit.
fn check_books(evidence: &Evidence, journal: &Journal, found: &mut Findings) {
    for payment in &evidence.payments {
        let case = format!("{} of order {}", payment.id, payment.order);
        let is_accounted_for = evidence.order(&payment.order).is_some_and(|order| {
            order.is_sold() || (order.state == "refund_due" && order.has_failed_refund())
        });
        if payment.captured > payment.refunded && !is_accounted_for {
            found.add(ChargedWithoutUnit, &case);
        }
        let shown = journal.payers.get(&payment.id).map(|payer| payer.total);
        if payment.captured > 0 && shown != Some(payment.captured) {
            found.add(ChargeDiffers, format!("{case}: the page showed {shown:?}"));
        }
        let is_unmended = payment
            .refunds
            .last()
            .is_some_and(|it| it.status == "failed");
        if is_unmended
            && !evidence
                .order(&payment.order)
                .is_some_and(Order::has_failed_refund)
        {
            found.add(StaffNotTold, &case);
        }
        if payment.status == "requires_capture" {
            found.add(AuthorisationLeft, &case);
        }
    }
    // A page whose address nobody learnt can take no money.
    for page in &evidence.pages {
        let is_held = evidence
            .order(&page.order)
            .is_some_and(|it| it.state == "held");
        if page.status == "open" && journal.pages.contains(&page.id) && !is_held {
            found.add(PageLeftOpen, format!("{} of order {}", page.id, page.order));
        }
    }
}

/// The order says of its money what the books say.
fn check_money(evidence: &Evidence, order: &Order, found: &mut Findings) {
    let id = &order.id;
    let captures = evidence.captures_of(id);
    if captures.len() > 1 {
        found.add(ChargedTwice, id);
    }
    if captures.is_empty() && order.is_sold() {
        found.add(PaidWithoutCharge, id);
    }

    let captured = captures.first().map(|payment| payment.captured);
    let in_books = captures.iter().map(|payment| &payment.id);
    let in_ledger = order.payments.iter().map(|receipt| &receipt.payment_id);
    if order.charged != captured || !in_books.eq(in_ledger) {
        let case = format!("{id} says {:?}, the books {captured:?}", order.charged);
        found.add(ChargeDiffers, case);
    }

    let refunded: u64 = captures.iter().map(|payment| payment.refunded).sum();
    let recorded = order.charge.as_ref().map_or(0, |charge| charge.refunded);
    if recorded != refunded {
        let case = format!("{id} says {recorded}, the books {refunded}");
        found.add(RefundDiffers, case);
    }
    if captured == Some(refunded) && order.state != "refunded" {
        let case = format!("{id} is {}, and all has gone back", order.state);
        found.add(RefundDiffers, case);
    }
}

/// `paid` was said once in the feed, and by nobody before the capture. All times are this
/// machine's.
fn check_announcement(evidence: &Evidence, journal: &Journal, order: &Order, found: &mut Findings) {
    let id = &order.id;
    let its_own = evidence.events.iter().filter(|event| event.order == *id);
    let paid_events = its_own.clone().filter(|event| event.kind == "order.paid");
    let mut said_at_ms: Vec<i64> = paid_events.map(|event| event.at_ms).collect();
    // An event that has yet to reach the feed counts as unrest.
    let is_missing =
        said_at_ms.is_empty() && order.is_sold() && its_own.count() as u64 >= order.version;
    if is_missing || said_at_ms.len() > 1 {
        found.add(PaidEventsNotOne, format!("{id} has {}", said_at_ms.len()));
    }

    said_at_ms.extend(journal.told_paid_at_ms.get(id));
    let captures = evidence.captures_of(id);
    let captured_at_ms = captures.first().and_then(|payment| payment.captured_at_ms);
    if let Some(&first_ms) = said_at_ms.iter().min()
        && captured_at_ms.is_none_or(|at_ms| first_ms < at_ms)
    {
        let case = format!("{id} at {first_ms}, captured at {captured_at_ms:?}");
        found.add(PaidTooSoon, case);
    }
}

fn check_audit(evidence: &Evidence, found: &mut Findings) {
    let audit = &evidence.audit;
    if !audit.ok {
        found.add(AuditFailed, audit.problems.join(", "));
    }
    let failed = evidence.orders.iter().filter(|it| it.has_failed_refund());
    let count = failed.clone().count();
    let start = format!("refunds that have failed: {count},");
    let warning = audit.warnings.iter().find(|it| it.starts_with(&start));
    let named = failed.filter(|order| warning.is_some_and(|it| it.contains(&order.id)));
    if named.count() < count.min(NAMED_BY_AUDIT) {
        let case = format!("{count} have failed, and it says {:?}", audit.warnings);
        found.add(StaffNotTold, case);
    }
}

/// Goes through every change of state, since an order that was one too many may be refunded by now.
/// Each order is for one unit, and one is the limit.
fn replay(evidence: &Evidence, journal: &Journal, found: &mut Findings) {
    let mut live = HashSet::new();
    let mut written_off = HashSet::new();
    let mut payers = HashMap::new();
    for event in &evidence.events {
        let id = &event.order;
        let is_sold = ["paid", "shipped"].contains(&&*event.state);
        if event.reason == "written_off" {
            written_off.insert(id);
        }
        if !is_sold && event.state != "held" {
            live.remove(id);
        } else if live.insert(id) && live.len() + written_off.len() > evidence.stock {
            found.add(Oversold, id);
        }

        payers.remove(id);
        let captures = evidence.captures_of(id);
        let payer = captures.first().and_then(|it| journal.payers.get(&it.id));
        if let Some(payer) = payer.filter(|_| is_sold) {
            payers.insert(id, payer);
            if payers.values().filter(|it| it.card == payer.card).count() > 1 {
                found.add(PastCardLimit, id);
            }
            if payers.values().filter(|it| it.house == payer.house).count() > 1 {
                found.add(PastAddressLimit, id);
            }
        }
    }
}
