//! `doorbuster order export`. At most two pages of orders are in memory at a time.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use doorbuster_shared::ids::{SaleId, Sku};
use doorbuster_shared::problem::Code;
use doorbuster_shared::values::{Metadata, Name};

use super::admin::{Admin, Answer, Pages};
use super::output::{self, Output, or_blank, write_failed};
use super::views::{Order, Sale};
use super::{
    failure::Failure, interrupt::Interrupt, numbers::major_units, order::Filter, spreadsheet,
};

const COLUMNS: [&str; 17] = [
    "order_id",
    "sale",
    "state",
    "reason",
    "buyer",
    "sku",
    "item_name",
    "quantity",
    "price",
    "line_total",
    "order_total",
    "currency",
    "created_at",
    "pay_by",
    "payment_ids",
    "metadata",
    "test",
];
/// Ends an export that broke off and cannot be taken back. It is neither a row of the table nor
/// JSON.
const INCOMPLETE: &[u8] = b"EXPORT INCOMPLETE\r\n";

#[derive(clap::Args)]
pub struct Arguments {
    sale: SaleId,
    /// [default: jsonl with --json or an output named *.jsonl, else csv]
    #[arg(long)]
    format: Option<Format>,
    /// Write this file, which appears only once it is complete [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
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

pub async fn run(arguments: Arguments, admin: &Admin, output: Output) -> Result<()> {
    let Arguments {
        sale,
        format,
        output: path,
        decimal_comma,
        filter,
    } = arguments;
    let path = path.filter(|path| path != Path::new("-"));
    let is_named_jsonl = path
        .as_deref()
        .and_then(Path::extension)
        .is_some_and(|end| end == "jsonl" || end == "ndjson");
    let sheet = match format.unwrap_or(if output.json || is_named_jsonl {
        Format::Jsonl
    } else {
        Format::Csv
    }) {
        Format::Csv => {
            let is_for_terminal = path.is_none() && io::stdout().is_terminal();
            Some(Sheet {
                names: item_names(&sale, admin, output).await?,
                decimal_comma,
                is_for_terminal,
            })
        }
        Format::Jsonl => None,
    };
    let pages = filter.orders(Some(&sale), admin).pages();
    match path {
        None => write_all(
            pages,
            sheet.as_ref(),
            &mut io::stdout().as_fd().try_clone_to_owned()?.into(),
        )
        .await
        .map(drop),
        Some(path) => {
            let count = write_file(pages, sheet.as_ref(), &path).await?;
            let text = format!(
                "Wrote {count} {} to {}.",
                if count == 1 { "order" } else { "orders" },
                path.display()
            );
            output.either(&serde_json::json!({"orders": count}), &text)
        }
    }
}

async fn item_names(sale: &SaleId, admin: &Admin, output: Output) -> Result<HashMap<Sku, Name>> {
    match admin.get(&["sales", sale.as_str()]).send().await {
        Ok(answer) => Ok(answer
            .read::<Sale>()?
            .items
            .into_iter()
            .map(|item| (item.sku, item.name))
            .collect()),
        Err(error) if Failure::is_refusal(&error, Code::Forbidden) => {
            if !output.json {
                output::note(
                    "warning: item_name is left empty, since the shop's key cannot read the sale",
                );
            }
            Ok(HashMap::new())
        }
        Err(error) => Err(error),
    }
}

async fn write_file(pages: Pages, sheet: Option<&Sheet>, path: &Path) -> Result<usize> {
    let cannot_write =
        |error| Failure::bad_input(format!("cannot write {}: {error}", path.display()));
    let existing = fs::metadata(path).ok();
    // Renaming onto a pipe or a device would replace it.
    if existing
        .as_ref()
        .is_some_and(|existing| !existing.is_file())
    {
        return write_all(pages, sheet, &mut File::create(path).map_err(cannot_write)?).await;
    }
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let partial = target.with_added_extension(format!("{:08x}.partial", fastrand::u32(..)));
    let mut file = File::create_new(&partial).map_err(cannot_write)?;
    let written = async {
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        let count = write_all(pages, sheet, &mut file).await?;
        file.sync_all()?;
        fs::rename(&partial, &target)?;
        anyhow::Ok(count)
    };
    let outcome = written
        .await
        .with_context(|| format!("{} was not written", path.display()));
    if outcome.is_err() {
        let _ = fs::remove_file(&partial);
    }
    outcome
}

async fn write_all(mut pages: Pages, sheet: Option<&Sheet>, out: &mut File) -> Result<usize> {
    // A write to a pipe can block for good, so there a signal has to keep its power to end the
    // process.
    let interrupt = out
        .metadata()?
        .is_file()
        .then(Interrupt::catch)
        .transpose()?;
    let mut count = 0;
    let copy = async {
        // Nothing is written until the server has answered, so a refused export leaves no header
        // behind.
        loop {
            let page = pages.next().await?.unwrap_or_default();
            let bytes = sheet.map_or_else(
                || Ok(json_lines(&page)),
                |sheet| sheet.rows(&page, count == 0),
            )?;
            out.write_all(&bytes).map_err(write_failed)?;
            count += page.len();
            if page.is_empty() {
                return Ok(());
            }
        }
    };
    let outcome = match interrupt {
        Some(mut interrupt) => interrupt.unless_signalled(copy).await,
        None => copy.await,
    };
    if outcome.is_err() && count > 0 {
        let _ = out.write_all(INCOMPLETE);
    }
    outcome.map(|()| count)
}

fn json_lines(page: &[Answer]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for order in page {
        bytes.extend(output::printable_json(order.json()).as_bytes());
        bytes.push(b'\n');
    }
    bytes
}

struct Sheet {
    names: HashMap<Sku, Name>,
    decimal_comma: bool,
    is_for_terminal: bool,
}

impl Sheet {
    fn rows(&self, page: &[Answer], is_first: bool) -> Result<Vec<u8>> {
        // Without the byte-order mark, Excel takes UTF-8 for the machine's old code page.
        let start = if is_first {
            "\u{feff}".into()
        } else {
            Vec::new()
        };
        let delimiter = if self.decimal_comma { b';' } else { b',' };
        let mut rows = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .terminator(csv::Terminator::CRLF)
            .from_writer(start);
        if is_first {
            rows.write_record(COLUMNS)?;
        }
        for order in page {
            self.write(&order.read()?, &mut rows)?;
        }
        Ok(rows.into_inner().map_err(csv::IntoInnerError::into_error)?)
    }

