//! A product's limit, on every way to an order.

use futures_util::future::join_all;
use harness::api::insist;
use harness::{Answer, Shopper, World, blocking, now, until};
use serde_json::{Value, json};

use super::{clothes, patch};
use crate::cli::Cli;
use crate::stock::count;

#[track_caller]
fn assert_one_hoodie_each(answer: Answer) {
    let problem = answer.refused(409, "limit_reached");
    assert_eq!(problem["product"], "hoodie");
    assert_eq!(problem["limit"], 1);
}

async fn set_limit(world: &World, id: &str, limit: Value) {
    let body = json!({"limit_per_buyer": limit});
    patch(world, id, "/products/hoodie", body).await.is(200);
}

async fn hold(shopper: &Shopper, id: &str, lines: &str) -> Value {
    let answer = shopper.buy_at_origin(id, lines).await;
    assert_eq!(answer.outcome(), "held", "{}", answer.body);
    answer.body
}

/// New buyers each ask for both colours at once, one at each origin.
async fn race(world: &World, id: &str) {
    let both = async |shopper: Shopper| {
        let elsewhere = shopper.via(&world.origin(1));
        let (black, grey) = tokio::join!(
            shopper.buy_at_origin(id, "black:1"),
            elsewhere.buy_at_origin(id, "grey:1")
        );
        [black, grey]
    };
    for answers in join_all(world.shoppers(20).into_iter().map(both)).await {
        assert_eq!(count(&answers, "held"), 1, "{answers:?}");
        let refused = answers.into_iter().find(|answer| answer.status == 409);
        assert_one_hoodie_each(refused.unwrap());
    }
}

