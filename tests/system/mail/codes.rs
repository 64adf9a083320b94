//! Signing in with a code: once, for ten minutes and a few tries, whatever a stranger does.

use futures_util::future::join_all;
use harness::api::insist;
use harness::mailbox::Mail;
use harness::world::run_sql;
use harness::{Answer, Api, World, sale, until};
use serde_json::{Value, json};

use super::{answer_code, ask_for_code, assert_has, fan, post, until_quiet, world};

const ADA: &str = "ada@example.com";

/// Asks for a code, and gives its mail.
async fn new_code(world: &World, email: &str) -> Mail {
    let before = world.mailbox().to(email).await.len();
    ask_for_code(world, email).await.is(202);
    let mut mails = world.mailbox().wait_for_count(email, before + 1).await;
    mails.pop().unwrap()
}

fn in_link(mail: &Mail, name: &str) -> String {
    let link: reqwest::Url = mail.link("/login?").parse().unwrap();
    let mut pairs = link.query_pairs();
    pairs.find(|(it, _)| it == name).unwrap().1.into()
}

async fn let_minutes_pass(world: &World, minutes: u32) {
    let older = format!("SET created_at_ms = created_at_ms - {minutes} * 60000");
    world
        .sql(&format!(
            "UPDATE login_codes {older}; UPDATE login_tries {older}"
        ))
        .await;
}

/// As the edge sends it, which may be more than once.
async fn at_origin(origin: &Api, path: &str, body: &Value) -> Answer {
    let request = || origin.as_edge(&format!("POST {path}")).json(body);
    harness::eventually("the origin has room", async || {
        Some(Answer::of(request()).await).filter(|answer| answer.status != 503)
    })
    .await
}

fn code_order(email: &str, network: &str) -> Value {
    json!({
        "id": fastrand::u128(..).to_be_bytes(), "email": email, "next": "/", "address": network,
        "visit": {"language": "de", "site": "https://forged.example"},
    })
}

fn attempt(email: &str, code: &str) -> Value {
    json!({"id": fastrand::u128(..).to_be_bytes(), "email": email, "code": code})
}

#[tokio::test]
async fn a_code_or_its_link_signs_in_once_and_for_ten_minutes() {
    let world = world(1, &[("SHOP_NAME", "Kiln"), ("SHOP_COLOR", "#ffd400")]).await;
    let request = json!({"email": "Ada@Example.com", "next": "/sales/drop?size=m&x=1"});
    post(&world, "/api/login/email", request).await.is(202);
    let mail = world.mailbox().wait_for(ADA, "sign-in code").await;
    assert_eq!(mail.header("from"), "Kiln <sales@shop.example>");
    assert_has(
        &mail.html,
        &["Kiln", "background:#ffd400;color:#000000", mail.code()],
    );
    assert_eq!(in_link(&mail, "next"), "/sales/drop?size=m&x=1");
    let secret = in_link(&mail, "code");

    // A scanner opens the link, and the code is no good for another address.
    let path = mail
        .link("/login?")
        .strip_prefix(world.env.get("EDGE_URL"))
        .unwrap();
    assert_eq!(
        Answer::of(world.navigation(&format!("GET {path}")))
            .await
            .status,
        200
    );
    ask_for_code(&world, "bo@example.com").await.is(202);
    answer_code(&world, "bo@example.com", &secret)
        .await
        .refused(401, "unauthorized");
    let me = answer_code(&world, ADA, &secret).await.is(200);
    assert_eq!(me["email"], ADA);
    for spent in [&secret, mail.code()] {
        answer_code(&world, ADA, spent)
            .await
            .refused(401, "unauthorized");
    }

    // A new request cancels no code.
    let first = new_code(&world, ADA).await;
    let second = new_code(&world, ADA).await;
    let_minutes_pass(&world, 8).await;
    assert_eq!(
        answer_code(&world, ADA, first.code()).await.is(200)["buyer"],
        me["buyer"]
    );
    answer_code(&world, ADA, &in_link(&first, "code"))
        .await
        .is(401);
    let_minutes_pass(&world, 2).await;
    for expired in [second.code(), &in_link(&second, "code")] {
        answer_code(&world, ADA, expired).await.is(401);
    }
}

