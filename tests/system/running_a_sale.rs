//! The operator's routes: edit, pause, restock, close, settle, delete and erase.

use futures_util::future::join_all;
use harness::{Answer, Shopper, World, eventually, in_seconds, item, sale, until};
use serde_json::{Value, json};

async fn settled(world: &World, id: &str) -> Value {
    eventually("the sale settles", async || {
        Some(world.sale(id).await).filter(|sale| !sale["settled_at"].is_null())
    })
    .await
}

#[tokio::test]
async fn a_patch_changes_what_it_names_and_never_stock() {
    let world = World::start().await;
    let id = world
        .create(sale(
            5,
            json!({"description": "Old", "limit_per_buyer": 2, "test": true}),
        ))
        .await;
    let patch = async |body: Value| {
        world
            .admin_with(&format!("PATCH /admin/sales/{id}"), body)
            .await
    };
    let shopper = world.shopper();
    assert_eq!(shopper.buy(&id, "a:2").await.body["test"], true);

    let changed = patch(json!({"title": "New", "description": null, "limit_per_buyer": 1}))
        .await
        .is(200);
    assert_eq!(
        (
            &changed["title"],
            &changed["description"],
            &changed["currency"]
        ),
        (&json!("New"), &json!(null), &json!("EUR"))
    );
    for (body, words) in [
        (json!({"items": []}), "items"),
        (json!({"test": false}), "test"),
        (json!({"title": null}), "title:"),
        (
            json!({"title": "Lost", "ends_at": in_seconds(-3_600)}),
            "ends_at:",
        ),
    ] {
        patch(body).await.invalid(words);
    }
    assert_eq!(world.sale(&id).await, changed);
    world
        .shopper()
        .buy_at_origin(&id, "a:2")
        .await
        .refused(409, "limit_reached");
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn items_can_be_corrected_only_before_the_start() {
    let world = World::start().await;
    let id = world
        .create(sale(5, json!({"starts_at": in_seconds(600)})))
        .await;
    let put = async |sku: &str, body: Value| {
        world
            .admin_with(&format!("PUT /admin/sales/{id}/items/{sku}"), body)
            .await
    };
    let delete = async |sku: &str| {
        world
            .admin(&format!("DELETE /admin/sales/{id}/items/{sku}"))
            .await
    };

    delete("a").await.refused(409, "wrong_state");
    put("b%2F1", json!({"name": "B", "price": 5, "stock": null}))
        .await
        .is(200);
    put("c", item("other", 1)).await.invalid("sku:");
    let sale = put("a", json!({"name": "A", "price": 7, "stock": 1}))
        .await
        .is(200);
    assert_eq!(
        (&sale["items"][0]["price"], &sale["items"][1]["sku"]),
        (&json!(7), &json!("b/1"))
    );
    delete("b%2F1").await.is(200);
    delete("b%2F1").await.refused(404, "not_found");

    world
        .admin_with(
            &format!("PATCH /admin/sales/{id}"),
            json!({"starts_at": in_seconds(-1)}),
        )
        .await
        .is(200);
    put("a", item("a", 9)).await.refused(409, "wrong_state");
    assert_eq!(
        world.shopper().buy_at_origin(&id, "a:1").await.body["total"],
        7
    );
    world
        .admin_with(
            &format!("PATCH /admin/sales/{id}"),
            json!({"starts_at": in_seconds(600)}),
        )
        .await
        .is(200);
    put("a", item("a", 9)).await.refused(409, "wrong_state");
}

#[tokio::test]
async fn a_pause_stops_links_that_are_already_out_but_not_payments() {
    let world = World::start().await;
    let id = world.create(sale(5, json!({}))).await;
    let shopper = world.shopper();
    let order = world.shopper().win(&id).await;
    let link = shopper.link(&id, "a:1").await;
    for _ in 0..2 {
        assert_eq!(
            world
                .admin(&format!("POST /admin/sales/{id}/pause"))
                .await
                .is(200)["status"],
            "paused"
        );
    }
    shopper.send(&link).await.refused(409, "paused");
    world.until_status(&id, "paused").await;
    shopper.ask(&id, "a:1").await.refused(409, "paused");
    assert_eq!(world.pay(&order, "p").await.outcome(), "paid");

    world
        .admin(&format!("POST /admin/sales/{id}/resume"))
        .await
        .is(200);
    assert_eq!(
        harness::api::insist(|| shopper.send(&link)).await.outcome(),
        "held"
    );
}

#[tokio::test]
async fn a_restock_applies_once_and_takes_away_only_free_units() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(sale(1, json!({}))).await;
    let origins = [world.origin(0), world.origin(1)];
    world.shopper().win(&id).await;
    world.until_status(&id, "sold_out").await;

    for answer in join_all((0..20).map(|n| origins[n % 2].restock(&id, "delivery-1", 3))).await {
        answer.is(200);
    }
    world
        .restock(&id, "delivery-1", 4)
        .await
        .refused(422, "idempotency_mismatch");
    world
        .restock(&id, "too-many", -4)
        .await
        .refused(409, "not_enough_stock");
    world
        .restock(&id, "far-too-many", i64::MAX)
        .await
        .invalid("delta:");
    world
        .admin_with(
            &format!("POST /admin/sales/{id}/stock"),
            json!({"sku": "a", "delta": 1}),
        )
        .await
        .invalid("Idempotency-Key");
    world.restock(&id, "too-many", -2).await.is(200);
    assert_eq!(world.counts(&id).await, [2, 1, 0, 1]);

    world.until_status(&id, "open").await;
    world.shopper().win(&id).await;
    world
        .shopper()
        .buy_at_origin(&id, "a:1")
        .await
        .refused(409, "sold_out");
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_sale_settles_after_its_last_hold_and_then_nothing_takes_a_unit() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(sale(5, json!({}))).await;
    let shopper = world.shopper();
    let paid = world.shopper().win(&id).await;
    let lapsed = shopper.win(&id).await;
    shopper.cancel(&lapsed).await.is(200);
    assert_eq!(
        world
            .admin(&format!("POST /admin/sales/{id}/close"))
            .await
            .is(200)["status"],
        "ended"
    );
    world
        .shopper()
        .buy_at_origin(&id, "a:1")
        .await
        .refused(409, "ended");
    harness::sleep_ms(1_000).await;
    assert!(world.sale(&id).await["settled_at"].is_null());

    world.pay(&paid, "p").await.is(200);
    let sale = settled(&world, &id).await;
    let events = world.list("/admin/events?", "events").await;
    let told: Vec<_> = events
        .iter()
        .filter(|event| event["type"] == "sale.settled")
        .map(|event| &event["data"])
        .collect();
    assert_eq!(
        (&told[..], &sale["items"][0]["available"]),
        (&[&sale][..], &json!(4))
    );
    until("its keys are gone", async || {
        world.redis::<u32>(&["DBSIZE"]).await == 0
    })
    .await;

    assert_eq!(
        world.pay(&lapsed, "late").await.is(200)["reason"],
        "settled"
    );
    world
        .restock(&id, "key", 1)
        .await
        .refused(409, "wrong_state");
    world
        .admin_with(
            &format!("PATCH /admin/sales/{id}"),
            json!({"ends_at": in_seconds(600)}),
        )
        .await
        .refused(409, "wrong_state");
    world
        .shopper()
        .buy_at_origin(&id, "a:1")
        .await
        .refused(409, "ended");
    assert_eq!(world.counts(&id).await, [5, 0, 1, 4]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn only_a_test_sale_or_an_unused_one_is_deleted_and_its_id_starts_afresh() {
    let world = World::with_stores().await.serving(2).await;
    let real = world.create(sale(1, json!({}))).await;
    let unused = world.create(sale(1, json!({}))).await;
    let rehearsal = world.create(sale(2, json!({"test": true}))).await;
    let customer = world.shopper();
    let kept = customer.win(&real).await;
    let gone = customer.win(&rehearsal).await;
    world.shopper().win(&rehearsal).await;

    world
        .admin(&format!("DELETE /admin/sales/{real}"))
        .await
        .refused(409, "wrong_state");
    for id in [&unused, &rehearsal] {
        world
            .admin(&format!("DELETE /admin/sales/{id}"))
            .await
            .is(204);
        until("the edge has forgotten it", async || {
            world.edge(&format!("GET /api/sales/{id}")).await.status == 404
        })
        .await;
    }
    world
        .admin(&format!(
            "GET /admin/orders/{}",
            gone["id"].as_str().unwrap()
        ))
        .await
        .refused(404, "not_found");
    assert_eq!(
        (
            world.order(&kept).await,
            world.sql_number("SELECT COUNT(*) FROM buyers").await
        ),
        (kept, 1)
    );
    assert_eq!(world.list("/admin/events?", "events").await.len(), 1);

    world.create(sale(1, json!({"id": rehearsal}))).await;
    customer.win(&rehearsal).await;
    world.assert_clean_audit(&rehearsal).await;
}

#[tokio::test]
async fn an_erased_buyer_is_nowhere_to_be_found() {
    let world = World::start().await;
    let id = world
        .create(sale(2, json!({"checkout_url": "https://shop.example/pay"})))
        .await;
    let order = Shopper::new(&world, "forget-me").win(&id).await;
    let other = world.shopper().win(&id).await;
    let erase = async || -> Answer {
        world
            .admin_with("POST /admin/buyers/erase", json!({"buyer": "forget-me"}))
            .await
    };
    world.pay(&order, "p1").await.is(200);
    world.pay(&other, "p2").await.is(200);
    erase().await.refused(409, "wrong_state");
    assert_eq!(
        world.list("/admin/orders?buyer=forget-me&", "orders").await[0]["buyer"],
        "forget-me"
    );

    world
        .admin(&format!("POST /admin/sales/{id}/close"))
        .await
        .is(200);
    settled(&world, &id).await;
    erase().await.is(204);
    erase().await.is(204);
    assert_eq!(
        (
            &world.order(&order).await["buyer"],
            &world.order(&other).await["buyer"]
        ),
        (&json!(null), &other["buyer"])
    );
    let held = &world.list("/admin/events?", "events").await[0]["data"];
    assert_eq!(
        (&held["id"], &held["buyer"], &held["checkout_url"]),
        (&order["id"], &json!(null), &json!(null))
    );
    for table in world.sql("SHOW TABLES").await.concat() {
        assert!(
            !world
                .sql(&format!("SELECT * FROM {table}"))
                .await
                .concat()
                .concat()
                .contains("forget-me"),
            "{table}"
        );
    }
    assert_eq!(
        world
            .sql_number("SELECT COUNT(buyer_key) FROM orders")
            .await,
        1
    );
    world.assert_clean_audit(&id).await;
}
