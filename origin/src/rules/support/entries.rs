//! Why an entry, in a draw or on a waitlist, stands or ended as it did.

use doorbuster_shared::draw::Draw;
use doorbuster_shared::entry::{Entry, EntryState};
use doorbuster_shared::problem::Code;
use doorbuster_shared::sale::Sale;

use super::{counted, moment};
use crate::model::support::EntryPast;

const PAST_A_LIMIT: &str = "it would have taken the buyer past a limit";
const BLOCKED: &str = "the buyer was blocked";

pub fn why_entry(entry: &Entry, sale: &Sale, past: EntryPast) -> String {
    match &sale.draw {
        Some(draw) => in_draw(entry, sale, draw, past),
        None => on_waitlist(entry, sale, past),
    }
}

fn in_draw(entry: &Entry, sale: &Sale, draw: &Draw, past: EntryPast) -> String {
    let Some(rank) = entry.rank else {
        return match entry.state {
            EntryState::Excluded => {
                format!("It was left out of the draw: at the close, {BLOCKED}.")
            }
            _ => format!(
                "It is in the draw, whose result is due {}.",
                moment(draw.draws_at)
            ),
        };
    };
    let entries = counted(sale.entries, "entry", "entries");
    let ranked = format!("at rank {rank} of {entries}");
    if past.won_draw {
        return format!("It won the draw, {ranked}.");
    }
    let since = match entry.state {
        EntryState::Won => "Units came free later, and it got them.".into(),
        EntryState::Waiting => waiting(entry),
        EntryState::Left => "The buyer then left the queue for freed units.".into(),
        EntryState::Excluded => format!("When units came free for it, {BLOCKED}."),
        _ if past.was_left_waiting => "The queue closed before units came free for it.".into(),
        _ => format!("When units came free for it, {PAST_A_LIMIT}."),
    };
    format!("It lost the draw, {ranked}. {since}")
}

fn on_waitlist(entry: &Entry, sale: &Sale, past: EntryPast) -> String {
    const ENDED: &str = "The sale ended before units came free for it";
    match entry.state {
        EntryState::Won => "Its turn on the waitlist came, and it got its units.".into(),
        EntryState::Left => "The buyer left the waitlist.".into(),
        EntryState::Excluded => format!("When its turn on the waitlist came, {BLOCKED}."),
        EntryState::Lost if could_meet_a_limit(entry, sale, past) => {
            format!("{ENDED}, or else {PAST_A_LIMIT} when they did.")
        }
        EntryState::Lost => format!("{ENDED}."),
        _ => waiting(entry),
    }
}

fn waiting(entry: &Entry) -> String {
    match entry.place {
        Some(place) => format!("It is waiting for freed units, in place {place}."),
        None => "It is waiting for freed units.".into(),
    }
}

/// The ledger writes `lost` both at the sale's end and at a limit, and does not keep which it was.
fn could_meet_a_limit(entry: &Entry, sale: &Sale, past: EntryPast) -> bool {
    let alone = sale.check_units(&entry.lines, &[]);
    let is_too_large = alone.is_err_and(|refusal| refusal.code == Code::LimitReached);
    !past.was_left_waiting && (past.has_orders || is_too_large || !sale.terms.limit_by.is_empty())
}
