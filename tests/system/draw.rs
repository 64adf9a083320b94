//! Draws, from entering to the queue that follows. `cli/verify.rs` tampers with their proofs.

use std::collections::HashSet;

use doorbuster_shared::timestamp::Timestamp;
use futures_util::{StreamExt, future::join_all, stream};
use harness::api::insist;
use harness::mock::Mock;
use harness::world::run_sql;
use harness::{World, in_seconds, merged, now, sale, time, until};
use serde_json::{Value, json};

use crate::cli::Cli;

pub fn draw(stock: u32, changes: Value) -> Value {
    sale(stock, merged(json!({"mode": "draw"}), changes))
}

/// New buyers' entries, made at the origin side by side. The ledger may have them in another order.
pub async fn enter(world: &World, id: &str, buyers: usize) -> Vec<Value> {
    let enter = async |shopper: harness::Shopper| shopper.buy_at_origin(id, "a:1").await;
    let answers: Vec<_> = stream::iter(world.shoppers(buyers))
        .map(enter)
        .buffered(200)
        .collect()
        .await;
    assert_eq!(crate::stock::count(&answers, "entered"), buyers);
    answers.into_iter().map(|answer| answer.body).collect()
}

async fn by_rank(world: &World, id: &str) -> Vec<Value> {
    let mut entries = world.entries(id).await;
    entries.retain(|entry| entry["rank"].is_u64());
    entries.sort_by_key(|entry| entry["rank"].as_u64());
    entries
}

async fn assert_verifies(world: &World, id: &str) -> Value {
    let proof = format!("{}/api/sales/{id}/proof", world.env.get("EDGE_URL"));
    let is_shown = async || {
        world.edge(&format!("GET /api/sales/{id}")).await.body["draw"]["phase"] == "decided"
    };
    until("the edge knows the result", is_shown).await;
    Cli::of(world).json(&format!("verify {proof}")).await
}

#[tokio::test]
async fn a_buyer_enters_once_and_the_ledger_ends_it_on_time() {
    let world = World::start().await;
    let id = world
        .create(draw(1, json!({"starts_at": in_seconds(600)})))
        .await;
    let shopper = world.shopper();
    let edit = format!("PATCH /admin/sales/{id}");
    shopper
        .buy_at_origin(&id, "a:1")
        .await
        .refused(409, "not_started");
    let link = shopper.sign(&id, "a:1", 600_000);
    let opened = world
        .admin_with(
            &edit,
            json!({"starts_at": in_seconds(-1), "ends_at": in_seconds(8)}),
        )
        .await
        .is(200);
    let entry = insist(|| shopper.send(&link)).await.body;
    shopper
        .buy_at_origin(&id, "a:1")
        .await
        .refused(409, "limit_reached");
    world
        .shopper()
        .buy_at_origin(&id, "a:2")
        .await
        .refused(409, "limit_reached");
    assert_eq!(
        (&entry["state"], &opened["draw"]["draws_at"]),
        (&json!("entered"), &opened["ends_at"])
    );
    assert_eq!(entry["receipt"].as_str().unwrap().split('.').count(), 3);
    world
        .admin_with(&edit, json!({"ends_at": in_seconds(600)}))
        .await
        .refused(409, "wrong_state");
    world
        .admin(&format!("DELETE /admin/sales/{id}"))
        .await
        .refused(409, "wrong_state");

    let decided = world.until_phase(&id, "decided").await;
    assert!(
        time(&decided["frozen_at"]) >= time(&opened["ends_at"])
            && decided["beacon"] == opened["draw"]["beacon"]
    );
    world
        .shopper()
        .buy_at_origin(&id, "a:1")
        .await
        .refused(409, "ended");
    let again = insist(|| shopper.send(&link)).await.is(200);
    assert_eq!(
        (&again["state"], &again["order_id"], &again["receipt"]),
        (&json!("won"), &entry["id"], &entry["receipt"])
    );
    assert_eq!(world.history(&entry).await, ["order.held", "draw.won"]);
}

