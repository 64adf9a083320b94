//! The queue for freed units: a first-come sale's waitlist, or those who have lost a draw so far.
//!
//! A unit that is freed while someone waits is counted in its item's `for_waitlist`, which hides it
//! from the public. A round of offers then goes down the queue. An entry that the free units cannot
//! fill keeps its place and is passed over. What nobody in the queue can take goes back to the
//! public.

use doorbuster_shared::entry::{Entry, EntryState};
use doorbuster_shared::ids::{BuyerId, Sku};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::sale::{Offer, Sale, check_units};
use doorbuster_shared::{event::EventType, order::Line, ranking::Want};

use super::entries::{EntryRow, Presenter};
use super::history::History;
use super::lock::{self, Changed, Locked};
use super::orders::OrderRow;
use super::outbox::Note;
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{BuyerKey, Ledger, new_orders};
use crate::error::Result;

/// Entries considered in one transaction.
const CANDIDATES: usize = 500;

/// A row for the `places` table.
pub(super) struct NewPlace {
    pub entry_no: u64,
    pub rank: u64,
    pub has_won: bool,
    pub first_line: Want,
}

impl Locked {
    pub(super) fn add_places(&mut self, places: &[NewPlace]) {
        let row = |&NewPlace {
                       entry_no,
                       rank,
                       has_won,
                       first_line: Want { item, quantity },
                   }: &NewPlace| {
            let state = if has_won {
                EntryState::Won
            } else {
                EntryState::Waiting
            };
            sql!(
                "({},{},{},{},{},{},{})",
                self.stored.sale_no,
                entry_no,
                rank,
                state,
                has_won,
                item,
                quantity
            )
        };
        let rows: Vec<_> = places.iter().map(row).collect();
        let head = sql!(
            "INSERT INTO places (sale_no, entry_no, rank_no, state, won_draw, item, quantity)"
        );
        self.write_all(lock::inserts(head, &rows, Sql::default()));
    }

    /// Writes down that those who still waited at a first-come sale's end have lost. Every change
    /// to the sale begins with this, so that none can bring them back by moving the end.
    pub(super) fn close_ended_waitlist(&mut self) {
        if has_ended_waitlist(&self.stored.sale) {
            self.write(sql!(
                "UPDATE places FORCE INDEX (by_rank) SET state = 'lost' WHERE sale_no = {} AND state = 'waiting'",
                self.stored.sale_no
            ));
            self.close_queue();
        }
    }

    /// Takes waiting entries out of the queue.
    fn dequeue(&mut self, entry_nos: &[u64], state: EntryState) {
        if !entry_nos.is_empty() {
            self.stored.sale.waiting = self
                .stored
                .sale
                .waiting
                .saturating_sub(entry_nos.len() as u64);
            self.write(sql!(
                "UPDATE places FORCE INDEX (PRIMARY) SET state = {} WHERE sale_no = {} AND entry_no IN ({})",
                state,
                self.stored.sale_no,
                Sql::list(entry_nos)
            ));
            self.save_entry_state();
        }
    }
}

/// Whether the sale's end has closed its queue, and that has yet to be written down.
pub(super) fn has_ended_waitlist(sale: &Sale) -> bool {
    let is_in_use = sale.waiting > 0 || sale.items.iter().any(|item| item.for_waitlist > 0);
    sale.draw.is_none() && sale.is_queue_closed() && is_in_use
}

pub(super) struct Waiting {
    pub entry_no: u64,
    pub rank: u64,
    buyer_key: Option<BuyerKey>,
}

/// How far a round of offers has come. The queue is searched without the sale's lock, so a round
/// hands out only the units that it has searched for. Any that are freed meanwhile wait for the
/// next round.
#[derive(Clone)]
pub struct Round {
    after_rank: u64,
    /// For each item. `None` is unlimited.
    budget: Vec<Option<u64>>,
    /// How many entries the sale had before the search.
    known_entries: u64,
}

impl Round {
    pub fn new(sale: &Sale) -> Self {
        Self {
            after_rank: 0,
            budget: sale.items.iter().map(|item| item.available).collect(),
            known_entries: sale.entries,
        }
    }

    /// The condition that a place's first line is within the budget.
    fn might_fit(&self) -> Sql {
        let units = self
            .budget
            .iter()
            .map(|units| units.unwrap_or(u16::MAX.into()).min(u16::MAX.into()));
        sql!("quantity <= ELT(item + 1, {}) + 0", Sql::list(units))
    }

    fn check_units(&self, sale: &Sale, lines: &[Line], owned: &[Line]) -> Result<(), Problem> {
        let offer_of = |sku: &Sku| {
            let position = sale.position(sku)?;
            Some(Offer {
                available: *self.budget.get(position)?,
                ..sale.items[position].offer()
            })
        };
        check_units(lines, owned, sale.terms.limit_per_buyer, offer_of)
    }

    /// What becomes of a waiting entry. `None` if its units are not there.
    fn judge(&self, locked: &Locked, history: &History, row: &EntryRow) -> Option<EntryState> {
        let sale = &locked.stored.sale;
        let buyer = row.buyer_key?;
        let owned = OrderRow::live_lines(history.orders(row.sale_no, buyer));
        Some(match self.check_units(sale, &row.lines, &[]) {
            Err(refusal) if refusal.code == Code::SoldOut => return None,
            _ if history.check_not_blocked(row.sale_no, buyer).is_err() => EntryState::Excluded,
            _ if self.check_units(sale, &row.lines, &owned).is_err() => EntryState::Lost,
            _ => EntryState::Won,
        })
    }

