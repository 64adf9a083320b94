//! A first-come sale's waitlist.

use futures_util::future::join_all;
use harness::api::insist;
use harness::shopper::lines;
use harness::{Api, Shopper, World, item, sale, until};
use serde_json::{Value, json};

/// Joins as soon as the edge has seen the sell-out.
async fn join(shopper: &Shopper, sale: &str, wanted: &str) -> Value {
    let joined = async || {
        Some(shopper.join(sale, wanted).await).filter(|answer| answer.outcome() != "wrong_state")
    };
    let answer = harness::eventually("the edge sends the buyer to the waitlist", joined).await;
    assert_eq!(answer.outcome(), "waiting", "{}", answer.body);
    answer.body
}

/// The buyers who wait, once each one's place has been checked against those ahead.
async fn queue(api: &Api, sale: &str) -> Vec<Value> {
    let entries = api
        .list(&format!("/admin/sales/{sale}/waitlist?"), "entries")
        .await;
    let skus = |entry: &Value| -> Vec<Value> {
        let lines = entry["lines"].as_array().unwrap();
        lines.iter().map(|line| line["sku"].clone()).collect()
    };
    let wanted: Vec<_> = entries.iter().map(skus).collect();
    for (index, entry) in entries.iter().enumerate() {
        let is_rival = |other: &&Vec<Value>| other.iter().any(|sku| wanted[index].contains(sku));
        let ahead = wanted[..index].iter().filter(is_rival).count();
        assert_eq!(entry["place"], ahead + 1, "{entry}");
    }
    entries.iter().map(|entry| entry["buyer"].clone()).collect()
}

