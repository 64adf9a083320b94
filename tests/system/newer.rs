//! What a newer origin has written: this one keeps it, and goes on with the work that it does know.

use harness::mock::Mock;
use harness::{World, in_seconds, item, sale, until};
use serde_json::{Value, json};

async fn stored_json(world: &World, select: &str) -> Value {
    world.sql(select).await[0][0].parse().unwrap()
}

#[tokio::test]
async fn newer_fields_and_columns_survive_every_change() {
    let world = World::start().await;
    let changes = json!({
        "starts_at": in_seconds(600), "description": "Old",
        "items": [item("a", 5), item("b", 5), item("c", 5)],
    });
    let id = world.create(sale(0, changes)).await;
    let draw = world.create(sale(1, json!({"mode": "draw"}))).await;
    let newer =
        json!({"big": 9_007_199_254_740_993_u64, "list": [null, {"é": "ü"}], "unset": null});
    world
        .sql(&format!(
            "UPDATE sales SET terms = JSON_SET(terms, '$.newer', CAST('{newer}' AS JSON)), \
                              draw = JSON_SET(draw, '$.newer', 1, '$.beacon.newer', 2); \
             ALTER TABLE items ADD newer INT; UPDATE items SET newer = 7"
        ))
        .await;

    let path = format!("/admin/sales/{id}");
    world
        .admin_with(
            &format!("PUT {path}/items/b"),
            json!({"name": "New", "price": 5, "stock": 6}),
        )
        .await
        .is(200);
    world.admin(&format!("DELETE {path}/items/a")).await.is(200);
    world
        .admin_with(
            &format!("PUT {path}/items/a"),
            json!({"name": "Last", "price": 5, "stock": 6}),
        )
        .await
        .is(200);
    let items = world
        .sql("SELECT position, sku, name, newer FROM items WHERE sale_no = 1 ORDER BY position")
        .await;
    assert_eq!(
        items,
        [
            ["0", "b", "New", "7"],
            ["1", "c", "Item c", "7"],
            ["2", "a", "Last", ""]
        ]
    );

    let patch = json!({"starts_at": in_seconds(-1), "description": null, "title": "Neu: größer"});
    world
        .admin_with(&format!("PATCH {path}"), patch)
        .await
        .is(200);
    world.until_status(&id, "open").await;
    let order = world.shopper().win(&id).await;
    world.pay(&order, "first").await.is(200);
    world
        .sql("UPDATE orders SET payments = JSON_SET(payments, '$[0].newer', 3)")
        .await;
    world.pay(&order, "second").await.is(200);
    world.act(&order, "ship", json!({})).await.is(200);
    let payments = stored_json(&world, "SELECT payments FROM orders").await;
    assert_eq!(
        (&payments[0]["newer"], &payments[1]["payment_id"]),
        (&json!(3), &json!("second"))
    );

    for action in ["pause", "resume", "close"] {
        world.admin(&format!("POST {path}/{action}")).await.is(200);
    }
    let read = world.sale(&id).await;
    assert_eq!(
        (&read["title"], &read["description"]),
        (&json!("Neu: größer"), &Value::Null)
    );
    assert_eq!(
        stored_json(&world, "SELECT terms FROM sales WHERE sale_no = 1").await["newer"],
        newer
    );

    assert_eq!(world.shopper().buy(&draw, "a:1").await.outcome(), "entered");
    world.close_draw_at(&draw, harness::now()).await;
    world.until_phase(&draw, "decided").await;
    let stored = stored_json(&world, "SELECT draw FROM sales WHERE sale_no = 2").await;
    assert_eq!(
        (&stored["newer"], &stored["beacon"]["newer"]),
        (&json!(1), &json!(2))
    );
}

