//! Reading entries.

use std::collections::BTreeSet;

use doorbuster_shared::entry::{Entry, EntryState};
use doorbuster_shared::ids::{BuyerId, OrderId, SaleId};
use doorbuster_shared::page::{self, EntryPage, PageQuery};
use doorbuster_shared::problem::Code;

use super::lock::Lock;
pub use super::places::Queues;
use super::rows::Row;
use super::sales::{self, Locking};
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{Ledger, places};
use crate::error::{Error, Result};
use crate::model::{BuyerKey, EntryRow, Presenter, StoredSale};
use crate::rules::waitlist;

/// The buyer's latest in this sale.
pub async fn latest(queues: &Queues, sale_no: u32, buyer: &BuyerId) -> Result<Option<Entry>> {
    let ledger = queues.ledger();
    let query = select_of(sale_no, &Sql::list([BuyerKey::of(buyer)]));
    let (stored, mut rows) = read_with_sale(ledger, sale_no, query).await?;
    let latest = Vec::from_iter(rows.pop());
    Ok(with_places(queues, &stored, latest).await?.pop())
}

/// In all the sales that this origin can read, newest first.
pub async fn of_buyer(queues: &Queues, buyer: &BuyerId, page: &PageQuery) -> Result<EntryPage> {
    let ledger = queues.ledger();
    let before = page::parse_cursor::<OrderId>(page.cursor.as_deref())?;
    let before = before.map(|id| sql!("AND e.id < {id}", id));
    let rest = sql!(
        "e.buyer_key = {key} {before} ORDER BY e.id DESC LIMIT {limit}",
        key = BuyerKey::of(buyer),
        before = before.unwrap_or_default(),
        limit = page.limit.get() + 1,
    );
    let mut rows = ledger.read(select("by_buyer", rest)).await?.all(read)?;
    let next_cursor = page::cut(&mut rows, page.limit, |row| row.id.to_string());

    let sale_nos: BTreeSet<u32> = rows.iter().map(|row| row.sale_no).collect();
    let mut entries = Vec::new();
    for sale_no in sale_nos {
        let in_sale = rows.iter().filter(|row| row.sale_no == sale_no);
        let query = select_numbered(sale_no, in_sale.map(|row| row.entry_no));
        match read_with_sale(ledger, sale_no, query).await {
            Ok((stored, rows)) => entries.extend(with_places(queues, &stored, rows).await?),
            Err(Error::Refused(problem)) if problem.code == Code::NotFound => {}
            Err(Error::UnreadableSale(_)) => {}
            Err(error) => return Err(error),
        }
    }
    entries.sort_unstable_by_key(|entry| std::cmp::Reverse(entry.id));
    Ok(EntryPage {
        entries,
        next_cursor,
    })
}

/// One sale's, in the order that they were made.
pub async fn list(
    queues: &Queues,
    id: &SaleId,
    buyers: Option<&[BuyerId]>,
    page: &PageQuery,
) -> Result<EntryPage> {
    let ledger = queues.ledger();
    let after = page::parse_cursor::<u64>(page.cursor.as_deref())?.unwrap_or(0);
    let sale_no = sales::number_of(ledger, id).await?;
    let rest = sql!(
        "e.sale_no = {sale_no} AND e.entry_no > {after} ORDER BY e.entry_no LIMIT {limit}",
        sale_no,
        after,
        limit = page.limit.get() + 1,
    );
    let query = match buyers.map(|ids| Sql::list(ids.iter().map(BuyerKey::of))) {
        Some(keys) => select(
            "by_buyer",
            sql!("e.buyer_key IN ({keys}) AND {rest}", keys, rest),
        ),
        None => select("PRIMARY", rest),
    };
    let (stored, mut rows) = read_with_sale(ledger, sale_no, query).await?;
    let next_cursor = page::cut(&mut rows, page.limit, |row| row.entry_no.to_string());
    Ok(EntryPage {
        entries: with_places(queues, &stored, rows).await?,
        next_cursor,
    })
}

/// Those who are waiting, the next in line first.
pub async fn queue(queues: &Queues, id: &SaleId, page: &PageQuery) -> Result<EntryPage> {
    let ledger = queues.ledger();
    let after = page::parse_cursor::<u64>(page.cursor.as_deref())?.unwrap_or(0);
    let sale_no = sales::number_of(ledger, id).await?;
    let limit = page.limit.get() as usize + 1;
    let mut waiting = places::waiting(ledger, sale_no, after, &sql!("TRUE"), limit).await?;
    let next_cursor = page::cut(&mut waiting, page.limit, |it| it.rank.to_string());

    let query = select_numbered(sale_no, waiting.iter().map(|it| it.entry_no));
    let (stored, mut rows) = read_with_sale(ledger, sale_no, query).await?;
    if stored.sale.is_queue_closed() {
        return Ok(EntryPage {
            entries: Vec::new(),
            next_cursor: None,
        });
    }
    rows.retain(|row| row.state == EntryState::Waiting);
    rows.sort_unstable_by_key(|row| row.rank);
    Ok(EntryPage {
        entries: with_places(queues, &stored, rows).await?,
        next_cursor,
    })
}

