//! A report as one table, so that it can be filtered and summed: a row for the sale, one for each
//! item, and one for each step of the timeline. The first column says which a row is.

use doorbuster_shared::timestamp::Timestamp;

use crate::export::major_units;
use crate::model::report::{ItemReport, SaleReport, TimelinePoint};
use crate::spreadsheet::Dialect;

const HEADINGS: [&str; 29] = [
    "row",
    "sale",
    "sku",
    "name",
    "product",
    "options",
    "made",
    "sold",
    "units_refunded",
    "sell_through",
    "wanted_by_estimate",
    "missed_out_estimate",
    "buyers",
    "revenue",
    "gross",
    "refunded",
    "refunded_without_item",
    "refund_due",
    "currency",
    "orders",
    "holds",
    "holds_paid",
    "holds_open",
    "paid_share",
    "sold_out_at",
    "seconds_to_sell_out",
    "step_starts_at",
    "step_seconds",
    "as_of",
];

/// Cells by their headings. The others are empty.
type Row = Vec<(&'static str, String)>;

struct Sheet<'a> {
    report: &'a SaleReport,
    dialect: Dialect,
}

/// With a decimal comma, semicolons set the cells apart.
pub fn write(report: &SaleReport, has_decimal_comma: bool) -> Vec<u8> {
    let dialect = Dialect { has_decimal_comma };
    let sheet = Sheet { report, dialect };
    let mut rows = vec![sheet.sale()];
    rows.extend(report.items.iter().map(|item| sheet.item(item)));
    rows.extend(report.timeline.iter().map(|point| sheet.step(point)));

    let mut bytes = dialect.head(HEADINGS);
    bytes.extend(dialect.encode(rows.into_iter().map(|row| sheet.cells(row))));
    bytes
}

impl Sheet<'_> {
    fn cells(&self, mut row: Row) -> [String; HEADINGS.len()] {
        row.push(("sale", self.text(self.report.sale.as_str())));
        row.push(("currency", self.report.currency.to_string()));
        HEADINGS.map(|heading| {
            let cell = row.iter().find(|(name, _)| *name == heading);
            cell.map(|(_, cell)| cell.clone()).unwrap_or_default()
        })
    }

    fn sale(&self) -> Row {
        let report = self.report;
        let units_refunded: u64 = report.items.iter().map(|item| item.refunded).sum();
        let without_item = self.money(report.refunded_without_item);
        let seconds = self.fraction(report.seconds_to_sell_out, 3);
        vec![
            ("row", "sale".into()),
            ("made", count(report.units_made)),
            ("sold", report.units_sold.to_string()),
            ("units_refunded", units_refunded.to_string()),
            ("sell_through", self.fraction(report.sell_through, 4)),
            ("wanted_by_estimate", report.asked.to_string()),
            ("missed_out_estimate", report.missed_out.to_string()),
            ("buyers", report.buyers.to_string()),
            ("revenue", self.money(report.revenue)),
            ("gross", self.money(report.gross)),
            ("refunded", self.money(report.refunded)),
            ("refunded_without_item", without_item),
            ("refund_due", self.money(report.refund_due)),
            ("orders", report.orders.to_string()),
            ("holds", report.holds.to_string()),
            ("holds_paid", report.holds_paid.to_string()),
            ("holds_open", report.holds_open.to_string()),
            ("paid_share", self.fraction(report.paid_share, 4)),
            ("sold_out_at", time(report.sold_out_at)),
            ("seconds_to_sell_out", seconds),
            ("as_of", report.as_of.to_string()),
        ]
    }

    fn item(&self, item: &ItemReport) -> Row {
        let product = item.product.as_ref().map_or("", |id| id.as_str());
        let seconds = self.fraction(item.seconds_to_sell_out, 3);
        vec![
            ("row", "item".into()),
            ("sku", self.text(item.sku.as_str())),
            ("name", self.text(item.name.as_str())),
            ("product", self.text(product)),
            ("options", self.text(&item.options.to_string())),
            ("made", count(item.made)),
            ("sold", item.sold.to_string()),
            ("units_refunded", item.refunded.to_string()),
            ("sell_through", self.fraction(item.sell_through, 4)),
            ("wanted_by_estimate", item.wanted_by.to_string()),
            ("revenue", self.money(item.revenue)),
            ("sold_out_at", time(item.sold_out_at)),
            ("seconds_to_sell_out", seconds),
        ]
    }

    fn step(&self, point: &TimelinePoint) -> Row {
        let step_seconds = self.report.timeline_step_seconds;
        vec![
            ("row", "step".into()),
            ("sold", point.units.to_string()),
            ("revenue", self.money(point.revenue)),
            ("orders", point.orders.to_string()),
            ("holds", point.holds.to_string()),
            ("step_starts_at", point.at.to_string()),
            ("step_seconds", step_seconds.to_string()),
        ]
    }

    fn text(&self, text: &str) -> String {
        self.dialect.text_cell(text)
    }

    fn money(&self, minor: u64) -> String {
        self.decimal(major_units(minor, self.report.currency_exponent))
    }

    fn fraction(&self, number: Option<f64>, places: usize) -> String {
        let written = number.map(|number| self.decimal(format!("{number:.places$}")));
        written.unwrap_or_default()
    }

    fn decimal(&self, number: String) -> String {
        if self.dialect.has_decimal_comma {
            number.replace('.', ",")
        } else {
            number
        }
    }
}

fn count(count: Option<u64>) -> String {
    count.map(|count| count.to_string()).unwrap_or_default()
}

fn time(at: Option<Timestamp>) -> String {
    at.map(|at| at.to_string()).unwrap_or_default()
}