#[tokio::test]
async fn freed_units_go_down_the_queue_and_only_then_to_the_public() {
    let world = World::start_with(&[("BUYER_LIMIT", "1000")]).await;
    let id = world
        .create(sale(1, json!({"waitlist": true, "waitlist_size": 3})))
        .await;
    let [buyer, first, second, third, late] = std::array::from_fn(|_| world.shopper());
    first.join(&id, "a:1").await.refused(409, "wrong_state");
    let order = buyer.win(&id).await;
    assert_eq!(
        first.buy(&id, "a:1").await.refused(409, "sold_out")["waitlist"],
        true
    );
    let entries = [
        join(&first, &id, "a:1").await,
        join(&second, &id, "a:1").await,
    ];
    assert_eq!(first.join(&id, "a:1").await.is(200), entries[0]);
    buyer.join(&id, "a:1").await.refused(409, "limit_reached");
    assert_eq!(join(&third, &id, "a:1").await["place"], 3);

    until("it is full", async || {
        world.edge(&format!("GET /api/sales/{id}")).await.body["waitlist_open"] == false
    })
    .await;
    let refusal = late.join(&id, "a:1").await;
    assert_eq!(
        (refusal.outcome(), refusal.header("x-request-id")),
        ("waitlist_full", ""),
        "it ends at the edge"
    );
    assert_eq!(
        late.buy(&id, "a:1")
            .await
            .refused(409, "sold_out")
            .get("waitlist"),
        None
    );

    for _ in 0..2 {
        assert_eq!(second.leave(&id).await.is(200)["state"], "left");
    }
    assert_eq!(third.entry(&id).await["place"], 2);
    until("there is room", async || {
        second.join(&id, "a:1").await.outcome() == "waiting"
    })
    .await;
    assert_eq!(
        queue(&world, &id).await,
        [first.id(), third.id(), second.id()]
    );

    buyer.cancel(&order).await.is(200);
    late.buy_at_origin(&id, "a:1")
        .await
        .refused(409, "sold_out");
    let offered = world.until_won(&entries[0]).await;
    assert_eq!(
        (&offered["state"], &offered["buyer"]),
        (&json!("held"), &json!(first.id()))
    );
    assert_eq!(first.entry(&id).await["order_id"], offered["id"]);
    assert_eq!(
        world.history(&offered).await,
        ["order.held", "waitlist.offered"]
    );
    first.leave(&id).await.refused(409, "wrong_state");

    world.restock(&id, "more", 3).await.is(200);
    world.until_status(&id, "open").await;
    assert_eq!(
        (world.counts(&id).await, queue(&world, &id).await.len()),
        ([4, 3, 0, 1], 0)
    );
    late.win(&id).await;

    let events = world.list("/admin/events?", "events").await;
    let about_entries = events
        .iter()
        .filter(|event| event["data"].get("place").is_some());
    let seen: Vec<_> = about_entries
        .map(|event| format!("{} {}", event["type"], event["data"]["place"]))
        .collect();
    let joined = |place| format!("\"waitlist.joined\" {place}");
    assert_eq!(
        seen,
        [
            joined(1),
            joined(2),
            joined(3),
            "\"waitlist.left\" null".into(),
            joined(3)
        ]
    );
    let own = second.call("GET /api/entries").await.is(200);
    assert_eq!(
        [0, 1].map(|at| &own["entries"][at]["state"]),
        ["won", "left"]
    );
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn an_entry_that_cannot_be_filled_keeps_its_place_and_blocks_nobody() {
    let world = World::start().await;
    let changes = json!({
        "waitlist": true, "limit_per_buyer": 2, "items": [item("a", 0), item("b", 0), item("c", 9)],
    });
    let id = world.create(sale(0, changes)).await;
    let [pair, both, blocked, sated, single] = std::array::from_fn(|_| world.shopper());
    let mut entries = Vec::new();
    for (shopper, wanted) in [
        (&pair, "a:2"),
        (&both, "a:1 b:1"),
        (&blocked, "a:1"),
        (&sated, "a:1"),
        (&single, "a:1"),
    ] {
        entries.push(join(shopper, &id, wanted).await);
    }
    pair.join(&id, "a:1").await.refused(409, "already_exists");
    world
        .admin_with(
            &format!("POST /admin/sales/{id}/block"),
            json!({"buyers": [blocked.id()]}),
        )
        .await
        .is(200);
    assert_eq!(sated.buy(&id, "c:2").await.outcome(), "held");

    world
        .admin(&format!("POST /admin/sales/{id}/pause"))
        .await
        .is(200);
    assert_eq!(
        world.restock(&id, "one", 1).await.is(200)["items"][0]["for_waitlist"],
        1
    );
    world.until_status(&id, "paused").await;
    assert_eq!(
        world.edge(&format!("GET /api/sales/{id}")).await.body["items"][0]["available"],
        0
    );
    assert_eq!(
        queue(&world, &id).await.len(),
        5,
        "nothing is offered during a pause"
    );
    world
        .admin(&format!("POST /admin/sales/{id}/resume"))
        .await
        .is(200);
    let order = world.until_won(&entries[4]).await;
    let states = async || {
        world
            .entries(&id)
            .await
            .iter()
            .map(|entry| entry["state"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        states().await,
        ["waiting", "waiting", "excluded", "lost", "won"]
    );

    // One unit fits nobody, so the public may have it. With a second, the head of the queue is
    // served.
    single.cancel(&order).await.is(200);
    until("it is on offer", async || {
        world.edge(&format!("GET /api/sales/{id}")).await.body["items"][0]["available"] == 1
    })
    .await;
    world.restock(&id, "two", 1).await.is(200);
    world.until_won(&entries[0]).await;
    world
        .admin(&format!("POST /admin/sales/{id}/close"))
        .await
        .is(200);
    assert_eq!(states().await, ["won", "lost", "excluded", "lost", "won"]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn with_two_origins_and_holds_that_keep_lapsing_each_entry_is_served_once_and_in_order() {
    let world = World::with_stores()
        .await
        .set(&[("ADDRESS_LIMIT", "100000")])
        .serving(2)
        .await;
    let id = world
        .create(sale(
            0,
            json!({"waitlist": true, "waitlist_size": 40, "pay_within_seconds": 1}),
        ))
        .await;
    let shoppers = world.shoppers(60);
    let answers = join_all(shoppers.iter().map(|shopper| shopper.join(&id, "a:1"))).await;
    assert_eq!(
        [
            crate::stock::count(&answers, "waiting"),
            crate::stock::count(&answers, "waitlist_full")
        ],
        [40, 20]
    );
    let line = queue(&world, &id).await;

    world.restock(&id, "key", 10).await.is(200);
    until("every offer has lapsed", async || {
        world.orders(&id, "expired").await.len() == 40
    })
    .await;
    let served: Vec<_> = world
        .orders(&id, "expired")
        .await
        .iter()
        .map(|order| order["buyer"].clone())
        .collect();
    assert_eq!(served, line);
    world.until_status(&id, "open").await;
    assert_eq!(world.counts(&id).await, [10, 0, 0, 10]);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_place_counts_only_those_ahead_who_wait_for_one_of_the_same_items() {
    let world = World::start().await;
    for limit in [1, 2] {
        let items = [item("41", 0), item("42", 0), item("a", 0)];
        let changes = json!({"waitlist": true, "limit_per_buyer": limit, "items": items});
        let id = world.create(sale(0, changes)).await;
        let shoppers = world.shoppers(5);
        let wishes = [
            ("42:1", 1),
            ("42:1", 2),
            ("42:1", 3),
            ("41:1", 1),
            ("a:1", 1),
        ];
        for (shopper, (wanted, place)) in shoppers.iter().zip(wishes) {
            assert_eq!(join(shopper, &id, wanted).await["place"], place);
        }
        if limit == 2 {
            assert_eq!(join(&world.shopper(), &id, "a:1 41:1").await["place"], 3);
            assert_eq!(join(&world.shopper(), &id, "41:1 a:1").await["place"], 4);
            assert_eq!(join(&world.shopper(), &id, "41:1").await["place"], 4);
        }
        shoppers[0].leave(&id).await.is(200);
        assert_eq!(shoppers[2].entry(&id).await["place"], 2);
        assert_eq!(shoppers[3].entry(&id).await["place"], 1);
        assert_eq!(queue(&world, &id).await[0], shoppers[1].id());
    }
}

#[tokio::test]
async fn in_a_long_draws_queue_places_follow_those_who_leave_through_any_origin() {
    let world = World::with_stores().await.serving(2).await;
    let items = [item("a", 3), item("b", 40), item("c", 1)];
    let changes = json!({"limit_per_buyer": 2, "items": items});
    let id = world.create(crate::draw::draw(0, changes)).await;
    let baskets = ["a:1", "b:1", "c:1", "c:1 a:1"].map(|it| format!("'{}'", lines(it)));
    let basket = format!("ELT(n % 4 + 1, {})", baskets.join(","));
    world.fill_with_entries(&id, 3_500, &basket).await;
    world
        .sql(
            "INSERT INTO buyers (buyer_key, id) \
             SELECT buyer_key, CONCAT('filler-', entry_no) FROM entries",
        )
        .await;
    world.close_draw_at(&id, harness::now()).await;
    world.until_phase(&id, "decided").await;

    let before = queue(&world, &id).await;
    assert!(before.len() > 3_400);
    let leave = format!("POST /sales/{id}/leave");
    for at in [0, 1_500, before.len() - 1] {
        let leaver = Shopper::new(&world.origin(1), before[at].as_str().unwrap());
        insist(|| leaver.call_origin(&leave)).await.is(200);
    }
    assert_eq!(queue(&world, &id).await.len(), before.len() - 3);

    let buyer = before[3_000].as_str().unwrap();
    let listed = format!("/admin/sales/{id}/entries?buyer={buyer}&");
    let at_edge = Shopper::new(&world, buyer).entry(&id).await;
    assert_eq!(world.list(&listed, "entries").await, [at_edge]);
}
