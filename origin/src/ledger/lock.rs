//! How a sale is changed: lock its row, read, decide in memory, write, commit. `purchases` takes
//! the same steps for several sales at once.
//!
//! The deciding step is a plain function, so a transaction never waits on anything but MySQL, and
//! can be run again after a deadlock.
//!
//! Locks are taken in one order: sales' rows by number, then buyers' rows by key. Buyers are all
//! that sales share, so a transaction that waits for a sale holds nothing that another sale could
//! need.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::sale::{Item, Sale};
use doorbuster_shared::{event::EventType, ids::Sku, problem::Problem, timestamp::Timestamp};

use super::outbox::Note;
use super::sales::{self, Locking};
use super::sql::{Json, Results, Sql, merged_into, sql};
use super::transaction::Transaction;
use super::turns::Side;
use super::{Ledger, StoredSale, TIMEOUT, is_lock_refused, retrying, within};
use crate::error::Result;

const ROWS_IN_INSERT: usize = 256;
/// A `CASE` is searched from its start for every row, so it is kept short.
const ROWS_IN_UPDATE: usize = 32;
/// Between tries for a lock, when no connection may wait for it. The pause doubles.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// A change's result, and the sale as the change left it.
pub struct Changed<T> {
    pub value: T,
    pub stored: Arc<StoredSale>,
}

/// A sale under its lock, and what is to be written.
pub(super) struct Locked {
    pub stored: StoredSale,
    /// The ledger's clock, read once the lock was held.
    pub now: Timestamp,
    writes: Vec<Sql>,
    notes: Vec<Note>,
    changed_items: BTreeSet<usize>,
    is_changed: bool,
}

impl Locked {
    pub fn new(stored: StoredSale, now: Timestamp) -> Self {
        Self {
            stored,
            now,
            writes: Vec::new(),
            notes: Vec::new(),
            changed_items: BTreeSet::new(),
            is_changed: false,
        }
    }

    pub fn write(&mut self, statement: Sql) {
        self.is_changed = true;
        self.writes.push(statement);
    }

    pub fn write_all(&mut self, statements: impl IntoIterator<Item = Sql>) {
        statements
            .into_iter()
            .for_each(|statement| self.write(statement));
    }

    /// Writes the sale's `entries`, `waiting` and `draw` as they are now.
    pub fn save_entry_state(&mut self) {
        let Sale {
            entries,
            waiting,
            draw,
            ..
        } = &self.stored.sale;
        self.write(sql!(
            "UPDATE sales SET entry_count = {}, waiting = {}, draw = {} WHERE sale_no = {}",
            entries,
            waiting,
            draw.as_ref().map(|draw| merged_into(sql!("draw"), draw)),
            self.stored.sale_no
        ));
    }

    /// The number of a new order, whose row the caller writes.
    pub fn next_order_no(&mut self) -> u64 {
        self.is_changed = true;
        self.stored.sale.order_count += 1;
        self.stored.sale.order_count
    }

    pub fn announce(&mut self, note: Note) {
        self.notes.push(note);
    }

    /// Tells the shop of the sale as it is now, so call it last.
    pub fn announce_sale(&mut self, kind: EventType) {
        let sale = &self.stored.sale;
        self.announce(Note::of_sale(
            kind,
            Sale {
                version: sale.version + 1,
                ..sale.clone()
            },
        ));
    }

    /// Changes an item's counters. Whatever that frees is for the queue first, if there is one.
    pub fn count(&mut self, sku: &Sku, change: impl FnOnce(&mut Item)) -> Result<()> {
        let sale = &mut self.stored.sale;
        let index = sale
            .position(sku)
            .ok_or_else(|| Problem::not_found("item"))?;
        let has_queue = sale.has_queue();
        let item = &mut sale.items[index];
        let before = item.available.unwrap_or(0);
        change(item);
        item.recount();
        if has_queue {
            item.for_waitlist += item.available.unwrap_or(0).saturating_sub(before);
        }
        self.is_changed = true;
        self.changed_items.insert(index);
        Ok(())
    }

    /// Ends the queue's first call on the units that are free now.
    pub fn release_to_public(&mut self) {
        for (index, item) in self
            .stored
            .sale
            .items
            .iter_mut()
            .enumerate()
            .filter(|(_, item)| item.for_waitlist > 0)
        {
            item.for_waitlist = 0;
            self.is_changed = true;
            self.changed_items.insert(index);
        }
    }

    /// Those who still wait have lost, for good.
    pub fn close_queue(&mut self) {
        self.release_to_public();
        self.stored.sale.waiting = 0;
        self.save_entry_state();
    }
}

