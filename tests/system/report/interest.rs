//! The count of who asked, through the real edge.

use doorbuster_shared::forward::INTEREST_HEADER;
use doorbuster_shared::interest::{MarkKey, News, Subject};
use futures_util::{StreamExt, stream};
use harness::world::run_sql;
use harness::{Answer, Api, Shopper, World, in_seconds, item, sale, until};
use serde_json::{Value, json};

use super::{assert_has, report, until_reported};

fn two_sizes(stock: u32, terms: Value) -> Value {
    let items = json!({"items": [item("a", stock), item("b", stock)]});
    sale(0, harness::merged(items, terms))
}

/// So many new buyers each do this, a few at a time.
async fn crowd(api: &Api, buyers: usize, visit: impl AsyncFn(Shopper)) {
    let visits = stream::iter(api.shoppers(buyers)).for_each_concurrent(16, |it| visit(it));
    visits.await;
}

async fn until_counted(api: &Api, sale: &str, missed_out: u64, wanted_by: [u64; 2]) {
    until_reported(api, sale, json!({"missed_out": missed_out})).await;
    until(
        &format!("the sizes are wanted by {wanted_by:?}"),
        async || {
            let report = report(api, sale).await;
            [0, 1].map(|size| &report["items"][size]["wanted_by"]) == wanted_by
        },
    )
    .await;
}

/// Two win, and the rest hear `sold_out` or join the waitlist.
async fn first_come(world: &World) -> String {
    let id = world.create(two_sizes(1, json!({"waitlist": true}))).await;
    for size in ["a:1", "b:1"] {
        assert_eq!(world.shopper().buy(&id, size).await.outcome(), "held");
    }
    world.until_status(&id, "sold_out").await;
    crowd(world, 40, async |shopper| {
        for _ in 0..2 {
            shopper.ask(&id, "a:1").await;
        }
    })
    .await;
    crowd(world, 5, async |shopper| {
        shopper.ask(&id, "a:1").await;
        shopper.ask(&id, "b:1").await;
    })
    .await;
    crowd(world, 7, async |it| {
        assert_eq!(it.join(&id, "b:1").await.outcome(), "waiting")
    })
    .await;
    id
}

/// Two win. Some enter and lose, and some never send their link.
async fn draw(world: &World) -> String {
    let id = world.create(two_sizes(2, json!({"mode": "draw"}))).await;
    crowd(world, 20, async |it| {
        assert_eq!(it.buy(&id, "a:1").await.outcome(), "entered")
    })
    .await;
    crowd(world, 6, async |it| drop(it.link(&id, "b:1").await)).await;
    world.close_draw_at(&id, harness::now()).await;
    world.until_phase(&id, "decided").await;
    id
}

/// One wins. Some wait and leave, with a size or none, and some ask out of turn.
async fn room(world: &World) -> String {
    let terms = json!({"mode": "waiting_room", "starts_at": in_seconds(900)});
    let id = world.create(two_sizes(40, terms)).await;
    let winner = world.shopper().join_room(&id).await;
    crowd(world, 10, async |it| drop(it.join_room(&id).await)).await;
    crowd(world, 15, async |it| {
        drop(it.join_room(&id).await.turn("b").await.is(200))
    })
    .await;
    let start = json!({"starts_at": in_seconds(0)});
    let line = format!("PATCH /admin/sales/{id}");
    world.admin_with(&line, start).await.is(200);
    winner.wait_and_buy("a").await.unwrap();
    crowd(world, 4, async |it| {
        drop(it.ask(&id, "a:1").await.refused(409, "not_your_turn"))
    })
    .await;
    id
}

#[tokio::test]
async fn every_mode_is_counted_over_two_origins_and_outlasts_a_restart_and_settling() {
    let world = World::with_stores().await.serving(2).await;
    let (first_come, draw, room) = tokio::join!(first_come(&world), draw(&world), room(&world));
    let assert_counted = async |api: &Api| {
        until_counted(api, &first_come, 52, [46, 13]).await;
        until_counted(api, &draw, 24, [20, 6]).await;
        until_counted(api, &room, 29, [5, 15]).await;
    };
    assert_counted(&world.origin(0)).await;

    for order in world.orders(&first_come, "held").await {
        world.pay(&order, crate::payments::id(&order)).await.is(200);
    }
    let close = format!("POST /admin/sales/{first_come}/close");
    world.admin(&close).await.is(200);
    let is_settled = async || world.sale(&first_come).await["settled_at"].is_string();
    until("the sale has settled", is_settled).await;
    for name in ["edge", "origin-0", "origin-1"] {
        world.kill(name).await;
    }
    world.revive("origin-1").await;
    assert_counted(&world.origin(1)).await;
}

