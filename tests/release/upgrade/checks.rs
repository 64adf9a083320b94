//! What must work at every stage of an upgrade, and from each stage into the next.
//!
//! To add a check, write its two halves and list them in [`CHECKS`]. A half fails by panicking.

use doorbuster_shared::visit::{Language, Visit};
use futures_util::future::{LocalBoxFuture, join_all};
use harness::api::insist;
use harness::{Answer, Shopper, in_seconds, item, merged, now, sale, until};
use serde_json::{Value, json};

use super::System;
use crate::rig::{join_waitlist, text};

/// `finish` is given what `begin` returned: once in the same stage, and once after the servers have
/// been swapped.
pub struct Check {
    pub name: &'static str,
    pub begin: for<'a> fn(&'a System<'a>) -> LocalBoxFuture<'a, Value>,
    pub finish: for<'a> fn(&'a System<'a>, Value) -> LocalBoxFuture<'a, ()>,
}

macro_rules! check {
    ($name:literal, $begin:ident, $finish:ident) => {
        Check {
            name: $name,
            begin: |system| Box::pin($begin(system)),
            finish: |system, begun| Box::pin($finish(system, begun)),
        }
    };
}

pub const CHECKS: [Check; 6] = [
    check!("selling and paying", sell_half, sell_out_and_pay),
    check!("a draw", enter_draw, decide_draw),
    check!("a waitlist", fill_waitlist, serve_waitlist),
    check!("a catalogue", make_catalogue, keep_catalogue),
    check!("a payment at Stripe", pay_at_stripe, keep_charge),
    check!("a part refund", refund_a_part, refund_the_rest),
];

const STOCK: usize = 20;

/// Buys at one origin, so that each is sure to get its part of the work.
pub async fn buy_at(system: &System<'_>, turn: usize, sale: &str) -> Value {
    let shopper = system.origin(turn).shopper();
    let link = shopper.link(sale, "a:1").await;
    let answer = insist(|| shopper.send_to_origin(&link)).await;
    assert!(
        matches!(answer.outcome(), "held" | "entered"),
        "{}",
        answer.body
    );
    json!({"id": answer.body["id"], "buyer": shopper.id(), "link": link})
}

/// Sends a link again, through the edge.
async fn send_again(system: &System<'_>, bought: &Value) -> Answer {
    let shopper = Shopper::new(system.rig, text(&bought["buyer"]));
    insist(|| shopper.send(text(&bought["link"]))).await
}

async fn sell_half(system: &System<'_>) -> Value {
    let terms = json!({"checkout_url": "https://shop.example/checkout", "shards": 2});
    let sale = system.origin(1).create(sale(STOCK, terms)).await;
    let wins = join_all((0..STOCK / 2).map(|turn| buy_at(system, turn, &sale))).await;
    json!({"sale": sale, "wins": wins})
}

async fn sell_out_and_pay(system: &System<'_>, begun: Value) {
    let sale = text(&begun["sale"]);
    let mut orders = Vec::new();
    for win in begun["wins"].as_array().unwrap() {
        let order = send_again(system, win).await.is(200);
        assert_eq!(order["id"], win["id"]);
        orders.push(order);
    }
    for answer in join_all(
        system
            .rig
            .shoppers(STOCK)
            .iter()
            .map(|shopper| shopper.buy(sale, "a:1")),
    )
    .await
    {
        match answer.outcome() {
            "held" => orders.push(answer.body),
            other => assert_eq!(other, "sold_out", "{}", answer.body),
        }
    }
    assert_eq!(orders.len(), STOCK);

    for (turn, order) in orders.iter().enumerate() {
        let paid = insist(|| system.origin(turn).pay(order, text(&order["id"])))
            .await
            .is(200);
        assert_eq!(paid["state"], "paid");
        assert_eq!(paid["buyer"], order["buyer"]);
        assert_eq!(
            system.origin(turn + 1).history(order).await,
            ["order.held", "order.paid"]
        );
    }
    assert_eq!(
        system.origin(0).counts(sale).await,
        [STOCK as u64, 0, STOCK as u64, 0]
    );
}