/// Everything that these sales have to write, with their counters, their outbox rows and their new
/// versions.
pub(super) fn take_writes(sales: &mut [Locked]) -> Vec<Sql> {
    let mut writes = Vec::new();
    let mut items = Vec::new();
    let mut heads = Vec::new();
    let mut outbox = Vec::new();
    for locked in sales.iter_mut().filter(|locked| locked.is_changed) {
        let StoredSale { sale_no, sale, .. } = &mut locked.stored;
        sale.version += 1;
        sale.status = sale.status_at(locked.now);
        writes.append(&mut locked.writes);
        items.extend(locked.changed_items.iter().map(|&index| {
            let Item {
                sku,
                total,
                held,
                sold,
                for_waitlist,
                ..
            } = &sale.items[index];
            (
                sql!("(sale_no = {} AND sku = {})", *sale_no, sku),
                [*total, Some(*held), Some(*sold), Some(*for_waitlist)],
            )
        }));
        heads.push((
            sql!("sale_no = {}", *sale_no),
            [Some(sale.version), Some(sale.order_count)],
        ));
        if !locked.notes.is_empty() {
            outbox.push(sql!(
                "({},{},{})",
                *sale_no,
                locked.now,
                Json(&locked.notes)
            ));
        }
    }
    writes.extend(updates(
        sql!("items"),
        [
            sql!("total"),
            sql!("held"),
            sql!("sold"),
            sql!("for_waitlist"),
        ],
        &items,
    ));
    writes.extend(updates(
        sql!("sales"),
        [sql!("version"), sql!("order_count")],
        &heads,
    ));
    writes.extend(inserts(
        sql!("INSERT INTO outbox (sale_no, at_ms, notes)"),
        &outbox,
        Sql::default(),
    ));
    writes
}

/// Gives many rows their own values in few statements. Each of `rows` is a row's condition and its
/// values.
fn updates<const N: usize>(
    table: Sql,
    columns: [Sql; N],
    rows: &[(Sql, [Option<u64>; N])],
) -> impl Iterator<Item = Sql> {
    rows.chunks(ROWS_IN_UPDATE).map(move |rows| {
        let assignment = |(index, column): (usize, &Sql)| {
            // Less for MySQL to parse, which a lone buyer waits for.
            if let [(_, values)] = rows {
                return sql!("{} = {}", column, values[index]);
            }
            let cases = rows
                .iter()
                .map(|(row, values)| sql!("WHEN {} THEN {}", row, values[index]));
            sql!("{} = CASE {} END", column, Sql::joined(" ", cases))
        };
        let matching = Sql::joined(" OR ", rows.iter().map(|(row, _)| row));
        sql!(
            "UPDATE {} SET {} WHERE {}",
            table,
            Sql::list(columns.iter().enumerate().map(assignment)),
            matching
        )
    })
}

pub(super) fn inserts(head: Sql, rows: &[Sql], tail: Sql) -> impl Iterator<Item = Sql> {
    rows.chunks(ROWS_IN_INSERT)
        .map(move |rows| sql!("{} VALUES {} {}", head, Sql::list(rows), tail))
}

impl Ledger {
    /// Locks the sale, runs `reads`, and commits what `decide` writes. An error from it changes
    /// nothing.
    pub(super) async fn change<T>(
        &self,
        side: Side,
        sale_no: u32,
        reads: Sql,
        decide: impl Fn(&mut Locked, &mut Results) -> Result<T>,
    ) -> Result<Changed<T>> {
        self.change_within(TIMEOUT, side, sale_no, reads, decide)
            .await
    }

    pub(super) async fn change_within<T>(
        &self,
        limit: Duration,
        side: Side,
        sale_no: u32,
        reads: Sql,
        decide: impl Fn(&mut Locked, &mut Results) -> Result<T>,
    ) -> Result<Changed<T>> {
        let attempt = || async {
            let (transaction, mut results) = self.lock(sale_no, &reads).await?;
            let decided = sales::take_one(&mut results).and_then(|(stored, now)| {
                let mut locked = Locked::new(stored, now);
                locked.close_ended_waitlist();
                Ok((decide(&mut locked, &mut results)?, locked))
            });
            match decided {
                Ok((value, mut locked)) => {
                    transaction
                        .commit(take_writes(std::slice::from_mut(&mut locked)))
                        .await?;
                    Ok(Changed {
                        value,
                        stored: Arc::new(locked.stored),
                    })
                }
                Err(refusal) => {
                    transaction.roll_back().await;
                    Err(refusal)
                }
            }
        };
        within(limit, self.turns.run(sale_no, side, retrying(attempt))).await
    }

    /// Begins a transaction that has the sale's lock, and gives the results of [`sales::select`]
    /// and then of `reads`.
    ///
    /// It waits inside MySQL, unless too many connections do so already. Then it tries again and
    /// again, and keeps no connection in between. The caller sets the time-out.
    pub(super) async fn lock(
        &self,
        sale_no: u32,
        reads: &Sql,
    ) -> Result<(Transaction<'_>, Results)> {
        let first = |locking| sales::select(&[sale_no], locking).then(reads.clone());
        let mut pause = FIRST_PAUSE;
        loop {
            if let Ok(_may_wait) = self.lock_waits.try_acquire() {
                return self.begin(first(Locking::Wait)).await;
            }
            match self.begin(first(Locking::Refuse)).await {
                Err(error) if is_lock_refused(&error) => tokio::time::sleep(pause).await,
                outcome => return outcome,
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}
