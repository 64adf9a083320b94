//! `doorbuster doctor` on Turnstile and on drand's relays.

use harness::{World, mock::Mock, sale};
use serde_json::{Value, json};
use xtask::{ports, servers};

use super::{Cli, doctor::restart_edge};

/// quicknet's signatures, as published. Round 1000 was due at 15:59:24 UTC on 23 August 2023.
const ROUND_123: &str = "b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486\
    d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92";
const ROUND_1000: &str = "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b1957\
    6350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39";

#[tokio::test]
async fn the_edges_turnstile_secret_is_tried() {
    let turnstile = Mock::start(500).await;
    turnstile.answer_by(|request| {
        let refusal = |status, code| {
            (
                status,
                json!({"success": false, "error-codes": [code]}).to_string(),
            )
        };
        let has = |pair| request.body.split('&').any(|it| it == pair);
        if !request.head.starts_with("POST /turnstile/v0/siteverify ") {
            refusal(400, "bad-request")
        } else if !has("response=XXXX.DUMMY.TOKEN.XXXX") {
            refusal(400, "missing-input-response")
        } else if has("secret=for-tests") {
            (200, json!({"success": true}).to_string())
        } else if has("secret=right") {
            refusal(200, "invalid-input-response")
        } else {
            refusal(400, "invalid-input-secret")
        }
    });
    let mut world = World::start().await;
    let cli = Cli::of(&world);
    let nowhere = servers::loopback(ports::free().unwrap());
    for (secret, url, status, words) in [
        (
            "right",
            &nowhere,
            "failed",
            ["cannot ask Turnstile", "DOORBUSTER_TURNSTILE_URL"],
        ),
        (
            "right",
            &turnstile.url,
            "ok",
            ["has Turnstile keys", "accepts the secret"],
        ),
        (
            "wrong",
            &turnstile.url,
            "failed",
            ["invalid-input-secret", "DOORBUSTER_TURNSTILE_SECRET"],
        ),
        (
            "for-tests",
            &turnstile.url,
            "warning",
            ["test secret", "DOORBUSTER_TURNSTILE_SECRET"],
        ),
    ] {
        let keys = [
            ("TURNSTILE_SITE_KEY", "site-key"),
            ("TURNSTILE_SECRET", secret),
            ("TURNSTILE_URL", url),
        ];
        restart_edge(&mut world, &keys).await;
        cli.says("turnstile", status, &words).await;
    }
    world.create(sale(1, json!({"turnstile": true}))).await;
    cli.says("turnstile", "failed", &["test secret"]).await;
    turnstile.answer_with(502);
    cli.says("turnstile", "failed", &["answered 502"]).await;
}

#[tokio::test]
async fn an_edge_that_cannot_try_its_secret_is_warned_of() {
    let world = World::with_stores().await;
    let older_edge = Mock::start(200).await;
    older_edge.answer_by(|_| {
        let report = json!({
            "now_ms": harness::now().ms(), "link_key_ids": [], "buyer_key_ids": [], "origins": [],
            "turnstile": true, "rate_limit_bindings": true, "sees_address": true,
        });
        (200, report.to_string())
    });
    let cli = Cli::of_stores(&world);
    cli.with("EDGE_URL", &older_edge.url)
        .says("turnstile", "warning", &["cannot try them"])
        .await;
}

/// It gives this as round 1000, and as its newest.
async fn relay(signature: &'static str) -> String {
    let relay = Mock::start(200).await;
    relay.answer_by(move |_| {
        (
            200,
            json!({"round": 1000, "signature": signature}).to_string(),
        )
    });
    relay.url
}

#[tokio::test]
async fn each_drand_relay_has_to_give_a_true_round() {
    let honest = relay(ROUND_1000).await;
    let world = World::start_with(&[("DRAND_URL", &honest)]).await;
    let cli = Cli::of(&world);
    cli.with_clock("@2023-08-23 15:59:24")
        .says("drand", "ok", &[&honest])
        .await;

    let dead = servers::loopback(ports::free().unwrap()).replace("//", "//user:hidden@");
    let relays = [
        honest,
        relay(ROUND_123).await,
        dead,
        Mock::start(404).await.url,
        Mock::start(200).await.url,
    ];
    let checks = cli
        .with("DRAND_URL", &relays.join(","))
        .checks("drand")
        .await;
    let expected = [
        ("warning", "its newest is of 2023-08-23"),
        ("failed", "not drand's for round 1000"),
        ("failed", "refused"),
        ("failed", "404"),
        ("failed", "not a drand round"),
    ];
    assert_eq!(checks.len(), expected.len());
    for (check, (status, words)) in checks.iter().zip(expected) {
        assert!(
            check["status"] == status && check["detail"].as_str().unwrap().contains(words),
            "{check}"
        );
    }
    assert!(
        checks[1]["remedy"]
            .as_str()
            .unwrap()
            .contains("DOORBUSTER_DRAND_URL")
    );
    assert!(!Value::from(checks).to_string().contains("hidden"));

    let without = cli.with("DRAND_URL", "");
    without.says("drand", "ok", &["own seed"]).await;
    let id = world.create(crate::draw::draw(1, json!({}))).await;
    without
        .says("drand", "failed", &[&id, "DOORBUSTER_DRAND_URL"])
        .await;
}
