//! The search box, and the search among a sale's blocked buyers.

use harness::api::insist;
use harness::{Shopper, World, sale};
use serde_json::{Value, json};

use super::{ask, block, buyer, ids, search, settle};
use crate::payments::{self, id, stripe_sale, until_charge, win_and_pay};

async fn finds(world: &World, text: &str, orders: &[&Value], buyers: &[&str]) {
    let found = search(world, text).await;
    let orders: Vec<_> = orders.iter().map(|order| id(order)).collect();
    assert_eq!(ids(&found["orders"]), orders, "the orders for {text:?}");
    assert_eq!(ids(&found["buyers"]), buyers, "the buyers for {text:?}");
    assert_eq!(found["more"], false);
}

#[tokio::test]
async fn an_order_is_found_by_each_of_its_names_however_they_are_pasted() {
    by_every_name(&World::start().await).await;
}

pub async fn by_every_name(world: &World) {
    let first = world.create(sale(9, json!({}))).await;
    let second = world.create(sale(9, json!({}))).await;
    let ada = Shopper::new(world, "13800138000").with_email("ada@example.com");
    let older = ada.win(&first).await;
    let order = ada.win(&second).await;
    let payment = json!({"payment_id": "pay_7", "reference": "#1001"});
    world.act(&order, "pay", payment).await.is(200);

    let whole = id(&order);
    let short = &whole[24..];
    for text in [
        whole,
        &format!(" {}\n", whole.to_uppercase()),
        short,
        &format!("…{}", short.to_uppercase()),
        &format!("#{short}"),
        &format!("https://drops.example/orders/{whole}?paid=1"),
        &format!("http://localhost:8081/console/#/orders/{whole}"),
        "pay_7",
        "\u{a0}pay_7 ",
        "#1001",
        "1001",
    ] {
        finds(world, text, &[&order], &[]).await;
    }
    for text in [
        "13800138000",
        "13800138000 ",
        "'13800138000",
        "ADA@Example.com",
        "Ada <ada@example.com>",
    ] {
        finds(world, text, &[&order, &older], &[ada.id()]).await;
    }
    let found = search(world, "ada@example.com").await;
    assert_eq!(found["orders"][0], world.order(&order).await);
    assert_eq!(found["buyers"][0]["name"], "Name of 13800138000");
    assert_eq!(found["buyers"][0]["email"], "ada@example.com");

    for name in [" padded ", "'Tis o'brien", "#7", "王\\\"; --"] {
        let order = Shopper::new(world, name).win(&first).await;
        finds(world, name, &[&order], &[name]).await;
    }
    for text in [
        "nobody",
        "%",
        "pay_",
        " ",
        "'",
        "\0",
        "000000000000",
        &"é".repeat(1_000),
    ] {
        finds(world, text, &[], &[]).await;
    }
    for text in ["", &"x".repeat(2_001)] {
        let answer = ask(world, "/admin/search", "q", text).await;
        answer.invalid("q: must be 1 to 2000 bytes");
    }
}

#[tokio::test]
async fn a_search_and_a_buyers_page_have_the_newest_and_say_that_there_are_more() {
    let world = World::start().await;
    let sale = sale(60, json!({"limit_per_buyer": 60}));
    let sale = world.create(sale).await;
    let regular = world.shopper();
    let mut orders = Vec::new();
    for _ in 0..52 {
        let order = regular.buy_at_origin(&sale, "a:1").await.body;
        world.pay(&order, "cash").await.is(200);
        orders.insert(0, order);
    }
    let newest: Vec<_> = orders.iter().map(id).collect();
    for text in ["cash", regular.id()] {
        let found = search(&world, text).await;
        assert_eq!(ids(&found["orders"]), newest[..20]);
        assert_eq!(found["more"], true);
    }
    let page = buyer(&world, regular.id()).await.is(200);
    let shown = page["orders"].as_array().unwrap().iter();
    let shown: Vec<_> = shown.map(|it| id(&it["order"])).collect();
    assert_eq!(shown, newest[..50]);
    assert_eq!(page["more"], true);
}

