//! Reading entries.

use std::collections::{BTreeSet, HashMap};

use doorbuster_shared::draw::Receipt;
use doorbuster_shared::entry::{Entry, EntryState};
use doorbuster_shared::ids::{BuyerId, OrderId, SaleId};
use doorbuster_shared::page::{self, EntryPage, PageQuery};
use doorbuster_shared::problem::{Code, Problem};
use doorbuster_shared::{jwt::Buyer, link::Link, order::Lines, ranking};
use doorbuster_shared::{timestamp::Timestamp, values::Metadata};

use super::queue::has_ended_waitlist;
use super::sales::{self, Locking};
use super::sql::{Columns, Sql, sql};
use super::{BuyerKey, Ledger, StoredSale};
use crate::draw::secret::Signer;
use crate::error::{Error, Result};
use crate::purchase::Purchase;

/// An entry as it is stored, with its place if it has one.
#[derive(Clone, Debug)]
pub(super) struct EntryRow {
    pub sale_no: u32,
    pub entry_no: u64,
    pub id: OrderId,
    pub buyer_key: Option<BuyerKey>,
    pub buyer: Option<BuyerId>,
    pub created_at: Timestamp,
    pub lines: Lines,
    pub metadata: Option<Metadata>,
    pub rank: Option<u64>,
    /// It stays `waiting` when the queue closes, since that would be a million updates.
    pub state: EntryState,
}

impl EntryRow {
    /// `rest` follows `WHERE`, and calls the table `e`. The index is named for the same reason as
    /// an order's.
    fn select(index: Sql, rest: Sql) -> Sql {
        sql!(
            "SELECT e.sale_no, e.entry_no, e.id, e.buyer_key, (SELECT id FROM buyers b WHERE b.buyer_key = e.buyer_key), \
                    e.created_at_ms, e.entry_lines, e.metadata, p.rank_no, \
                    COALESCE(p.state, IF(e.excluded, 'excluded', 'entered')) \
               FROM entries e FORCE INDEX ({}) \
               LEFT JOIN places p FORCE INDEX (PRIMARY) ON p.sale_no = e.sale_no AND p.entry_no = e.entry_no WHERE {}",
            index,
            rest
        )
    }

    pub fn select_numbered(sale_no: u32, entry_nos: impl IntoIterator<Item = u64>) -> Sql {
        Self::select(
            sql!("PRIMARY"),
            sql!(
                "e.sale_no = {} AND e.entry_no IN ({})",
                sale_no,
                Sql::list(entry_nos)
            ),
        )
    }

    /// `buyers` is a list of keys. Oldest first.
    pub fn select_of(sale_no: u32, buyers: &Sql) -> Sql {
        let rest = sql!(
            "e.buyer_key IN ({}) AND e.sale_no + 0 = {} ORDER BY e.entry_no",
            buyers,
            sale_no
        );
        Self::select(sql!("by_buyer"), rest)
    }

    pub fn read(row: &mut Columns<'_>) -> Result<Self> {
        Ok(Self {
            sale_no: row.get()?,
            entry_no: row.get()?,
            id: row.order_id()?,
            buyer_key: row.optional_bytes()?.map(BuyerKey),
            buyer: row.optional()?,
            created_at: row.time()?,
            lines: row.json()?,
            metadata: row.optional_json()?,
            rank: row.optional()?,
            state: row.get()?,
        })
    }

    /// What its order is made from.
    pub fn purchase(&self, sale: &SaleId) -> Result<Purchase> {
        // A buyer cannot be erased while their sale can still sell.
        let id = self
            .buyer
            .clone()
            .ok_or_else(|| Error::Corrupt(format!("entry {} has no buyer", self.id)))?;
        let lines = self.lines.clone();
        let metadata = self.metadata.clone();
        let link = Link {
            order_id: self.id,
            expires_at: self.created_at,
            sale: sale.clone(),
            lines,
            metadata,
        };
        Ok(Purchase::new(link, Buyer { id, name: None }))
    }
}

/// Shows one sale's entries to callers.
pub(super) struct Presenter<'a> {
    stored: &'a StoredSale,
    signer: Option<Signer>,
}

impl<'a> Presenter<'a> {
    pub fn new(stored: &'a StoredSale) -> Self {
        Self {
            stored,
            signer: stored.draw_secret.as_ref().map(|secret| secret.signer()),
        }
    }

