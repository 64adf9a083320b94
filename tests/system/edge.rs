//! What ends at the edge: pages, logins, throttles, and the crowd.

mod audience;
mod browser;
mod codes;
mod copies;
mod cut_off;
mod deploys;
mod floods;
mod oidc;
mod oidc_faults;
mod payments;
mod reminders;
pub mod scripted;
mod stalls;
mod summaries;

use futures_util::future::join_all;
use harness::world::test_stack;
use harness::{Answer, Api, Shopper, World, in_seconds, item, merged, now, sale, shopper::lines};
use serde_json::json;

use crate::stock::count;

pub fn under_wrangler() -> Api {
    Api::new(test_stack().env)
}

#[tokio::test]
async fn pages_and_the_clock_are_served() {
    let api = under_wrangler();
    for path in ["/", "/sales/anything", "/orders", "/orders/anything"] {
        let page = api.edge(&format!("GET {path}")).await;
        assert!(
            page.header("content-security-policy")
                .contains("default-src 'none'")
        );
        let html = page.is(200);
        let script = html
            .as_str()
            .unwrap()
            .split('"')
            .find(|part| part.ends_with(".js"))
            .unwrap();
        assert!(
            api.edge(&format!("GET {script}"))
                .await
                .header("content-type")
                .contains("javascript")
        );
    }
    let before = now().ms();
    let clock = api.edge("GET /api/time").await;
    let after = now().ms();
    assert_eq!(clock.header("cache-control"), "no-store");
    assert!((before - 50..=after + 50).contains(&clock.is(200)["now_ms"].as_i64().unwrap()));
    api.edge("GET /admin/sales").await.refused(404, "not_found");
    assert_eq!(
        api.edge("PUT /session").await.header("allow"),
        "POST, DELETE, OPTIONS"
    );
}

/// Checks an answer for every header that `_headers` lists.
#[track_caller]
pub fn assert_static_headers(answer: &Answer) {
    let rules = std::fs::read_to_string(xtask::root().join("edge/public/_headers")).unwrap();
    for (name, value) in rules
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split_once(": "))
    {
        assert_eq!(answer.header(name), value, "{name}");
    }
    assert_eq!(answer.header("x-content-type-options"), "nosniff");
    assert!(
        answer
            .header("content-security-policy")
            .contains("frame-ancestors 'none'")
    );
}

#[tokio::test]
async fn files_that_the_worker_never_sees_have_security_headers_too() {
    let api = under_wrangler();
    for path in [
        "/static/main.js",
        "/static/icon.svg",
        "/static/languages/en.js",
        "/index.html",
    ] {
        assert_static_headers(&api.edge(&format!("GET {path}")).await);
    }
    api.edge("GET /_headers").await.refused(404, "not_found");
}

#[tokio::test]
async fn a_token_becomes_a_cookie_and_logging_out_clears_it() {
    let api = under_wrangler();
    let shopper = under_wrangler().shopper();
    let log_in = |token: &str, next: &str| {
        Answer::of(
            api.request("EDGE_URL", "POST /session")
                .form(&[("token", token), ("next", next)]),
        )
    };
    let anonymous = api.edge("GET /api/me").await.refused(401, "unauthorized");
    assert_eq!(anonymous["login_url"], api.env.get("LOGIN_URL"));

    let session = log_in(&shopper.token, "/sales/x?y=1").await;
    assert_eq!(
        (session.status, session.header("location")),
        (303, "/sales/x?y=1")
    );
    let (cookie, attributes) = session.header("set-cookie").split_once(';').unwrap();
    assert!(attributes.contains("HttpOnly; SameSite=Lax") && !attributes.contains("Secure"));
    let me = Answer::of(
        api.request("EDGE_URL", "GET /api/me")
            .header("cookie", cookie),
    )
    .await;
    assert_eq!(
        (me.header("cache-control"), &me.body["buyer"]),
        ("no-store", &json!(shopper.id()))
    );

    let shop = api.env.get("SHOP_URL");
    assert_eq!(me.body["logout_url"], format!("{shop}/logout"));

    log_in(&shopper.token, "//elsewhere.example")
        .await
        .invalid("next");
    log_in(&format!("{}x", shopper.token), "/")
        .await
        .refused(401, "unauthorized");
    assert!(
        api.edge("DELETE /session")
            .await
            .header("set-cookie")
            .contains("Max-Age=0")
    );
}

