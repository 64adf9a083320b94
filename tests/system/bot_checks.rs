//! Turnstile, invitations and blocked buyers.

use std::collections::HashSet;

use harness::api::insist;
use harness::mock::Mock;
use harness::shopper::lines;
use harness::{Answer, Api, Shopper, World, in_seconds, sale, until};
use serde_json::json;

/// Answers as Cloudflare documents it: a token that begins with `good` passes once. It is from this
/// site and its widget, unless it says otherwise.
fn verify_tokens(turnstile: &Mock) {
    let mut spent = HashSet::new();
    turnstile.answer_by(move |request| {
        let field = |name: &str| {
            request
                .body
                .split('&')
                .find_map(|pair| pair.strip_prefix(name))
                .unwrap_or_default()
        };
        let (status, error) = match field("response=") {
            _ if !request.head.starts_with("POST /turnstile/v0/siteverify ") => {
                (400, "bad-request")
            }
            _ if field("secret=") != "the-secret" => (400, "invalid-input-secret"),
            token if !token.starts_with("good") => (200, "invalid-input-response"),
            token if !spent.insert(token.to_owned()) => (200, "timeout-or-duplicate"),
            token => {
                let hostname = token.strip_prefix("good-from-").unwrap_or("127.0.0.1");
                let action = token.strip_prefix("good-for-").unwrap_or("doorbuster");
                let verdict = json!({
                    "success": true, "hostname": hostname, "action": action, "error-codes": [],
                });
                return (200, verdict.to_string());
            }
        };
        (
            status,
            json!({"success": false, "error-codes": [error]}).to_string(),
        )
    });
}

async fn ask_with(shopper: &Shopper, path: &str, token: &str) -> Answer {
    let request = shopper.request(&format!("POST /api/sales/{path}"));
    Answer::of(request.json(&json!({"lines": lines("a:1"), "turnstile_token": token}))).await
}

/// A system whose Turnstile is a mock that answers as [`verify_tokens`] has it.
pub async fn with_turnstile() -> (World, Mock) {
    let turnstile = Mock::start(500).await;
    verify_tokens(&turnstile);
    let keys = [
        ("TURNSTILE_SITE_KEY", "the-key"),
        ("TURNSTILE_SECRET", "the-secret"),
        ("TURNSTILE_URL", &turnstile.url),
    ];
    (World::start_with(&keys).await, turnstile)
}

#[tokio::test]
async fn turnstile_is_asked_last_passes_a_token_once_and_fails_closed() {
    let (world, turnstile) = with_turnstile().await;
    let shopper = world.shopper();
    let early = json!({"turnstile": true, "starts_at": in_seconds(600)});
    let early = world.create(sale(1, early)).await;
    let plain = world.create(sale(1, json!({}))).await;
    ask_with(&shopper, &format!("{early}/links"), "good-1")
        .await
        .refused(409, "not_started");
    shopper.win(&plain).await;
    assert!(turnstile.received().is_empty());

    let id = world
        .create(sale(1, json!({"turnstile": true, "waitlist": true})))
        .await;
    let links = format!("{id}/links");
    insist(|| shopper.ask(&id, "a:1"))
        .await
        .refused(403, "challenge_failed");
    ask_with(&shopper, &links, &"x".repeat(2_049))
        .await
        .invalid("turnstile_token");
    insist(|| ask_with(&shopper, &links, "forged"))
        .await
        .refused(403, "challenge_failed");
    let link = ask_with(&shopper, &links, "good-1").await.is(201);
    assert!(
        turnstile.received()[0]
            .body
            .contains("&remoteip=2001%3Adb8")
    );
    ask_with(&world.shopper(), &links, "good-1")
        .await
        .refused(403, "challenge_failed");
    for status in [500, 307, 0] {
        turnstile.answer_with(status);
        let refusal = ask_with(&world.shopper(), &links, "good-2").await;
        let problem = refusal.refused(503, "busy");
        assert_eq!(problem["challenge_spent"], true);
        assert_eq!(problem["challenge_unavailable"], true);
    }

    verify_tokens(&turnstile);
    assert_eq!(
        insist(|| shopper.send(link["url"].as_str().unwrap()))
            .await
            .outcome(),
        "held"
    );
    world.until_status(&id, "sold_out").await;
    world
        .shopper()
        .join(&id, "a:1")
        .await
        .refused(403, "challenge_failed");
    ask_with(&world.shopper(), &format!("{id}/waitlist"), "good-3")
        .await
        .is(201);

    let widget = json!({
        "site_key": "the-key", "script_url": format!("{}/turnstile/v0/api.js", turnstile.url),
    });
    assert_eq!(
        world.edge("GET /api/shop").await.is(200)["turnstile"],
        widget
    );
    assert!(
        world
            .edge("GET /")
            .await
            .header("content-security-policy")
            .ends_with(&format!("frame-src {}", turnstile.url))
    );
}

