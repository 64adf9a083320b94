//! An order's life after the purchase. `doorbuster_shared::order_state` says which state follows
//! which, and this says what that does to the units.

mod refund;
mod shipping;

use std::collections::{HashMap, HashSet};

use doorbuster_shared::draw::Draw;
use doorbuster_shared::event::EventType;
use doorbuster_shared::ids::OrderId;
use doorbuster_shared::limits;
use doorbuster_shared::order::{self, OrderLine, PayRequest, Payment};
use doorbuster_shared::order_state::{Action, OrderState, Reason, Step};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::Sale;
use doorbuster_shared::timestamp::Timestamp;

use super::limits::{check_keys, check_with_keys};
use super::{charge, waitlist};
use crate::model::staff::{Activity, Role};
use crate::model::{
    Change, Edit, EditedOrder, History, Note, OrderAnswer, OrderChange, OrderRequest, OrderRow,
    Ruling, Since, Stop, StoredSale, Units,
};

/// Decides the requests in order, each against what those before it have left, with an answer for
/// each. One that is refused, or that has been granted before, changes nothing.
///
/// `rows` are the orders that they name, and `history` is that of [`paid_late`], with the
/// shares of every card and address that the requests bring, and those of their payment ids that
/// an order has.
pub fn change(
    stored: StoredSale,
    rows: Vec<OrderRow>,
    mut history: History,
    requests: &[&OrderRequest],
    now: Timestamp,
) -> Result<Ruling<Vec<OrderAnswer>>, Stop> {
    let mut change = waitlist::begin(stored, now);
    let unedited = |row: OrderRow| {
        let earlier_payments = row.payments.len();
        let order = EditedOrder {
            row,
            earlier_payments,
        };
        (order.row.id, order)
    };
    let mut orders: HashMap<OrderId, EditedOrder> = rows.into_iter().map(unedited).collect();
    let mut edited = Vec::new();
    let mut activity = Vec::new();

    let mut answers = Vec::with_capacity(requests.len());
    for request in requests {
        let found = orders.get_mut(&request.id).map(|order| &mut order.row);
        let Some(row) = found.filter(|row| request.owner.is_none() || request.owner == row.buyer)
        else {
            answers.push(Err(Problem::not_found("order")));
            continue;
        };
        let version = row.version;
        let first_note = change.notes.len();
        answers.push(
            match grant(&mut change, row, &mut history, &request.change) {
                Ok(()) => Ok(row.clone()),
                Err(Stop::Refused(refusal)) if row.version == version => Err(refusal),
                Err(stop) => return Err(stop),
            },
        );
        if row.version != version {
            history.update(row);
            edited.push(row.id);
            activity.extend(attribute(&mut change, first_note, request));
        }
    }

    if !edited.is_empty() {
        let once_each = edited.iter().filter_map(|id| orders.remove(id));
        change.edits.push(Edit::Orders(once_each.collect()));
    }
    if !activity.is_empty() {
        change.edits.push(Edit::Activity(activity));
    }
    Ok(change.finish(answers))
}

/// Names whoever asked in the request's events, and gives its line in the activity list. The shop's
/// own calls get none, since they would drown the staff's.
fn attribute(change: &mut Change, first_note: usize, request: &OrderRequest) -> Option<Activity> {
    let actor = request.actor.as_ref()?;
    for note in &mut change.notes[first_note..] {
        note.who = Some(actor.name.clone());
    }
    (actor.role != Role::Shop).then(|| Activity {
        sale: Some(change.sale().id.clone()),
        order: Some(request.id),
        ..Activity::new(actor, request.change.action(), change.now)
    })
}

