//! A refused shopper's reference, from the real edge to the answer that support gets.

use doorbuster_shared::{jwt::Session, secret::Key};
use futures_util::future::join_all;
use harness::api::insist;
use harness::{Answer, Api, Shopper, World, eventually, in_seconds, now, sale, time};
use serde_json::{Value, json};

fn reference_of(refusal: &Answer) -> &str {
    let reference = refusal.body["reference"].as_str();
    reference.unwrap_or_else(|| panic!("{} has no reference", refusal.body))
}

async fn read(api: &Api, reference: &str, buyer: Option<&Shopper>) -> Answer {
    let query = buyer.map_or(String::new(), |it| format!("?buyer={}", it.id()));
    let line = format!("GET /admin/references/{reference}{query}");
    api.admin(&line).await
}

/// What support is told, which must have the refusal's code, this action and these words.
async fn explained(api: &Api, refusal: &Answer, action: &str, words: &str) -> Value {
    let told = read(api, reference_of(refusal), None).await.is(200);
    assert_eq!(told["code"], refusal.body["code"], "{told}");
    assert_eq!(told["action"], action, "{told}");
    assert!(told["why"].as_str().unwrap().contains(words), "{told}");
    assert_eq!(refusal.header("cache-control"), "no-store");
    told
}

#[tokio::test]
async fn support_learns_when_what_and_why_whether_the_edge_or_the_origin_refused() {
    let world = World::start().await;
    let open = world.create(sale(5, json!({}))).await;
    let gone = world.create(sale(0, json!({}))).await;
    let invited = json!({"invited_group": "members"});
    let invited = world.create(sale(5, invited)).await;
    let room = json!({"mode": "waiting_room", "starts_at": in_seconds(3_000)});
    let room = world.create(sale(5, room)).await;
    let [ada, bo] = [world.shopper(), world.shopper()];
    let line = format!("POST /admin/sales/{open}/block");
    let blocking = json!({"buyers": [bo.id()]});
    world.admin_with(&line, blocking).await.is(200);
    ada.win(&open).await;

    let began_at = now().plus_ms(-2_000);
    let blocked = bo.buy(&open, "a:1").await;
    let uninvited = ada.ask(&invited, "a:1").await;
    let sold_out = ada.ask(&gone, "a:1").await;
    let no_waitlist = ada.join(&gone, "a:1").await;
    let early = ada.ask_room(&room, json!({})).await;
    let at_limit = ada.buy(&open, "a:1").await;
    assert_ne!(at_limit.header("x-request-id"), "", "the origin refused");
    for (refusal, shopper, id, action, words) in [
        (&uninvited, &ada, &invited, "link", "invited buyers"),
        (&sold_out, &ada, &gone, "link", "too few units"),
        (&no_waitlist, &ada, &gone, "join_waitlist", "not possible"),
        (&early, &ada, &room, "room", "not yet opened"),
        (&at_limit, &ada, &open, "buy", "the sale's limit"),
    ] {
        let told = explained(&world, refusal, action, words).await;
        assert_eq!(told["sale"], **id);
        assert_eq!(told["is_this_buyer"], Value::Null);
        assert!((began_at..=now()).contains(&time(&told["at"])));
        let told = read(&world, reference_of(refusal), Some(shopper)).await;
        assert_eq!(told.is(200)["is_this_buyer"], true);
    }

    // As it might be taken down on the telephone.
    let reference = reference_of(&blocked);
    let typed = reference.to_lowercase().replace('0', "O").replace('1', "l");
    let told = read(&world, &typed.replace('-', "%20"), None).await.is(200);
    assert_eq!(told["reference"], reference);
    let why = told["why"].as_str().unwrap();
    let end = format!("in the sale {open}, but their account was blocked from the sale.");
    assert!(why.ends_with(&end), "{why}");

    // One other buyer in 255 passes, so four do not all.
    let mut answers = Vec::new();
    for other in world.shoppers(4) {
        answers.push(read(&world, reference, Some(&other)).await.is(200)["is_this_buyer"].take());
    }
    assert!(answers.contains(&json!(false)));

    for text in ["0000-0000-0000-0000-0000", &reference[1..], "%F0%9F%91%9F"] {
        read(&world, text, None).await.refused(404, "not_found");
    }
    let shared = world.edge(&format!("GET /api/sales/{open}/room")).await;
    assert_eq!(shared.refused(404, "not_found").get("reference"), None);
}

