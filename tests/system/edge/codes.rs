//! The edge's part in signing in by e-mail, in front of a scripted origin.

use doorbuster_shared::forward::{self, LOOK_HEADER};
use futures_util::future::join_all;
use harness::mock::Mock;
use harness::{Answer, World, merged, now, time};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::browser::Browser;
use super::scripted::{Origin, body, deploy, edge_before, header, problem};
use crate::stock::count;

const BUYER: &str = "email_0123456789abcdef0123456789abcdef";

async fn world_with(settings: &[(&str, &str)]) -> (World, Origin) {
    let origin = Origin::start(&[]).await;
    origin.has_mail(&[]);
    origin.answers("/login/email", 202, json!({}));
    let buyer = json!({"id": BUYER, "name": null, "email": "ada@example.com"});
    origin.answers("/login/code", 200, json!({"buyer": buyer}));
    (edge_before(&[&origin], settings).await, origin)
}

fn ask(world: &World, changes: Value) -> RequestBuilder {
    let request = world.request("EDGE_URL", "POST /api/login/email");
    request.json(&merged(json!({"email": "ada@example.com"}), changes))
}

fn answer(world: &World) -> RequestBuilder {
    let request = world.request("EDGE_URL", "POST /api/login/code");
    request.json(&json!({"email": "ada@example.com", "code": "123456"}))
}

#[tokio::test]
async fn the_origin_is_told_all_that_the_mail_needs() {
    let (world, origin) = world_with(&[("SHOP_NAME", "Nachtschicht")]).await;
    let request = ask(
        &world,
        json!({"email": " Ada@Example.com", "next": "/sales/é"}),
    )
    .header("accept-language", "it, de-AT;q=0.8")
    .header("cf-connecting-ip", "2001:db8::1:2");
    assert_eq!(Answer::of(request).await.is(202), json!({}));

    let heard = &origin.heard("POST /login/email")[0];
    let order: Value = serde_json::from_str(body(heard)).unwrap();
    let expected = json!({
        "id": order["id"], "email": "ada@example.com", "next": "/sales/%C3%A9",
        "visit": {"language": "de", "site": world.env.get("EDGE_URL")}, "address": "2001:db8::",
    });
    assert_eq!(order, expected);
    for request in [heard, &origin.heard(forward::INDEX_PATH)[0]] {
        let look = forward::decode_look(header(request, LOOK_HEADER).as_bytes()).unwrap();
        assert_eq!(look.name.unwrap().as_str(), "Nachtschicht");
    }
}

#[tokio::test]
async fn a_good_code_begins_a_session_and_a_bad_one_ends_none() {
    let shops_logout = "https://shop.example/out";
    let (world, origin) = world_with(&[("SESSION_DAYS", "7"), ("LOGOUT_URL", shops_logout)]).await;
    let mut browser = Browser::new(&world);
    let signed_in = browser.send(answer(&world)).await;
    let cookie = signed_in.header("set-cookie");
    assert!(
        cookie.contains("Max-Age=604") && cookie.contains("HttpOnly"),
        "{cookie}"
    );
    let me = signed_in.is(200);
    assert_eq!([&me["buyer"], &me["email"]], [BUYER, "ada@example.com"]);
    let days = time(&me["expires_at"]).ms_since(now()) as f64 / 86_400_000.0;
    assert!((6.9..=7.0).contains(&days), "{days}");
    assert_eq!(me["logout_url"], Value::Null);
    let shops = world.shopper().call("GET /api/me").await.is(200);
    assert_eq!(shops["logout_url"], shops_logout);

    for (status, code, heard) in [(403, "forbidden", 401), (503, "busy", 503)] {
        origin.answers("/login/code", status, problem(status, code));
        browser.send(answer(&world)).await.is(heard);
        assert_eq!(browser.me().await.as_ref(), Some(&me));
    }
}

#[tokio::test]
async fn what_is_in_vain_or_from_another_site_ends_at_the_edge() {
    let (world, origin) = world_with(&[]).await;
    for (changes, field) in [
        (json!({"email": "ada"}), "email"),
        (
            json!({"email": "ada@example.com\r\nBcc: b@example.com"}),
            "email",
        ),
        (json!({"next": "//a.example"}), "next"),
        (json!({"next": "https://a.example"}), "next"),
        (json!({"site": "https://a.example"}), "site"),
    ] {
        Answer::of(ask(&world, changes)).await.invalid(field);
    }
    for site in ["https://a.example", "null"] {
        for request in [ask(&world, json!({})), answer(&world)] {
            Answer::of(request.header("origin", site))
                .await
                .refused(403, "forbidden");
        }
    }
    let link = world.navigation("GET /login?email=ada@example.com&code=abc");
    let page = Answer::of(link).await;
    assert_eq!(page.header("referrer-policy"), "strict-origin");
    assert_eq!((page.status, page.header("set-cookie")), (200, ""));
    assert_eq!(origin.heard(" /login"), [""; 0]);
}