#[tokio::test]
async fn a_crowd_too_large_to_be_exact_is_counted_closely_by_few_calls() {
    let world = World::start().await;
    let id = world.create(two_sizes(0, json!({}))).await;
    let before = world.metric("edge_requests_total").await;
    let began = std::time::Instant::now();
    crowd(&world, 3_000, async |shopper| {
        let answer = harness::api::insist(|| shopper.ask(&id, "a:1")).await;
        answer.refused(409, "sold_out");
    })
    .await;

    until_reported(&world, &id, json!({"missed_out": 3_000})).await;
    until("the size's estimate is within a tenth", async || {
        let wanted_by = report(&world, &id).await["items"][0]["wanted_by"].as_u64();
        (2_700..3_300).contains(&wanted_by.unwrap())
    })
    .await;
    // The clock sets the pace, and not the crowd.
    let calls = world.metric("edge_requests_total").await - before;
    assert!(
        calls <= 10.0 + 3.0 * began.elapsed().as_secs_f64(),
        "{calls}"
    );
}

#[tokio::test]
async fn news_that_an_origin_took_to_its_death_is_sent_again() {
    let world = World::start().await;
    let id = world.create(two_sizes(0, json!({}))).await;
    world.shopper().buy(&id, "a:1").await;
    until_counted(&world, &id, 1, [1, 0]).await;

    let mut lock = world.mysql().await;
    run_sql(&mut lock, "BEGIN; SELECT 1 FROM interest FOR UPDATE").await;
    crowd(&world, 10, async |it| drop(it.buy(&id, "b:1").await)).await;
    until("the origin has failed to store it", async || {
        let log = world.server("origin-0").log();
        log.contains("who asked was not stored")
    })
    .await;
    world.kill("origin-0").await;
    run_sql(&mut lock, "ROLLBACK").await;
    world.revive("origin-0").await;
    // After a long outage it takes a request, of any shopper's page, to have the isolate try again.
    until("all are counted", async || {
        world.edge(&format!("GET /api/sales/{id}")).await;
        report(&world, &id).await["missed_out"] == 11
    })
    .await;
}

#[tokio::test]
async fn nothing_of_a_deleted_sale_and_no_nonsense_is_counted() {
    let world = World::start().await;
    let terms = json!({"id": "again", "test": true});
    let create = async || {
        world.create(two_sizes(0, terms.clone())).await;
        let key = world.snapshot("again").await.is(200)["mark_key"].as_u64();
        MarkKey(key.unwrap())
    };
    let has_receipt = async |news: &str| {
        let request = || world.as_edge("GET /snapshot/sales/again");
        let answer = Answer::of(request().header(INTEREST_HEADER, news)).await;
        assert_eq!(answer.status, 200);
        !answer.header(INTEREST_HEADER).is_empty()
    };
    let send = async |key, marks: &[u32]| {
        let part = |name| (Subject::named(name).unwrap(), marks.to_vec());
        let parts = ["", "a", "no-such-item"].map(part).into();
        let news = News { key, parts }.to_string();
        until("there is a receipt", async || has_receipt(&news).await).await;
    };
    let rows = async || world.sql_number("SELECT COUNT(*) FROM interest").await;

    let old_key = create().await;
    send(old_key, &[1, 2, 3]).await;
    send(old_key, &[3, 4]).await;
    assert_has(&report(&world, "again").await, json!({"missed_out": 4}));
    assert_eq!(rows().await, 2);
    world.admin("DELETE /admin/sales/again").await.is(204);

    let new_key = create().await;
    send(old_key, &[5, 6]).await;
    assert!(!has_receipt("nonsense").await);
    assert_eq!(rows().await, 0);
    send(new_key, &[7]).await;
    assert_has(&report(&world, "again").await, json!({"missed_out": 1}));
}
