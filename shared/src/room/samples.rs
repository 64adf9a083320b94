//! Lines and sales for the room's tests.

use serde_json::{Value, json};

use super::census::Census;
use super::key::{LineKey, Lot, Pool, STAGE_KEYS};
use super::ticket::{Doorkeeper, RoomSecret};
use crate::{jwt::Buyer, sale::Sale, sale_input::NewSale, timestamp::Timestamp};

pub const START_MS: i64 = 1_000_000;

fn lots(name: &str, count: u32) -> impl Iterator<Item = Lot> {
    let door = Doorkeeper::new(&RoomSecret([7; 32]));
    let buyer = move |number| Buyer::new(format!("{name}{number}").parse().unwrap());
    (0..count).map(move |number| door.lot(&buyer(number), false))
}

/// A pool's shuffle, in key order.
pub fn early(pool: Pool, count: u32) -> Vec<(LineKey, Lot)> {
    let keyed = |lot: Lot| (LineKey(pool.front().0 + lot.shuffle % STAGE_KEYS), lot);
    let mut line: Vec<_> = lots(&format!("{pool:?}"), count).map(keyed).collect();
    line.sort_unstable_by_key(|&(key, _)| key);
    line
}

/// Buyers who come after the first cut-off, this far apart.
pub fn late(count: u32, gap_ms: u32) -> Vec<(LineKey, Lot)> {
    let keys = (0..).map(|number| LineKey(Pool::First.first_late().0 + number * gap_ms));
    keys.zip(lots("late", count)).collect()
}

pub fn census_of(line: &[(LineKey, Lot)]) -> Census {
    let mut census = Census::default();
    for &(key, lot) in line {
        census.add(key, lot);
    }
    census
}

/// Its items are named by their positions.
pub fn sale(stocks: &[Option<u32>], terms: Value) -> Sale {
    let item = |(sku, stock): (usize, _)| json!({"sku": sku.to_string(), "name": "N", "price": 1, "stock": stock});
    let mut fields = json!({
        "id": "s", "title": "T", "currency": "EUR", "mode": "waiting_room",
        "starts_at": Timestamp::from_ms(START_MS), "ends_at": Timestamp::from_ms(9 * START_MS),
        "items": stocks.iter().enumerate().map(item).collect::<Vec<_>>(),
    });
    for (name, value) in terms.as_object().unwrap() {
        fields[name] = value.clone();
    }
    let new_sale: NewSale = serde_json::from_value(fields).unwrap();
    let (id, terms, items) = new_sale.into_parts(2).unwrap();
    Sale::new(id, terms, items, Timestamp::default())
}
