//! `doorbuster mail`.

use anyhow::{Result, bail};
use doorbuster::MailState;
use doorbuster_shared::email::Email;
use doorbuster_shared::event::Redelivered;
use doorbuster_shared::timestamp::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::admin::Admin;
use super::output::{Output, or_blank, time};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List mails, oldest first
    List {
        /// pending, delivered, dead or dropped
        #[arg(long)]
        state: Option<MailState>,
    },
    /// Try one dead mail again, or all of them
    #[command(alias = "redeliver")]
    Retry {
        #[arg(required_unless_present_any = ["dead", "pending"])]
        id: Option<u64>,
        /// All that were refused, or ran out of retries
        #[arg(long, alias = "all", conflicts_with = "id")]
        dead: bool,
        /// Those, and at once all that are waiting for a retry
        #[arg(long, conflicts_with = "id")]
        pending: bool,
    },
    /// Have the origin send a sample at once, and say what the SMTP server made of it
    Test { address: Email },
}

/// The kind and the state are text, since a newer origin may have more.
#[derive(Deserialize)]
struct Mail {
    id: String,
    kind: String,
    to: Option<String>,
    state: String,
    attempts: u32,
    next_attempt_at: Option<Timestamp>,
    last_error: Option<String>,
}

#[derive(Deserialize)]
struct Tested {
    error: Option<String>,
}

pub async fn run(command: Command, admin: &Admin, output: Output) -> Result<()> {
    match command {
        Command::List { state } => {
            let header = [
                "ID",
                "KIND",
                "TO",
                "STATE",
                ">ATTEMPTS",
                "NEXT ATTEMPT",
                "LAST ERROR",
            ];
            let list = admin
                .get(&["mails"])
                .query("state", state.map(MailState::as_str));
            output.list("mails", list.pages(), header, row).await
        }
        Command::Retry { id, pending, .. } => {
            let call = match id {
                Some(id) => admin.post(&["mails", &id.to_string(), "redeliver"]),
                None => admin.post(&["mails", "redeliver"]).slow(),
            };
            let call = call.query("pending", pending.then_some(true));
            let answer = call.only_once().send().await?;
            output.answer(&answer, |Redelivered { count }| {
                let noun = if count == 1 { "mail" } else { "mails" };
                format!("{count} {noun} will be tried again.")
            })
        }
        Command::Test { address } => {
            let call = admin.post(&["mails", "test"]).body(&json!({"to": address}));
            let answer = call.slow().only_once().send().await?;
            if let Some(error) = answer.read::<Tested>()?.error {
                bail!("the mail was not sent: {error}");
            }
            output.answer(&answer, |_: Tested| {
                format!("The SMTP server took a mail for {address}.")
            })
        }
    }
}

fn row(mail: Mail) -> [String; 7] {
    [
        mail.id,
        mail.kind,
        or_blank(mail.to),
        mail.state,
        mail.attempts.to_string(),
        or_blank(mail.next_attempt_at.map(time)),
        or_blank(mail.last_error),
    ]
}
