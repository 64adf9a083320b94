use futures_util::future::join_all;
use harness::{Shopper, World, sale, until};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::sell_out;
use crate::stock::count;

#[tokio::test]
async fn past_its_bound_the_origin_sheds_reads_first_and_tells_the_excess_busy() {
    let world = World::start_with(&[("MAX_PURCHASES", "10")]).await;
    let (id, reader) = (world.create(sale(1_000, json!({"show_winners": true}))).await, world.shopper());
    let lock = world.lock_sales().await;
    let once = async |shopper: Shopper| shopper.send_to_origin(&shopper.sign(&id, "a:1", 60_000)).await;

    assert_eq!(count(&join_all(world.shoppers(5).into_iter().map(once)).await, "pending"), 5);
    reader.call("GET /api/orders").await.refused(503, "busy");
    let answers = join_all(world.shoppers(95).into_iter().map(once)).await;
    assert_eq!((count(&answers, "pending"), count(&answers, "busy")), (5, 90));
    assert_eq!((world.metric("purchases_in_flight").await, world.metric("shed_reads_total").await), (10.0, 1.0));

    world.edge(&format!("GET /api/sales/{id}/winners")).await.refused(503, "busy");

    drop(lock);
    until("reads are served again", async || world.shopper().call("GET /api/orders").await.status == 200).await;
    until("those taken in are held", async || world.counts(&id).await[1] == 10).await;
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
                stream.write_all(b"POST /buy/x HTTP/1.1\r\nHost: orig").await.unwrap();
            }
            loiterers.push(stream);
        }
    }
    assert_eq!(loiterers[0].read(&mut [0]).await.unwrap_or(0), 0, "the oldest was closed");
    let fresh = harness::Api::new((*world.api.env).clone());
    fresh.admin("GET /admin/sales").await.is(200);
    let first = fresh.shopper().buy_at_origin(&id, "a:1").await;
    sell_out(&world, &id, vec![first]).await;
}
