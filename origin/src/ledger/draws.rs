//! A draw's steps, from its close to its result, and its proof.
//!
//! Each step is a transaction that does nothing unless the draw stands exactly where the step
//! begins. So any number of origins can take the steps at once, and one that starts after a crash
//! goes on to the same result.

use std::time::Duration;

use doorbuster_shared::draw::{Beacon, Draw, Phase, Prize, Prizes, Proof, ProofEntry, ProofQuery};
use doorbuster_shared::ranking::{self, EntryList, Ranked};
use doorbuster_shared::{event::EventType, order::Lines, page, problem::Problem};

use super::entries::EntryRow;
use super::lock::{Changed, Locked};
use super::queue::NewPlace;
use super::sales::{self, Locking};
use super::sql::{Columns, Json, Sql, sql};
use super::turns::Side;
use super::{Ledger, StoredSale, new_orders, within};
use crate::error::{Error, Result};

/// For the steps that touch every entry, or every blocked buyer.
const LONG_TIMEOUT: Duration = Duration::from_secs(600);
/// One transaction writes at most this many ranks, and stops at this many winners.
const RANKS_IN_STEP: usize = 5_000;
const WINNERS_IN_STEP: usize = 1_000;

/// A draw's result, before it is written.
pub struct Outcome {
    pub reveal: String,
    pub list: EntryList,
    pub ranking: Vec<Ranked>,
}

impl Locked {
    fn draw_if(&mut self, is_at_step: impl FnOnce(&Draw) -> bool) -> Option<&mut Draw> {
        self.stored
            .sale
            .draw
            .as_mut()
            .filter(|draw| is_at_step(draw))
    }
}

fn select_prizes(sale_no: u32) -> Sql {
    sql!("SELECT draw_prizes FROM sales WHERE sale_no = {}", sale_no)
}

impl Ledger {
    /// Fixes the stock and the exclusions. No entry commits after this, since entries take the same
    /// lock.
    pub async fn close_draw(&self, sale_no: u32) -> Result<Changed<()>> {
        self.change_within(LONG_TIMEOUT, Side::Upkeep, sale_no, Sql::default(), |locked, _| {
            let has_ended = locked.now >= locked.stored.sale.terms.ends_at;
            let Some(draw) = locked.draw_if(|draw| draw.phase == Phase::Open && has_ended) else { return Ok(()) };
            draw.phase = Phase::Closed;
            let sale = &locked.stored.sale;
            let items =
                sale.items.iter().map(|it| Prize { sku: it.sku.clone(), stock: it.total, limit_per_buyer: it.limit_per_buyer });
            let closes_at = sale.terms.ends_at;
let limit_per_buyer = sale.terms.limit_per_buyer;
            let prizes = Prizes { sale: sale.id.clone(), closes_at, limit_per_buyer, items: items.collect() };
            locked.write(sql!(
                "UPDATE sales SET draw_prizes = {1} WHERE sale_no = {0}; \
                 UPDATE blocked_buyers k STRAIGHT_JOIN entries e FORCE INDEX (by_buyer) \
                     ON e.buyer_key = k.buyer_key AND e.sale_no = k.sale_no SET e.excluded = TRUE WHERE k.sale_no = {0}",
                sale_no,
                Json(prizes)
            ));
            locked.save_entry_state();
            Ok(())
        })
        .await
    }

