//! One part of a sale's gate: its Redis keys, and the copy of the sale that it is given.

use std::collections::BTreeMap;

use doorbuster_shared::ids::{ProductId, Sku};
use doorbuster_shared::{limits, sale::Item, sale::Sale};
use serde::{Deserialize, Serialize};

use crate::model::{BuyerKey, StoredSale};

#[derive(Clone, Copy)]
pub struct Shard<'a> {
    pub stored: &'a StoredSale,
    pub index: u32,
}

/// What the scripts know as `sale`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct GateSale {
    pub version: u64,
    starts: i64,
    ends: i64,
    paused: bool,
    limit: u32,
    cooldown_ms: u32,
    pub items: BTreeMap<Sku, GateItem>,
    /// For each item whose product has a limit. It is apart from `items`, which the audit of every
    /// release compares.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    product_of: BTreeMap<Sku, GateProduct>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct GateProduct {
    id: ProductId,
    limit: u32,
}

/// Lua takes a JSON null for true, so what is unset is left out.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct GateItem {
    #[serde(skip_serializing_if = "Option::is_none")]
    free: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<u32>,
}

impl<'a> Shard<'a> {
    pub fn all(stored: &'a StoredSale) -> impl Iterator<Item = Self> {
        (0..stored.sale.terms.shards.get()).map(move |index| Self { stored, index })
    }

    /// A buyer always meets the same shard, which therefore knows all that they have bought.
    pub fn index_of(stored: &StoredSale, BuyerKey([a, b, c, d, ..]): BuyerKey) -> u32 {
        u32::from_be_bytes([a, b, c, d]) % stored.sale.terms.shards.get()
    }

    pub fn id(self) -> (u64, u32) {
        (self.stored.gate_id, self.index)
    }

    /// The braces are a hash tag: they keep a shard's keys on one node of a Cluster.
    pub fn key(self, name: &str) -> String {
        format!(
            "doorbuster:{{{}:{:x}:{}}}:{name}",
            self.stored.sale.id, self.stored.gate_id, self.index
        )
    }

    /// Origins of every release must agree on this key, so it keeps its first name.
    pub fn stream_key(self) -> String {
        self.key("queue")
    }

    /// In the order that the scripts take them.
    pub fn script_keys(self) -> [String; 4] {
        [
            self.key("state"),
            self.key("buyers"),
            self.key("seen"),
            self.stream_key(),
        ]
    }

    pub fn sale(self) -> GateSale {
        let sale = &self.stored.sale;
        let limit = sale.terms.limit_per_buyer.get();
        let item = |item: &Item| {
            let item_limit = item.limit_per_buyer.map(|limit| limit.get());
            let largest = item_limit.unwrap_or(limit).min(limit).min(limits::QUANTITY);
            let free = item
                .offer()
                .available
                .map(|free| share(free, largest, sale.terms.shards.get(), self.index));
            (
                item.sku.clone(),
                GateItem {
                    free,
                    limit: item_limit,
                },
            )
        };
        GateSale {
            version: sale.version,
            starts: sale.terms.starts_at.ms(),
            ends: sale.terms.ends_at.ms(),
            paused: sale.paused,
            limit,
            cooldown_ms: sale
                .terms
                .cooldown_seconds
                .map_or(0, |seconds| seconds.get() * 1_000),
            items: sale.items.iter().map(item).collect(),
            product_of: limited_products(sale),
        }
    }

    /// How the shard's stored `state` differs from the sale, in words, if it does. A newer version
    /// is no difference: it comes from a commit since the ledger was read.
    pub fn difference_from(self, state: &[u8]) -> Option<String> {
        #[derive(Deserialize)]
        struct State {
            sale: Loaded,
        }
        #[derive(Deserialize)]
        struct Loaded {
            version: u64,
            items: serde_json::Value,
        }
        let Ok(State { sale: loaded }) = serde_json::from_slice(state) else {
            return Some("is not loaded".into());
        };
        let GateSale { version, items, .. } = self.sale();
        if loaded.version < version {
            return Some(format!("is at version {}, not {version}", loaded.version));
        }
        if loaded.version == version && loaded.items != serde_json::json!(items) {
            return Some("has other stock than the ledger".into());
        }
        None
    }
}

fn limited_products(sale: &Sale) -> BTreeMap<Sku, GateProduct> {
    let products = sale.terms.products.iter();
    let limits: BTreeMap<_, _> = products
        .filter_map(|product| Some((&product.id, product.limit_per_buyer?.get())))
        .collect();
    let product_of = |item: &Item| {
        let (&id, &limit) = limits.get_key_value(item.product.as_ref()?)?;
        let id = id.clone();
        Some((item.sku.clone(), GateProduct { id, limit }))
    };
    sale.items.iter().filter_map(product_of).collect()
}

/// A shard's part of the free units. Once a part could be too small for one purchase, every shard
/// is offered all that is left, and the ledger picks among them.
fn share(free: u64, largest_purchase: u32, shards: u32, index: u32) -> u64 {
    let part = free / u64::from(shards);
    let rest = free % u64::from(shards);
    if part < largest_purchase.into() {
        free
    } else if u64::from(index) < rest {
        part + 1
    } else {
        part
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_add_up_until_they_get_too_small() {
        let shares = |free, largest| [0, 1, 2, 3].map(|index| share(free, largest, 4, index));
        assert_eq!(shares(10, 2), [3, 3, 2, 2]);
        assert_eq!(shares(7, 2), [7, 7, 7, 7]);
        assert_eq!(shares(1, 1), [1, 1, 1, 1]);
    }
}