async fn enter_draw(system: &System<'_>) -> Value {
    let sale = system
        .origin(1)
        .create(sale(2, json!({"mode": "draw"})))
        .await;
    let entries = join_all((0..6).map(|turn| buy_at(system, turn, &sale))).await;
    json!({"sale": sale, "entries": entries})
}

async fn decide_draw(system: &System<'_>, begun: Value) {
    let sale = text(&begun["sale"]);
    assert_eq!(
        system.rig.shopper().buy(sale, "a:1").await.outcome(),
        "entered"
    );
    system.rig.close_draw_at(sale, now()).await;
    system.origin(0).until_phase(sale, "decided").await;
    for entry in begun["entries"].as_array().unwrap() {
        assert!(send_again(system, entry).await.is(200)["rank"].is_u64());
    }

    let mut ranking = system.origin(1).entries(sale).await;
    ranking.sort_by_key(|entry| entry["rank"].as_u64());
    let states: Vec<&str> = ranking.iter().map(|entry| text(&entry["state"])).collect();
    assert_eq!(
        states,
        [
            "won", "won", "waiting", "waiting", "waiting", "waiting", "waiting"
        ]
    );
    system
        .origin(0)
        .pay(&ranking[0], text(&ranking[0]["id"]))
        .await
        .is(200);
    system
        .origin(1)
        .act(&ranking[1], "cancel", json!({}))
        .await
        .is(200);
    system.origin(0).until_won(&ranking[2]).await;
}

async fn fill_waitlist(system: &System<'_>) -> Value {
    let sale = system
        .origin(0)
        .create(sale(1, json!({"waitlist": true})))
        .await;
    let order = buy_at(system, 1, &sale).await;
    let mut entries = Vec::new();
    for shopper in system.rig.shoppers(3) {
        entries.push(join_waitlist(&shopper, &sale).await);
    }
    json!({"sale": sale, "order": order, "entries": entries})
}

async fn serve_waitlist(system: &System<'_>, begun: Value) {
    let sale = text(&begun["sale"]);
    let entries = &begun["entries"];
    system
        .origin(0)
        .act(&begun["order"], "cancel", json!({}))
        .await
        .is(200);
    let offered = system.origin(1).until_won(&entries[0]).await;
    assert_eq!(
        system
            .origin(1)
            .pay(&offered, text(&offered["id"]))
            .await
            .is(200)["state"],
        "paid"
    );
    system.origin(1).restock(sale, "one-more", 1).await.is(200);
    system.origin(0).until_won(&entries[1]).await;
    let last = Shopper::new(system.rig, text(&entries[2]["buyer"]));
    assert_eq!(last.entry(sale).await["place"], 1);
    assert_eq!(last.leave(sale).await.is(200)["state"], "left");
}

/// Only a new origin can make one, so a stage that has none begins nothing.
async fn make_catalogue(system: &System<'_>) -> Value {
    let Some(new) = &system.new_origin else {
        return Value::Null;
    };
    let hoodie = |sku: &str| {
        let variant = json!({"product": "hoodie", "options": {"Colour": sku}});
        merged(item(sku, 5), variant)
    };
    let terms = json!({
        "starts_at": in_seconds(1_800), "limit_per_buyer": 2, "price_note": "Incl. VAT",
        "products": [{"id": "hoodie", "name": "Hoodie", "limit_per_buyer": 1}],
        "items": [hoodie("a"), hoodie("b")],
    });
    let id = new.create(sale(0, terms)).await;
    new.sale(&id).await
}

/// The first origin is a released one in most stages, and then writes the terms and items anew.
async fn keep_catalogue(system: &System<'_>, begun: Value) {
    let Some(sale) = begun["id"].as_str() else {
        return;
    };
    let first = system.origin(0);
    let put = format!("PUT /admin/sales/{sale}/items/c");
    first.admin_with(&put, item("c", 1)).await.is(200);
    let start = json!({"starts_at": in_seconds(-1)});
    let patch = format!("PATCH /admin/sales/{sale}");
    first.admin_with(&patch, start).await.is(200);
    for action in ["pause", "resume"] {
        let line = format!("POST /admin/sales/{sale}/{action}");
        first.admin(&line).await.is(200);
    }
    let shopper = first.shopper();
    let order = shopper.buy_at_origin(sale, "a:1").await;
    assert_eq!(order.outcome(), "held", "{}", order.body);

    let Some(new) = &system.new_origin else {
        return;
    };
    let kept = new.sale(sale).await;
    for pointer in ["/products", "/price_note", "/items/1"] {
        assert_eq!(kept.pointer(pointer), begun.pointer(pointer));
    }
    assert_eq!(
        new.order(&order.body).await["lines"][0]["product"],
        "hoodie"
    );
    let second = shopper.via(new).buy_at_origin(sale, "b:1").await;
    second.refused(409, "limit_reached");
}