#[tokio::test]
async fn a_token_must_be_from_this_sale_page_or_the_shop_and_a_wrong_secret_is_not_the_shoppers_fault()
 {
    let turnstile = Mock::start(500).await;
    verify_tokens(&turnstile);
    let mut world = World::start_with(&[
        ("TURNSTILE_SITE_KEY", "the-key"),
        ("TURNSTILE_SECRET", "the-secret"),
        ("TURNSTILE_URL", &turnstile.url),
        ("ALLOWED_ORIGINS", "https://shop.example"),
    ])
    .await;
    let links = format!(
        "{}/links",
        world.create(sale(1, json!({"turnstile": true}))).await
    );
    let shopper = world.shopper();
    for token in ["good-from-shop.example", "good-for-"] {
        ask_with(&shopper, &links, token).await.is(201);
    }
    for (token, cause) in [
        ("good-from-blog.shop.example", "blog.shop.example"),
        ("good-for-newsletter", "newsletter"),
    ] {
        let refusal = ask_with(&shopper, &links, token)
            .await
            .refused(403, "challenge_failed");
        assert!(
            refusal["detail"].as_str().unwrap().contains(cause),
            "{refusal}"
        );
    }

    let env = (*world.api.env)
        .clone()
        .with("EDGE_PORT", world.server("edge").port())
        .with("TURNSTILE_SECRET", "wrong");
    world
        .add(xtask::servers::workerd(&world.folder, "edge", &env).unwrap())
        .await;
    let shopper = Api::new(env).shopper();
    let refusal = ask_with(&shopper, &links, "good")
        .await
        .refused(503, "busy");
    assert!(
        refusal["detail"]
            .as_str()
            .unwrap()
            .contains("DOORBUSTER_TURNSTILE_SECRET"),
        "{refusal}"
    );
    assert!(world.server("edge").log().contains("invalid-input-secret"));
}

#[tokio::test]
async fn a_sale_that_needs_turnstile_gives_no_link_on_an_edge_without_keys() {
    let world = World::start_with(&[("SHOP_NAME", "<Shop>"), ("SHOP_COLOR", "0B6B5D")]).await;
    let links = format!(
        "{}/links",
        world.create(sale(1, json!({"turnstile": true}))).await
    );
    let shopper = world.shopper();
    insist(|| ask_with(&shopper, &links, "good"))
        .await
        .refused(403, "challenge_failed");
    let shop = json!({
        "name": "<Shop>", "logo_url": null, "color": "#0B6B5D", "turnstile": null,
        "sign_in": {"login_url": null, "email": false, "turnstile": false, "provider": null},
    });
    assert_eq!(world.edge("GET /api/shop").await.is(200), shop);
    assert!(
        world
            .edge("GET /")
            .await
            .header("content-security-policy")
            .ends_with("script-src 'self'")
    );
}