#[tokio::test]
async fn a_kind_of_sale_that_the_origin_does_not_know_fails_no_other_work() {
    let world = World::start().await;
    let known = world
        .create(sale(5, json!({"listed": true, "pay_within_seconds": 1})))
        .await;
    let newer = world
        .create(sale(1, json!({"listed": true, "waitlist": true})))
        .await;
    let [buyer, waiter] = [(); 2].map(|()| world.shopper());
    let order = buyer.win(&newer).await;
    until("a buyer waits", async || {
        waiter.join(&newer, "a:1").await.outcome() == "waiting"
    })
    .await;
    let set_mode = async |mode: &str| {
        let terms = format!("JSON_SET(terms, '$.mode', '{mode}')");
        world
            .sql(&format!(
                "UPDATE sales SET terms = {terms}, version = version + 1 WHERE id = '{newer}'"
            ))
            .await;
    };
    set_mode("auction").await;
    world.kill("origin-0").await;
    world.revive("origin-0").await;
    assert_eq!(world.metric("unreadable_sales").await, 1.0);

    world.until_state(&buyer.win(&known).await, "expired").await;
    let ids = |sales: &Value| {
        sales
            .as_array()
            .unwrap()
            .iter()
            .map(|sale| sale["id"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        ids(&world.admin("GET /admin/sales").await.is(200)["sales"]),
        [known.as_str()]
    );
    until("the edge lists it", async || {
        ids(&world.edge("GET /api/sales").await.is(200)["sales"]) == [known.as_str()]
    })
    .await;
    assert_eq!(world.order(&order).await, order);
    assert_eq!(world.list("/admin/orders?", "orders").await.len(), 2);
    waiter.call("GET /api/entries").await.is(200);
    let events = world.list("/admin/events?", "events").await;
    let types: Vec<_> = events.iter().map(|event| event["type"].clone()).collect();
    assert_eq!(
        types,
        [
            "order.held",
            "waitlist.joined",
            "order.held",
            "order.expired"
        ]
    );

    // Its own calls are to be sent again, to an origin that knows it.
    world.pay(&order, "p").await.refused(503, "busy");
    world
        .admin(&format!("POST /admin/sales/{newer}/pause"))
        .await
        .refused(503, "busy");
    set_mode("first_come").await;
    world.pay(&order, "p").await.is(200);
    until("it is read again", async || {
        world.metric("unreadable_sales").await == 0.0
    })
    .await;
}

#[tokio::test]
async fn an_event_that_the_origin_does_not_know_is_kept_shown_and_holds_up_no_other() {
    let shop = Mock::start(204).await;
    let world = World::start_with(&[("WEBHOOK_URL", &shop.url)]).await;
    let id = world.create(sale(5, json!({}))).await;
    let order = world.shopper().win(&id).await;
    let of_order = json!({
        "type": "order.newer", "order": {"no": 1, "version": 1, "state": "held", "payments": 0},
    });
    let of_sale = json!({"type": "sale.settled", "sale": {"id": "other", "mode": "auction"}});
    let of_nothing = json!({"type": "shop.newer", "thing": 1});
    // More than are claimed at once.
    let notes: Vec<_> = [of_order, of_sale]
        .into_iter()
        .chain(std::iter::repeat_n(of_nothing, 40))
        .collect();
    world
        .sql(&format!(
            "INSERT INTO outbox (sale_no, at_ms, notes) VALUES (1, 1, '{}')",
            json!(notes)
        ))
        .await;
    world.pay(&order, "p").await.is(200);

    until("the known ones are sent", async || {
        shop.received()
            .iter()
            .any(|it| it.body.contains("order.paid"))
    })
    .await;
    let events = world.list("/admin/events?", "events").await;
    assert_eq!(
        (events.len(), &events[43]["type"]),
        (44, &json!("order.paid"))
    );
    assert_eq!(
        (&events[1]["type"], &events[1]["data"]["id"]),
        (&json!("order.newer"), &order["id"])
    );
    assert_eq!(
        (&events[2]["data"]["mode"], &events[3]["data"]),
        (&json!("auction"), &Value::Null)
    );
    let webhooks = world.list("/admin/webhooks?", "webhooks").await;
    assert!(
        webhooks[1..43]
            .iter()
            .all(|it| it["state"] == "pending" && it["attempts"] == 0),
        "{webhooks:?}"
    );
    assert!(shop.received().iter().all(|it| !it.body.contains("newer")));
}
