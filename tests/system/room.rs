//! The waiting room, through the real edge: tickets, turns, and what it works with.

mod fairness;
mod faults;
mod returns;

use futures_util::future::join_all;
use harness::{Api, Shopper, Waiter, World, in_seconds, item, merged, sale, sleep_ms, until};
use serde_json::{Value, json};

/// A waiting room that is open, for a sale that [`start`] starts. So no test races the clock.
fn room(stock: u32, changes: Value) -> Value {
    let terms = json!({"mode": "waiting_room", "starts_at": in_seconds(900)});
    sale(stock, merged(terms, changes))
}

async fn edit(api: &Api, id: &str, fields: Value) -> harness::Answer {
    api.admin_with(&format!("PATCH /admin/sales/{id}"), fields)
        .await
}

async fn start(api: &Api, id: &str) {
    edit(api, id, json!({"starts_at": in_seconds(0)}))
        .await
        .is(200);
}

/// It returns once the origin has heard of them all, if the census can count so many exactly.
async fn join_all_of(api: &Api, id: &str, shoppers: &[Shopper]) -> Vec<Waiter> {
    let mut waiters = Vec::new();
    for some in shoppers.chunks(50) {
        waiters.extend(join_all(some.iter().map(|shopper| shopper.join_room(id))).await);
    }
    let least = shoppers.len().min(256) as u64;
    until("the origin has counted them", async || {
        api.room(id).await["people"].as_u64() >= Some(least)
    })
    .await;
    waiters
}

/// A sale that has started and is paused, with its crowd in the order of their places.
async fn paused_line(world: &World, sale: Value, people: usize) -> (String, Vec<Waiter>) {
    let id = world.create(sale).await;
    let waiters = join_all_of(world, &id, &world.shoppers(people)).await;
    world
        .admin(&format!("POST /admin/sales/{id}/pause"))
        .await
        .is(200);
    start(world, &id).await;
    until("places are told", async || {
        !waiters[0].turn("a").await.body["place"].is_null()
    })
    .await;

    let mut placed = Vec::new();
    for waiter in waiters {
        placed.push((
            waiter.turn("a").await.is(200)["place"].as_u64().unwrap(),
            waiter,
        ));
    }
    placed.sort_by_key(|(place, _)| *place);
    let (places, line): (Vec<_>, _) = placed.into_iter().unzip();
    assert_eq!(places, Vec::from_iter(1..=people as u64));
    (id, line)
}

async fn resume(api: &Api, id: &str) {
    api.admin(&format!("POST /admin/sales/{id}/resume"))
        .await
        .is(200);
    until("the edge has heard", async || {
        api.edge(&format!("GET /api/sales/{id}")).await.body["status"] != "paused"
    })
    .await;
}

/// The indexes of those who get an order, when all do as the page does.
async fn winners(line: &[Waiter], sku: &str) -> Vec<usize> {
    let orders = join_all(line.iter().map(|waiter| waiter.wait_and_buy(sku))).await;
    (0..line.len())
        .filter(|&index| orders[index].is_some())
        .collect()
}

