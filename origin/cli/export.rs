//! `doorbuster order export`. At most two pages of orders are in memory at a time.
//!
//! It pages through the list of orders, which every released origin serves, and which the shop's
//! key opens.

use std::path::Path;

use anyhow::Result;
use doorbuster::export::{self, ItemNames, Sheet};
use doorbuster_shared::{ids::SaleId, problem::Code};

use super::admin::{Admin, Answer};
use super::output::{self, Output, counted};
use super::{destination::Destination, failure::Failure, order::Filter, views::Sale};

#[derive(clap::Args)]
pub struct Arguments {
    sale: SaleId,
    /// [default: jsonl with --json or an output named *.jsonl, else csv]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    destination: Destination,
    /// Semicolons and decimal commas, for Excel in a country that uses them
    #[arg(long)]
    decimal_comma: bool,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A row for each line of an order, made for spreadsheets
    Csv,
    /// An order on each line, exactly as the API gives it
    Jsonl,
}

/// How a page of orders is written.
enum Layout {
    Csv { sheet: Sheet, names: ItemNames },
    JsonLines,
}

impl Layout {
    fn bytes_of(&self, page: &[Answer], is_first: bool) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::Csv { sheet, names } => {
                let orders: Vec<_> = page.iter().map(Answer::read).collect::<Result<_>>()?;
                if is_first {
                    bytes.extend(sheet.head());
                }
                bytes.extend(sheet.rows(&orders, names));
            }
            Self::JsonLines => {
                for order in page {
                    bytes.extend(output::printable_json(order.json()).as_bytes());
                    bytes.push(b'\n');
                }
            }
        }
        Ok(bytes)
    }
}

pub async fn run(arguments: Arguments, admin: &Admin, output: Output) -> Result<()> {
    let destination = arguments.destination;
    let implied = implied_format(destination.path(), output);
    let layout = match arguments.format.unwrap_or(implied) {
        Format::Csv => {
            let mut sheet = Sheet::new(arguments.decimal_comma);
            if destination.is_terminal() {
                sheet = sheet.escaped_by(output::printable);
            }
            let names = item_names(&arguments.sale, admin).await?;
            Layout::Csv { sheet, names }
        }
        Format::Jsonl => Layout::JsonLines,
    };
    let list = arguments.filter.orders(Some(&arguments.sale), admin);

    let mut pages = list.pages();
    let mut count = 0;
    let mut is_first = true;
    let next_part = async || {
        let page = pages.next().await?.unwrap_or_default();
        count += page.len() as u64;
        // With no orders at all, a CSV still has its header.
        let has_more = is_first || !page.is_empty();
        let part = layout.bytes_of(&page, is_first)?;
        is_first = false;
        Ok(has_more.then_some(part))
    };
    destination.write(next_part).await?;
    let json = serde_json::json!({"orders": count});
    destination.confirm(&counted(count, "order"), &json, output)
}

fn implied_format(path: Option<&Path>, output: Output) -> Format {
    let extension = path.and_then(Path::extension).unwrap_or_default();
    if output.json || extension == "jsonl" || extension == "ndjson" {
        Format::Jsonl
    } else {
        Format::Csv
    }
}

/// For an origin whose lines have no names. The shop's key cannot read them.
async fn item_names(sale: &SaleId, admin: &Admin) -> Result<ItemNames> {
    match admin.get(&["sales", sale.as_str()]).send().await {
        Ok(answer) => Ok(export::item_names(answer.read::<Sale>()?.items)),
        Err(error) if Failure::is_refusal(&error, Code::Forbidden) => Ok(ItemNames::new()),
        Err(error) => Err(error),
    }
}
