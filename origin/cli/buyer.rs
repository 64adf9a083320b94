//! `doorbuster buyer`.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use doorbuster_shared::blocked::{BlockRequest, BlockedCount};
use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::{limits, order::EraseRequest};
use serde_json::json;

use super::admin::Connection;
use super::output::{self, Output, printable};
use super::{failure::Failure, files};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Keep buyers out of a sale. Orders that they already have stay
    Block(Buyers),
    /// Let blocked buyers into a sale again
    Unblock(Buyers),
    /// List a sale's blocked buyers
    Blocked { sale: SaleId },
    /// Remove a buyer's id and name everywhere. All sales that they have orders in must have
    /// settled
    Erase { buyer: BuyerId },
}

#[derive(clap::Args)]
pub struct Buyers {
    sale: SaleId,
    /// The buyers' ids in the shop
    #[arg(required_unless_present = "file")]
    buyers: Vec<BuyerId>,
    #[command(flatten)]
    file: files::BuyerFile,
    /// Show the ids as they were read, but change nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(command: Command, connection: &Connection, output: Output) -> Result<()> {
    match command {
        Command::Block(buyers) => change("block", buyers, connection, output).await,
        Command::Unblock(buyers) => change("unblock", buyers, connection, output).await,
        Command::Blocked { sale } => {
            let pages = connection
                .open()?
                .get(&["sales", sale.as_str(), "blocked"])
                .pages();
            output
                .list("buyers", pages, ["BUYER"], |buyer: String| [buyer])
                .await
        }
        Command::Erase { buyer } => {
            let request = EraseRequest { buyer };
            let call = connection.open()?.post(&["buyers", "erase"]);
            call.body(&request).send().await?;
            let shown = printable(request.buyer.as_str());
            let text = format!("No order names {shown} any more.");
            output.either(&json!({"erased": request.buyer}), &text)
        }
    }
}

/// `verb` is `block` or `unblock`. The ids go in several calls. If one fails, those before it have
/// taken effect, and the error says how many.
async fn change(
    verb: &str,
    arguments: Buyers,
    connection: &Connection,
    output: Output,
) -> Result<()> {
    let Buyers {
        sale,
        mut buyers,
        file,
        dry_run,
    } = arguments;
    buyers.extend(file.read()?);
    let mut seen = HashSet::new();
    buyers.retain(|buyer| seen.insert(buyer.clone()));
    let total = buyers.len();
    let limit = limits::BLOCKED;
    ensure!(total > 0, Failure::bad_input("the file holds no id"));
    ensure!(
        total as u64 <= limit,
        Failure::bad_input(format!(
            "these are {total} buyers, and a sale blocks {limit} at most"
        ))
    );
    if dry_run {
        let table = output::table(["BUYER"], buyers.iter().map(|buyer| [buyer.to_string()]));
        return output.either(&json!({"buyers": buyers}), &table);
    }
    let admin = connection.open()?;
    let mut count = 0;
    for (index, part) in buyers.chunks(limits::BUYERS_IN_CALL).enumerate() {
        let request = BlockRequest {
            buyers: part.into(),
        };
        let call = admin.post(&["sales", sale.as_str(), verb]).body(&request);
        let sent = call.send().await;
        let answer = match index * limits::BUYERS_IN_CALL {
            0 => sent?,
            done => sent.with_context(|| {
                format!("only the first {done} of {total} are {verb}ed; a repeat is safe")
            })?,
        };
        count = answer.read::<BlockedCount>()?.count;
    }
    let noun = if total == 1 { "buyer is" } else { "buyers are" };
    output.either(
        &json!({"count": count}),
        &format!("{total} {noun} {verb}ed. {sale} now blocks {count}."),
    )
}
