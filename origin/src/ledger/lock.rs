//! How a sale is changed: lock its row, read, decide in memory, write, commit. `purchases` takes
//! the same steps for several sales at once.
//!
//! The deciding step is a plain function, so a transaction never waits on anything but MySQL, and
//! can be run again after a deadlock.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::{ids::Sku, problem::Problem, sale::Item, timestamp::Timestamp};

use super::outbox::Note;
use super::sales::{self, Locking};
use super::sql::{Json, Results, Sql, sql};
use super::transaction::Transaction;
use super::{Ledger, StoredSale, TIMEOUT, retrying, within};
use crate::error::Result;

const ROWS_IN_INSERT: usize = 256;
/// A `CASE` is searched from its start for every row, so it is kept short.
const ROWS_IN_UPDATE: usize = 32;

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
        Self { stored, now, writes: Vec::new(), notes: Vec::new(), changed_items: BTreeSet::new(), is_changed: false }
    }

    pub fn write(&mut self, statement: Sql) {
        self.is_changed = true;
        self.writes.push(statement);
    }

    /// The number of a new order, whose row the caller writes.
    pub fn next_order_no(&mut self) -> u64 {
        self.is_changed = true;
        self.stored.order_count += 1;
        self.stored.order_count
    }

    pub fn announce(&mut self, note: Note) {
        self.notes.push(note);
    }

    /// Changes an item's `total`, `held` or `sold`.
    pub fn count(&mut self, sku: &Sku, change: impl FnOnce(&mut Item)) -> Result<()> {
        let items = &mut self.stored.sale.items;
        let index = items.iter().position(|item| item.sku == *sku).ok_or_else(|| Problem::not_found("item"))?;
        change(&mut items[index]);
        items[index].recount();
        self.changed_items.insert(index);
        Ok(())
    }
}

/// Everything that these sales have to write, with their counters, their outbox rows and their new versions.
pub(super) fn take_writes(sales: &mut [Locked]) -> Vec<Sql> {
    let (mut writes, mut items, mut heads, mut outbox) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for locked in sales.iter_mut().filter(|locked| locked.is_changed) {
        let StoredSale { sale_no, order_count, sale, .. } = &mut locked.stored;
        sale.version += 1;
        sale.status = sale.status_at(locked.now);
        writes.append(&mut locked.writes);
        items.extend(locked.changed_items.iter().map(|&index| {
            let Item { sku, total, held, sold, .. } = &sale.items[index];
            (sql!("(sale_no = {} AND sku = {})", *sale_no, sku), [*total, Some(*held), Some(*sold)])
        }));
        heads.push((sql!("sale_no = {}", *sale_no), [Some(sale.version), Some(*order_count)]));
        if !locked.notes.is_empty() {
            outbox.push(sql!("({},{},{})", *sale_no, locked.now, Json(&locked.notes)));
        }
    }
    writes.extend(updates(sql!("items"), [sql!("total"), sql!("held"), sql!("sold")], &items));
    writes.extend(updates(sql!("sales"), [sql!("version"), sql!("order_count")], &heads));
    writes.extend(inserts(sql!("INSERT INTO outbox (sale_no, at_ms, notes)"), &outbox, Sql::default()));
    writes
}

/// Gives many rows their own values in few statements. Each of `rows` is a row's condition and its values.
fn updates<const N: usize>(
    table: Sql,
    columns: [Sql; N],
    rows: &[(Sql, [Option<u64>; N])],
) -> impl Iterator<Item = Sql> {
    rows.chunks(ROWS_IN_UPDATE).map(move |rows| {
        let assignment = |(index, column): (usize, &Sql)| {
            let cases = rows.iter().map(|(row, values)| sql!("WHEN {} THEN {}", row, values[index]));
            sql!("{} = CASE {} END", column, Sql::joined(" ", cases))
        };
        let matching = Sql::joined(" OR ", rows.iter().map(|(row, _)| row));
        sql!("UPDATE {} SET {} WHERE {}", table, Sql::list(columns.iter().enumerate().map(assignment)), matching)
    })
}

pub(super) fn inserts(head: Sql, rows: &[Sql], tail: Sql) -> impl Iterator<Item = Sql> {
    rows.chunks(ROWS_IN_INSERT).map(move |rows| sql!("{} VALUES {} {}", head, Sql::list(rows), tail))
}

impl Ledger {
    /// Locks the sale, runs `reads`, and commits what `decide` writes. An error from it changes nothing.
    pub(super) async fn change<T>(
        &self,
        sale_no: u32,
        reads: Sql,
        decide: impl Fn(&mut Locked, &mut Results) -> Result<T>,
    ) -> Result<Changed<T>> {
        self.change_within(TIMEOUT, sale_no, reads, decide).await
    }

    pub(super) async fn change_within<T>(
        &self,
        limit: Duration,
        sale_no: u32,
        reads: Sql,
        decide: impl Fn(&mut Locked, &mut Results) -> Result<T>,
    ) -> Result<Changed<T>> {
        let attempt = || async {
            let reads = sales::select(&[sale_no], Locking::Wait).then(reads.clone());
            let (transaction, mut results) = Transaction::begin(&self.writes, reads).await?;
            let decided = sales::take_one(&mut results).and_then(|(stored, now)| {
                let mut locked = Locked::new(stored, now);
                Ok((decide(&mut locked, &mut results)?, locked))
            });
            match decided {
                Ok((value, mut locked)) => {
                    transaction.commit(take_writes(std::slice::from_mut(&mut locked))).await?;
                    Ok(Changed { value, stored: Arc::new(locked.stored) })
                }
                Err(refusal) => {
                    transaction.roll_back().await;
                    Err(refusal)
                }
            }
        };
        self.in_turn(sale_no, limit, retrying(attempt)).await
    }

    /// Runs `work` once this origin's earlier changes to the sale are done.
    pub(super) async fn in_turn<T>(
        &self,
        sale_no: u32,
        limit: Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        within(limit, async {
            let _turn = self.turns[sale_no as usize % self.turns.len()].lock().await;
            work.await
        })
        .await
    }
}