#[tokio::test]
async fn an_invited_group_buys_alone_or_first() {
    let world = World::start().await;
    let member = Shopper::in_groups(&world, "member", &["staff", "vip"]);
    let outsider = Shopper::in_groups(&world, "outsider", &["VIP"]);
    let stranger = world.shopper();
    assert_eq!(
        member.call("GET /api/me").await.is(200)["groups"],
        json!(["staff", "vip"])
    );
    let id = world.create(sale(3, json!({"invited_group": "vip"}))).await;
    outsider.buy(&id, "a:1").await.refused(403, "not_invited");
    member.win(&id).await;

    let edit = format!("PATCH /admin/sales/{id}");
    let public_from = in_seconds(600);
    world
        .admin_with(&edit, json!({"public_from": in_seconds(-600)}))
        .await
        .invalid("public_from: must be after");
    world
        .admin_with(&edit, json!({"public_from": public_from}))
        .await
        .is(200);
    world
        .admin_with(&edit, json!({"invited_group": null}))
        .await
        .invalid("public_from: needs");
    let shows =
        async |time| world.edge(&format!("GET /api/sales/{id}")).await.body["public_from"] == time;
    until("the edge knows", async || shows(public_from.clone()).await).await;
    assert_eq!(
        stranger.buy(&id, "a:1").await.refused(409, "not_started")["starts_at"],
        public_from
    );

    let public_from = in_seconds(0);
    world
        .admin_with(&edit, json!({"public_from": public_from}))
        .await
        .is(200);
    until("the edge knows", async || shows(public_from.clone()).await).await;
    stranger.win(&id).await;
}

#[tokio::test]
async fn a_blocked_buyer_gets_no_link_and_no_order_from_an_older_one() {
    let world = World::start_with(&[("BUYER_LIMIT", "1000")]).await;
    let id = world
        .create(sale(9, json!({"limit_per_buyer": 2, "test": true})))
        .await;
    let scalper = Shopper::new(&world, "o'brien \u{1f600}");
    let other = world.shopper();
    let order = scalper.win(&id).await;
    let link = scalper.link(&id, "a:1").await;
    let change = async |action: &str, buyers| {
        world
            .admin_with(
                &format!("POST /admin/sales/{id}/{action}"),
                json!({"buyers": buyers}),
            )
            .await
    };
    for _ in 0..2 {
        assert_eq!(
            change("block", json!([scalper.id(), "nobody", "nobody"]))
                .await
                .is(200),
            json!({"count": 2, "unknown": 1})
        );
    }
    insist(|| scalper.send(&link))
        .await
        .refused(403, "forbidden");
    until("the edge refuses", async || {
        scalper.ask(&id, "a:1").await.status == 403
    })
    .await;
    other.win(&id).await;
    assert_eq!(
        (world.order(&order).await, world.counts(&id).await),
        (order, [9, 2, 0, 7])
    );

    let first = world
        .admin(&format!("GET /admin/sales/{id}/blocked?limit=1"))
        .await
        .is(200);
    let rest = format!(
        "GET /admin/sales/{id}/blocked?cursor={}",
        first["next_cursor"].as_str().unwrap()
    );
    let rest = world.admin(&rest).await.is(200);
    let listed = HashSet::from([&first, &rest].map(|page| page["buyers"][0].as_str().unwrap()));
    assert_eq!(
        (listed, &rest["next_cursor"]),
        (HashSet::from([scalper.id(), "nobody"]), &json!(null))
    );
    world
        .admin_with("POST /admin/buyers/erase", json!({"buyer": "nobody"}))
        .await
        .refused(409, "wrong_state");
    change("block", json!([]))
        .await
        .invalid("buyers: must hold 1 to 1000");
    change("block", json!([""])).await.invalid("buyers[0]");

    assert_eq!(
        change("unblock", json!([scalper.id(), "nobody", "never"]))
            .await
            .is(200),
        json!({"count": 0})
    );
    until("the edge relents", async || {
        scalper.ask(&id, "a:1").await.status == 201
    })
    .await;
    scalper.win(&id).await;
    assert_eq!(world.sql_number("SELECT COUNT(*) FROM buyers").await, 2);
    world.assert_clean_audit(&id).await;

    world.sql("UPDATE sales SET blocked_count = 49999").await;
    change("block", json!(["x", "y"]))
        .await
        .refused(409, "wrong_state");
    change("block", json!(["x"])).await.is(200);
    world
        .admin(&format!("DELETE /admin/sales/{id}"))
        .await
        .is(204);
    assert_eq!(
        world
            .sql_number("SELECT (SELECT COUNT(*) FROM buyers) + COUNT(*) FROM blocked_buyers")
            .await,
        0
    );
}
