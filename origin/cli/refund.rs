//! `doorbuster order refund`.

use anyhow::{Context, Result};
use doorbuster::{export::major_units, spreadsheet::printed_id};
use doorbuster_shared::ids::OrderId;
use doorbuster_shared::order::{Line, Lines};
use serde_json::json;

use super::admin::Admin;
use super::order_text::summary;
use super::output::Output;
use super::{consent::Consent, failure::Failure, idempotency::Idempotency};
use super::{ids, order, views::Order};

#[derive(clap::Args)]
pub struct Arguments {
    order: OrderId,
    /// Only this many units of this item. Can be repeated
    #[arg(long = "line", value_name = "SKU=UNITS", value_parser = line)]
    lines: Vec<Line>,
    /// Put the units on sale again. Otherwise they are written off
    #[arg(long)]
    restock: bool,
    #[command(flatten)]
    idempotency: Idempotency,
    #[command(flatten)]
    consent: Consent,
}

/// A sku may hold `=`, and a number cannot.
fn line(text: &str) -> Result<Line> {
    let parts = text.rsplit_once('=');
    let (sku, quantity) = parts.context("must be SKU=UNITS, such as tee-m=1")?;
    Ok(Line {
        sku: sku.parse()?,
        quantity: quantity.trim().parse()?,
    })
}

pub async fn run(arguments: Arguments, admin: &Admin, output: Output) -> Result<()> {
    let restock = arguments.restock;
    let call = order::action(arguments.order, "refund", admin);
    // Scripts refund whole orders from a terminal too, so that is never asked about.
    if arguments.lines.is_empty() {
        let answer = call.body(&json!({"restock": restock})).send().await?;
        return output.answer(&answer, summary);
    }

    let order: Order = order::fetch(arguments.order, admin).await?.read()?;
    let lines = lines_of(&order, arguments.lines)?;
    let units = spelt(&lines, &order);
    let fate = if restock { "restocked" } else { "written off" };
    let question = format!("Refund {units}, {fate}?");
    arguments.consent.ask(&question)?;
    let call = call.body(&json!({"restock": restock, "lines": lines}));
    let answer = arguments.idempotency.send(call).await?;
    output.answer(&answer, |order| {
        format!("Refunded {units}, {fate}. {}", summary(order))
    })
}

fn lines_of(order: &Order, given: Vec<Line>) -> Result<Lines> {
    let as_ordered = |line: Line| Line {
        sku: ids::among(line.sku, order.lines.iter().map(|it| &it.sku)),
        quantity: line.quantity,
    };
    let lines: Vec<_> = given.into_iter().map(as_ordered).collect();
    Lines::try_from(lines).map_err(|cause| Failure::bad_input(format!("--line: {cause}")))
}

/// Such as `2 × tee at 25.00 EUR`.
fn spelt(lines: &[Line], order: &Order) -> String {
    let spell = |line: &Line| {
        let units = format!("{} × {}", line.quantity, printed_id(line.sku.as_str()));
        let Some(ordered) = order.lines.iter().find(|it| it.sku == line.sku) else {
            return units;
        };
        let price = major_units(ordered.price.get(), order.currency_exponent);
        format!("{units} at {price} {}", order.currency)
    };
    let text = lines.iter().map(spell).collect::<Vec<_>>().join(", ");
    super::output::printable(&text).into_owned()
}
