//! The queue for freed units: a first-come sale's waitlist, or those who have lost a draw so far.
//!
//! A unit that is freed while someone waits is kept for the queue, in its item's `for_waitlist`,
//! which hides it from the public. A round of offers then goes down the queue. An entry that the
//! free units cannot fill keeps its place and is passed over. What nobody in the queue can take
//! goes back to the public.

use doorbuster_shared::entry::EntryState;
use doorbuster_shared::event::EventType;
use doorbuster_shared::ids::Sku;
use doorbuster_shared::order::Line;
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::{Offer, Sale, check_basket};
use doorbuster_shared::timestamp::Timestamp;

use super::{hold, limits};
use crate::model::{Change, Edit, EntryRow, History, Note, Ruling, Stop, StoredSale};

/// How every change but a purchase begins. It writes down that those who still waited at a
/// first-come sale's end have lost, so that nothing can bring them back by moving the end.
pub fn begin(stored: StoredSale, now: Timestamp) -> Change {
    let mut change = Change::new(stored, now);
    if has_ended_unrecorded(change.sale()) {
        change.edits.push(Edit::WaitlistLost);
        close(&mut change);
    }
    change
}

/// Whether the sale's end has closed its waitlist, and that has yet to be written down.
pub fn has_ended_unrecorded(sale: &Sale) -> bool {
    let keeps_units = sale.items.iter().any(|item| item.for_waitlist > 0);
    sale.draw.is_none() && sale.is_queue_closed() && (sale.waiting > 0 || keeps_units)
}

/// Those who still wait have lost, for good.
pub(super) fn close(change: &mut Change) {
    change.release_kept_units();
    change.stored.sale.waiting = 0;
    change.edits.push(Edit::EntryState);
}

/// Takes an entry out of the queue at its buyer's wish, and gives it as it then is.
pub fn leave(
    stored: StoredSale,
    mut row: EntryRow,
    now: Timestamp,
) -> Result<Ruling<EntryRow>, Stop> {
    let mut change = begin(stored, now);
    match row.state {
        EntryState::Left => {}
        EntryState::Waiting if change.sale().is_queue_closed() => {
            return Err(Problem::wrong_state("the queue has closed").into());
        }
        EntryState::Waiting => {
            row.state = EntryState::Left;
            dequeue(&mut change, vec![row.entry_no], row.state)?;
            let note = Note::of_entry(EventType::WaitlistLeft, &row, None);
            change.notes.push(note);
        }
        state => {
            let detail = format!("an entry that is {state} is in no queue");
            return Err(Problem::wrong_state(detail).into());
        }
    }
    Ok(change.finish(row))
}

/// How far a round of offers has come.
///
/// The queue is searched without the sale's lock, so a round hands out only the units that it has
/// searched for. Any that are freed meanwhile wait for the next round.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OfferRound {
    pub after_rank: u64,
    /// The units of each item that the round may still hand out. `None` is unlimited.
    pub budget: Vec<Option<u64>>,
    /// How many entries the sale had before the search.
    pub known_entries: u64,
}

impl OfferRound {
    pub fn new(sale: &Sale) -> Self {
        Self {
            after_rank: 0,
            budget: sale.items.iter().map(|item| item.available).collect(),
            known_entries: sale.entries,
        }
    }

    fn check_units(&self, sale: &Sale, lines: &[Line], owned: &[Line]) -> Result<(), Problem> {
        let offer_of = |sku: &Sku| {
            let position = sale.position(sku)?;
            Some(Offer {
                available: *self.budget.get(position)?,
                ..sale.items[position].offer()
            })
        };
        let limit = sale.terms.limit_per_buyer;
        check_basket(lines, owned, limit, offer_of, |sku| sale.product_of(sku))
    }

    fn spend(&mut self, sale: &Sale, sku: &Sku, units: u64) -> Result<(), Stop> {
        let budget = sale.position(sku).and_then(|at| self.budget.get_mut(at));
        if let Some(Some(left)) = budget {
            let overspent = || Stop::Broken(format!("an offer of {sku} is past its budget"));
            *left = left.checked_sub(units).ok_or_else(overspent)?;
        }
        Ok(())
    }
}

