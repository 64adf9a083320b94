//! `doorbuster sale`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use doorbuster::currency;
use doorbuster_shared::draw::Mode;
use doorbuster_shared::ids::{BuyerId, SaleId, Sku};
use doorbuster_shared::sale_input::{SaleCopy, StockChange};
use doorbuster_shared::{input, limits, problem::Problem, timestamp::Timestamp, values::Name};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::admin::{Admin, Answer, Connection};
use super::idempotency::Idempotency;
use super::output::{self, Output};
use super::sale_text::{self, describe, describe_parts, status};
use super::views::{Sale, Word};
use super::{checklist, entry, files, fulfilment, ids, item, product, report, room, sale_edit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a sale from a TOML or JSON file
    Create(Create),
    /// Create a sale with the terms, products and items of another
    Copy(CopySale),
    /// List all sales
    List,
    /// Show a sale with its stock
    Show { sale: SaleId },
    /// List a sale's entries, in its draw or on its waitlist, oldest first
    Entries {
        sale: SaleId,
        /// Only this buyer's
        #[arg(long)]
        buyer: Option<BuyerId>,
    },
    /// List those who wait for freed units, the next in line first
    Waitlist { sale: SaleId },
    /// Show a waiting room's line: the people in it, and how far each item has called
    Room { sale: SaleId },
    /// Change a sale's texts, times or limits, or who may buy
    Edit(Box<sale_edit::Edit>),
    /// Add, correct or remove an item
    #[command(subcommand)]
    Item(item::Command),
    /// Correct a product
    #[command(subcommand)]
    Product(product::Command),
    /// Show what would spoil a sale. It exits with 4 unless the sale is ready
    Checklist { sale: SaleId },
    /// Print the address of the shopper's page, which for a draft is a secret one
    Preview { sale: SaleId },
    /// Let shoppers see a draft
    Publish { sale: SaleId },
    /// Stop selling for now. Holds can still be paid
    Pause { sale: SaleId },
    /// Sell again after a pause
    Resume { sale: SaleId },
    /// End a sale now, or a decided draw's waitlist
    Close { sale: SaleId },
    /// Add units to an item, or take free ones away
    Restock(Restock),
    /// Count what is paid and not yet shipped, by item
    PickList { sale: SaleId },
    /// Write those orders as a CSV with addresses, to be filled in for `order ship --file`
    Packing(fulfilment::Packing),
    /// Show how a sale went: revenue, sell-through, and who missed out
    Report(report::Arguments),
    /// Delete a test sale, or one with no orders or entries
    Delete { sale: SaleId },
}

#[derive(clap::Args)]
pub struct Create {
    /// The sale, with prices in minor units (9900) or as text ("99.00"). `-` is standard input
    file: PathBuf,
    /// Check the files and show the sale, but create nothing
    #[arg(long)]
    dry_run: bool,
    /// Hide it from shoppers until `sale publish`
    #[arg(long)]
    draft: bool,
    #[command(flatten)]
    sheet: files::ItemFile,
}

#[derive(clap::Args)]
pub struct CopySale {
    sale: SaleId,
    /// The id of the copy
    new_id: SaleId,
    /// With an offset, such as 2027-03-01T10:00:00+01:00
    #[arg(long, value_name = "TIME")]
    starts_at: Timestamp,
    /// [default: as long after the start as in the original]
    #[arg(long, value_name = "TIME")]
    ends_at: Option<Timestamp>,
    #[arg(long, value_name = "TEXT")]
    title: Option<Name>,
    /// Whether the copy is a rehearsal
    #[arg(long, value_name = "BOOL")]
    test: Option<bool>,
    /// Whether shoppers see the copy in the list of sales
    #[arg(long, value_name = "BOOL")]
    listed: Option<bool>,
    /// Whether the copy is a draft, which shoppers cannot see
    #[arg(long, value_name = "BOOL")]
    draft: Option<bool>,
}

#[derive(clap::Args)]
pub struct Restock {
    sale: SaleId,
    sku: Sku,
    /// Units to add, or if negative, free units to take away
    #[arg(allow_negative_numbers = true)]
    delta: i64,
    #[command(flatten)]
    idempotency: Idempotency,
}

#[derive(Deserialize)]
struct Preview {
    path: String,
    url: Option<String>,
}

