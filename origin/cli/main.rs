//! The command line. Every command but `serve`, `doctor` and `openapi` is only a client of the
//! admin API or of the edge.

mod activity;
mod admin;
mod audit;
mod buyer;
mod buyer_text;
mod checklist;
mod consent;
mod destination;
mod doctor;
mod duration;
mod entry;
mod export;
mod failure;
mod files;
mod fulfilment;
mod idempotency;
mod ids;
mod interrupt;
mod item;
mod mail;
mod order;
mod order_text;
mod output;
mod product;
mod refund;
mod report;
mod room;
mod rush;
mod sale;
mod sale_edit;
mod sale_text;
mod ship;
mod staff;
mod support;
mod token;
mod verify;
mod views;
mod webhook;

use std::{ffi::OsString, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use doorbuster_shared::{ids::SaleId, input::to_json};

use self::{admin::Connection, failure::Failure, output::Output};

const AFTER_HELP: &str = "\
The key is read from DOORBUSTER_ADMIN_KEY, or else from DOORBUSTER_SHOP_KEY. \
Staff put their own key in the first.

Exit codes: 0 done, 1 refused or failed, 2 bad usage or a bad file, \
3 no answer from the server, 4 a failed audit or check.";

#[derive(Parser)]
#[command(version, about, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    connection: Connection,
    /// Print JSON for scripts. Errors go to standard error, as JSON too
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run the origin. Its settings are DOORBUSTER_* environment variables
    Serve,
    /// Create, watch and change sales
    #[command(subcommand)]
    Sale(Box<sale::Command>),
    /// Find, change and export orders
    #[command(subcommand)]
    Order(Box<order::Command>),
    /// Look at a buyer, block buyers from a sale, or erase a buyer's personal data
    #[command(subcommand)]
    Buyer(buyer::Command),
    /// Find orders and buyers
    Search(support::Search),
    /// Say when and why a shopper was refused, from the reference that they were shown
    Reference(support::Reference),
    /// Give staff their keys, and take them away
    #[command(subcommand)]
    Staff(staff::Command),
    /// Show whose the key is, and what it may do
    Whoami,
    /// List who changed what, newest first
    Activity(activity::Arguments),
    /// List what needs attention: webhooks, mails and refunds that are failing
    Alerts,
    /// Recount a sale's orders against its counters, its limits and the gate
    Audit { sale: SaleId },
    /// Sign a buyer token with DOORBUSTER_BUYER_SECRET
    Token(token::Arguments),
    /// List webhooks and send them again
    #[command(subcommand)]
    Webhook(webhook::Command),
    /// List mails, try dead ones again, or send a sample
    #[command(subcommand)]
    Mail(mail::Command),
    /// Rehearse: release a crowd of buyers on a test sale, and check the result
    Rush(rush::Arguments),
    /// Recompute a draw from its public proof. It needs no key
    Verify(verify::Arguments),
    /// Check a deployment: stores, clocks, and that edge and origin agree. Run it with the origin's
    /// settings
    Doctor(doctor::Arguments),
    /// Print this version's OpenAPI document. It needs no server
    Openapi,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// A purchase makes many small allocations on one thread and frees them on another, which the
/// system's allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    // Fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds in a fraction of the time"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let cli = match parse(std::env::args_os()) {
        Ok(cli) => cli,
        Err(error)
            if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") =>
        {
            let message = error.to_string();
            return failure::report(
                &Failure::bad_input(message.trim_start_matches("error: ").trim_end()),
                true,
            );
        }
        Err(error) => error.exit(),
    };
    let json = cli.json;
    match dispatch(cli).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error, json),
    }
}

fn parse(arguments: impl Iterator<Item = OsString>) -> Result<Cli, clap::Error> {
    let matches = ids::taking_printed_ids(Cli::command()).try_get_matches_from(arguments)?;
    Cli::from_arg_matches(&matches)
}

async fn dispatch(cli: Cli) -> Result<()> {
    let Cli {
        command,
        connection,
        json,
    } = cli;
    let output = Output { json };
    match command {
        Command::Serve => doorbuster::serve().await,
        Command::Sale(command) => sale::run(*command, &connection, output).await,
        Command::Order(command) => order::run(*command, &connection.open()?, output).await,
        Command::Buyer(command) => buyer::run(command, &connection, output).await,
        Command::Search(arguments) => support::search(arguments, &connection.open()?, output).await,
        Command::Reference(arguments) => {
            support::reference(arguments, &connection.open()?, output).await
        }
        Command::Staff(command) => staff::run(command, &connection.open()?, output).await,
        Command::Whoami => staff::whoami(&connection.open()?, output).await,
        Command::Activity(arguments) => activity::run(arguments, &connection.open()?, output).await,
        Command::Alerts => checklist::alerts(&connection.open()?, output).await,
        Command::Audit { sale } => audit::run(&sale, &connection.open()?, output).await,
        Command::Token(arguments) => token::run(arguments, output),
        Command::Webhook(command) => webhook::run(command, &connection.open()?, output).await,
        Command::Mail(command) => mail::run(command, &connection.open()?, output).await,
        Command::Rush(arguments) => rush::run(arguments, &connection.open()?, output).await,
        Command::Verify(arguments) => verify::run(arguments, output).await,
        Command::Doctor(arguments) => doctor::run(arguments, &connection, output).await,
        Command::Openapi => output::print(&to_json(doorbuster::openapi_document())),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it gets a buffer and not the pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "doorbuster", &mut script);
            output::print(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_commands_are_consistent_and_take_their_natural_forms() {
        Cli::command().debug_assert();
        for line in [
            "sale create sale.toml --items items.csv --dry-run",
            "sale create sale.toml --items shop.xlsx --pick a --pick b --default-stock 5",
            "sale copy drop again --starts-at 2030-03-01T10:00:00Z --test false",
            "sale item set drop tee --option Size=M --image-url https://shop.example/a.jpg",
            "sale product set drop tee --name Tee --clear images",
            "sale edit drop --link Terms=https://shop.example/?page=terms",
            "sale show '3-4",
            "sale restock drop tee -5",
            "sale restock drop tee +5 --json",
            "sale edit drop --listed false --clear description",
            "order export drop --format jsonl",
            "order list drop --state paid",
            "order list --sale drop",
            "order list --reference 1001 --test false --newest-first",
            "order ship --file tracking.xlsx --carrier DHL --dry-run",
            "sale create sale.toml --draft",
            "sale packing drop --decimal-comma -o packing.csv",
            "sale report drop --csv -o report.csv",
            "staff add Ada --role support",
            "staff revoke 3 --yes",
            "activity --who Ada --sale drop --limit 20",
            "reference 7K2M 9QX4 PA3D --buyer ada",
            "webhook redeliver --dead --pending",
            "token ada --name Ada --group vip --group staff",
            "buyer block drop ada bob",
            "buyer unblock drop --file ids.csv --column email",
            "webhook redeliver --dead",
            "mail list --state dead",
            "mail retry --dead",
            "mail test ada@example.com",
            "rush",
            "rush --draw 30s",
            "rush --waiting-room --waitlist --admit-per-minute 600",
            "rush --sale drop",
        ] {
            let parsed = parse(format!("doorbuster {line}").split(' ').map(OsString::from));
            assert_eq!(parsed.err().map(|error| error.to_string()), None, "{line}");
        }
    }
}
