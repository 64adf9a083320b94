//! What the edge makes of origins that are stale, behind, broken or of another release.

use std::time::Instant;

use doorbuster_shared::forward;
use futures_util::future::join_all;
use harness::api::insist;
use harness::{Api, in_seconds, merged, until};
use serde_json::{Value, json};

use super::scripted::{Origin, TURNED_AWAY, deploy, edge_before, problem, snapshot};
use crate::stock::count;

/// The units of the sale `s`, on its own page and in the list.
async fn shown(api: &Api) -> [Value; 2] {
    let own = insist(|| api.edge("GET /api/sales/s")).await.is(200);
    let listed = insist(|| api.edge("GET /api/sales")).await.is(200);
    [&own, &listed["sales"][0]].map(|sale| sale["items"][0]["available"].clone())
}

async fn until_shown(api: &Api, available: u64) {
    until("the edge shows the units", async || {
        shown(api).await == [available, available]
    })
    .await;
}

#[tokio::test]
async fn a_stale_origin_is_gone_round_then_only_probed_and_used_again_once_it_recovers() {
    let stale = Origin::start(&[snapshot("s", 1, 0)]).await;
    stale.set_stale(Some(10_000));
    stale.answers("/buy/", 202, json!({"state": "pending"}));
    let fresh = Origin::start(&[snapshot("new", 1, 5), snapshot("s", 2, 5)]).await;
    fresh.answers("/buy/", 201, json!({"state": "held"}));
    let edge = edge_before(&[&stale, &fresh], &[]).await;
    let buy = async |sale: &str| {
        let shopper = edge.shopper();
        shopper.send(&shopper.link(sale, "a:1").await).await
    };

    // Each deploy makes the isolate forget which origin is stale, and start with either.
    for round in 0..12 {
        deploy(
            &edge,
            json!({"DOORBUSTER_SHOP_NAME": format!("Shop {round}")}),
        )
        .await;
        assert_eq!(buy(["s", "new"][round % 2]).await.outcome(), "held");
    }
    let sent_to_stale = stale.heard("POST /buy/").len();
    let probes = stale.heard(forward::INDEX_PATH).len();
    until("it has been probed twice", async || {
        assert_eq!(buy("s").await.outcome(), "held");
        stale.heard(forward::INDEX_PATH).len() >= probes + 2
    })
    .await;
    assert!(stale.heard("POST /buy/").len() <= sent_to_stale + 1);

    stale.has(&[snapshot("new", 1, 5), snapshot("s", 2, 5)]);
    stale.set_stale(None);
    until("it has purchases again", async || {
        buy("s").await.outcome() == "pending"
    })
    .await;
}

#[tokio::test]
async fn with_every_origin_stale_links_go_on_and_nothing_is_called_sold_out_or_unknown() {
    let snapshots = [snapshot("gone", 1, 0), snapshot("s", 1, 5)];
    let origins = [
        Origin::start(&snapshots).await,
        Origin::start(&snapshots).await,
    ];
    for origin in &origins {
        origin.set_stale(Some(10_000));
        origin.answers("/buy/", 202, json!({"state": "pending"}));
    }
    let edge = edge_before(&[&origins[0], &origins[1]], &[]).await;
    let shopper = edge.shopper();
    shopper.send(&shopper.link("s", "a:1").await).await.is(202);
    shopper.ask("unknown", "a:1").await.refused(503, "busy");

    // A copy that comes through the data centre's cache keeps its age.
    let mut round = 0;
    until("an isolate has taken another's copy", async || {
        round += 1;
        deploy(
            &edge,
            json!({"DOORBUSTER_SHOP_NAME": format!("Shop {round}")}),
        )
        .await;
        let asked = origins
            .iter()
            .map(|origin| origin.heard("/sales/gone").len())
            .sum::<usize>();
        edge.shopper().ask("gone", "a:1").await.refused(503, "busy");
        asked
            == origins
                .iter()
                .map(|origin| origin.heard("/sales/gone").len())
                .sum::<usize>()
    })
    .await;

    origins[1].set_stale(None);
    until("the sell-out is confirmed", async || {
        edge.shopper().ask("gone", "a:1").await.outcome() == "sold_out"
    })
    .await;
}

#[tokio::test]
async fn a_snapshot_goes_back_only_with_the_ledger() {
    let origin = Origin::start(&[snapshot("s", 7, 5)]).await;
    let edge = edge_before(&[&origin], &[]).await;
    until_shown(&edge, 5).await;

    origin.has(&[merged(snapshot("s", 6, 0), json!({"age_ms": 600_000}))]);
    let refreshes =
        || ["/snapshot/sales/s", forward::LISTING_PATH].map(|path| origin.heard(path).len());
    let [own, listed] = refreshes();
    until("both have been refreshed twice", async || {
        assert_eq!(shown(&edge).await, [5, 5]);
        refreshes()[0] >= own + 2 && refreshes()[1] >= listed + 2
    })
    .await;

    origin.has(&[snapshot("s", 6, 4)]);
    until_shown(&edge, 4).await;

    // The first release's origins have no versions.
    for available in [3, 2] {
        let mut released = snapshot("s", 0, available);
        released
            .as_object_mut()
            .unwrap()
            .retain(|field, _| field != "version" && field != "age_ms");
        released["sale"]
            .as_object_mut()
            .unwrap()
            .remove("created_at");
        origin.has(&[released]);
        until_shown(&edge, available).await;
    }
}

