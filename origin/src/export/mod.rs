//! Orders as a CSV for spreadsheets. The admin API and `doorbuster order export` both write theirs
//! here, so the two give the same bytes.

mod columns;
pub mod packing;

use std::{borrow::Cow, collections::HashMap};

use doorbuster_shared::checkout::ShipTo;
use doorbuster_shared::email::Email;
use doorbuster_shared::ids::{BuyerId, OrderId, SaleId, Sku};
use doorbuster_shared::order::{self, OrderLine, Payment, Reference, Shipment};
use doorbuster_shared::values::{Currency, Metadata, Name};
use doorbuster_shared::{sale::Item, timestamp::Timestamp};
use rust_decimal::Decimal;
use serde::Deserialize;

use crate::spreadsheet::Dialect;
use columns::{COLUMNS, Cell, Row};

/// Ends an export that broke off and cannot be taken back. It is neither a row of the table nor
/// JSON.
pub const INCOMPLETE: &[u8] = b"EXPORT INCOMPLETE\r\n";

/// What a row shows of an order. The state and the reason are text, since the command line may read
/// them from an origin that is newer than itself.
#[derive(Deserialize)]
pub struct Order {
    id: OrderId,
    sale: SaleId,
    buyer: Option<BuyerId>,
    state: String,
    reason: Option<String>,
    lines: Vec<OrderLine>,
    total: u64,
    currency: Currency,
    currency_exponent: u8,
    created_at: Timestamp,
    pay_by: Option<Timestamp>,
    payments: Vec<Payment>,
    metadata: Option<Metadata>,
    test: bool,
    email: Option<Email>,
    charged: Option<u64>,
    charge: Option<Charge>,
    ship_to: Option<Box<ShipTo>>,
    #[serde(default)]
    unchecked: Vec<String>,
    reference: Option<Reference>,
    shipment: Option<Box<Shipment>>,
}

#[derive(Deserialize)]
struct Charge {
    shipping: u64,
    shipping_rate: Option<String>,
    tax: u64,
    refunded: u64,
    email: Option<Email>,
}

impl From<order::Order> for Order {
    fn from(order: order::Order) -> Self {
        let charge = order.charge.map(|charge| Charge {
            shipping: charge.shipping,
            shipping_rate: charge.shipping_rate,
            tax: charge.tax,
            refunded: charge.refunded,
            email: charge.email,
        });
        Self {
            id: order.id,
            sale: order.sale,
            buyer: order.buyer,
            state: order.state.to_string(),
            reason: order.reason.map(|reason| reason.to_string()),
            lines: order.lines,
            total: order.total,
            currency: order.currency,
            currency_exponent: order.currency_exponent,
            created_at: order.created_at,
            pay_by: order.pay_by,
            payments: order.payments,
            metadata: order.metadata,
            test: order.test,
            email: order.email,
            charged: order.charged,
            charge,
            ship_to: order.ship_to,
            unchecked: order.unchecked.iter().map(|by| by.to_string()).collect(),
            reference: order.reference,
            shipment: order.shipment,
        }
    }
}

pub type ItemNames = HashMap<Sku, Name>;

pub fn item_names(items: Vec<Item>) -> ItemNames {
    let names = items.into_iter().map(|item| (item.sku, item.name));
    names.collect()
}

/// A sum with all of its currency's decimal places: 9900 and 2 give `99.00`.
pub fn major_units(minor: u64, exponent: u8) -> String {
    match Decimal::try_from_i128_with_scale(minor.into(), exponent.into()) {
        Ok(amount) => amount.to_string(),
        // No currency has more places than a `Decimal`, but the exponent comes over the network.
        Err(_) => format!("{minor}e-{exponent}"),
    }
}

/// Writes the file in parts: [`Sheet::head`] once, and then [`Sheet::rows`] for each page.
pub struct Sheet {
    dialect: Dialect,
    escape: fn(&str) -> Cow<'_, str>,
}

impl Sheet {
    /// With a decimal comma, semicolons set the cells apart.
    pub fn new(has_decimal_comma: bool) -> Self {
        Self {
            dialect: Dialect { has_decimal_comma },
            escape: |text| text.into(),
        }
    }

    /// Passes users' text through `escape` last, as output for a terminal needs.
    pub fn escaped_by(self, escape: fn(&str) -> Cow<'_, str>) -> Self {
        Self { escape, ..self }
    }

