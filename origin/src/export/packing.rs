//! The packing list: a CSV of what goes where. Once its `tracking_number` is filled in, it is a
//! file of tracking numbers.

use doorbuster_shared::checkout::ShipTo;
use doorbuster_shared::order::{Order, OrderLine};
use doorbuster_shared::values::{Metadata, Name};

use crate::spreadsheet::Dialect;

/// One line of an order.
struct Row<'a> {
    order: &'a Order,
    buyer_name: Option<&'a Name>,
    line: &'a OrderLine,
}

/// A heading, and how to fill the cell below it.
type Column = (&'static str, fn(&Row) -> Option<String>);

/// A new one goes last, since people's label templates count them.
const COLUMNS: [Column; 22] = [
    ("order_id", |row| text(row.order.id)),
    ("carrier", |_| None),
    ("tracking_number", |_| None),
    ("reference", |row| optional(&row.order.reference)),
    ("sku", |row| text(&row.line.sku)),
    ("item_name", |row| optional(&row.line.name)),
    ("options", |row| text(&row.line.options)),
    ("quantity", |row| text(units_left(row.line))),
    ("name", name),
    ("email", email),
    ("ship_line1", |row| address(row)?.line1.clone()),
    ("ship_line2", |row| address(row)?.line2.clone()),
    ("ship_city", |row| address(row)?.city.clone()),
    ("ship_state", |row| address(row)?.state.clone()),
    ("ship_postal_code", |row| address(row)?.postal_code.clone()),
    ("ship_country", |row| address(row)?.country.clone()),
    ("shipping_rate", |row| {
        row.order.charge.as_ref()?.shipping_rate.clone()
    }),
    ("buyer", |row| optional(&row.order.buyer)),
    ("sale", |row| text(&row.order.sale)),
    ("created_at", |row| text(row.order.created_at)),
    ("metadata", |row| {
        row.order.metadata.as_ref().map(Metadata::to_json)
    }),
    ("item_metadata", |row| {
        row.line.metadata.as_ref().map(Metadata::to_json)
    }),
];

/// A row for each line that has not been refunded in full. Each order comes with the name that its
/// buyer signed in with. The first part has the header.
pub fn part(orders: &[(Order, Option<Name>)], is_first: bool, has_decimal_comma: bool) -> Vec<u8> {
    let dialect = Dialect { has_decimal_comma };
    let mut bytes = Vec::new();
    if is_first {
        bytes.extend(dialect.head(COLUMNS.map(|(heading, _)| heading)));
    }
    let rows = orders.iter().flat_map(|(order, buyer_name)| {
        let lines = order.lines.iter().filter(|line| units_left(line) > 0);
        lines.map(move |line| Row {
            order,
            buyer_name: buyer_name.as_ref(),
            line,
        })
    });
    let cells = |row| COLUMNS.map(|(_, fill)| dialect.text_cell(&fill(&row).unwrap_or_default()));
    bytes.extend(dialect.encode(rows.map(cells)));
    bytes
}

fn text(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

fn optional(value: &Option<impl ToString>) -> Option<String> {
    value.as_ref().map(ToString::to_string)
}

fn units_left(line: &OrderLine) -> u32 {
    line.quantity.get() - line.refunded
}

fn address<'a>(row: &Row<'a>) -> Option<&'a ShipTo> {
    row.order.ship_to.as_deref()
}

/// The one in the address, or else the one that the buyer signed in with.
fn name(row: &Row) -> Option<String> {
    let addressee = address(row).and_then(|to| to.name.clone());
    addressee.or_else(|| optional(&row.buyer_name))
}

/// The one that the buyer signed in with, or else the one that they gave Stripe.
fn email(Row { order, .. }: &Row) -> Option<String> {
    optional(&order.email).or_else(|| optional(&order.charge.as_ref()?.email))
}