#[tokio::test]
async fn codes_are_offered_only_if_the_origin_last_said_that_it_has_mail() {
    let origin = Origin::start(&[]).await;
    let world = edge_before(&[&origin], &[("LOGIN_URL", "https://shop.example/in")]).await;
    let ways = async || world.edge("GET /api/shop").await.is(200)["sign_in"].take();
    let expected = json!({
        "login_url": "https://shop.example/in", "email": false, "turnstile": false, "provider": null,
    });
    assert_eq!(ways().await, expected);
    for request in [ask(&world, json!({})), answer(&world)] {
        Answer::of(request).await.refused(404, "not_found");
    }
    assert_eq!(origin.heard(" /login"), [""; 0]);

    origin.has_mail(&[]);
    harness::until("the edge knows", async || ways().await["email"] == true).await;
    let _silence = origin.hold_answers().await;
    harness::sleep_ms(1_500).await;
    assert_eq!(ways().await["email"], true);
    deploy(&world, json!({"DOORBUSTER_SHOP_NAME": "A new isolate"})).await;
    assert_eq!(ways().await, expected);
}

#[tokio::test]
async fn one_address_gets_few_codes_and_few_tries_and_can_still_shop() {
    let (world, origin) = world_with(&[("LOGIN_LIMIT", "3"), ("ADDRESS_LIMIT", "20")]).await;
    let shopper = world.shopper();
    let from = |address: &str, request: RequestBuilder| {
        Answer::of(request.header("cf-connecting-ip", address))
    };
    let asked = join_all((0..40).map(|_| from(&shopper.address, ask(&world, json!({}))))).await;
    let tried = join_all((0..40).map(|_| from(&shopper.address, answer(&world)))).await;
    for (answers, path) in [(asked, "POST /login/email"), (tried, "POST /login/code")] {
        assert_eq!(count(&answers, "rate_limited"), 37);
        assert_eq!(origin.heard(path).len(), 3);
    }
    origin.answers("/orders", 200, json!({}));
    shopper.call("GET /api/orders").await.is(200);
    from("192.0.2.1", ask(&world, json!({}))).await.is(202);

    deploy(&world, json!({"LOGIN_LIMITER": 0})).await;
    let refusal = from("192.0.2.2", ask(&world, json!({}))).await;
    assert_ne!(refusal.header("retry-after"), "");
    refusal.refused(429, "rate_limited");
}

#[tokio::test]
async fn a_code_can_need_a_passed_challenge() {
    let turnstile = Mock::start(200).await;
    turnstile.answer_by(|request| {
        let success = request.body.contains("response=good");
        (
            200,
            json!({"success": success, "hostname": "127.0.0.1"}).to_string(),
        )
    });
    let (world, origin) = world_with(&[
        ("TURNSTILE_URL", &turnstile.url),
        ("TURNSTILE_SITE_KEY", "key"),
        ("TURNSTILE_SECRET", "secret"),
    ])
    .await;
    // As a bare `true` in wrangler.toml arrives.
    deploy(&world, json!({"DOORBUSTER_LOGIN_TURNSTILE": true})).await;
    assert_eq!(
        world.edge("GET /api/shop").await.is(200)["sign_in"]["turnstile"],
        true
    );
    for token in [Value::Null, json!("bad")] {
        let request = ask(&world, json!({"turnstile_token": token}));
        Answer::of(request).await.refused(403, "challenge_failed");
    }
    Answer::of(ask(&world, json!({"turnstile_token": "good"})))
        .await
        .is(202);
    assert_eq!(origin.heard("POST /login/email").len(), 1);
    Answer::of(answer(&world)).await.is(200);

    let no_keys = json!({"DOORBUSTER_TURNSTILE_SITE_KEY": "", "DOORBUSTER_TURNSTILE_SECRET": ""});
    deploy(&world, no_keys).await;
    let problem = world.edge("GET /api/shop").await.refused(500, "internal");
    assert!(problem.to_string().contains("DOORBUSTER_LOGIN_TURNSTILE"));
}
