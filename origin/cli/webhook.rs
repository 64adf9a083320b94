//! `doorbuster webhook`.

use anyhow::Result;
use doorbuster_shared::event::{DeliveryState, Redelivered};

use super::admin::Admin;
use super::output::{Output, or_blank, time};
use super::views::Webhook;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List webhooks, oldest first
    List {
        /// pending, delivered or dead
        #[arg(long)]
        state: Option<DeliveryState>,
    },
    /// Send one webhook again, or all that have not arrived
    Redeliver {
        #[arg(required_unless_present_any = ["dead", "pending"], value_parser = event_id)]
        id: Option<String>,
        /// All that ran out of retries
        #[arg(long, aliases = ["all", "all-dead"], conflicts_with = "id")]
        dead: bool,
        /// Those, and at once all that are waiting for a retry
        #[arg(long, conflicts_with = "id")]
        pending: bool,
    },
}

/// An id such as `.` would drop out of the path, which would then name the route for all dead
/// webhooks.
fn event_id(text: &str) -> Result<String, &'static str> {
    let is_id = !text.is_empty() && text.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    is_id
        .then(|| text.into())
        .ok_or("must be an id from `doorbuster webhook list`")
}

pub async fn run(command: Command, admin: &Admin, output: Output) -> Result<()> {
    match command {
        Command::List { state } => {
            let header = [
                "ID",
                "TYPE",
                "ABOUT",
                "STATE",
                ">ATTEMPTS",
                "NEXT ATTEMPT",
                "LAST ERROR",
            ];
            let list = admin.get(&["webhooks"]).query("state", state);
            output.list("webhooks", list.pages(), header, row).await
        }
        Command::Redeliver { id, pending, .. } => {
            let call = match &id {
                Some(id) => admin.post(&["webhooks", id, "redeliver"]),
                None => admin.post(&["webhooks", "redeliver"]).slow(),
            };
            let call = call.query("pending", pending.then_some(true));
            let answer = call.only_once().send().await?;
            output.answer(&answer, |Redelivered { count }| {
                let noun = if count == 1 { "webhook" } else { "webhooks" };
                format!("{count} {noun} will be sent again.")
            })
        }
    }
}

fn row(webhook: Webhook) -> [String; 7] {
    let about = or_blank(webhook.event.about("id"));
    [
        webhook.id,
        webhook.event.kind,
        about,
        webhook.state,
        webhook.attempts.to_string(),
        or_blank(webhook.next_attempt_at.map(time)),
        or_blank(webhook.last_error),
    ]
}
