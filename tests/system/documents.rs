//! What a person's browser or a chat's crawler is sent: previews, redirects, and pages for refusals.

use doorbuster_shared::jwt::Session;
use doorbuster_shared::secret::Key;
use harness::{Answer, World, item, merged, now, sale, until};
use serde_json::json;

use crate::edge::scripted::{Origin, edge_before, snapshot};
use crate::edge::under_wrangler;

/// The `content` of the `meta` element with this name or property, as it is written.
fn meta<'a>(page: &'a Answer, name: &str) -> Option<&'a str> {
    between(page, &format!("=\"{name}\" content=\""), "\">")
}

fn title(page: &Answer) -> &str {
    between(page, "<title>", "</title>").unwrap()
}

fn between<'a>(page: &'a Answer, start: &str, end: &str) -> Option<&'a str> {
    let (_, rest) = page.body.as_str()?.split_once(start)?;
    Some(rest.split_once(end)?.0)
}

#[track_caller]
fn assert_problem_page(page: &Answer, status: u16, code: &str) {
    let found = (page.status, meta(page, "problem"));
    assert_eq!(found, (status, Some(code)), "{}", page.body);
    assert_eq!(page.header("content-type"), "text/html; charset=utf-8");
    let policy = page.header("content-security-policy");
    assert!(policy.contains("default-src 'none'"));
}

#[tokio::test]
async fn a_person_gets_a_page_where_a_program_gets_json() {
    let api = under_wrangler();
    for (path, status, code) in [
        ("/nope", 404, "not_found"),
        ("/nope/deeper", 404, "not_found"),
        ("/api/sales/nope", 404, "not_found"),
        ("/buy/a-link", 405, "method_not_allowed"),
        ("/session", 405, "method_not_allowed"),
        ("/api/orders", 401, "unauthorized"),
    ] {
        let line = format!("GET {path}");
        assert_problem_page(&Answer::of(api.navigation(&line)).await, status, code);
        api.edge(&line).await.refused(status, code);
    }
    for path in ["/orders/7", "/sales/No_Such_Sale"] {
        let line = format!("GET {path}");
        assert_problem_page(&Answer::of(api.navigation(&line)).await, 404, "not_found");
        api.edge(&line).await.is(200);
    }

    let by_mode = api.request("EDGE_URL", "GET /session");
    let page = Answer::of(by_mode.header("sec-fetch-mode", "navigate")).await;
    assert_problem_page(&page, 405, "method_not_allowed");
    assert_eq!(page.header("allow"), "POST, DELETE, OPTIONS");

    // This refusal is the origin's.
    let unknown = "GET /api/orders/01890a5d-ac96-774b-bcce-b302099a8057";
    let page = Answer::of(api.navigation(unknown).bearer_auth(api.shopper().token)).await;
    assert_problem_page(&page, 404, "not_found");
}

#[tokio::test]
async fn a_login_that_fails_gets_a_page_that_knows_where_it_was_going() {
    let api = under_wrangler();
    let shopper = api.shopper();
    let expired = Session {
        buyer: shopper.buyer.clone(),
        expires_at: now().plus_ms(-3_600_000),
        groups: Vec::new(),
    };
    let expired = expired.sign(&Key::new(api.env.get("BUYER_SECRET").as_bytes()));
    let log_in = |token: &str, next: &str| {
        let form = [("token", token), ("next", next)];
        api.navigation("POST /session").form(&form)
    };

    let page = Answer::of(log_in(&expired, "/sales/x?a=\"<b>")).await;
    assert_problem_page(&page, 401, "unauthorized");
    assert_eq!(meta(&page, "next"), Some("/sales/x?a=&quot;&lt;b&gt;"));
    assert_eq!(page.header("set-cookie"), "");

    let page = Answer::of(log_in(&shopper.token, "//elsewhere.example")).await;
    assert_problem_page(&page, 400, "invalid_request");
    assert_eq!(meta(&page, "next"), None);

    let foreign = log_in(&shopper.token, "/orders").header("origin", "https://elsewhere.example");
    let page = Answer::of(foreign).await;
    assert_problem_page(&page, 403, "forbidden");
    assert_eq!(meta(&page, "next"), Some("/orders"));
}

#[tokio::test]
async fn a_misconfigured_edge_still_gives_a_person_a_page() {
    let origin = Origin::start(&[]).await;
    let world = edge_before(&[&origin], &[("LOGOUT_URL", "javascript:x")]).await;
    let page = Answer::of(world.navigation("GET /sales/any")).await;
    assert_problem_page(&page, 500, "internal");
    let problem = world.edge("GET /api/me").await.refused(500, "internal");
    assert!(problem.to_string().contains("DOORBUSTER_LOGOUT_URL"));
}

