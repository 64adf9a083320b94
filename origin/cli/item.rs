//! `doorbuster sale item`.

use anyhow::{Result, ensure};
use doorbuster_shared::ids::{SaleId, Sku};
use doorbuster_shared::sale_input::ItemPut;
use doorbuster_shared::values::{Limit, Metadata, Name, Stock};
use reqwest::Method;

use super::admin::{Admin, Answer};
use super::{failure::Failure, numbers, views::Sale};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an item, or correct the given fields of one
    Set(Set),
    /// Remove an item
    Remove {
        sale: SaleId,
        #[arg(value_parser = addressable_sku)]
        sku: Sku,
    },
}

#[derive(clap::Args)]
pub struct Set {
    sale: SaleId,
    #[arg(value_parser = addressable_sku)]
    sku: Sku,
    #[arg(long)]
    name: Option<Name>,
    /// In major units, such as 99.00
    #[arg(long)]
    price: Option<String>,
    /// A number of units, or `unlimited`
    #[arg(long)]
    stock: Option<String>,
    /// The usual price, in major units
    #[arg(long, value_name = "PRICE")]
    list_price: Option<String>,
    #[arg(long, value_name = "UNITS")]
    limit_per_buyer: Option<Limit>,
    /// A JSON object for the shop's own use
    #[arg(long, value_name = "JSON", value_parser = metadata)]
    metadata: Option<Metadata>,
    /// Unset an optional field
    #[arg(long, value_name = "FIELD", value_parser = ["list_price", "limit_per_buyer", "metadata"])]
    clear: Vec<String>,
}

fn metadata(text: &str) -> serde_json::Result<Metadata> {
    serde_json::from_str(text)
}

fn addressable_sku(text: &str) -> Result<Sku> {
    ensure!(
        !matches!(text, "." | ".."),
        "cannot be part of a URL; delete the sale and create it again instead"
    );
    Ok(text.parse()?)
}

/// Gives the sale as the change left it.
pub async fn run(command: Command, admin: &Admin) -> Result<Answer> {
    match command {
        Command::Set(set) => {
            let sale: Sale = admin.get(&["sales", set.sale.as_str()]).fetch().await?;
            let call = admin.call(
                Method::PUT,
                &["sales", set.sale.as_str(), "items", set.sku.as_str()],
            );
            call.body(&merge(set, &sale)?).send().await
        }
        Command::Remove { sale, sku } => {
            let path = ["sales", sale.as_str(), "items", sku.as_str()];
            admin.call(Method::DELETE, &path).only_once().send().await
        }
    }
}

/// The API replaces the whole item, so what was not given is taken from the one that is there.
fn merge(set: Set, sale: &Sale) -> Result<ItemPut> {
    let known = sale.items.iter().find(|item| item.sku == set.sku);
    let kept = |field: &str| known.filter(|_| !set.clear.iter().any(|cleared| cleared == field));
    let missing = |option| {
        Failure::bad_input(format!(
            "the sale has no item {} yet, so {option} is needed",
            set.sku
        ))
    };
    let bad = |option, cause| Failure::bad_input(format!("{option}: {cause}"));
    let money = numbers::Money {
        currency: &sale.terms.currency,
        exponent: sale.terms.currency_exponent,
        mark: None,
    };
    let read_price = |option, text: Option<String>| {
        let price = text.map(|text| money.price(&text)).transpose();
        price.map_err(|cause| bad(option, cause))
    };

    let name = set.name.or(known.map(|item| item.name.clone()));
    let name = name.ok_or_else(|| missing("--name"))?;
    let price = read_price("--price", set.price)?.or(known.map(|item| item.price));
    let price = price.ok_or_else(|| missing("--price"))?;
    let stock = match (&set.stock, known.map(|item| item.total)) {
        (Some(text), _) => numbers::stock(text, None).map_err(|cause| bad("--stock", cause))?,
        (None, Some(Some(total))) => Some(Stock::try_from(total as u32)?),
        (None, Some(None)) => None,
        (None, None) => return Err(missing("--stock")),
    };
    let kept_list_price = kept("list_price").and_then(|item| item.list_price);
    let kept_limit = kept("limit_per_buyer").and_then(|item| item.limit_per_buyer);
    let kept_metadata = kept("metadata").and_then(|item| item.metadata.clone());
    Ok(ItemPut {
        sku: None,
        name,
        price,
        stock,
        list_price: read_price("--list-price", set.list_price)?.or(kept_list_price),
        limit_per_buyer: set.limit_per_buyer.or(kept_limit),
        metadata: set.metadata.or(kept_metadata),
        product: None,
        options: None,
        image_url: None,
    })
}
