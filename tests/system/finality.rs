//! What was told as final stays so, and no way to a unit goes round a rule.

use harness::{Shopper, World, in_seconds, sale, until};
use serde_json::{Value, json};

/// A sale of two units, both held, with one buyer waiting. Gives its id, the orders, and the one
/// who waits.
async fn sold_out_with_a_waiter(world: &World) -> (String, [Value; 2], Shopper) {
    let id = world.create(sale(2, json!({"waitlist": true}))).await;
    let orders = [
        world.shopper().win(&id).await,
        world.shopper().win(&id).await,
    ];
    let waiter = world.shopper();
    until("a buyer waits", async || {
        waiter.join(&id, "a:1").await.outcome() == "waiting"
    })
    .await;
    (id, orders, waiter)
}

async fn move_end(world: &World, id: &str, seconds: i64) {
    world
        .admin_with(
            &format!("PATCH /admin/sales/{id}"),
            json!({"ends_at": in_seconds(seconds)}),
        )
        .await
        .is(200);
}

async fn lapse(world: &World, order: &Value) {
    let id = order["id"].as_str().unwrap().replace('-', "");
    world
        .sql(&format!(
            "UPDATE orders SET pay_by_ms = 1 WHERE id = x'{id}'"
        ))
        .await;
    world.until_state(order, "expired").await;
}

#[tokio::test]
async fn an_entry_that_has_lost_stays_lost_when_the_sale_is_extended() {
    let world = World::start().await;
    for has_looked in [true, false] {
        let (id, [lapsing, _], waiter) = sold_out_with_a_waiter(&world).await;
        move_end(&world, &id, -1).await;
        if has_looked {
            assert_eq!(
                waiter.call("GET /api/entries").await.is(200)["entries"][0]["state"],
                "lost"
            );
        }
        lapse(&world, &lapsing).await;
        move_end(&world, &id, 600).await;

        assert_eq!(waiter.entry(&id).await["state"], "lost");
        assert_eq!(world.sale(&id).await["waiting"], 0);
        world.until_status(&id, "open").await;
        waiter.win(&id).await;
        world.assert_clean_audit(&id).await;
    }
}

#[tokio::test]
async fn a_late_payment_passes_nobody_who_waits_in_a_sale_that_was_extended() {
    let world = World::start().await;
    let (id, [before, after], lost) = sold_out_with_a_waiter(&world).await;
    move_end(&world, &id, -1).await;
    lapse(&world, &before).await;
    move_end(&world, &id, 600).await;
    assert_eq!(world.pay(&before, "p").await.is(200)["state"], "paid");
    assert_eq!(
        lost.entry(&id).await["state"],
        "lost",
        "the payment took a unit that this buyer waits for"
    );

    until("the buyer waits anew", async || {
        lost.join(&id, "a:1").await.outcome() == "waiting"
    })
    .await;
    lapse(&world, &after).await;
    assert_eq!(world.pay(&after, "p").await.is(200)["state"], "refund_due");
    until("the buyer wins", async || {
        lost.entry(&id).await["state"] == "won"
    })
    .await;
}

#[tokio::test]
async fn a_late_payment_gets_a_blocked_buyer_no_unit() {
    let world = World::start().await;
    let id = world.create(sale(5, json!({}))).await;
    let orders = [
        world.shopper().win(&id).await,
        world.shopper().win(&id).await,
    ];
    lapse(&world, &orders[0]).await;
    let buyers = json!({"buyers": [orders[0]["buyer"], orders[1]["buyer"]]});
    world
        .admin_with(&format!("POST /admin/sales/{id}/block"), buyers)
        .await
        .is(200);

    let late = world.pay(&orders[0], "p").await.is(200);
    assert_eq!(
        (&late["state"], &late["reason"]),
        (&json!("refund_due"), &json!("forbidden"))
    );
    assert_eq!(
        world.pay(&orders[1], "p").await.is(200)["state"],
        "paid",
        "a block cancels no hold"
    );
}

#[tokio::test]
async fn a_late_payment_takes_no_unit_from_a_draw_that_is_still_writing_its_winners() {
    let world = World::start().await;
    let id = world.create(sale(2, json!({"mode": "draw"}))).await;
    let entries = [
        world.shopper().buy(&id, "a:1").await.body,
        world.shopper().buy(&id, "a:1").await.body,
    ];
    world.close_draw_at(&id, harness::now()).await;
    let order = world.until_won(&entries[0]).await;
    lapse(&world, &order).await;

    // A draw that has more winners to write, and whose next step is not yet due.
    let under_way = "JSON_SET(draw, '$.phase', 'drawing', '$.draws_at', '2999-01-01T00:00:00Z')";
    world
        .sql(&format!(
            "UPDATE sales SET draw = {under_way}, version = version + 1"
        ))
        .await;
    assert_eq!(world.pay(&order, "p").await.is(200)["state"], "refund_due");
}

#[tokio::test]
async fn a_link_to_a_deleted_sale_counts_for_nothing_in_the_next_with_its_id() {
    let world = World::start().await;
    for mode in ["first_come", "draw"] {
        let id = world
            .create(sale(5, json!({"test": true, "mode": mode})))
            .await;
        let shopper = world.shopper();
        let links = [
            shopper.link(&id, "a:1").await,
            shopper.link(&id, "a:1").await,
        ];
        harness::api::insist(|| shopper.send(&links[0])).await;
        world
            .admin(&format!("DELETE /admin/sales/{id}"))
            .await
            .is(204);
        world
            .create(sale(
                5,
                json!({"id": id, "mode": mode, "invited_group": "members"}),
            ))
            .await;

        for link in &links {
            harness::api::insist(|| shopper.send(link))
                .await
                .refused(410, "link_expired");
        }
        let real = world.sale(&id).await;
        assert_eq!(
            (&real["order_count"], &real["entries"]),
            (&json!(0), &json!(0))
        );
    }
}