#[tokio::test]
async fn one_bad_sale_breaks_no_other_and_a_senseless_crowd_stops_none() {
    let with_crowd = |id: &str, crowd: Value| merged(snapshot(id, 1, 5), json!({"crowd": [crowd]}));
    let mut newer = snapshot("newer", 1, 5);
    newer["sale"]["mode"] = "auction".into();
    let origin = Origin::start(&[
        json!({"sale": {"id": "broken"}}),
        with_crowd("huge", json!(1e11)),
        with_crowd("negative", json!(-1.0)),
        newer,
        with_crowd("null", json!(null)),
        snapshot("plain", 1, 5),
    ])
    .await;
    let edge = edge_before(&[&origin], &[]).await;

    let good = ["huge", "negative", "null", "plain"];
    let listed = insist(|| edge.edge("GET /api/sales")).await.is(200);
    assert_eq!(
        listed["sales"]
            .as_array()
            .unwrap()
            .iter()
            .map(|sale| &sale["id"])
            .collect::<Vec<_>>(),
        good
    );
    for id in good {
        edge.shopper().link(id, "a:1").await;
    }
    let refusal = edge.edge("GET /api/sales/newer").await.refused(503, "busy");
    assert!(
        refusal["detail"]
            .as_str()
            .unwrap()
            .contains("older than the origin"),
        "{refusal}"
    );
}

#[tokio::test]
async fn a_few_buyers_who_keep_asking_do_not_look_like_a_crowd() {
    let origin = Origin::start(&[snapshot("s", 1, 1)]).await;
    let edge = edge_before(&[&origin], &[]).await;
    edge.shopper().link("s", "a:1").await;
    let shoppers = edge.shoppers(40);
    for _ in 0..20 {
        let answers = join_all(shoppers.iter().map(|shopper| shopper.ask("s", "a:1"))).await;
        assert_eq!(count(&answers, "busy"), 0);
    }
}

#[tokio::test]
async fn a_link_that_is_sent_again_and_again_hastens_one_refresh() {
    let origin = Origin::start(&[snapshot("s", 1, 1)]).await;
    origin.answers("/buy/", 409, problem(409, "sold_out"));
    let edge = edge_before(&[&origin], &[("BUYER_LIMIT", "1000")]).await;
    let shopper = edge.shopper();
    let link = shopper.link("s", "a:1").await;
    let started = Instant::now();
    until("five seconds have passed", async || {
        insist(|| shopper.send(&link))
            .await
            .refused(409, "sold_out");
        shopper.ask("s", "a:1").await;
        started.elapsed().as_secs() >= 5
    })
    .await;
    // The clock alone refreshes a little more than once a second, and doubt up to five times.
    let refreshes = origin.heard("/snapshot/sales/s").len();
    assert!(
        refreshes as f64 <= 2.0 * started.elapsed().as_secs_f64() + 2.0,
        "{refreshes}"
    );
}

#[tokio::test]
async fn a_request_that_a_proxy_turns_away_rests_no_origin() {
    let origin = Origin::start(&[]).await;
    origin.answers("/entries", TURNED_AWAY, json!("too long"));
    origin.answers("/orders", 200, json!({"orders": [], "next_cursor": null}));
    let edge = edge_before(&[&origin], &[]).await;
    let shopper = edge.shopper();
    for _ in 0..4 {
        shopper.call("GET /api/entries").await.refused(503, "busy");
        edge.shopper()
            .call(&format!("GET /api/orders?limit=2{}", "&".repeat(9_000)))
            .await
            .is(200);
    }
    assert_eq!(origin.heard("&&"), [""; 0]);
    shopper
        .call(&format!("GET /api/orders?cursor={}", "a".repeat(257)))
        .await
        .invalid("cursor");
}

#[tokio::test]
async fn a_new_sale_inherits_nothing_from_a_deleted_one_with_its_id() {
    let origin = Origin::start(&[snapshot("s", 9, 5)]).await;
    let board = json!({"winners": [{"rank": 1, "name": "A***", "item": "A"}]});
    origin.answers(forward::WINNERS_PREFIX, 200, board.clone());
    let edge = edge_before(&[&origin], &[]).await;
    assert_eq!(
        insist(|| edge.edge("GET /api/sales/s/winners"))
            .await
            .is(200),
        board
    );

    // By a ledger whose clock is ahead of the edge's. While the board cannot be fetched, only an
    // old one could be shown.
    let created_at = in_seconds(600);
    let mut successor = snapshot("s", 1, 3);
    successor["sale"]["created_at"] = created_at.clone();
    origin.answers(forward::WINNERS_PREFIX, 503, problem(503, "busy"));
    origin.has(&[successor]);
    until_shown(&edge, 3).await;
    edge.edge("GET /api/sales/s/winners")
        .await
        .refused(503, "busy");

    let shopper = edge.shopper();
    let link = insist(|| shopper.ask("s", "a:1")).await.is(201);
    let made_at = i64::from_str_radix(
        &link["order_id"].as_str().unwrap().replace('-', "")[..12],
        16,
    )
    .unwrap();
    assert_eq!(made_at, harness::time(&created_at).ms());
}
