//! Stripe Checkout, against the stand-in: P9.

mod faults;
mod guide;
mod part_refunds;
mod refunds;
mod set_up;

use futures_util::future::join_all;
use harness::api::insist;
use harness::{Answer, Shopper, World, eventually, item, merged, sale, time};
use serde_json::{Value, json};

use crate::cli::{Cli, assert_has_row};

pub async fn world(origins: usize) -> World {
    World::with_stores()
        .await
        .with_stripe()
        .await
        .serving(origins)
        .await
}

pub fn stripe_sale(stock: u64, changes: Value) -> Value {
    sale(stock, merged(json!({"checkout": "stripe"}), changes))
}

pub fn id(order: &Value) -> &str {
    order["id"].as_str().unwrap()
}

/// Presses Pay, once.
pub async fn press_pay(shopper: &Shopper, order: &Value) -> Answer {
    shopper
        .call(&format!("POST /api/orders/{}/checkout", id(order)))
        .await
}

/// The address of the order's page at Stripe.
pub async fn page(shopper: &Shopper, order: &Value) -> String {
    let answer = insist(|| press_pay(shopper, order)).await;
    answer.is(200)["url"].as_str().unwrap().into()
}

/// Wins one unit, and fills in Stripe's page. Gives the order as it was won.
pub async fn win_and_pay(world: &World, shopper: &Shopper, sale: &str, payer: Value) -> Value {
    let order = shopper.win(sale).await;
    world
        .stripe()
        .pay(&page(shopper, &order).await, payer)
        .await
        .is(200);
    order
}

pub async fn until_charge(world: &World, order: &Value, state: &str) -> Value {
    eventually(&format!("the charge is {state}"), async || {
        Some(world.order(order).await).filter(|it| it["charge"]["state"] == state)
    })
    .await
}

/// Each of the order's payments in the stand-in's books: its status, and what was captured and
/// refunded.
pub async fn books(world: &World, order: &Value) -> String {
    let payments = world.stripe().payments_of(id(order)).await;
    let line = |it: &Value| {
        let status = it["status"].as_str().unwrap();
        format!("{status} {} {}", it["captured"], it["refunded"])
    };
    payments.iter().map(line).collect::<Vec<_>>().join(", ")
}

/// Runs the statements of charges, limit keys and mail, for a test of another kind of database.
pub async fn pay_and_refund(world: &World) {
    let sale = world
        .create(stripe_sale(2, json!({"limit_by": ["card"]})))
        .await;
    let payer = json!({"email": "payer@example.com"});
    let order = win_and_pay(world, &world.shopper(), &sale, payer).await;
    world.until_state(&order, "paid").await;
    world.mailbox().wait_for_count("payer@example.com", 1).await;
    let same_card = win_and_pay(world, &world.shopper(), &sale, json!({})).await;
    until_charge(world, &same_card, "released").await;
    world.act(&order, "refund", json!({})).await.is(200);
    until_charge(world, &order, "refunded").await;
    world.assert_clean_audit(&sale).await;
}

#[tokio::test]
async fn a_winner_pays_on_stripes_page_and_the_order_has_the_sums_and_the_address() {
    let world = world(1).await;
    let hoodie = json!({"name": "Hoodie <b>&", "product": "hoodie"});
    let sale = world
        .create(stripe_sale(5, json!({
            "items": [merged(item("a", 5), hoodie)], "limit_per_buyer": 2,
            "products": [{"id": "hoodie", "name": "Hoodie", "images": ["https://shop.example/größe.png"]}],
            "automatic_tax": true, "checkout_url": "https://shop.example/unused",
            "shipping": {"countries": ["DE", "US"], "rates": [
                {"name": "Standard", "price": 500}, {"name": "Express", "price": 1_500},
            ]},
        })))
        .await;
    let shopper = world.shopper();
    let order = shopper.buy(&sale, "a:2").await.is(201);
    assert_eq!(order["checkout_url"], Value::Null);
    let line = format!("POST /api/orders/{}/checkout", id(&order));
    let in_german = || Answer::of(shopper.request(&line).header("accept-language", "de-AT"));
    let url = insist(in_german).await.is(200)["url"].take();

    let sent = &world.stripe().sessions_of(id(&order)).await[0]["parameters"];
    let price = &sent["line_items"][0]["price_data"];
    assert_eq!(
        price["product_data"],
        json!({
            "name": "Hoodie <b>&", "images": ["https://shop.example/gr%C3%B6%C3%9Fe.png"],
        })
    );
    assert_eq!(
        sent["shipping_address_collection"]["allowed_countries"],
        json!(["DE", "US"])
    );
    assert_eq!(sent["locale"], "de");
    let order_page = format!("{}/orders/{}", world.api.env.get("EDGE_URL"), id(&order));
    assert_eq!(sent["cancel_url"], order_page);

    let address =
        json!({"line1": "Am Markt 1", "city": "Dresden", "postal_code": "01067", "country": "DE"});
    let payer = json!({"name": "=Ada", "email": "Ada@example.com", "address": address, "shipping_option": 1});
    let payment = world
        .stripe()
        .pay(url.as_str().unwrap(), payer)
        .await
        .is(200);
    let paid = world.until_state(&order, "paid").await;
    assert_eq!(books(&world, &order).await, "succeeded 3850 0");
    assert_eq!([&paid["total"], &paid["charged"]], [2_000, 3_850]);
    assert_eq!(paid["payments"][0]["payment_id"], payment["payment_intent"]);
    assert_eq!(
        paid["charge"],
        json!({
            "state": "captured", "reason": null, "limit_by": null, "shipping": 1_500,
            "shipping_rate": "Express", "tax": 350, "refunded": 0, "failure": null,
            "email": "ada@example.com",
        })
    );
    assert_eq!(
        paid["ship_to"],
        merged(
            address,
            json!({"name": "=Ada", "line2": null, "state": null})
        )
    );
    press_pay(&shopper, &order)
        .await
        .refused(409, "wrong_state");

    // Each event shows the charge as it was then.
    let events = world
        .list(&format!("/admin/events?order={}&", id(&order)), "events")
        .await;
    let then = |it: &Value| {
        json!([
            it["type"],
            it["data"]["charge"]["state"],
            it["data"]["ship_to"]["city"]
        ])
    };
    assert_eq!(
        events.iter().map(then).collect::<Value>(),
        json!([
            ["order.held", null, null],
            ["order.extended", "open", null],
            ["order.charge_changed", "authorised", null],
            ["order.paid", "captured", "Dresden"],
        ])
    );

    let cli = Cli::of(&world);
    let shown = cli.text(&format!("order show {}", id(&order))).await;
    assert_has_row(&shown, "Charged 38.50");
    assert_has_row(&shown, "Ship to =Ada, Am Markt 1, 01067, Dresden, DE");
    let export = cli.text(&format!("order export {sale}")).await;
    let cells =
        "ada@example.com,38.50,15.00,3.50,0.00,Express,'=Ada,Am Markt 1,,Dresden,,'01067,DE,";
    assert!(export.contains(cells), "{export}");
    world.assert_clean_audit(&sale).await;
}