pub async fn run(command: Command, connection: &Connection, output: Output) -> Result<()> {
    let switch = async |sale: SaleId, verb| {
        let answer = connection
            .open()?
            .post(&["sales", sale.as_str(), verb])
            .send()
            .await?;
        output.answer(&answer, |sale: Sale| {
            format!("{} is {}.", sale.id, status(&sale))
        })
    };
    let sets_terms = matches!(command, Command::Copy(_) | Command::Edit(_));
    let answer = match command {
        Command::Create(arguments) => return create(arguments, connection, output).await,
        Command::Copy(arguments) => copy(arguments, &connection.open()?).await?,
        Command::List => {
            let pages = connection.open()?.get(&["sales"]).pages();
            return output
                .list("sales", pages, sale_text::HEADER, sale_text::row)
                .await;
        }
        Command::Entries { sale, buyer } => {
            let call = connection.open()?.get(&["sales", sale.as_str(), "entries"]);
            return entry::list(call.query("buyer", buyer), output).await;
        }
        Command::Waitlist { sale } => {
            let admin = connection.open()?;
            return entry::list(admin.get(&["sales", sale.as_str(), "waitlist"]), output).await;
        }
        Command::Room { sale } => {
            let call = connection.open()?.get(&["sales", sale.as_str(), "room"]);
            return output.answer(&call.send().await?, room::describe);
        }
        Command::Show { sale } => {
            let admin = connection.open()?;
            admin.get(&["sales", sale.as_str()]).send().await?
        }
        Command::Edit(arguments) => sale_edit::run(*arguments, &connection.open()?).await?,
        Command::Item(command) => item::run(command, &connection.open()?).await?,
        Command::Product(command) => product::run(command, &connection.open()?).await?,
        Command::Checklist { sale } => {
            return checklist::run(&sale, &connection.open()?, output).await;
        }
        Command::Preview { sale } => return preview(&sale, &connection.open()?, output).await,
        Command::Publish { sale } => return publish(&sale, &connection.open()?, output).await,
        Command::PickList { sale } => {
            return fulfilment::pick_list(&sale, &connection.open()?, output).await;
        }
        Command::Packing(arguments) => {
            return fulfilment::packing(arguments, &connection.open()?, output).await;
        }
        Command::Report(arguments) => {
            return report::run(arguments, &connection.open()?, output).await;
        }
        Command::Pause { sale } => return switch(sale, "pause").await,
        Command::Resume { sale } => return switch(sale, "resume").await,
        Command::Close { sale } => return switch(sale, "close").await,
        Command::Restock(arguments) => restock(arguments, &connection.open()?).await?,
        Command::Delete { sale } => {
            delete(&sale, &connection.open()?).await?;
            return output.either(&json!({"deleted": sale}), &format!("{sale} is deleted."));
        }
    };
    output.answer(&answer, describe)?;
    if sets_terms
        && let Ok(sale) = answer.read::<Sale>()
        && sale.mode == Mode::WaitingRoom
    {
        output::notes(&room::notes(&sale.terms));
    }
    Ok(())
}

async fn create(
    Create {
        file,
        dry_run,
        draft,
        sheet,
    }: Create,
    connection: &Connection,
    output: Output,
) -> Result<()> {
    let files::SaleFile { mut sale, notes } = files::read_sale(&file, &sheet)?;
    if draft {
        sale.draft = true;
    }
    let in_file = |problem: Problem| files::fault(&file, problem.detail);
    let exponent = currency::exponent(&sale.currency).map_err(in_file)?;
    let (id, terms, items) = sale.clone().into_parts(exponent).map_err(in_file)?;
    let size = input::to_json(&sale).len();
    let limit = limits::ADMIN_BODY_BYTES;
    ensure!(
        size <= limit,
        files::fault(
            &file,
            format!("the sale is {size} bytes as JSON, and the limit is {limit}")
        )
    );
    if dry_run {
        let text = describe_parts(
            &id,
            "not created (dry run)".into(),
            &Word::Known(terms.mode),
            &terms,
            &items,
            Vec::new(),
        );
        output.either(&sale, &text)?;
    } else {
        let call = connection.open()?.post(&["sales"]).body(&sale).only_once();
        output.answer(&call.send().await?, describe)?;
    }
    output::notes(&notes);
    if terms.mode == Mode::WaitingRoom {
        output::notes(&room::notes(&terms));
    }
    Ok(())
}

async fn copy(arguments: CopySale, admin: &Admin) -> Result<Answer> {
    let request = SaleCopy {
        ends_at: arguments.ends_at,
        title: arguments.title,
        test: arguments.test,
        listed: arguments.listed,
        draft: arguments.draft,
        ..SaleCopy::new(arguments.new_id, arguments.starts_at)
    };
    let call = admin.post(&["sales", arguments.sale.as_str(), "copy"]);
    call.body(&request).only_once().send().await
}

async fn restock(
    Restock {
        sale,
        sku,
        delta,
        idempotency,
    }: Restock,
    admin: &Admin,
) -> Result<Answer> {
    let sku = ids::sku_in(&sale, sku, admin).await?;
    let call = admin.post(&["sales", sale.as_str(), "stock"]);
    idempotency
        .send(call.body(&StockChange { sku, delta }))
        .await
}

async fn preview(sale: &SaleId, admin: &Admin, output: Output) -> Result<()> {
    let answer = admin
        .get(&["sales", sale.as_str(), "preview"])
        .send()
        .await?;
    let Preview { path, url } = answer.read()?;
    if url.is_none() {
        output::note(
            "The origin has no DOORBUSTER_EDGE_URL, so put the edge's address before this.",
        );
    }
    output.either(&answer, &output::printable(&url.unwrap_or(path)))
}

async fn publish(sale: &SaleId, admin: &Admin, output: Output) -> Result<()> {
    let call = admin.call(Method::PATCH, &["sales", sale.as_str()]);
    let answer = call.body(&json!({"draft": false})).send().await?;
    output.answer(&answer, |sale: Sale| {
        format!("{} is published, and {}.", sale.id, status(&sale))
    })
}

pub async fn delete(sale: &SaleId, admin: &Admin) -> Result<()> {
    let call = admin.call(Method::DELETE, &["sales", sale.as_str()]);
    call.only_once().slow().send().await?;
    Ok(())
}
