//! Those who wait on a sale's page size its admission, and a flooder does not.

use futures_util::future::join_all;
use harness::{Answer, Api, Shopper, World, in_seconds, sale, until};
use serde_json::json;

use crate::stock::count;

/// The crowd that this origin tells the edge to expect.
async fn estimate(origin: &Api, id: &str) -> f64 {
    let snapshot = origin.snapshot(id).await;
    snapshot.is(200)["crowd"][0].as_f64().unwrap()
}

/// Each reads the sale once, as its page does: with the login in a cookie.
async fn read_sale(shoppers: &[Shopper], id: &str) {
    let read = async |shopper: &Shopper| {
        let request = (shopper.api).request("EDGE_URL", &format!("GET /api/sales/{id}"));
        let cookie = format!("doorbuster_session={}", shopper.token);
        Answer::of(request.header("cookie", cookie)).await.is(200);
    };
    for some in shoppers.chunks(50) {
        join_all(some.iter().map(read)).await;
    }
}

#[tokio::test]
async fn waiting_shoppers_raise_every_origins_estimate_before_the_start() {
    let world = World::with_stores().await.serving(2).await;
    let starts_at = in_seconds(55);
    let id = world.create(sale(5, json!({"starts_at": starts_at}))).await;
    let crowd = world.shoppers(600);
    read_sale(&crowd, &id).await;

    for origin in [world.origin(0), world.origin(1)] {
        until("the origin has heard of the crowd", async || {
            read_sale(&crowd[..1], &id).await;
            estimate(&origin, &id).await > 400.0
        })
        .await;
        assert!(estimate(&origin, &id).await < 850.0);
    }
    assert_eq!(world.sale(&id).await["status"], "upcoming");
}

#[tokio::test]
async fn the_first_who_ask_are_thinned_by_the_count_of_those_who_waited() {
    let world = World::start().await;
    let crowd = world.shoppers(1_000);
    let starts_at = in_seconds(15);
    let id = world.create(sale(5, json!({"starts_at": starts_at}))).await;
    read_sale(&crowd, &id).await;
    until("the sale opens", async || {
        world.edge(&format!("GET /api/sales/{id}")).await.is(200)["status"] == "open"
    })
    .await;

    // The isolate's own count would admit all of so few.
    let asked = join_all(crowd[..50].iter().map(|shopper| shopper.ask(&id, "a:1"))).await;
    assert!(count(&asked, "busy") > 25);
    // The rest only watched, and do not keep the units from those who want them.
    join_all(crowd[..5].iter().map(|shopper| shopper.win(&id))).await;
    assert_eq!(world.counts(&id).await, [5, 5, 0, 0]);
}

#[tokio::test]
async fn a_flooder_counts_as_one_buyer_and_made_up_logins_as_none() {
    let world = World::start().await;
    let starts_at = in_seconds(55);
    let id = world.create(sale(5, json!({"starts_at": starts_at}))).await;
    let forge = |shopper: Shopper| {
        let (unsigned, _) = shopper.token.rsplit_once('.').unwrap();
        Shopper {
            token: format!("{unsigned}.{}", "A".repeat(43)),
            ..shopper
        }
    };
    let forgers: Vec<_> = world.shoppers(300).into_iter().map(forge).collect();
    read_sale(&forgers, &id).await;
    for _ in 0..100 {
        world.edge(&format!("GET /api/sales/{id}")).await.is(200);
    }

    // A report that has this buyer has all who came before.
    let flooder = vec![world.shopper(); 100];
    until("the origin has heard of the flooder", async || {
        read_sale(&flooder, &id).await;
        estimate(&world, &id).await > 0.0
    })
    .await;
    assert_eq!(estimate(&world, &id).await.round(), 1.0);
}
