//! `doorbuster serve` as an operator meets it: settings, keys, logs, metrics and stopping.

use std::process::Command;

use harness::api::insist;
use harness::{Answer, World, blocking, sale, until};
use serde_json::{Value, json};
use xtask::process::Signal;

#[tokio::test]
async fn a_bad_setting_stops_the_origin_with_the_variables_name() {
    let world = World::with_stores().await;
    let taken = format!("127.0.0.1:{}", world.server("redis").port());
    let wrong_password = |name: &str| world.env.get(name).replacen('@', "x@", 1);
    for (name, value) in [
        ("ADMIN_KEY", ""),
        ("EDGE_SECRET", "short"),
        ("LINK_SECRET", &"a".repeat(64)),
        ("LINK_SECRET_ALT", "short"),
        ("CHECKOUT_SECRET", ""),
        ("BUYER_SECRET", "secret"),
        ("SHOP_KEY", world.env.get("ADMIN_KEY")),
        ("WEBHOOK_SECRET", world.env.get("REDIS_PASSWORD")),
        ("WEBHOOK_URL", "ftp://shop.example"),
        ("DATABASE_URL", ""),
        ("DATABASE_URL", "postgres://127.0.0.1/doorbuster"),
        ("DATABASE_URL", &wrong_password("DATABASE_URL")),
        ("REDIS_URL", "127.0.0.1"),
        ("REDIS_URL", &wrong_password("REDIS_URL")),
        ("MAX_PURCHASES", "many"),
        ("DRAND_URL", "relay.example"),
        ("LISTEN", &taken),
    ] {
        let mut command = Command::new(&world.binary);
        world
            .origin_server("unused", &world.env)
            .env
            .with(name, value)
            .apply(command.arg("serve"));
        let output = blocking(move || Ok(command.output()?)).await;
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && message.contains(&format!("DOORBUSTER_{name}")),
            "{name}: {message}"
        );
        assert!(
            !message.contains(world.env.get("REDIS_PASSWORD"))
                && !message.contains(world.env.get("ADMIN_KEY"))
        );
    }
}

#[tokio::test]
async fn each_key_opens_only_its_own_routes() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let status = async |base: &str, line: &str, key: &str| {
        Answer::of(world.request(base, line).bearer_auth(world.env.get(key)))
            .await
            .status
    };
    for (base, line, [none, shop, admin, edge]) in [
        ("ADMIN_URL", "GET /admin/sales", [401, 403, 200, 401]),
        (
            "ADMIN_URL",
            &format!("POST /admin/sales/{id}/resume"),
            [401, 403, 200, 401],
        ),
        (
            "ADMIN_URL",
            "POST /admin/buyers/erase",
            [401, 403, 400, 401],
        ),
        ("ADMIN_URL", "GET /admin/webhooks", [401, 403, 200, 401]),
        ("ADMIN_URL", "GET /metrics", [401, 403, 200, 401]),
        ("ADMIN_URL", "GET /admin/orders", [401, 200, 200, 401]),
        ("ADMIN_URL", "GET /admin/events", [401, 200, 200, 401]),
        ("ADMIN_URL", "GET /readyz", [200; 4]),
        ("ORIGIN_URL", "GET /snapshot/index", [401, 401, 401, 200]),
        ("ORIGIN_URL", "GET /admin/sales", [401, 401, 401, 404]),
        ("ORIGIN_URL", "GET /", [401, 401, 401, 404]),
        ("ORIGIN_URL", "GET /buy/x", [401, 401, 401, 405]),
        ("ORIGIN_URL", "GET /healthz", [200; 4]),
    ] {
        for (key, expected) in [
            ("NONE", none),
            ("SHOP_KEY", shop),
            ("ADMIN_KEY", admin),
            ("EDGE_SECRET", edge),
        ] {
            assert_eq!(status(base, line, key).await, expected, "{line} with {key}");
        }
    }
}

#[tokio::test]
async fn purchases_are_counted_and_logs_are_json_with_no_token_link_or_buyer() {
    let world = World::start_with(&[("LOG", "debug")]).await;
    let id = world.create(sale(1, json!({}))).await;
    let shopper = world.shopper();
    let link = shopper.link(&id, "a:1").await;
    let order = insist(|| shopper.send(&link)).await.body;
    world
        .shopper()
        .buy_at_origin(&id, "a:1")
        .await
        .refused(409, "sold_out");
    world.pay(&order, "p").await.is(200);
    assert_eq!(
        world.metric(r#"purchases_total{outcome="sold_out"}"#).await,
        1.0
    );
    assert_eq!(
        (
            world.metric("gate_up").await,
            world.metric("ledger_up").await
        ),
        (1.0, 1.0)
    );
    let metrics = world.admin("GET /metrics").await.is(200);
    assert!(
        metrics
            .as_str()
            .unwrap()
            .contains("# TYPE doorbuster_edge_requests_total counter\n")
    );
    world.kill("origin-0").await;
    shopper.send(&link).await.refused(503, "busy");

    let origin_log = world.server("origin-0").log();
    let edge_log = world.server("edge").log();
    let lines: Vec<Value> = origin_log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        lines
            .iter()
            .any(|line| line["message"] == "admin call" && line["status"] == 200)
    );
    assert!(edge_log.contains("failed"));
    for secret in [
        &link[5..],
        &shopper.token,
        shopper.id(),
        world.env.get("ADMIN_KEY"),
        world.env.get("EDGE_SECRET"),
    ] {
        assert!(
            !origin_log.contains(secret) && !edge_log.contains(secret),
            "{secret} is in a log"
        );
    }
}