#[tokio::test]
async fn winners_get_orders_in_rank_order_and_freed_units_go_down_the_ranking() {
    let world = World::start().await;
    let id = world.create(draw(3, json!({}))).await;
    let shoppers = world.shoppers(10);
    let answers = join_all(shoppers.iter().map(|shopper| shopper.buy(&id, "a:1"))).await;
    assert_eq!(crate::stock::count(&answers, "entered"), 10);
    world
        .edge(&format!("GET /api/sales/{id}/proof"))
        .await
        .refused(409, "wrong_state");
    world
        .admin(&format!("POST /admin/sales/{id}/close"))
        .await
        .refused(409, "wrong_state");
    shoppers[1].leave(&id).await.refused(409, "wrong_state");
    shoppers[1]
        .join(&id, "a:1")
        .await
        .refused(409, "wrong_state");
    world
        .admin_with(
            &format!("POST /admin/sales/{id}/block"),
            json!({"buyers": [shoppers[0].id()]}),
        )
        .await
        .is(200);
    world.close_draw_at(&id, now()).await;

    assert_eq!(world.until_phase(&id, "decided").await["winners"], 3);
    assert_eq!(shoppers[0].entry(&id).await["state"], "excluded");
    let ranked = by_rank(&world, &id).await;
    let held = world.orders(&id, "held").await;
    assert_eq!(
        [0, 1, 2].map(|at| &held[at]["buyer"]),
        [0, 1, 2].map(|at| &ranked[at]["buyer"])
    );
    assert!(
        ranked[3..]
            .iter()
            .zip(1..)
            .all(|(entry, place)| entry["place"] == place)
            && ranked.len() == 9
    );
    let at_rank = |at: usize| {
        shoppers
            .iter()
            .find(|shopper| ranked[at]["buyer"] == shopper.id())
            .unwrap()
    };

    at_rank(3).leave(&id).await.is(200);
    at_rank(0).cancel(&held[0]).await.is(200);
    let moved_up = world.until_won(&ranked[4]).await;
    assert_eq!(
        world.history(&moved_up).await,
        ["order.held", "waitlist.offered"]
    );
    assert_eq!(at_rank(6).entry(&id).await["place"], 2);
    assert_eq!(
        world.pay(&held[0], "late").await.is(200)["state"],
        "refund_due"
    );
    assert_eq!(assert_verifies(&world, &id).await["winners"], 3);
    let proof = world
        .edge(&format!("GET /api/sales/{id}/proof"))
        .await
        .is(200)
        .to_string();
    assert!(ranked.iter().all(|it| {
        ["buyer", "id"]
            .iter()
            .all(|field| !proof.contains(it[field].as_str().unwrap()))
    }));
    world.assert_clean_audit(&id).await;

    // Once the queue is closed, a freed unit goes back to the shop.
    world
        .admin(&format!("POST /admin/sales/{id}/close"))
        .await
        .is(200);
    assert_eq!(at_rank(6).entry(&id).await["state"], "lost");
    world.act(&held[1], "cancel", json!({})).await.is(200);
    world.pay(&held[2], "p").await.is(200);
    world.pay(&moved_up, "q").await.is(200);
    until("it settles", async || {
        world.sale(&id).await["settled_at"].is_string()
    })
    .await;
    assert_eq!(world.counts(&id).await, [3, 0, 2, 1]);
    let events = world.list("/admin/events?", "events").await;
    let of_sale: Vec<_> = events
        .iter()
        .filter(|event| event["data"]["id"] == id)
        .map(|event| &event["type"])
        .collect();
    assert_eq!(of_sale, ["draw.frozen", "draw.decided", "sale.settled"]);

    world
        .admin_with(
            "POST /admin/buyers/erase",
            json!({"buyer": shoppers[0].id()}),
        )
        .await
        .is(204);
    assert_eq!(
        world
            .entries(&id)
            .await
            .iter()
            .filter(|entry| entry["buyer"].is_null())
            .count(),
        1
    );
    assert_eq!(world.sale(&id).await["blocked_count"], 0);
    assert_verifies(&world, &id).await;
}

