//! Small sales, orders and purchases for the tables that test the rules.

use doorbuster_shared::draw::Mode;
use doorbuster_shared::entry::EntryState;
use doorbuster_shared::ids::{BuyerId, OrderId};
use doorbuster_shared::jwt::Buyer;
use doorbuster_shared::link::Link;
use doorbuster_shared::order::Lines;
use doorbuster_shared::order_state::OrderState;
use doorbuster_shared::room::{RoomSnapshot, ticket::RoomSecret};
use doorbuster_shared::sale::Sale;
use doorbuster_shared::sale_input::NewSale;
use doorbuster_shared::timestamp::Timestamp;
use serde_json::{Value, json};

use super::{
    BuyerKey, Change, Decision, EntryRow, HighestLimits, History, Note, OrderRow, Purchase, Stop,
    StoredSale,
};

/// The sale is open from second 0 to this one.
pub const END: i64 = 3_600;

pub fn at(second: i64) -> Timestamp {
    Timestamp::from_ms(1_800_000_000_000 + second * 1_000)
}

/// While the sale is open.
pub fn now() -> Timestamp {
    at(10)
}

/// A first-come sale of one item, `tee` at 500, with a limit of 2 and holds of 600 s.
pub fn sale(stock: u64) -> StoredSale {
    sale_with(stock, json!({}))
}

pub fn sale_with(stock: u64, terms: Value) -> StoredSale {
    let mut request = json!({
        "id": "drop", "title": "Drop", "currency": "EUR", "starts_at": at(0), "ends_at": at(END),
        "limit_per_buyer": 2, "pay_within_seconds": 600,
        "items": [{"sku": "tee", "name": "Tee", "price": 500, "stock": stock}],
    });
    for (name, value) in terms.as_object().unwrap() {
        request[name] = value.clone();
    }
    let request: NewSale = serde_json::from_value(request).unwrap();
    let (id, terms, items) = request.into_parts(2).unwrap();
    let limits = terms.products.iter();
    let limits = limits.filter_map(|it| Some((it.id.clone(), it.limit_per_buyer?)));
    let stored = StoredSale {
        sale_no: 1,
        gate_id: 1,
        highest_limit: terms.limit_per_buyer.get(),
        highest_product_limits: HighestLimits::new(limits.collect()),
        blocked_at: None,
        draw_secret: None,
        room: (terms.mode == Mode::WaitingRoom)
            .then(|| RoomSnapshot::new(RoomSecret([0; 32]), &terms).into()),
        sale: Sale::new(id, terms, items, at(-100)),
    };
    read_at(stored, now())
}

/// The sale as the ledger would give it at this time.
pub fn read_at(mut stored: StoredSale, now: Timestamp) -> StoredSale {
    for item in &mut stored.sale.items {
        item.recount();
    }
    stored.sale.status = stored.sale.status_at(now);
    stored
}

/// A sale whose item has these counters, in the order of [`counters`].
pub fn sale_counting([total, held, sold, for_waitlist]: [u64; 4]) -> StoredSale {
    let mut stored = sale_with(total, json!({"waitlist": true}));
    let item = &mut stored.sale.items[0];
    item.held = held;
    item.sold = sold;
    item.for_waitlist = for_waitlist;
    read_at(stored, now())
}

/// The item's total, and how many are held, sold, and kept for the queue.
pub fn counters(change: &Change) -> [u64; 4] {
    let item = &change.sale().items[0];
    [item.total.unwrap(), item.held, item.sold, item.for_waitlist]
}

pub fn lines(quantity: u32) -> Lines {
    serde_json::from_value(json!([{"sku": "tee", "quantity": quantity}])).unwrap()
}

pub fn key(buyer: &str) -> BuyerKey {
    BuyerKey::of(&buyer.parse().unwrap())
}

/// A buyer's link, good for a minute from [`now`]. The same number gives the same order id.
pub fn purchase(buyer: &str, link_no: u8, quantity: u32) -> Purchase {
    let link = Link {
        order_id: OrderId::new(now(), [link_no; 10]),
        expires_at: now().plus_seconds(60),
        sale: "drop".parse().unwrap(),
        lines: lines(quantity),
        metadata: None,
    };
    let id: BuyerId = buyer.parse().unwrap();
    Purchase::new(link, Buyer::new(id))
}

/// Ada's order of one tee, from her link 1.
pub fn order(state: OrderState) -> OrderRow {
    order_of(&purchase("ada", 1, 1), state)
}

pub fn order_of(purchase: &Purchase, state: OrderState) -> OrderRow {
    OrderRow {
        sale_no: 1,
        order_no: 1,
        id: purchase.link.order_id,
        buyer_key: Some(purchase.buyer_key),
        buyer: Some(purchase.buyer.id.clone()),
        state,
        reason: None,
        version: 1,
        created_at: at(0),
        pay_by: Some(at(600)),
        lines: purchase.priced_lines(&sale(1).sale),
        metadata: None,
        payments: Vec::new(),
        refusal: None,
        email: None,
        unchecked: Vec::new(),
        charge: None,
        payer: None,
        aftercare: None,
    }
}

/// An entry whose link, number and rank are all `number`.
pub fn entry(buyer: &str, number: u8, quantity: u32, state: EntryState) -> EntryRow {
    let purchase = purchase(buyer, number, quantity);
    EntryRow {
        sale_no: 1,
        entry_no: number.into(),
        id: purchase.link.order_id,
        buyer_key: Some(purchase.buyer_key),
        buyer: Some(purchase.buyer.id),
        created_at: at(0),
        lines: purchase.link.lines,
        metadata: None,
        rank: Some(number.into()),
        state,
    }
}

pub fn history(orders: &[OrderRow], blocked: &[&str]) -> History {
    let mut history = History::default();
    for row in orders {
        history.add(row.clone());
    }
    for buyer in blocked {
        history.block(key(buyer));
    }
    history
}

pub fn name_of(decision: &Decision) -> &'static str {
    match decision {
        Decision::Won(_) => "won",
        Decision::Again(_) => "again",
        Decision::Refused(problem) => problem.code.as_str(),
    }
}

pub fn code_of(stop: &Stop) -> &'static str {
    match stop {
        Stop::Refused(problem) => problem.code.as_str(),
        Stop::Broken(_) => "broken",
    }
}

/// The types of the change's events, with spaces between.
pub fn events(change: &Change) -> String {
    let kind = |note: &Note| note.newer_type.unwrap_or(note.kind).as_str();
    let kinds: Vec<_> = change.notes.iter().map(kind).collect();
    kinds.join(" ")
}
