//! A sale's checklist: each fault shows on real servers, and goes with its cure.

mod alerts;

use futures_util::future::join_all;
use harness::mock::Mock;
use harness::{Answer, Api, World, eventually, in_seconds, item, merged, sale, time};
use serde_json::{Value, json};
use xtask::env::SECRETS;
use xtask::servers::{self, loopback};

use crate::{draw::draw, payments::stripe_sale};

const LOGIN: (&str, &str) = ("LOGIN_URL", "https://shop.example/login");

async fn checklist(api: &Api, sale: &str) -> Value {
    let line = format!("GET /admin/sales/{sale}/checklist");
    let list = api.admin(&line).await.is(200);
    for name in SECRETS {
        assert!(!list.to_string().contains(api.env.get(name)), "{list}");
    }
    list
}

/// Null if the list has none with this id.
fn check<'a>(list: &'a Value, id: &str) -> &'a Value {
    let mut checks = list["checks"].as_array().unwrap().iter();
    checks.find(|it| it["id"] == id).unwrap_or(&Value::Null)
}

/// Waits until the check is in this state and has these words, and gives the whole list.
async fn says(api: &Api, sale: &str, id: &str, state: &str, words: &str) -> Value {
    let mut last_seen = Value::Null;
    eventually(&format!("{id} is {state}: {words}"), async || {
        let list = checklist(api, sale).await;
        if list["checks"] != last_seen {
            last_seen = list["checks"].clone();
            println!("{last_seen}");
        }
        let found = check(&list, id);
        (found["state"] == state && found.to_string().contains(words)).then_some(list)
    })
    .await
}

/// Starts a server again on its ports, with other settings.
async fn restart(world: &mut World, name: &str, changes: &[(&str, &str)]) {
    let mut server = world.server(name).clone();
    for (variable, value) in changes {
        server.env.set(variable, value);
    }
    world.add(server).await;
}

async fn key_for(api: &Api, role: &str) -> String {
    let member = json!({"name": role, "role": role});
    let added = api.admin_with("POST /admin/staff", member).await.is(201);
    added["key"].as_str().unwrap().into()
}

async fn call_with(api: &Api, key: &str, line: &str) -> Answer {
    Answer::of(api.request("ADMIN_URL", line).bearer_auth(key)).await
}

#[tokio::test]
async fn a_sale_is_ready_once_each_of_its_faults_is_mended() {
    // The edge runs under wrangler, which tells it shoppers' addresses as Cloudflare does.
    let mut world = World::with_stores().await.set(&[LOGIN]);
    let edge_url = loopback(world.edge_port());
    world.env.set("EDGE_URL", edge_url);
    let origin = world.origin_server("origin-0", &world.env);
    world.add(origin).await;
    world.api = world.origin(0);
    let edge = servers::wrangler(&world.folder, "edge", &world.api.env);
    world.add(edge.unwrap()).await;

    let spoilt = json!({
        "id": "drop", "draft": true, "starts_at": in_seconds(600),
        "items": [merged(item("a", 0), json!({"price": 0}))],
    });
    let created = world.admin_with("POST /admin/sales", sale(0, spoilt));
    created.await.is(201);
    world.admin("POST /admin/sales/drop/pause").await.is(200);
    let list = says(&world, "drop", "doctor", "ok", "and the edge").await;
    let checks = list["checks"].as_array().unwrap().iter();
    let faults: Vec<_> = checks.take(6).map(|it| [&it["id"], &it["state"]]).collect();
    assert_eq!(
        faults,
        [
            ["published", "problem"],
            ["paused", "problem"],
            ["stock", "problem"],
            ["payment", "problem"],
            ["prices", "warning"],
            ["webhooks", "warning"],
        ]
    );
    assert_eq!(list["ready"], false);

    let terms = json!({"draft": false, "checkout_url": "https://shop.example/pay"});
    world
        .admin_with("PATCH /admin/sales/drop", terms)
        .await
        .is(200);
    let priced = world.admin_with("PUT /admin/sales/drop/items/a", item("a", 5));
    priced.await.is(200);
    world.admin("POST /admin/sales/drop/resume").await.is(200);
    let list = says(&world, "drop", "sign_in", "ok", "own login").await;
    assert_eq!(list["ready"], true, "{list}");
    assert_eq!(
        list["checks"][1]["state"], "ok",
        "only the webhook is warned of"
    );

    let unknown = world.admin("GET /admin/sales/other/checklist").await;
    unknown.refused(404, "not_found");
}