#[tokio::test]
async fn a_draw_waits_for_its_drand_round_and_takes_no_other() {
    const ROUND_123: &str = "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486\
        d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";
    const ROUND_1000: &str = "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b1957\
        6350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39";
    let down = Mock::start(502).await;
    let relay = Mock::start(404).await;
    let world = World::start_with(&[("DRAND_URL", &format!("{},{}/", down.url, relay.url))]).await;
    let id = world.create(draw(2, json!({}))).await;
    let created = world.sale(&id).await;
    assert!(
        (60_000..63_000)
            .contains(&time(&created["draw"]["draws_at"]).ms_since(time(&created["ends_at"])))
    );
    enter(&world, &id, 5).await;

    // Only a round that is past has a recorded signature, so the draw is moved back to it.
    world
        .sql("UPDATE sales SET draw = JSON_SET(draw, '$.beacon.round', 1000)")
        .await;
    world
        .close_draw_at(&id, "2023-08-23T15:58:00Z".parse::<Timestamp>().unwrap())
        .await;
    let frozen = world.until_phase(&id, "frozen").await;
    assert_eq!(frozen["frozen_late"], true);
    world
        .restock(&id, "key", 1)
        .await
        .refused(409, "wrong_state");
    let proof = world
        .admin(&format!("GET /admin/sales/{id}/proof"))
        .await
        .is(200);
    assert_eq!(
        (&proof["entry_count"], &proof["entries"][4]["rank"]),
        (&json!(5), &json!(null))
    );

    relay.answer_by(|_| {
        (
            200,
            json!({"round": 1000, "signature": ROUND_123}).to_string(),
        )
    });
    until("it is refused", async || {
        world
            .server("origin-0")
            .log()
            .contains("not drand's for round 1000")
    })
    .await;
    assert!(
        world.sale(&id).await["draw"] == frozen && world.metric("draw_overdue_seconds").await > 0.0
    );
    relay.answer_by(|_| {
        (
            200,
            json!({"round": 1000, "signature": ROUND_1000}).to_string(),
        )
    });
    assert_eq!(
        world.until_phase(&id, "decided").await["reveal"],
        ROUND_1000
    );
    let path = format!(
        "GET /{}/public/1000 ",
        created["draw"]["beacon"]["chain"].as_str().unwrap()
    );
    assert!(
        relay
            .received()
            .iter()
            .all(|request| request.head.starts_with(&path))
    );
    let report = assert_verifies(&world, &id).await;
    assert!(
        report["winners"] == 2 && report["warnings"].to_string().contains("frozen after"),
        "{report}"
    );
}

#[tokio::test]
async fn a_draw_whose_origin_is_killed_half_way_is_finished_by_others() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(draw(2_200, json!({}))).await;
    let acknowledged = enter(&world, &id, 2_500).await;
    world.kill("origin-1").await;
    // An open transaction that has the 1,500th order's number stops the draw in its second step.
    let mut obstacle = world.mysql().await;
    let columns = "sale_no, order_no, id, state, version, created_at_ms, order_lines";
    run_sql(
        &mut obstacle,
        &format!("BEGIN; INSERT INTO orders ({columns}) VALUES (1, 1500, '', '', 0, 0, '')"),
    )
    .await;
    world.close_draw_at(&id, now()).await;
    assert_eq!(world.until_phase(&id, "drawing").await["winners"], 1_000);
    let early = world.orders(&id, "held").await;
    world.kill("origin-0").await;
    drop(obstacle);

    tokio::join!(world.revive("origin-0"), world.revive("origin-1"));
    assert_eq!(world.until_phase(&id, "decided").await["winners"], 2_200);
    assert_eq!(assert_verifies(&world, &id).await["entries"], 2_500);
    world.act(&early[0], "cancel", json!({})).await.is(200);
    let ranked = by_rank(&world, &id).await;
    world.until_won(&ranked[2_200]).await;
    let ids = |rows: &[Value]| {
        rows.iter()
            .map(|row| row["id"].to_string())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        HashSet::<String>::from_iter(ids(&ranked)),
        HashSet::from_iter(ids(&acknowledged))
    );
    assert_eq!(ids(&early), ids(&ranked[..1_000]));
    assert_eq!(
        ids(&world.orders(&id, "held").await),
        ids(&ranked[1..=2_200])
    );
    assert_eq!(world.counts(&id).await, [2_200, 2_200, 0, 0]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn an_entry_is_acknowledged_only_once_the_ledger_has_it() {
    let world = World::start().await;
    let id = world.create(draw(1, json!({"test": true}))).await;
    let shopper = world.shopper();
    let link = shopper.link(&id, "a:1").await;
    let lock = world.lock_sale(&id).await;
    shopper.send(&link).await.refused(503, "busy");
    drop(lock);
    assert_eq!(insist(|| shopper.send(&link)).await.outcome(), "entered");
    let late = world.shopper();
    let expired = -1;
    let link = late.sign(&id, "a:1", expired);
    insist(|| late.send(&link))
        .await
        .refused(410, "link_expired");
    assert_eq!(world.entries(&id).await.len(), 1);

    world
        .admin_with("POST /admin/buyers/erase", json!({"buyer": shopper.id()}))
        .await
        .refused(409, "wrong_state");
    world
        .admin_with("POST /admin/sales", draw(1, json!({"waitlist": true})))
        .await
        .invalid("waitlist");
    world
        .admin(&format!("DELETE /admin/sales/{id}"))
        .await
        .is(204);
    assert_eq!(
        world
            .sql_number("SELECT (SELECT COUNT(*) FROM buyers) + COUNT(*) FROM entries")
            .await,
        0
    );
}
