//! The admin routes that the console leans on: exports, and the live figures.

use futures_util::{StreamExt, stream};
use harness::{Answer, Shopper, World, sale, until};
use serde_json::{Value, json};

use crate::cli::Cli;

const EXPORT: &str = "GET /admin/exports/orders";

/// The body's bytes as they came, byte-order mark and all.
async fn export(world: &World, query: &str) -> String {
    let request = world.admin_request(&format!("{EXPORT}?{query}"));
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), 200, "{query}");
    String::from_utf8(response.bytes().await.unwrap().into()).unwrap()
}

/// A sale with one order more than a page holds.
async fn sale_of_two_pages(world: &World) -> String {
    let id = world.create(sale(1_001, json!({}))).await;
    stream::iter(world.shoppers(1_001))
        .for_each_concurrent(50, async |shopper| {
            shopper.buy_at_origin(&id, "a:1").await;
        })
        .await;
    until("every order is in the ledger", async || {
        world.sale(&id).await["order_count"] == 1_001
    })
    .await;
    id
}

#[tokio::test]
async fn an_export_is_the_command_lines_and_keeps_users_text_as_text() {
    let world = World::start().await;
    let cli = Cli::of(&world);
    let items = json!([{"sku": "007", "name": "=1+1", "price": 1_250, "stock": 9}]);
    let id = world.create(sale(9, json!({"items": items}))).await;
    for buyer in ["13800138000", "李\"雷\", Jr", "a;=1,-2"] {
        Shopper::new(&world, buyer).buy(&id, "007:1").await.is(201);
    }
    let paid = Shopper::new(&world, "@SUM(A1)").buy(&id, "007:1").await;
    world.pay(&paid.body, "-4").await.is(200);

    for (query, options) in [
        ("", ""),
        ("&decimal_comma=true", " --decimal-comma"),
        ("&format=jsonl", " --format jsonl"),
        ("&state=paid", " --state paid"),
        ("&state=shipped", " --state shipped"),
        ("&buyer=13800138000", " --buyer 13800138000"),
        ("&payment_id=-4", " --payment-id=-4"),
    ] {
        let served = export(&world, &format!("sale={id}{query}")).await;
        let printed = cli.text(&format!("order export {id}{options}")).await;
        assert_eq!(served, printed, "{query}");
    }
    let csv = export(&world, "state=paid").await;
    assert!(csv.starts_with("\u{feff}order_id,"), "{csv}");
    assert!(csv.contains(",'@SUM(A1),'007,'=1+1,1,12.50,"), "{csv}");

    // Over all sales, each order's item has the name that its own sale gives it.
    let items = json!([{"sku": "007", "name": "Tea", "price": 5, "stock": 1}]);
    let other = world.create(sale(1, json!({"items": items}))).await;
    world.shopper().buy(&other, "007:1").await.is(201);
    let csv = export(&world, "").await;
    assert_eq!(csv.matches(",'007,'=1+1,").count(), 4);
    assert_eq!(csv.matches(",'007,Tea,").count(), 1);
}

#[tokio::test]
async fn an_export_that_cannot_begin_is_refused_like_any_call() {
    let world = World::start().await;
    let ask = async |query| world.admin(&format!("{EXPORT}?{query}")).await;
    ask("sale=none").await.refused(404, "not_found");
    ask("format=xlsx").await.invalid("format");
    ask("limit=5").await.invalid("limit");
    let keyless = || world.request("ADMIN_URL", EXPORT);
    Answer::of(keyless()).await.refused(401, "unauthorized");
    let as_shop = keyless().bearer_auth(world.env.get("SHOP_KEY"));
    Answer::of(as_shop).await.refused(403, "forbidden");

    let empty = ask("format=jsonl&end_line=true").await;
    assert_eq!(empty.header("content-type"), "application/x-ndjson");
    assert_eq!(empty.is(200), "EXPORT COMPLETE 0\r\n");
    // More than may be under way at once, so each has to give its permit back.
    for _ in 0..40 {
        let csv = ask("").await;
        assert_eq!(csv.header("content-type"), "text/csv; charset=utf-8");
    }
}

#[tokio::test]
async fn an_export_has_every_page_or_does_not_look_whole() {
    let world = World::start().await;
    let id = sale_of_two_pages(&world).await;
    let printed = Cli::of(&world).text(&format!("order export {id}")).await;
    assert_eq!(printed.lines().count(), 1 + 1_001);
    let served = export(&world, "end_line=true").await;
    assert_eq!(served, printed + "EXPORT COMPLETE 1001\r\n");

    // The ledger reads one row beyond a page, so it takes one more to spoil only the second.
    world.restock(&id, "one-more", 1).await.is(200);
    until("one more is bought", async || {
        world.shopper().buy_at_origin(&id, "a:1").await.status == 201
    })
    .await;
    let spoil = "UPDATE orders SET order_lines = '7' ORDER BY order_no DESC LIMIT 1";
    world.sql(spoil).await;

    let request = world.admin_request(&format!("{EXPORT}?format=jsonl&end_line=true"));
    let mut response = request.send().await.unwrap();
    assert_eq!(response.status(), 200);
    let mut received = Vec::new();
    while let Ok(chunk) = response.chunk().await {
        received.extend(chunk.expect("the body ended as a whole one does"));
    }
    let received = String::from_utf8_lossy(&received);
    assert!(received.ends_with("}\nEXPORT INCOMPLETE\r\n"));
    assert_eq!(received.lines().count(), 1_000 + 1);
}

#[tokio::test]
async fn the_live_figures_agree_with_the_prometheus_metrics() {
    let world = World::start().await;
    let id = world.create(sale(1, json!({}))).await;
    world.shopper().buy_at_origin(&id, "a:1").await.is(201);
    for shopper in world.shoppers(2) {
        let answer = shopper.buy_at_origin(&id, "a:1").await;
        answer.refused(409, "sold_out");
    }

    let figures = world.admin("GET /admin/metrics").await.is(200);
    assert_eq!(figures["refusals"], json!({"sold_out": 2}));
    assert_eq!(figures["gate_up"], true);
    assert_eq!(figures["dead_webhooks"], 0);
    let buckets = figures["latency"].as_array().unwrap();
    assert_eq!(buckets.last().unwrap()["count"], 3);
    for bucket in buckets {
        let bound = match &bucket["within_seconds"] {
            Value::Null => "+Inf".into(),
            seconds => seconds.to_string(),
        };
        let name = format!("purchase_seconds_bucket{{le=\"{bound}\"}}");
        assert_eq!(bucket["count"], world.metric(&name).await, "{name}");
    }

    let request = world.request("ADMIN_URL", "GET /admin/metrics");
    let as_shop = request.bearer_auth(world.env.get("SHOP_KEY"));
    Answer::of(as_shop).await.refused(403, "forbidden");
}
