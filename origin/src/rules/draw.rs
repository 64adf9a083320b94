//! A draw, from its plan to its result.
//!
//! Each step does nothing unless the draw stands exactly where the step begins. So any number of
//! origins can take the steps at once, and one that starts after a crash goes on to the same
//! result.

use doorbuster_shared::draw::{Beacon, Draw, Phase, Prize, Prizes, ProductLimit};
use doorbuster_shared::event::EventType;
use doorbuster_shared::product::Product;
use doorbuster_shared::ranking::{EntryList, Ranked};
use doorbuster_shared::sale::{Item, Sale};
use doorbuster_shared::timestamp::Timestamp;
use sha2::{Digest, Sha256};

use super::{hold, waitlist};
use crate::model::{
    Change, DrawSecret, Edit, EntryRow, NewPlace, Ruling, Stop, StoredSale, beacon,
};

/// One transaction writes at most this many ranks, and stops at this many winners.
const RANKS_IN_STEP: usize = 5_000;
const WINNERS_IN_STEP: usize = 1_000;

/// A new draw: by the drand round that lies so many seconds after the close, or else by a seed.
pub fn plan(closes_at: Timestamp, secret: &DrawSecret, drand_delay_seconds: Option<u32>) -> Draw {
    let (beacon, draws_at) = match drand_delay_seconds {
        Some(seconds) => beacon::first_round_from(closes_at.plus_seconds(seconds)),
        None => {
            let commitment = const_hex::encode(Sha256::digest(secret.seed()));
            (Beacon::Seed { commitment }, closes_at)
        }
    };
    Draw {
        phase: Phase::Open,
        beacon,
        draws_at,
        public_key: secret.signer().public_key(),
        list_hash: None,
        frozen_at: None,
        frozen_late: false,
        reveal: None,
        ranked: 0,
        winners: 0,
        decided_at: None,
        waitlist_closed: false,
    }
}

/// Follows a change of the close, which is allowed only before the draw opens.
pub(super) fn postpone(draw: &mut Draw, by_ms: i64) {
    draw.draws_at = draw.draws_at.plus_ms(by_ms);
    if let Beacon::Drand { .. } = draw.beacon {
        (draw.beacon, draw.draws_at) = beacon::first_round_from(draw.draws_at);
    }
}

/// The first step, once the window has ended: fixes the stock and the exclusions. No entry commits
/// after this, since entries take the same lock.
pub fn close(stored: StoredSale, now: Timestamp) -> Ruling<()> {
    let mut change = waitlist::begin(stored, now);
    let terms = &change.sale().terms;
    let has_ended = now >= terms.ends_at && !terms.draft;
    if let Some(draw) = draw_if(&mut change, |draw| draw.phase == Phase::Open && has_ended) {
        draw.phase = Phase::Closed;
        let prizes = prizes(change.sale());
        change.edits.push(Edit::DrawClosed(prizes));
        change.edits.push(Edit::EntryState);
    }
    change.finish(())
}

fn prizes(sale: &Sale) -> Prizes {
    let prize = |item: &Item| Prize {
        sku: item.sku.clone(),
        stock: item.total,
        limit_per_buyer: item.limit_per_buyer,
    };
    Prizes {
        sale: sale.id.clone(),
        closes_at: sale.terms.ends_at,
        limit_per_buyer: sale.terms.limit_per_buyer,
        items: sale.items.iter().map(prize).collect(),
        products: Vec::new(),
    }
}

/// By id. They cannot change from the close on, but join the prizes only at the freeze, together
/// with the hash that covers them. So if a released origin freezes the list, and hashes no product,
/// the proof has none either.
pub fn product_limits(sale: &Sale) -> Vec<ProductLimit> {
    let limit_of = |product: &Product| {
        let limit_per_buyer = product.limit_per_buyer?;
        let is_its_own = |item: &&Item| item.product.as_ref() == Some(&product.id);
        let items = sale.items.iter().filter(is_its_own);
        let skus: Vec<_> = items.map(|item| item.sku.clone()).collect();
        (!skus.is_empty()).then(|| ProductLimit {
            id: product.id.clone(),
            limit_per_buyer,
            skus,
        })
    };
    let mut limits: Vec<_> = sale.terms.products.iter().filter_map(limit_of).collect();
    limits.sort_unstable_by(|one, other| one.id.cmp(&other.id));
    limits
}

/// The second step: publishes the hash of the list of entries, and whether that came too late to
/// prove that the list was fixed before the beacon's round.
pub fn freeze(stored: StoredSale, list_hash: &str, now: Timestamp) -> Ruling<()> {
    let mut change = waitlist::begin(stored, now);
    if let Some(draw) = draw_if(&mut change, |draw| draw.phase == Phase::Closed) {
        draw.phase = Phase::Frozen;
        draw.list_hash = Some(list_hash.into());
        draw.frozen_at = Some(now);
        draw.frozen_late = matches!(draw.beacon, Beacon::Drand { .. }) && now >= draw.draws_at;
        change.edits.push(Edit::EntryState);
        let limits = product_limits(change.sale());
        if !limits.is_empty() {
            change.edits.push(Edit::DrawLimited(limits));
        }
        change.announce_sale(EventType::DrawFrozen);
    }
    change.finish(())
}

