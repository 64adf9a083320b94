//! One person, one share: limits over e-mails, cards and addresses, on every way to a unit.

use futures_util::future::join_all;
use harness::api::insist;
use harness::{Answer, Shopper, World, eventually, item, merged, sale, until};
use serde_json::{Value, json};

use crate::payments::{books, id, page, stripe_sale, win_and_pay, world};
use crate::stock::count;

/// A new account at the shop, whose token has this address.
fn account(world: &World, email: &str) -> Shopper {
    world.shopper().with_email(email)
}

fn by_email(stock: u64, changes: Value) -> Value {
    sale(stock, merged(json!({"limit_by": ["email"]}), changes))
}

#[track_caller]
fn assert_same_email(answer: Answer) {
    assert_eq!(answer.refused(409, "limit_reached")["limit_by"], "email");
}

#[tokio::test]
async fn aliases_that_race_at_two_origins_get_one_share_with_the_gate_and_without() {
    let world = World::with_stores().await.serving(2).await;
    let sale = world.create(by_email(50, json!({}))).await;
    for name in ["ada", "bo"] {
        let aliases = [
            format!("{name}@gmail.com"),
            format!("{name}+1@gmail.com"),
            format!(
                "{}@GMAIL.com",
                name.replacen(&name[..1], &format!("{}.", &name[..1]), 1)
            ),
            format!("{name}+2@googlemail.com"),
        ];
        let buy = async |(index, email): (usize, &String)| {
            let shopper = account(&world, email).via(&world.origin(index % 2));
            shopper.buy_at_origin(&sale, "a:1").await
        };
        let answers = join_all(aliases.iter().enumerate().map(buy)).await;
        assert_eq!(count(&answers, "held"), 1, "{answers:?}");
        answers
            .into_iter()
            .filter(|it| it.status != 201)
            .for_each(assert_same_email);
        if name == "ada" {
            world.kill("redis").await;
        }
    }
    world.assert_clean_audit(&sale).await;
}

#[tokio::test]
async fn a_share_follows_the_order_and_a_missing_address_passes_flagged() {
    let world = World::start().await;
    let items = [
        merged(item("a", 9), json!({"limit_per_buyer": 1})),
        item("b", 9),
    ];
    let sale = world
        .create(by_email(9, json!({"limit_per_buyer": 2, "items": items})))
        .await;
    let [first, alias] = ["ada@example.com", "ada+x@example.com"].map(|it| account(&world, it));
    let order = first.win(&sale).await;
    assert_same_email(alias.buy(&sale, "a:1").await);
    assert_same_email(alias.buy(&sale, "b:2").await);
    account(&world, "a.da@example.com").win(&sale).await;

    // The share is free again, and a late payment cannot take it back.
    first.cancel(&order).await.is(200);
    alias.win(&sale).await;
    let late = world.pay(&order, "late").await.is(200);
    assert_eq!(
        [&late["state"], &late["reason"]],
        ["refund_due", "limit_reached"]
    );
    assert_eq!(late.get("unchecked"), None);

    let unknown = world.shopper().win(&sale).await;
    assert_eq!(unknown.get("unchecked"), None);
    assert_eq!(world.order(&unknown).await["unchecked"], json!(["email"]));
    let audit = world
        .admin(&format!("GET /admin/sales/{sale}/audit"))
        .await
        .is(200);
    assert_eq!(
        audit["warnings"],
        json!(["orders and entries that passed limit_by with no email: 1"])
    );

    // Without `limit_by`, accounts are all that counts.
    let plain = world.create(harness::sale(2, json!({}))).await;
    first.win(&plain).await;
    alias.win(&plain).await;
}

#[tokio::test]
async fn a_draw_takes_one_entry_for_each_mailbox() {
    let world = World::start().await;
    let draw = world.create(by_email(1, json!({"mode": "draw"}))).await;
    let aliases = (0..6).map(|number| account(&world, &format!("ada+{number}@example.com")));
    let aliases: Vec<_> = aliases.collect();
    let answers = join_all(aliases.iter().map(|it| it.buy(&draw, "a:1"))).await;
    assert_eq!(count(&answers, "entered"), 1, "{answers:?}");
    answers
        .into_iter()
        .filter(|it| it.status != 201)
        .for_each(assert_same_email);
    account(&world, "bo@example.com")
        .buy(&draw, "a:1")
        .await
        .is(201);
    assert_eq!(world.entries(&draw).await.len(), 2);
}

#[tokio::test]
async fn the_waitlist_gives_aliases_one_share() {
    let world = World::start().await;
    let sale = world.create(by_email(1, json!({"waitlist": true}))).await;
    account(&world, "ada@example.com").win(&sale).await;
    let mut entries = Vec::new();
    for email in ["bo@example.com", "bo+2@example.com", "cy@example.com"] {
        let shopper = account(&world, email);
        let joined = eventually("the edge sees the sell-out", async || {
            Some(shopper.join(&sale, "a:1").await).filter(|it| it.status == 201)
        });
        entries.push(joined.await.body);
    }
    assert_same_email(
        account(&world, "ada+2@example.com")
            .join(&sale, "a:1")
            .await,
    );

    world.restock(&sale, "more", 2).await.is(200);
    world.until_won(&entries[2]).await;
    let states: Value = world
        .entries(&sale)
        .await
        .iter()
        .map(|it| it["state"].clone())
        .collect();
    assert_eq!(states, json!(["won", "lost", "won"]));
    assert_same_email(account(&world, "cy+2@example.com").join(&sale, "a:1").await);
    world.assert_clean_audit(&sale).await;
}

fn payer(card: &str, line1: &str) -> Value {
    let address =
        json!({"line1": line1, "city": "Boston", "postal_code": "02101", "country": "US"});
    json!({"card": card, "address": address})
}