#[tokio::test]
async fn an_address_that_was_only_typed_at_stripe_finds_its_buyer_and_erases_them() {
    by_what_stripe_knows_until_erased(&payments::world(1).await).await;
}

pub async fn by_what_stripe_knows_until_erased(world: &World) {
    let terms = json!({"limit_by": ["card"]});
    let sale = world.create(stripe_sale(3, terms)).await;
    let payer = world.shopper();
    let typed = json!({"email": "Typed@Example.com"});
    let order = win_and_pay(world, &payer, &sale, typed).await;
    let payment = world.until_state(&order, "paid").await["payments"][0]["payment_id"].take();
    let payment = payment.as_str().unwrap();

    finds(world, "TYPED@example.com", &[&order], &[payer.id()]).await;
    let in_dashboard = format!("https://dashboard.stripe.com/test/payments/{payment}");
    finds(world, &in_dashboard, &[&order], &[]).await;
    let page = buyer(world, "typed@example.com").await.is(200);
    assert_eq!(page["email"], "typed@example.com");
    assert_eq!(page["email_unverified"], true);
    let listed = ask(world, "/admin/orders", "buyer", "typed@example.com").await;
    assert_eq!(ids(&listed.is(200)["orders"]), [id(&order)]);

    // The same card again is only authorised, so its payment is none of the order's.
    let twin = world.shopper();
    let refused = win_and_pay(world, &twin, &sale, json!({})).await;
    until_charge(world, &refused, "released").await;
    let released = world.stripe().payments_of(id(&refused)).await;
    finds(world, id(&released[0]), &[&refused], &[]).await;
    let why = buyer(world, twin.id()).await.is(200)["orders"][0]["why"].take();
    assert!(why.as_str().unwrap().contains("the same card"), "{why}");

    twin.cancel(&refused).await;
    settle(world, &sale).await;
    let erase = json!({"buyer": "Typed@example.com"});
    let erased = insist(|| world.admin_with("POST /admin/buyers/erase", erase.clone()));
    erased.await.is(204);
    let after = world.order(&order).await;
    assert!(after["buyer"].is_null() && after["charge"]["email"].is_null());
    finds(world, "typed@example.com", &[], &[]).await;
    finds(world, payment, &[&order], &[]).await;
    buyer(world, payer.id()).await.refused(404, "not_found");
    buyer(world, twin.id()).await.is(200);
}

#[tokio::test]
async fn one_of_many_blocked_buyers_is_found_by_id_or_by_address() {
    let world = World::start().await;
    let other_sale = world.create(sale(1, json!({}))).await;
    let sale = world.create(sale(1, json!({}))).await;
    let ada = Shopper::new(&world, "ada").with_email("ada@example.com");
    ada.win(&sale).await;
    for hundred in 0..12 {
        let names = (0..100).map(|number| format!("bot-{}", hundred * 100 + number));
        block(&world, &sale, names.collect()).await;
    }
    block(&world, &sale, json!(["ada"])).await;
    block(&world, &other_sale, json!(["elsewhere"])).await;

    let path = format!("/admin/sales/{sale}/blocked");
    for (text, buyers) in [
        ("bot-1137", json!(["bot-1137"])),
        (" 'bot-7 ", json!(["bot-7"])),
        ("Ada@example.com", json!(["ada"])),
        ("bot-1200", json!([])),
        ("elsewhere", json!([])),
    ] {
        let page = ask(&world, &path, "buyer", text).await.is(200);
        assert_eq!(page, json!({"buyers": buyers, "next_cursor": null}));
    }
    assert_eq!(world.list(&format!("{path}?"), "buyers").await.len(), 1_201);
    let unknown = ask(&world, "/admin/sales/none/blocked", "buyer", "ada").await;
    unknown.refused(404, "not_found");
}
