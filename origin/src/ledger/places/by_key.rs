//! Places on a waiting room's waitlist, whose ranks are its tickets' keys.
//!
//! Those ranks have gaps, and a newcomer can stand anywhere. But such a queue is short, so it is
//! read whole whenever it has changed, and numbered afresh.

use std::collections::{BTreeMap, HashMap};

use super::blocks::{self, Block, Waiter, block_of};

#[derive(Default)]
pub struct KeyedQueue {
    /// Sorted. A waiter's index here is their rank in `blocks`.
    ranks: Vec<u64>,
    blocks: BTreeMap<u64, Block>,
}

impl KeyedQueue {
    /// `waiters` is sorted by rank.
    pub fn new(mut waiters: Vec<Waiter>) -> Self {
        let ranks = waiters.iter().map(|waiter| waiter.rank).collect();
        for (index, waiter) in waiters.iter_mut().enumerate() {
            waiter.rank = index as u64;
        }
        let runs = waiters.chunk_by(|one, next| block_of(one.rank) == block_of(next.rank));
        let blocks = runs.map(|run| (block_of(run[0].rank), Block::new(run)));
        Self {
            ranks,
            blocks: blocks.collect(),
        }
    }

    /// Each waiter's place, by their rank.
    pub fn places(&self, waiters: Vec<Waiter>) -> HashMap<u64, u64> {
        let place = |Waiter { rank, items }| {
            let index = self.ranks.partition_point(|&other| other < rank) as u64;
            let places = blocks::places(&self.blocks, &[Waiter { rank: index, items }]);
            (rank, places[&index])
        };
        waiters.into_iter().map(place).collect()
    }
}
