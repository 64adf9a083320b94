//! An entry, in a draw or on a waitlist, as the ledger keeps it and as callers see it.

use doorbuster_shared::draw::Receipt;
use doorbuster_shared::entry::{Entry, EntryState};
use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::order::Lines;
use doorbuster_shared::ranking::{self, Want};
use doorbuster_shared::timestamp::Timestamp;
use doorbuster_shared::values::Metadata;

use super::buyer::BuyerKey;
use super::draw_secret::{DrawSecret, Signer};
use super::sale::StoredSale;

#[derive(Clone, Debug)]
pub struct EntryRow {
    pub sale_no: u32,
    /// Counts from 1 in each sale, in the order of the commits.
    pub entry_no: u64,
    /// The link's order id, which the entry's order has too if it wins.
    pub id: OrderId,
    /// `None`, like `buyer`, once the buyer has been erased.
    pub buyer_key: Option<BuyerKey>,
    pub buyer: Option<BuyerId>,
    pub created_at: Timestamp,
    pub lines: Lines,
    pub metadata: Option<Metadata>,
    /// What the queue is ordered by. A draw's entry has none until it is ranked.
    pub rank: Option<u64>,
    /// It stays `waiting` when a draw's queue closes, since that would be a million updates.
    pub state: EntryState,
}

/// Puts an entry in its sale's queue, or among a draw's winners.
#[derive(Clone, Copy)]
pub struct NewPlace {
    pub entry_no: u64,
    pub rank: u64,
    pub has_won: bool,
    pub first_line: Want,
}

/// Shows one sale's entries to callers.
pub struct Presenter<'a> {
    stored: &'a StoredSale,
    /// Making one costs as much as a signature does, so all the entries share it.
    signer: Option<Signer>,
}

impl<'a> Presenter<'a> {
    pub fn new(stored: &'a StoredSale) -> Self {
        let signer = stored.draw_secret.as_ref().map(DrawSecret::signer);
        Self { stored, signer }
    }

    /// `place` is 1 for the entry that is next in the queue.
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
        let signed = match (&self.signer, &receipt) {
            (Some(signer), Some(receipt)) => Some(signer.receipt(receipt)),
            _ => None,
        };
        Entry {
            id: row.id,
            sale: sale.id.clone(),
            buyer: row.buyer,
            state: row.state,
            lines: row.lines,
            metadata: row.metadata,
            created_at: row.created_at,
            receipt: signed,
            rank: row.rank.filter(|_| sale.draw.is_some()),
            pseudonym: receipt.map(|receipt| receipt.pseudonym),
            place,
            order_id: (row.state == EntryState::Won).then_some(row.id),
            test: sale.terms.test,
        }
    }
}