/// Every step raises the order's version, so one that has none has not changed.
fn grant(
    change: &mut Change,
    row: &mut OrderRow,
    history: &mut History,
    request: &OrderChange,
) -> Result<(), Stop> {
    let earlier_payments = row.payments.len();
    let step = match request {
        OrderChange::Charge(news) => charge::hear(change, row, history, news).map(|()| None)?,
        OrderChange::Extend(pay_by) => extend(row, *pay_by, change.now)?,
        OrderChange::Pay(payment) => pay(change.sale(), row, history, payment, change.now)?,
        OrderChange::Act(action) => act(row, *action)?,
        OrderChange::Ship(request) => shipping::ship(row, request, change.now)?,
        OrderChange::RefundLines(request) => refund::by_line(change, row, request)?,
        OrderChange::RetryRefund => refund::again(row)?,
    };
    if let Some(step) = step {
        take_step(change, row, step)?;
    }
    // One payment may be meant for two orders, so it is taken, and the shop is told.
    if let Some(payment) = row.payments.get(earlier_payments)
        && !history.payment_ids.insert(payment.payment_id.clone())
    {
        let reused = Note::of_order(EventType::OrderPaymentReused, row);
        change.notes.push(reused);
    }
    Ok(())
}

/// A step that leaves the order's state as it is.
pub(super) fn staying(row: &OrderRow, event: EventType) -> Step {
    Step {
        state: row.state,
        reason: row.reason,
        event,
    }
}

/// For a fact that comes with the order's next step.
fn since_next_step<T>(row: &OrderRow, value: T) -> Since<T> {
    Since {
        version: row.version + 1,
        value,
    }
}

fn act(row: &mut OrderRow, action: Action) -> Result<Option<Step>, Problem> {
    charge::check_not_pinned(row)?;
    let step = row.state.after(row.reason, action)?;
    if step.is_some_and(|step| step.state == OrderState::Refunded) {
        charge::ask_for_refund(row);
    }
    Ok(step)
}

/// The orders that are paid for after they have lapsed, or that one of these requests may cancel.
/// Only such a payment takes units, so only their buyers' limits and blocks matter.
pub fn paid_late<'a>(rows: &'a [OrderRow], requests: &[&OrderRequest]) -> Vec<&'a OrderRow> {
    let mut paid = HashSet::new();
    let mut acted_on = HashSet::new();
    for request in requests {
        match &request.change {
            OrderChange::Pay(_) => paid.insert(request.id),
            OrderChange::Charge(news) => news.paid().is_some() && paid.insert(request.id),
            OrderChange::Act(_) => acted_on.insert(request.id),
            _ => false,
        };
    }
    let may_be_late = |row: &&OrderRow| {
        paid.contains(&row.id) && (!row.state.is_live() || acted_on.contains(&row.id))
    };
    rows.iter().filter(may_be_late).collect()
}

/// Expires holds whose time has run out, and says how many.
pub fn expire(
    stored: StoredSale,
    lapsed: Vec<OrderRow>,
    now: Timestamp,
) -> Result<Ruling<usize>, Stop> {
    let mut change = waitlist::begin(stored, now);
    let mut order_nos = Vec::new();
    for mut row in lapsed {
        if let Some(step) = row.state.after(row.reason, Action::Expire)? {
            take_step(&mut change, &mut row, step)?;
            order_nos.push(row.order_no);
        }
    }
    let count = order_nos.len();
    if count > 0 {
        change.edits.push(Edit::Expired { order_nos });
    }
    Ok(change.finish(count))
}

/// Moves the order's units from where its old state has them to where its new one does, and tells
/// the shop.
pub(super) fn take_step(change: &mut Change, row: &mut OrderRow, step: Step) -> Result<(), Stop> {
    let from = Units::of(row.state);
    let to = match (from, step.reason) {
        (Units::Sold, Some(Reason::WrittenOff)) => Units::WrittenOff,
        _ => Units::of(step.state),
    };
    if from != to {
        for line in &row.lines {
            change.move_units(&line.sku, line.quantity.get().into(), from, to)?;
        }
    }
    row.state = step.state;
    row.reason = step.reason;
    row.version += 1;
    change.notes.push(Note::of_order(step.event, row));
    Ok(())
}