#[tokio::test]
async fn many_taps_at_two_origins_give_one_page_and_one_extension() {
    let world = world(2).await;
    let sale = world.create(stripe_sale(1, json!({}))).await;
    let shopper = world.shopper();
    let order = shopper.win(&sale).await;
    press_pay(&world.shopper(), &order)
        .await
        .refused(404, "not_found");

    let urls = join_all((0..8).map(|_| page(&shopper, &order))).await;
    assert!(urls.iter().all(|url| *url == urls[0]), "{urls:?}");
    assert_eq!(world.stripe().sessions_of(id(&order)).await.len(), 1);
    let extended = world.order(&order).await;
    assert!(time(&extended["pay_by"]) > time(&order["pay_by"]));
    assert_eq!(page(&shopper, &order).await, urls[0]);
    assert_eq!(
        world.history(&order).await,
        ["order.held", "order.extended"]
    );
}

#[tokio::test]
async fn the_page_closes_when_the_hold_ends_or_is_cancelled() {
    let world = world(1).await;
    let sale = world
        .create(stripe_sale(2, json!({"pay_within_seconds": 6})))
        .await;
    let [lapsing, cancelling] = [world.shopper(), world.shopper()];
    let mut pages = Vec::new();
    for shopper in [&lapsing, &cancelling] {
        let order = shopper.win(&sale).await;
        pages.push((page(shopper, &order).await, order));
    }
    cancelling.cancel(&pages[1].1).await.is(200);
    world.until_state(&pages[0].1, "expired").await;
    for (url, order) in &pages {
        until_charge(&world, order, "expired").await;
        world.stripe().pay(url, json!({})).await.is(409);
    }
    press_pay(&lapsing, &pages[0].1)
        .await
        .refused(409, "wrong_state");
    assert_eq!(world.counts(&sale).await, [2, 0, 0, 2]);
}

#[tokio::test]
async fn a_price_is_sent_in_stripes_own_decimal_places() {
    let world = world(1).await;
    for (currency, at_stripe) in [("JPY", 1_000), ("ISK", 100_000), ("KWD", 1_000)] {
        let sale = world
            .create(stripe_sale(1, json!({"currency": currency})))
            .await;
        let order = win_and_pay(&world, &world.shopper(), &sale, json!({})).await;
        assert_eq!(world.until_state(&order, "paid").await["charged"], 1_000);
        assert_eq!(
            books(&world, &order).await,
            format!("succeeded {at_stripe} 0")
        );
    }
}

#[tokio::test]
async fn with_no_checkout_or_nothing_to_pay_a_win_is_paid_at_once() {
    let world = World::start().await;
    let free = [merged(item("a", 1), json!({"price": 0}))];
    for terms in [
        json!({"checkout": "none"}),
        json!({"checkout": "stripe", "items": free}),
    ] {
        let sale = world.create(sale(1, terms)).await;
        let shopper = world.shopper();
        let order = shopper.buy(&sale, "a:1").await.is(201);
        assert_eq!(
            [&order["state"], &order["charged"]],
            [&json!("paid"), &Value::Null]
        );
        assert_eq!(world.history(&order).await, ["order.held", "order.paid"]);
        assert_eq!(world.counts(&sale).await, [1, 0, 1, 0]);
        press_pay(&shopper, &order)
            .await
            .refused(409, "wrong_state");
        world.assert_clean_audit(&sale).await;
    }

    // So is a unit that the waitlist hands on.
    let sale = world
        .create(sale(1, json!({"checkout": "none", "waitlist": true})))
        .await;
    let order = world.shopper().buy(&sale, "a:1").await.is(201);
    world.until_status(&sale, "sold_out").await;
    let waiter = world.shopper();
    let entry = eventually("the edge sees the sell-out", async || {
        Some(waiter.join(&sale, "a:1").await).filter(|it| it.status == 201)
    })
    .await;
    world
        .act(&order, "refund", json!({"restock": true}))
        .await
        .is(200);
    assert_eq!(world.until_won(&entry.body).await["state"], "paid");
    world.assert_clean_audit(&sale).await;
}
