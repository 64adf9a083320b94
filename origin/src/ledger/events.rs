//! Reading the event feed.

use std::collections::{BTreeMap, HashMap, HashSet};

use doorbuster_shared::entry::Entry;
use doorbuster_shared::ids::OrderId;

use super::billing::{self, Billings, SaleOfOrder};
use super::orders::{self, By};
use super::rows::Row;
use super::sql::{Sql, sql};
use super::{Ledger, entries, outbox, sales};
use crate::error::Result;
use crate::model::{EntryThen, EventRow, Note, OrderRow, OrderThen, Presenter, Subject};

/// The first events after a position, oldest first.
pub async fn list(
    ledger: &Ledger,
    order: Option<OrderId>,
    after: u64,
    limit: u32,
) -> Result<Vec<EventRow>> {
    let of_order = order.map(|id| {
        sql!(
            "AND (sale_no, order_no) IN (SELECT sale_no, order_no FROM orders WHERE id = {id})",
            id,
        )
    });
    let query = sql!(
        "SELECT position, sale_no, at_ms, note FROM events \
          WHERE position > {after} {of_order} ORDER BY position LIMIT {limit}",
        after,
        of_order = of_order.unwrap_or_default(),
        limit,
    );
    outbox::catch_up(ledger).await?;
    ledger.read(query).await?.all(read)
}

/// What each of the events is about.
pub async fn subjects(ledger: &Ledger, rows: &[EventRow]) -> Result<Vec<Subject>> {
    let orders = Orders::read(ledger, rows).await?;
    let entries = Entries::read(ledger, rows).await?;
    let subject = |row: &EventRow| match &row.note {
        Ok(Note {
            entry: Some(then), ..
        }) => entries.subject(row.sale_no, then),
        Ok(Note {
            order: Some(then), ..
        }) => orders.subject(row.sale_no, then),
        Ok(Note {
            sale: Some(sale), ..
        }) => Subject::Sale(sale.clone()),
        _ => Subject::Unreadable,
    };
    Ok(rows.iter().map(subject).collect())
}

/// The numbers that `number_in` finds in the events' notes, by sale.
fn numbers_by_sale(
    rows: &[EventRow],
    number_in: impl Fn(&Note<String>) -> Option<u64>,
) -> BTreeMap<u32, Vec<u64>> {
    let mut numbers: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
    for row in rows {
        if let Some(number) = row.note.as_ref().ok().and_then(&number_in) {
            numbers.entry(row.sale_no).or_default().push(number);
        }
    }
    numbers
}

/// The orders that some events are about, as they are today.
struct Orders {
    rows: HashMap<(u32, u64), OrderRow>,
    billings: Billings,
}

impl Orders {
    async fn read(ledger: &Ledger, events: &[EventRow]) -> Result<Self> {
        let wanted = numbers_by_sale(events, |note| Some(note.order.as_ref()?.no));
        let conditions = wanted.into_iter().map(|(sale_no, order_nos)| {
            sql!(
                "(o.sale_no = {sale_no} AND o.order_no IN ({order_nos}))",
                sale_no,
                order_nos = Sql::list(order_nos),
            )
        });
        let query = orders::select(By::Number, Sql::joined(" OR ", conditions));
        let rows = ledger.read(query).await?.all(orders::read)?;
        let billings = Billings::take(&mut ledger.read(billing::select(&rows)).await?)?;
        let by_number = |row: OrderRow| ((row.sale_no, row.order_no), row);
        let rows = rows.into_iter().map(by_number).collect();
        Ok(Self { rows, billings })
    }

    fn subject(&self, sale_no: u32, then: &OrderThen) -> Subject {
        let Some(row) = self.rows.get(&(sale_no, then.no)) else {
            return Subject::Gone;
        };
        match self.billings.of(row) {
            SaleOfOrder::Readable(billing) => {
                Subject::Order(then.restore(row.clone()).into(), billing)
            }
            SaleOfOrder::Damaged => Subject::Unreadable,
            SaleOfOrder::Gone => Subject::Gone,
        }
    }
}

/// The entries that some events are about, as they are today.
#[derive(Default)]
struct Entries {
    shown: HashMap<(u32, u64), Entry>,
    unreadable_sales: HashSet<u32>,
}

impl Entries {
    async fn read(ledger: &Ledger, events: &[EventRow]) -> Result<Self> {
        let mut all = Self::default();
        for (sale_no, entry_nos) in numbers_by_sale(events, |note| Some(note.entry.as_ref()?.no)) {
            let mut found = sales::by_number(ledger, &[sale_no]).await?;
            all.unreadable_sales.extend(found.unreadable.keys());
            let Some(stored) = found.sales.pop() else {
                continue;
            };
            let query = entries::select_numbered(sale_no, entry_nos);
            let rows = ledger.read(query).await?.all(entries::read)?;
            let presenter = Presenter::new(&stored);
            for row in rows {
                let key = (sale_no, row.entry_no);
                all.shown.insert(key, presenter.present(row, None));
            }
        }
        Ok(all)
    }

    fn subject(&self, sale_no: u32, then: &EntryThen) -> Subject {
        match self.shown.get(&(sale_no, then.no)) {
            Some(entry) => Subject::Entry(Box::new(Entry {
                state: then.state,
                place: then.place,
                order_id: None,
                ..entry.clone()
            })),
            None if self.unreadable_sales.contains(&sale_no) => Subject::Unreadable,
            None => Subject::Gone,
        }
    }
}

pub(super) fn read(row: Row<'_>) -> Result<EventRow> {
    Ok(EventRow::new(
        row.get("position")?,
        row.get("sale_no")?,
        row.time("at_ms")?,
        &row.get::<String>("note")?,
    ))
}
