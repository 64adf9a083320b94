//! This origin's copies of the queues of sales that have several items, or a waiting room.
//!
//! The ledger has no index by item, so a queue is read once, as far as it is asked about. After
//! that an entry can only leave it or join its end, and only those blocks are read again.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use doorbuster_shared::ids::Sku;
use doorbuster_shared::order::Line;
use doorbuster_shared::standing::shelf::Shelf;
use tokio::sync::Mutex;

use super::blocks::{self, BLOCK_RANKS, Block, Waiter, block_of};
use super::by_key::KeyedQueue;
use super::{gone_states, its_places, select_end};
use crate::clock;
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::ledger::rows::Row;
use crate::ledger::sql::sql;
use crate::model::{EntryRow, StoredSale};

const MAX_QUEUES: usize = 64;
const BLOCKS_IN_READ: usize = 8;
/// A restore could leave a sale's counts as they were, so they vouch for a survey only this long.
const COUNTS_HOLD: Duration = Duration::from_secs(2);

pub struct Queues {
    ledger: Arc<Ledger>,
    /// By the sale's `gate_id`, which no other sale has, even in a restored ledger.
    kept: parking_lot::Mutex<Shelf<u64, Arc<Mutex<Queue>>, MAX_QUEUES>>,
}

#[derive(Default)]
struct Queue {
    survey: Option<Survey>,
    /// Each is at least as new as the survey.
    blocks: BTreeMap<u64, Block>,
    /// A waiting room's, in place of those, with the sale's counts and the time before its read.
    by_key: Option<(KeyedQueue, (u64, u64), Instant)>,
}

/// Enough of a queue to tell which of its blocks have changed.
struct Survey {
    began_at: Instant,
    /// The sale's `entries` and `waiting`, from just before.
    counts: (u64, u64),
    /// The blocks of the queue's first and last entries.
    first: u64,
    last: u64,
    /// For each block, the sum of the ranks that have gone.
    gone: HashMap<u64, u64>,
}

/// What a read of a sale's queue needs to know of the sale.
struct Source {
    ledger: Arc<Ledger>,
    sale_no: u32,
    counts: (u64, u64),
    /// No entry can have a second line, so the index alone has every entry's item.
    has_single_lines: bool,
    positions: HashMap<Sku, u16>,
}

impl Queues {
    pub fn new(ledger: Arc<Ledger>) -> Self {
        Self {
            ledger,
            kept: parking_lot::Mutex::default(),
        }
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    fn queue_of(&self, stored: &StoredSale) -> Arc<Mutex<Queue>> {
        self.kept.lock().get(stored.gate_id, clock::now())
    }

    /// The places of these waiting entries, by their ranks.
    ///
    /// The first read of a long queue takes seconds, so it goes on if the caller stops waiting.
    pub(super) async fn places(
        &self,
        stored: &StoredSale,
        rows: &[&EntryRow],
    ) -> Result<HashMap<u64, u64>> {
        let asked_at = Instant::now();
        let source = Source::of(self.ledger.clone(), stored);
        let waiters = source.waiters_of(rows);
        let furthest = waiters.iter().map(|waiter| waiter.rank).max().unwrap_or(0);

        let mut queue = self.queue_of(stored).lock_owned().await;
        let work = tokio::spawn(async move {
            queue.catch_up(&source, asked_at, furthest).await?;
            Ok(blocks::places(&queue.blocks, &waiters))
        });
        work.await.map_err(|_| Error::ConnectionLost)?
    }

    /// The same for a waiting room.
    pub(super) async fn places_by_key(
        &self,
        stored: &StoredSale,
        rows: &[&EntryRow],
    ) -> Result<HashMap<u64, u64>> {
        let asked_at = Instant::now();
        let source = Source::of(self.ledger.clone(), stored);
        let queue = self.queue_of(stored);
        let kept = &mut queue.lock().await.by_key;
        let current = kept
            .take()
            .filter(|(_, counts, at)| source.is_shown_by(*counts, *at, asked_at));
        let (queue, ..) = kept.insert(match current {
            Some(current) => current,
            None => {
                let began_at = Instant::now();
                let all = source.waiters(0, block_of(u32::MAX.into()) + 1).await?;
                (KeyedQueue::new(all), source.counts, began_at)
            }
        });
        Ok(queue.places(source.waiters_of(rows)))
    }
}

impl Queue {
    /// Leaves it with every block up to that of `rank`, as the ledger had them at `asked_at` or
    /// later. If it fails, what has been read stays.
    async fn catch_up(&mut self, source: &Source, asked_at: Instant, rank: u64) -> Result<()> {
        let holds = |it: &Survey| source.is_shown_by(it.counts, it.began_at, asked_at);
        if !self.survey.as_ref().is_some_and(holds) {
            let new = source.survey().await?;
            let both = self.survey.as_ref().zip(new.as_ref());
            self.blocks
                .retain(|&block, _| both.is_some_and(|(old, new)| old.agrees_with(new, block)));
            self.survey = new;
        }
        let Some(survey) = &self.survey else {
            return Ok(());
        };

        let wanted = survey.first..=survey.last.min(block_of(rank));
        let lacking: Vec<u64> = wanted.filter(|it| !self.blocks.contains_key(it)).collect();
        let runs = lacking.chunk_by(|one, next| one + 1 == *next);
        for run in runs.flat_map(|run| run.chunks(BLOCKS_IN_READ)) {
            let waiters = source.waiters(run[0], run.len() as u64).await?;
            for &block in run {
                let start = waiters.partition_point(|it| block_of(it.rank) < block);
                let end = waiters.partition_point(|it| block_of(it.rank) <= block);
                self.blocks.insert(block, Block::new(&waiters[start..end]));
            }
        }
        Ok(())
    }
}

impl Survey {
    /// Whether the block is in the queue, and the same, in both. The last may always have grown.
    fn agrees_with(&self, newer: &Self, block: u64) -> bool {
        (newer.first..self.last.min(newer.last)).contains(&block)
            && self.gone.get(&block) == newer.gone.get(&block)
    }
}

impl Source {
    fn of(ledger: Arc<Ledger>, stored: &StoredSale) -> Self {
        let skus = stored.sale.items.iter().map(|item| item.sku.clone());
        Self {
            ledger,
            sale_no: stored.sale_no,
            counts: (stored.sale.entries, stored.sale.waiting),
            has_single_lines: stored.highest_limit == 1,
            positions: skus.zip(0..).collect(),
        }
    }

