//! Who waits for what, in memory: four bytes for each line of a waiting entry.

use std::collections::{BTreeMap, HashMap};

/// The ranks in a block, which is what is read again when one of them leaves the queue.
pub const BLOCK_RANKS: u64 = 1_024;

/// An entry in the queue.
pub struct Waiter {
    pub rank: u64,
    /// The positions of its items in the sale.
    pub items: Vec<u16>,
}

/// The waiters among [`BLOCK_RANKS`] ranks, as sorted pairs of an item and a rank within the block.
#[derive(Default)]
pub struct Block(Vec<(u16, u16)>);

pub const fn block_of(rank: u64) -> u64 {
    rank / BLOCK_RANKS
}

impl Block {
    pub fn new(waiters: &[Waiter]) -> Self {
        let mut lines = Vec::new();
        for waiter in waiters {
            let offset = (waiter.rank % BLOCK_RANKS) as u16;
            lines.extend(waiter.items.iter().map(|&item| (item, offset)));
        }
        lines.sort_unstable();
        lines.shrink_to_fit();
        Self(lines)
    }

    /// How many of the block's first `ranks` wait for any of the items.
    fn count(&self, items: &[u16], ranks: u64) -> u64 {
        let lines_of = |item: u16| {
            let start = self.0.partition_point(|&line| line < (item, 0));
            let end = self.0.partition_point(|&line| line < (item, ranks as u16));
            &self.0[start..end]
        };
        if let [only] = items {
            return lines_of(*only).len() as u64;
        }
        // One who waits for two of the items counts once.
        let mut seen = [0_u64; BLOCK_RANKS as usize / 64];
        for &(_, offset) in items.iter().flat_map(|&item| lines_of(item)) {
            seen[usize::from(offset / 64)] |= 1 << (offset % 64);
        }
        seen.iter().map(|bits| u64::from(bits.count_ones())).sum()
    }
}

/// Each waiter's place, by their rank. `blocks` has every block with a waiter up to theirs.
pub fn places(blocks: &BTreeMap<u64, Block>, waiters: &[Waiter]) -> HashMap<u64, u64> {
    // The entries on a page of the queue mostly share what is in the blocks before their own.
    let mut in_earlier_blocks = HashMap::new();
    let mut places = HashMap::new();
    for Waiter { rank, items } in waiters {
        let own = block_of(*rank);
        let earlier: u64 = *in_earlier_blocks.entry((own, items)).or_insert_with(|| {
            let blocks = blocks.range(..own).map(|(_, block)| block);
            blocks.map(|block| block.count(items, BLOCK_RANKS)).sum()
        });
        let own = blocks.get(&own);
        let nearer = own.map_or(0, |block| block.count(items, rank % BLOCK_RANKS));
        places.insert(*rank, earlier + nearer + 1);
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_counts_each_one_ahead_who_shares_an_item_once() {
        let baskets: [&[u16]; 7] = [&[0], &[1], &[0, 1], &[2], &[1, 2], &[0], &[1_999]];
        let waiter = |rank: u64| Waiter {
            rank,
            items: baskets[(rank * rank / 3 % 7) as usize].to_vec(),
        };
        let has_gone = |rank: &u64| rank % 5 == 1 || block_of(*rank) == 1;
        let ranks = (1..3 * BLOCK_RANKS + 9).filter(|rank| !has_gone(rank));
        let queue: Vec<Waiter> = ranks.map(waiter).collect();
        let blocks = queue
            .chunk_by(|one, next| block_of(one.rank) == block_of(next.rank))
            .map(|waiters| (block_of(waiters[0].rank), Block::new(waiters)));

        let places = places(&blocks.collect(), &queue);
        for (index, own) in queue.iter().enumerate() {
            let is_rival = |other: &&Waiter| other.items.iter().any(|it| own.items.contains(it));
            let ahead = queue[..index].iter().filter(is_rival).count() as u64;
            assert_eq!(places[&own.rank], ahead + 1, "rank {}", own.rank);
        }
    }
}
