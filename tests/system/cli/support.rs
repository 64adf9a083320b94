//! Support's commands, with support's key.

use harness::{Shopper, World, api::insist};
use serde_json::json;

use super::{Cli, answering, assert_has_row};
use crate::fulfilment::{paid_order, two_items};
use crate::payments::id;

#[tokio::test]
async fn support_finds_a_shopper_records_a_payment_and_refunds_one_line() {
    let world = World::start().await;
    let cli = Cli::of(&world).as_staff("support").await;
    let sale = two_items(&world).await;
    let ada = Shopper::new(&world, "ada").with_email("ada@example.com");
    let order = ada.buy(&sale, "a:3 007:1").await.is(201);
    let order = id(&order);
    let later = world.shopper().win(&sale).await;
    let pay = format!("order pay {order} --payment-id p-1 --amount 40.00 --reference 0042");
    cli.text(&pay).await;

    for text in ["ada@example.com", &order[24..], "p-1", "'0042"] {
        let found = cli.text(&format!("search {text}")).await;
        assert!(found.contains(order), "{text}: {found}");
    }
    assert_eq!(
        cli.text("search nobody").await,
        "No order or buyer matches.\n"
    );
    for (filter, expected) in [
        ("--reference 0042", &[order][..]),
        ("--test true", &[]),
        ("--test false --newest-first", &[id(&later), order]),
    ] {
        let found = cli.json(&format!("order list {filter}")).await;
        let found = found["orders"].as_array().unwrap().iter().map(id);
        assert_eq!(found.collect::<Vec<_>>(), expected, "{filter}");
    }

    let refund = format!("order refund {order} --line a=1 --line '007=1 --restock");
    let expected =
        format!("Refunded 1 × a at 10.00 EUR, 1 × 007 at 10.00 EUR, restocked. {order} is paid.\n");
    for _ in 0..2 {
        let text = cli
            .text(&format!("{refund} --idempotency-key return-1"))
            .await;
        assert_eq!(text, expected);
    }
    for (lines, code, words) in [
        ("a", 2, "must be SKU=UNITS"),
        ("a=1 --line a=1", 2, "appears twice"),
        ("a=3", 1, "2"),
    ] {
        let line = format!("order refund {order} --line {lines}");
        cli.run(&line).await.failed(code, words);
    }
    let shown = cli.text(&format!("order show {order}")).await;
    assert_has_row(&shown, "Reference 0042");
    assert_has_row(&shown, "a 3 1 10.00 Item a");
    assert!(
        shown.contains("20.00  1 × a, 1 × 007  restocked"),
        "{shown}"
    );

    Cli::of(&world)
        .text(&format!("buyer block {sale} ada bob"))
        .await;
    let buyer = cli.text("buyer show ada").await;
    assert_has_row(&buyer, "E-mail ada@example.com");
    assert_has_row(&buyer, &format!("Blocked in {sale}"));
    assert!(buyer.contains(order), "{buyer}");
    let blocked = cli.json(&format!("buyer blocked {sale} --buyer ada")).await;
    assert_eq!(blocked, json!({"buyers": ["ada"]}));
    cli.run("buyer show nobody").await.failed(1, "not_found");
}

#[tokio::test]
async fn a_reference_says_why_a_shopper_was_refused() {
    let world = World::start().await;
    let cli = Cli::of(&world).as_staff("support").await;
    let sale = two_items(&world).await;
    let ada = Shopper::new(&world, "ada");
    let refusal = insist(|| ada.ask(&sale, "a:10")).await.body;
    let reference = refusal["reference"].as_str().unwrap();

    let spoken = reference.to_lowercase().replace('-', " ");
    let text = cli.text(&format!("reference {spoken} --buyer ada")).await;
    assert_has_row(
        &text,
        &format!("Refusal {}", refusal["code"].as_str().unwrap()),
    );
    assert_has_row(&text, &format!("Sale {sale}"));
    assert_has_row(&text, "This buyer's yes");
    cli.run("reference 0000-0000-0000")
        .await
        .failed(1, "not_found");
}

#[tokio::test]
async fn a_refund_by_line_keeps_its_key_over_retries() {
    let world = World::start().await;
    let sale = two_items(&world).await;
    let order = paid_order(&world.shopper(), &sale, "a:2").await;
    let busy = json!({"code": "busy", "detail": "no ledger"});
    let origin = answering(vec![(200, order.clone()), (503, busy)]).await;
    let cli = Cli::of(&world).with("ADMIN_URL", &origin.url);

    let ran = cli
        .run(&format!("order refund {} --line a=1", id(&order)))
        .await;
    let attempts = origin.received().split_off(1);
    let key = attempts[0].header("idempotency-key");
    assert!(
        attempts.len() > 1
            && attempts
                .iter()
                .all(|it| it.header("idempotency-key") == key)
    );
    ran.failed(3, &format!("repeat this with --idempotency-key {key},"));
}
