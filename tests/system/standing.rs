//! What a buyer has in a sale, on any device, and that those who have nothing never reach the
//! origin.

use std::time::Instant;

use doorbuster_shared::forward::ROSTER_PREFIX;
use doorbuster_shared::standing::roster::{PART_ROWS, Salt};
use futures_util::future::join_all;
use harness::api::insist;
use harness::shopper::lines;
use harness::{Answer, Shopper, World, eventually, item, merged, now, sale, until};
use serde_json::{Value, json};

use crate::draw::draw;
use crate::edge::scripted::{Origin, edge_before, snapshot};

fn nothing() -> Value {
    json!({"orders": [], "owned": [], "entry": null})
}

/// The buyer's standing, once the edge knows that they have something.
async fn standing(shopper: &Shopper, sale: &str) -> Value {
    eventually("the buyer has something", async || {
        let standing = insist(|| shopper.mine(sale)).await.is(200);
        Some(standing).filter(|standing| *standing != nothing())
    })
    .await
}

/// Checks that the edge says by itself that the buyer has nothing. Whatever it passes on to the
/// origin has a request id.
async fn assert_ends_at_edge(shopper: &Shopper, sale: &str) {
    let answer = insist(|| shopper.mine(sale)).await;
    assert_eq!(answer.header("x-request-id"), "");
    assert_eq!(answer.is(200), nothing());
}

#[tokio::test]
async fn a_winner_a_waiter_and_an_entrant_each_see_what_they_have() {
    let world = World::start_with(&[("BUYER_LIMIT", "1000")]).await;
    let changes = json!({
        "waitlist": true, "limit_per_buyer": 3, "items": [item("a", 2), item("b", 0)],
        "checkout_url": "https://shop.example/pay",
    });
    let id = world.create(sale(0, changes)).await;
    let lottery = world.create(draw(1, json!({}))).await;
    let [winner, waiter] = std::array::from_fn(|_| world.shopper());

    let given_up = winner.win(&id).await;
    let cancelled = winner.cancel(&given_up).await.is(200);
    let held = winner.buy(&id, "a:2").await.body;
    let expected = json!({
        "orders": [held, cancelled], "owned": [{"sku": "a", "quantity": 2}], "entry": null,
    });
    let fresh = format!("GET /api/sales/{id}/mine?fresh=true");
    assert_eq!(insist(|| winner.call(&fresh)).await.is(200), expected);
    assert_eq!(standing(&winner, &id).await, expected);

    let entry = waiter.join(&id, "b:1").await.body;
    let waiting = merged(nothing(), json!({"entry": entry}));
    assert_eq!(standing(&waiter, &id).await, waiting);

    waiter.buy(&lottery, "a:1").await;
    assert_eq!(
        standing(&waiter, &lottery).await["entry"]["state"],
        "entered"
    );
    assert_ends_at_edge(&winner, &lottery).await;
    world.close_draw_at(&lottery, now()).await;
    world.until_phase(&lottery, "decided").await;
    let won = standing(&waiter, &lottery).await;
    assert_eq!(won["entry"]["order_id"], won["orders"][0]["id"]);
    assert_eq!(won["orders"][0]["state"], "held");

    let anonymous = world.edge(&format!("GET /api/sales/{id}/mine")).await;
    anonymous.refused(401, "unauthorized");
    winner.mine("no-such-sale").await.refused(404, "not_found");
    let misspelt = format!("GET /api/sales/{id}/mine?fresh=yes");
    winner.call(&misspelt).await.invalid("fresh");
}

#[tokio::test]
async fn empty_handed_shoppers_reach_neither_the_origin_nor_a_throttle_while_others_win() {
    let world = World::start().await;
    let id = world.create(sale(100, json!({}))).await;
    let crowd = world.shoppers(300);
    let before = world.metric("edge_requests_total").await;
    let started = Instant::now();

    for _ in 0..3 {
        let winner = world.shopper();
        let order = winner.buy_at_origin(&id, "a:1").await.body;
        assert_eq!(standing(&winner, &id).await["orders"][0], order);
        for some in crowd.chunks(50) {
            join_all(some.iter().map(|shopper| assert_ends_at_edge(shopper, &id))).await;
        }
    }
    // Two calls for each winner, and a snapshot and a roster at a pace that the clock sets.
    let allowed = 6.0 + 10.0 * (started.elapsed().as_secs_f64() + 1.0);
    let calls = world.metric("edge_requests_total").await - before;
    assert!(calls <= allowed, "900 reads made {calls} calls");

    // Twice the buyer's limit, which only the reads that skip the roster count against.
    let keen = &crowd[0];
    join_all((0..40).map(|_| assert_ends_at_edge(keen, &id))).await;
    keen.ask(&id, "a:1").await.is(201);
    let fresh = format!("GET /api/sales/{id}/mine?fresh=true");
    let answers = join_all((0..40).map(|_| keen.call(&fresh))).await;
    assert!(crate::stock::count(&answers, "rate_limited") >= 10);
}

