//! `doorbuster sale report`.

use anyhow::Result;
use doorbuster::{export::major_units, spreadsheet::printed_id};
use doorbuster_shared::{ids::SaleId, product::Options, timestamp::Timestamp};
use serde::Deserialize;
use serde_json::json;

use super::admin::Admin;
use super::destination::Destination;
use super::output::{self, Output, or_blank, time};
use super::sale_text::units;

#[derive(clap::Args)]
pub struct Arguments {
    sale: SaleId,
    /// Write it for a spreadsheet. --output and --decimal-comma imply this
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    destination: Destination,
    /// Semicolons and decimal commas, for Excel in a country that uses them
    #[arg(long)]
    decimal_comma: bool,
}

#[derive(Deserialize)]
struct Report {
    sale: SaleId,
    currency: String,
    currency_exponent: u8,
    as_of: Timestamp,
    revenue: u64,
    refunded: u64,
    orders: u64,
    holds: u64,
    holds_paid: u64,
    paid_share: Option<f64>,
    units_made: Option<u64>,
    units_sold: u64,
    sell_through: Option<f64>,
    seconds_to_sell_out: Option<f64>,
    buyers: u64,
    asked: Option<u64>,
    missed_out: Option<u64>,
    /// The names of the fields that are not exact.
    estimates: Vec<String>,
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    sku: String,
    name: String,
    options: Options,
    made: Option<u64>,
    sold: u64,
    refunded: u64,
    revenue: u64,
    sell_through: Option<f64>,
    wanted_by: Option<u64>,
}

pub async fn run(arguments: Arguments, admin: &Admin, output: Output) -> Result<()> {
    let sale = arguments.sale.as_str();
    let destination = arguments.destination;
    if !arguments.csv && !arguments.decimal_comma && destination.path().is_none() {
        let call = admin.get(&["sales", sale, "report"]).slow();
        return output.answer(&call.send().await?, describe);
    }
    let call = admin
        .get(&["sales", sale, "report.csv"])
        .query("decimal_comma", Some(arguments.decimal_comma));
    let mut sheet = call.slow().download().await?;
    let next_part = async || Ok(sheet.next_lines().await?.map(|it| destination.bytes_of(it)));
    destination.write(next_part).await?;
    destination.confirm("the report", &json!({"sale": sale}), output)
}

impl Report {
    fn money(&self, minor: u64) -> String {
        major_units(minor, self.currency_exponent)
    }

    /// With `about` before it, if `field` is an estimate.
    fn figure(&self, field: &str, count: u64) -> String {
        if self.estimates.iter().any(|name| name.ends_with(field)) {
            format!("about {count}")
        } else {
            count.to_string()
        }
    }
}

fn percent(share: f64) -> String {
    // Rounded down, so that 100% means all.
    format!("{}%", (share * 1_000.0 + 1e-9).floor() / 10.0)
}

/// Such as `3 of 4 (75%)`.
fn part_of(part: u64, whole: String, share: Option<f64>) -> String {
    let share = share.map(|share| format!(" ({})", percent(share)));
    format!("{part} of {whole}{}", or_blank(share))
}

fn describe(report: Report) -> String {
    let sum = |minor| Some(format!("{} {}", report.money(minor), report.currency));
    let figure = |field, count: Option<u64>| count.map(|count| report.figure(field, count));
    let sold = part_of(
        report.units_sold,
        units(report.units_made),
        report.sell_through,
    );
    let paid = part_of(
        report.holds_paid,
        report.holds.to_string(),
        report.paid_share,
    );
    let sold_out = report.seconds_to_sell_out;
    let fields = output::fields([
        ("Sale", Some(report.sale.to_string())),
        ("As of", Some(time(report.as_of))),
        ("Net revenue", sum(report.revenue)),
        ("Refunded", sum(report.refunded)),
        ("Orders", Some(report.orders.to_string())),
        ("Units sold", Some(sold)),
        ("Sold out after", sold_out.map(|it| format!("{it} s"))),
        ("Holds paid", Some(paid)),
        ("Buyers", figure("buyers", Some(report.buyers))),
        ("Asked", figure("asked", report.asked)),
        ("Missed out", figure("missed_out", report.missed_out)),
    ]);
    format!("{fields}\n\n{}", item_table(&report))
}

fn item_table(report: &Report) -> String {
    let row = |item: &Item| {
        [
            printed_id(&item.sku),
            units(item.made),
            item.sold.to_string(),
            or_blank(item.sell_through.map(percent)),
            item.refunded.to_string(),
            report.money(item.revenue),
            or_blank(item.wanted_by.map(|it| report.figure("wanted_by", it))),
            item.name.clone(),
            item.options.to_string(),
        ]
    };
    let header = [
        "SKU",
        ">MADE",
        ">SOLD",
        "?>SELL-THROUGH",
        ">REFUNDED",
        ">REVENUE",
        ">WANTED BY",
        "NAME",
        "?OPTIONS",
    ];
    output::table(header, report.items.iter().map(row))
}
