//! What a search's text could mean, and why an order, an entry or a mail ended as it did.
//!
//! Support reads these sentences out to shoppers, so each says only what the ledger knows. Where
//! it cannot tell two causes apart, the sentence names both.

pub mod clues;
mod entries;
mod orders;

use doorbuster_shared::timestamp::Timestamp;

use crate::model::mail::MailState;
use crate::model::support::{Block, MailPast};
pub use entries::why_entry;
pub use orders::why_order;

pub fn why_mail(mail: &MailPast) -> String {
    let due = moment(mail.due_at);
    let attempts = counted(mail.attempts.into(), "attempt", "attempts");
    let cause = match &mail.last_error {
        Some(words) => format!(" The cause: “{words}”."),
        None => String::new(),
    };
    match mail.state {
        MailState::Pending if mail.attempts == 0 => {
            format!("It is waiting its turn, and is due {due}.")
        }
        MailState::Pending => {
            format!("It is unsent after {attempts}, and is due again {due}.{cause}")
        }
        MailState::Delivered => format!(
            "The mail server took it {due}. If it has not arrived, it may be in the spam folder."
        ),
        MailState::Dead => format!("It failed for good {due}, after {attempts}.{cause}"),
        MailState::Dropped => format!(
            "It was dropped unsent {due}: by then it was out of date, or such mails were \
             turned off."
        ),
    }
}

pub fn why_block(block: &Block) -> String {
    let sentence = if block.has_settled {
        "The staff blocked them from this sale, which is over."
    } else {
        "The staff have blocked them, so they cannot buy, enter or wait in this sale."
    };
    sentence.into()
}

/// As in "on 2026-03-01 at 10:00:02 UTC".
fn moment(time: Timestamp) -> String {
    let whole_seconds = Timestamp::from_ms(time.seconds() * 1_000).to_string();
    let words = whole_seconds.replace('T', " at ").replace('Z', " UTC");
    format!("on {words}")
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

#[cfg(test)]
mod tests;