#[tokio::test]
async fn a_roster_of_several_parts_has_every_entrant_and_grows() {
    let world = World::start().await;
    let id = world.create(draw(1, json!({}))).await;
    let filled = 8 * PART_ROWS - 1;
    let basket = format!("'{}'", lines("a:1"));
    world.fill_with_entries(&id, filled, &basket).await;
    let entrant = |number: u64| Shopper::new(&world, &format!("filler-{number}"));
    for number in [filled, 1, PART_ROWS, PART_ROWS + 1, 7 * PART_ROWS + 1] {
        let entry = standing(&entrant(number), &id).await["entry"].take();
        assert_eq!(entry["state"], "entered");
    }

    // The first fills the last part, and the second begins another.
    for newcomer in world.shoppers(2) {
        let entry = newcomer.buy_at_origin(&id, "a:1").await.body;
        assert_eq!(standing(&newcomer, &id).await["entry"], entry);
        standing(&entrant(filled), &id).await;
    }
    assert_ends_at_edge(&world.shopper(), &id).await;
}

#[tokio::test]
async fn a_regular_sees_their_newest_orders_and_all_that_they_own() {
    let world = World::start().await;
    let id = world.create(sale(99, json!({"limit_per_buyer": 99}))).await;
    let regular = world.shopper();
    let mut orders = Vec::new();
    for _ in 0..25 {
        orders.insert(0, regular.buy_at_origin(&id, "a:2").await.body);
    }
    regular.cancel(&orders[24]).await.is(200);

    let expected = json!({
        "orders": orders[..20], "owned": [{"sku": "a", "quantity": 48}], "entry": null,
    });
    assert_eq!(standing(&regular, &id).await, expected);
}

#[tokio::test]
async fn nothing_of_a_deleted_sale_or_an_erased_buyer_counts() {
    let world = World::start().await;
    let [earlier, later] = std::array::from_fn(|_| world.shopper());
    let rehearsal = sale(5, json!({"test": true}));
    let id = world.create(rehearsal.clone()).await;
    earlier.win(&id).await;
    standing(&earlier, &id).await;

    let delete = format!("DELETE /admin/sales/{id}");
    world.admin(&delete).await.is(204);
    world.create(rehearsal).await;
    let order = later.buy_at_origin(&id, "a:1").await.body;
    assert_eq!(standing(&later, &id).await["orders"], json!([order]));
    assert_ends_at_edge(&earlier, &id).await;

    world.pay(&order, "paid").await.is(200);
    let close = format!("POST /admin/sales/{id}/close");
    world.admin(&close).await.is(200);
    until("the buyer is erased", async || {
        let buyer = json!({"buyer": later.id()});
        let answer = world.admin_with("POST /admin/buyers/erase", buyer).await;
        answer.status < 300
    })
    .await;
    assert_eq!(insist(|| later.mine(&id)).await.is(200), nothing());
}

#[tokio::test]
async fn after_a_restore_the_buyer_who_gets_a_lost_orders_number_is_found() {
    let world = World::start().await;
    let id = world.create(sale(5, json!({}))).await;
    let [kept, lost, next] = std::array::from_fn(|_| world.shopper());
    kept.win(&id).await;
    let version = world.sale(&id).await["version"].take();
    lost.win(&id).await;
    standing(&lost, &id).await;

    world
        .sql(&format!(
            "BEGIN; UPDATE sales SET order_count = 1, version = {version}; \
             DELETE FROM orders WHERE order_no = 2; UPDATE items SET held = 1; COMMIT"
        ))
        .await;
    until("the origin has gone back", async || {
        world.snapshot(&id).await.body["version"] == version
    })
    .await;
    let order = next.buy_at_origin(&id, "a:1").await.body;
    // The edge sees the same version as before, and no sign of the restore but its own absence.
    harness::sleep_ms(3_100).await;

    assert_eq!(standing(&next, &id).await["orders"], json!([order]));
    standing(&kept, &id).await;
    assert_ends_at_edge(&lost, &id).await;
}

