//! A buyer's page.

use doorbuster_shared::problem::Problem;
use harness::{Answer, Shopper, World, eventually, now, sale, time, until};
use serde_json::{Value, json};

use super::{block, buyer, ids, search, settle};
use crate::draw::draw;
use crate::payments::id;

/// The sentences of one list on a buyer's page.
async fn whys(world: &World, name: &str, list: &str) -> Vec<String> {
    let page = buyer(world, name).await.is(200);
    let rows = page[list].as_array().unwrap().iter();
    rows.map(|row| row["why"].as_str().unwrap().into())
        .collect()
}

#[track_caller]
fn assert_begin(whys: &[String], beginnings: &[&str]) {
    assert_eq!(whys.len(), beginnings.len(), "{whys:?}");
    for (why, beginning) in whys.iter().zip(beginnings) {
        assert!(why.starts_with(beginning), "{why:?} is not {beginning:?}");
    }
}

#[tokio::test]
async fn it_says_how_each_order_ended_and_at_whose_hand() {
    let world = World::start().await;
    let brief = sale(1, json!({"pay_within_seconds": 1}));
    let brief = world.create(brief).await;
    let sale = world.create(sale(9, json!({"limit_per_buyer": 9}))).await;
    let staff = json!({"name": "Help desk", "role": "support"});
    let key = world.admin_with("POST /admin/staff", staff).await.is(201)["key"].take();
    let as_support = async |line: &str| {
        let request = world.request("ADMIN_URL", line);
        Answer::of(request.bearer_auth(key.as_str().unwrap())).await
    };

    let ada = world.shopper();
    let buy = async |sale: &str| ada.buy_at_origin(sale, "a:1").await.body;
    let lapsed = world.until_state(&buy(&brief).await, "expired").await;
    ada.cancel(&buy(&sale).await).await.is(200);
    let cancel = format!("POST /admin/orders/{}/cancel", id(&buy(&sale).await));
    as_support(&cancel).await.is(200);
    let refunded = buy(&sale).await;
    world.pay(&refunded, "first").await.is(200);
    world.act(&refunded, "refund", json!({})).await.is(200);
    buy(&sale).await;

    let due = time(&lapsed["pay_by"]).to_string();
    let lapse = format!(
        "The hold lapsed: payment was due on {} at {} UTC",
        &due[..10],
        &due[11..19]
    );
    let mut expected = [
        "Its units are held, and payment is due on ",
        "It was refunded by the owner on ",
        "It was cancelled by Help desk on ",
        "The buyer cancelled it on ",
        &lapse,
    ];
    assert_begin(&whys(&world, ada.id(), "orders").await, &expected);
    let page = format!("GET /admin/buyer?id={}", ada.id());
    assert_eq!(as_support(&page).await.is(200)["more"], false);

    // Events are pruned in time. A rejected order takes a race to make, so one is written here.
    let refusal = json!(Problem::invalid("the item has gone"));
    world
        .sql(&format!(
            "DELETE FROM events; \
             UPDATE orders SET state = 'rejected', reason = 'invalid_request', refusal = '{refusal}' \
              WHERE state = 'expired'"
        ))
        .await;
    expected[1..].copy_from_slice(&[
        "It was refunded. Its units were written off.",
        "The shop cancelled it.",
        "The buyer cancelled it.",
        "The purchase was refused on ",
    ]);
    let whys = whys(&world, ada.id(), "orders").await;
    assert_begin(&whys, &expected);
    assert!(whys[4].ends_with(": the item has gone."), "{whys:?}");
}

#[tokio::test]
async fn it_gives_the_rank_in_a_draw_and_what_came_of_it() {
    in_a_draw(&World::start().await).await;
}

