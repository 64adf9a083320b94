//! `doorbuster sale item`.

use anyhow::{Context, Result, ensure};
use doorbuster::import::numbers;
use doorbuster_shared::ids::{ProductId, SaleId, Sku};
use doorbuster_shared::sale_input::{ItemPatch, ItemPut};
use doorbuster_shared::values::{Limit, Metadata, Name, Stock, WebUrl};
use doorbuster_shared::{problem::Code, product::Options, sale::Item};
use reqwest::Method;
use serde_json::json;

use super::admin::{Admin, Answer};
use super::files::{self, ItemFile};
use super::{failure::Failure, ids, output, views::Sale};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add an item, or correct the given fields of one. After the start, only its name, picture
    /// and options can be corrected
    Set(Box<Set>),
    /// Add all the products and items of a file before the start, or none of them
    Add {
        sale: SaleId,
        #[command(flatten)]
        file: Box<ItemFile>,
    },
    /// Remove an item before the start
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
    /// The id of one of the sale's products
    #[arg(long, value_name = "ID")]
    product: Option<ProductId>,
    /// Set an option, such as Size=M, and keep the others. Can be repeated
    #[arg(long = "option", value_name = "NAME=VALUE", value_parser = option)]
    options: Vec<(Name, Name)>,
    #[arg(long, value_name = "URL")]
    image_url: Option<WebUrl>,
    /// Unset an optional field
    #[arg(long, value_name = "FIELD", value_parser = OPTIONAL_FIELDS)]
    clear: Vec<String>,
}

const OPTIONAL_FIELDS: [&str; 6] = [
    "list_price",
    "limit_per_buyer",
    "metadata",
    "product",
    "options",
    "image_url",
];

fn option(text: &str) -> Result<(Name, Name)> {
    let (name, value) = text.split_once('=').context("must be NAME=VALUE")?;
    Ok((name.trim().parse()?, value.trim().parse()?))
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
        Command::Set(set) => set_item(*set, admin).await,
        Command::Add { sale, file } => add_items(&sale, &file, admin).await,
        Command::Remove { sale, sku } => {
            let sku = ids::sku_in(&sale, sku, admin).await?;
            let path = ["sales", sale.as_str(), "items", sku.as_str()];
            admin.call(Method::DELETE, &path).only_once().send().await
        }
    }
}

async fn add_items(id: &SaleId, file: &ItemFile, admin: &Admin) -> Result<Answer> {
    let sale: Sale = admin.get(&["sales", id.as_str()]).fetch().await?;
    let imported = file.read(&sale.terms.currency)?;
    let imported = imported.ok_or_else(|| Failure::bad_input("name the file with --items"))?;
    output::notes(&files::notes_of(&imported));
    let call = admin.call(Method::PATCH, &["sales", id.as_str(), "items"]);
    let revision = json!({"products": imported.products, "add": imported.items});
    call.body(&revision).only_once().send().await
}

async fn set_item(mut set: Set, admin: &Admin) -> Result<Answer> {
    let sale: Sale = admin.get(&["sales", set.sale.as_str()]).fetch().await?;
    set.sku = ids::among(set.sku, sale.items.iter().map(|item| &item.sku));
    if let Some(product) = set.product {
        let known = sale.terms.products.iter().map(|product| &product.id);
        set.product = Some(ids::among(product, known));
    }
    let path = ["sales", set.sale.as_str(), "items", set.sku.as_str()];
    let known = sale.items.iter().find(|item| item.sku == set.sku);
    if known.is_some() && set.is_a_correction() {
        let mut patch = ItemPatch::default();
        patch.name = set.name.clone();
        patch.image_url = set.change("image_url", &set.image_url);
        patch.options = set.changed_options(known)?;
        match admin.call(Method::PATCH, &path).body(&patch).send().await {
            // An origin that has no such route can still replace the item.
            Err(error) if Failure::is_refusal(&error, Code::MethodNotAllowed) => {}
            outcome => return outcome,
        }
    }
    let call = admin.call(Method::PUT, &path);
    call.body(&merge(set, &sale)?).send().await
}

impl Set {
    /// Whether it changes only what may change after the start.
    fn is_a_correction(&self) -> bool {
        let is_correctable = |field: &String| ["options", "image_url"].contains(&field.as_str());
        self.price.is_none()
            && self.stock.is_none()
            && self.list_price.is_none()
            && self.limit_per_buyer.is_none()
            && self.metadata.is_none()
            && self.product.is_none()
            && self.clear.iter().all(is_correctable)
    }

    fn clears(&self, field: &str) -> bool {
        self.clear.iter().any(|cleared| cleared == field)
    }

    /// `None` leaves the field as it is, and `Some(None)` clears it.
    fn change<T: Clone>(&self, field: &str, given: &Option<T>) -> Option<Option<T>> {
        (given.is_some() || self.clears(field)).then(|| given.clone())
    }

    /// `None` leaves them as they are. One that is set again keeps its place.
    fn changed_options(&self, known: Option<&Item>) -> Result<Option<Options>> {
        if self.options.is_empty() && !self.clears("options") {
            return Ok(None);
        }
        let kept = known.filter(|_| !self.clears("options"));
        let kept = kept.into_iter().flat_map(|item| item.options.iter());
        let mut pairs: Vec<_> = kept
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect();
        for (name, value) in self.options.iter().cloned() {
            let is_same = |other: &Name| other.as_str().eq_ignore_ascii_case(name.as_str());
            match pairs.iter_mut().find(|(other, _)| is_same(other)) {
                Some((_, earlier)) => *earlier = value,
                None => pairs.push((name, value)),
            }
        }
        let options = Options::try_from(pairs);
        options
            .map(Some)
            .map_err(|cause| Failure::bad_input(format!("--option: {cause}")))
    }
}

/// The API replaces the whole item, so what was not given is taken from the one that is there.
fn merge(set: Set, sale: &Sale) -> Result<ItemPut> {
    let known = sale.items.iter().find(|item| item.sku == set.sku);
    let product = set.change("product", &set.product);
    let options = set.changed_options(known)?;
    let image_url = set.change("image_url", &set.image_url);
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
        product,
        options,
        image_url,
    })
}
