//! `doorbuster buyer`.

use std::collections::HashSet;

use anyhow::{Context, Result};
use doorbuster::import::buyers::{check_count, printed};
use doorbuster_shared::blocked::{BlockRequest, BlockedCount};
use doorbuster_shared::ids::{BuyerId, SaleId};
use doorbuster_shared::{limits, order::EraseRequest};
use serde_json::json;

use super::admin::Connection;
use super::output::{self, Output, printable};
use super::{buyer_text, failure::Failure, files};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show a buyer's orders, entries, blocks and mails, and why each ended as it did
    Show { buyer: BuyerId },
    /// Keep buyers out of a sale. Orders that they already have stay
    Block(Buyers),
    /// Let blocked buyers into a sale again
    Unblock(Buyers),
    /// List a sale's blocked buyers
    Blocked {
        sale: SaleId,
        /// Only this buyer, by id or e-mail
        #[arg(long)]
        buyer: Option<BuyerId>,
    },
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
        Command::Show { buyer } => {
            let call = connection.open()?.get(&["buyer"]).query("id", Some(buyer));
            output.answer(&call.send().await?, buyer_text::describe)
        }
        Command::Blocked { sale, buyer } => {
            let pages = connection
                .open()?
                .get(&["sales", sale.as_str(), "blocked"])
                .query("buyer", buyer)
                .pages();
            output
                .list("buyers", pages, ["BUYER"], |buyer: String| {
                    [printed(&buyer)]
                })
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
    let from_file = file.read()?;
    buyers.extend(from_file.buyers);
    let mut seen = HashSet::new();
    buyers.retain(|buyer| seen.insert(buyer.clone()));
    let total = buyers.len();
    check_count(total).map_err(Failure::bad_input)?;
    if dry_run {
        let table = output::table(
            ["BUYER"],
            buyers.iter().map(|buyer| [printed(buyer.as_str())]),
        );
        output::notes(&from_file.notes);
        return output.either(&json!({"buyers": buyers}), &table);
    }
    let admin = connection.open()?;
    let mut count = 0;
    let mut unknown = None;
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
        let answer: BlockedCount = answer.read()?;
        count = answer.count;
        unknown = answer.unknown.map(|more| unknown.unwrap_or(0) + more);
    }
    let noun = if total == 1 { "buyer is" } else { "buyers are" };
    let text = format!("{total} {noun} {verb}ed. {sale} now blocks {count}.");
    output.either(&BlockedCount { count, unknown }, &text)?;
    output::notes(&from_file.notes);
    if let Some(unknown @ 1..) = unknown {
        let matches = if unknown == 1 { "matches" } else { "match" };
        output::note(&format!(
            "{unknown} of {total} {matches} no known buyer: no order or entry in any sale has such \
             an id."
        ));
    }
    Ok(())
}