/// Only a new origin can take one. It is called with the edge left out, which may be released.
async fn pay_at_stripe(system: &System<'_>) -> Value {
    let Some(new) = &system.new_origin else {
        return Value::Null;
    };
    let terms = json!({
        "checkout": "stripe", "limit_by": ["email", "card"], "shipping": {"countries": ["US"]},
    });
    let sale = new.create(sale(2, terms)).await;
    let mut shopper = new.shopper();
    shopper.buyer.email = "ada@example.com".parse().ok();
    shopper.buyer.visit = Some(Visit {
        language: Language::English,
        site: new.env.get("EDGE_URL").parse().unwrap(),
    });
    let order = shopper.buy_at_origin(&sale, "a:1").await.is(201);
    let line = format!("POST /orders/{}/checkout", text(&order["id"]));
    let page = insist(|| shopper.call_origin(&line)).await.is(200);
    new.stripe()
        .pay(text(&page["url"]), json!({}))
        .await
        .is(200);
    new.until_state(&order, "paid").await
}

/// A released origin reads the order and all its events, and ships it.
async fn keep_charge(system: &System<'_>, paid: Value) {
    if paid.is_null() {
        return;
    }
    let first = system.origin(0);
    let shipped = first.act(&paid, "ship", json!({})).await.is(200);
    assert_eq!(shipped["payments"], paid["payments"]);
    assert_eq!(first.history(&paid).await.len(), 5);

    let Some(new) = &system.new_origin else {
        return;
    };
    assert_eq!(new.history(&paid).await[2], "order.charge_changed");
    let kept = new.order(&paid).await;
    for field in ["email", "charged", "charge", "ship_to"] {
        assert!(
            !kept[field].is_null() && kept[field] == paid[field],
            "{field}"
        );
    }
    new.act(&paid, "refund", json!({})).await.is(200);
    until("the money has gone back", async || {
        new.order(&paid).await["charge"]["state"] == "refunded"
    })
    .await;
}

/// Only a new origin can make one.
async fn refund_a_part(system: &System<'_>) -> Value {
    let Some(new) = &system.new_origin else {
        return Value::Null;
    };
    let terms = json!({"items": [item("a", 3), item("b", 1)], "limit_per_buyer": 4});
    let sale = new.create(sale(0, terms)).await;
    let order = new.shopper().buy_at_origin(&sale, "a:3 b:1").await.is(201);
    let support = new.hire("Desk", "support").await;
    let payment = json!({"payment_id": "on many orders", "reference": sale});
    support.act(&order, "pay", payment).await.is(200);
    let refunded = support.refund_lines(&order, "1", "a:1 b:1", true).await;
    refunded.is(200);
    let tracking = json!({"carrier": "DHL", "tracking_number": "0034"});
    new.act(&order, "ship", tracking).await.is(200)
}

/// A released origin takes the order for one of the units that it has left, and refunds only those.
async fn refund_the_rest(system: &System<'_>, shipped: Value) {
    let Some(sale) = shipped["sale"].as_str() else {
        return;
    };
    let first = system.origin(0);
    first.assert_clean_audit(sale).await;
    assert_eq!(first.counts(sale).await, [3, 0, 2, 1]);
    let refund = json!({"restock": true});
    first.act(&shipped, "refund", refund).await.is(200);
    assert_eq!(first.counts(sale).await, [3, 0, 0, 3]);

    let Some(new) = &system.new_origin else {
        return;
    };
    let kept = new.order(&shipped).await;
    for field in ["total", "reference", "shipment", "refunds"] {
        assert_eq!(kept[field], shipped[field], "{field}");
    }
    assert_eq!(kept["lines"][0]["refunded"], 3);
}