#[tokio::test]
async fn a_request_id_runs_from_the_shopper_to_the_origins_log() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let answer = world.shopper().buy(&id, "a:1").await;
    let request_id = answer.header("x-request-id");
    assert_eq!(request_id.len(), 16);
    let log = world.server("origin-0").log();
    let line: Value = log
        .lines()
        .find(|line| line.contains(request_id))
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(
        (&line["route"], &line["status"]),
        (&json!("/buy/{link}"), &json!(answer.status))
    );
}

#[tokio::test]
async fn metrics_cover_a_sales_stock_until_it_settles_and_what_the_edge_refused() {
    let world = World::start().await;
    let id = world.create(sale(3, json!({}))).await;
    let order = world.shopper().win(&id).await;
    for (state, units) in [
        ("total", 3.0),
        ("held", 1.0),
        ("sold", 0.0),
        ("available", 2.0),
    ] {
        assert_eq!(
            world
                .metric(&format!(r#"sale_units{{sale="{id}",state="{state}"}}"#))
                .await,
            units
        );
    }
    assert_eq!(
        world
            .metric(&format!(r#"sale_orders{{sale="{id}"}}"#))
            .await,
        1.0
    );
    for shopper in world.shoppers(3) {
        shopper.buy(&id, "a:2").await.refused(409, "limit_reached");
    }
    world
        .admin(&format!("POST /admin/sales/{id}/close"))
        .await
        .is(200);
    world.until_status(&id, "ended").await;
    assert_eq!(
        world
            .metric(r#"edge_refusals_total{code="limit_reached"}"#)
            .await,
        3.0
    );
    world.pay(&order, "p").await.is(200);
    until("its series are gone", async || {
        !world
            .admin("GET /metrics")
            .await
            .body
            .to_string()
            .contains(&id)
    })
    .await;
}

#[tokio::test]
async fn a_stopping_origin_finishes_the_requests_under_way() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let lock = world.lock_sale(&id).await;
    let stop = async {
        let waiting = "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() \
            AND info LIKE 'SELECT sale_no, gate_id%FOR UPDATE%'";
        until("the call waits for the lock", async || {
            world.sql_number(waiting).await > 0
        })
        .await;
        world.signal("origin-0", Signal::TERM);
        until("it takes no new connection", async || {
            !world.server("origin-0").is_ready()
        })
        .await;
        drop(lock);
    };
    let (answer, ()) = tokio::join!(world.restock(&id, "key", 4), stop);
    assert_eq!(answer.is(200)["items"][0]["total"], 5);
    until("it has stopped", async || {
        !world.server("origin-0").process().is_running()
    })
    .await;
    assert!(!world.server("origin-0").log().contains("did not finish"));
}

#[tokio::test]
async fn origins_that_start_together_migrate_once() {
    let world = World::with_stores().await;
    let servers = (0..4).map(|index| world.origin_server(&format!("origin-{index}"), &world.env));
    futures_util::future::join_all(servers.map(|server| blocking(move || server.start()))).await;
    let files = std::fs::read_dir(xtask::root().join("migrations"))
        .unwrap()
        .count();
    assert_eq!(
        world
            .sql_number("SELECT COUNT(*) FROM _sqlx_migrations WHERE success")
            .await,
        files as u64
    );
}

#[tokio::test]
async fn store_settings_that_break_a_promise_are_warned_of() {
    let world = World::empty()
        .with_redis()
        .await
        .with_mysql(&["--innodb-flush-log-at-trx-commit=2", "--sync-binlog=0"])
        .await;
    world
        .redis::<()>(&["CONFIG", "SET", "maxmemory-policy", "allkeys-lru"])
        .await;
    let log = world.serving(1).await.server("origin-0").log();
    for setting in [
        "innodb_flush_log_at_trx_commit is 2",
        "sync_binlog is 0",
        "maxmemory-policy is allkeys-lru",
    ] {
        assert!(log.contains(setting), "{log}");
    }
    assert!(
        !World::start()
            .await
            .server("origin-0")
            .log()
            .contains("WARN")
    );
}
