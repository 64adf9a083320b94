//! Every kind of store that the docs name, as real servers.

use harness::topologies::{CLUSTER_NODES, WATCHED};
use harness::{World, blocking, sale, until};
use serde_json::json;
use xtask::{ports, process::Signal};

use super::{crowd, sell_out, until_gate};
use crate::draw::{draw, enter};

/// A sale's whole life, which runs nearly every statement and both scripts.
async fn run_a_sale(world: &World) {
    let id = world.create(sale(20, json!({"test": true}))).await;
    let shopper = world.shopper();
    let first = shopper.buy(&id, "a:1").await;
    world.restock(&id, "more", 5).await.is(200);
    sell_out(world, &id, vec![first.clone()]).await;
    assert_eq!(
        world
            .admin(&format!("GET /admin/sales/{id}/audit"))
            .await
            .body["warnings"],
        json!([])
    );
    assert_eq!(world.pay(&first.body, "p").await.outcome(), "paid");
    assert_eq!(
        world
            .list("/admin/orders?payment_id=p&", "orders")
            .await
            .len(),
        1
    );
    assert_eq!(
        shopper.call("GET /api/orders").await.body["orders"][0]["state"],
        "paid"
    );

    world
        .sql("UPDATE orders SET pay_by_ms = created_at_ms")
        .await;
    world
        .admin(&format!("POST /admin/sales/{id}/close"))
        .await
        .is(200);
    until("it settles", async || {
        !world.sale(&id).await["settled_at"].is_null()
    })
    .await;
    assert_eq!(
        (
            world.counts(&id).await,
            world.history(&first.body).await.len()
        ),
        ([25, 0, 1, 24], 2)
    );
    world
        .admin_with("POST /admin/buyers/erase", json!({"buyer": shopper.id()}))
        .await
        .is(204);
    world.admin("POST /admin/webhooks/redeliver").await.is(200);
    world
        .admin(&format!("DELETE /admin/sales/{id}"))
        .await
        .is(204);
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM buyers").await, 0);
}

/// Likewise for a draw, with its queue and a blocked buyer.
async fn run_a_draw(world: &World) {
    let id = world.create(draw(1, json!({"test": true}))).await;
    let entries = enter(world, &id, 4).await;
    for (action, buyers) in [
        ("block", json!([entries[0]["buyer"], "other"])),
        ("unblock", json!(["other"])),
    ] {
        world
            .admin_with(
                &format!("POST /admin/sales/{id}/{action}"),
                json!({"buyers": buyers}),
            )
            .await
            .is(200);
    }
    assert_eq!(
        world
            .list(&format!("/admin/sales/{id}/blocked?"), "buyers")
            .await
            .len(),
        1
    );
    world.close_draw_at(&id, harness::now()).await;
    world.until_phase(&id, "decided").await;
    let queue = world
        .list(&format!("/admin/sales/{id}/waitlist?"), "entries")
        .await;
    assert_eq!((queue.len(), &queue[1]["place"]), (2, &json!(2)));
    world
        .act(&world.orders(&id, "held").await[0], "cancel", json!({}))
        .await
        .is(200);
    world
        .pay(&world.until_won(&queue[0]).await, "q")
        .await
        .is(200);
    let proof = world
        .admin(&format!("GET /admin/sales/{id}/proof"))
        .await
        .is(200);
    let excluded = proof["entries"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|entry| entry["excluded"] == true);
    let pseudonyms: Vec<_> = excluded.map(|entry| &entry["pseudonym"]).collect();
    assert_eq!(pseudonyms, [&entries[0]["pseudonym"]]);
    world.assert_clean_audit(&id).await;
    until("it settles", async || {
        !world.sale(&id).await["settled_at"].is_null()
    })
    .await;
    world
        .admin_with(
            "POST /admin/buyers/erase",
            json!({"buyer": entries[0]["buyer"]}),
        )
        .await
        .is(204);
    world
        .admin(&format!("DELETE /admin/sales/{id}"))
        .await
        .is(204);
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM buyers").await, 0);
}

#[tokio::test]
async fn sentinel_with_tls_fails_over_to_a_replica_that_is_behind() {
    let mut world = World::empty().with_database().await;
    let tls = world.certificates();
    let world = world.with_sentinel(Some(&tls)).await.serving(2).await;
    let id = world.create(sale(40, json!({}))).await;
    let early = world.shopper();
    let link = early.link(&id, "a:1").await;
    until_gate(&world, true).await;

    world.hold_back(WATCHED[1]).await;
    let mut answers = crowd(&world, &id, 25).await;
    answers.push(harness::api::insist(|| early.send(&link)).await);
    world.fail_over(WATCHED[0], WATCHED[1]).await;
    let has_sale = async || {
        world
            .redis_at::<Vec<String>>(WATCHED[1], &["KEYS", "*:state"])
            .await
            .unwrap()
            .len()
            == 1
    };
    until("the new master has the sale", has_sale).await;
    until_gate(&world, true).await;
    sell_out(&world, &id, answers).await;
    assert_eq!(
        harness::api::insist(|| early.send(&link)).await.is(200)["state"],
        "held"
    );
}

