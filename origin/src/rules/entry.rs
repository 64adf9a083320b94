//! Entering a draw, and joining a waitlist.

use std::collections::{BTreeSet, HashMap};

use doorbuster_shared::draw::{Draw, Phase};
use doorbuster_shared::entry::EntryState;
use doorbuster_shared::event::EventType;
use doorbuster_shared::limits::{ENTRIES, JOINS};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::ranking::Want;
use doorbuster_shared::room::key::LineKey;
use doorbuster_shared::sale::{Sale, check_joining};
use doorbuster_shared::timestamp::Timestamp;

use super::{limits, purchase, waitlist};
use crate::model::{
    BuyerKey, Change, Edit, EntryRow, History, LimitKey, NewPlace, Note, Purchase, Ruling,
    StoredSale,
};

/// The answer to a request to enter, with the entry as it is stored or as it is shown.
#[derive(Debug)]
pub enum Entered<E> {
    New(E),
    /// The buyer had made this entry before.
    Again(E),
    Refused(Problem),
}

impl<E> Entered<E> {
    pub fn entry(&self) -> Option<&E> {
        match self {
            Self::New(entry) | Self::Again(entry) => Some(entry),
            Self::Refused(_) => None,
        }
    }
}

/// Decides the requests in order. `earlier` has all the entries of their buyers in this sale. For a
/// waiting room, `ranks` has those of all who wait.
pub fn enter(
    stored: StoredSale,
    earlier: Vec<EntryRow>,
    mut ranks: BTreeSet<u64>,
    mut history: History,
    requests: &[&Purchase],
    now: Timestamp,
) -> Ruling<Vec<Entered<EntryRow>>> {
    let mut change = waitlist::begin(stored, now);
    let mut by_buyer: HashMap<Option<BuyerKey>, Vec<EntryRow>> = HashMap::new();
    for row in earlier {
        by_buyer.entry(row.buyer_key).or_default().push(row);
    }

    let mut outcomes = Vec::with_capacity(requests.len());
    for request in requests {
        let own = by_buyer.entry(Some(request.buyer_key)).or_default();
        outcomes.push(match judge(&change.stored, &history, own, request, now) {
            Ok(Judgement::Repeats(row)) => Entered::Again(row.clone()),
            Ok(Judgement::MayEnter) => {
                let row = add(&mut change, request, &mut ranks);
                let keys = LimitKey::of_buyer(&change.stored, &request.buyer);
                limits::keep(&mut change, &mut history.shares, row.id, &keys);
                own.push(row.clone());
                Entered::New(row)
            }
            Err(refusal) => Entered::Refused(refusal),
        });
    }
    if !change.new_entries.is_empty() {
        change.edits.push(Edit::EntryState);
    }
    change.finish(outcomes)
}

enum Judgement<'a> {
    Repeats(&'a EntryRow),
    MayEnter,
}

/// `own` is the buyer's entries.
fn judge<'a>(
    stored: &StoredSale,
    history: &History,
    own: &'a [EntryRow],
    request: &Purchase,
    now: Timestamp,
) -> Result<Judgement<'a>, Problem> {
    let sale = &stored.sale;
    let link = &request.link;
    if let Some(row) = own.iter().find(|row| row.id == link.order_id) {
        return Ok(Judgement::Repeats(row));
    }
    purchase::check_access(sale, history, request, now)?;
    let buying = purchase::check_units(stored, history, request);

    if let Some(draw) = &sale.draw {
        check_draw_takes_entry(sale, draw, own)?;
        let keys = LimitKey::of_buyer(stored, &request.buyer);
        limits::check_first_entry(&history.shares, &keys)?;
        buying?;
        return Ok(Judgement::MayEnter);
    }
    if let Some(waiting) = own.iter().find(|row| row.state == EntryState::Waiting) {
        if waiting.lines == link.lines {
            return Ok(Judgement::Repeats(waiting));
        }
        let detail = "the buyer is waiting for other lines; leave first";
        return Err(Problem::new(Code::AlreadyExists, detail));
    }
    if own.len() >= JOINS {
        let detail = format!("a buyer may join {} times", JOINS);
        return Err(Problem::new(Code::LimitReached, detail));
    }
    if stored.room.is_some() != request.line_key.is_some() {
        let detail = "a waiting room's waitlist needs a ticket, and no other takes one";
        return Err(Problem::new(Code::NotYourTurn, detail));
    }
    check_joining(sale.terms.waitlist, sale.waitlist_room(), buying)?;
    Ok(Judgement::MayEnter)
}

fn check_draw_takes_entry(sale: &Sale, draw: &Draw, own: &[EntryRow]) -> Result<(), Problem> {
    // The window says so too, unless the ledger's clock has stepped back.
    if draw.phase != Phase::Open {
        return Err(Problem::new(Code::Ended, "the draw has closed"));
    }
    if !own.is_empty() {
        let detail = "a buyer may enter a draw once";
        return Err(Problem::new(Code::LimitReached, detail));
    }
    if sale.entries >= ENTRIES {
        let detail = format!("a draw takes {} entries", ENTRIES);
        return Err(Problem::new(Code::LimitReached, detail));
    }
    Ok(())
}

fn add(change: &mut Change, request: &Purchase, ranks: &mut BTreeSet<u64>) -> EntryRow {
    change.stored.sale.entries += 1;
    let mut row = EntryRow {
        sale_no: change.stored.sale_no,
        entry_no: change.sale().entries,
        id: request.link.order_id,
        buyer_key: Some(request.buyer_key),
        buyer: Some(request.buyer.id.clone()),
        created_at: change.now,
        lines: request.link.lines.clone(),
        metadata: request.link.metadata.clone(),
        rank: None,
        state: EntryState::Entered,
    };
    if change.sale().draw.is_none() {
        let (rank, place) = match request.line_key {
            Some(key) => rank_by_key(key, ranks),
            None => (row.entry_no, change.sale().waiting + 1),
        };
        join_queue(change, &mut row, rank, place);
    }
    let buyer = request.buyer.clone();
    change.buyers.insert(request.buyer_key, buyer);
    change.new_entries.push(row.clone());
    row
}

/// A waitlist's entries are ranked as they come, but a waiting room's by their keys. It gives the
/// first free rank from the key on, since tickets can share one, and the place in the whole queue.
fn rank_by_key(key: LineKey, ranks: &mut BTreeSet<u64>) -> (u64, u64) {
    // Ranks count from 1.
    let mut rank = u64::from(key.0) + 1;
    while !ranks.insert(rank) {
        rank += 1;
    }
    (rank, ranks.range(..=rank).count() as u64)
}

fn join_queue(change: &mut Change, row: &mut EntryRow, rank: u64, place: u64) {
    row.rank = Some(rank);
    row.state = EntryState::Waiting;

    let line = &row.lines[0];
    let first_line = Want {
        item: change.sale().position(&line.sku).unwrap_or_default() as u16,
        quantity: line.quantity.get() as u16,
    };
    change.new_places.push(NewPlace {
        entry_no: row.entry_no,
        rank,
        has_won: false,
        first_line,
    });

    change.stored.sale.waiting += 1;
    let note = Note::of_entry(EventType::WaitlistJoined, row, Some(place));
    change.notes.push(note);
}

#[cfg(test)]
mod tests;