#[tokio::test]
async fn two_origins_count_tries_and_repeats_once_and_the_link_outlasts_the_tries() {
    let world = world(2, &[]).await;
    let origins = [world.origin(0), world.origin(1)];
    let order = code_order(ADA, "192.0.2.1");
    for answer in join_all(
        origins
            .iter()
            .map(|it| at_origin(it, "/login/email", &order)),
    )
    .await
    {
        answer.is(202);
    }
    until_quiet(&world).await;
    let [mail] = &world.mailbox().to(ADA).await[..] else {
        panic!("one request is one mail");
    };
    assert_has(&mail.subject, &["Anmeldecode"]);
    assert!(mail.link("/login?").starts_with(world.env.get("EDGE_URL")));

    // Of many who send the right code at once, one signs in, and hears so again on a repeat.
    let attempts: Vec<_> = (0..10).map(|_| attempt(ADA, mail.code())).collect();
    for _ in 0..2 {
        let sends = attempts.iter().zip(origins.iter().cycle());
        let answers =
            join_all(sends.map(|(it, origin)| at_origin(origin, "/login/code", it))).await;
        assert_eq!(answers.iter().filter(|it| it.status == 200).count(), 1);
    }

    let before = new_code(&world, ADA).await;
    let guesses: Vec<_> = (0..30).map(|_| attempt(ADA, "1234567")).collect();
    let sends = guesses.iter().zip(origins.iter().cycle());
    for answer in join_all(sends.map(|(it, origin)| at_origin(origin, "/login/code", it))).await {
        answer.refused(403, "forbidden");
    }
    assert_eq!(
        world.sql_number("SELECT COUNT(*) FROM login_tries").await,
        5
    );
    let after = new_code(&world, ADA).await;
    for mail in [&before, &after] {
        answer_code(&world, ADA, mail.code()).await.is(401);
        answer_code(&world, ADA, &in_link(mail, "code"))
            .await
            .is(200);
    }
    let_minutes_pass(&world, 10).await;
    answer_code(&world, ADA, new_code(&world, ADA).await.code())
        .await
        .is(200);
}

#[tokio::test]
async fn sending_is_limited_and_a_stranger_cannot_use_up_a_fans_share() {
    let limits = [
        ("CODES_PER_RECIPIENT", "2"),
        ("CODES_PER_NETWORK", "3"),
        ("CODES_PER_MINUTE", "12"),
    ];
    let world = world(1, &limits).await;
    let id = world.create(sale(1, json!({"checkout": "none"}))).await;
    let buyer = fan(&world, "ada+shop");
    insist(|| buyer.buy(&id, "a:1")).await;

    // A mail bomb through aliases.
    for alias in 0..4 {
        ask_for_code(&world, &format!("ada+{alias}@example.com"))
            .await
            .is(202);
    }
    let mailed = "SELECT COUNT(*) FROM mails WHERE kind = 'code'";
    assert_eq!(world.sql_number(mailed).await, 2);
    for email in [ADA, "ada+shop@example.com"] {
        ask_for_code(&world, email).await.is(202);
        let refusal = ask_for_code(&world, email).await;
        assert_eq!(refusal.header("retry-after"), "60");
        assert_eq!(
            refusal.refused(429, "rate_limited")["code_limit"],
            "recipient"
        );
        let mail = world.mailbox().wait_for(email, "code").await;
        answer_code(&world, email, mail.code()).await.is(200);
    }

    let mut statuses = Vec::new();
    let_minutes_pass(&world, 1).await;
    for number in 0..14 {
        let network = format!("192.0.2.{}", number.max(3));
        let order = code_order(&format!("fan{number}@example.com"), &network);
        statuses.push(at_origin(&world, "/login/email", &order).await.status);
    }
    let expected = [&[202; 3][..], &[429], &[202; 9], &[429]].concat();
    assert_eq!(statuses, expected);
}

#[tokio::test]
async fn a_new_fan_whose_address_has_dots_gets_a_code_after_a_days_flood() {
    let world = world(1, &[("CODES_PER_RECIPIENT", "1")]).await;
    let fan = "ada.lovelace@gmail.com";
    for _ in 0..5 {
        ask_for_code(&world, fan).await.is(202);
        let_minutes_pass(&world, 11).await;
    }
    for alias in ["adalovelace+1@gmail.com", "adalovelace+2@gmail.com", fan] {
        ask_for_code(&world, alias).await.is(202);
    }
    let live = "SELECT email FROM login_codes \
                 WHERE is_mailed AND created_at_ms > (UNIX_TIMESTAMP() - 600) * 1000 ORDER BY email";
    assert_eq!(world.sql(live).await, [[fan], ["adalovelace+1@gmail.com"]]);
}

#[tokio::test]
async fn purchases_shed_requests_for_codes_but_not_their_answers() {
    let world = world(1, &[("MAX_PURCHASES", "2")]).await;
    let id = world.create(sale(100, json!({}))).await;
    let mail = new_code(&world, ADA).await;
    let right = attempt(ADA, mail.code());
    let mut holder = world.mysql().await;
    run_sql(&mut holder, "BEGIN; SELECT 1 FROM sales FOR UPDATE").await;
    let is_shed = async || {
        let shopper = world.shopper();
        shopper
            .send_to_origin(&shopper.sign(&id, "a:1", 60_000))
            .await;
        let order = code_order("bo@example.com", "192.0.2.1");
        let answer = Answer::of(world.as_edge("POST /login/email").json(&order)).await;
        answer.body["detail"]
            .to_string()
            .contains("purchases first")
    };
    until("a code is answered while requests are shed", async || {
        let check = world.as_edge("POST /login/code").json(&right);
        is_shed().await && Answer::of(check).await.status == 200
    })
    .await;
}