/// The 32 bytes that the ranking follows from. It fails unless `reveal` is really the beacon's.
pub fn randomness(beacon: &Beacon, reveal: &str) -> Result<[u8; 32], String> {
    let bytes = const_hex::decode(reveal).map_err(|_| "the reveal is not hex")?;
    match beacon {
        Beacon::Drand { chain, round } => {
            beacon::verify(chain, *round, &bytes)?;
            Ok(Sha256::digest(bytes).into())
        }
        Beacon::Seed { commitment } => <[u8; 32]>::try_from(bytes)
            .ok()
            .filter(|seed| const_hex::encode(Sha256::digest(seed)) == *commitment)
            .ok_or_else(|| "the seed is not the one that was committed to".into()),
    }
}

/// A draw's whole result, before it is written.
pub struct Ranking {
    reveal: String,
    list: EntryList,
    order: Vec<Ranked>,
}

/// As much of a [`Ranking`] as one transaction writes.
pub struct Ranks {
    reveal: String,
    list_hash: String,
    /// How many ranks come before these.
    after: u64,
    is_last: bool,
    places: Vec<NewPlace>,
    /// The numbers of the entries that have won, by rank.
    pub winners: Vec<u64>,
}

impl Ranking {
    /// Takes seconds for a million entries. It fails unless the list is the one that was frozen,
    /// and the reveal is the beacon's.
    pub fn new(draw: &Draw, reveal: String, list: EntryList) -> Result<Self, String> {
        if draw.list_hash != Some(list.hash()) {
            return Err("the entries in the ledger are not those that were frozen".into());
        }
        let order = list.rank(&randomness(&draw.beacon, &reveal)?);
        Ok(Self {
            reveal,
            list,
            order,
        })
    }

    /// The ranks that follow the first `after`.
    pub fn ranks_after(&self, after: u64) -> Ranks {
        let mut places = Vec::new();
        let mut winners = Vec::new();
        let rest = self.order.iter().skip(after as usize).zip(after + 1..);
        for (&Ranked { index, has_won }, rank) in rest.take(RANKS_IN_STEP) {
            let entry_no = u64::from(index) + 1;
            places.push(NewPlace {
                entry_no,
                rank,
                has_won,
                first_line: self.list.wants(index)[0],
            });
            if has_won {
                winners.push(entry_no);
            }
            if winners.len() == WINNERS_IN_STEP {
                break;
            }
        }
        // The ledger inserts rows fastest in the order of their key.
        places.sort_unstable_by_key(|place| place.entry_no);
        Ranks {
            reveal: self.reveal.clone(),
            list_hash: self.list.hash(),
            after,
            is_last: after as usize + places.len() == self.order.len(),
            places,
            winners,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Progress {
    /// Go on after this many ranks. That is more than were asked for if another origin was quicker.
    Ranked(u64),
    /// Nothing of this ranking is left to write.
    Done,
}

/// The last step, taken as often as it needs to be: gives entries their ranks, and winners their
/// orders. `winners` has the rows of `ranks.winners`, in any order.
pub fn rank(
    stored: StoredSale,
    ranks: &Ranks,
    mut winners: Vec<EntryRow>,
    now: Timestamp,
) -> Result<Ruling<Progress>, Stop> {
    let mut change = waitlist::begin(stored, now);
    let is_this_draw =
        |draw: &Draw| draw.is_under_way() && draw.list_hash.as_ref() == Some(&ranks.list_hash);
    let Some(draw) = draw_if(&mut change, is_this_draw) else {
        return Ok(change.finish(Progress::Done));
    };
    if draw.ranked != ranks.after {
        let progress = Progress::Ranked(draw.ranked);
        return Ok(change.finish(progress));
    }
    if winners.len() != ranks.winners.len() {
        return Err(Stop::Broken("an entry that has won is not stored".into()));
    }

    draw.reveal = Some(ranks.reveal.clone());
    draw.ranked += ranks.places.len() as u64;
    draw.winners += winners.len() as u64;
    let progress = if ranks.is_last {
        draw.phase = Phase::Decided;
        draw.decided_at = Some(now);
        Progress::Done
    } else {
        draw.phase = Phase::Drawing;
        Progress::Ranked(draw.ranked)
    };
    change.stored.sale.waiting += (ranks.places.len() - winners.len()) as u64;
    change.new_places.clone_from(&ranks.places);
    change.edits.push(Edit::EntryState);

    winners.sort_by_cached_key(|row| ranks.winners.iter().position(|no| *no == row.entry_no));
    for row in &winners {
        hold::award(&mut change, row, EventType::DrawWon)?;
    }
    if ranks.is_last {
        change.announce_sale(EventType::DrawDecided);
    }
    Ok(change.finish(progress))
}

fn draw_if(change: &mut Change, is_at_step: impl FnOnce(&Draw) -> bool) -> Option<&mut Draw> {
    let draw = change.stored.sale.draw.as_mut()?;
    is_at_step(draw).then_some(draw)
}

#[cfg(test)]
mod tests;