#[tokio::test]
async fn an_address_that_nearly_names_a_page_leads_to_it() {
    let world = World::start().await;
    let unlisted = sale(1, json!({"id": "spring-drop", "listed": false}));
    world.create(unlisted).await;
    let order = "01890a5d-ac96-774b-bcce-b302099a8057";
    for (path, meant) in [
        ("/sales", "/"),
        ("/sales/", "/"),
        ("/orders/", "/orders"),
        (&format!("/order/{order}"), &format!("/orders/{order}")),
        ("/sales/Spring-Drop?a=%20b", "/sales/spring-drop?a=%20b"),
        ("/sales/spring-drop/", "/sales/spring-drop"),
        ("/sales/spring-drop-", "/sales/spring-drop"),
        ("/sales/spring-drop).", "/sales/spring-drop"),
        ("/sales/spring-drop%20", "/sales/spring-drop"),
        ("/sales/spring_drop", "/sales/spring-drop"),
        ("/sales/spring-drop/hoodie", "/sales/spring-drop"),
        ("/sale/spring-drop", "/sales/spring-drop"),
        ("/spring-drop?from=chat", "/sales/spring-drop?from=chat"),
    ] {
        let line = format!("GET {path}");
        let by_person = Answer::of(world.navigation(&line)).await;
        for answer in [by_person, world.edge(&line).await] {
            let found = (answer.status, answer.header("location"));
            assert_eq!(found, (302, meant), "{path}");
        }
    }

    for path in [
        "/spring",
        "/sale/spring-dro",
        "/sales/spring",
        "/sales/Spring",
    ] {
        let page = Answer::of(world.navigation(&format!("GET {path}"))).await;
        assert_eq!(page.header("location"), "", "{path}");
        assert!(!page.body.to_string().contains("spring-drop"), "{path}");
    }
    let for_json = world.request("EDGE_URL", "GET /sales");
    let answer = Answer::of(for_json.header("accept", "application/json")).await;
    answer.refused(404, "not_found");
    let posted = world.edge("POST /spring-drop").await;
    posted.refused(404, "not_found");
}

#[tokio::test]
async fn a_shared_address_has_the_sales_title_and_picture_as_text() {
    let world = World::start_with(&[("SHOP_NAME", "Ada & Bo")]).await;
    let pictured = merged(
        item("a", 1),
        json!({"image_url": "https://a.example/p?a&b"}),
    );
    let changes = json!({
        "title": "</title><b>\"Spring\"", "description": "Soft\nwool. ".repeat(100),
        "items": [pictured],
    });
    let id = world.create(sale(1, changes)).await;
    let line = format!("GET /sales/{id}?from=chat");

    let page = world.edge(&line).await;
    assert_eq!(title(&page), "&lt;/title&gt;&lt;b&gt;\"Spring\"");
    let address = format!("{}/sales/{id}", world.env.get("EDGE_URL"));
    for (name, expected) in [
        ("og:title", "&lt;/title&gt;&lt;b&gt;&quot;Spring&quot;"),
        ("og:image", "https://a.example/p?a&amp;b"),
        ("og:url", &address),
        ("og:site_name", "Ada &amp; Bo"),
        ("twitter:card", "summary_large_image"),
    ] {
        assert_eq!(meta(&page, name), Some(expected));
    }
    let description = meta(&page, "og:description").unwrap();
    assert!(description.starts_with("Soft wool. Soft") && description.ends_with('…'));
    for path in ["/", "/orders", "/sales/not-yet-made"] {
        let page = world.edge(&format!("GET {path}")).await;
        assert_eq!((page.status, title(&page)), (200, "Ada &amp; Bo"));
    }

    let edit = format!("PATCH /admin/sales/{id}");
    world
        .admin_with(&edit, json!({"title": "New"}))
        .await
        .is(200);
    until("the preview is corrected", async || {
        title(&world.edge(&line).await) == "New"
    })
    .await;
}

#[tokio::test]
async fn previews_cost_the_origin_only_its_snapshots_and_outlast_its_hanging() {
    let origin = Origin::start(&[snapshot("seen", 1, 1), snapshot("unseen", 1, 1)]).await;
    let world = edge_before(&[&origin], &[]).await;
    let started = std::time::Instant::now();
    until("the edge knows the sale", async || {
        title(&world.edge("GET /sales/seen").await) == "A sale"
    })
    .await;
    for _ in 0..100 {
        assert_eq!(title(&world.edge("GET /sales/seen").await), "A sale");
    }
    let calls = origin.heard("GET /").len() as u64;
    assert!(calls <= 3 + started.elapsed().as_secs(), "{calls}");

    let _hanging = origin.hold_answers().await;
    let heard = origin.heard("/snapshot/sales/seen").len();
    until("a refresh has hung", async || {
        assert_eq!(title(&world.edge("GET /sales/seen").await), "A sale");
        origin.heard("/snapshot/sales/seen").len() > heard
    })
    .await;
    let page = Answer::of(world.navigation("GET /sales/unseen")).await;
    assert_eq!((page.status, title(&page)), (200, "Doorbuster"));
    world.edge("GET /nope").await.refused(404, "not_found");
}