#[tokio::test]
async fn two_colours_at_once_make_one_order_with_the_gate_and_without() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(clothes(100, json!({"shards": 2}))).await;
    race(&world, &id).await;
    world.kill("redis").await;
    race(&world, &id).await;
    assert_eq!(world.orders(&id, "held").await.len(), 40);
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn the_edge_and_the_gate_each_keep_it_before_the_ledger_has_to() {
    let world = World::start().await;
    let id = world.create(clothes(5, json!({}))).await;
    let shopper = world.shopper();
    assert_one_hoodie_each(shopper.ask(&id, "black:1 grey:1").await);
    assert_one_hoodie_each(shopper.buy_at_origin(&id, "black:1 grey:1").await);
    let order = hold(&shopper, &id, "black:1 white:1").await;
    assert_one_hoodie_each(shopper.buy(&id, "grey:1").await);
    let problem = shopper
        .buy(&id, "white:2")
        .await
        .refused(409, "limit_reached");
    assert_eq!(
        (&problem["limit"], problem.get("product")),
        (&json!(3), None)
    );
    // What the gate passes and the ledger refuses is stored.
    assert_eq!(world.orders(&id, "rejected").await.len(), 0);

    shopper.cancel(&order).await.is(200);
    hold(&shopper, &id, "grey:1").await;
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn the_ledger_keeps_it_for_a_buyer_whom_a_released_gate_has_counted() {
    let world = World::start().await;
    let id = world.create(clothes(5, json!({}))).await;
    let shopper = world.shopper();
    hold(&shopper, &id, "black:1").await;
    let keys: Vec<String> = world.redis(&["KEYS", "*:buyers"]).await;
    let buyers: Vec<String> = world.redis(&["HKEYS", &keys[0]]).await;
    let released = r#"{"units":1,"items":{}}"#;
    world
        .redis::<()>(&["HSET", &keys[0], &buyers[0], released])
        .await;

    assert_one_hoodie_each(shopper.buy_at_origin(&id, "grey:1").await);
    assert_eq!(world.orders(&id, "rejected").await.len(), 1);
}

#[tokio::test]
async fn a_new_limit_holds_at_once_at_every_origin_and_takes_nothing_from_anyone() {
    let world = World::with_stores().await.serving(2).await;
    let id = world.create(clothes(5, json!({}))).await;
    let shopper = world.shopper().via(&world.origin(1));
    hold(&shopper, &id, "black:1").await;
    set_limit(&world, &id, json!(3)).await;
    hold(&shopper, &id, "grey:1").await;
    set_limit(&world, &id, json!(1)).await;
    assert_one_hoodie_each(shopper.buy_at_origin(&id, "grey:1").await);
    hold(&shopper, &id, "white:1").await;
    world.origin(1).assert_clean_audit(&id).await;

    world
        .sql("UPDATE products SET highest_limit = 1; UPDATE catalogues SET tag = tag ^ 1")
        .await;
    let audit = world
        .admin(&format!("GET /admin/sales/{id}/audit"))
        .await
        .is(200);
    let problem = audit["problems"][0].as_str().unwrap();
    assert!(problem.ends_with("the limit of 1 for the product hoodie"));
}

#[tokio::test]
async fn a_regulars_first_order_still_counts() {
    let world = World::start().await;
    let id = world
        .create(clothes(99, json!({"limit_per_buyer": 99})))
        .await;
    let regular = world.shopper();
    hold(&regular, &id, "black:1").await;
    for _ in 0..40 {
        hold(&regular, &id, "pin:1").await;
    }
    assert_one_hoodie_each(regular.buy_at_origin(&id, "grey:1").await);
}

#[tokio::test]
async fn a_late_payment_does_not_bring_a_second_hoodie() {
    let world = World::start().await;
    let id = world.create(clothes(5, json!({}))).await;
    let shopper = world.shopper();
    let first = hold(&shopper, &id, "black:1").await;
    shopper.cancel(&first).await.is(200);
    hold(&shopper, &id, "grey:1").await;
    let paid = world.pay(&first, "late").await.is(200);
    assert_eq!(
        [&paid["state"], &paid["reason"]],
        ["refund_due", "limit_reached"]
    );
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_waitlist_neither_takes_nor_serves_one_who_has_a_hoodie() {
    let world = World::start().await;
    let id = world.create(clothes(1, json!({"waitlist": true}))).await;
    let [first, fickle, patient] = [(); 3].map(|()| world.shopper());
    let order = hold(&first, &id, "black:1").await;
    until("the edge has no black one", async || {
        world.edge(&format!("GET /api/sales/{id}")).await.body["items"][0]["available"] == 0
    })
    .await;
    assert_one_hoodie_each(first.join(&id, "black:1").await);
    assert_one_hoodie_each(fickle.join(&id, "black:1 grey:1").await);
    fickle.join(&id, "black:1").await.is(201);
    let entry = patient.join(&id, "black:1").await.is(201);

    hold(&fickle, &id, "grey:1").await;
    first.cancel(&order).await.is(200);
    assert_eq!(
        world.until_won(&entry).await["lines"][0]["product"],
        "hoodie"
    );
    assert_eq!(fickle.entry(&id).await["state"], "lost");
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_draw_goes_by_the_limit_at_its_close_and_its_proof_says_so() {
    let world = World::start().await;
    let id = world.create(clothes(5, json!({"mode": "draw"}))).await;
    let [greedy, modest] = [(); 2].map(|()| world.shopper());
    assert_one_hoodie_each(greedy.buy_at_origin(&id, "black:1 grey:1").await);
    set_limit(&world, &id, json!(2)).await;
    for (shopper, lines) in [(&greedy, "black:1 grey:1"), (&modest, "grey:1 white:2")] {
        assert_eq!(shopper.buy_at_origin(&id, lines).await.outcome(), "entered");
    }
    set_limit(&world, &id, json!(1)).await;
    world.close_draw_at(&id, now()).await;
    assert_eq!(world.until_phase(&id, "decided").await["winners"], 1);
    assert_eq!(modest.entry(&id).await["state"], "won");

    set_limit(&world, &id, Value::Null).await;
    patch(&world, &id, "/items/grey", json!({"name": "Ash"}))
        .await
        .is(200);
    let line = format!("GET /admin/sales/{id}/proof");
    let mut proof = world.admin(&line).await.is(200);
    let limits = json!([{"id": "hoodie", "limit_per_buyer": 1, "skus": ["black", "grey"]}]);
    assert_eq!(proof["products"], limits);
    let verify = async |text: String| {
        std::fs::write(world.folder.join("proof.json"), text).unwrap();
        let mut command = std::process::Command::new(&world.binary);
        command
            .current_dir(&world.folder)
            .args(["verify", "proof.json"]);
        blocking(move || Ok(command.output()?)).await.status.code()
    };
    assert_eq!(verify(proof.to_string()).await, Some(0));
    proof["products"][0]["limit_per_buyer"] = json!(2);
    assert_eq!(verify(proof.to_string()).await, Some(4));

    // As the origin writes it, with the entries last. Limits behind them would go unchecked.
    let streamed = world.admin_request(&line).send().await.unwrap();
    let streamed = streamed.text().await.unwrap();
    assert_eq!(verify(streamed.clone()).await, Some(0));
    let moved = streamed.replace(r#""products":"#, r#""unknown":"#).replace(
        r#""next_cursor""#,
        &format!(r#""products":{limits},"next_cursor""#),
    );
    assert_eq!(verify(moved).await, Some(2));
    world.assert_clean_audit(&id).await;
}

#[tokio::test]
async fn a_draw_that_a_released_origin_has_closed_gets_its_limits_at_the_freeze() {
    let world = World::start().await;
    let id = world.create(clothes(5, json!({"mode": "draw"}))).await;
    let shopper = world.shopper();
    assert_eq!(
        shopper.buy_at_origin(&id, "grey:1").await.outcome(),
        "entered"
    );
    let prizes = json!({
        "sale": id, "closes_at": now(), "limit_per_buyer": 3,
        "items": (["black", "grey", "white", "pin"].map(|sku| json!({"sku": sku, "stock": 5}))),
    });
    world
        .sql(&format!(
            "UPDATE sales SET draw_prizes = '{prizes}', draw = JSON_SET(draw, '$.phase', 'closed')"
        ))
        .await;
    world.close_draw_at(&id, now()).await;
    world.until_phase(&id, "decided").await;

    let path = format!("/api/sales/{id}/proof");
    let line = format!("GET {path}");
    until("the edge has the result", async || {
        insist(|| world.edge(&line)).await.body["entries"][0]["won"] == true
    })
    .await;
    assert_eq!(world.edge(&line).await.body["products"][0]["id"], "hoodie");
    let verify = format!("verify {}{path}", world.env.get("EDGE_URL"));
    assert_eq!(Cli::of(&world).json(&verify).await["ok"], true);
}

#[tokio::test]
async fn a_cooldown_says_that_it_is_one() {
    let world = World::start().await;
    let id = world
        .create(clothes(5, json!({"cooldown_seconds": 600})))
        .await;
    let shopper = world.shopper();
    hold(&shopper, &id, "pin:1").await;
    let link = shopper.sign(&id, "pin:1", 60_000);
    let refusal = shopper.send(&link).await.refused(429, "rate_limited");
    assert_eq!(refusal["cooldown"], true);
}
