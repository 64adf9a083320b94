//! All that is known of a buyer, as people read it.

use doorbuster::import::buyers::printed;
use doorbuster_shared::timestamp::Timestamp;
use serde::Deserialize;

use super::order_text::{state, total, units};
use super::output::{self, or_blank, time};
use super::views::{Entry, Order};

#[derive(Deserialize)]
pub struct Buyer {
    id: String,
    name: Option<String>,
    email: Option<String>,
    orders: Vec<ExplainedOrder>,
    entries: Vec<ExplainedEntry>,
    blocks: Vec<Block>,
    mails: Vec<Mail>,
    more: bool,
}

#[derive(Deserialize)]
struct ExplainedOrder {
    order: Order,
    why: String,
}

#[derive(Deserialize)]
struct ExplainedEntry {
    entry: Entry,
    why: String,
}

#[derive(Deserialize)]
struct Block {
    sale: String,
}

#[derive(Deserialize)]
struct Mail {
    kind: String,
    sale: Option<String>,
    state: String,
    at: Option<Timestamp>,
    why: String,
}

pub fn describe(buyer: Buyer) -> String {
    let blocks: Vec<_> = buyer.blocks.into_iter().map(|block| block.sale).collect();
    let mut parts = vec![output::fields([
        ("Buyer", Some(printed(&buyer.id))),
        ("Name", buyer.name),
        ("E-mail", buyer.email),
        (
            "Blocked in",
            (!blocks.is_empty()).then(|| blocks.join(", ")),
        ),
    ])];
    if !buyer.orders.is_empty() {
        let header = ["ORDER", "SALE", "STATE", ">TOTAL", "WHY"];
        parts.push(output::table(
            header,
            buyer.orders.into_iter().map(order_row),
        ));
    }
    if !buyer.entries.is_empty() {
        let header = ["ENTRY", "SALE", "STATE", "ITEMS", "WHY"];
        parts.push(output::table(
            header,
            buyer.entries.into_iter().map(entry_row),
        ));
    }
    if !buyer.mails.is_empty() {
        let header = ["MAIL", "?SALE", "STATE", "WHEN", "WHY"];
        parts.push(output::table(header, buyer.mails.into_iter().map(mail_row)));
    }
    if buyer.more {
        parts.push("Only the latest are shown.".into());
    }
    parts.join("\n\n")
}

fn order_row(ExplainedOrder { order, why }: ExplainedOrder) -> [String; 5] {
    [
        order.id.to_string(),
        order.sale.to_string(),
        state(&order),
        total(&order),
        why,
    ]
}

fn entry_row(ExplainedEntry { entry, why }: ExplainedEntry) -> [String; 5] {
    [
        entry.id.to_string(),
        entry.sale.to_string(),
        entry.state,
        units(&entry.lines),
        why,
    ]
}

fn mail_row(mail: Mail) -> [String; 5] {
    [
        mail.kind,
        or_blank(mail.sale),
        mail.state,
        or_blank(mail.at.map(time)),
        mail.why,
    ]
}