#[tokio::test]
async fn a_ticket_is_one_buyers_for_one_sale_and_a_link_needs_its_turn() {
    let world = World::start().await;
    let (id, line) = paused_line(&world, room(2, json!({})), 12).await;
    line[0].post("links", "a:1").await.refused(409, "paused");
    resume(&world, &id).await;
    let turn = line[0].wait_for("a", &["called"]).await;
    assert_eq!([&turn["place"], &turn["wait_seconds"]], [0, 0]);

    let last = &line[11];
    last.post("links", "a:1")
        .await
        .refused(409, "not_your_turn");
    last.shopper
        .ask(&id, "a:1")
        .await
        .refused(409, "not_your_turn");
    let with = |ticket: &str| Waiter {
        ticket: ticket.into(),
        ..last.clone()
    };
    let other_sale = world.create(room(2, json!({}))).await;
    let of_other_sale = last.shopper.join_room(&other_sale).await.ticket;
    for ticket in [&line[0].ticket, &of_other_sale, &last.ticket[1..], "?"] {
        with(ticket)
            .post("links", "a:1")
            .await
            .refused(403, "invalid_ticket");
        with(ticket).turn("a").await.refused(403, "invalid_ticket");
    }
    last.turn("z")
        .await
        .invalid("skus[0]: the sale has no item \"z\"");
    line[0].post("links", "z:1").await.invalid("lines[0].sku");

    // To join again is to go to the back, and the first ticket is as good as ever.
    let again = line[0].shopper.join_room(&id).await;
    again
        .post("links", "a:1")
        .await
        .refused(409, "not_your_turn");
    assert_eq!(line[0].buy("a:1").await.outcome(), "held");
    let frozen = edit(&world, &id, json!({"starts_at": in_seconds(60)})).await;
    frozen.refused(409, "wrong_state");
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_rooms_terms_are_checked_and_a_deleted_room_leaves_nothing() {
    let world = World::start().await;
    let create = async |sale| world.admin_with("POST /admin/sales", sale).await;
    let needs_mode = create(sale(1, json!({"admit_per_minute": 5}))).await;
    needs_mode.invalid("admit_per_minute: needs the mode");
    create(room(1, json!({"admit_per_minute": 0})))
        .await
        .invalid("admit_per_minute");
    let after_start = create(room(1, json!({"room_opens_at": in_seconds(901)}))).await;
    after_start.invalid("room_opens_at: must not be after");

    let shopper = world.shopper();
    let plain = world.create(sale(1, json!({}))).await;
    shopper
        .ask_room(&plain, json!({}))
        .await
        .refused(404, "not_found");
    let far = world
        .create(room(
            1,
            json!({"starts_at": in_seconds(1_900), "listed": true}),
        ))
        .await;
    let refusal = shopper
        .ask_room(&far, json!({}))
        .await
        .refused(409, "not_started");
    let shown = world.edge(&format!("GET /api/sales/{far}")).await.is(200);
    assert_eq!(refusal["starts_at"], shown["room_opens_at"]);
    assert_eq!(shown["mode"], "waiting_room");
    for list in ["GET /api/sales", "GET /api/sale-summaries"] {
        assert_eq!(
            world.edge(list).await.is(200)["sales"][0]["mode"],
            "waiting_room"
        );
    }
    world
        .edge(&format!("POST /api/sales/{far}/room"))
        .await
        .refused(401, "unauthorized");

    let terms = room(1, json!({"id": "reused"}));
    let id = world.create(terms.clone()).await;
    let waiter = join_all_of(&world, &id, &[shopper]).await.remove(0);
    world.admin("DELETE /admin/sales/reused").await.is(204);
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM rooms").await, 1);
    world.create(terms).await;
    until("the old ticket is void", async || {
        waiter.turn("a").await.status == 403
    })
    .await;
    assert_eq!(world.room(&id).await["people"], 0);
}

#[tokio::test]
async fn joining_and_waiting_cost_the_origin_only_its_snapshots() {
    let world = World::start().await;
    let id = world.create(room(5, json!({}))).await;
    let version = world.sale(&id).await["version"].take();
    let began = std::time::Instant::now();
    let before = world.metric("edge_requests_total").await;
    let waiters = join_all_of(&world, &id, &world.shoppers(600)).await;
    // More often than the buyer's throttle would allow.
    for _ in 0..30 {
        let turn = waiters[0].turn("a").await.is(200);
        assert_eq!(
            (&turn["state"], &turn["place"]),
            (&json!("before_start"), &Value::Null)
        );
        assert_eq!(turn["outlook"], "unlikely");
    }
    let requests = world.metric("edge_requests_total").await - before;
    assert!(
        requests <= 5.0 + 5.0 * began.elapsed().as_secs_f64(),
        "{requests}"
    );
    assert_eq!(world.sale(&id).await["version"], version);

    let status = world.edge(&format!("GET /api/sales/{id}/room")).await;
    assert_eq!(status.header("cache-control"), "public, max-age=1");
    let people = status.is(200)["people"].as_u64().unwrap();
    assert!((420..780).contains(&people), "{people}");
    let gauge = format!("room_tickets{{sale=\"{id}\"}}");
    until("the metric has them", async || {
        world.metric(&gauge).await == people as f64
    })
    .await;
    let shown = world
        .edge(&format!("GET /api/sales/{id}"))
        .await
        .is(200)
        .to_string();
    assert!(!shown.contains("secret") && !shown.contains("census"));
}

#[tokio::test]
async fn a_small_crowd_is_called_in_one_round_and_so_is_a_latecomer() {
    let world = World::start().await;
    let items = json!([item("a", 20), item("b", 20)]);
    let id = world.create(room(0, json!({"items": items}))).await;
    let waiters = join_all_of(&world, &id, &world.shoppers(30)).await;
    start(&world, &id).await;
    waiters[0].wait_for("a", &["called"]).await;
    for waiter in &waiters {
        assert_eq!(waiter.turn("b").await.is(200)["state"], "called");
    }
    assert_eq!(winners(&waiters[..10], "a").await.len(), 10);
    assert!(
        world
            .shopper()
            .join_room(&id)
            .await
            .wait_and_buy("a")
            .await
            .is_some()
    );
}

#[tokio::test]
async fn each_item_goes_to_the_first_who_are_there_and_a_sleeper_is_still_called() {
    let world = World::start().await;
    let product = json!([{"id": "p", "name": "P", "limit_per_buyer": 1}]);
    let sized = |sku, stock| merged(item(sku, stock), json!({"product": "p"}));
    let terms = json!({"products": product, "items": [sized("a", 2), sized("b", 4)]});
    let (id, line) = paused_line(&world, room(0, terms), 60).await;
    resume(&world, &id).await;

    let (for_a, for_b) = tokio::join!(winners(&line[..20], "a"), winners(&line[40..42], "b"));
    assert_eq!((for_a, for_b), (vec![0, 1], vec![0, 1]));
    assert_eq!(line[59].turn("a").await.is(200)["state"], "sold_out");

    // These were passed long ago, and change to the size that is left.
    assert_eq!(line[25].turn("b").await.is(200)["state"], "called");
    assert_eq!(line[25].buy("b:1").await.outcome(), "held");
    line[0].buy("b:1").await.refused(409, "limit_reached");
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn latecomers_follow_in_order_at_the_pace_that_the_staff_set() {
    let world = World::start().await;
    let terms = json!({"starts_at": in_seconds(-60), "admit_per_minute": 1});
    let id = world.create(room(50, terms)).await;
    let mut line = Vec::new();
    for shopper in world.shoppers(6) {
        line.push(shopper.join_room(&id).await);
        sleep_ms(5).await;
    }
    line[0].wait_for("a", &["called"]).await;
    sleep_ms(5_000).await;
    for (place, waiter) in line.iter().enumerate() {
        assert_eq!(waiter.turn("a").await.is(200)["place"], place);
    }
    assert!(line[5].turn("a").await.is(200)["wait_seconds"].as_u64() >= Some(240));

    edit(&world, &id, json!({"admit_per_minute": null}))
        .await
        .is(200);
    assert_eq!(winners(&line, "a").await.len(), 6);
}

#[tokio::test]
async fn members_go_first_and_the_public_have_a_shuffle_of_their_own() {
    let world = World::start().await;
    let terms = json!({"invited_group": "vip", "public_from": in_seconds(1_000)});
    let id = world.create(room(3, terms)).await;
    let public = join_all_of(&world, &id, &world.shoppers(10)).await;
    start(&world, &id).await;
    let member = Shopper::in_groups(&world, "member", &["vip"]);
    assert!(
        member
            .join_room(&id)
            .await
            .wait_and_buy("a")
            .await
            .is_some()
    );

    let turn = public[0].turn("a").await.is(200);
    assert_eq!(
        (&turn["state"], &turn["place"]),
        (&json!("before_start"), &Value::Null)
    );
    public[0]
        .post("links", "a:1")
        .await
        .refused(409, "not_started");
    edit(&world, &id, json!({"public_from": in_seconds(0)}))
        .await
        .is(200);
    assert_eq!(winners(&public, "a").await.len(), 2);

    let closed = world.create(room(3, json!({"invited_group": "vip"}))).await;
    let outsider = public[0].shopper.ask_room(&closed, json!({})).await;
    outsider.refused(403, "not_invited");
}

#[tokio::test]
async fn aliases_share_a_place_and_a_blocked_buyer_has_none() {
    let world = World::start().await;
    let id = world.create(room(1, json!({"limit_by": ["email"]}))).await;
    let alias = |number| {
        world
            .shopper()
            .with_email(&format!("ada+{number}@example.com"))
    };
    let aliases = join_all((0..20).map(async |it| alias(it).join_room(&id).await)).await;
    assert_eq!(aliases[0].turn("a").await.is(200)["people"], 1);

    let blocked = json!({"buyers": [aliases[0].shopper.id()]});
    let line = format!("POST /admin/sales/{id}/block");
    world.admin_with(&line, blocked).await.is(200);
    until("the edge refuses them", async || {
        aliases[0].turn("a").await.outcome() == "forbidden"
    })
    .await;
    let again = aliases[0].shopper.ask_room(&id, json!({})).await;
    again.refused(403, "forbidden");
}

#[tokio::test]
async fn turnstile_is_passed_once_and_a_ticket_from_before_it_keeps_its_place() {
    let (world, turnstile) = crate::bot_checks::with_turnstile().await;
    let id = world.create(room(1, json!({}))).await;
    let mut early = world.shopper().join_room(&id).await;
    edit(&world, &id, json!({"turnstile": true})).await.is(200);
    start(&world, &id).await;
    until("the ticket is called", async || {
        let line = world.edge(&format!("GET /api/sales/{id}/room")).await;
        line.is(200)["items"][0]["called"] == 1
    })
    .await;
    early
        .post("links", "a:1")
        .await
        .refused(403, "challenge_failed");
    early.turn("a").await.refused(403, "challenge_failed");
    let stranger = world
        .shopper()
        .ask_room(&id, json!({"turnstile_token": "bad"}))
        .await;
    stranger.refused(403, "challenge_failed");

    let body = json!({"ticket": early.ticket, "turnstile_token": "good-1"});
    let turn = early.shopper.ask_room(&id, body).await.is(200);
    assert_eq!(turn["state"], "called");
    early.ticket = turn["ticket"].as_str().unwrap().into();
    assert!(early.wait_and_buy("a").await.is_some());
    assert_eq!(turnstile.received().len(), 2);
}