const VISA: &str = "4242424242424242";
const MASTERCARD: &str = "5555555555554444";

#[tokio::test]
async fn a_card_or_an_address_past_the_limit_is_released_and_never_charged() {
    let world = world(1).await;
    for shipping in [json!({"countries": ["US"]}), Value::Null] {
        let terms = json!({"limit_by": ["card", "address"], "shipping": shipping});
        let sale = world.create(stripe_sale(5, terms)).await;
        let first = win_and_pay(
            &world,
            &world.shopper(),
            &sale,
            payer(VISA, "12 Main Street"),
        )
        .await;
        world.until_state(&first, "paid").await;

        for (payer, by) in [
            (payer(VISA, "1 Elm Rd"), "card"),
            (payer(MASTERCARD, "12  MAIN ST."), "address"),
        ] {
            let shopper = world.shopper();
            let order = win_and_pay(&world, &shopper, &sale, payer).await;
            world
                .stripe()
                .wait_for_payment(id(&order), "canceled")
                .await;
            assert_eq!(books(&world, &order).await, "canceled 0 0");
            let line = format!("GET /api/orders/{}", id(&order));
            let told = insist(|| shopper.call(&line)).await.is(200);
            let why = [
                &told["state"],
                &told["reason"],
                &told["charge"]["state"],
                &told["charge"]["limit_by"],
            ];
            assert_eq!(why, ["cancelled", "limit_reached", "released", by]);
        }

        // A released payment has used up nothing.
        let next = win_and_pay(
            &world,
            &world.shopper(),
            &sale,
            payer(MASTERCARD, "1 Elm Rd"),
        )
        .await;
        world.until_state(&next, "paid").await;
        let in_wallet = merged(payer(VISA, "2 Oak Ave"), json!({"wallet": true}));
        let hidden = win_and_pay(&world, &world.shopper(), &sale, in_wallet).await;
        assert_eq!(
            world.until_state(&hidden, "paid").await["unchecked"],
            json!(["card"])
        );
        assert_eq!(world.counts(&sale).await, [5, 0, 3, 2]);
    }
}

#[tokio::test]
async fn one_card_on_many_pages_at_once_pays_for_one_share() {
    let world = world(2).await;
    let sale = world
        .create(stripe_sale(6, json!({"limit_by": ["card"]})))
        .await;
    let mut urls = Vec::new();
    for shopper in world.shoppers(6) {
        urls.push(page(&shopper, &shopper.win(&sale).await).await);
    }
    let stripe = world.stripe();
    join_all(
        urls.iter()
            .map(|url| stripe.pay(url, json!({"card": VISA}))),
    )
    .await;
    until("nothing is held", async || {
        world.counts(&sale).await[1] == 0
    })
    .await;
    assert_eq!(world.counts(&sale).await, [6, 0, 1, 5]);
    let payments = stripe.books().await["payments"].take();
    let captured = payments
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["captured"].as_u64().unwrap());
    assert_eq!(captured.sum::<u64>(), 1_000);
}

#[tokio::test]
async fn the_staff_find_block_and_erase_a_buyer_by_e_mail() {
    let world = world(1).await;
    let terms =
        json!({"limit_by": ["email", "card", "address"], "shipping": {"countries": ["US"]}});
    let sale = world.create(stripe_sale(5, terms)).await;
    let ada = account(&world, "ada@example.com");
    let order = win_and_pay(&world, &ada, &sale, payer(VISA, "12 Secret Street")).await;
    assert_eq!(
        world.until_state(&order, "paid").await["email"],
        "ada@example.com"
    );
    world.shopper().win(&sale).await;
    let found = world
        .list("/admin/orders?buyer=Ada@example.com&", "orders")
        .await;
    assert_eq!(found.iter().map(id).collect::<Vec<_>>(), [id(&order)]);

    let other = world.create(harness::sale(1, json!({"test": true}))).await;
    let names = json!({"buyers": ["ada@example.com", "nobody@example.com"]});
    let blocked = world
        .admin_with(&format!("POST /admin/sales/{other}/block"), names)
        .await;
    assert_eq!(blocked.is(200)["unknown"], 1);
    ada.buy_at_origin(&other, "a:1")
        .await
        .refused(403, "forbidden");
    world
        .admin(&format!("DELETE /admin/sales/{other}"))
        .await
        .is(204);

    let erase = || {
        world.admin_with(
            "POST /admin/buyers/erase",
            json!({"buyer": "ada@example.com"}),
        )
    };
    erase().await.refused(409, "wrong_state");
    for held in world.orders(&sale, "held").await {
        world.act(&held, "cancel", json!({})).await.is(200);
    }
    world
        .admin(&format!("POST /admin/sales/{sale}/close"))
        .await
        .is(200);
    until("the sale settles", async || {
        world.sale(&sale).await["settled_at"].is_string()
    })
    .await;
    erase().await.is(204);

    // A later change writes the charge again, and must not bring anything back.
    world.act(&order, "refund", json!({})).await.is(200);
    let erased = crate::payments::until_charge(&world, &order, "refunded").await;
    assert_eq!(erased["charged"], 1_000);
    let events = world.list("/admin/events?", "events").await;
    let stored = world
        .sql("SELECT payer, charge FROM charges UNION ALL SELECT email, site FROM contacts")
        .await;
    let everything = json!([erased, events, stored]).to_string();
    assert!(
        !everything.contains("Secret") && !everything.contains("ada@"),
        "{everything}"
    );
    assert_eq!(
        world
            .sql_number("SELECT COUNT(digest) FROM limit_keys")
            .await,
        0
    );
}
