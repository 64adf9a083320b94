//! `doorbuster token`: what a shop's login does, for trying things by hand.

use std::time::Duration;

use anyhow::{Result, ensure};
use doorbuster_shared::email::Email;
use doorbuster_shared::jwt::{Buyer, Session};
use doorbuster_shared::secret::{self, Key};
use doorbuster_shared::values::{Group, Name};
use doorbuster_shared::{ids::BuyerId, limits, timestamp::Timestamp};
use serde_json::json;

use super::{duration, failure::Failure, output::Output};
use doorbuster::clock;

#[derive(clap::Args)]
pub struct Arguments {
    /// The buyer's id in the shop
    buyer: BuyerId,
    /// The name to greet the buyer by
    #[arg(long)]
    name: Option<Name>,
    /// Where their mails go, and what `limit_by` counts over
    #[arg(long)]
    email: Option<Email>,
    /// A group that the buyer belongs to, for a sale by invitation. Can be repeated
    #[arg(long = "group", value_name = "GROUP")]
    groups: Vec<Group>,
    /// How long the token lasts
    #[arg(long, alias = "ttl", value_name = "DURATION")]
    #[arg(default_value = "1h", value_parser = duration::parse)]
    valid_for: Duration,
}

pub fn buyer_key() -> Result<Key> {
    const VARIABLE: &str = "DOORBUSTER_BUYER_SECRET";
    let secret =
        secret::optional(VARIABLE, &|name| std::env::var(name).ok()).map_err(Failure::bad_input)?;
    let unset = || {
        Failure::bad_input(format!(
            "{VARIABLE} is not set; it must be the one that the edge has"
        ))
    };
    Ok(Key::new(secret.ok_or_else(unset)?.as_bytes()))
}

pub fn run(arguments: Arguments, output: Output) -> Result<()> {
    let expiry_seconds = clock::now().seconds() + arguments.valid_for.as_secs() as i64;
    let expires_at = Timestamp::from_ms(expiry_seconds * 1_000);
    let session = Session {
        buyer: Buyer {
            name: arguments.name,
            email: arguments.email,
            ..Buyer::new(arguments.buyer)
        },
        expires_at,
        groups: arguments.groups.iter().map(Group::to_string).collect(),
    };
    let token = session.sign(&buyer_key()?);
    let size = token.len();
    let limit = limits::TOKEN_BYTES;
    ensure!(
        size <= limit,
        Failure::bad_input(format!(
            "the token would be {size} bytes, and the limit is {limit}"
        ))
    );
    output.either(&json!({"token": token, "expires_at": expires_at}), &token)
}
