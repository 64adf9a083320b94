//! The outbox, and the relay that turns it into the event feed.
//!
//! A transaction writes one outbox row, however many events it has. Ids from AUTO_INCREMENT are
//! not in commit order, so a reader with a cursor over them would skip a row that committed late.
//! The relay gives positions to rows that have already committed, under one lock.

use doorbuster_shared::order_state::{OrderState, Reason};
use doorbuster_shared::{entry::EntryState, event::EventType};
use doorbuster_shared::{sale::Sale, timestamp::Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::entries::EntryRow;
use super::orders::OrderRow;
use super::sql::{Sql, sql};
use super::{Ledger, TIMEOUT, lock, retrying, within};
use crate::error::Result;

/// One round of the relay moves at most this many rows, and stops at the first that takes it past
/// this many bytes.
const RELAY_ROWS: usize = 500;
const RELAY_BYTES: u64 = 512 * 1024;

/// An event as it is stored. What never changes about an order or an entry, and its buyer, are read
/// from its row when the event is, so erasing a buyer reaches past events too.
#[derive(Serialize, Deserialize)]
pub(super) struct Note<Kind = EventType> {
    /// It is read as text, since a newer origin has more types.
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<OrderThen>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sale: Option<Box<Sale>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<EntryThen>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EntryThen {
    pub no: u64,
    pub state: EntryState,
    pub place: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct OrderThen {
    pub no: u64,
    pub version: u32,
    pub state: OrderState,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    pub pay_by_ms: Option<i64>,
    /// How many it had.
    pub payments: usize,
}

impl Note {
    pub fn of_order(kind: EventType, row: &OrderRow) -> Self {
        let OrderRow {
            order_no: no,
            version,
            state,
            reason,
            ..
        } = *row;
        let order = OrderThen {
            no,
            version,
            state,
            reason,
            pay_by_ms: row.pay_by.map(Timestamp::ms),
            payments: row.payments.len(),
        };
        Self {
            kind,
            order: Some(order),
            sale: None,
            entry: None,
        }
    }

    pub fn of_sale(kind: EventType, sale: Sale) -> Self {
        Self {
            kind,
            order: None,
            sale: Some(sale.into()),
            entry: None,
        }
    }

    pub fn of_entry(kind: EventType, row: &EntryRow, place: Option<u64>) -> Self {
        Self {
            kind,
            order: None,
            sale: None,
            entry: Some(EntryThen {
                no: row.entry_no,
                state: row.state,
                place,
            }),
        }
    }
}

impl OrderThen {
    pub fn restore(&self, mut row: OrderRow) -> OrderRow {
        row.payments.truncate(self.payments);
        let pay_by = self.pay_by_ms.map(Timestamp::from_ms);
        OrderRow {
            version: self.version,
            state: self.state,
            reason: self.reason,
            pay_by,
            ..row
        }
    }
}

impl Ledger {
    /// Moves the oldest outbox rows to the feed, and says whether there may be more.
    pub async fn relay(&self) -> Result<bool> {
        let sizes = sql!(
            "SELECT id, LENGTH(notes) FROM outbox ORDER BY id LIMIT {}",
            RELAY_ROWS
        );
        let waiting = self
            .writes
            .run(sizes)
            .await?
            .all(|row| Ok((row.get::<u64>()?, row.get::<u64>()?)))?;
        let mut bytes = 0;
        let fits = |(_, size): &&(u64, u64)| {
            bytes += size;
            bytes - size < RELAY_BYTES
        };
        let ids: Vec<u64> = waiting.iter().take_while(fits).map(|(id, _)| *id).collect();
        if !ids.is_empty() {
            within(TIMEOUT, retrying(|| self.relay_rows(&ids))).await?;
        }
        Ok(ids.len() < waiting.len() || ids.len() == RELAY_ROWS)
    }

    async fn relay_rows(&self, ids: &[u64]) -> Result<()> {
        let reads = sql!(
            "SELECT last_position FROM event_counter WHERE id = 1 FOR UPDATE; \
             SELECT sale_no, at_ms, notes FROM outbox WHERE id IN ({}) ORDER BY id FOR UPDATE",
            Sql::list(ids)
        );
        let (transaction, mut results) = self.begin(reads).await?;
        let mut position: u64 = results.value()?;
        let mut rows = Vec::new();
        results.all(|row| {
            let (sale_no, at): (u32, _) = (row.get()?, row.time()?);
            for text in row.json::<Vec<Box<RawValue>>>()? {
                // A note from a newer origin passes through untouched.
                let order_no = serde_json::from_str::<Subject>(text.get())
                    .ok()
                    .map(|subject| subject.order.no);
                position += 1;
                rows.push(sql!(
                    "({},{},{},{},{},'pending',{})",
                    position,
                    sale_no,
                    order_no,
                    at,
                    text.get(),
                    at
                ));
            }
            Ok(())
        })?;
        let head = sql!(
            "INSERT INTO events (position, sale_no, order_no, at_ms, note, delivery, due_at_ms)"
        );
        let mut writes: Vec<_> = lock::inserts(head, &rows, Sql::default()).collect();
        writes.push(sql!(
            "UPDATE event_counter SET last_position = {} WHERE id = 1",
            position
        ));
        writes.push(sql!("DELETE FROM outbox WHERE id IN ({})", Sql::list(ids)));
        transaction.commit(writes).await
    }
}

#[derive(Deserialize)]
struct Subject {
    order: OrderNo,
}

#[derive(Deserialize)]
struct OrderNo {
    no: u64,
}
