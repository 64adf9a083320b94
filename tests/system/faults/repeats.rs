//! What a client can repeat does not steer admission.

use futures_util::future::join_all;
use harness::{World, sale, sleep_ms};
use serde_json::json;

use crate::stock::count;

#[tokio::test]
async fn links_that_are_sent_again_and_again_keep_no_new_buyer_from_the_last_units() {
    let world = World::start().await;
    let id = world.create(sale(105, json!({}))).await;
    let winners = world.shoppers(100);
    let mut links = Vec::new();
    for winner in &winners {
        links.push((winner, winner.sign(&id, "a:1", 60_000)));
    }
    let first = join_all(
        links
            .iter()
            .map(|(winner, link)| harness::api::insist(|| winner.send_to_origin(link))),
    )
    .await;
    assert_eq!(count(&first, "held"), 100);
    for winner in &winners {
        links.push((winner, winner.sign(&id, "a:1", -1)));
        links.push((winner, winner.sign(&id, "a:1", 60_000)));
    }

    for _ in 0..24 {
        tokio::join!(
            join_all(
                links
                    .iter()
                    .map(|(winner, link)| winner.send_to_origin(link))
            ),
            sleep_ms(350)
        );
    }
    let crowd = world.snapshot(&id).await.body["crowd"][0].as_f64().unwrap();
    assert!(crowd <= 100.0, "the crowd is put at {crowd}");
    world.edge("GET /api/sales").await.is(200);
    assert_eq!(count(&super::crowd(&world, &id, 5).await, "held"), 5);
}