    /// The list of a draw that has closed. The entry numbered n is at index n - 1.
    pub async fn entry_list(&self, stored: &StoredSale, draw: &Draw) -> Result<EntryList> {
        let prizes = self
            .read(select_prizes(stored.sale_no))
            .await?
            .first(|row| row.json())?;
        let mut list = EntryList::new(
            prizes.ok_or_else(|| Problem::not_found("sale"))?,
            &draw.public_key,
            &draw.beacon,
        );
        let select = sql!(
            "SELECT id, entry_lines, excluded FROM entries FORCE INDEX (PRIMARY) WHERE sale_no = {} ORDER BY entry_no",
            stored.sale_no
        );
        let mut count = 0;
        within(LONG_TIMEOUT, async {
            let mut connection = self.lists.acquire().await?;
            let visit = |row: &mut Columns<'_>| {
                count += 1;
                let pseudonym = ranking::pseudonym(row.order_id()?);
                let lines = row.json::<Lines>()?;
                list.push(pseudonym, &lines, row.flag()?)
                    .map_err(|fault| Error::Corrupt(fault.0))
            };
            connection.for_each(select, visit).await?;
            connection.release();
            Ok(())
        })
        .await?;
        if count != stored.sale.entries {
            return Err(Error::Corrupt(format!(
                "the draw took {} entries, but {count} are stored",
                stored.sale.entries
            )));
        }
        Ok(list)
    }

    /// Publishes the list's hash.
    pub async fn freeze_draw(&self, sale_no: u32, list_hash: &str) -> Result<Changed<()>> {
        self.change(Side::Upkeep, sale_no, Sql::default(), |locked, _| {
            let now = locked.now;
            let Some(draw) = locked.draw_if(|draw| draw.phase == Phase::Closed) else {
                return Ok(());
            };
            (draw.phase, draw.list_hash, draw.frozen_at) =
                (Phase::Frozen, Some(list_hash.into()), Some(now));
            draw.frozen_late = matches!(draw.beacon, Beacon::Drand { .. }) && now >= draw.draws_at;
            locked.save_entry_state();
            locked.announce_sale(EventType::DrawFrozen);
            Ok(())
        })
        .await
    }

    /// Writes the ranks that follow the first `ranked`, and their winners' orders. Gives the number
    /// ranked from which to go on, which is another if some other origin was quicker, or `None` at
    /// the end.
    pub async fn write_ranks(
        &self,
        sale_no: u32,
        outcome: &Outcome,
        ranked: u64,
    ) -> Result<Changed<Option<u64>>> {
        let mut places = Vec::new();
        let mut winners = Vec::new();
        let list_hash = outcome.list.hash();
        let rest = outcome
            .ranking
            .iter()
            .skip(ranked as usize)
            .zip(ranked + 1..);
        for (&Ranked { index, has_won }, rank) in rest.take(RANKS_IN_STEP) {
            let entry_no = u64::from(index) + 1;
            places.push(NewPlace {
                entry_no,
                rank,
                has_won,
                first_line: outcome.list.wants(index)[0],
            });
            winners.extend(has_won.then_some(entry_no));
            if winners.len() == WINNERS_IN_STEP {
                break;
            }
        }
        places.sort_unstable_by_key(|place| place.entry_no);
        self.change(
            Side::Upkeep,
            sale_no,
            EntryRow::select_numbered(sale_no, winners.iter().copied()),
            |locked, results| {
                let now = locked.now;
                let is_this_draw = |draw: &Draw| {
                    draw.is_under_way() && draw.list_hash.as_ref() == Some(&list_hash)
                };
                let Some(draw) = locked.draw_if(is_this_draw) else {
                    return Ok(None);
                };
                if draw.ranked != ranked {
                    return Ok(Some(draw.ranked));
                }
                draw.reveal = Some(outcome.reveal.clone());
                draw.ranked += places.len() as u64;
                draw.winners += winners.len() as u64;
                let is_last = draw.ranked == outcome.ranking.len() as u64;
                (draw.phase, draw.decided_at) = if is_last {
                    (Phase::Decided, Some(now))
                } else {
                    (Phase::Drawing, None)
                };
                locked.stored.sale.waiting += (places.len() - winners.len()) as u64;

                let mut rows = results.all(EntryRow::read)?;
                rows.sort_by_cached_key(|row| {
                    winners
                        .iter()
                        .position(|entry_no| *entry_no == row.entry_no)
                });
                let orders = rows
                    .iter()
                    .map(|row| new_orders::award(locked, row, EventType::DrawWon));
                let orders = orders.collect::<Result<Vec<_>>>()?;
                locked.write_all(new_orders::inserts(&orders));
                locked.add_places(&places);
                locked.save_entry_state();
                if is_last {
                    locked.announce_sale(EventType::DrawDecided);
                }
                Ok(Some(ranked + places.len() as u64).filter(|_| !is_last))
            },
        )
        .await
    }

    pub async fn proof(&self, sale_no: u32, query: &ProofQuery) -> Result<Proof> {
        let after = page::parse_cursor::<u64>(query.cursor.as_deref())?.unwrap_or(0);
        // The sale first: if it says that the draw is decided, every place is there to be read.
        let select = sales::select(&[sale_no], Locking::None).then(select_prizes(sale_no)).then(sql!(
            "SELECT e.entry_no, e.id, e.entry_lines, e.excluded, p.rank_no, COALESCE(p.won_draw, FALSE) \
               FROM entries e FORCE INDEX (PRIMARY) \
               LEFT JOIN places p FORCE INDEX (PRIMARY) ON p.sale_no = e.sale_no AND p.entry_no = e.entry_no \
              WHERE e.sale_no = {} AND e.entry_no > {} ORDER BY e.entry_no LIMIT {}",
            sale_no,
            after,
            query.limit.get() + 1
        ));
        let mut results = self.read(select).await?;
        let (
            StoredSale {
                sale, draw_secret, ..
            },
            _,
        ) = sales::take_one(&mut results)?;
        let (draw, secret) = sale
            .draw
            .zip(draw_secret)
            .ok_or_else(|| Problem::not_found("draw"))?;
        let signature = secret
            .signer()
            .sign_list(draw.list_hash.as_ref().ok_or_else(Problem::no_proof_yet)?);
        let prizes = results
            .first(|row| row.json())?
            .ok_or_else(|| Problem::not_found("sale"))?;
        let is_decided = draw.phase == Phase::Decided;
        let mut rows = results.all(|row| {
            let entry_no: u64 = row.get()?;
            let entry = ProofEntry {
                pseudonym: const_hex::encode(ranking::pseudonym(row.order_id()?)),
                lines: row.json()?,
                excluded: row.flag()?,
                rank: row.optional()?.filter(|_| is_decided),
                won: Some(row.flag()?).filter(|_| is_decided),
            };
            Ok((entry_no, entry))
        })?;
        let next_cursor = page::cut(&mut rows, query.limit, |(entry_no, _)| entry_no.to_string());
        let entries = rows.into_iter().map(|(_, entry)| entry).collect();
        Ok(Proof {
            prizes,
            draw,
            entry_count: sale.entries,
            signature,
            entries,
            next_cursor,
        })
    }
}
