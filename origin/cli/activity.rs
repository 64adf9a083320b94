//! `doorbuster activity`.

use anyhow::Result;
use doorbuster_shared::ids::{OrderId, SaleId};
use doorbuster_shared::{timestamp::Timestamp, values::PageSize};
use serde::Deserialize;

use super::admin::Admin;
use super::output::{Output, or_blank, time};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only this person's: a name from `doorbuster staff list`, or `owner`
    #[arg(long, value_name = "NAME")]
    who: Option<String>,
    /// Only this sale's
    #[arg(long)]
    sale: Option<SaleId>,
    /// Only this order's
    #[arg(long)]
    order: Option<OrderId>,
    /// Only the latest so many, up to 1000 [default: all]
    #[arg(long, value_name = "COUNT")]
    limit: Option<PageSize>,
}

#[derive(Deserialize)]
struct Activity {
    at: Timestamp,
    who: String,
    role: String,
    action: String,
    sale: Option<String>,
    order: Option<String>,
    subject: Option<String>,
}

pub async fn run(arguments: Arguments, admin: &Admin, output: Output) -> Result<()> {
    let list = admin
        .get(&["activity"])
        .query("who", arguments.who)
        .query("sale", arguments.sale)
        .query("order", arguments.order);
    let pages = match arguments.limit {
        Some(limit) => list.first_page(limit),
        None => list.pages(),
    };
    let header = [
        "WHEN", "WHO", "ROLE", "ACTION", "?SALE", "?ORDER", "?SUBJECT",
    ];
    output.list("activity", pages, header, row).await
}

fn row(activity: Activity) -> [String; 7] {
    [
        time(activity.at),
        activity.who,
        activity.role,
        activity.action,
        or_blank(activity.sale),
        or_blank(activity.order),
        or_blank(activity.subject),
    ]
}
