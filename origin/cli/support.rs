//! `doorbuster search` and `doorbuster reference`.

use anyhow::Result;
use doorbuster::{import::buyers, spreadsheet::id_from_cell};
use doorbuster_shared::{ids::BuyerId, timestamp::Timestamp};
use serde::Deserialize;

use super::admin::Admin;
use super::output::{self, Output, or_blank, time};
use super::{order_text, views::Order};

#[derive(clap::Args)]
pub struct Search {
    /// An order's id or its last 12 characters, a buyer's id, an e-mail address, a payment's id,
    /// or the shop's reference
    text: String,
}

#[derive(clap::Args)]
pub struct Reference {
    /// As the shopper reads it out, with or without spaces
    #[arg(required = true)]
    reference: Vec<String>,
    /// Also say whether it was given to this buyer
    #[arg(long)]
    buyer: Option<BuyerId>,
}

#[derive(Deserialize)]
struct Found {
    orders: Vec<Order>,
    buyers: Vec<Buyer>,
    more: bool,
}

#[derive(Deserialize)]
struct Buyer {
    id: String,
    name: Option<String>,
    email: Option<String>,
}

#[derive(Deserialize)]
struct Refusal {
    reference: String,
    at: Timestamp,
    sale: Option<String>,
    action: String,
    code: String,
    why: String,
    is_this_buyer: Option<bool>,
}

pub async fn search(arguments: Search, admin: &Admin, output: Output) -> Result<()> {
    let text = id_from_cell(&arguments.text);
    let call = admin.get(&["search"]).query("q", Some(text));
    output.answer(&call.send().await?, describe_found)
}

fn describe_found(found: Found) -> String {
    let mut parts = Vec::new();
    if !found.buyers.is_empty() {
        let row = |it: Buyer| {
            [
                buyers::printed(&it.id),
                or_blank(it.name),
                or_blank(it.email),
            ]
        };
        let header = ["BUYER", "?NAME", "?E-MAIL"];
        parts.push(output::table(header, found.buyers.into_iter().map(row)));
    }
    if !found.orders.is_empty() {
        let rows = found.orders.into_iter().map(order_text::row);
        parts.push(output::table(order_text::HEADER, rows));
    }
    if found.more {
        parts.push("There are more. `doorbuster order list` has all orders.".into());
    }
    if parts.is_empty() {
        parts.push("No order or buyer matches.".into());
    }
    parts.join("\n\n")
}

pub async fn reference(arguments: Reference, admin: &Admin, output: Output) -> Result<()> {
    let call = admin
        .get(&["references", &arguments.reference.join(" ")])
        .query("buyer", arguments.buyer);
    output.answer(&call.send().await?, |refusal: Refusal| {
        let yes_or_no = |is_so| if is_so { "yes" } else { "no" }.into();
        output::fields([
            ("Reference", Some(refusal.reference)),
            ("When", Some(time(refusal.at))),
            ("Sale", refusal.sale),
            ("Action", Some(refusal.action)),
            ("Refusal", Some(refusal.code)),
            ("Why", Some(refusal.why)),
            ("This buyer's", refusal.is_this_buyer.map(yes_or_no)),
        ])
    })
}