#[tokio::test]
async fn a_refusal_about_an_order_or_a_sign_in_has_a_reference_too() {
    let world = World::with_stores().await.with_mail().await;
    let world = world.serving(1).await;
    let id = world.create(sale(5, json!({}))).await;
    let shopper = world.shopper();
    let order = shopper.win(&id).await;
    world.pay(&order, "p").await.is(200);
    let order_id = order["id"].as_str().unwrap();

    let too_late = shopper.cancel(&order).await;
    explained(&world, &too_late, "cancel_order", &order_id[32..]).await;
    let told = read(&world, reference_of(&too_late), Some(&shopper)).await;
    let told = told.is(200);
    assert_eq!([&told["order"], &told["sale"]], [order_id, &id]);
    let line = format!("POST /api/orders/{order_id}/checkout");
    let checkout = insist(|| shopper.call(&line)).await;
    explained(&world, &checkout, "checkout", "pay for an order").await;

    let stranger = world.edge(&format!("POST /api/sales/{id}/links")).await;
    explained(&world, &stranger, "link", "not logged in").await;
    let told = read(&world, reference_of(&stranger), Some(&shopper)).await;
    assert_eq!(told.is(200)["is_this_buyer"], Value::Null);

    let session = Session {
        buyer: shopper.buyer.clone(),
        expires_at: now().plus_ms(-60_000),
        groups: Vec::new(),
    };
    let key = Key::new(world.env.get("BUYER_SECRET").as_bytes());
    let form = format!("token={}", session.sign(&key));
    let lapsed = Answer::of(world.request("EDGE_URL", "POST /session").body(form)).await;
    explained(&world, &lapsed, "shop_sign_in", "had expired").await;

    let guess = json!({"email": "ada@example.com", "code": "12345678"});
    let request = || world.request("EDGE_URL", "POST /api/login/code");
    let wrong = insist(|| Answer::of(request().json(&guess))).await;
    explained(&world, &wrong, "answer_code", "code was wrong").await;
}

#[tokio::test]
async fn a_reference_needs_no_origin_and_outlasts_a_change_of_the_secret() {
    let mut world = World::start_with(&[("ADDRESS_LIMIT", "30")]).await;
    let crowded = json!({"expected_buyers": 1_000_000, "starts_at": in_seconds(3)});
    let crowded = world.create(sale(1, crowded)).await;
    let unlucky = eventually("a buyer loses the lottery", async || {
        let answer = world.shopper().ask(&crowded, "a:1").await;
        let has_lost = answer.body["detail"].to_string().contains("more buyers");
        has_lost.then_some(answer)
    })
    .await;

    world.kill("origin-0").await;
    let shopper = world.shopper();
    let unanswered = shopper.send(&shopper.sign(&crowded, "a:1", 60_000)).await;
    let throttled = eventually("the address is throttled", async || {
        let mut neighbours = world.shoppers(40);
        for neighbour in &mut neighbours {
            neighbour.address.clone_from(&shopper.address);
        }
        let answers = join_all(neighbours.iter().map(|it| it.ask(&crowded, "a:1"))).await;
        answers.into_iter().find(|answer| answer.status == 429)
    })
    .await;

    let earlier = world.env.get("LINK_SECRET").to_owned();
    let next = "a secret that comes after the first one";
    world = world.set(&[("LINK_SECRET", next), ("LINK_SECRET_ALT", &earlier)]);
    let origin = world.origin_server("origin-1", &world.env);
    world.add(origin).await;
    let support = world.origin(1);
    explained(&support, &unlucky, "link", "the lottery").await;
    explained(&support, &throttled, "link", "their network").await;
    let told = explained(&support, &unanswered, "buy", "did not answer").await;
    assert_eq!(told["sale"], *crowded);
}
