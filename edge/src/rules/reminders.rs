//! Which calls about reminders the edge can refuse by itself.

use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::{forward, snapshot::Snapshot, timestamp::Timestamp};

const TOKEN_BYTES: usize = 256;

/// Whether the sale has yet to start for a buyer in these groups. The refusal is `not_invited` if
/// it never will, and otherwise `wrong_state`.
pub fn check_upcoming(
    snapshot: &Snapshot,
    groups: &[String],
    now: Timestamp,
) -> Result<(), Problem> {
    match snapshot.check_window(groups, now) {
        Err(refusal) if refusal.code == Code::NotStarted => Ok(()),
        Err(refusal) if refusal.code == Code::NotInvited => Err(refusal),
        _ => Err(Problem::wrong_state("the sale has already started")),
    }
}

/// The refusal is `not_found`, unless the path ends in what could be a token from a mail.
pub fn check_unsubscribe_path(path: &str) -> Result<(), Problem> {
    let token = path.strip_prefix(forward::UNSUBSCRIBE_PREFIX);
    let token = token.unwrap_or_default();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    if (1..=TOKEN_BYTES).contains(&token.len()) && token.bytes().all(is_plain) {
        return Ok(());
    }
    Err(Problem::not_found("subscription"))
}