/// Adds the payment to the order, unless it has it.
fn pay(
    sale: &Sale,
    row: &mut OrderRow,
    history: &History,
    request: &PayRequest,
    now: Timestamp,
) -> Result<Option<Step>, Problem> {
    let PayRequest {
        payment_id,
        amount,
        reference,
    } = request.clone();
    let is_known = |payment: &Payment| payment.payment_id == payment_id;
    if row.payments.iter().any(is_known) {
        return Ok(None);
    }
    charge::check_not_pinned(row)?;
    let obstacle = match row.state {
        state if state.is_live() => None,
        _ => obstacle(sale, row, history),
    };
    let step = row.state.after(row.reason, Action::Pay { obstacle })?;
    let total = order::total(row.ordered());
    if let Some(amount) = amount.filter(|amount| amount.get() != total) {
        let detail = format!("amount: the order's total is {total}, not {amount}");
        return Err(Problem::new(Code::AmountMismatch, detail));
    }
    if row.payments.len() >= limits::PAYMENTS {
        let detail = format!("the order already has {} payments", limits::PAYMENTS);
        return Err(Problem::wrong_state(detail));
    }
    row.payments.push(Payment {
        payment_id,
        amount,
        received_at: now,
    });
    if let Some(reference) = reference {
        let since = since_next_step(row, reference);
        let aftercare = row.aftercare.get_or_insert_default();
        aftercare.reference.get_or_insert(since);
    }
    Ok(step)
}

/// What would stop a lapsed order from taking its units again: all that stops a purchase, but for
/// the window and a pause. The buyer did buy within the window, and their money has been taken.
pub(super) fn obstacle(sale: &Sale, row: &OrderRow, history: &History) -> Option<Reason> {
    // A buyer is erased only once their sales have settled.
    let (Some(buyer), None) = (row.buyer_key, sale.settled_at) else {
        return Some(Reason::Settled);
    };
    if history.check_not_blocked(buyer).is_err() {
        return Some(Reason::Forbidden);
    }
    let lines: Vec<_> = row.lines.iter().map(OrderLine::unpriced).collect();
    let keys = history.shares.keys_of(row.id);
    let checked = check_with_keys(
        sale.check_units(&lines, &history.owned(buyer)),
        check_keys(sale, &history.shares, row.id, &lines, &keys),
    );
    match checked {
        Err(refusal) if refusal.code == Code::LimitReached => Some(Reason::LimitReached),
        Err(_) => Some(Reason::SoldOut),
        // The units that look free are for the winners who have yet to be written.
        Ok(()) if sale.draw.as_ref().is_some_and(Draw::is_under_way) => Some(Reason::SoldOut),
        Ok(()) => None,
    }
}

/// Gives the order a later `pay_by`, unless this is an earlier call sent again.
fn extend(row: &mut OrderRow, pay_by: Timestamp, now: Timestamp) -> Result<Option<Step>, Problem> {
    // At the shop's own checkout, only an extension raises a held order's version.
    let was_extended = row.version > 1;
    if was_extended && row.pay_by == Some(pay_by) {
        return Ok(None);
    }
    let (Some(current), OrderState::Held) = (row.pay_by, row.state) else {
        let detail = format!("an order that is {} cannot be extended", row.state);
        return Err(Problem::wrong_state(detail));
    };
    if pay_by <= now || pay_by > now.plus_seconds(limits::HOLD_SECONDS) {
        return Err(Problem::invalid("pay_by: must lie in the next 30 days"));
    }
    if pay_by == current || (was_extended && pay_by < current) {
        return Ok(None);
    }
    if pay_by < current {
        let detail = format!("pay_by: must be later than {current}");
        return Err(Problem::invalid(detail));
    }
    row.pay_by = Some(pay_by);
    Ok(Some(Step {
        state: row.state,
        reason: None,
        event: EventType::OrderExtended,
    }))
}

#[cfg(test)]
mod tests;
