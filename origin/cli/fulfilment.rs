//! `doorbuster sale pick-list` and `doorbuster sale packing`.

use anyhow::Result;
use doorbuster::spreadsheet::printed_id;
use doorbuster_shared::{ids::SaleId, product::Options};
use serde::Deserialize;
use serde_json::json;

use super::admin::{Admin, Download};
use super::destination::Destination;
use super::output::{self, Output, counted};

#[derive(clap::Args)]
pub struct Packing {
    sale: SaleId,
    #[command(flatten)]
    destination: Destination,
    /// Semicolons between the cells, for Excel in a country with decimal commas
    #[arg(long)]
    decimal_comma: bool,
}

#[derive(Deserialize)]
struct PickList {
    orders: u64,
    units: u64,
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    sku: String,
    name: String,
    options: Options,
    units: u64,
    orders: u64,
}

pub async fn pick_list(sale: &SaleId, admin: &Admin, output: Output) -> Result<()> {
    let call = admin.get(&["sales", sale.as_str(), "pick-list"]).slow();
    output.answer(&call.send().await?, describe)
}

fn describe(list: PickList) -> String {
    if list.orders == 0 {
        return "Nothing is waiting to be shipped.".into();
    }
    let row = |item: Item| {
        [
            printed_id(&item.sku),
            item.units.to_string(),
            item.orders.to_string(),
            item.name,
            item.options.to_string(),
        ]
    };
    let header = ["SKU", ">UNITS", ">ORDERS", "NAME", "?OPTIONS"];
    let table = output::table(header, list.items.into_iter().map(row));
    let units = counted(list.units, "unit");
    format!("{table}\n\n{units} in {}.", counted(list.orders, "order"))
}

pub async fn packing(arguments: Packing, admin: &Admin, output: Output) -> Result<()> {
    let call = admin
        .get(&["sales", arguments.sale.as_str(), "packing"])
        .query("decimal_comma", Some(arguments.decimal_comma))
        .query("end_line", Some(true));
    let mut rows = Rows {
        download: call.download().await?,
        last_line: String::new(),
    };
    let destination = arguments.destination;
    let next_part = async || Ok(rows.next().await?.map(|lines| destination.bytes_of(lines)));
    destination.write(next_part).await?;
    let count = rows.order_count()?;
    destination.confirm(&counted(count, "order"), &json!({"orders": count}), output)
}

/// An export without its end line. Behind a proxy, only that line tells a whole one from a part.
struct Rows {
    download: Download,
    /// Kept back until another follows it.
    last_line: String,
}

impl Rows {
    async fn next(&mut self) -> Result<Option<String>> {
        let Some(more) = self.download.next_lines().await? else {
            self.order_count()?;
            return Ok(None);
        };
        let mut lines = std::mem::take(&mut self.last_line) + &more;
        let last_break = lines.trim_end_matches('\n').rfind('\n');
        self.last_line = lines.split_off(last_break.map_or(0, |at| at + 1));
        Ok(Some(lines))
    }

    fn order_count(&self) -> Result<u64> {
        let count = self.last_line.trim_end().strip_prefix("EXPORT COMPLETE ");
        let count = count.and_then(|count| count.parse().ok());
        count.ok_or_else(|| self.download.broke_off("the export has no end"))
    }
}
