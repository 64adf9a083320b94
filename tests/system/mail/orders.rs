//! The mails about orders and draws.

use harness::api::insist;
use harness::shopper::lines;
use harness::{Answer, World, item, merged, now, sale};
use serde_json::{Value, json};

use super::{address, ask_for_code, assert_has, fan, subjects, until_quiet, with_mail, world};
use crate::draw::draw;
use crate::payments::{id, stripe_sale, until_charge, win_and_pay};

fn page_of(world: &World, order: &Value) -> String {
    format!("{}/orders/{}", world.env.get("EDGE_URL"), id(order))
}

#[tokio::test]
async fn a_draws_winner_losers_and_next_in_line_are_each_told_once() {
    let world = world(
        2,
        &[("MAIL_TIME_ZONE", "Asia/Tokyo"), ("SHOP_NAME", "Kiln")],
    )
    .await;
    let paid = world.create(draw(1, json!({"title": "Boots"}))).await;
    let free = json!({"title": "Tickets", "checkout": "none", "test": true});
    let free = world.create(draw(1, free)).await;
    let fans = ["ada", "bo"].map(|name| fan(&world, name));
    for sale in [&paid, &free] {
        for fan in &fans {
            assert_eq!(fan.buy(sale, "a:1").await.outcome(), "entered");
        }
        world.close_draw_at(sale, now()).await;
    }
    let mut results = Vec::new();
    for sale in [&paid, &free] {
        world.until_phase(sale, "decided").await;
        let has_won = fans[0].entry(sale).await["state"] == "won";
        results.push(if has_won {
            [&fans[0], &fans[1]]
        } else {
            [&fans[1], &fans[0]]
        });
    }
    let mail = async |fan, subject| world.mailbox().wait_for(&address(fan), subject).await;

    let [winner, loser] = results[1];
    let won = mail(winner, "[Test] You won: Tickets").await;
    assert!(
        won.text.contains("test sale") && !won.text.contains("Pay"),
        "{}",
        won.text
    );
    let confirmation = mail(winner, "confirmed: Tickets").await;
    assert_has(&confirmation.text, &["No money has been taken"]);
    assert_has(
        &mail(loser, "Not this time: Tickets").await.text,
        &["final"],
    );

    let [winner, loser] = results[0];
    let order = winner.entry(&paid).await;
    let won = mail(winner, "You won: Boots").await;
    assert_has(
        &won.text,
        &[
            "Pay by",
            "(Asia/Tokyo)",
            "in about",
            "1 × Item a: 10.00 EUR",
        ],
    );
    assert_eq!(won.link("/orders/"), page_of(&world, &order));
    assert_has(&won.html, &["Kiln"]);
    let lost = mail(loser, "Not this time: Boots").await;
    assert_has(&lost.text, &["still in line", &format!("/sales/{paid}")]);
    insist(|| winner.cancel(&order)).await.is(200);
    assert_has(&mail(loser, "your turn: Boots").await.text, &["Pay by"]);

    until_quiet(&world).await;
    assert_eq!(world.mailbox().count().await, 6);
}

#[tokio::test]
async fn a_stripe_order_has_a_receipt_and_is_refunded_only_once_the_money_is() {
    let world = with_mail(&[]).await.with_stripe().await.serving(1).await;
    let shipping = json!({"countries": ["DE"], "rates": [{"name": "Express", "price": 1_500}]});
    let terms = json!({"automatic_tax": true, "shipping": shipping});
    let sale = world.create(stripe_sale(5, terms)).await;
    // The shop's token has no address, so the one typed at Stripe is used.
    let to = "typed@example.com";
    let payer = json!({
        "name": "Ada <i>", "email": to,
        "address": {"line1": "Am Markt 1", "city": "Dresden", "postal_code": "01067", "country": "DE"},
    });
    let order = win_and_pay(&world, &world.shopper(), &sale, payer).await;
    let receipt = world.mailbox().wait_for(to, "Your receipt").await;
    assert_has(
        &receipt.text,
        &[
            "1 × Item a: 10.00 EUR",
            "Shipping (Express): 15.00 EUR",
            "Tax: 2.50 EUR",
            "Charged: 27.50 EUR",
            "01067 Dresden",
            &page_of(&world, &order),
        ],
    );
    assert_has(&receipt.html, &["Ada &lt;i&gt;"]);
    world.act(&order, "ship", json!({})).await.is(200);
    assert_has(
        &world.mailbox().wait_for(to, "has shipped").await.text,
        &["Am Markt 1"],
    );

    let fault = json!({"method": "POST", "path": "/refunds", "fault": "decline", "times": 1});
    world.stripe().set_faults(json!({"api": [fault]})).await;
    world
        .act(&order, "refund", json!({"restock": false}))
        .await
        .is(200);
    until_charge(&world, &order, "refund_failed").await;
    until_quiet(&world).await;
    assert_eq!(world.mailbox().count().await, 2);
    world
        .act(&order, "refund", json!({"restock": false}))
        .await
        .is(200);
    let refunded = world.mailbox().wait_for(to, "was refunded").await;
    assert_has(&refunded.text, &["Refunded: 27.50 EUR"]);
    until_quiet(&world).await;
    assert_eq!(world.mailbox().count().await, 3);
}

