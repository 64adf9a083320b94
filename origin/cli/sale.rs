//! `doorbuster sale`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use doorbuster_shared::checkout::{CheckoutKind, LimitBy};
use doorbuster_shared::draw::Mode;
use doorbuster_shared::ids::{BuyerId, IdempotencyKey, SaleId, Sku};
use doorbuster_shared::product::SaleLink;
use doorbuster_shared::sale_input::{SaleCopy, SalePatch, StockChange};
use doorbuster_shared::values::{
    AdmitPerMinute, CooldownSeconds, Description, ExpectedBuyers, Group, HoldSeconds, Limit, Name,
    WaitlistSize, WebUrl,
};
use doorbuster_shared::{input, limits, problem::Problem, timestamp::Timestamp};
use reqwest::Method;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::admin::{Admin, Answer, Connection};
use super::failure::Failure;
use super::output::{self, Output};
use super::sale_text::{self, describe, describe_parts, status};
use super::views::{Sale, Word};
use super::{entry, files, ids, item, product, room};
use doorbuster::currency;

const OPTIONAL_FIELDS: [&str; 13] = [
    "description",
    "image_url",
    "checkout_url",
    "cooldown_seconds",
    "expected_buyers",
    "invited_group",
    "public_from",
    "price_note",
    "links",
    "shipping",
    "limit_by",
    "room_opens_at",
    "admit_per_minute",
];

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
    Edit(Box<Edit>),
    /// Add, correct or remove an item
    #[command(subcommand)]
    Item(item::Command),
    /// Correct a product
    #[command(subcommand)]
    Product(product::Command),
    /// Stop selling for now. Holds can still be paid
    Pause { sale: SaleId },
    /// Sell again after a pause
    Resume { sale: SaleId },
    /// End a sale now, or a decided draw's waitlist
    Close { sale: SaleId },
    /// Add units to an item, or take free ones away
    Restock(Restock),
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
}

#[derive(clap::Args)]
pub struct Edit {
    sale: SaleId,
    /// A TOML or JSON file of the fields to change. Options override it
    file: Option<PathBuf>,
    #[command(flatten)]
    fields: EditedFields,
    /// Unset an optional field
    #[arg(long, value_name = "FIELD")]
    #[arg(value_parser = OPTIONAL_FIELDS)]
    clear: Vec<String>,
}

#[derive(clap::Args, Serialize)]
struct EditedFields {
    #[arg(long, value_name = "TEXT")]
    title: Option<Name>,
    #[arg(long, value_name = "TEXT")]
    description: Option<Description>,
    #[arg(long, value_name = "URL")]
    image_url: Option<WebUrl>,
    /// The shop's checkout
    #[arg(long, value_name = "URL")]
    checkout_url: Option<WebUrl>,
    /// Who takes the money: shop, stripe or none
    #[arg(long, value_name = "KIND")]
    checkout: Option<CheckoutKind>,
    /// Whether Stripe Tax works out the tax
    #[arg(long, value_name = "BOOL")]
    automatic_tax: Option<bool>,
    /// What limits are also counted over: email, card and address, with commas between
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    limit_by: Option<Vec<LimitBy>>,
    /// With an offset, such as 2027-03-01T10:00:00+01:00
    #[arg(long, value_name = "TIME")]
    starts_at: Option<Timestamp>,
    #[arg(long, value_name = "TIME")]
    ends_at: Option<Timestamp>,
    /// Over all of a buyer's live orders
    #[arg(long, value_name = "UNITS")]
    limit_per_buyer: Option<Limit>,
    /// How long a new hold lasts
    #[arg(long, value_name = "SECONDS")]
    pay_within_seconds: Option<HoldSeconds>,
    /// The least time between one buyer's attempts
    #[arg(long, value_name = "SECONDS")]
    cooldown_seconds: Option<CooldownSeconds>,
    /// A hint of how many may be present at the start, scripts included
    #[arg(long, value_name = "COUNT")]
    expected_buyers: Option<ExpectedBuyers>,
    #[arg(long, value_name = "BOOL")]
    show_winners: Option<bool>,
    /// Whether shoppers see it in the list of sales
    #[arg(long, value_name = "BOOL")]
    listed: Option<bool>,
    /// Whether a buyer must pass Turnstile. The edge needs its keys
    #[arg(long, value_name = "BOOL")]
    turnstile: Option<bool>,
    /// Only buyers whose token has this group may buy
    #[arg(long, value_name = "GROUP")]
    invited_group: Option<Group>,
    /// When a sale for a group opens to everyone
    #[arg(long, value_name = "TIME")]
    public_from: Option<Timestamp>,
    /// Whether buyers can queue for freed units once it is sold out
    #[arg(long, value_name = "BOOL")]
    waitlist: Option<bool>,
    /// How many may wait at once
    #[arg(long, value_name = "COUNT")]
    waitlist_size: Option<WaitlistSize>,
    /// When shoppers can join a waiting room. If cleared, 30 minutes before the start
    #[arg(long, value_name = "TIME")]
    room_opens_at: Option<Timestamp>,
    /// A waiting room's pace: about the most shoppers a minute who are sent on to pay
    #[arg(long, value_name = "COUNT")]
    admit_per_minute: Option<AdmitPerMinute>,
    /// Shown beside the price, such as "Incl. VAT"
    #[arg(long, value_name = "TEXT")]
    price_note: Option<Name>,
    /// A link on the sale's page. Can be repeated. Together they replace those that it has
    #[arg(long = "link", value_name = "LABEL=URL", value_parser = link)]
    links: Option<Vec<SaleLink>>,
}

