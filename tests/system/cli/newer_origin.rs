//! The commands against an origin that has states, modes and event types that they do not know.

use harness::{World, merged, mock::Mock, sale};
use serde_json::{Value, json};

use super::Cli;

/// Gives a real sale and a real order, with words in them that no release has.
async fn newer_origin(sale: Value, order: Value) -> Mock {
    let draw = json!({
        "phase": "rehearsing", "beacon": {"type": "dice"}, "draws_at": sale["ends_at"],
        "public_key": "",
        "frozen_late": false, "ranked": 0, "winners": 0, "waitlist_closed": false,
    });
    let sale = merged(
        sale,
        json!({"mode": "auction", "status": "bidding", "draw": draw, "turnstile": true}),
    );
    let order = merged(order, json!({"state": "disputed", "reason": "chargeback"}));
    let at = &order["created_at"];
    let event = |kind, data| json!({"id": "evt_1_1", "type": kind, "timestamp": at, "data": data});
    let events = [
        event("order.disputed", order.clone()),
        event("shop.renamed", json!(["no", "object"])),
    ];
    let webhook = |event| json!({"id": "evt_1_1", "state": "muted", "attempts": 0, "event": event});
    let webhooks = events.clone().map(webhook);
    let entry = json!({
        "id": order["id"], "sale": sale["id"], "state": "outbid",
        "created_at": order["created_at"], "test": false,
        "lines": [{"sku": "a", "quantity": 1, "bid": 5}],
    });
    let origin = Mock::start(200).await;
    origin.answer_by(move |request| {
        let path = request.head.split([' ', '?']).nth(1).unwrap();
        let answer = match path.rsplit('/').next().unwrap() {
            "sales" => json!({"sales": [sale]}),
            "orders" => json!({"orders": [order]}),
            "entries" => json!({"entries": [entry]}),
            "events" => json!({"events": events}),
            "webhooks" => json!({"webhooks": webhooks}),
            _ if path.starts_with("/admin/orders/") => order.clone(),
            _ => sale.clone(),
        };
        (200, answer.to_string())
    });
    origin
}

#[tokio::test]
async fn words_that_the_commands_do_not_know_are_shown_as_they_came() {
    let world = World::start().await;
    let id = world.create(sale(2, json!({}))).await;
    let order = world.shopper().win(&id).await;
    let origin = newer_origin(world.sale(&id).await, world.order(&order).await).await;
    let cli = Cli::of(&world).with("ADMIN_URL", &origin.url);
    let order_id = order["id"].as_str().unwrap();
    let lines: [(String, &[&str]); 11] = [
        ("sale list".into(), &["auction", "bidding"]),
        (
            format!("sale show {id}"),
            &["auction", "bidding", "rehearsing", "dice"],
        ),
        (format!("sale pause {id}"), &["is bidding"]),
        (format!("sale item set {id} a --stock 3"), &["auction"]),
        (format!("sale entries {id}"), &["outbid", "1 × a"]),
        ("order list".into(), &["disputed (chargeback)"]),
        (
            format!("order show {order_id}"),
            &["disputed (chargeback)", "order.disputed", "shop.renamed"],
        ),
        (
            format!("order pay {order_id} --payment-id p --amount 10.00"),
            &["is disputed"],
        ),
        (format!("order ship --all-paid {id}"), &["1 shipped"]),
        (
            format!("order export {id}"),
            &[",disputed,chargeback,", ",Item a,"],
        ),
        (
            "webhook list".into(),
            &["order.disputed", order_id, "shop.renamed", "muted"],
        ),
    ];
    for (line, words) in lines {
        let text = cli.text(&line).await;
        assert!(
            words.iter().all(|word| text.contains(word)),
            "{line}: {text}"
        );
    }
    cli.says("admin", "ok", &[]).await;
    cli.says("turnstile", "failed", &[&id]).await;
}
