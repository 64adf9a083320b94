//! Searching a sale's queue. None of it takes the sale's lock, so a long queue holds up no
//! purchase.

mod blocks;
mod by_key;
mod queues;

use std::collections::{BTreeSet, HashMap};

use doorbuster_shared::entry::EntryState;
use doorbuster_shared::ids::OrderId;

use super::Ledger;
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::{BuyerKey, EntryRow, StoredSale};
pub use queues::Queues;

/// An entry in the queue.
pub struct Waiting {
    pub id: OrderId,
    pub entry_no: u64,
    pub rank: u64,
    pub buyer_key: Option<BuyerKey>,
}

/// The first of those after a rank whose row in `places` is `matching`.
pub async fn waiting(
    ledger: &Ledger,
    sale_no: u32,
    after_rank: u64,
    matching: &Sql,
    limit: usize,
) -> Result<Vec<Waiting>> {
    let query = sql!(
        "SELECT entry_no, rank_no, \
                (SELECT id FROM entries e WHERE {its_entry}) AS id, \
                (SELECT buyer_key FROM entries e WHERE {its_entry}) AS buyer_key \
           FROM places p FORCE INDEX (by_rank) \
          WHERE sale_no = {sale_no} AND state = 'waiting' AND rank_no > {after_rank} \
            AND {matching} \
          ORDER BY rank_no LIMIT {limit}",
        its_entry = sql!("e.sale_no = p.sale_no AND e.entry_no = p.entry_no"),
        sale_no,
        after_rank,
        matching,
        limit,
    );
    ledger.read(query).await?.all(|row| {
        Ok(Waiting {
            id: row.order_id("id")?,
            entry_no: row.get("entry_no")?,
            rank: row.get("rank_no")?,
            buyer_key: row.optional_key("buyer_key")?,
        })
    })
}

/// The places of these waiting entries, by their ranks. A place is 1, and one more for each entry
/// ahead that waits for any of the same items.
pub async fn of_entries(
    queues: &Queues,
    stored: &StoredSale,
    rows: &[&EntryRow],
) -> Result<HashMap<u64, u64>> {
    if stored.room.is_some() && !rows.is_empty() {
        return queues.places_by_key(stored, rows).await;
    }
    if stored.sale.items.len() > 1 && !rows.is_empty() {
        return queues.places(stored, rows).await;
    }
    let ranks = rows.iter().filter_map(|row| row.rank).collect();
    of_ranks(queues.ledger(), stored.sale_no, ranks).await
}

/// For a queue in which everyone waits for the same item.
///
/// To count those ahead could take a million rows. So this counts those who have gone from between
/// the head and the rank, who are few.
async fn of_ranks(
    ledger: &Ledger,
    sale_no: u32,
    ranks: BTreeSet<u64>,
) -> Result<HashMap<u64, u64>> {
    let Some(&first) = ranks.first() else {
        return Ok(HashMap::new());
    };
    let query = select_end(sale_no, "ASC");
    let head = ledger.read(query).await?.first(|row| row.get("rank_no"))?;
    // The first of the ranks may have gone since it was read.
    let head = first.min(head.unwrap_or(first));

    let its_places = its_places(sale_no);
    let gone_states = gone_states();
    let spans = std::iter::once(&head).chain(&ranks).zip(&ranks);
    let counts = spans.map(|(from, to)| {
        sql!(
            "SELECT COUNT(*) FROM {its_places} \
                AND state IN ({gone_states}) AND rank_no >= {from} AND rank_no < {to}",
            its_places,
            gone_states,
            from,
            to,
        )
    });
    let mut results = ledger.read(Sql::joined(";", counts)).await?;

    let mut gone = 0;
    let mut places = HashMap::new();
    for rank in ranks {
        gone += results.value::<u64>()?;
        places.insert(rank, (rank - head).saturating_sub(gone) + 1);
    }
    Ok(places)
}

/// The `rank_no` of all who wait.
pub(super) fn select_ranks(sale_no: u32) -> Sql {
    sql!(
        "SELECT rank_no FROM {its_places} AND state = 'waiting'",
        its_places = its_places(sale_no),
    )
}

/// What follows `FROM`, to be gone on with by `AND`.
fn its_places(sale_no: u32) -> Sql {
    sql!(
        "places FORCE INDEX (by_rank) WHERE sale_no = {sale_no}",
        sale_no
    )
}

/// The rank of the queue's head with `ASC`, and of its last entry with `DESC`.
fn select_end(sale_no: u32, direction: &'static str) -> Sql {
    sql!(
        "SELECT rank_no FROM {its_places} AND state = 'waiting' \
          ORDER BY rank_no {direction} LIMIT 1",
        its_places = its_places(sale_no),
        direction = Sql::name(direction),
    )
}

fn gone_states() -> Sql {
    let has_gone = |state: &&EntryState| **state != EntryState::Waiting;
    Sql::list(EntryState::ALL.iter().filter(has_gone))
}
