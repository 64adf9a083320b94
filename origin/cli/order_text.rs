//! An order as people read it: a row of the list, a line, or all of it.

use doorbuster::import::buyers;
use doorbuster::{export::major_units, spreadsheet::printed_id};
use doorbuster_shared::checkout::ShipTo;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::values::Metadata;

use super::output::{self, or_blank, time};
use super::views::{Event, Order, Word};

fn state(order: &Order) -> String {
    with_reason(&order.state, order.reason.as_deref())
}

fn with_reason(state: impl std::fmt::Display, reason: Option<&str>) -> String {
    reason.map_or(state.to_string(), |reason| {
        format!("{state} ({})", output::printable(reason))
    })
}

fn buyer(order: &Order) -> String {
    order
        .buyer
        .as_ref()
        .map_or("(erased)".into(), |buyer| buyers::printed(buyer.as_str()))
}

fn total(order: &Order) -> String {
    format!(
        "{} {}",
        major_units(order.total, order.currency_exponent),
        order.currency
    )
}

pub fn row(order: Order) -> [String; 7] {
    let lines: Vec<_> = order
        .lines
        .iter()
        .map(|line| format!("{} × {}", line.quantity, printed_id(line.sku.as_str())))
        .collect();
    let id = order.id.to_string();
    let sale = order.sale.to_string();
    [
        id,
        sale,
        state(&order),
        buyer(&order),
        total(&order),
        time(order.created_at),
        lines.join(", "),
    ]
}

pub fn summary(order: Order) -> String {
    let charge = order.charge.as_ref().map(|charge| charge.state.as_str());
    let note = match (&order.state, order.pay_by, order.payments.len()) {
        _ if charge == Some("refunding") => " Stripe is giving the money back.".into(),
        _ if charge == Some("refund_failed") => {
            " Its refund through Stripe has failed: refund it again, or pay the buyer some other way."
                .into()
        }
        (Word::Known(OrderState::Held), Some(pay_by), _) => {
            format!(" It must be paid by {}.", time(pay_by))
        }
        (Word::Known(OrderState::RefundDue), ..) => {
            format!(
                " It has no units, so give the buyer {} back.",
                total(&order)
            )
        }
        (Word::Known(OrderState::Paid | OrderState::Shipped), _, count @ 2..) => {
            format!(" It has been paid {count} times.")
        }
        _ => String::new(),
    };
    format!("{} is {}.{note}", order.id, state(&order))
}

pub fn describe(order: &Order, events: &[Event]) -> String {
    let money = |minor| major_units(minor, order.currency_exponent);
    let stated = [
        ("Order", Some(order.id.to_string())),
        (
            "Sale",
            Some(format!(
                "{}{}",
                order.sale,
                if order.test { " (test)" } else { "" }
            )),
        ),
        ("State", Some(state(order))),
        ("Buyer", Some(buyer(order))),
        ("Total", Some(total(order))),
        ("Created", Some(time(order.created_at))),
        (
            "Pay by",
            order
                .pay_by
                .filter(|_| order.state == OrderState::Held)
                .map(time),
        ),
        ("Metadata", order.metadata.as_ref().map(Metadata::to_json)),
        ("E-mail", order.email.clone()),
        ("Ship to", order.ship_to.as_ref().map(address)),
        (
            "Unchecked",
            (!order.unchecked.is_empty()).then(|| order.unchecked.join(", ")),
        ),
    ];
    let fields = output::fields(stated.into_iter().chain(charge_fields(order)));
    let lines = order.lines.iter().map(|line| {
        [
            printed_id(line.sku.as_str()),
            line.quantity.to_string(),
            money(line.price.get()),
            or_blank(line.name.as_ref()),
            line.options.to_string(),
        ]
    });
    let header = ["SKU", ">QUANTITY", ">PRICE", "?NAME", "?OPTIONS"];
    let mut parts = vec![fields, output::table(header, lines)];
    if !order.payments.is_empty() {
        let payments = order.payments.iter().map(|payment| {
            let amount = or_blank(payment.amount.map(|amount| money(amount.get())));
            [
                printed_id(payment.payment_id.as_str()),
                amount,
                time(payment.received_at),
            ]
        });
        parts.push(output::table(["PAYMENT", ">AMOUNT", "RECEIVED"], payments));
    }
    if !events.is_empty() {
        let history = events.iter().map(|event| {
            let then = event
                .about("state")
                .map(|state| with_reason(state, event.about("reason")));
            [time(event.timestamp), event.kind.clone(), or_blank(then)]
        });
        parts.push(output::table(["WHEN", "EVENT", "STATE"], history));
    }
    parts.join("\n\n")
}

fn address(to: &ShipTo) -> String {
    let parts = [
        &to.name,
        &to.line1,
        &to.line2,
        &to.postal_code,
        &to.city,
        &to.state,
        &to.country,
    ];
    let given: Vec<&str> = parts.into_iter().flatten().map(String::as_str).collect();
    given.join(", ")
}

fn charge_fields(order: &Order) -> Vec<(&'static str, Option<String>)> {
    let Some(charge) = &order.charge else {
        return Vec::new();
    };
    let money = |minor| major_units(minor, order.currency_exponent);
    let if_any = |minor| (minor > 0).then(|| money(minor));
    let why = [&charge.reason, &charge.limit_by, &charge.failure];
    let why: Vec<&str> = why.into_iter().flatten().map(String::as_str).collect();
    let why = (!why.is_empty()).then(|| why.join(": "));
    vec![
        (
            "At Stripe",
            Some(with_reason(&charge.state, why.as_deref())),
        ),
        ("Charged", order.charged.map(money)),
        ("Shipping", if_any(charge.shipping)),
        ("Shipping rate", charge.shipping_rate.clone()),
        ("Tax", if_any(charge.tax)),
        ("Refunded", if_any(charge.refunded)),
    ]
}
