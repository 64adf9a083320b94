//! A draw's steps, each a transaction, and the lists that they and its proof are read from.

use std::time::Duration;

use doorbuster_shared::draw::{Draw, Phase, Prizes, Proof, ProofEntry, ProofQuery};
use doorbuster_shared::order::Lines;
use doorbuster_shared::page;
use doorbuster_shared::problem::Problem;
use doorbuster_shared::ranking::{self, EntryList};

use super::failures::within;
use super::lock::Lock;
use super::rows::{Results, Row};
use super::sales::{self, Locking};
use super::sql::{Sql, sql};
use super::turns::Side;
use super::{Ledger, entries};
use crate::error::{Error, Result};
use crate::model::{Changed, StoredSale};
use crate::rules;
use crate::rules::draw::{Progress, Ranks};

/// For the steps that touch every entry, or every blocked buyer.
const LONG_TIMEOUT: Duration = Duration::from_secs(600);

pub async fn close(ledger: &Ledger, sale_no: u32) -> Result<Changed<()>> {
    Lock::new(Side::Upkeep, sale_no)
        .within(LONG_TIMEOUT)
        .change(ledger, |stored, _, now| Ok(rules::draw::close(stored, now)))
        .await
}

pub async fn freeze(ledger: &Ledger, sale_no: u32, list_hash: &str) -> Result<Changed<()>> {
    Lock::new(Side::Upkeep, sale_no)
        .change(ledger, |stored, _, now| {
            Ok(rules::draw::freeze(stored, list_hash, now))
        })
        .await
}

pub async fn rank(ledger: &Ledger, sale_no: u32, ranks: &Ranks) -> Result<Changed<Progress>> {
    let winners = ranks.winners.iter().copied();
    Lock::new(Side::Upkeep, sale_no)
        .reading(entries::select_numbered(sale_no, winners))
        .change(ledger, |stored, results, now| {
            let winners = results.all(entries::read)?;
            Ok(rules::draw::rank(stored, ranks, winners, now)?)
        })
        .await
}

/// The list of a draw that has closed. The entry numbered n is at index n - 1. It fails unless
/// every entry that the sale has counted is there.
pub async fn entry_list(ledger: &Ledger, stored: &StoredSale, draw: &Draw) -> Result<EntryList> {
    let mut prizes = take_prizes(&mut ledger.read(select_prizes(stored.sale_no)).await?)?;
    if draw.phase == Phase::Closed {
        // The freeze stores them, with the hash.
        prizes.products = rules::draw::product_limits(&stored.sale);
    }
    let mut list = EntryList::new(prizes, &draw.public_key, &draw.beacon);
    let mut count = 0;
    let add = |row: Row<'_>| {
        count += 1;
        let pseudonym = ranking::pseudonym(row.order_id("id")?);
        let lines: Lines = row.json("entry_lines")?;
        let added = list.push(pseudonym, &lines, row.flag("excluded")?);
        added.map_err(|fault| Error::Corrupt(fault.0))
    };
    let query = sql!(
        "SELECT id, entry_lines, excluded FROM entries FORCE INDEX (PRIMARY) \
          WHERE sale_no = {sale_no} ORDER BY entry_no",
        sale_no = stored.sale_no,
    );
    let read_all = async {
        let mut connection = ledger.lists.acquire().await?;
        connection.for_each(query, add).await?;
        connection.release();
        Ok(())
    };
    within(LONG_TIMEOUT, read_all).await?;

    let counted = stored.sale.entries;
    if count != counted {
        let fault = format!("the draw took {counted} entries, but {count} are stored");
        return Err(Error::Corrupt(fault));
    }
    Ok(list)
}

/// One page of the proof. There is none until the list is frozen, and it has no ranks until the
/// draw is decided.
pub async fn proof(ledger: &Ledger, sale_no: u32, page: &ProofQuery) -> Result<Proof> {
    let entries = sql!(
        "SELECT e.entry_no, e.id, e.entry_lines, e.excluded, p.rank_no, \
                COALESCE(p.won_draw, FALSE) AS won_draw \
           FROM entries e FORCE INDEX (PRIMARY) \
           LEFT JOIN places p FORCE INDEX (PRIMARY) \
             ON p.sale_no = e.sale_no AND p.entry_no = e.entry_no \
          WHERE e.sale_no = {sale_no} AND e.entry_no > {after} ORDER BY e.entry_no LIMIT {limit}",
        sale_no,
        after = page::parse_cursor::<u64>(page.cursor.as_deref())?.unwrap_or(0),
        limit = page.limit.get() + 1,
    );
    // The sale first: if it says that the draw is decided, every place is there to be read.
    let query = sales::select(&[sale_no], Locking::None)
        .then(select_prizes(sale_no))
        .then(entries);
    let mut results = ledger.read(query).await?;

    let (stored, _) = sales::take_one(&mut results)?;
    let (Some(draw), Some(secret)) = (stored.sale.draw, stored.draw_secret) else {
        return Err(Problem::not_found("draw").into());
    };
    let list_hash = draw.list_hash.as_ref().ok_or_else(Problem::no_proof_yet)?;
    let signature = secret.signer().sign_list(list_hash);
    let prizes = take_prizes(&mut results)?;
    let mut rows = results.all(|row| {
        let entry_no: u64 = row.get("entry_no")?;
        Ok((entry_no, read_proof_entry(row, &draw)?))
    })?;
    let next_cursor = page::cut(&mut rows, page.limit, |(entry_no, _)| entry_no.to_string());
    Ok(Proof {
        prizes,
        draw,
        entry_count: stored.sale.entries,
        signature,
        entries: rows.into_iter().map(|(_, entry)| entry).collect(),
        next_cursor,
    })
}

fn read_proof_entry(row: Row<'_>, draw: &Draw) -> Result<ProofEntry> {
    let is_decided = draw.phase == Phase::Decided;
    Ok(ProofEntry {
        pseudonym: const_hex::encode(ranking::pseudonym(row.order_id("id")?)),
        lines: row.json("entry_lines")?,
        excluded: row.flag("excluded")?,
        rank: row.optional("rank_no")?.filter(|_| is_decided),
        won: is_decided.then_some(row.flag("won_draw")?),
    })
}

fn select_prizes(sale_no: u32) -> Sql {
    sql!(
        "SELECT draw_prizes FROM sales WHERE sale_no = {sale_no}",
        sale_no
    )
}

fn take_prizes(results: &mut Results) -> Result<Prizes> {
    let prizes = results.first(|row| row.json("draw_prizes"))?;
    Ok(prizes.ok_or_else(|| Problem::not_found("sale"))?)
}
