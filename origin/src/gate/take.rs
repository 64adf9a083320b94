//! What `take.lua` is told of a batch, and what its answers mean.

use std::fmt::Display;

use doorbuster_shared::ids::{OrderId, Sku};
use doorbuster_shared::input::to_json;
use doorbuster_shared::order::Line;
use doorbuster_shared::values::Quantity;
use serde::{Serialize, Serializer};

use super::KEY_TTL_MS;
use crate::clock;
use crate::model::{BuyerKey, Purchase, Verdict};

/// It has a list for each field, because a table for each purchase would cost Lua more than the
/// decision does. Lua counts from 1.
#[derive(Default, Serialize)]
struct Call<'a> {
    now: i64,
    max_pending: u32,
    ttl_ms: u32,
    /// The lines that some purchase has.
    baskets: Vec<Vec<(&'a Sku, Quantity)>>,
    basket_of: Vec<usize>,
    ids: Vec<OrderId>,
    buyers: Vec<Text<BuyerKey>>,
    /// As text, because Lua would print the number with too few digits.
    expiries: Vec<Text<i64>>,
    /// Where each purchase ends in the second argument.
    ends: Vec<usize>,
}

struct Text<T>(T);

impl<T: Display> Serialize for Text<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'a> Call<'a> {
    fn basket_number(&mut self, lines: &'a [Line]) -> usize {
        let basket = || lines.iter().map(|line| (&line.sku, line.quantity));
        let is_same = |known: &Vec<_>| known.iter().copied().eq(basket());
        let index = self.baskets.iter().position(is_same).unwrap_or_else(|| {
            self.baskets.push(basket().collect());
            self.baskets.len() - 1
        });
        index + 1
    }
}

pub fn arguments(purchases: &[&Purchase], max_pending: u32) -> [String; 2] {
    let mut call = Call {
        now: clock::now().ms(),
        max_pending,
        ttl_ms: KEY_TTL_MS,
        ..Call::default()
    };
    let mut list = String::new();
    for purchase in purchases {
        let basket = call.basket_number(&purchase.link.lines);
        call.basket_of.push(basket);
        call.ids.push(purchase.link.order_id);
        call.buyers.push(Text(purchase.buyer_key));
        call.expiries.push(Text(purchase.link.expires_at.ms()));
        list.push(if list.is_empty() { '[' } else { ',' });
        list.push_str(&purchase.to_json());
        call.ends.push(list.len());
    }
    list.push(']');
    [to_json(&call), list]
}

pub fn verdict(code: i64) -> Verdict {
    match code {
        0 => Verdict::Passed,
        1 => Verdict::Seen,
        3 => Verdict::AtLimit,
        4 => Verdict::Full,
        ..0 => Verdict::Cooldown {
            wait_ms: code.unsigned_abs() as u32,
        },
        _ => Verdict::Refused,
    }
}