    fn hand_out(
        &mut self,
        locked: &mut Locked,
        history: &History,
        rows: &[EntryRow],
    ) -> Result<()> {
        let mut orders = Vec::new();
        let mut outcomes = Vec::new();
        for row in rows.iter().filter(|row| row.state == EntryState::Waiting) {
            let Some(state) = self.judge(locked, history, row) else {
                continue;
            };
            outcomes.push((row.entry_no, state));
            if state != EntryState::Won {
                continue;
            }
            for Line { sku, quantity } in row.lines.iter() {
                let units = u64::from(quantity.get());
                if let Some(Some(left)) = locked
                    .stored
                    .sale
                    .position(sku)
                    .map(|position| &mut self.budget[position])
                {
                    *left -= units;
                }
                locked.count(sku, |item| {
                    item.for_waitlist = item.for_waitlist.saturating_sub(units)
                })?;
            }
            orders.push(new_orders::award(locked, row, EventType::WaitlistOffered)?);
        }
        locked.write_all(new_orders::inserts(&orders));
        for &state in EntryState::ALL {
            let entry_nos: Vec<_> = outcomes
                .iter()
                .filter(|(_, it)| *it == state)
                .map(|(no, _)| *no)
                .collect();
            locked.dequeue(&entry_nos, state);
        }
        Ok(())
    }
}

impl Ledger {
    /// The first of those after a rank whose place meets the condition.
    pub(super) async fn waiting(
        &self,
        sale_no: u32,
        after_rank: u64,
        condition: &Sql,
        limit: usize,
    ) -> Result<Vec<Waiting>> {
        let select = sql!(
            "SELECT entry_no, rank_no, (SELECT buyer_key FROM entries e WHERE e.sale_no = p.sale_no AND e.entry_no = p.entry_no) \
               FROM places p FORCE INDEX (by_rank) WHERE sale_no = {} AND state = 'waiting' AND rank_no > {} AND {} \
              ORDER BY rank_no LIMIT {}",
            sale_no,
            after_rank,
            condition,
            limit
        );
        self.read(select).await?.all(|row| {
            Ok(Waiting {
                entry_no: row.get()?,
                rank: row.get()?,
                buyer_key: row.optional_bytes()?.map(BuyerKey),
            })
        })
    }

    /// Takes one step of a round, and gives the round as it then stands, unless it is over.
    pub async fn offer(&self, sale_no: u32, round: &Round) -> Result<Changed<Option<Round>>> {
        let might_fit = round.might_fit();
        let candidates = self
            .waiting(sale_no, round.after_rank, &might_fit, CANDIDATES)
            .await?;
        let reads = EntryRow::select_numbered(sale_no, candidates.iter().map(|waiting| waiting.entry_no))
            .then(History::select_whole(sale_no, &Sql::list(candidates.iter().map(|waiting| waiting.buyer_key))))
            .then(sql!(
                "SELECT COUNT(*) FROM places FORCE INDEX (PRIMARY) WHERE sale_no = {} AND entry_no > {} AND state = 'waiting' AND {}",
                sale_no,
                round.known_entries,
                might_fit
            ));
        self.change(Side::Upkeep, sale_no, reads, |locked, results| {
            let mut rows = results.all(EntryRow::read)?;
            let history = History::take_whole(results)?;
            let has_newcomers = results.value::<u64>()? > 0;
            let sale = &locked.stored.sale;
            let mut round = round.clone();
            if !sale.has_offers_due(locked.now) || sale.items.len() != round.budget.len() {
                return Ok(None);
            }
            let has_more_units = sale
                .items
                .iter()
                .zip(&round.budget)
                .any(|(item, budget)| item.available > *budget);
            round
                .budget
                .iter_mut()
                .zip(&sale.items)
                .for_each(|(budget, item)| *budget = item.available.min(*budget));
            rows.sort_unstable_by_key(|row| row.rank);
            round.hand_out(locked, &history, &rows)?;
            match candidates.last().filter(|_| candidates.len() == CANDIDATES) {
                Some(last) if locked.stored.sale.has_offers_due(locked.now) => {
                    return Ok(Some(Round {
                        after_rank: last.rank,
                        ..round
                    }));
                }
                None if !has_more_units && !has_newcomers => locked.release_to_public(),
                _ => {}
            }
            Ok(None)
        })
        .await
    }

    /// See [`Locked::close_ended_waitlist`].
    pub(super) async fn close_ended_waitlist(&self, sale_no: u32) -> Result<()> {
        self.change(Side::Orders, sale_no, Sql::default(), |_, _| Ok(()))
            .await
            .map(drop)
    }

    /// Takes the buyer's latest entry out of the queue.
    pub async fn leave(&self, sale_no: u32, buyer: &BuyerId) -> Result<Changed<Entry>> {
        let reads = EntryRow::select_of(sale_no, &sql!("{}", BuyerKey::of(buyer)));
        self.change(Side::Orders, sale_no, reads, |locked, results| {
            let mut row = results
                .all(EntryRow::read)?
                .pop()
                .ok_or_else(|| Problem::not_found("entry"))?;
            match row.state {
                EntryState::Left => {}
                EntryState::Waiting if locked.stored.sale.is_queue_closed() => {
                    return Err(Problem::wrong_state("the queue has closed").into());
                }
                EntryState::Waiting => {
                    row.state = EntryState::Left;
                    locked.dequeue(&[row.entry_no], row.state);
                    locked.announce(Note::of_entry(EventType::WaitlistLeft, &row, None));
                }
                state => {
                    return Err(Problem::wrong_state(format!(
                        "an entry that is {state} is in no queue"
                    ))
                    .into());
                }
            }
            Ok(Presenter::new(&locked.stored).present(row, None))
        })
        .await
    }
}