    pub fn present(&self, row: EntryRow, place: Option<u64>) -> Entry {
        let sale = &self.stored.sale;
        let receipt = sale.draw.as_ref().map(|draw| Receipt {
            sale: sale.id.clone(),
            pseudonym: const_hex::encode(ranking::pseudonym(row.id)),
            lines: row.lines.clone(),
            entered_at: row.created_at,
            closes_at: sale.terms.ends_at,
            beacon: draw.beacon.clone(),
        });
        Entry {
            id: row.id,
            sale: sale.id.clone(),
            buyer: row.buyer,
            state: row.state,
            lines: row.lines,
            metadata: row.metadata,
            created_at: row.created_at,
            receipt: self
                .signer
                .as_ref()
                .zip(receipt.as_ref())
                .map(|(signer, receipt)| signer.receipt(receipt)),
            rank: row.rank.filter(|_| receipt.is_some()),
            pseudonym: receipt.map(|receipt| receipt.pseudonym),
            place,
            order_id: Some(row.id).filter(|_| row.state == EntryState::Won),
            test: sale.terms.test,
        }
    }
}

impl Ledger {
    /// The entries as they stand now, with their places in the queue.
    pub(super) async fn present_entries(
        &self,
        stored: &StoredSale,
        mut rows: Vec<EntryRow>,
    ) -> Result<Vec<Entry>> {
        let is_waiting = |row: &EntryRow| row.state == EntryState::Waiting;
        if stored.sale.is_queue_closed() {
            rows.iter_mut()
                .filter(|row| is_waiting(row))
                .for_each(|row| row.state = EntryState::Lost);
        }
        let ranks = rows
            .iter()
            .filter(|row| is_waiting(row))
            .filter_map(|row| row.rank)
            .collect();
        let places = self.places(stored.sale_no, ranks).await?;
        let presenter = Presenter::new(stored);
        let present = |row: EntryRow| {
            let place = row.rank.and_then(|rank| places.get(&rank).copied());
            presenter.present(row, place)
        };
        Ok(rows.into_iter().map(present).collect())
    }

    /// The place of each of these ranks. To count those ahead could take a million rows. So this
    /// counts those who have gone from between the head of the queue and the rank, who are few.
    async fn places(&self, sale_no: u32, ranks: BTreeSet<u64>) -> Result<HashMap<u64, u64>> {
        let Some(&first) = ranks.first() else {
            return Ok(HashMap::new());
        };
        let places = sql!(
            "FROM places FORCE INDEX (by_rank) WHERE sale_no = {}",
            sale_no
        );
        let head = sql!(
            "SELECT rank_no {} AND state = 'waiting' ORDER BY rank_no LIMIT 1",
            places
        );
        let head = self
            .read(head)
            .await?
            .first(|row| row.get::<u64>())?
            .unwrap_or(first)
            .min(first);
        let gone = EntryState::ALL
            .iter()
            .filter(|state| **state != EntryState::Waiting);
        let count = sql!(
            "SELECT COUNT(*) {} AND state IN ({})",
            places,
            Sql::list(gone)
        );
        let spans = std::iter::once(&head).chain(&ranks).zip(&ranks);
        let counts =
            spans.map(|(from, to)| sql!("{} AND rank_no >= {} AND rank_no < {}", count, from, to));
        let mut results = self.read(Sql::joined(";", counts)).await?;
        let mut gone = 0;
        let place = |rank: u64| {
            gone += results.value::<u64>()?;
            Ok((rank, (rank - head).saturating_sub(gone) + 1))
        };
        ranks.into_iter().map(place).collect()
    }

    /// The sale is read first, so an entry that wins meanwhile is not taken for one that the queue
    /// closed on.
    ///
    /// `lost` is final, so it is told only once it is written. Until then, an offer or an extension
    /// that took the lock just before the end could still commit.
    async fn sale_with_entries(
        &self,
        sale_no: u32,
        entries: Sql,
    ) -> Result<(StoredSale, Vec<EntryRow>)> {
        let select = sales::select(&[sale_no], Locking::None).then(entries);
        loop {
            let mut results = self.read(select.clone()).await?;
            let (stored, _) = sales::take_one(&mut results)?;
            if !has_ended_waitlist(&stored.sale) {
                return Ok((stored, results.all(EntryRow::read)?));
            }
            self.close_ended_waitlist(sale_no).await?;
        }
    }