/// What one search of the queue has found: the next entries that the round's budget might fill.
pub struct Candidates {
    pub entries: Vec<EntryRow>,
    /// That of the entries' buyers.
    pub history: History,
    /// The rank at which the search stopped, if that was before the queue's end.
    pub stopped_at: Option<u64>,
    /// Whether someone whom the budget might fill has joined since the round began.
    pub has_newcomers: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Offered {
    /// The round goes on, further down the queue.
    Partly(OfferRound),
    /// The round is over. If units are still kept for the queue, another is due.
    Wholly,
}

/// Takes one step of a round: gives the candidates, by rank, what the budget has.
pub fn offer(
    stored: StoredSale,
    mut round: OfferRound,
    mut candidates: Candidates,
    now: Timestamp,
) -> Result<Ruling<Offered>, Stop> {
    let mut change = begin(stored, now);
    let sale = change.sale();
    if !sale.has_offers_due(now) || sale.items.len() != round.budget.len() {
        return Ok(change.finish(Offered::Wholly));
    }

    // Units may have been freed or taken since the search.
    let mut has_more_units = false;
    for (budget, item) in round.budget.iter_mut().zip(&sale.items) {
        has_more_units |= item.available > *budget;
        *budget = item.available.min(*budget);
    }

    candidates.entries.sort_unstable_by_key(|row| row.rank);
    hand_out(&mut change, &mut round, &mut candidates)?;

    let offered = match candidates.stopped_at {
        Some(rank) if change.sale().has_offers_due(now) => {
            round.after_rank = rank;
            Offered::Partly(round)
        }
        Some(_) => Offered::Wholly,
        None => {
            // Only now is it certain that nobody in the queue can take what is left.
            if !has_more_units && !candidates.has_newcomers {
                change.release_kept_units();
            }
            Offered::Wholly
        }
    };
    Ok(change.finish(offered))
}

fn hand_out(
    change: &mut Change,
    round: &mut OfferRound,
    candidates: &mut Candidates,
) -> Result<(), Stop> {
    let mut outcomes = Vec::new();
    for row in &candidates.entries {
        let state = state_after_offer(change.sale(), round, &candidates.history, row);
        if state == row.state {
            continue;
        }
        outcomes.push((row.entry_no, state));
        if state == EntryState::Won {
            for Line { sku, quantity } in row.lines.iter() {
                round.spend(change.sale(), sku, quantity.get().into())?;
                change.use_kept_units(sku, quantity.get().into())?;
            }
            let order = hold::award(change, row, EventType::WaitlistOffered)?;
            candidates.history.add(order);
        }
    }
    for state in [EntryState::Won, EntryState::Lost, EntryState::Excluded] {
        let in_state = outcomes.iter().filter(|(_, outcome)| *outcome == state);
        let entry_nos = in_state.map(|(entry_no, _)| *entry_no).collect();
        dequeue(change, entry_nos, state)?;
    }
    Ok(())
}

/// An entry stays as it is until its units are there. Only then is its buyer looked at.
fn state_after_offer(
    sale: &Sale,
    round: &OfferRound,
    history: &History,
    row: &EntryRow,
) -> EntryState {
    let (Some(buyer), EntryState::Waiting) = (row.buyer_key, row.state) else {
        return row.state;
    };
    let for_anyone = round.check_units(sale, &row.lines, &[]);
    if for_anyone.is_err_and(|refusal| refusal.code == Code::SoldOut) {
        return EntryState::Waiting;
    }
    if history.check_not_blocked(buyer).is_err() {
        return EntryState::Excluded;
    }
    let keys = history.shares.keys_of(row.id);
    let of_keys = limits::check_keys(sale, &history.shares, row.id, &row.lines, &keys);
    match round
        .check_units(sale, &row.lines, &history.owned(buyer))
        .and(of_keys)
    {
        Ok(()) => EntryState::Won,
        Err(_) => EntryState::Lost,
    }
}

/// Takes waiting entries out of the queue.
fn dequeue(change: &mut Change, entry_nos: Vec<u64>, state: EntryState) -> Result<(), Stop> {
    if entry_nos.is_empty() {
        return Ok(());
    }
    let sale = &mut change.stored.sale;
    let Some(waiting) = sale.waiting.checked_sub(entry_nos.len() as u64) else {
        let fault = format!("more entries leave {}'s queue than wait in it", sale.id);
        return Err(Stop::Broken(fault));
    };
    sale.waiting = waiting;
    change.edits.push(Edit::Dequeued { entry_nos, state });
    change.edits.push(Edit::EntryState);
    Ok(())
}

#[cfg(test)]
mod tests;