    fn write(&self, order: &Order, rows: &mut csv::Writer<Vec<u8>>) -> csv::Result<()> {
        let text = |text: &str| {
            let cell = spreadsheet::text_cell(text, if self.decimal_comma { ',' } else { ';' });
            if self.is_for_terminal {
                output::printable(&cell).into_owned()
            } else {
                cell
            }
        };
        let money = |minor| {
            let amount = major_units(minor, order.currency_exponent);
            if self.decimal_comma {
                amount.replace('.', ",")
            } else {
                amount
            }
        };
        let payment_ids: Vec<_> = order
            .payments
            .iter()
            .map(|payment| payment.payment_id.as_str())
            .collect();
        for line in &order.lines {
            let row: [String; COLUMNS.len()] = [
                order.id.to_string(),
                text(order.sale.as_str()),
                text(&order.state.to_string()),
                text(order.reason.as_deref().unwrap_or_default()),
                text(order.buyer.as_ref().map_or("", |buyer| buyer.as_str())),
                text(line.sku.as_str()),
                text(self.names.get(&line.sku).map_or("", Name::as_str)),
                line.quantity.to_string(),
                money(line.price.get()),
                money(line.price.get() * u64::from(line.quantity.get())),
                money(order.total),
                order.currency.to_string(),
                order.created_at.to_string(),
                or_blank(order.pay_by),
                text(&payment_ids.join(" ")),
                text(&or_blank(order.metadata.as_ref().map(Metadata::to_json))),
                order.test.to_string(),
            ];
            rows.write_record(row)?;
        }
        Ok(())
    }
}
