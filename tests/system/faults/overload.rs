use futures_util::future::join_all;
use harness::api::insist;
use harness::{Shopper, World, sale, until};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::sell_out;
use crate::stock::count;

#[tokio::test]
async fn past_its_bound_the_origin_sheds_reads_first_and_tells_the_excess_busy() {
    let world = World::start_with(&[("MAX_PURCHASES", "10")]).await;
    let id = world
        .create(sale(1_000, json!({"show_winners": true})))
        .await;
    let reader = world.shopper();
    let lock = world.lock_sale(&id).await;
    let once = async |shopper: Shopper| {
        shopper
            .send_to_origin(&shopper.sign(&id, "a:1", 60_000))
            .await
    };

    assert_eq!(
        count(
            &join_all(world.shoppers(5).into_iter().map(once)).await,
            "pending"
        ),
        5
    );
    reader.call("GET /api/orders").await.refused(503, "busy");
    let answers = join_all(world.shoppers(95).into_iter().map(once)).await;
    assert_eq!(
        (count(&answers, "pending"), count(&answers, "busy")),
        (5, 90)
    );
    assert_eq!(
        (
            world.metric("purchases_in_flight").await,
            world.metric("shed_reads_total").await
        ),
        (10.0, 1.0)
    );

    world
        .edge(&format!("GET /api/sales/{id}/winners"))
        .await
        .refused(503, "busy");

    drop(lock);
    until("reads are served again", async || {
        world.shopper().call("GET /api/orders").await.status == 200
    })
    .await;
    until("those taken in are held", async || {
        world.counts(&id).await[1] == 10
    })
    .await;
}

#[tokio::test]
async fn slow_and_idle_connections_cannot_use_the_origin_up() {
    let world = World::start_with(&[("MAX_CONNECTIONS", "64")]).await;
    let id = world.create(sale(10, json!({}))).await;
    let mut loiterers = Vec::new();
    for (port, how_many) in world.server("origin-0").ports.iter().zip([200, 530]) {
        for index in 0..how_many {
            let mut stream = TcpStream::connect(("127.0.0.1", *port)).await.unwrap();
            if index % 2 == 1 {
                stream
                    .write_all(b"POST /buy/x HTTP/1.1\r\nHost: orig")
                    .await
                    .unwrap();
            }
            loiterers.push(stream);
        }
    }
    assert_eq!(
        loiterers[0].read(&mut [0]).await.unwrap_or(0),
        0,
        "the oldest was closed"
    );
    let fresh = harness::Api::new((*world.api.env).clone());
    fresh.admin("GET /admin/sales").await.is(200);
    let first = fresh.shopper().buy_at_origin(&id, "a:1").await;
    sell_out(&world, &id, vec![first]).await;
}

#[tokio::test]
async fn a_sale_that_has_all_the_places_shuts_out_no_winners_order_and_no_other_sale() {
    let world = World::start_with(&[("MAX_PURCHASES", "16")]).await;
    let [stuck, other] = [
        world.create(sale(99, json!({}))).await,
        world.create(sale(1, json!({}))).await,
    ];
    let winner = world.shopper();
    let order = winner.win(&stuck).await;
    let _lock = world.lock_sale(&stuck).await;
    let once = async |shopper: Shopper, id: &str| {
        shopper
            .send_to_origin(&shopper.sign(id, "a:1", 60_000))
            .await
    };
    join_all(
        world
            .shoppers(30)
            .into_iter()
            .map(|shopper| once(shopper, &stuck)),
    )
    .await;
    assert_eq!(world.metric("purchases_in_flight").await, 16.0);

    winner
        .call(&format!(
            "GET /api/orders/{}",
            order["id"].as_str().unwrap()
        ))
        .await
        .is(200);
    assert_ne!(once(world.shopper(), &other).await.outcome(), "busy");
}

#[tokio::test]
async fn past_its_bounds_the_admin_listener_still_answers_everyone_and_takes_a_pause() {
    rlimit::increase_nofile_limit(8_192).unwrap();
    let world = World::start().await;
    let [stuck, other] = [
        world.create(sale(1, json!({}))).await,
        world.create(sale(1, json!({}))).await,
    ];
    let orders = [
        world.shopper().win(&stuck).await,
        world.shopper().win(&other).await,
    ];

    // A shop's pool of connections that have shown the key, and then sit idle.
    let call = format!(
        "GET /metrics HTTP/1.1\r\nHost: o\r\nAuthorization: Bearer {}\r\n\r\n",
        world.env.get("ADMIN_KEY")
    );
    let mut idle = Vec::new();
    for _ in 0..520 {
        let mut stream = TcpStream::connect(("127.0.0.1", world.server("origin-0").ports[1]))
            .await
            .unwrap();
        stream.write_all(call.as_bytes()).await.unwrap();
        assert_eq!(
            stream.read(&mut [0]).await.unwrap_or(0),
            1,
            "a connection was closed with no answer"
        );
        idle.push(stream);
    }

    let lock = world.lock_sale(&stuck).await;
    let is_full = tokio::sync::Notify::new();
    let pay = async |_| {
        let answer = world.pay(&orders[0], "p").await;
        is_full.notify_one();
        answer
    };
    let meanwhile = async {
        is_full.notified().await;
        let fresh = harness::Api::new((*world.api.env).clone());
        fresh
            .admin(&format!("POST /admin/sales/{other}/pause"))
            .await
            .is(200);
        assert_ne!(fresh.admin("GET /readyz").await.status, 0);
        insist(|| fresh.pay(&orders[1], "p")).await.is(200);
        drop(lock);
    };
    let (answers, ()) = tokio::join!(join_all((0..1_200).map(pay)), meanwhile);
    let unanswered: Vec<_> = answers
        .iter()
        .filter(|answer| !["busy", "paid"].contains(&answer.outcome()))
        .collect();
    assert!(
        unanswered.is_empty(),
        "{} had no answer, such as {:?}",
        unanswered.len(),
        unanswered[0]
    );
    assert!(count(&answers, "busy") > 0);
}

#[tokio::test]
async fn a_draws_entry_that_is_shed_counts_as_an_entry() {
    let world = World::start_with(&[("MAX_PURCHASES", "2")]).await;
    let id = world.create(sale(1, json!({"mode": "draw"}))).await;
    let _lock = world.lock_sale(&id).await;
    let once = async |shopper: Shopper| {
        let link = shopper.sign(&id, "a:1", 60_000);
        shopper.send_to_origin(&link).await
    };
    let answers = join_all(world.shoppers(10).into_iter().map(once)).await;
    assert_eq!(count(&answers, "busy"), 10);
    assert_eq!(world.metric(r#"entries_total{outcome="busy"}"#).await, 10.0);
}
