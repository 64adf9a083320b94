//! `doorbuster sale entries` and `doorbuster sale waitlist`.

use anyhow::Result;
use doorbuster::import::buyers;

use super::admin::Call;
use super::order_text::units;
use super::output::{Output, or_blank, time};
use super::views::Entry;

pub async fn list(call: Call, output: Output) -> Result<()> {
    let header = [
        "ID", "BUYER", "STATE", ">RANK", ">PLACE", "ITEMS", "ENTERED",
    ];
    output.list("entries", call.pages(), header, row).await
}

fn row(entry: Entry) -> [String; 7] {
    [
        entry.id.to_string(),
        or_blank(entry.buyer.map(|buyer| buyers::printed(buyer.as_str()))),
        entry.state,
        or_blank(entry.rank),
        or_blank(entry.place),
        units(&entry.lines),
        time(entry.created_at),
    ]
}
