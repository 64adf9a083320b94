//! `doorbuster order export`. At most two pages of orders are in memory at a time.
//!
//! It pages through the list of orders, which every released origin serves, and which the shop's
//! key opens.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use doorbuster::export::{self, INCOMPLETE, ItemNames, Sheet};
use doorbuster_shared::{ids::SaleId, problem::Code};

use super::admin::{Admin, Answer, Pages};
use super::output::{self, Output, write_failed};
use super::{failure::Failure, interrupt::Interrupt, order::Filter, views::Sale};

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
    let path = arguments.output.filter(|path| path != Path::new("-"));
    let implied = implied_format(path.as_deref(), output);
    let layout = match arguments.format.unwrap_or(implied) {
        Format::Csv => {
            let mut sheet = Sheet::new(arguments.decimal_comma);
            if path.is_none() && io::stdout().is_terminal() {
                sheet = sheet.escaped_by(output::printable);
            }
            let names = item_names(&arguments.sale, admin).await?;
            Layout::Csv { sheet, names }
        }
        Format::Jsonl => Layout::JsonLines,
    };
    let list = arguments.filter.orders(Some(&arguments.sale), admin);

    let Some(path) = path else {
        let mut stdout = File::from(io::stdout().as_fd().try_clone_to_owned()?);
        write_all(list.pages(), &layout, &mut stdout).await?;
        return Ok(());
    };
    let count = write_file(list.pages(), &layout, &path).await?;
    let noun = if count == 1 { "order" } else { "orders" };
    let text = format!("Wrote {count} {noun} to {}.", path.display());
    output.either(&serde_json::json!({"orders": count}), &text)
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

/// Gives the number of orders. After a failure, a file that was at `path` is as it was, and no new
/// one is left.
async fn write_file(pages: Pages, layout: &Layout, path: &Path) -> Result<usize> {
    let cannot_write =
        |error| Failure::bad_input(format!("cannot write {}: {error}", path.display()));
    let existing = fs::metadata(path).ok();
    // Renaming onto a pipe or a device would replace it.
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        let mut device = File::create(path).map_err(cannot_write)?;
        return write_all(pages, layout, &mut device).await;
    }

    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let partial = target.with_added_extension(format!("{:08x}.partial", fastrand::u32(..)));
    let mut file = File::create_new(&partial).map_err(cannot_write)?;
    let write = async {
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        let count = write_all(pages, layout, &mut file).await?;
        file.sync_all()?;
        fs::rename(&partial, &target)?;
        anyhow::Ok(count)
    };
    let outcome = write.await;
    if outcome.is_err() {
        let _ = fs::remove_file(&partial);
    }
    outcome.with_context(|| format!("{} was not written", path.display()))
}

/// Gives the number of orders. If it fails after writing some, it adds [`INCOMPLETE`].
async fn write_all(mut pages: Pages, layout: &Layout, out: &mut File) -> Result<usize> {
    // A write to a pipe can block for good, so there a signal has to keep its power to end the
    // process.
    let interrupt = if out.metadata()?.is_file() {
        Some(Interrupt::catch()?)
    } else {
        None
    };
    let mut count = 0;
    let copy = async {
        // Nothing is written until the server has answered, so a refused export leaves no header
        // behind.
        loop {
            let page = pages.next().await?.unwrap_or_default();
            let bytes = layout.bytes_of(&page, count == 0)?;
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