#[tokio::test]
async fn only_this_site_and_allowed_ones_may_post() {
    let api = under_wrangler();
    let id = api.create(sale(5, json!({}))).await;
    let shopper = api.shopper();
    let shop = api.env.get("ALLOWED_ORIGINS");
    let from = |method: &str, origin: &str| {
        let request = shopper
            .request(&format!("{method} /api/sales/{id}/links"))
            .header("origin", origin);
        Answer::of(request.json(&json!({"lines": lines("a:1")})))
    };
    for foreign in ["https://elsewhere.example", "null", &format!("{shop}0")] {
        let answer = from("POST", foreign).await;
        assert_eq!(answer.header("access-control-allow-origin"), "");
        answer.refused(403, "forbidden");
    }
    from("POST", api.env.get("EDGE_URL")).await.is(201);
    assert!(
        from("OPTIONS", shop)
            .await
            .header("access-control-allow-headers")
            .contains("authorization")
    );
    let shared = from("POST", shop).await;
    assert_eq!(
        (shared.status, shared.header("access-control-allow-origin")),
        (201, shop)
    );
    assert_eq!(shared.header("access-control-allow-credentials"), "");
}

#[tokio::test]
async fn one_flooder_at_a_shared_address_gets_429_and_the_other_49_can_buy() {
    let api = under_wrangler();
    let id = api.create(sale(100, json!({}))).await;
    let flooder = api.shopper();
    let mut flood = Vec::new();
    for _ in 0..7 {
        flood.extend(join_all((0..100).map(|_| flooder.ask(&id, "a:1"))).await);
    }
    assert!(count(&flood, "rate_limited") >= 660);
    assert!(
        flood
            .last()
            .unwrap()
            .header("retry-after")
            .parse::<u32>()
            .unwrap()
            >= 1
    );

    let neighbours: Vec<_> = (0..49)
        .map(|_| Shopper {
            address: flooder.address.clone(),
            ..api.shopper()
        })
        .collect();
    let asked = join_all(neighbours.iter().map(|neighbour| neighbour.ask(&id, "a:1"))).await;
    assert_eq!(count(&asked, "rate_limited"), 0);
    join_all(neighbours.iter().map(|neighbour| neighbour.win(&id))).await;
}

#[tokio::test]
async fn an_address_is_throttled_by_its_64_and_refused_requests_count() {
    let world = World::start_with(&[("ADDRESS_LIMIT", "5")]).await;
    let from = |address: String| {
        Answer::of(
            world
                .request("EDGE_URL", "GET /api/orders")
                .header("cf-connecting-ip", address),
        )
    };
    let answers = join_all((0..8).map(|host| from(format!("2001:db8:0:1::{host}")))).await;
    assert_eq!(
        (
            count(&answers, "unauthorized"),
            count(&answers, "rate_limited")
        ),
        (5, 3)
    );

    let at = |address: &str| Shopper {
        address: address.into(),
        ..world.shopper()
    };
    at("2001:db8:0:1::ffff")
        .call("GET /api/orders")
        .await
        .refused(429, "rate_limited");
    at("2001:db8:0:2::1").call("GET /api/orders").await.is(200);
}

#[tokio::test]
async fn the_rate_limit_binding_counts_where_the_isolate_would_not() {
    let mut world = World::start().await;
    let port = xtask::ports::free().unwrap();
    let env = (*world.api.env)
        .clone()
        .with("EDGE_PORT", port)
        .with("BUYER_LIMIT", 1_000);
    world
        .add(xtask::servers::wrangler(&world.folder, "wrangler", &env).unwrap())
        .await;
    let shopper = Api::new(env.with("EDGE_URL", xtask::servers::loopback(port))).shopper();
    let answers = join_all((0..100).map(|_| shopper.call("GET /api/orders"))).await;
    assert!(count(&answers, "rate_limited") >= 40);
}

#[tokio::test]
async fn early_birds_floods_unknown_sales_and_sold_out_answers_never_reach_the_origin() {
    let world = World::start().await;
    let upcoming = world
        .create(sale(5, json!({"starts_at": in_seconds(600)})))
        .await;
    let gone = world.create(sale(0, json!({}))).await;
    let before = world.metric("edge_requests_total").await;
    let started = std::time::Instant::now();
    for _ in 0..5 {
        let visit = async |shopper: Shopper| {
            shopper
                .ask(&upcoming, "a:1")
                .await
                .refused(409, "not_started");
            shopper.ask(&gone, "a:1").await.refused(409, "sold_out");
            shopper
                .ask(shopper.id(), "a:1")
                .await
                .refused(404, "not_found");
            shopper
                .send("/buy/forged")
                .await
                .refused(403, "invalid_link");
            for path in [
                "/",
                "/api/time",
                "/api/me",
                "/api/sales",
                &format!("/api/sales/{gone}"),
            ] {
                shopper.call(&format!("GET {path}")).await.is(200);
            }
        };
        join_all(world.shoppers(60).into_iter().map(visit)).await;
    }
    // Only the snapshots are fetched, and at a pace that the clock sets, not the crowd.
    let allowed = 10.0 * (started.elapsed().as_secs_f64() + 1.0);
    assert!(world.metric("edge_requests_total").await - before <= allowed);
    assert_eq!(world.metric("purchase_seconds_count").await, 0.0);
}

