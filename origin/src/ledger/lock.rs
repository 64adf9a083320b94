//! The one way to change a sale: lock its row, read, decide in memory, write, commit.
//!
//! The deciding step is a plain function, so a transaction never waits on anything but MySQL, and
//! can be run again after a deadlock.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use doorbuster_shared::{ids::Sku, problem::Problem, sale::Item, timestamp::Timestamp};

use super::outbox::Note;
use super::sql::{Json, Results, Sql, sql};
use super::{Ledger, StoredSale, TIMEOUT, retrying, sales, within};
use crate::error::Result;

/// Keeps a round trip well under MariaDB's default `max_allowed_packet` of 16 MB.
const ROUND_TRIP_BYTES: usize = 4 << 20;
const ROWS_IN_INSERT: usize = 256;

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
}

impl Locked {
    pub fn write(&mut self, statement: Sql) {
        self.writes.push(statement);
    }

    pub fn insert(&mut self, head: Sql, rows: &[Sql], tail: Sql) {
        self.writes.extend(inserts(head, rows, tail));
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

    /// Everything to write, with the counters, the outbox and the sale's new version. Nothing if nothing changed.
    fn take_writes(&mut self) -> Vec<Sql> {
        let mut writes = std::mem::take(&mut self.writes);
        if writes.is_empty() {
            return writes;
        }
        let StoredSale { sale_no, order_count, sale, .. } = &mut self.stored;
        sale.version += 1;
        sale.status = sale.status_at(self.now);
        writes.extend(self.changed_items.iter().map(|&index| {
            let Item { sku, total, held, sold, .. } = &sale.items[index];
            sql!(
                "UPDATE items SET total = {}, held = {}, sold = {} WHERE sale_no = {} AND sku = {}",
                total,
                held,
                sold,
                *sale_no,
                sku
            )
        }));
        writes.push(sql!(
            "UPDATE sales SET version = {}, order_count = {} WHERE sale_no = {}",
            sale.version,
            *order_count,
            *sale_no
        ));
        if !self.notes.is_empty() {
            writes.push(sql!(
                "INSERT INTO outbox (sale_no, at_ms, notes) VALUES ({}, {}, {})",
                *sale_no,
                self.now,
                Json(&self.notes)
            ));
        }
        writes
    }
}

pub(super) fn inserts(head: Sql, rows: &[Sql], tail: Sql) -> impl Iterator<Item = Sql> {
    rows.chunks(ROWS_IN_INSERT).map(move |rows| sql!("{} VALUES {} {}", head, Sql::list(rows), tail))
}

pub(super) async fn write_all(writes: Vec<Sql>, connection: &mut sqlx::MySqlConnection) -> Result<()> {
    let mut trip = Sql::default();
    for statement in writes {
        if trip.len() > ROUND_TRIP_BYTES {
            std::mem::take(&mut trip).run(connection).await?;
        }
        trip = trip.then(statement);
    }
    if trip.len() > 0 {
        trip.run(connection).await?;
    }
    Ok(())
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
            let mut transaction = self.writes.begin().await?;
            let mut results = sales::select(&[sale_no], true).then(reads.clone()).run(&mut transaction).await?;
            let (stored, now) = sales::take_one(&mut results)?;
            let mut locked =
                Locked { stored, now, writes: Vec::new(), notes: Vec::new(), changed_items: BTreeSet::new() };
            let value = decide(&mut locked, &mut results)?;
            write_all(locked.take_writes(), &mut transaction).await?;
            transaction.commit().await?;
            Ok(Changed { value, stored: Arc::new(locked.stored) })
        };
        within(limit, async {
            let _turn = self.turns[sale_no as usize % self.turns.len()].lock().await;
            retrying(attempt).await
        })
        .await
    }
}
