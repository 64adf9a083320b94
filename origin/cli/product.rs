//! `doorbuster sale product`.

use anyhow::{Result, ensure};
use doorbuster_shared::ids::{ProductId, SaleId};
use doorbuster_shared::sale_input::ProductPatch;
use doorbuster_shared::values::{Description, Limit, Name, WebUrl};
use reqwest::Method;

use super::admin::{Admin, Answer};
use super::{failure::Failure, ids, views::Sale};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Correct the given fields of a product, before or after the start
    Set(Set),
}

#[derive(clap::Args)]
pub struct Set {
    sale: SaleId,
    product: ProductId,
    #[arg(long)]
    name: Option<Name>,
    #[arg(long, value_name = "TEXT")]
    description: Option<Description>,
    /// A picture. Can be repeated. Together they replace those that it has
    #[arg(long = "image", value_name = "URL")]
    images: Option<Vec<WebUrl>>,
    /// Over all of the product's items
    #[arg(long, value_name = "UNITS")]
    limit_per_buyer: Option<Limit>,
    /// Unset an optional field
    #[arg(long, value_name = "FIELD", value_parser = ["description", "images", "limit_per_buyer"])]
    clear: Vec<String>,
}

/// Gives the sale as the change left it.
pub async fn run(Command::Set(set): Command, admin: &Admin) -> Result<Answer> {
    let clears = |field: &str| set.clear.iter().any(|cleared| cleared == field);
    let mut patch = ProductPatch::default();
    patch.name = set.name;
    if set.description.is_some() || clears("description") {
        patch.description = Some(set.description);
    }
    if set.images.is_some() || clears("images") {
        patch.images = Some(set.images.unwrap_or_default());
    }
    if set.limit_per_buyer.is_some() || clears("limit_per_buyer") {
        patch.limit_per_buyer = Some(set.limit_per_buyer);
    }
    ensure!(
        patch != ProductPatch::default(),
        Failure::bad_input("nothing to change: give an option such as --name")
    );

    let sale: Sale = admin.get(&["sales", set.sale.as_str()]).fetch().await?;
    let known = sale.terms.products.iter().map(|product| &product.id);
    let product = ids::among(set.product, known);
    let path = ["sales", set.sale.as_str(), "products", product.as_str()];
    admin.call(Method::PATCH, &path).body(&patch).send().await
}
