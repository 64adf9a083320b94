//! A draft is hidden from shoppers, and has a secret page for the staff.

use harness::api::insist;
use harness::{Answer, Api, World, eventually, in_seconds, item, now, sale, until};
use serde_json::{Value, json};

async fn create_draft(api: &Api, changes: Value) -> String {
    let draft = harness::merged(sale(5, changes), json!({"draft": true, "listed": true}));
    let created = api.admin_with("POST /admin/sales", draft).await.is(201);
    assert_eq!(created["draft"], true);
    created["id"].as_str().unwrap().into()
}

/// The id in the address of the sale's page.
async fn page_id(api: &Api, id: &str) -> String {
    let line = format!("GET /admin/sales/{id}/preview");
    let preview = api.admin(&line).await.is(200);
    let path = preview["path"].as_str().unwrap();
    path.strip_prefix("/sales/").unwrap().into()
}

async fn until_edge_says(api: &Api, id: &str, status: u16) -> Value {
    eventually(&format!("the edge says {status} of {id}"), async || {
        let answer = api.edge(&format!("GET /api/sales/{id}")).await;
        (answer.status == status).then_some(answer.body)
    })
    .await
}

async fn patch(api: &Api, id: &str, fields: Value) -> Answer {
    let line = format!("PATCH /admin/sales/{id}");
    api.admin_with(&line, fields).await
}

#[tokio::test]
async fn a_draft_that_has_started_is_reached_by_no_route_until_it_is_published() {
    let world = World::with_stores().await.with_mail().await;
    let world = world.serving(1).await;
    let id = create_draft(&world, json!({"waitlist": true, "show_winners": true})).await;
    let draw = create_draft(&world, json!({"mode": "draw"})).await;
    let alias = page_id(&world, &id).await;
    until_edge_says(&world, &alias, 200).await;
    let shopper = world.shopper().with_email("ada@example.com");

    for list in ["sales", "sale-summaries"] {
        let listed = world.edge(&format!("GET /api/{list}")).await.is(200);
        assert_eq!(listed["sales"], json!([]));
    }
    for part in ["", "/winners", "/room", "/mine", "/entry", "/proof"] {
        let line = format!("GET /api/sales/{id}{part}");
        shopper.call(&line).await.refused(404, "not_found");
    }
    let page = Answer::of(world.navigation(&format!("GET /sales/{id}"))).await;
    assert!(!page.body.as_str().unwrap().contains("A sale"));

    for (named, status, code) in [(&id, 404, "not_found"), (&alias, 409, "wrong_state")] {
        let shopper = world.shopper().with_email("ada@example.com");
        let reminder = format!("/sales/{named}/reminder");
        for answer in [
            shopper.ask(named, "a:1").await,
            shopper.join(named, "a:1").await,
            shopper.ask_room(named, json!({})).await,
            shopper.call(&format!("POST /api{reminder}")).await,
        ] {
            answer.refused(status, code);
        }
        // As an edge that knows nothing of previews would send them.
        let answer = shopper.call_origin(&format!("POST {reminder}")).await;
        answer.refused(404, "not_found");
    }
    for named in [&id, &alias, &draw] {
        let answer = shopper.buy_at_origin(named, "a:1").await;
        answer.refused(404, "not_found");
    }

    let published = patch(&world, &id, json!({"draft": false})).await.is(200);
    assert_eq!(published["status"], "open");
    assert_eq!(page_id(&world, &id).await, id);
    until_edge_says(&world, &id, 200).await;
    until_edge_says(&world, &alias, 404).await;
    world.shopper().win(&id).await;
    world.assert_clean_audit(&id).await;
    let answer = patch(&world, &id, json!({"draft": true})).await;
    answer.refused(409, "wrong_state");
}

