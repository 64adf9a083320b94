//! The export's columns, in order. A new one goes last, since people's formulas count them.

use std::fmt::Display;

use doorbuster_shared::checkout::ShipTo;
use doorbuster_shared::order::{OrderLine, Shipment};
use doorbuster_shared::values::{Metadata, Name};

use super::{Charge, Order};

/// One line of an order.
pub struct Row<'a> {
    pub order: &'a Order,
    pub line: &'a OrderLine,
    pub item_name: Option<&'a Name>,
}

pub enum Cell {
    /// Doorbuster's own text, which needs no care.
    Plain(String),
    /// Text that someone else chose, and that has to stay text.
    Text(String),
    /// In minor units.
    Money(u64),
}

impl Cell {
    fn plain(value: impl ToString) -> Self {
        Self::Plain(value.to_string())
    }

    fn text(value: impl ToString) -> Self {
        Self::Text(value.to_string())
    }

    fn blank() -> Self {
        Self::Plain(String::new())
    }
}

/// A heading, and how to fill the cell below it.
type Column = (&'static str, fn(&Row) -> Cell);

pub const COLUMNS: [Column; 40] = [
    ("order_id", |row| Cell::plain(row.order.id)),
    ("sale", |row| Cell::text(&row.order.sale)),
    ("state", |row| Cell::text(&row.order.state)),
    ("reason", |row| optional_text(row.order.reason.as_ref())),
    ("buyer", |row| optional_text(row.order.buyer.as_ref())),
    ("sku", |row| Cell::text(&row.line.sku)),
    ("item_name", |row| optional_text(row.item_name)),
    ("quantity", |row| Cell::plain(row.line.quantity)),
    ("price", |row| Cell::Money(row.line.price.get())),
    ("line_total", line_total),
    ("order_total", |row| Cell::Money(row.order.total)),
    ("currency", |row| Cell::plain(&row.order.currency)),
    ("created_at", |row| Cell::plain(row.order.created_at)),
    ("pay_by", pay_by),
    ("payment_ids", payment_ids),
    ("metadata", metadata),
    ("test", |row| Cell::plain(row.order.test)),
    ("product", |row| optional_text(row.line.product.as_ref())),
    ("options", options),
    ("item_metadata", item_metadata),
    ("email", email),
    ("charged", |row| {
        row.order.charged.map_or_else(Cell::blank, Cell::Money)
    }),
    ("shipping", |row| {
        of_charge(row, |it| Cell::Money(it.shipping))
    }),
    ("tax", |row| of_charge(row, |it| Cell::Money(it.tax))),
    ("refunded", |row| {
        of_charge(row, |it| Cell::Money(it.refunded))
    }),
    ("shipping_rate", |row| {
        of_charge(row, |it| optional_text(it.shipping_rate.as_ref()))
    }),
    ("ship_name", |row| of_address(row, |to| &to.name)),
    ("ship_line1", |row| of_address(row, |to| &to.line1)),
    ("ship_line2", |row| of_address(row, |to| &to.line2)),
    ("ship_city", |row| of_address(row, |to| &to.city)),
    ("ship_state", |row| of_address(row, |to| &to.state)),
    ("ship_postal_code", |row| {
        of_address(row, |to| &to.postal_code)
    }),
    ("ship_country", |row| of_address(row, |to| &to.country)),
    ("unchecked", |row| Cell::Text(row.order.unchecked.join(" "))),
    ("reference", |row| {
        optional_text(row.order.reference.as_ref())
    }),
    ("quantity_refunded", |row| Cell::plain(row.line.refunded)),
    ("line_refunded", |Row { line, .. }| {
        Cell::Money(line.price.get() * u64::from(line.refunded))
    }),
    ("carrier", |row| of_shipment(row, |it| &it.carrier)),
    ("tracking_number", |row| {
        of_shipment(row, |it| &it.tracking_number)
    }),
    ("tracking_url", |row| {
        of_shipment(row, |it| &it.tracking_url)
    }),
];

fn optional_text(value: Option<impl ToString>) -> Cell {
    value.map_or_else(Cell::blank, Cell::text)
}

fn line_total(Row { line, .. }: &Row) -> Cell {
    Cell::Money(line.price.get() * u64::from(line.quantity.get()))
}

fn pay_by(Row { order, .. }: &Row) -> Cell {
    order.pay_by.map_or_else(Cell::blank, Cell::plain)
}

fn payment_ids(Row { order, .. }: &Row) -> Cell {
    let payments = order.payments.iter();
    let ids: Vec<_> = payments.map(|it| it.payment_id.as_str()).collect();
    Cell::Text(ids.join(" "))
}

fn metadata(Row { order, .. }: &Row) -> Cell {
    optional_text(order.metadata.as_ref().map(Metadata::to_json))
}

fn options(Row { line, .. }: &Row) -> Cell {
    Cell::Text(line.options.to_string())
}

fn item_metadata(Row { line, .. }: &Row) -> Cell {
    optional_text(line.metadata.as_ref().map(Metadata::to_json))
}

/// The one that the buyer signed in with, or else the one that they gave Stripe.
fn email(Row { order, .. }: &Row) -> Cell {
    let at_stripe = order.charge.as_ref().and_then(|it| it.email.as_ref());
    optional_text(order.email.as_ref().or(at_stripe))
}

/// Blank unless the money was captured.
fn of_charge(Row { order, .. }: &Row, fill: fn(&Charge) -> Cell) -> Cell {
    let captured = order.charge.as_ref().filter(|_| order.charged.is_some());
    captured.map_or_else(Cell::blank, fill)
}

fn of_address(Row { order, .. }: &Row, part: fn(&ShipTo) -> &Option<String>) -> Cell {
    optional_text(order.ship_to.as_deref().and_then(|to| part(to).as_ref()))
}

fn of_shipment<T: Display>(Row { order, .. }: &Row, part: fn(&Shipment) -> &Option<T>) -> Cell {
    optional_text(order.shipment.as_deref().and_then(|it| part(it).as_ref()))
}