#[tokio::test]
async fn an_edge_that_cannot_know_says_busy() {
    let world = World::start().await;
    let untouched = world.create(sale(5, json!({}))).await;
    let id = world.create(sale(5, json!({}))).await;
    let [winner, stranger] = std::array::from_fn(|_| world.shopper());
    winner.win(&id).await;
    standing(&winner, &id).await;

    world.kill("origin-0").await;
    for sale in [&id, &untouched] {
        until("the edge's copy is too old", async || {
            stranger.mine(sale).await.outcome() == "busy"
        })
        .await;
    }
    winner.mine(&id).await.refused(503, "busy");

    world.revive("origin-0").await;
    assert_ends_at_edge(&stranger, &id).await;
    standing(&winner, &id).await;
}

#[tokio::test]
async fn a_winner_finds_their_order_while_purchases_have_all_the_room() {
    let world = World::start_with(&[("MAX_PURCHASES", "8"), ("BUYER_LIMIT", "1000")]).await;
    let id = world.create(sale(1_000, json!({}))).await;
    let winner = world.shopper();
    let order = winner.win(&id).await;

    // With the sale locked, the crowd's purchases stay in the origin.
    let mut holder = world.mysql().await;
    harness::world::run_sql(&mut holder, "BEGIN; SELECT 1 FROM sales FOR UPDATE").await;
    let flood = async || {
        let buy = async |it: Shopper| it.send_to_origin(&it.sign(&id, "a:1", 60_000)).await;
        join_all(world.shoppers(16).into_iter().map(buy)).await
    };
    until(
        "a standing is read while other reads are shed",
        async || {
            flood().await;
            let is_shed = async || winner.call("GET /api/orders").await.outcome() == "busy";
            is_shed().await && winner.mine(&id).await.body["orders"][0] == order && is_shed().await
        },
    )
    .await;
}

#[tokio::test]
async fn a_roster_is_fetched_only_for_a_sale_that_has_buyers_and_has_changed() {
    let with_orders =
        |version, orders: u64| merged(snapshot("s", version, 5), json!({"order_count": orders}));
    let origin = Origin::start(&[with_orders(1, 0)]).await;
    let world = edge_before(&[&origin], &[]).await;
    let stranger = world.shopper();
    let ask_for_snapshots = async |count: usize| {
        let wanted = origin.heard("/snapshot/sales/").len() + count;
        until("more snapshots have come", async || {
            assert_ends_at_edge(&stranger, "s").await;
            origin.heard("/snapshot/sales/").len() >= wanted
        })
        .await;
    };
    ask_for_snapshots(2).await;
    assert_eq!(origin.heard(ROSTER_PREFIX).len(), 0);

    let roster = json!({
        "created_at": "2020-01-01T00:00:00Z", "version": 2, "age_ms": 0, "salt": Salt::new(1),
        "full_parts": [], "rest": "",
    });
    origin.answers(ROSTER_PREFIX, 200, roster);
    origin.has(&[with_orders(2, 1)]);
    ask_for_snapshots(5).await;
    // A stall of the test may cost one more.
    assert!((1..=2).contains(&origin.heard(ROSTER_PREFIX).len()));
}

#[tokio::test]
async fn beside_a_released_origin_a_standing_is_put_together_from_its_routes() {
    let order = |sale: &str| {
        json!({
            "id": "01890a5d-ac96-774b-bcce-b302099a8057", "version": 1, "sale": sale,
            "state": "held", "lines": [{"sku": "a", "quantity": 1, "price": 1}], "total": 1,
            "currency": "EUR", "currency_exponent": 2, "created_at": now(), "payments": [],
            "test": false,
        })
    };
    let origin = Origin::start(&[snapshot("s", 0, 5)]).await;
    let page = json!({"orders": [order("other"), order("s")], "next_cursor": null});
    origin.answers("/orders", 200, page.clone());
    let world = edge_before(&[&origin], &[]).await;
    let buyer = world.shopper();

    let found = standing(&buyer, "s").await;
    assert_eq!(found["orders"].as_array().unwrap().len(), 1);
    assert_eq!(found["owned"], json!([{"sku": "a", "quantity": 1}]));

    origin.answers(
        "/orders",
        200,
        merged(page.clone(), json!({"next_cursor": "more"})),
    );
    buyer.mine("s").await.refused(503, "busy");
    origin.answers("/orders", 200, page);
    origin.answers("/sales/s/entry", 503, json!({}));
    buyer.mine("s").await.refused(503, "busy");

    // A crowd is not let through.
    let ask = async |shopper: Shopper| -> Answer { shopper.mine("s").await };
    join_all(world.shoppers(400).into_iter().map(ask)).await;
    assert!(origin.heard("/sales/s/mine").len() < 300);
}
