//! `doorbuster sale edit`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use doorbuster_shared::checkout::{CheckoutKind, LimitBy};
use doorbuster_shared::values::{
    AdmitPerMinute, CooldownSeconds, Description, ExpectedBuyers, Group, HoldSeconds, Limit, Name,
    WaitlistSize, WebUrl,
};
use doorbuster_shared::{ids::SaleId, product::SaleLink, sale_input::SalePatch};
use doorbuster_shared::{input, timestamp::Timestamp};
use reqwest::Method;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::admin::{Admin, Answer};
use super::{failure::Failure, files};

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
    /// Whether it is hidden from shoppers
    #[arg(long, value_name = "BOOL")]
    draft: Option<bool>,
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

pub async fn run(arguments: Edit, admin: &Admin) -> Result<Answer> {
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