#[tokio::test]
async fn the_edge_is_asked_how_shoppers_sign_in_and_whether_it_can_check_for_bots() {
    let turnstile = Mock::start(200).await;
    let verdict = json!({"success": false, "error-codes": ["invalid-input-response"]});
    turnstile.answer_by(move |_| (200, verdict.to_string()));
    let mut world = World::start().await;
    let id = world.create(sale(1, json!({"turnstile": true}))).await;
    says(&world, &id, "sign_in", "problem", "no way to sign in").await;
    says(&world, &id, "bot_check", "problem", "no Turnstile keys").await;

    let cure = [
        LOGIN,
        ("TURNSTILE_SITE_KEY", "site-key"),
        ("TURNSTILE_SECRET", "right"),
        ("TURNSTILE_URL", &turnstile.url),
    ];
    let mut env = (*world.api.env).clone();
    for (name, value) in cure {
        env.set(name, value);
    }
    let edge = servers::workerd(&world.folder, "edge", &env);
    world.add(edge.unwrap()).await;
    says(&world, &id, "sign_in", "ok", "own login").await;
    says(&world, &id, "bot_check", "ok", "accepts the secret").await;

    // A bad address does not stop an origin that sends no mail.
    restart(&mut world, "origin-0", &[("EDGE_URL", "sale.shop.example")]).await;
    for unchecked in ["sign_in", "bot_check", "doctor_edge"] {
        says(&world, &id, unchecked, "warning", "has not been told").await;
    }
}

#[tokio::test]
async fn a_real_sale_needs_stripes_live_key_and_a_draw_its_beacon() {
    let relay = Mock::start(404).await;
    let live_key = "sk_live_0123456789abcdefghijklmnop";
    let world = World::with_stores().await.set(&[("STRIPE_KEY", live_key)]);
    let world = world.with_stripe().await.set(&[("DRAND_URL", &relay.url)]);
    let mut world = world.serving(1).await;
    let real = world.create(stripe_sale(1, json!({}))).await;
    let drawn = world.create(draw(1, json!({}))).await;
    says(&world, &real, "payment", "ok", "live key").await;
    says(
        &world,
        &real,
        "doctor_drand",
        "warning",
        "do not call for it",
    )
    .await;
    says(&world, &drawn, "beacon", "problem", "of no use to a draw").await;

    let wrong_key = "sk_live_another0123456789abcdefgh";
    restart(&mut world, "origin-0", &[("STRIPE_KEY", wrong_key)]).await;
    let list = says(&world, &real, "payment", "problem", "does not accept").await;
    assert!(!list.to_string().contains("sk_live"), "{list}");
    restart(
        &mut world,
        "origin-0",
        &[("STRIPE_KEY", ""), ("DRAND_URL", "")],
    )
    .await;
    says(&world, &real, "payment", "problem", "no Stripe key").await;
    says(&world, &drawn, "beacon", "problem", "No relay is set").await;

    let test_key = ("STRIPE_KEY", "sk_test_0123456789abcdefghijklmnop");
    restart(&mut world, "stripe", &[test_key]).await;
    restart(&mut world, "origin-0", &[test_key]).await;
    says(
        &world,
        &real,
        "payment",
        "problem",
        "real sale on Stripe's test key",
    )
    .await;
    let rehearsal = world.create(stripe_sale(1, json!({"test": true}))).await;
    says(&world, &rehearsal, "payment", "ok", "no real money").await;
}

#[tokio::test]
async fn a_failed_check_of_the_doctors_is_a_problem_until_it_passes() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    let set_policy = async |policy| {
        let command = ["CONFIG", "SET", "maxmemory-policy", policy];
        world.redis::<()>(&command).await;
    };
    set_policy("allkeys-lru").await;
    says(
        &world,
        &id,
        "doctor_redis_settings",
        "problem",
        "noeviction",
    )
    .await;
    set_policy("noeviction").await;
    harness::until("it has gone", async || {
        check(&checklist(&world, &id).await, "doctor_redis_settings").is_null()
    })
    .await;
}

#[tokio::test]
async fn callers_share_one_examination_which_ends_though_everything_hangs() {
    let edge = Mock::start(0).await;
    let mut world = World::with_stores().await.set(&[("EDGE_URL", &edge.url)]);
    let mysql = world.put_proxy_in("DATABASE_URL").await;
    let redis = world.put_proxy_in("REDIS_URL").await;
    let world = world.serving(1).await;
    let id = world.create(sale(1, json!({}))).await;
    mysql.cut();
    redis.cut();

    let lists = join_all((0..8).map(|_| checklist(&world, &id))).await;
    for list in &lists {
        assert_eq!(time(&list["checked_at"]), time(&lists[0]["checked_at"]));
        for part in ["doctor_mysql", "doctor_redis", "doctor_edge"] {
            assert_eq!(check(list, part)["state"], "problem", "{list}");
        }
        assert_eq!(check(list, "sign_in")["state"], "warning", "{list}");
    }
    // Its clock, and its ways to sign in.
    assert_eq!(edge.received().len(), 2);
}