    pub fn head(&self) -> Vec<u8> {
        self.dialect.head(COLUMNS.map(|(heading, _)| heading))
    }

    /// A row for each line of each order. `names` is for the lines of a released origin, which
    /// have none of their own.
    pub fn rows(&self, orders: &[Order], names: &ItemNames) -> Vec<u8> {
        let rows = orders.iter().flat_map(|order| {
            order.lines.iter().map(move |line| Row {
                order,
                line,
                item_name: line.name.as_ref().or_else(|| names.get(&line.sku)),
            })
        });
        self.dialect.encode(rows.map(|row| self.cells(&row)))
    }

    fn cells(&self, row: &Row) -> [String; COLUMNS.len()] {
        let decimal_mark = if self.dialect.has_decimal_comma {
            ","
        } else {
            "."
        };
        COLUMNS.map(|(_, fill)| match fill(row) {
            Cell::Plain(text) => text,
            Cell::Text(text) => {
                let cell = self.dialect.text_cell(&text);
                (self.escape)(&cell).into_owned()
            }
            Cell::Money(minor) => {
                major_units(minor, row.order.currency_exponent).replace('.', decimal_mark)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn minor_units_are_shown_as_major_ones() {
        assert_eq!(
            [(5, 2), (9_900, 2), (1_980, 0), (1_250, 3), (0, 2)].map(|(n, e)| major_units(n, e)),
            ["0.05", "99.00", "1980", "1.250", "0.00"]
        );
    }

    #[test]
    fn each_line_of_an_order_is_a_row_under_the_headings() {
        let id = "01890a5d-ac96-774b-bcce-b302099a8057";
        let at = "2030-03-01T09:00:00Z";
        let order = json!({
            "id": id, "sale": "drop", "buyer": "=a;b", "state": "paid", "total": 2_505,
            "currency": "EUR", "currency_exponent": 2, "created_at": at, "test": false,
            "lines": [
                {"sku": "007", "quantity": 2, "price": 1_250, "refunded": 1},
                {
                    "sku": "b", "quantity": 1, "price": 5, "name": "Cup", "product": "=cup",
                    "options": {"Colour": "Red", "Size": "S"}, "metadata": {"id": 7},
                },
            ],
            "payments": [{"payment_id": "pi_1", "received_at": at}],
            "metadata": {"gift": true}, "charged": 3_005, "unchecked": ["card"],
            "charge": {"shipping": 500, "tax": 0, "refunded": 5, "email": "ada@example.com"},
            "ship_to": {"name": "=Ada", "line1": "1 Main St", "postal_code": "01067"},
            "reference": "0042",
            "shipment": {"carrier": "DHL", "tracking_number": "0034", "shipped_at": at},
        });
        let orders = [serde_json::from_value(order).unwrap()];
        let names = ItemNames::from([("007".parse().unwrap(), "Tea, green".parse().unwrap())]);
        let sheet = Sheet::new(true);
        let file = [sheet.head(), sheet.rows(&orders, &names)].concat();

        let start = format!("{id};drop;paid;;\"'=a;b\"");
        let end = format!(r#"25,05;EUR;{at};;pi_1;"{{""gift"":true}}";false"#);
        let variant = r#"'=cup;Colour: Red, Size: S;"{""id"":7}""#;
        let paid = "ada@example.com;30,05;5,00;0,00;0,05;;'=Ada;1 Main St;;;;'01067;;card;'0042";
        let expected = format!(
            "\u{feff}order_id;sale;state;reason;buyer;sku;item_name;quantity;price;line_total;\
             order_total;currency;created_at;pay_by;payment_ids;metadata;test;\
             product;options;item_metadata;email;charged;shipping;tax;refunded;shipping_rate;\
             ship_name;ship_line1;ship_line2;ship_city;ship_state;ship_postal_code;ship_country;\
             unchecked;reference;quantity_refunded;line_refunded;carrier;tracking_number;\
             tracking_url\r\n\
             {start};'007;Tea, green;2;12,50;25,00;{end};;;;{paid};1;12,50;DHL;'0034;\r\n\
             {start};b;Cup;1;0,05;0,05;{end};{variant};{paid};0;0,00;DHL;'0034;\r\n"
        );
        assert_eq!(String::from_utf8(file).unwrap(), expected);
    }
}