#[tokio::test]
async fn shoppers_see_listed_sales_a_page_at_a_time_and_only_their_public_fields() {
    let world = World::start().await;
    let private = json!([merged(
        item("a", 5),
        json!({"metadata": {"variant": "v-secret"}})
    )]);
    for (id, listed) in [("c", true), ("a", true), ("hidden", false), ("b", true)] {
        let changes = json!({
            "id": id, "listed": listed, "items": private,
            "checkout_url": "https://shop.example/secret", "expected_buyers": 7,
        });
        world.create(sale(5, changes)).await;
    }
    let first = world.edge("GET /api/sales?limit=2").await.is(200);
    let second = world
        .edge(&format!(
            "GET /api/sales?cursor={}",
            first["next_cursor"].as_str().unwrap()
        ))
        .await
        .is(200);
    assert_eq!(
        [
            &first["sales"][0]["id"],
            &first["sales"][1]["id"],
            &second["sales"][0]["id"]
        ],
        ["a", "b", "c"]
    );
    assert_eq!(
        (
            second["sales"].as_array().unwrap().len(),
            &second["next_cursor"]
        ),
        (1, &json!(null))
    );
    assert!(
        !first.to_string().contains("secret") && !first.to_string().contains("expected_buyers")
    );
    assert_eq!(
        (
            &first["sales"][0]["status"],
            &first["sales"][0]["items"][0]["available"]
        ),
        (&json!("open"), &json!(5))
    );
}

#[tokio::test]
async fn a_buyer_reads_and_cancels_only_their_own_orders() {
    let world = World::start().await;
    let id = world.create(sale(5, json!({"limit_per_buyer": 2}))).await;
    let owner = world.shopper();
    let other = world.shopper();
    let older = owner.win(&id).await;
    let newer = owner.win(&id).await;
    let path = format!("GET /api/orders/{}", older["id"].as_str().unwrap());
    assert_eq!(owner.call(&path).await.is(200), older);
    other.call(&path).await.refused(404, "not_found");
    other.cancel(&older).await.refused(404, "not_found");
    assert_eq!(
        other.call("GET /api/orders").await.is(200),
        json!({"orders": [], "next_cursor": null})
    );

    let first = owner.call("GET /api/orders?limit=1").await.is(200);
    let second = owner
        .call(&format!(
            "GET /api/orders?limit=1&cursor={}",
            first["next_cursor"].as_str().unwrap()
        ))
        .await
        .is(200);
    assert_eq!(
        (&first["orders"], second),
        (
            &json!([newer]),
            json!({"orders": [older], "next_cursor": null})
        )
    );
}

#[tokio::test]
async fn an_edge_with_a_missing_secret_serves_nothing_and_names_it() {
    let mut world = World::start().await;
    let env = (*world.api.env)
        .clone()
        .with("EDGE_PORT", world.server("edge").port())
        .with("LINK_SECRET", "");
    world
        .add(xtask::servers::workerd(&world.folder, "edge", &env).unwrap())
        .await;
    let problem = world.edge("GET /api/time").await.refused(500, "internal");
    assert!(
        problem["detail"]
            .as_str()
            .unwrap()
            .contains("DOORBUSTER_LINK_SECRET")
    );
}

#[tokio::test]
async fn the_winners_board_is_ranked_and_masked_and_only_where_the_sale_asks() {
    let world = World::start().await;
    let shown = world.create(sale(5, json!({"show_winners": true}))).await;
    let hidden = world.create(sale(5, json!({}))).await;
    let quitter = world.shopper();
    let given_up = quitter.win(&shown).await;
    for name in [Some("王小明"), Some("Q"), None] {
        let mut shopper = world.shopper();
        shopper.buyer.name = name.map(|name| name.parse().unwrap());
        assert_eq!(shopper.buy_at_origin(&shown, "a:1").await.outcome(), "held");
    }
    quitter.cancel(&given_up).await.is(200);
    let winners = [(1, "王***"), (2, "***"), (3, "***")]
        .map(|(rank, name)| json!({"rank": rank, "name": name, "item": "Item a"}));
    assert_eq!(
        world
            .edge(&format!("GET /api/sales/{shown}/winners"))
            .await
            .is(200),
        json!({"winners": winners})
    );
    world
        .edge(&format!("GET /api/sales/{hidden}/winners"))
        .await
        .refused(404, "not_found");
}
