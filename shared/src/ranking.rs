//! The draw itself: from a list of entries and 32 random bytes to a ranking and its winners.
//! The origin decides with this, and `doorbuster verify` checks with it. `docs/draws.md` is its
//! specification.

use std::collections::HashMap;
use std::fmt::Write;

use sha2::{Digest, Sha256};

use crate::draw::{Beacon, Prizes};
use crate::ids::{OrderId, Sku};
use crate::order::Line;
use crate::{input::Invalid, limits, values::Limit};

pub type Pseudonym = [u8; 16];

const _: () = assert!(limits::ITEMS <= u16::MAX as usize && limits::QUANTITY <= u16::MAX as u32);

/// An entry's id is random, and known only to its buyer and the shop. So this says nothing of who
/// they are.
pub fn pseudonym(id: OrderId) -> Pseudonym {
    let digest = Sha256::new()
        .chain_update("doorbuster pseudonym\0")
        .chain_update(id.as_bytes())
        .finalize();
    std::array::from_fn(|index| digest[index])
}

/// A frozen list, in about 30 bytes for an entry of one line.
pub struct EntryList {
    prizes: Prizes,
    positions: HashMap<Sku, u16>,
    /// For each item, where its product stands among the prizes' `products`.
    product_of: Vec<Option<usize>>,
    hasher: Sha256,
    entries: Vec<Listed>,
    /// Every entry's lines, one after the other.
    wants: Vec<Want>,
}

struct Listed {
    pseudonym: Pseudonym,
    first_want: u32,
    lines: u8,
    is_excluded: bool,
}

/// A line, with its item named by its position in the sale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Want {
    pub item: u16,
    pub quantity: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ranked {
    /// Where the entry stands in the list, from 0.
    pub index: u32,
    pub has_won: bool,
}

impl EntryList {
    pub fn new(prizes: Prizes, public_key: &str, beacon: &Beacon) -> Self {
        let beacon = match beacon {
            Beacon::Drand { chain, round } => format!("drand\t{chain}\t{round}"),
            Beacon::Seed { commitment } => format!("seed\t{commitment}"),
        };
        let mut hasher = Sha256::new().chain_update(format!(
            "doorbuster-draw-1\nsale\t{}\nkey\t{public_key}\ncloses\t{}\n\
             beacon\t{beacon}\nlimit\t{}\n",
            prizes.sale,
            prizes.closes_at.ms(),
            prizes.limit_per_buyer
        ));
        let or_dash =
            |number: Option<u64>| number.map_or_else(|| "-".into(), |number| number.to_string());
        for prize in &prizes.items {
            let limit = prize.limit_per_buyer.map(|limit| limit.get().into());
            hasher.update(format!(
                "item\t{}\t{}\t{}\n",
                prize.sku,
                or_dash(prize.stock),
                or_dash(limit)
            ));
        }
        let positions: HashMap<Sku, u16> = prizes
            .items
            .iter()
            .map(|prize| prize.sku.clone())
            .zip(0..=u16::MAX)
            .collect();

        let mut product_of = vec![None; prizes.items.len()];
        for (index, product) in prizes.products.iter().enumerate() {
            hasher.update(format!(
                "product\t{}\t{}",
                product.id, product.limit_per_buyer
            ));
            for sku in &product.skus {
                hasher.update(format!("\t{sku}"));
                if let Some(&item) = positions.get(sku) {
                    product_of[usize::from(item)] = Some(index);
                }
            }
            hasher.update("\n");
        }
        Self {
            prizes,
            positions,
            product_of,
            hasher,
            entries: Vec::new(),
            wants: Vec::new(),
        }
    }

    /// Adds the next entry. It fails if the list is full or a line names no item of the draw, and
    /// then the entries and their hash are as they were.
    pub fn push(
        &mut self,
        pseudonym: Pseudonym,
        lines: &[Line],
        is_excluded: bool,
    ) -> Result<(), Invalid> {
        if self.entries.len() as u64 >= limits::ENTRIES {
            return Err(Invalid(format!(
                "a draw has at most {} entries",
                limits::ENTRIES
            )));
        }
        let first_want = self.wants.len() as u32;
        let mut text = format!(
            "entry\t{}\t{}",
            const_hex::encode(pseudonym),
            u8::from(is_excluded)
        );
        for Line { sku, quantity } in lines {
            let item = self
                .positions
                .get(sku)
                .ok_or_else(|| Invalid(format!("the draw has no item {sku}")))?;
            self.wants.push(Want {
                item: *item,
                quantity: quantity.get() as u16,
            });
            write!(text, "\t{sku}\t{quantity}").expect("a String takes any text");
        }
        text.push('\n');
        self.hasher.update(text);
        self.entries.push(Listed {
            pseudonym,
            first_want,
            lines: lines.len() as u8,
            is_excluded,
        });
        Ok(())
    }

    /// In hex.
    pub fn hash(&self) -> String {
        const_hex::encode(self.hasher.clone().finalize())
    }

    pub fn wants(&self, index: u32) -> &[Want] {
        let entry = &self.entries[index as usize];
        &self.wants[entry.first_want as usize..][..entry.lines.into()]
    }

    /// The entries that are not excluded, best first.
    pub fn rank(&self, randomness: &[u8; 32]) -> Vec<Ranked> {
        let score = |entry: &Listed| -> [u8; 32] {
            Sha256::new()
                .chain_update(randomness)
                .chain_update(entry.pseudonym)
                .finalize()
                .into()
        };
        let eligible = self
            .entries
            .iter()
            .zip(0_u32..)
            .filter(|(entry, _)| !entry.is_excluded);
        let mut scored: Vec<_> = eligible
            .map(|(entry, index)| (score(entry), index))
            .collect();
        scored.sort_unstable();
        let mut stock: Vec<_> = self.prizes.items.iter().map(|prize| prize.stock).collect();
        let mut ranking = Vec::with_capacity(scored.len());
        for (_, index) in scored {
            let has_won = self.take(index, &mut stock);
            ranking.push(Ranked { index, has_won });
        }
        ranking
    }

    /// Takes all of an entry's units from `stock`, or none. True if it took them.
    fn take(&self, index: u32, stock: &mut [Option<u64>]) -> bool {
        let wants = self.wants(index);
        let is_within = |units: u32, limit: Limit| units <= limit.get();
        let fits = |&Want { item, quantity }: &Want| {
            let limit = self.prizes.items[usize::from(item)].limit_per_buyer;
            stock[usize::from(item)].is_none_or(|left| left >= quantity.into())
                && limit.is_none_or(|limit| is_within(quantity.into(), limit))
        };
        let units = wants.iter().map(|want| u32::from(want.quantity)).sum();
        let has_won = wants.iter().all(fits)
            && is_within(units, self.prizes.limit_per_buyer)
            && self.keeps_product_limits(wants);
        if !has_won {
            return false;
        }
        for want in wants {
            if let Some(left) = &mut stock[usize::from(want.item)] {
                *left -= u64::from(want.quantity);
            }
        }
        true
    }

    fn keeps_product_limits(&self, wants: &[Want]) -> bool {
        let product_of = |want: &Want| self.product_of[usize::from(want.item)];
        wants.iter().filter_map(product_of).all(|product| {
            let its_own = wants
                .iter()
                .filter(|want| product_of(want) == Some(product));
            let units: u32 = its_own.map(|want| u32::from(want.quantity)).sum();
            units <= self.prizes.products[product].limit_per_buyer.get()
        })
    }
}
