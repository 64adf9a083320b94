//! What Cloudflare does round the Worker: deploys that keep an isolate, caches, bindings that hang,
//! and requests that go on coming after a crash.

use harness::api::insist;
use harness::{Answer, Api, until};
use serde_json::json;

use super::scripted::{Origin, deploy, edge_before, snapshot};

#[tokio::test]
async fn the_next_request_after_a_deploy_uses_the_new_settings_and_nothing_made_from_the_old() {
    let first = Origin::start(&[snapshot("s", 9, 5)]).await;
    let second = Origin::start(&[snapshot("s", 1, 3)]).await;
    let edge = edge_before(&[&first], &[]).await;
    let available = async || {
        insist(|| edge.edge("GET /api/sales/s")).await.is(200)["items"][0]["available"].clone()
    };

    let thief = edge.shopper();
    thief.call("GET /api/me").await.is(200);
    let secret = "a new secret, after the old one was stolen";
    deploy(&edge, json!({"DOORBUSTER_BUYER_SECRET": secret})).await;
    thief.call("GET /api/me").await.refused(401, "unauthorized");
    let shopper = Api::new((*edge.api.env).clone().with("BUYER_SECRET", secret)).shopper();
    let link = shopper.link("s", "a:1").await;

    // One that was not set before, and then is no longer.
    deploy(
        &edge,
        json!({"DOORBUSTER_BUYER_SECRET_ALT": edge.env.get("BUYER_SECRET")}),
    )
    .await;
    thief.call("GET /api/me").await.is(200);
    deploy(&edge, json!({"DOORBUSTER_BUYER_SECRET_ALT": null})).await;
    thief.call("GET /api/me").await.refused(401, "unauthorized");

    deploy(&edge, json!({"DOORBUSTER_LINK_SECRET": "short"})).await;
    edge.edge("GET /api/time").await.refused(500, "internal");
    deploy(&edge, json!({"DOORBUSTER_LINK_SECRET": secret})).await;
    shopper.send(&link).await.refused(403, "invalid_link");

    assert_eq!(available().await, 5);
    deploy(&edge, json!({"DOORBUSTER_ORIGIN_URL": second.url})).await;
    assert_eq!(available().await, 3);

    // A binding that stays is no change, though each request gets another object: the count goes
    // on.
    deploy(
        &edge,
        json!({"DOORBUSTER_BUYER_LIMIT": 2, "ADDRESS_LIMITER": 0}),
    )
    .await;
    for who in ["address", "address", "buyer"] {
        let refusal = shopper.ask("s", "a:1").await.refused(429, "rate_limited");
        assert_eq!(
            refusal["detail"],
            format!("too many requests from this {who}")
        );
    }
}

#[tokio::test]
async fn a_cache_or_a_binding_that_hangs_stops_no_sale() {
    let origin = Origin::start(&[snapshot("s", 1, 5)]).await;
    let edge = edge_before(&[&origin], &[]).await;
    deploy(&edge, json!({"cache": "hangs", "BUYER_LIMITER": "hangs"})).await;
    edge.shopper().link("s", "a:1").await;
}

#[tokio::test]
async fn no_cache_of_the_zone_may_keep_a_subrequest_or_an_answer() {
    let origin = Origin::start(&[snapshot("s", 1, 5)]).await;
    origin.answers("/orders", 200, json!({"orders": [], "next_cursor": null}));
    let edge = edge_before(&[&origin], &[]).await;
    let shopper = edge.shopper();
    shopper.link("s", "a:1").await;
    let log_in = edge
        .request("EDGE_URL", "POST /session")
        .form(&[("token", &shopper.token)]);
    for (answer, status) in [
        (insist(|| shopper.call("GET /api/orders")).await, 200),
        (shopper.call("GET /api/entries").await, 404),
        (edge.edge("GET /api/orders").await, 401),
        (edge.edge("GET /api/sales/s").await, 200),
        (edge.edge("GET /orders").await, 200),
        (edge.edge("OPTIONS /api/orders").await, 204),
        (edge.edge("PUT /session").await, 405),
        (Answer::of(log_in).await, 303),
    ] {
        assert_eq!(
            (answer.status, answer.header("cache-control")),
            (status, "no-store")
        );
    }

    let seen = async || edge.edge("GET /platform/seen").await.is(200);
    let modes = seen().await["fetchCacheModes"].as_array().unwrap().clone();
    assert!(
        modes.len() >= 4 && modes.iter().all(|mode| mode == "no-store"),
        "{modes:?}"
    );
    assert!(
        origin.heard("GET /orders")[0]
            .to_lowercase()
            .contains("cache-control: no-cache")
    );
    until("a copy has been shared", async || {
        seen().await["cacheNames"] != json!([])
    })
    .await;
    assert_eq!(seen().await["cacheNames"], json!(["doorbuster"]));
}

#[tokio::test]
async fn after_a_crash_in_wasm_the_next_request_gets_a_new_instance() {
    let origin = Origin::start(&[snapshot("s", 1, 5)]).await;
    let edge = edge_before(&[&origin], &[("BUYER_LIMIT", "2")]).await;
    let shopper = edge.shopper();
    let is_throttled = async || shopper.ask("s", "a:1").await.status == 429;
    until("the instance has counted the buyer", is_throttled).await;

    deploy(&edge, json!({"clock": "traps once"})).await;
    let crashed = edge.request("EDGE_URL", "GET /api/time").send().await;
    assert_eq!(crashed.unwrap().status(), 500);

    edge.edge("GET /api/time").await.is(200);
    assert!(!is_throttled().await);
}