pub async fn in_a_draw(world: &World) {
    let sale = world.create(draw(1, json!({}))).await;
    let entrants = world.shoppers(4);
    for entrant in &entrants {
        entrant.buy_at_origin(&sale, "a:1").await;
    }
    let blocked = entrants[0].id();
    assert_begin(
        &whys(world, blocked, "entries").await,
        &["It is in the draw"],
    );
    block(world, &sale, json!([blocked])).await;
    world.close_draw_at(&sale, now()).await;
    world.until_phase(&sale, "decided").await;

    let entries = world.entries(&sale).await;
    let ranked = |rank: u64| entries.iter().find(|it| it["rank"] == rank).unwrap();
    let why = async |rank| whys(world, ranked(rank)["buyer"].as_str().unwrap(), "entries").await;
    assert_eq!(why(1).await, ["It won the draw, at rank 1 of 4 entries."]);
    let lost = "It lost the draw, at rank 3 of 4 entries.";
    assert_eq!(
        why(3).await,
        [format!("{lost} It is waiting for freed units, in place 2.")]
    );
    assert_begin(
        &whys(world, blocked, "entries").await,
        &["It was left out of the draw"],
    );

    world.act(ranked(1), "cancel", json!({})).await.is(200);
    let order = world.until_won(ranked(2)).await;
    assert!(why(2).await[0].ends_with("Units came free later, and it got them."));
    world.pay(&order, "drawn").await.is(200);
    until("the queue closes", async || {
        why(3).await
            == [format!(
                "{lost} The queue closed before units came free for it."
            )]
    })
    .await;
}

#[tokio::test]
async fn it_has_those_who_only_waited_or_are_only_blocked_and_takes_an_unshared_address() {
    let world = World::start().await;
    let sale = world.create(sale(2, json!({"waitlist": true}))).await;
    for name in ["one", "two"] {
        let twin = Shopper::new(&world, name).with_email("shared@example.com");
        world.pay(&twin.win(&sale).await, name).await.is(200);
    }
    buyer(&world, "shared@example.com")
        .await
        .invalid("several buyers");
    let found = search(&world, "shared@example.com").await;
    assert_eq!(ids(&found["buyers"]).len(), 2);
    buyer(&world, "nobody").await.refused(404, "not_found");

    let ada = Shopper::new(&world, "ada").with_email("ada@example.com");
    until("she waits", async || {
        ada.join(&sale, "a:1").await.outcome() == "waiting"
    })
    .await;
    // That blocks the address as an id too, which must not hide her.
    block(&world, &sale, json!(["bot", "ada@example.com"])).await;
    let page = buyer(&world, " Ada@example.com").await.is(200);
    assert_eq!(page["id"], "ada");
    assert_eq!(page["entries"][0]["entry"]["place"], 1);
    assert_eq!(page["blocks"][0]["sale"], sale);
    let page = buyer(&world, "bot").await.is(200);
    assert_eq!(page["blocks"][0]["sale"], sale);
    assert_eq!([&page["orders"], &page["entries"]], [&json!([]); 2]);
    assert_eq!(ids(&search(&world, "bot").await["buyers"]), ["bot"]);

    settle(&world, &sale).await;
    let ended = "The sale ended before units came free for it.";
    assert_eq!(whys(&world, "ada", "entries").await, [ended]);
}

async fn until_mail(world: &World, name: &str, state: &str) -> Value {
    eventually(&format!("a mail is {state}"), async || {
        let mail = buyer(world, name).await.body["mails"][0].clone();
        Some(mail).filter(|mail| mail["state"] == state)
    })
    .await
}

#[tokio::test]
async fn it_has_each_mail_with_the_servers_words_even_for_one_who_never_got_in() {
    let world = World::with_stores().await.with_mail().await;
    let world = world.serving(1).await;
    let sale = world.create(sale(1, json!({"checkout": "none"}))).await;
    let ada = world.shopper().with_email("ada@example.com");
    let order = ada.buy(&sale, "a:1").await.body;
    let mail = until_mail(&world, ada.id(), "delivered").await;
    assert_eq!(mail["kind"], "paid");
    assert_eq!(
        [&mail["sale"], &mail["order"]],
        [&order["sale"], &order["id"]]
    );

    world.mailbox().refuse(550, 100).await;
    let login = || world.request("EDGE_URL", "POST /api/login/email");
    let body = json!({"email": "bo@example.com"});
    until("a code is asked for", async || {
        Answer::of(login().json(&body)).await.status == 202
    })
    .await;
    let mail = until_mail(&world, "bo@example.com", "dead").await;
    let why = mail["why"].as_str().unwrap();
    assert!(
        why.starts_with("It failed for good") && why.contains("550"),
        "{why}"
    );
    assert_eq!(
        (&mail["kind"], &mail["sale"]),
        (&json!("code"), &Value::Null)
    );
    assert_eq!(whys(&world, ada.id(), "mails").await.len(), 1);
}
