//! Searching a sale's queue. None of it takes the sale's lock, so a long queue holds up no
//! purchase.

use std::collections::{BTreeSet, HashMap};

use doorbuster_shared::entry::EntryState;

use super::Ledger;
use super::sql::{Sql, sql};
use crate::error::Result;
use crate::model::BuyerKey;

/// An entry in the queue.
pub struct Waiting {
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
                (SELECT buyer_key FROM entries e \
                  WHERE e.sale_no = p.sale_no AND e.entry_no = p.entry_no) AS buyer_key \
           FROM places p FORCE INDEX (by_rank) \
          WHERE sale_no = {sale_no} AND state = 'waiting' AND rank_no > {after_rank} \
            AND {matching} \
          ORDER BY rank_no LIMIT {limit}",
        sale_no,
        after_rank,
        matching,
        limit,
    );
    ledger.read(query).await?.all(|row| {
        Ok(Waiting {
            entry_no: row.get("entry_no")?,
            rank: row.get("rank_no")?,
            buyer_key: row.optional_key("buyer_key")?,
        })
    })
}

/// The place of each of these ranks, where 1 is the head of the queue.
///
/// To count those ahead could take a million rows. So this counts those who have gone from between
/// the head and the rank, who are few.
pub async fn of_ranks(
    ledger: &Ledger,
    sale_no: u32,
    ranks: BTreeSet<u64>,
) -> Result<HashMap<u64, u64>> {
    let Some(&first) = ranks.first() else {
        return Ok(HashMap::new());
    };
    let its_places = sql!(
        "places FORCE INDEX (by_rank) WHERE sale_no = {sale_no}",
        sale_no
    );
    let query = sql!(
        "SELECT rank_no FROM {its_places} AND state = 'waiting' ORDER BY rank_no LIMIT 1",
        its_places,
    );
    let head = ledger.read(query).await?.first(|row| row.get("rank_no"))?;
    // The first of the ranks may have gone since it was read.
    let head = first.min(head.unwrap_or(first));

    let has_gone = |state: &&EntryState| **state != EntryState::Waiting;
    let gone_states = Sql::list(EntryState::ALL.iter().filter(has_gone));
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
