//! An order as people read it: a row of the list, a line, or all of it.

use doorbuster::import::buyers;
use doorbuster::{export::major_units, spreadsheet::printed_id};
use doorbuster_shared::checkout::ShipTo;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::values::Metadata;

use super::output::{self, or_blank, time};
use super::sale_text::Field;
use super::views::{Event, Order, Refund, Units, Word};

pub const HEADER: [&str; 8] = [
    "ID",
    "SALE",
    "STATE",
    "BUYER",
    ">TOTAL",
    "CREATED",
    "LINES",
    "?REFERENCE",
];

/// Such as `2 × tee, 1 × cap`.
pub fn units(lines: &[Units]) -> String {
    let spell = |line: &Units| format!("{} × {}", line.quantity, printed_id(line.sku.as_str()));
    lines.iter().map(spell).collect::<Vec<_>>().join(", ")
}

pub fn state(order: &Order) -> String {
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

pub fn total(order: &Order) -> String {
    format!(
        "{} {}",
        major_units(order.total, order.currency_exponent),
        order.currency
    )
}

pub fn row(order: Order) -> [String; 8] {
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
        or_blank(order.reference.as_deref().map(printed_id)),
    ]
}

pub fn summary(order: Order) -> String {
    let charge = order.charge.as_ref().map(|charge| charge.state.as_str());
    let note = match (&order.state, order.pay_by, order.payments.len()) {
        _ if charge == Some("refunding") => " Stripe is giving the money back.".into(),
        _ if charge == Some("refund_failed") => {
            " Its refund through Stripe has failed: use `order retry-refund`, or pay the buyer some \
             other way."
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
    let tracking = tracking(&order).map(|text| format!(" Tracking: {}.", output::printable(&text)));
    let tracking = or_blank(tracking.filter(|_| order.state == OrderState::Shipped));
    format!("{} is {}.{tracking}{note}", order.id, state(&order))
}

/// The carrier and the number, as far as they are known.
fn tracking(order: &Order) -> Option<String> {
    let shipment = order.shipment.as_ref()?;
    let parts = [&shipment.carrier, &shipment.tracking_number];
    let given: Vec<&str> = parts.into_iter().flatten().map(String::as_str).collect();
    (!given.is_empty()).then(|| given.join(" "))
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
        ("Reference", order.reference.as_deref().map(printed_id)),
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
    let later = charge_fields(order)
        .into_iter()
        .chain(shipment_fields(order));
    let fields = output::fields(stated.into_iter().chain(later));
    let lines = order.lines.iter().map(|line| {
        [
            printed_id(line.sku.as_str()),
            line.quantity.to_string(),
            or_blank((line.refunded > 0).then_some(line.refunded)),
            money(line.price.get()),
            or_blank(line.name.as_ref()),
            line.options.to_string(),
        ]
    });
    let header = [
        "SKU",
        ">QUANTITY",
        "?>REFUNDED",
        ">PRICE",
        "?NAME",
        "?OPTIONS",
    ];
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
    if !order.refunds.is_empty() {
        parts.push(refund_table(order));
    }
    if !events.is_empty() {
        let history = events.iter().map(|event| {
            let then = event
                .about("state")
                .map(|state| with_reason(state, event.about("reason")));
            [
                time(event.timestamp),
                event.kind.clone(),
                or_blank(then),
                or_blank(event.who.as_ref()),
            ]
        });
        parts.push(output::table(["WHEN", "EVENT", "STATE", "?WHO"], history));
    }
    parts.join("\n\n")
}

fn refund_table(order: &Order) -> String {
    let row = |refund: &Refund| {
        let fate = if refund.restock {
            "restocked"
        } else {
            "written off"
        };
        [
            time(refund.at),
            major_units(refund.amount, order.currency_exponent),
            units(&refund.lines),
            fate.into(),
        ]
    };
    let header = ["REFUNDED", ">AMOUNT", "LINES", "UNITS"];
    output::table(header, order.refunds.iter().map(row))
}

fn shipment_fields(order: &Order) -> Vec<Field> {
    let Some(shipment) = &order.shipment else {
        return Vec::new();
    };
    vec![
        ("Shipped", Some(time(shipment.shipped_at))),
        ("Tracking", tracking(order)),
        ("Tracking link", shipment.tracking_url.clone()),
    ]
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

fn charge_fields(order: &Order) -> Vec<Field> {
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