/// One sale's entries as callers see them now, with their places in the queue.
pub async fn with_places(
    queues: &Queues,
    stored: &StoredSale,
    mut rows: Vec<EntryRow>,
) -> Result<Vec<Entry>> {
    let is_waiting = |row: &EntryRow| row.state == EntryState::Waiting;
    if stored.sale.is_queue_closed() {
        for row in rows.iter_mut().filter(|row| is_waiting(row)) {
            row.state = EntryState::Lost;
        }
    }
    let waiting: Vec<_> = rows.iter().filter(|row| is_waiting(row)).collect();
    let places = places::of_entries(queues, stored, &waiting).await?;
    let presenter = Presenter::new(stored);
    let present = |row: EntryRow| {
        let place = row.rank.and_then(|rank| places.get(&rank).copied());
        presenter.present(row, place)
    };
    Ok(rows.into_iter().map(present).collect())
}

/// The sale is read first, so an entry that wins meanwhile is not taken for one that the queue
/// closed on.
///
/// `lost` is final, so it is told only once it is written. Until then, an offer or an extension
/// that took the lock just before the end could still commit.
async fn read_with_sale(
    ledger: &Ledger,
    sale_no: u32,
    entries: Sql,
) -> Result<(StoredSale, Vec<EntryRow>)> {
    let query = sales::select(&[sale_no], Locking::None).then(entries);
    loop {
        let mut results = ledger.read(query.clone()).await?;
        let (stored, _) = sales::take_one(&mut results)?;
        if !waitlist::has_ended_unrecorded(&stored.sale) {
            return Ok((stored, results.all(read)?));
        }
        record_end(ledger, sale_no).await?;
    }
}

async fn record_end(ledger: &Ledger, sale_no: u32) -> Result<()> {
    Lock::new(Side::Entrant, sale_no)
        .change(ledger, |stored, _, now| {
            Ok(waitlist::begin(stored, now).finish(()))
        })
        .await?;
    Ok(())
}

/// For [`read`]. `rest` follows `WHERE`, and calls the table `e`. The index is named for the same
/// reason as an order's.
fn select(index: &'static str, rest: Sql) -> Sql {
    sql!(
        "SELECT e.sale_no, e.entry_no, e.id, e.buyer_key, e.created_at_ms, e.entry_lines, \
                e.metadata, p.rank_no, \
                (SELECT id FROM buyers b WHERE b.buyer_key = e.buyer_key) AS buyer, \
                COALESCE(p.state, IF(e.excluded, 'excluded', 'entered')) AS state \
           FROM entries e FORCE INDEX ({index}) \
           LEFT JOIN places p FORCE INDEX (PRIMARY) \
             ON p.sale_no = e.sale_no AND p.entry_no = e.entry_no \
          WHERE {rest}",
        index = Sql::name(index),
        rest,
    )
}

pub(super) fn select_numbered(sale_no: u32, entry_nos: impl IntoIterator<Item = u64>) -> Sql {
    let rest = sql!(
        "e.sale_no = {sale_no} AND e.entry_no IN ({entry_nos})",
        sale_no,
        entry_nos = Sql::list(entry_nos),
    );
    select("PRIMARY", rest)
}

/// `buyers` is a list of keys. Oldest first.
pub(super) fn select_of(sale_no: u32, buyers: &Sql) -> Sql {
    let rest = sql!(
        "e.buyer_key IN ({buyers}) AND e.sale_no + 0 = {sale_no} ORDER BY e.entry_no",
        buyers,
        sale_no,
    );
    select("by_buyer", rest)
}

pub(super) fn read(row: Row<'_>) -> Result<EntryRow> {
    Ok(EntryRow {
        sale_no: row.get("sale_no")?,
        entry_no: row.get("entry_no")?,
        id: row.order_id("id")?,
        buyer_key: row.optional_key("buyer_key")?,
        buyer: row.optional("buyer")?,
        created_at: row.time("created_at_ms")?,
        lines: row.json("entry_lines")?,
        metadata: row.optional_json("metadata")?,
        rank: row.optional("rank_no")?,
        state: row.get("state")?,
    })
}
