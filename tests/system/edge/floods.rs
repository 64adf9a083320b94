//! One flooder neither shuts their address nor keeps it shut.

use std::time::Instant;

use futures_util::future::join_all;
use harness::{PATIENCE, Shopper, sleep_ms};
use serde_json::json;

use super::scripted::{Origin, deploy, edge_before, snapshot};
use crate::stock::count;

#[tokio::test]
async fn an_address_that_was_over_its_limit_opens_again_while_its_flooders_go_on() {
    let origin = Origin::start(&[snapshot("s", 1, 5)]).await;
    let edge = edge_before(&[&origin], &[("ADDRESS_LIMIT", "30"), ("BUYER_LIMIT", "3")]).await;
    let flooder = edge.shopper();
    let neighbour = || Shopper {
        address: flooder.address.clone(),
        ..edge.shopper()
    };
    let forger = Shopper {
        token: "forged".into(),
        ..neighbour()
    };
    let office: Vec<_> = (0..40).map(|_| neighbour()).collect();
    let rush = join_all(office.iter().map(|one| one.ask("s", "a:1"))).await;
    assert!(count(&rush, "rate_limited") > 0);

    let deadline = Instant::now() + PATIENCE;
    loop {
        for _ in 0..10 {
            flooder.ask("s", "a:1").await;
            flooder.call("GET /api/sales/s/proof").await;
            forger.ask("s", "a:1").await;
            forger.call("GET /api/sales/s/proof").await;
            sleep_ms(100).await;
        }
        let link = neighbour().ask("s", "a:1").await;
        let proof = neighbour().call("GET /api/sales/s/proof").await;
        if link.status == 201 && proof.outcome() == "not_found" {
            break;
        }
        assert!(Instant::now() < deadline, "the address stayed shut");
    }
    flooder.ask("s", "a:1").await.refused(429, "rate_limited");
    forger
        .call("GET /api/sales/s/proof")
        .await
        .refused(429, "rate_limited");
}

#[tokio::test]
async fn a_flood_with_or_without_a_login_does_not_use_up_the_address_in_the_binding() {
    let origin = Origin::start(&[snapshot("s", 1, 5)]).await;
    let edge = edge_before(&[&origin], &[]).await;
    // As if the flood were spread over so many isolates that none of them saw it.
    deploy(&edge, json!({"ADDRESS_LIMITER": 30, "BUYER_LIMITER": 3})).await;
    let flooder = edge.shopper();
    let neighbour = || Shopper {
        address: flooder.address.clone(),
        ..edge.shopper()
    };
    let forger = Shopper {
        token: "forged".into(),
        ..neighbour()
    };
    for _ in 0..40 {
        flooder.ask("s", "a:1").await;
        forger.ask("s", "a:1").await;
        forger.call("GET /api/sales/s/proof").await;
    }
    flooder.ask("s", "a:1").await.refused(429, "rate_limited");
    forger.ask("s", "a:1").await.refused(429, "rate_limited");
    for _ in 0..20 {
        assert_ne!(neighbour().ask("s", "a:1").await.outcome(), "rate_limited");
    }
}