#[tokio::test]
async fn a_preview_has_one_secret_address_at_every_origin_and_follows_the_draft() {
    let world = World::with_stores().await.serving(2).await;
    let id = create_draft(&world, json!({})).await;
    let alias = page_id(&world, &id).await;
    until("the other origin serves it unasked", async || {
        world.origin(1).snapshot(&alias).await.status == 200
    })
    .await;

    patch(&world, &id, json!({"title": "Boots"})).await.is(200);
    let shown = eventually("the preview has the new title", async || {
        Some(until_edge_says(&world, &alias, 200).await).filter(|it| it["title"] == "Boots")
    })
    .await;
    assert_eq!(shown["id"], *alias);
    let page = Answer::of(world.navigation(&format!("GET /sales/{alias}"))).await;
    assert_eq!(page.header("x-robots-tag"), "noindex");
    assert_eq!(page.header("referrer-policy"), "strict-origin");
    assert!(!page.is(200).as_str().unwrap().contains("Boots"));

    let taken = sale(1, json!({"id": alias}));
    let answer = world.admin_with("POST /admin/sales", taken).await;
    answer.invalid("preview");

    let line = format!("POST /admin/sales/{id}/copy");
    for (copy, draft, expected) in [("b", json!(null), true), ("c", json!(false), false)] {
        let request = json!({"id": copy, "starts_at": in_seconds(60), "draft": draft});
        let copied = world.admin_with(&line, request).await.is(201);
        assert_eq!(copied["draft"], expected);
    }

    let line = format!("DELETE /admin/sales/{id}");
    world.admin(&line).await.is(204);
    create_draft(&world, json!({"id": id})).await;
    assert_ne!(page_id(&world, &id).await, alias);
    until_edge_says(&world, &alias, 404).await;
}

#[tokio::test]
async fn a_draft_that_outlives_its_times_is_neither_drawn_nor_settled_and_can_be_moved() {
    let world = World::start().await;
    let over = |mode: &str| json!({"mode": mode, "ends_at": in_seconds(-1)});
    let mut drafts = Vec::new();
    for mode in ["first_come", "draw", "waiting_room"] {
        drafts.push(create_draft(&world, over(mode)).await);
    }
    let public = world.create(sale(5, over("draw"))).await;
    until("the jobs have settled a public draw", async || {
        !world.sale(&public).await["settled_at"].is_null()
    })
    .await;

    for id in &drafts {
        let draft = world.sale(id).await;
        assert_eq!(draft["status"], "upcoming");
        assert_eq!(draft["version"], 1);
        let answer = patch(&world, id, json!({"draft": false})).await;
        let refusal = answer.refused(409, "wrong_state");
        assert!(refusal["detail"].as_str().unwrap().contains("ends_at"));

        let line = format!("PUT /admin/sales/{id}/items/b");
        world.admin_with(&line, item("b", 2)).await.is(200);
    }
    // Only a waiting room must be published before its start.
    let starts_at = now().plus_seconds(5);
    for id in drafts.iter().rev() {
        let anew = json!({"draft": false, "starts_at": starts_at, "ends_at": in_seconds(600)});
        patch(&world, id, anew).await.is(200);
    }
    for id in &drafts {
        world.until_status(id, "open").await;
    }
    world.shopper().win(&drafts[0]).await;
    let entry = world.shopper().buy(&drafts[1], "b:1").await;
    assert_eq!(entry.outcome(), "entered");
    let waiter = world.shopper().join_room(&drafts[2]).await;
    assert!(waiter.wait_and_buy("b").await.is_some());
}

#[tokio::test]
async fn a_sale_that_is_a_draft_again_honours_no_link_and_sends_no_reminder() {
    let world = World::with_stores().await.with_mail().await;
    let world = world.serving(1).await;
    let id = world.create(sale(5, json!({}))).await;
    let shopper = world.shopper();
    let link = shopper.link(&id, "a:1").await;
    patch(&world, &id, json!({"draft": true})).await.is(200);
    let answer = insist(|| shopper.send(&link)).await;
    answer.refused(404, "not_found");
    until_edge_says(&world, &id, 404).await;

    let later = json!({"starts_at": in_seconds(86_400), "ends_at": in_seconds(90_000)});
    let fan = world.shopper().with_email("ada@example.com");
    for (id, is_draft) in [("withdrawn", true), ("kept", false)] {
        let sale = harness::merged(sale(5, later.clone()), json!({"id": id}));
        world.create(sale).await;
        let line = format!("POST /api/sales/{id}/reminder");
        insist(|| fan.call(&line)).await.is(201);
        let soon = json!({"draft": is_draft, "starts_at": in_seconds(120)});
        patch(&world, id, soon).await.is(200);
    }
    let mailed = "SELECT s.id FROM mails m JOIN sales s USING (sale_no)";
    let mailed = eventually("a reminder is queued", async || {
        Some(world.sql(mailed).await).filter(|rows| !rows.is_empty())
    });
    assert_eq!(mailed.await, [["kept"]]);
}
