//! `doorbuster buyer`.

use anyhow::Result;
use doorbuster_shared::{ids::BuyerId, order::EraseRequest};
use serde_json::json;

use super::admin::Admin;
use super::output::{Output, printable};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Remove a buyer's id and name everywhere. All sales that they have orders in must have settled
    Erase { buyer: BuyerId },
}

pub async fn run(Command::Erase { buyer }: Command, admin: &Admin, output: Output) -> Result<()> {
    admin.post(&["buyers", "erase"]).body(&EraseRequest { buyer: buyer.clone() }).send().await?;
    output.either(&json!({"erased": buyer}), &format!("No order names {} any more.", printable(buyer.as_str())))
}