#[tokio::test]
async fn a_sharded_sale_spreads_over_a_cluster_with_tls_and_sells_its_last_unit_after_a_failover() {
    let mut world = World::empty().with_database().await;
    let tls = world.certificates();
    let world = world.with_cluster(Some(&tls)).await.serving(2).await;
    let id = world.create(sale(101, json!({"shards": 32}))).await;
    world.hold_back(CLUSTER_NODES[3]).await;
    let mut answers = crowd(&world, &id, 70).await;
    for master in &CLUSTER_NODES[..3] {
        assert!(
            !world
                .redis_at::<Vec<String>>(master, &["KEYS", "*:state"])
                .await
                .unwrap()
                .is_empty(),
            "{master} has no shard"
        );
    }

    world.fail_over(CLUSTER_NODES[0], CLUSTER_NODES[3]).await;
    let is_compared = async || {
        world
            .admin(&format!("GET /admin/sales/{id}/audit"))
            .await
            .body["warnings"]
            == json!([])
    };
    until("the origin reaches every shard", is_compared).await;
    // One at a time, each buyer meets one shard only, and none may be turned away while a unit is
    // left.
    for shopper in world.shoppers(31) {
        answers.push(shopper.buy(&id, "a:1").await);
    }
    assert_eq!(world.counts(&id).await, [101, 101, 0, 0]);
    sell_out(&world, &id, answers).await;
}

#[tokio::test]
async fn redis_and_mysql_with_passwords_and_verified_tls() {
    let mut world = World::empty();
    let tls = world.certificates();
    let port = world.add_redis_with("redis", Some(&tls), "").await;
    world.set_redis_url(Some(&tls), "", &[port], "");
    let files = [
        format!("--ssl-cert={}", tls.certificate.display()),
        format!("--ssl-key={}", tls.key.display()),
    ];
    let mut world = world
        .with_mysql(&[
            "--tls-version=TLSv1.3",
            "--require-secure-transport=ON",
            &files[0],
            &files[1],
        ])
        .await;
    let unverified = format!("{}?ssl-mode=verify_identity", world.env.get("DATABASE_URL"));

    let mut distrustful = world.origin_server(
        "distrustful",
        &world.env.clone().with("DATABASE_URL", &unverified),
    );
    distrustful.env.0.remove("SSL_CERT_FILE");
    assert!(format!("{:#}", distrustful.start().unwrap_err()).contains("certificate"));

    world.env.set(
        "DATABASE_URL",
        format!("{unverified}&ssl-ca={}", tls.authority.display()),
    );
    run_a_sale(&world.serving(1).await).await;
}

#[tokio::test]
async fn valkey_and_mariadb() {
    let mut world = World::empty();
    let redis_port = ports::free().unwrap();
    let port = ports::free().unwrap();
    let password = world.env.get("MYSQL_PASSWORD").to_owned();
    let mut valkey = xtask::servers::redis(
        &world.folder,
        "redis",
        redis_port,
        world.env.get("REDIS_PASSWORD"),
        "",
    )
    .unwrap();
    valkey.program = "valkey-server".into();
    world.add(valkey).await;
    world.set_redis_url(None, "", &[redis_port], "");
    world.env.set(
        "DATABASE_URL",
        xtask::mysql::url(port, &password, "doorbuster"),
    );
    let folder = world.folder.clone();
    world
        .add(blocking(move || xtask::mariadb::server(&folder, "mariadb", port, &password)).await)
        .await;

    // Nothing listens at the webhook address, which still has the claiming and recording statements
    // run.
    let nowhere = xtask::servers::loopback(ports::free().unwrap());
    let world = world.with_stripe().await.with_mail().await;
    let world = world.set(&[("WEBHOOK_URL", &nowhere)]).serving(2).await;
    assert!(
        world
            .info("redis", "server")
            .await
            .contains("valkey_version")
    );
    assert!(world.sql("SELECT VERSION()").await[0][0].contains("MariaDB"));
    world
        .shopper()
        .win(&world.create(sale(1, json!({"test": true}))).await)
        .await;
    until("a webhook has been tried", async || {
        world
            .sql_number("SELECT COUNT(*) FROM events WHERE attempts > 0")
            .await
            > 0
    })
    .await;
    world
        .admin(&format!(
            "DELETE /admin/sales/{}",
            world.sql("SELECT id FROM sales").await[0][0]
        ))
        .await
        .is(204);
    run_a_sale(&world).await;
    run_a_draw(&world).await;
    crate::payments::pay_and_refund(&world).await;
    assert!(
        !world.server("origin-0").log().contains("ledger failed"),
        "{}",
        world.server("origin-0").log()
    );
    // Last, because it holds the sale's lock until waits run out.
    crate::order_batches::change_orders_of_every_kind(&world).await;
}

#[tokio::test]
async fn a_cluster_node_that_is_frozen_or_dead_costs_only_its_own_shards() {
    let world = World::empty()
        .with_database()
        .await
        .with_cluster(None)
        .await
        .serving(1)
        .await;
    let id = world.create(sale(10_000, json!({"shards": 32}))).await;
    // With no replica to take over, its slots stay without a master.
    world.kill(CLUSTER_NODES[3]).await;
    let passed_by_live_nodes = async || {
        let mut passed = 0;
        for node in &CLUSTER_NODES[1..3] {
            for key in world
                .redis_at::<Vec<String>>(node, &["KEYS", "*:seen"])
                .await
                .unwrap()
            {
                passed += world
                    .redis_at::<usize>(node, &["ZCARD", &key])
                    .await
                    .unwrap();
            }
        }
        passed
    };

    for signal in [Signal::STOP, Signal::KILL] {
        world.signal(CLUSTER_NODES[0], signal);
        until_gate(&world, false).await;
        let before = passed_by_live_nodes().await;
        for shopper in world.shoppers(60) {
            assert_eq!(shopper.buy_at_origin(&id, "a:1").await.outcome(), "held");
        }
        // About two in three of the shards are theirs.
        let passed = passed_by_live_nodes().await - before;
        assert!(passed >= 15, "the live nodes saw {passed} of 60 purchases");
    }
    assert!(world.metric("degraded_purchases_total").await > 0.0);
    world.revive(CLUSTER_NODES[0]).await;
    until_gate(&world, true).await;
    world.assert_clean_audit(&id).await;
}