    /// The buyer's latest.
    pub async fn entry_of(&self, sale_no: u32, buyer: &BuyerId) -> Result<Entry> {
        let select = EntryRow::select_of(sale_no, &sql!("{}", BuyerKey::of(buyer)));
        let (stored, mut rows) = self.sale_with_entries(sale_no, select).await?;
        let entry = self
            .present_entries(&stored, Vec::from_iter(rows.pop()))
            .await?
            .pop();
        Ok(entry.ok_or_else(|| Problem::not_found("entry"))?)
    }

    /// Of all sales, newest first.
    pub async fn entries_of(&self, buyer: &BuyerId, query: &PageQuery) -> Result<EntryPage> {
        let before = page::parse_cursor::<OrderId>(query.cursor.as_deref())?;
        let before = before
            .map(|id| sql!("AND e.id < {}", id))
            .unwrap_or_default();
        let rest = sql!(
            "e.buyer_key = {} {} ORDER BY e.id DESC LIMIT {}",
            BuyerKey::of(buyer),
            before,
            query.limit.get() + 1
        );
        let mut rows = self
            .read(EntryRow::select(sql!("by_buyer"), rest))
            .await?
            .all(EntryRow::read)?;
        let next_cursor = page::cut(&mut rows, query.limit, |row| row.id.to_string());
        let mut entries = Vec::new();
        for sale_no in rows.iter().map(|row| row.sale_no).collect::<BTreeSet<_>>() {
            let entry_nos = rows
                .iter()
                .filter(|row| row.sale_no == sale_no)
                .map(|row| row.entry_no);
            match self
                .sale_with_entries(sale_no, EntryRow::select_numbered(sale_no, entry_nos))
                .await
            {
                Ok((stored, own)) => entries.extend(self.present_entries(&stored, own).await?),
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

    /// In the order that they were made.
    pub async fn entries(
        &self,
        id: &SaleId,
        buyer: Option<&BuyerId>,
        query: &PageQuery,
    ) -> Result<EntryPage> {
        let after = page::parse_cursor::<u64>(query.cursor.as_deref())?.unwrap_or(0);
        let sale_no = self.sale_no(id).await?;
        let rest = sql!(
            "e.sale_no = {} AND e.entry_no > {} ORDER BY e.entry_no LIMIT {}",
            sale_no,
            after,
            query.limit.get() + 1
        );
        let select = match buyer {
            Some(buyer) => EntryRow::select(
                sql!("by_buyer"),
                sql!("e.buyer_key = {} AND {}", BuyerKey::of(buyer), rest),
            ),
            None => EntryRow::select(sql!("PRIMARY"), rest),
        };
        let (stored, mut rows) = self.sale_with_entries(sale_no, select).await?;
        let next_cursor = page::cut(&mut rows, query.limit, |row| row.entry_no.to_string());
        Ok(EntryPage {
            entries: self.present_entries(&stored, rows).await?,
            next_cursor,
        })
    }

    /// Those who are waiting, the next in line first.
    pub async fn waitlist(&self, id: &SaleId, query: &PageQuery) -> Result<EntryPage> {
        let after = page::parse_cursor::<u64>(query.cursor.as_deref())?.unwrap_or(0);
        let sale_no = self.sale_no(id).await?;
        let mut queue = self
            .waiting(
                sale_no,
                after,
                &sql!("TRUE"),
                query.limit.get() as usize + 1,
            )
            .await?;
        let next_cursor = page::cut(&mut queue, query.limit, |waiting| waiting.rank.to_string());
        let select =
            EntryRow::select_numbered(sale_no, queue.iter().map(|waiting| waiting.entry_no));
        let (stored, mut rows) = self.sale_with_entries(sale_no, select).await?;
        if stored.sale.is_queue_closed() {
            return Ok(EntryPage {
                entries: Vec::new(),
                next_cursor: None,
            });
        }
        rows.retain(|row| row.state == EntryState::Waiting);
        rows.sort_unstable_by_key(|row| row.rank);
        Ok(EntryPage {
            entries: self.present_entries(&stored, rows).await?,
            next_cursor,
        })
    }
}
