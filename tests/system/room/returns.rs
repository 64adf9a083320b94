//! Units that come back after a sell-out go to the next in line, and not to the quickest.

use super::*;

/// Asks for a link as often as the throttle allows, and never stops.
async fn camp(camper: &Waiter) -> ! {
    loop {
        let link = camper.post("links", "a:1").await;
        if let Some(url) = link.body["url"].as_str() {
            camper.shopper.send(url).await;
        }
        sleep_ms(600).await;
    }
}

async fn buyers_of(api: &Api, id: &str) -> Vec<Value> {
    let orders = api.orders(id, "held").await;
    orders
        .into_iter()
        .map(|mut order| order["buyer"].take())
        .collect()
}

#[tokio::test]
async fn the_waitlist_is_for_those_who_were_near_and_is_served_in_the_lines_order() {
    let world = World::with_stores()
        .await
        .with_mail()
        .await
        .serving(1)
        .await;
    let items = json!([item("a", 1), item("b", 0)]);
    let terms = json!({"waitlist": true, "items": items});
    let (id, mut line) = paused_line(&world, room(0, terms), 60).await;
    resume(&world, &id).await;
    let order = line[0].wait_and_buy("a").await.unwrap();

    let near = line[3].wait_for("a", &["sold_out"]).await;
    assert_eq!([&near["waitlist"], &near["may_return"]], [true, true]);
    assert_eq!(line[59].turn("a").await.is(200)["waitlist"], false);
    line[59]
        .post("waitlist", "a:1")
        .await
        .refused(409, "not_your_turn");
    line[3]
        .shopper
        .join(&id, "a:1")
        .await
        .refused(409, "not_your_turn");

    line[3].shopper = line[3].shopper.clone().with_email("third@example.com");
    let mut entries = Vec::new();
    for (index, wanted) in [(9, "a:1"), (6, "a:1"), (2, "b:1"), (3, "a:1")] {
        let entry = harness::api::insist(|| line[index].post("waitlist", wanted))
            .await
            .is(201);
        assert_eq!(entry["place"], 1);
        entries.push(entry);
    }
    assert_eq!(line[9].shopper.entry(&id).await["place"], 3);

    line[0].shopper.cancel(&order).await.is(200);
    world.until_won(&entries[3]).await;
    world.mailbox().wait_for("third@example.com", "").await;
    world.restock(&id, "one more", 1).await.is(200);
    world.until_won(&entries[1]).await;
    assert_eq!(line[9].shopper.entry(&id).await["place"], 1);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn with_no_waitlist_a_lapsed_hold_calls_the_next_in_line() {
    let world = World::start().await;
    let (id, line) = paused_line(&world, room(1, json!({"pay_within_seconds": 5})), 30).await;
    resume(&world, &id).await;
    let order = line[0].wait_and_buy("a").await.unwrap();
    edit(&world, &id, json!({"pay_within_seconds": 900}))
        .await
        .is(200);
    world.until_state(&order, "expired").await;

    let next = async {
        line[1].wait_for("a", &["called"]).await;
        line[1].buy("a:1").await.is(201)
    };
    tokio::select! {
        _ = next => {}
        _ = camp(&line[20]) => {}
    }
    assert_eq!(buyers_of(&world, &id).await, [line[1].shopper.id()]);
}

#[tokio::test]
async fn a_camper_who_was_called_too_waits_behind_a_page_that_is_ahead() {
    let world = World::start().await;
    // A small crowd is called whole, so all but the first are passed over.
    let terms = json!({"items": [item("a", 1), item("b", 9)]});
    let (id, line) = paused_line(&world, room(0, terms), 3).await;
    resume(&world, &id).await;
    line[2].wait_for("a", &["called"]).await;
    let kept_link = line[2].post("links", "a:1").await.is(201);
    let order = line[0].buy("a:1").await.is(201);
    line[1].wait_for("a", &["sold_out"]).await;

    line[0].shopper.cancel(&order).await.is(200);
    let replayed =
        harness::api::insist(|| line[2].shopper.send(kept_link["url"].as_str().unwrap()));
    replayed.await.refused(410, "link_expired");
    let page = async {
        line[1].wait_for("a", &["called"]).await;
        line[1].buy("a:1").await
    };
    tokio::select! {
        answer = page => assert_eq!(answer.outcome(), "held"),
        _ = camp(&line[2]) => {}
    }
    assert_eq!(buyers_of(&world, &id).await, [line[1].shopper.id()]);
}