    /// Whether a read that began at that time, after those counts, shows the queue at `asked_at`.
    fn is_shown_by(&self, counts: (u64, u64), began_at: Instant, asked_at: Instant) -> bool {
        began_at >= asked_at || (counts == self.counts && began_at.elapsed() < COUNTS_HOLD)
    }

    fn waiters_of(&self, rows: &[&EntryRow]) -> Vec<Waiter> {
        let waiter = |row: &&EntryRow| Some(self.waiter(row.rank?, &row.lines));
        rows.iter().filter_map(waiter).collect()
    }

    fn waiter(&self, rank: u64, lines: &[Line]) -> Waiter {
        let items = lines.iter().filter_map(|it| self.positions.get(&it.sku));
        Waiter {
            rank,
            items: items.copied().collect(),
        }
    }

    /// `None` if nobody waits. It reads only those who have gone from behind the head, who are few.
    async fn survey(&self) -> Result<Option<Survey>> {
        let began_at = Instant::now();
        let ends = select_end(self.sale_no, "ASC").then(select_end(self.sale_no, "DESC"));
        let mut results = self.ledger.read(ends).await?;
        let first = results.first(|row| row.get("rank_no").map(block_of))?;
        let last = results.first(|row| row.get("rank_no").map(block_of))?;
        let Some((first, last)) = first.zip(last) else {
            return Ok(None);
        };

        let query = sql!(
            "SELECT rank_no DIV {size} AS block, SUM(rank_no) AS gone FROM {its_places} \
                AND state IN ({gone_states}) AND rank_no >= {from} GROUP BY block",
            size = BLOCK_RANKS,
            its_places = its_places(self.sale_no),
            gone_states = gone_states(),
            from = first * BLOCK_RANKS,
        );
        let mut results = self.ledger.read(query).await?;
        let gone = results.all(|row| Ok((row.get("block")?, row.get("gone")?)))?;
        Ok(Some(Survey {
            began_at,
            counts: self.counts,
            first,
            last,
            gone: gone.into_iter().collect(),
        }))
    }

    /// Those in `count` blocks from `first`, by rank.
    async fn waiters(&self, first: u64, count: u64) -> Result<Vec<Waiter>> {
        let wants = if self.has_single_lines {
            sql!("item")
        } else {
            sql!(
                "(SELECT entry_lines FROM entries e \
                   WHERE e.sale_no = places.sale_no AND e.entry_no = places.entry_no)"
            )
        };
        let query = sql!(
            "SELECT rank_no, {wants} AS wants FROM {its_places} AND state = 'waiting' \
                AND rank_no >= {from} AND rank_no < {to} ORDER BY rank_no",
            wants,
            its_places = its_places(self.sale_no),
            from = first * BLOCK_RANKS,
            to = (first + count) * BLOCK_RANKS,
        );
        self.ledger.read(query).await?.all(|row| self.read(row))
    }

    fn read(&self, row: Row<'_>) -> Result<Waiter> {
        let rank = row.get("rank_no")?;
        if self.has_single_lines {
            let items = vec![row.get("wants")?];
            return Ok(Waiter { rank, items });
        }
        Ok(self.waiter(rank, &row.json::<Vec<Line>>("wants")?))
    }
}