fn link(text: &str) -> Result<SaleLink> {
    let (label, url) = text.split_once('=').context("must be LABEL=URL")?;
    Ok(SaleLink {
        label: label.trim().parse()?,
        url: url.trim().parse()?,
    })
}

#[derive(clap::Args)]
pub struct Restock {
    sale: SaleId,
    sku: Sku,
    /// Units to add, or if negative, free units to take away
    #[arg(allow_negative_numbers = true)]
    delta: i64,
    /// Commands with the same key apply once [default: a random one]
    #[arg(long, value_name = "KEY", value_parser = idempotency_key)]
    idempotency_key: Option<IdempotencyKey>,
}

fn idempotency_key(text: &str) -> Result<IdempotencyKey> {
    ensure!(
        text.bytes().all(|c| c.is_ascii_graphic()),
        "must be ASCII with no spaces"
    );
    Ok(text.parse()?)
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
        Command::Edit(arguments) => edit(*arguments, &connection.open()?).await?,
        Command::Item(command) => item::run(command, &connection.open()?).await?,
        Command::Product(command) => product::run(command, &connection.open()?).await?,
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
        sheet,
    }: Create,
    connection: &Connection,
    output: Output,
) -> Result<()> {
    let files::SaleFile { sale, notes } = files::read_sale(&file, &sheet)?;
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
        id: arguments.new_id,
        starts_at: arguments.starts_at,
        ends_at: arguments.ends_at,
        title: arguments.title,
        test: arguments.test,
        listed: arguments.listed,
    };
    let call = admin.post(&["sales", arguments.sale.as_str(), "copy"]);
    call.body(&request).only_once().send().await
}

async fn edit(arguments: Edit, admin: &Admin) -> Result<Answer> {
    let Edit {
        sale,
        file,
        fields,
        clear,
    } = arguments;
    let mut changes = match file {
        Some(file) => files::read_changes(&file)?,
        None => Map::new(),
    };
    let mut options: Map<String, Value> = serde_json::from_value(json!(fields))?;
    options.retain(|_, value| !value.is_null());
    if let Some(field) = clear.iter().find(|&field| options.contains_key(field)) {
        let message = format!("{field} cannot be both set and cleared");
        return Err(Failure::bad_input(message));
    }
    changes.extend(options);
    for field in clear {
        let nothing = if field == "links" || field == "limit_by" {
            json!([])
        } else {
            Value::Null
        };
        changes.insert(field, nothing);
    }
    ensure!(
        !changes.is_empty(),
        Failure::bad_input("nothing to change: give a file, or an option such as --ends-at")
    );
    let patch: SalePatch = input::read(Value::Object(changes))
        .map_err(|problem| Failure::bad_input(problem.detail))?;
    admin
        .call(Method::PATCH, &["sales", sale.as_str()])
        .body(&patch)
        .send()
        .await
}

async fn restock(
    Restock {
        sale,
        sku,
        delta,
        idempotency_key,
    }: Restock,
    admin: &Admin,
) -> Result<Answer> {
    let sku = ids::sku_in(&sale, sku, admin).await?;
    let key = idempotency_key.map_or_else(
        || format!("cli-{:016x}", fastrand::u64(..)),
        |key| key.to_string(),
    );
    let call = admin
        .post(&["sales", sale.as_str(), "stock"])
        .body(&StockChange { sku, delta })
        .idempotency_key(&key);
    match call.send().await {
        Err(error) if matches!(error.downcast_ref(), Some(Failure::Unreachable(_))) => Err(error)
            .context(format!(
                "repeat this with --idempotency-key {key}, so that it applies once"
            )),
        outcome => outcome,
    }
}

pub async fn delete(sale: &SaleId, admin: &Admin) -> Result<()> {
    let call = admin.call(Method::DELETE, &["sales", sale.as_str()]);
    call.only_once().slow().send().await?;
    Ok(())
}
