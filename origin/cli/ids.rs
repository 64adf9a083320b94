//! Ids in arguments. An export puts an apostrophe before an id such as `00123`, and people copy it
//! with that, so it is taken off again.

use std::any::TypeId;
use std::{fmt::Display, str::FromStr};

use anyhow::Result;
use clap::{Arg, Command};
use doorbuster::spreadsheet::id_from_cell;
use doorbuster_shared::ids::{BuyerId, PaymentId, SaleId, Sku};
use doorbuster_shared::input::Invalid;
use doorbuster_shared::order::{Reference, TrackingNumber};

use super::{admin::Admin, views::Sale};

/// Does so for every argument that is a sale's, a buyer's or a payment's id, the shop's reference or
/// a tracking number.
pub fn taking_printed_ids(command: Command) -> Command {
    command
        .mut_args(unguarding::<SaleId>)
        .mut_args(unguarding::<BuyerId>)
        .mut_args(unguarding::<PaymentId>)
        .mut_args(unguarding::<Reference>)
        .mut_args(unguarding::<TrackingNumber>)
        .mut_subcommands(taking_printed_ids)
}

fn unguarding<Id>(argument: Arg) -> Arg
where
    Id: FromStr<Err = Invalid> + Clone + Send + Sync + 'static,
{
    if argument.get_value_parser().type_id() != TypeId::of::<Id>() {
        return argument;
    }
    argument.value_parser(|text: &str| id_from_cell(text).parse::<Id>())
}

/// For a sku or a product, where the sale can say whether the apostrophe is part of the id.
pub fn among<'a, Id>(given: Id, mut known: impl Iterator<Item = &'a Id>) -> Id
where
    Id: FromStr + Display + PartialEq + 'a,
{
    if known.any(|id| *id == given) {
        return given;
    }
    id_from_cell(&given.to_string()).parse().unwrap_or(given)
}

/// [`among`] the sale's items. It asks for the sale only if there is a doubt.
pub async fn sku_in(sale: &SaleId, given: Sku, admin: &Admin) -> Result<Sku> {
    if id_from_cell(given.as_str()) == given.as_str() {
        return Ok(given);
    }
    let sale: Sale = admin.get(&["sales", sale.as_str()]).fetch().await?;
    Ok(among(given, sale.items.iter().map(|item| &item.sku)))
}