#[tokio::test]
async fn an_unpaid_win_is_mailed_in_the_shoppers_language_and_text_stays_text() {
    let shop = "Kiln \"&\" <Söhne>, x@evil.example";
    let world = world(
        1,
        &[("SHOP_NAME", shop), ("MAIL_REPLY_TO", "help@shop.example")],
    )
    .await;
    // No name can hold CR or LF, but it can hold these.
    let title = "Größe \"9\" <script>{sale}\u{2028}Bcc: bo@example.com =?utf-8?q?=0A?=";
    let name = json!({"name": "<img src=x> . 靴", "price": 123_456});
    let terms = json!({
        "title": title, "currency": "JPY", "pay_within_seconds": 3_600,
        "items": [merged(item("a", 5), name)],
    });
    let sale = world.create(sale(5, terms)).await;
    let slow = fan(&world, "slow");
    let link = insist(|| {
        let request = slow.request(&format!("POST /api/sales/{sale}/links"));
        Answer::of(request.json(&json!({"lines": lines("a:1")})))
    });
    let line = format!("POST {}", link.await.is(201)["url"].as_str().unwrap());
    insist(|| Answer::of(slow.request(&line).header("accept-language", "de-AT"))).await;
    let quick = fan(&world, "quick");
    let order = quick.win(&sale).await;
    let payment = json!({"payment_id": "p", "amount": 123_456});
    world.act(&order, "pay", payment).await.is(200);
    world
        .mailbox()
        .wait_for(&address(&quick), "Your receipt")
        .await;

    // A minute passes.
    world
        .sql("UPDATE mails SET due_at_ms = due_at_ms - 60000")
        .await;
    until_quiet(&world).await;
    assert_eq!(world.mailbox().count().await, 2);
    let mail = world.mailbox().wait_for(&address(&slow), "").await;
    assert_eq!(
        mail.subject,
        "Ihre Bestellung wartet: Größe \"9\" <script>{sale} Bcc: bo@example.com = ?utf-8?q?=0A?="
    );
    assert_eq!(
        [mail.header("bcc"), mail.header("reply-to")],
        ["", "help@shop.example"]
    );
    assert!(mail.header("from").ends_with(" <sales@shop.example>"));
    assert_has(
        &mail.text,
        &[
            "1 × <img src=x> . 靴: 123.456 JPY",
            "Bezahlen bis",
            "(UTC)",
            shop,
        ],
    );
    assert_has(
        &mail.html,
        &[
            "lang=\"de\"",
            "&lt;script&gt;",
            "&lt;img src=x&gt;",
            "&lt;Söhne&gt;",
        ],
    );
    assert!(!mail.html.contains("<script") && !mail.html.contains("<img"));
}

#[tokio::test]
async fn the_past_is_not_mailed_and_a_shop_can_turn_kinds_off() {
    let mut world = with_mail(&[]).await;
    let url = world.env.get("SMTP_URL").to_owned();
    world = world.set(&[("SMTP_URL", "")]).serving(1).await;
    let id = world.create(sale(9, json!({"checkout": "none"}))).await;
    let before = fan(&world, "before").buy(&id, "a:1").await.body;
    ask_for_code(&world, "ada@example.com")
        .await
        .refused(404, "not_found");
    world
        .admin("GET /admin/mails")
        .await
        .refused(404, "not_found");
    assert_eq!(
        world.sql_number("SELECT COUNT(*) FROM mail_cursor").await,
        0
    );

    let restart = async |world: &mut World, url: &str, off: &str| {
        let mut origin = world.server("origin-0").clone();
        origin.env.set("SMTP_URL", url);
        origin.env.set("MAIL_OFF", off);
        world.add(origin).await;
    };
    restart(&mut world, &url, "shipped").await;
    let during = fan(&world, "during").buy(&id, "a:1").await.body;
    world
        .mailbox()
        .wait_for("during@example.com", "confirmed")
        .await;
    world.act(&during, "ship", json!({})).await.is(200);
    until_quiet(&world).await;

    // Mail has been off again for ten minutes.
    restart(&mut world, "", "").await;
    world
        .sql("UPDATE mail_cursor SET alive_at_ms = alive_at_ms - 600000")
        .await;
    world.act(&before, "ship", json!({})).await.is(200);
    restart(&mut world, &url, "").await;
    until_quiet(&world).await;

    restart(&mut world, &url, "all").await;
    fan(&world, "after").buy(&id, "a:1").await;
    harness::until("the edge knows of mail", async || {
        ask_for_code(&world, "after@example.com").await.status == 202
    })
    .await;
    until_quiet(&world).await;
    assert_has(&subjects(&world, "after@example.com").await[0], &["code"]);
    assert_eq!(world.mailbox().count().await, 2);
}
