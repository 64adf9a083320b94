//! A first-come sale's waitlist.

use futures_util::future::join_all;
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

async fn queue(api: &Api, sale: &str) -> Vec<Value> {
    let entries = api
        .list(&format!("/admin/sales/{sale}/waitlist?"), "entries")
        .await;
    assert!(
        entries
            .iter()
            .zip(1..)
            .all(|(entry, place)| entry["place"] == place),
        "{entries:?}"
    );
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
